//! The motion that scripts give to objects and their wearers. It belongs to the object, and so
//! outlasts the script.

mod conduct;
mod dotnet;
mod forces;
pub mod imported;
mod keyframes;
mod notes;
mod playing;

pub use conduct::Conduct;
pub(super) use keyframes::Progress;
pub use keyframes::{Keyframe, Keyframes, MAX_KEYFRAMES, PlayMode};
pub use playing::Command;

use super::{ObjectSlot, Scene};
use crate::physics::Sway;
use glam::Vec3;
use region_format::LocalId;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Motions {
    /// The objects whose keyframes are playing.
    players: BTreeMap<ObjectSlot, playing::Player>,
    /// OpenSimulator's keyframes that could not be read, so that an edit does not try again.
    unreadable: BTreeMap<ObjectSlot, Arc<str>>,
    /// By the root of the attachment that asks for it. None is stored.
    sways: BTreeMap<LocalId, Sway>,
    /// The middles of the sandboxes of the objects that have one.
    sandboxes: BTreeMap<ObjectSlot, Vec3>,
    news: Vec<(LocalId, MotionNews)>,
}

/// What has befallen an object, and is for the region to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MotionNews {
    KeyframesEnded,
    HitSandbox,
    DiesAtEdge,
    ReturnsAtEdge,
}

impl Scene {
    /// Each with the object's root.
    pub fn take_motion_news(&mut self) -> Vec<(LocalId, MotionNews)> {
        std::mem::take(&mut self.motions.news)
    }

    fn report(&mut self, slot: ObjectSlot, news: MotionNews) {
        let news = self.objects.get(slot).map(|object| (object.root().local_id, news));
        if self.motions.news.last() != news.as_ref() {
            self.motions.news.extend(news);
        }
    }

    /// Acts on what an object that has come or changed says of its motion.
    pub(super) fn take_up_motion(&mut self, slot: ObjectSlot) {
        self.take_up_conduct(slot);
        self.take_up_keyframes(slot);
    }

    pub(super) fn forget_motion(&mut self, slot: ObjectSlot) {
        self.physics.forget_drives(slot.0);
        self.motions.players.remove(&slot);
        self.motions.unreadable.remove(&slot);
        self.motions.sandboxes.remove(&slot);
    }
}
