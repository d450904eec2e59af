//! Selecting objects, and dragging and spinning them by hand.

use super::draft::Arrivals;
use super::history::Step;
use super::{BuildError, Reshaping};
use crate::scene::bodies::is_physical;
use crate::scene::{ObjectSlot, Right, Scene};
use glam::{Quat, Vec3};
use region_format::{AgentId, LocalId, Object, PrimFlags, PrimId};
use std::collections::BTreeSet;

/// A selection of more prims than this holds no more objects still.
const MAX_SELECTED: usize = 32_768;

/// A drag or a spin that is under way.
#[derive(Clone, Copy)]
pub(super) struct Grab {
    root: LocalId,
    /// Updates come many times a second, and one refusal is enough.
    was_refused: bool,
}

impl Scene {
    /// An object stays still while someone who may move it has any of its prims selected.
    pub fn select(&mut self, agent: AgentId, prims: &[LocalId]) {
        let mut slots = self.slots_of(prims);
        slots.retain(|&slot| {
            self.objects.get(slot).is_some_and(|it| self.object_rights(agent, it).may_move)
        });
        let selected = &mut self.workshop.builder(agent).selected;
        if selected.len() + prims.len() > MAX_SELECTED {
            // Viewers do not deselect what has been deleted.
            selected.retain(|&prim| self.objects.slot_of(prim).is_some());
        }
        let movable = (prims.iter().copied())
            .filter(|&prim| self.objects.slot_of(prim).is_some_and(|slot| slots.contains(&slot)));
        selected.extend(movable.take(MAX_SELECTED - selected.len()));
        self.hold_if_selected(slots);
    }

    pub fn deselect(&mut self, agent: AgentId, prims: &[LocalId]) {
        let selected = &mut self.workshop.builder(agent).selected;
        prims.iter().for_each(|prim| _ = selected.remove(prim));
        self.hold_if_selected(self.slots_of(prims));
    }

    /// Lets go of all that a person holds, and forgets their history.
    pub fn stop_building(&mut self, agent: AgentId) {
        self.let_go(agent);
        if let Some(builder) = self.workshop.builders.remove(&agent) {
            self.hold_if_selected(self.slots_of(&Vec::from_iter(builder.selected)));
        }
    }

    /// Those that somebody who may move them has selected.
    pub fn selected_objects(&self) -> BTreeSet<ObjectSlot> {
        let prims = self.workshop.builders.values().flat_map(|builder| &builder.selected);
        prims.filter_map(|&prim| self.objects.slot_of(prim)).collect()
    }

    fn slots_of(&self, prims: &[LocalId]) -> BTreeSet<ObjectSlot> {
        prims.iter().filter_map(|&prim| self.objects.slot_of(prim)).collect()
    }

    pub(in crate::scene) fn hold_if_selected(
        &mut self,
        slots: impl IntoIterator<Item = ObjectSlot>,
    ) {
        for slot in slots {
            let prims = self.objects.get(slot).map_or(&[][..], |object| object.prims());
            let is_selected = (self.workshop.builders.values())
                .filter(|builder| !builder.selected.is_empty())
                .any(|builder| prims.iter().any(|prim| builder.selected.contains(&prim.local_id)));
            self.hold_object(slot, is_selected);
        }
    }

    /// Draws the root of a physical object towards a pose, or puts that of another there.
    ///
    /// Viewers send the same for a touch that is held, so it is no fault to be unable to move it.
    pub fn drag(
        &mut self,
        agent: AgentId,
        prim: PrimId,
        position: Option<Vec3>,
        rotation: Option<Quat>,
    ) -> Result<(), BuildError> {
        let slot = self.objects.slot_of_id(prim).filter(|&slot| !self.is_worn(slot));
        let Some(slot) = slot else { return Ok(()) };
        let object = self.present(slot)?;
        let (root, physical) = (object.root().local_id, is_physical(&object));
        let takes_touches = object.prims().iter().any(|it| it.flags.contains(PrimFlags::TOUCH));
        let is_blocked = takes_touches && !physical || self.blocks_grab(prim);
        if is_blocked || !self.object_rights(agent, &object).may_move {
            return Ok(());
        }
        if self.workshop.builder(agent).grab.is_none_or(|grab| grab.root != root) {
            self.let_go(agent);
            self.remember(agent, Step::of(&object));
        }
        let moved = if physical {
            let may_go = |to| self.check_move(agent, &object, to, &mut Arrivals::default());
            position.filter(|&to| !self.is_way_out(to, 1)).map_or(Ok(()), may_go).map(|()| {
                position.into_iter().for_each(|towards| self.pull_object(slot, towards));
                rotation.into_iter().for_each(|towards| self.spin_object(slot, towards));
            })
        } else {
            let edit = Reshaping { position, rotation, ..Reshaping::default() };
            self.edit_prims(agent, Right::Move, [(root, edit)], |_, object, link, edit| {
                edit.apply(object, link);
                Ok(())
            })
        };
        let grab =
            self.workshop.builder(agent).grab.get_or_insert(Grab { root, was_refused: false });
        let is_news = moved.is_err() && !std::mem::replace(&mut grab.was_refused, true);
        if is_news { moved } else { Ok(()) }
    }

    pub(in crate::scene) fn dragger_of(&self, object: &Object) -> Option<AgentId> {
        let holds = |grab: Grab| grab.root == object.root().local_id;
        let mut builders = self.workshop.builders.iter();
        builders.find(|(_, builder)| builder.grab.is_some_and(holds)).map(|(agent, _)| *agent)
    }

    pub fn let_go(&mut self, agent: AgentId) {
        let grab = self.workshop.builders.get_mut(&agent).and_then(|builder| builder.grab.take());
        if let Some(slot) = grab.and_then(|grab| self.objects.slot_of(grab.root)) {
            self.release_object(slot);
        }
    }
}
