//! Each person's undo and redo of positions, rotations and sizes.

use super::{BuildError, Builder};
use crate::scene::{Right, Scene};
use glam::{Quat, Vec3};
use region_format::{AgentId, LocalId, Object, Prim, PrimId};
use std::collections::{BTreeSet, VecDeque};

/// The prim poses that a person can go back to, and as many that they can go forward to.
const MAX_POSES: usize = 8192;

/// A linkset as it stood.
#[derive(Clone, PartialEq)]
pub(super) struct Step(Vec<Pose>);

#[derive(Clone, Copy, PartialEq)]
struct Pose {
    prim: LocalId,
    position: Vec3,
    rotation: Quat,
    scale: Vec3,
}

impl Step {
    pub fn of(object: &Object) -> Self {
        let pose = |&Prim { local_id, position, rotation, scale, .. }: &Prim| Pose {
            prim: local_id,
            position,
            rotation,
            scale,
        };
        Self(object.prims().iter().map(pose).collect())
    }

    /// They differ at most in where the whole is and how it is turned.
    pub fn has_form_of(&self, other: &Self) -> bool {
        self.0[0].scale == other.0[0].scale && self.0[1..] == other.0[1..]
    }

    fn root(&self) -> LocalId {
        self.0[0].prim
    }

    /// It does not after a link or an unlink.
    fn fits(&self, object: &Object) -> bool {
        self.0.iter().map(|pose| pose.prim).eq(object.prims().iter().map(|prim| prim.local_id))
    }

    fn restore(&self, object: &mut Object) {
        for (prim, pose) in object.prims_mut().iter_mut().zip(&self.0) {
            (prim.position, prim.rotation, prim.scale) = (pose.position, pose.rotation, pose.scale);
        }
    }
}

/// The oldest are forgotten first.
#[derive(Default)]
pub(super) struct Steps {
    steps: VecDeque<Step>,
    poses: usize,
}

impl Steps {
    fn push(&mut self, step: Step) {
        self.poses += step.0.len();
        self.steps.push_back(step);
        while self.poses > MAX_POSES {
            self.poses -= self.steps.pop_front().map_or(self.poses, |oldest| oldest.0.len());
        }
    }

    fn latest(&self, root: LocalId) -> Option<&Step> {
        self.steps.iter().rfind(|step| step.root() == root)
    }

    fn pop(&mut self, root: LocalId) {
        let index = self.steps.iter().rposition(|step| step.root() == root);
        self.poses -= index.and_then(|index| self.steps.remove(index)).map_or(0, |it| it.0.len());
    }

    fn forget(&mut self, root: LocalId) {
        self.steps.retain(|step| step.root() != root);
        self.poses = self.steps.iter().map(|step| step.0.len()).sum();
    }
}

impl Scene {
    pub(super) fn remember(&mut self, agent: AgentId, step: Step) {
        let builder = self.workshop.builder(agent);
        builder.undone.forget(step.root());
        builder.done.push(step);
    }

    /// Takes each of the objects that hold these prims one step back, if it has one.
    pub fn undo(&mut self, agent: AgentId, prims: &[PrimId]) -> Result<(), BuildError> {
        self.retrace(agent, prims, |builder| (&mut builder.done, &mut builder.undone))
    }

    pub fn redo(&mut self, agent: AgentId, prims: &[PrimId]) -> Result<(), BuildError> {
        self.retrace(agent, prims, |builder| (&mut builder.undone, &mut builder.done))
    }

    fn retrace(
        &mut self,
        agent: AgentId,
        prims: &[PrimId],
        from_and_to: fn(&mut Builder) -> (&mut Steps, &mut Steps),
    ) -> Result<(), BuildError> {
        let slots: BTreeSet<_> =
            prims.iter().filter_map(|&id| self.objects.slot_of_id(id)).collect();
        let (from, _) = from_and_to(self.workshop.builder(agent));
        let steps: Vec<_> = (slots.into_iter().filter_map(|slot| self.objects.get(slot)))
            .filter_map(|it| from.latest(it.root().local_id).filter(|step| step.fits(it)).cloned())
            .collect();
        let edits = steps.iter().map(|step| (step.root(), step));
        let drafts = self.draft(agent, Right::Move, edits, |_, object, _, step| {
            step.restore(object);
            Ok(())
        })?;
        let reverse = self.commit_reshaped(agent, drafts)?;
        let (from, to) = from_and_to(self.workshop.builder(agent));
        steps.iter().for_each(|step| from.pop(step.root()));
        reverse.into_iter().for_each(|step| to.push(step));
        Ok(())
    }
}
