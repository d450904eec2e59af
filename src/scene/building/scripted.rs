//! What scripts do to their own objects.
//!
//! A script may change its object in every frame, so like the work of physics that is left out of
//! the journal. It goes there with the script's state, and a crash takes both back together.

use super::draft::{Arrivals, span};
use super::{BuildError, MAX_SPAN};
use crate::physics::collide_alike;
use crate::scene::bodies::{is_in_range, is_physical};
use crate::scene::{BadEdit, ObjectSlot, PrimPlace, Scene};
use glam::{Quat, Vec3};
use region_format::{Object, Prim, PrimFlags};
use std::sync::Arc;

/// When an object is to be on disk as it now is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Now,
    /// With its next edit or snapshot or, if it is worn, when it comes off.
    Later,
}

impl Scene {
    /// The objects with scripts that came, went or changed since the last call.
    pub fn take_scripted_changes(&mut self) -> Vec<ObjectSlot> {
        self.objects.take_scripted()
    }

    pub fn has_scripted_changes(&self) -> bool {
        self.objects.has_scripted_changes()
    }

    /// Changes prims within the limits of building, as their owner. Their ids and their order must
    /// stay as they are. A root that is put in a neighbouring region sets off for it.
    pub fn edit_by_script(
        &mut self,
        slot: ObjectSlot,
        edit: impl FnOnce(&mut [Prim]),
    ) -> Result<(), BuildError> {
        let before = self.present(slot)?;
        let mut after = Object::clone(&before);
        edit(after.prims_mut());
        if after.position() != before.position() {
            self.keep_in_sandbox(slot, after.prims_mut());
        }
        if after == *before {
            return Ok(());
        } else if self.is_leaving(slot) {
            return Err(BadEdit::Leaving.into());
        }
        let mut pairs = before.prims().iter().zip(after.prims());
        let is_reshaped = pairs.any(|(old, new)| !is_built_alike(old, new));
        if is_reshaped {
            self.check_scripted(slot, &before, &after)?;
        }
        if let Some(exit) = self.exit_at(after.position()).filter(|_| !self.is_worn(slot)) {
            if !self.spend_departure(slot) {
                return Err(BuildError::Outside);
            }
            self.send_out(slot, after, exit, None);
            return Ok(());
        }
        let needs_new_body = is_reshaped && !collide_alike(&before, &after);
        if needs_new_body && !self.is_worn(slot) {
            self.physics.note_reshaping(&before, &after);
        }
        self.revise(slot, after, Keep::Later);
        self.objects.show(slot);
        if is_reshaped {
            self.tally.recount(&self.land, &self.objects, slot);
            self.note_lifetime(slot);
        }
        if needs_new_body {
            self.embody(slot);
        }
        Ok(())
    }

    fn check_scripted(
        &self,
        slot: ObjectSlot,
        before: &Object,
        after: &Object,
    ) -> Result<(), BuildError> {
        if !after.prims().iter().all(is_in_range) {
            return Err(BadEdit::OutOfRange.into());
        }
        if is_physical(after) && !is_physical(before) {
            self.size_limits.check_for_physics(after.prims())?;
        } else {
            self.check_sizes(Some(before), after)?;
        }
        let to = after.position();
        if span(after) > MAX_SPAN.max(span(before)) || self.is_worn(slot) && to.length() > MAX_SPAN
        {
            return Err(BuildError::TooFarApart);
        }
        let is_free = to == before.position()
            || self.is_worn(slot)
            || self.is_way_out(to, 1) && !self.is_resting(before);
        if is_free {
            return Ok(());
        }
        self.check_move(before.root().owner, before, to, &mut Arrivals::default())
    }

    /// Changes only what neither viewers nor physics know of, such as the notes on items.
    pub fn annotate(&mut self, slot: ObjectSlot, keep: Keep, edit: impl FnOnce(&mut Object)) {
        let Some(mut object) = self.objects.get(slot).map(|it| Object::clone(it)) else { return };
        edit(&mut object);
        self.revise(slot, object, keep);
    }

    fn revise(&mut self, slot: ObjectSlot, object: Object, keep: Keep) {
        let object = Arc::new(object);
        match keep {
            Keep::Now => self.objects.count_as_edited(slot),
            Keep::Later => self.let_drift(slot, &object),
        }
        self.objects.revise(slot, object);
        self.revision.0 += 1;
    }

    /// Where scripts take a prim to be: the root of an attachment is where its wearer is.
    pub fn pose_for_scripts(&self, place: PrimPlace) -> (Vec3, Quat) {
        let worn = self.objects.wearing(place.object);
        let wearer = worn.and_then(|worn| self.presences.avatar(worn.wearer));
        let Some((wearer, prim)) = wearer.zip(self.objects.prim(place)) else {
            return self.objects.world_pose(place).unwrap_or_default();
        };
        let (position, rotation) = (wearer.position(), wearer.rotation());
        match place.link {
            0 => (position, rotation),
            _ => (position + rotation * prim.position, rotation * prim.rotation),
        }
    }
}

fn is_built_alike(one: &Prim, other: &Prim) -> bool {
    let switches = PrimFlags::PHYSICS | PrimFlags::PHANTOM | PrimFlags::TEMPORARY_ON_REZ;
    let motion = |it: &Prim| (it.position, it.rotation, it.velocity, it.angular_velocity);
    let form = |it: &Prim| (it.scale, it.shape, it.physics_shape_type, it.material);
    motion(one) == motion(other)
        && form(one) == form(other)
        && one.flags & switches == other.flags & switches
        && (&one.extra_params, &one.physics) == (&other.extra_params, &other.physics)
}
