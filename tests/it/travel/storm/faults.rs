//! What goes wrong.

use super::*;

pub struct Outage {
    pub simulator: usize,
    /// Otherwise it only refuses everybody and everything.
    is_dead: bool,
    until: Instant,
}

impl Storm {
    pub(super) fn begin_faults(&mut self) {
        let (world, ledger) = (&mut self.world, self.ledger.clone());
        (world.loss, world.traffic.late_share) = (0.03, 0.05);
        world.traffic.lag = Duration::from_millis(400);
        let mut random = StdRng::seed_from_u64(self.random.random());
        world.link.set_rule(move |sent| {
            let may_be_refused = matches!(sent.call, Call::QueryAccess(_) | Call::CreateAgent(_));
            let roll = random.random_range(0..1000);
            let mut delay = |longest: f32| {
                let [call, answer] = [(); 2].map(|()| random.random::<f32>().powi(3) * longest);
                Fate::Delayed { call, answer }
            };
            let (what, fate) = match roll {
                0..3 => ("calls lost", Fate::CallLost),
                3..6 => ("answers lost", Fate::AnswerLost),
                6..12 => ("calls undelivered", Fate::Unreachable),
                12..18 if may_be_refused => ("calls refused", Fate::Refused("Not now.".into())),
                18..20 => ("calls delayed", delay(60.0)),
                20..40 => ("calls delayed", delay(5.0)),
                40..200 => ("calls delayed", delay(0.3)),
                _ => ("calls on time", Fate::Prompt),
            };
            ledger.add(what, 1);
            fate
        });
    }

    pub(super) fn break_simulators(&mut self) {
        let now = self.world.now;
        if self.outage.as_ref().is_some_and(|outage| outage.until <= now) {
            println!("an outage ends after {} transfers", self.transfers());
            self.end_outage();
            self.next_outage = self.after(10.0..30.0);
        } else if self.outage.is_none() && now >= self.next_outage {
            let (simulator, until) =
                (self.random.random_range(0..SIMULATORS), self.after(0.5..8.0));
            let is_dead = self.ledger.count("simulators killed")
                <= 3 * self.ledger.count("simulators closed");
            self.outage = Some(Outage { simulator, is_dead, until });
            if is_dead {
                self.kill(simulator);
            } else {
                self.ledger.add("simulators closed", 1);
                self.world.simulator(simulator).set_logins_open(false);
            }
        }
    }

    fn kill(&mut self, simulator: usize) {
        let regions = self.world.regions_of(simulator);
        let (victims, others): (Vec<_>, _) = (std::mem::take(&mut self.people).into_iter())
            .partition(|person| self.lives_in(person.guest, &regions));
        self.people = others;
        self.note_counts(regions);
        self.world.kill(simulator);
        self.ledger.add("simulators killed", 1);
        victims.iter().for_each(|person| self.world[person.guest].silent = true);
        for Person { name, cart, .. } in victims {
            let person = self.log_in(name, cart);
            self.people.push(person);
            self.ledger.add("logins after a death", 1);
        }
    }

    /// Their viewer is in one of the regions, or their avatar has just arrived in one.
    fn lives_in(&mut self, guest: Guest, regions: &std::ops::Range<usize>) -> bool {
        let (here, agent) = (self.index_of(self.world[guest].handle), self.world[guest].agent);
        let roots = agents(&mut self.world, guest).0;
        let viewer = self.world.awake(here).and_then(|region| region.viewers.get(agent));
        let has_arrived =
            roots.contains(&here) && viewer.is_some_and(|it| !it.journey.is_travelling());
        regions.contains(&here) || roots.iter().any(|root| regions.contains(root)) && !has_arrived
    }

    fn end_outage(&mut self) {
        match self.outage.take() {
            Some(Outage { simulator, is_dead: true, .. }) => self.world.revive(simulator),
            Some(Outage { simulator, .. }) => self.world.simulator(simulator).set_logins_open(true),
            None => {}
        }
    }

    fn note_counts(&mut self, regions: std::ops::Range<usize>) {
        for counts in regions.map(|region| counts(&self.world, region)) {
            self.ledger.add("teleports cancelled", counts.teleport_cancels);
            self.ledger.add("teleports failed", counts.teleport_failures);
            self.ledger.add("crossings failed", counts.crossing_failures);
        }
    }

    pub(super) fn end_faults(&mut self) {
        self.end_outage();
        self.note_counts(0..self.map.len());
        self.ledger.add("datagrams lost", self.world.traffic.lost);
        self.ledger.add("datagrams delayed", self.world.traffic.late);
        (self.world.loss, self.world.traffic.late_share) = (0.0, 0.0);
        self.world.link.mend();
        self.people.iter().for_each(|person| self.world[person.guest].keys = ControlFlags::empty());
    }
}
