//! Edits are made on copies, checked together against the limits, and only then put in the scene.

use super::{BuildError, MAX_SPAN, SizeLimits};
use crate::scene::bodies::is_physical;
use crate::scene::{BadEdit, ObjectSlot, Right, Scene};
use glam::Vec3;
use region_format::{AgentId, LocalId, Object, PhysicsShapeType, Prim};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// Viewers reach a limit by multiplying, and may land this share beyond it.
const ROUNDING: f32 = 1e-4;

pub(super) type Drafts = BTreeMap<ObjectSlot, Object>;

/// The prims that one request has so far moved onto each person's land.
#[derive(Default)]
pub(super) struct Arrivals(HashMap<AgentId, usize>);

impl Scene {
    /// Applies each edit to the object that holds its prim, given with the prim's index there.
    pub fn edit_prims<T>(
        &mut self,
        agent: AgentId,
        right: Right,
        edits: impl IntoIterator<Item = (LocalId, T)>,
        apply: impl Fn(&Self, &mut Object, usize, T) -> Result<(), BuildError>,
    ) -> Result<(), BuildError> {
        let drafts = self.draft(agent, right, edits, apply)?;
        self.commit(agent, drafts)
    }

    pub(super) fn draft<T>(
        &self,
        agent: AgentId,
        right: Right,
        edits: impl IntoIterator<Item = (LocalId, T)>,
        apply: impl Fn(&Self, &mut Object, usize, T) -> Result<(), BuildError>,
    ) -> Result<Drafts, BuildError> {
        let mut drafts = Drafts::new();
        for (prim, edit) in edits {
            let place = self.objects.find_local(prim).ok_or(BadEdit::Gone)?;
            let draft = match drafts.entry(place.object) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let object = self.present(place.object)?;
                    self.require(agent, right, &object)?;
                    entry.insert(Arc::unwrap_or_clone(object))
                }
            };
            apply(self, draft, place.link, edit)?;
        }
        let mut arrivals = Arrivals::default();
        for (&slot, after) in &drafts {
            let before = self.present(slot)?;
            self.check(slot, after)?;
            self.check_sizes(Some(&*before), after)?;
            if span(after) > MAX_SPAN.max(span(&before) * (1.0 + ROUNDING)) {
                return Err(BuildError::TooFarApart);
            }
            if after.position() == before.position() {
                continue;
            } else if !self.is_worn(slot) {
                let is_insisting = self.is_resting(&before) && self.dragger_of(&before).is_some();
                if is_insisting || !self.is_way_out(after.position(), drafts.len()) {
                    self.check_move(agent, &before, after.position(), &mut arrivals)?;
                }
            } else if after.position().length() > MAX_SPAN {
                return Err(BuildError::TooFarApart);
            }
        }
        Ok(drafts)
    }

    pub(super) fn commit(&mut self, agent: AgentId, drafts: Drafts) -> Result<(), BuildError> {
        for (slot, draft) in drafts {
            if let Some(exit) = self.exit_at(draft.position()).filter(|_| !self.is_worn(slot)) {
                self.send_out(slot, draft, exit, Some(agent));
            } else if *self.present(slot)? != draft {
                self.replace_object(slot, Arc::new(draft))?;
            }
        }
        Ok(())
    }

    pub(super) fn present(&self, slot: ObjectSlot) -> Result<Arc<Object>, BadEdit> {
        self.objects.table().present(slot).ok_or(BadEdit::Gone)
    }

    pub(in crate::scene) fn is_worn(&self, slot: ObjectSlot) -> bool {
        self.objects.wearing(slot).is_some()
    }

    /// The objects that hold these prims, each once, in the order in which they are first named.
    pub(super) fn unworn_objects(
        &self,
        agent: AgentId,
        right: Right,
        prims: &[LocalId],
    ) -> Result<Vec<(ObjectSlot, Arc<Object>)>, BuildError> {
        let mut found: Vec<(ObjectSlot, Arc<Object>)> = Vec::new();
        for &prim in prims {
            let slot = self.objects.slot_of(prim).ok_or(BadEdit::Gone)?;
            if self.is_worn(slot) {
                return Err(BuildError::Invalid("That cannot be done to an object that is worn."));
            }
            if found.iter().all(|(other, _)| *other != slot) {
                let object = self.present(slot)?;
                self.require(agent, right, &object)?;
                found.push((slot, object));
            }
        }
        Ok(found)
    }

    /// As if its owner moved it there.
    pub(in crate::scene) fn may_move_itself(&self, slot: ObjectSlot, to: Vec3) -> bool {
        self.present(slot).is_ok_and(|object| {
            self.check_move(object.root().owner, &object, to, &mut Arrivals::default()).is_ok()
        })
    }

    /// Whether all of an object's prims may count as being at `to`.
    pub(super) fn check_move(
        &self,
        agent: AgentId,
        object: &Object,
        to: Vec3,
        arrivals: &mut Arrivals,
    ) -> Result<(), BuildError> {
        self.check_inside(to)?;
        let (left, entered) = (self.land.at(object.position()), self.land.at(to));
        if left.local_id != entered.local_id {
            self.may_bring(agent, object.root().group, to)?;
        }
        if left.owner != entered.owner {
            let (counts, arriving) =
                (self.prim_counts(entered), arrivals.0.entry(entered.owner).or_default());
            *arriving += object.prims().len();
            if counts.pooled as usize + *arriving > counts.pooled_capacity as usize {
                return Err(BuildError::Full);
            }
        }
        Ok(())
    }

    /// Checks the prims that are new or resized, and all of an object that has turned physical.
    pub(super) fn check_sizes(
        &self,
        before: Option<&Object>,
        after: &Object,
    ) -> Result<(), BuildError> {
        let (any, physical) = (&self.size_limits.any, &self.size_limits.physical);
        let (kind, least, most) = if is_physical(after) {
            ("physical prim", physical.start().max(*any.start()), physical.end().min(*any.end()))
        } else {
            ("prim", *any.start(), *any.end())
        };
        let known = before.filter(|before| is_physical(before) || !is_physical(after));
        let allowed = least * (1.0 - ROUNDING)..=most * (1.0 + ROUNDING);
        let fits = after.prims().iter().enumerate().all(|(link, prim)| {
            let old = known.and_then(|known| known.prims().get(link));
            let is_solid = |it: &Prim| it.physics_shape_type != PhysicsShapeType::None;
            let gains_body = |old| is_physical(after) && is_solid(prim) && !is_solid(old);
            old.is_some_and(|old| old.scale == prim.scale && !gains_body(old))
                || prim.scale.to_array().iter().all(|side| allowed.contains(side))
        });
        fits.then_some(()).ok_or(BuildError::Size { kind, least, most })
    }
}

impl SizeLimits {
    /// Whether a script may make these prims physical. As in OpenSimulator, none is too thin, and
    /// only those that collide can be too large.
    pub fn check_for_physics(&self, prims: &[Prim]) -> Result<(), BuildError> {
        let (least, most) = (*self.any.start(), *self.physical.end());
        let mut solid = prims.iter().filter(|it| it.physics_shape_type != PhysicsShapeType::None);
        let fits = solid.all(|prim| prim.scale.max_element() <= most * (1.0 + ROUNDING));
        fits.then_some(()).ok_or(BuildError::Size { kind: "physical prim", least, most })
    }
}

/// How far the furthest prim is from the root.
pub(super) fn span(object: &Object) -> f32 {
    object.prims()[1..].iter().map(|prim| prim.position.length()).fold(0.0, f32::max)
}
