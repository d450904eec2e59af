//! The goals and statuses that scripts have given to a prim.

use super::MotionNews;
use super::notes::Note;
use crate::physics::{Facing, Goal, Hover};
use crate::scene::building::Keep;
use crate::scene::{ObjectSlot, PrimPlace, Scene};
use glam::Vec3;
use region_format::{Prim, PrimFlags, PrimId};
use serde::{Deserialize, Serialize};

/// In metres.
const SANDBOX_RADIUS: f32 = 10.0;

/// But for `blocks_grab`, only a root's counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conduct {
    /// A copy has another id, and does not make for its original's goals.
    given_to: PrimId,
    pub goal: Option<Goal>,
    pub hover: Option<Hover>,
    pub facing: Option<Facing>,
    /// The middle of it.
    pub sandbox: Option<Vec3>,
    pub dies_at_edge: bool,
    pub returns_at_edge: bool,
    pub blocks_grab: bool,
    pub blocks_grab_of_object: bool,
}

impl Note for Conduct {
    const ELEMENT: &'static str = "HeartlandConduct";
}

impl Conduct {
    pub fn of(prim: &Prim) -> Self {
        let mut conduct = Self::read(prim).unwrap_or_default();
        if std::mem::replace(&mut conduct.given_to, prim.id) != prim.id {
            (conduct.goal, conduct.hover, conduct.facing) = (None, None, None);
            conduct.sandbox = conduct.sandbox.map(|_| prim.position);
        }
        Self { sandbox: conduct.sandbox.filter(|middle| middle.length().is_finite()), ..conduct }
    }

    fn give_to(self, prim: &mut Prim) {
        let is_plain = self == Self { given_to: self.given_to, ..Self::default() };
        if is_plain { Self::erase(prim) } else { self.write(prim) }
    }

    /// For a root that goes into the frame of another region.
    pub(in crate::scene) fn shift(root: &mut Prim, by: Vec3) {
        let mut conduct = Self::of(root);
        conduct.goal.iter_mut().for_each(|goal| goal.position += by);
        conduct.sandbox.iter_mut().for_each(|middle| *middle += by);
        conduct.give_to(root);
    }

    /// The place in its sandbox that is nearest to one outside it.
    fn confined(&self, position: Vec3) -> Option<Vec3> {
        let middle = self.sandbox.filter(|middle| middle.distance(position) > SANDBOX_RADIUS)?;
        Some(middle + (position - middle).clamp_length_max(SANDBOX_RADIUS))
    }
}

impl Scene {
    /// Says whether that changed anything, which takes a copy of the object.
    pub fn change_conduct(&mut self, place: PrimPlace, change: impl FnOnce(&mut Conduct)) -> bool {
        let Some(before) = self.objects.prim(place).map(Conduct::of) else { return false };
        let mut after = before;
        change(&mut after);
        if after != before {
            self.annotate(place.object, Keep::Later, |object| {
                after.give_to(&mut object.prims_mut()[place.link]);
            });
            self.urge(place.object);
        }
        after != before
    }

    pub(super) fn take_up_conduct(&mut self, slot: ObjectSlot) {
        let root = self.objects.get(slot).map(|object| object.root());
        if root.is_some_and(|root| Conduct::read(root).is_some_and(|it| it.given_to != root.id)) {
            self.annotate(slot, Keep::Later, |object| {
                Conduct::of(object.root()).give_to(object.root_mut());
            });
        }
        self.urge(slot);
    }

    pub(in crate::scene) fn blocks_grab(&self, prim: PrimId) -> bool {
        let conduct = |place| self.objects.prim(place).map(Conduct::of).unwrap_or_default();
        self.objects.find(prim).is_some_and(|place| {
            conduct(place).blocks_grab
                || conduct(PrimPlace { link: 0, ..place }).blocks_grab_of_object
        })
    }

    /// A root that is put outside its sandbox stops at the rim, and is physical no more.
    pub(in crate::scene) fn keep_in_sandbox(&mut self, slot: ObjectSlot, prims: &mut [Prim]) {
        let root = &mut prims[0];
        if let Some(rim) = Conduct::of(root).confined(root.position).filter(|_| !self.is_worn(slot))
        {
            if root.flags.contains(PrimFlags::PHYSICS) {
                (root.velocity, root.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
            }
            root.position = rim;
            prims.iter_mut().for_each(|prim| prim.flags -= PrimFlags::PHYSICS);
            self.report(slot, MotionNews::HitSandbox);
        }
    }

    pub(super) fn leaves_sandbox(&self, slot: ObjectSlot, to: Vec3) -> bool {
        let middle = self.motions.sandboxes.get(&slot);
        middle.is_some_and(|middle| middle.distance(to) > SANDBOX_RADIUS)
    }

    /// After a step of physics.
    pub(in crate::scene) fn stop_bodies_that_left_sandboxes(&mut self) {
        if self.motions.sandboxes.is_empty() {
            return;
        }
        let moved = self.physics.moved().iter().map(|(key, it)| (ObjectSlot(*key), it.position));
        let strays: Vec<_> = moved.filter(|&(slot, at)| self.leaves_sandbox(slot, at)).collect();
        for (slot, _) in strays {
            let Some(object) = self.objects.table().present(slot) else { continue };
            let mut prims = object.prims().to_vec();
            self.keep_in_sandbox(slot, &mut prims);
            // Only one that is leaving refuses.
            let _ = self.edit_object(slot, |object| object.prims_mut().swap_with_slice(&mut prims));
        }
    }

    /// An object has come to an edge with no region beyond it.
    pub(in crate::scene) fn reach_world_edge(&mut self, slot: ObjectSlot) {
        match self.objects.get(slot).map(|object| Conduct::of(object.root())) {
            Some(it) if it.dies_at_edge => self.report(slot, MotionNews::DiesAtEdge),
            Some(it) if it.returns_at_edge => self.report(slot, MotionNews::ReturnsAtEdge),
            _ => {}
        }
    }
}
