//! Objects coming, going and being edited, and which of them physics moves.

use super::{ObjectSlot, Scene};
use crate::physics::{Event, Grip, Workshop, World};
use glam::{Quat, Vec3, Vec4};
use region_format::{Object, Prim, PrimFlags};
use std::collections::HashSet;
use std::sync::Arc;

/// No position or size that means anything is larger, in metres.
const FARTHEST: f32 = 100_000.0;

/// Why an edit was refused. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadEdit {
    #[error("That object is no longer here.")]
    Gone,
    #[error("That position, rotation or size is out of all range.")]
    OutOfRange,
    #[error("A prim cannot be in an object twice, or in two objects at once.")]
    SharedPrim,
    #[error("That object is crossing into another region.")]
    Leaving,
}

/// The operator's switches. A region's own settings can turn off more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PhysicsSwitches {
    /// Off, nothing moves, not even avatars.
    pub enabled: bool,
    /// Off, physical objects stay where they are.
    pub physical_prims: bool,
    /// Off, every object is phantom.
    pub collidable_prims: bool,
}

impl Default for PhysicsSwitches {
    fn default() -> Self {
        Self { enabled: true, physical_prims: true, collidable_prims: true }
    }
}

impl Scene {
    /// Its prims' ids and local ids must be new to the region.
    pub fn add_object(&mut self, object: Arc<Object>) -> ObjectSlot {
        self.reserve_local_ids(&object);
        let slot = self.objects.insert(object);
        self.objects.note_rez_time(slot, self.calendar.since_1970());
        self.tally.recount(&self.land, &self.objects, slot);
        self.note_lifetime(slot);
        self.embody(slot);
        self.revision.0 += 1;
        slot
    }

    /// Gives it back with the pose that it had last. What is worn stays: only its wearer takes it off.
    /// So does what is leaving.
    pub fn remove_object(&mut self, slot: ObjectSlot) -> Option<Arc<Object>> {
        if self.objects.wearing(slot).is_some() || self.is_leaving(slot) {
            return None;
        }
        let object = self.objects.remove(slot)?;
        self.tally.recount(&self.land, &self.objects, slot);
        self.physics.remove_object(slot.0);
        self.forget_motion(slot);
        self.held.remove(&slot);
        self.revision.0 += 1;
        Some(object)
    }

    /// Changes an object in any way, starting from its present pose. Prims may be added or left
    /// out; one that comes from another object must have been taken out of that first.
    pub fn edit_object<T>(
        &mut self,
        slot: ObjectSlot,
        edit: impl FnOnce(&mut Object) -> T,
    ) -> Result<T, BadEdit> {
        let present = self.objects.table().present(slot).ok_or(BadEdit::Gone)?;
        let mut object = Object::clone(&present);
        let result = edit(&mut object);
        if object != *present {
            self.replace_object(slot, Arc::new(object))?;
        }
        Ok(result)
    }

