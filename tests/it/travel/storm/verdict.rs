//! What must hold all along, and what must hold in the end.

use super::*;
use heartland::transfer::{MIN_REACH, distance_to};

/// No region keeps an avatar that has arrived elsewhere for longer than this.
const DOUBLE_FOR: Duration = Duration::from_secs(10);
/// Only someone whose calls failed many times over has to wait for a child agent's lease to end.
const MAX_SLOW_TO_SETTLE: usize = 2;
/// Neighbours are looked over every 32 m, and a child agent is kept for 32 m more.
const SLACK: f32 = 32.0;

impl Storm {
    pub(super) fn keep_watch(&mut self) {
        let now = self.world.now;
        for index in 0..self.people.len() {
            let guest = self.people[index].guest;
            let roots = agents(&mut self.world, guest).0;
            if roots.len() == 1 {
                self.people[index].was_single = now;
            }
            let disconnected = self.world[guest].disconnected.clone();
            let is_sound = !roots.is_empty() && now < self.people[index].was_single + DOUBLE_FOR;
            assert!(is_sound && disconnected.is_none(), "{disconnected:?}: {}", self.story(guest));
        }
    }

    /// Where someone is, and the last calls and moves that concerned them.
    fn story(&mut self, guest: Guest) -> String {
        let (found, agent) = (agents(&mut self.world, guest), self.world[guest].agent.to_string());
        let index = |id| self.map.iter().position(|region| region.id == id).unwrap();
        let calls = self
            .world
            .link
            .sent
            .iter()
            .rev()
            .filter(|it| format!("{:?}", it.call).contains(&agent));
        let line = |it: &crate::harness::Sent| {
            let (ago, name) = (self.world.now - it.at, name_of(&it.call));
            format!("\n{ago:.1?} ago, {name} from {} to {}", index(it.from), index(it.to))
        };
        let moves = self.world[guest].moves.iter().rev().take(20);
        let moves = moves.map(|(at, what)| format!("\n{:.1?} ago, {what}", self.world.now - *at));
        let calls: String = calls.take(25).map(line).chain(moves).collect();
        format!(
            "the viewer is in {}, and the agents {found:?}{calls}",
            self.index_of(self.world[guest].handle)
        )
    }

    fn calm(&mut self, seconds: u64) {
        let end = self.world.now + Duration::from_secs(seconds);
        while self.world.now < end {
            self.world.tick();
            self.keep_watch();
        }
    }

    pub(super) fn judge(&mut self) {
        // By then every call has come or been given up. A forgotten child agent takes 180 s to go.
        self.calm(60);
        let people = self.whereabouts().into_iter();
        let faults: Vec<_> =
            people.filter_map(|(guest, here)| self.check_person(guest, here).err()).collect();
        assert!(faults.len() <= MAX_SLOW_TO_SETTLE, "{faults:?}");
        let deadline = self.world.now + Duration::from_secs(190);
        while let Err(fault) = self.check() {
            assert!(self.world.now < deadline, "{fault}");
            self.calm(5);
        }
        let (before, spot) = (self.whereabouts(), Vec3::new(128.0, 128.0, GROUND));
        for &(guest, region) in &before {
            ask_for(&mut self.world, guest, (region + 1) % self.map.len(), spot);
        }
        self.calm(3);
        for ((guest, from), (_, to)) in before.into_iter().zip(self.whereabouts()) {
            assert_eq!(to, (from + 1) % self.map.len(), "stuck: {}", self.story(guest));
        }

        (0..SIMULATORS).for_each(|simulator| self.world.kill(simulator));
        let stored = (0..self.map.len()).flat_map(|region| {
            self.world.store(region).recover().unwrap().snapshot.unwrap().load().unwrap().objects
        });
        self.check_carts(stored.map(|object| object.id()).collect()).expect("on disk");
    }

    fn whereabouts(&self) -> Vec<(Guest, usize)> {
        self.people
            .iter()
            .map(|it| (it.guest, self.index_of(self.world[it.guest].handle)))
            .collect()
    }

    fn check(&mut self) -> Result<(), String> {
        let mut expected = 0;
        for (guest, here) in self.whereabouts() {
            expected += self
                .check_person(guest, here)
                .map_err(|it| format!("{it}: {}", self.story(guest)))?;
        }
        let carts = self.carts_in_memory();
        let agents: usize =
            (0..self.map.len()).map(|it| self.world.region_at(it).scene.presences.count()).sum();
        let sessions: usize =
            (0..SIMULATORS).map(|it| self.world.simulator(it).sessions.count()).sum();
        let circuits: usize = (0..self.map.len()).map(|it| self.world.invitations(it)).sum();
        if [agents, sessions, circuits] != [expected; 3] {
            return Err(format!(
                "{agents} agents, {sessions} sessions and {circuits} circuits, not {expected}"
            ));
        }
        self.check_carts(carts)
    }

    /// Gives the number of their agents.
    fn check_person(&mut self, guest: Guest, here: usize) -> Result<usize, &'static str> {
        let (roots, children) = agents(&mut self.world, guest);
        let session = self.world.services().presence.by_session(self.world[guest].session).unwrap();
        if roots != [here] || session.and_then(|it| it.region) != Some(self.map[here].id) {
            return Err("the avatar is not where the viewer and the grid say");
        }
        let agent = self.world[guest].agent;
        if self.world[guest].picture.find(agent).is_none() {
            return Err("the viewer shows its avatar in another region");
        }
        let position = self.world.region_at(here).scene.presences.get(agent).unwrap().position();
        for (index, region) in self.map.iter().enumerate() {
            let beyond = distance_to(region, self.map[here].handle, position) - MIN_REACH;
            let has_agent = index == here || children.contains(&index);
            let is_polled =
                self.world[guest].region(region.handle).is_some_and(|it| it.event_queue.is_some());
            match has_agent {
                true if beyond > 2.0 * SLACK => return Err("a child agent is out of view"),
                true if !is_polled => return Err("the viewer has no event queue in a region"),
                false if beyond < -SLACK => return Err("a region in view has no child agent"),
                _ => {}
            }
        }
        Ok(1 + children.len())
    }

    fn carts_in_memory(&mut self) -> Vec<PrimId> {
        let mut carts = Vec::new();
        for region in 0..self.map.len() {
            let objects = self.world.region_at(region).scene.objects().table();
            carts.extend(objects.iter().map(|(_, object)| object.id()));
        }
        carts
    }

    fn check_carts(&self, mut found: Vec<PrimId>) -> Result<(), String> {
        found.sort();
        let numbers: Vec<_> = found.iter().map(|id| id.0.as_u128()).collect();
        let is_whole = found.iter().eq(self.carts.keys());
        is_whole.then_some(()).ok_or_else(|| format!("objects are lost or doubled: {numbers:?}"))
    }
}
