//! The animations that an avatar is playing.

use region_format::AssetId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Playing {
    pub animation: AssetId,
    /// A viewer restarts an animation whose number has changed.
    pub sequence: i32,
}

#[derive(Debug)]
pub struct Animations {
    locomotion: Playing,
    /// Rises with every change, and numbers each newly started animation.
    revision: i32,
}

impl Animations {
    pub fn new(locomotion: AssetId) -> Self {
        Self { locomotion: Playing { animation: locomotion, sequence: 1 }, revision: 1 }
    }

    pub fn set_locomotion(&mut self, animation: AssetId) {
        if animation != self.locomotion.animation {
            self.revision = self.revision.wrapping_add(1);
            self.locomotion = Playing { animation, sequence: self.revision };
        }
    }

    pub fn playing(&self) -> impl Iterator<Item = Playing> {
        std::iter::once(self.locomotion)
    }

    pub fn revision(&self) -> i32 {
        self.revision
    }
}