    /// Puts another object in the slot, at the pose that the new one states.
    pub fn replace_object(
        &mut self,
        slot: ObjectSlot,
        mut object: Arc<Object>,
    ) -> Result<(), BadEdit> {
        let was_physical = is_physical(self.objects.get(slot).ok_or(BadEdit::Gone)?);
        self.check(slot, &object)?;
        if was_physical && !is_physical(&object) {
            // Viewers would go on moving it.
            let root = Arc::make_mut(&mut object).root_mut();
            (root.velocity, root.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        }
        self.reserve_local_ids(&object);
        self.objects.replace(slot, object);
        self.tally.recount(&self.land, &self.objects, slot);
        self.note_lifetime(slot);
        self.embody(slot);
        self.revision.0 += 1;
        Ok(())
    }

    pub(super) fn check(&self, slot: ObjectSlot, object: &Object) -> Result<(), BadEdit> {
        if self.is_leaving(slot) {
            return Err(BadEdit::Leaving);
        }
        let (mut ids, mut local_ids) = (HashSet::new(), HashSet::new());
        for prim in object.prims() {
            let homes = [self.objects.slot_of(prim.local_id), self.objects.slot_of_id(prim.id)];
            let elsewhere = homes.into_iter().flatten().any(|home| home != slot);
            if elsewhere || !ids.insert(prim.id) || !local_ids.insert(prim.local_id) {
                return Err(BadEdit::SharedPrim);
            }
            if !is_in_range(prim) {
                return Err(BadEdit::OutOfRange);
            }
        }
        Ok(())
    }

    fn reserve_local_ids(&mut self, object: &Object) {
        let ids = object.prims().iter().map(|prim| prim.local_id.0);
        self.last_local_id = ids.fold(self.last_local_id, u32::max);
    }

    /// The objects that came, went or were edited since the last call.
    pub fn take_changed_objects(&mut self) -> Vec<ObjectSlot> {
        self.objects.take_changed()
    }

    /// The objects that physics moved or stopped since the last call.
    pub fn take_moved_objects(&mut self) -> Vec<ObjectSlot> {
        self.objects.take_moved()
    }

    /// The objects that the last step of physics moved.
    pub fn moving_objects(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.physics.moved().iter().filter_map(|&(key, _)| self.objects.get(ObjectSlot(key)))
    }

    /// Keeps a physical object still, as while it is selected, or lets it go again.
    pub fn hold_object(&mut self, slot: ObjectSlot, hold: bool) {
        let Some(physical) = self.objects.get(slot).map(|it| is_physical(it)) else { return };
        let changed = if hold { self.held.insert(slot) } else { self.held.remove(&slot) };
        if changed && physical {
            self.embody(slot);
        }
    }

    /// Draws a physical object's root towards a place, until it is released.
    pub fn pull_object(&mut self, slot: ObjectSlot, towards: Vec3) {
        if is_near(towards) {
            self.physics.grip(slot.0, |grip| grip.position = Some(towards));
        }
    }

    /// Turns a physical object towards a rotation, until it is released.
    pub fn spin_object(&mut self, slot: ObjectSlot, towards: Quat) {
        if let Some(unit) = Vec4::from(towards).try_normalize() {
            self.physics.grip(slot.0, |grip| grip.rotation = Some(Quat::from_vec4(unit)));
        }
    }

    /// Ends a pull or a spin. The object keeps its momentum.
    pub fn release_object(&mut self, slot: ObjectSlot) {
        self.physics.grip(slot.0, |grip| *grip = Grip::default());
    }

    /// For ray casts and the search for room.
    pub fn physics(&self) -> &World {
        &self.physics
    }

    /// What happened in the last step. A body's key is the number of its slot.
    pub fn physics_events(&self) -> &[Event] {
        self.physics.events()
    }

    pub fn set_workshop(&mut self, workshop: Arc<dyn Workshop>) {
        self.physics.set_workshop(workshop);
    }

    pub fn set_physics_switches(&mut self, switches: PhysicsSwitches) {
        self.switches = switches;
        self.apply_switches();
    }

    /// A region that is about to be unloaded stands still, so that it can be saved as it is.
    pub fn pause_physics(&mut self, paused: bool) {
        self.paused = paused;
    }

    pub(super) fn apply_switches(&mut self) {
        self.physics.set_water(self.settings.water_height);
        let (given, own) = (self.switches, &self.settings);
        let in_force = PhysicsSwitches {
            physical_prims: given.enabled && given.physical_prims && !own.disable_physics,
            collidable_prims: given.collidable_prims && !own.disable_collisions,
            ..given
        };
        if std::mem::replace(&mut self.in_force, in_force) != in_force {
            self.physics.set_all_phantom(!in_force.collidable_prims);
            let slots: Vec<_> = self.objects.table().iter().map(|(slot, _)| slot).collect();
            slots.into_iter().for_each(|slot| self.embody(slot));
        }
    }

    /// Gives physics the object as it now is: as a body if it is free to move, else as scenery.
    pub(super) fn embody(&mut self, slot: ObjectSlot) {
        if self.objects.wearing(slot).is_some() {
            return;
        }
        self.take_up_motion(slot);
        let Some(object) = self.objects.table().present(slot) else { return };
        self.follow_vehicle(slot, &object);
        let physical = is_physical(&object);
        let is_held = self.held.contains(&slot) || self.is_leaving(slot);
        let free = physical && self.in_force.physical_prims && !is_held;
        if free && self.physics.set_body(slot.0, object.clone()) {
            return;
        }
        let motion = self.objects.table().motion(slot);
        if let Some(motion) = motion.filter(|motion| physical && !motion.is_at_rest()) {
            self.objects.set_motion(slot, motion.stopped());
            self.revision.0 += 1;
        }
        self.physics.set_object(slot.0, object);
    }

    /// Steps the world, and takes the poses of the bodies that moved.
    pub(super) fn step_bodies(&mut self, seconds: f32) {
        self.sway_wearers(seconds);
        if !self.paused {
            self.play_keyframes(seconds);
        }
        if !self.is_stepping() {
            return self.physics.stand_still();
        }
        self.physics.step(seconds);
        for &(key, state) in self.physics.moved() {
            self.objects.set_motion(ObjectSlot(key), state);
            self.tally.recount(&self.land, &self.objects, ObjectSlot(key));
        }
        self.revision.0 += u64::from(!self.physics.moved().is_empty());
        self.stop_bodies_that_left_sandboxes();
        self.send_out_bodies();
    }
}

pub fn is_physical(object: &Object) -> bool {
    object.root().flags.contains(PrimFlags::PHYSICS)
}

fn is_near(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(FARTHEST)).all()
}

pub(super) fn is_in_range(prim: &Prim) -> bool {
    [prim.position, prim.scale, prim.velocity, prim.angular_velocity].into_iter().all(is_near)
        && prim.rotation.length_squared().is_finite()
}
