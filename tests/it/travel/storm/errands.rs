//! What the people and the carts do.

use super::*;
use heartland::physics::BodyState;

impl Storm {
    /// The direction of the nearest border that has a region beyond it, and how far that is.
    fn way_out(&self, region: usize, from: Vec3) -> (Vec3, f32) {
        let (here, side) = (self.map[region].handle, self.map[region].size.metres() as f32);
        let leads_on = |&(way, metres): &(Vec3, f32)| {
            let beyond = from + way * (metres + 1.0);
            self.map.iter().any(|it| heartland::transfer::distance_to(it, here, beyond) == 0.0)
        };
        let ways = [
            (Vec3::X, side - from.x),
            (Vec3::Y, side - from.y),
            (-Vec3::X, from.x),
            (-Vec3::Y, from.y),
        ];
        ways.into_iter().filter(leads_on).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
    }

    /// Beside a border, and often in a corner.
    pub(super) fn spot_in(&mut self, region: usize) -> Vec3 {
        let side = self.map[region].size.metres() as f32;
        let mut along = || match self.random.random_range(0..12) {
            0 => 1.0,
            1 => side - 1.0,
            _ => self.random.random_range(1.0..side - 1.0),
        };
        let spot = Vec3::new(along(), along(), GROUND + 1.0);
        let (way, metres) = self.way_out(region, spot);
        spot + way * (metres - 1.0)
    }

    pub(super) fn any_spot(&mut self) -> (usize, Vec3) {
        let region = self.random.random_range(0..self.map.len());
        (region, self.spot_in(region))
    }

    pub(super) fn run_errands(&mut self) {
        let mut people = std::mem::take(&mut self.people);
        for person in &mut people {
            let (guest, now) = (person.guest, self.world.now);
            self.note_arrival(person);
            self.world[guest].forget_history();
            if person.cancel_at.take_if(|due| *due <= now).is_some() {
                cancel(&mut self.world, guest);
            }
            if now >= person.next_errand
                && self.world[guest].picture.find(self.world[guest].agent).is_some()
            {
                person.next_errand = self.after(1.5..3.0);
                self.set_off(person);
            }
        }
        self.people = people;
    }

    fn note_arrival(&mut self, person: &mut Person) {
        let viewer = &self.world[person.guest];
        for (_, event) in &viewer.all_events {
            match event["message"].as_str() {
                "TeleportFinish" => person.is_teleporting = true,
                "CrossedRegion" => person.is_teleporting = false,
                _ => {}
            }
        }
        let avatar = viewer.picture.find(viewer.agent);
        let Some(avatar) = avatar.filter(|_| viewer.handle != person.was_in) else { return };
        let kind = match person.is_teleporting {
            true if offset_between(viewer.handle, person.was_in).length() > 1000.0 => {
                "far teleports"
            }
            true => "near teleports",
            false if avatar.summary.parent.is_some() => "seated crossings",
            false => "crossings",
        };
        self.ledger.add(kind, 1);
        (person.was_in, person.next_errand) = (viewer.handle, self.world.now);
    }

    fn set_off(&mut self, person: &mut Person) {
        let (guest, viewer) = (person.guest, &self.world[person.guest]);
        let avatar = viewer.picture.find(viewer.agent).unwrap().summary;
        let (here, position) = (self.index_of(viewer.handle), avatar.motion.position);
        self.world[guest].keys = ControlFlags::empty();
        let (region, spot) = match person.cart {
            Some(_) if avatar.parent.is_some() => return,
            Some(target_id) => match self.find_cart(target_id) {
                Some((region, spot)) if region == here && spot.distance(position) < 8.0 => {
                    let target_object =
                        agent_request_sit::TargetObject { target_id, offset: Vec3::ZERO };
                    let agent_data = self.world[guest].agent_data();
                    return self.world[guest].send(&AgentRequestSit { agent_data, target_object });
                }
                Some((region, spot)) => (region, spot + Vec3::Z * 2.0),
                None => return,
            },
            None => {
                let side = self.map[here].size.metres() as f32;
                let (way, metres) =
                    self.way_out(here, position.clamp(Vec3::ONE, Vec3::splat(side - 1.0)));
                if metres < 6.0 && self.random.random_bool(0.8) {
                    let bearing = way.truncate().to_angle() + self.random.random_range(-0.7..0.7);
                    self.world[guest].keys.set(ControlFlags::FLY, self.random.random_bool(0.1));
                    return head(&mut self.world, guest, bearing);
                }
                self.any_spot()
            }
        };
        let (x, y) = self.map[region].handle.metres();
        ask_for_cell(&mut self.world, guest, [x / 256, y / 256], spot);
        person.cancel_at = self.random.random_bool(0.15).then(|| self.after(0.05..0.3));
    }

    fn find_cart(&mut self, id: PrimId) -> Option<(usize, Vec3)> {
        let region = self.carts[&id].0;
        let objects = self.world.awake(region)?.scene.objects();
        Some((region, objects.table().motion(objects.slot_of_id(id)?)?.position))
    }

    pub(super) fn push_carts(&mut self) {
        for region in 0..self.map.len() {
            let Some(scene) = self.world.awake(region).map(|it| &it.scene) else { continue };
            let free = scene.objects().table().iter().filter(|(slot, _)| !scene.is_leaving(*slot));
            let free: Vec<_> =
                free.map(|(slot, it)| (slot, it.id(), scene.is_sat_on(slot))).collect();
            for (slot, id, is_sat_on) in free {
                let (was_in, due) = self.carts[&id];
                if was_in != region {
                    self.ledger.add("object crossings", 1);
                    let due = self.after(0.2..0.8);
                    self.carts.insert(id, (region, due));
                    continue;
                }
                let awaits_rider = id.0.as_u128() <= RIDERS.into() && !is_sat_on;
                if self.world.now < due || awaits_rider {
                    continue;
                }
                let due = self.after(0.5..1.0);
                self.carts.insert(id, (region, due));
                let (way, metres) =
                    self.find_cart(id).map(|(_, at)| self.way_out(region, at)).unwrap();
                let motion =
                    BodyState { velocity: way * (4.0 + metres.min(4.0)), ..Default::default() };
                self.world.awake(region).unwrap().scene.set_going(slot, motion);
            }
        }
    }
}
