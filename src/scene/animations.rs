//! The animations that an avatar is playing.

use super::locomotion::Gait;
use region_format::AssetId;

/// Beside the one for locomotion. With their sources, this many fit in one datagram.
pub const MAX_ANIMATIONS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Playing {
    pub animation: AssetId,
    /// A viewer restarts an animation whose number has changed.
    pub sequence: i32,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("An avatar can play at most {MAX_ANIMATIONS} animations at once.")]
pub struct TooManyAnimations;

#[derive(Clone, Debug)]
pub struct Animations {
    gait: Gait,
    locomotion: Playing,
    overrides: Vec<(Gait, AssetId)>,
    started: Vec<Playing>,
    /// Rises with every change, and numbers each newly started animation.
    revision: i32,
}

impl Animations {
    pub fn new(gait: Gait) -> Self {
        let locomotion = Playing { animation: gait.animation(), sequence: 1 };
        Self { gait, locomotion, overrides: Vec::new(), started: Vec::new(), revision: 1 }
    }

    pub(super) fn set_gait(&mut self, gait: Gait) {
        self.gait = gait;
        let animation = self.override_of(gait).unwrap_or(gait.animation());
        if animation != self.locomotion.animation {
            self.locomotion = Playing { animation, sequence: self.revise() };
        }
    }

    /// Shows this animation for the gait from now on; with `None`, the built-in one again.
    pub fn set_override(&mut self, gait: Gait, animation: Option<AssetId>) {
        self.overrides.retain(|&(overridden, _)| overridden != gait);
        self.overrides.extend(animation.map(|animation| (gait, animation)));
        self.set_gait(self.gait);
    }

    pub fn override_of(&self, gait: Gait) -> Option<AssetId> {
        self.overrides.iter().find(|&&(overridden, _)| overridden == gait).map(|&(_, id)| id)
    }

    /// One that is playing already starts over.
    pub fn start(&mut self, animation: AssetId) -> Result<(), TooManyAnimations> {
        self.stop(animation);
        if self.started.len() == MAX_ANIMATIONS {
            return Err(TooManyAnimations);
        }
        let sequence = self.revise();
        self.started.push(Playing { animation, sequence });
        Ok(())
    }

    /// Locomotion cannot be stopped.
    pub fn stop(&mut self, animation: AssetId) {
        if let Some(index) = self.started.iter().position(|it| it.animation == animation) {
            self.started.remove(index);
            self.revise();
        }
    }

    pub fn stop_all(&mut self) {
        self.started.clear();
        self.revise();
    }

    pub fn overrides(&self) -> &[(Gait, AssetId)] {
        &self.overrides
    }

    pub fn gait(&self) -> Gait {
        self.gait
    }

    pub fn locomotion(&self) -> AssetId {
        self.locomotion.animation
    }

    pub fn started(&self) -> &[Playing] {
        &self.started
    }

    /// Each once: those that were started, and then locomotion.
    pub fn playing(&self) -> impl Iterator<Item = Playing> {
        let repeated = self.started.iter().any(|it| it.animation == self.locomotion.animation);
        self.started.iter().copied().chain((!repeated).then_some(self.locomotion))
    }

    pub fn revision(&self) -> i32 {
        self.revision
    }

    fn revise(&mut self) -> i32 {
        self.revision = self.revision.wrapping_add(1);
        self.revision
    }
}
