//! Who may sit where.

use crate::scene::{Avatar, CannotSit, ObjectSlot, Presence, Scene};
use glam::Vec3;
use std::time::Instant;

impl Scene {
    pub(in crate::scene) fn may_sit(
        &self,
        now: Instant,
        avatar: &Avatar,
        object: ObjectSlot,
    ) -> Result<(), CannotSit> {
        if self.objects.wearing(object).is_some() || self.is_leaving(object) {
            return Err(CannotSit::NoSeat);
        }
        if avatar.is_frozen(now) { Err(CannotSit::Frozen) } else { Ok(()) }
    }

    pub(in crate::scene) fn may_sit_at(&self, who: &Presence, at: Vec3) -> Result<(), CannotSit> {
        let side = 0.0..self.size().metres() as f32;
        if !(side.contains(&at.x) && side.contains(&at.y) && at.z.is_finite()) {
            return Err(CannotSit::Outside);
        }
        self.barrier_at(who.agent, &who.standing, at).map_or(Ok(()), |barrier| Err(barrier.into()))
    }
}
