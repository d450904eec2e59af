//! Forces and impulses, in scripts' units. Those on an attachment move its wearer.

use super::Conduct;
use crate::physics::{Sway, Urges, avatar_mass, object_mass, rough_centre_of_mass};
use crate::scene::building::Keep;
use crate::scene::{Avatar, ObjectSlot, Scene};
use glam::Vec3;
use region_format::{AgentId, PrimPhysics};

impl Scene {
    fn wearer(&self, slot: ObjectSlot) -> Option<&Avatar> {
        self.presences.avatar(self.objects.wearing(slot)?.wearer)
    }

    /// Of the object, or of its wearer.
    pub fn moved_mass(&self, slot: ObjectSlot) -> f32 {
        let own = || self.objects.get(slot).map_or(0.0, |object| object_mass(object));
        self.wearer(slot).map_or_else(own, |wearer| avatar_mass(wearer.height))
    }

    /// Of the object, or of its wearer.
    pub fn moved_velocity(&self, slot: ObjectSlot) -> Vec3 {
        let own = || self.objects.table().motion(slot).unwrap_or_default().velocity;
        self.wearer(slot).map_or_else(own, Avatar::velocity)
    }

    /// Of the object, or of its wearer.
    pub fn centre_of_mass(&self, slot: ObjectSlot) -> Option<Vec3> {
        let known = self.wearer(slot).map(Avatar::position);
        known.or_else(|| self.physics.centre_of_mass(slot.0)).or_else(|| {
            let root = self.objects.table().motion(slot)?;
            Some(root.position + root.rotation * rough_centre_of_mass(self.objects.get(slot)?))
        })
    }

    /// For the root's force, torque and buoyancy, which need no new body. Says whether that changed
    /// anything, which takes a copy of the object.
    pub fn change_forces(
        &mut self,
        slot: ObjectSlot,
        change: impl FnOnce(&mut PrimPhysics),
    ) -> bool {
        let Some(object) = self.objects.get(slot) else { return false };
        let before = object.root().physics.clone().unwrap_or_default();
        let mut after = before.clone();
        change(&mut after);
        let is_changed = after != before;
        if is_changed {
            self.annotate(slot, Keep::Later, |object| object.root_mut().physics = Some(after));
            self.objects
                .get(slot)
                .into_iter()
                .for_each(|it| self.physics.reweigh(slot.0, it.root()));
            self.urge(slot);
        }
        is_changed
    }

    /// Tells physics what the object's root asks for.
    pub(super) fn urge(&mut self, slot: ObjectSlot) {
        let Some(object) = self.objects.get(slot).filter(|_| !self.is_worn(slot)) else { return };
        let Conduct { goal, hover, facing, sandbox, .. } = Conduct::of(object.root());
        let mut urges = Urges { goal, hover, facing, ..Urges::default() };
        let is_forced = |it: &&PrimPhysics| it.force != Vec3::ZERO || it.torque != Vec3::ZERO;
        if let Some(own) = object.root().physics.as_deref().filter(is_forced) {
            let mass = object_mass(object);
            (urges.force, urges.torque) = (own.force / mass, own.torque / mass);
        }
        self.physics.urge(slot.0, urges);
        match sandbox {
            Some(middle) => self.motions.sandboxes.insert(slot, middle),
            None => self.motions.sandboxes.remove(&slot),
        };
    }

    pub fn apply_impulse(&mut self, slot: ObjectSlot, impulse: Vec3) {
        if let Some(worn) = self.objects.wearing(slot) {
            return self.push_avatar(worn.wearer, impulse);
        }
        let change = impulse / self.moved_mass(slot);
        self.throw(slot, |velocity, _| *velocity += change);
    }

    pub fn apply_angular_impulse(&mut self, slot: ObjectSlot, impulse: Vec3) {
        self.physics.twist(slot.0, impulse / self.moved_mass(slot));
    }

    /// Changes the velocity and spin of an object that is free to move.
    pub fn throw(&mut self, slot: ObjectSlot, change: impl FnOnce(&mut Vec3, &mut Vec3)) {
        if let Some(state) = self.physics.throw(slot.0, change) {
            self.objects.set_motion(slot, state);
            self.revision.0 += 1;
        }
    }

    /// One who sits or is frozen takes no notice.
    pub fn push_avatar(&mut self, agent: AgentId, impulse: Vec3) {
        let Some(avatar) = self.presences.avatar(agent) else { return };
        let change = impulse / avatar_mass(avatar.height);
        let body = avatar.movable_body(self.calendar.now());
        body.into_iter().for_each(|body| self.physics.push_avatar(body, change));
    }

    /// Changes what an attachment does to its wearer. Says whether the object is one.
    pub fn sway_wearer(&mut self, slot: ObjectSlot, change: impl FnOnce(&mut Sway)) -> bool {
        let worn = self.objects.get(slot).filter(|_| self.is_worn(slot));
        let Some(root) = worn.map(|object| object.root().local_id) else { return false };
        change(self.motions.sways.entry(root).or_default());
        true
    }

    /// Between the avatars' drives and the step. Arriving, sitting, a freeze or a key ends a goal.
    pub(in crate::scene) fn sway_wearers(&mut self, seconds: f32) {
        let now = self.calendar.now();
        let Self { motions, objects, presences, physics, paused, in_force, .. } = self;
        motions.sways.retain(|&root, sway| {
            let worn = objects.slot_of(root).and_then(|slot| objects.wearing(slot));
            let Some(avatar) = worn.and_then(|worn| presences.avatar(worn.wearer)) else {
                return false;
            };
            let body = avatar.movable_body(now).filter(|_| in_force.enabled && !*paused);
            sway.goal.take_if(|_| body.is_none() || avatar.controls.flags.takes_over());
            if body.is_some_and(|body| physics.sway(body, *sway, seconds)) {
                sway.goal = None;
            }
            *sway != Sway::default()
        });
    }
}
