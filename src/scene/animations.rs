//! The animations that an avatar is playing.

use super::locomotion::Gait;
use region_format::{AssetId, Object, PrimId};

/// Beside the one for locomotion. With their sources, this many fit in one datagram.
pub const MAX_ANIMATIONS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Playing {
    pub animation: AssetId,
    /// A viewer restarts an animation whose number has changed.
    pub sequence: i32,
    /// The prim whose script started it, or nil.
    pub source: PrimId,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("An avatar can play at most {MAX_ANIMATIONS} animations at once.")]
pub struct TooManyAnimations;

#[derive(Clone, Debug)]
pub struct Animations {
    gait: Gait,
    locomotion: Playing,
    /// A script has stopped locomotion, until the gait changes. Seats do, to play their own pose.
    is_hushed: bool,
    overrides: Vec<(Gait, AssetId)>,
    started: Vec<Playing>,
    /// Rises with every change, and numbers each newly started animation.
    revision: i32,
}

impl Animations {
    pub fn new(gait: Gait) -> Self {
        let locomotion = Playing { animation: gait.animation(), sequence: 1, source: PrimId::NIL };
        let (overrides, started) = Default::default();
        Self { gait, locomotion, is_hushed: false, overrides, started, revision: 1 }
    }

    pub(super) fn set_gait(&mut self, gait: Gait) {
        if gait != self.gait {
            self.take_up(gait);
        }
    }

    /// Shows the gait, even if it was hushed.
    pub(super) fn take_up(&mut self, gait: Gait) {
        self.gait = gait;
        let animation = self.override_of(gait).unwrap_or(gait.animation());
        if std::mem::take(&mut self.is_hushed) || animation != self.locomotion.animation {
            self.locomotion = Playing { animation, sequence: self.revise(), source: PrimId::NIL };
        }
    }

    /// Shows this animation for the gait from now on; with `None`, the built-in one again.
    pub fn set_override(&mut self, gait: Gait, animation: Option<AssetId>) {
        self.overrides.retain(|&(overridden, _)| overridden != gait);
        self.overrides.extend(animation.map(|animation| (gait, animation)));
        if gait == self.gait {
            self.take_up(gait);
        }
    }

    pub fn override_of(&self, gait: Gait) -> Option<AssetId> {
        self.overrides.iter().find(|&&(overridden, _)| overridden == gait).map(|&(_, id)| id)
    }

    /// One that is playing already starts over.
    pub fn start(&mut self, animation: AssetId) -> Result<(), TooManyAnimations> {
        self.stop(animation);
        self.play(animation, PrimId::NIL)
    }

    /// For a script. One that is playing already goes on.
    pub fn play(&mut self, animation: AssetId, source: PrimId) -> Result<(), TooManyAnimations> {
        if let Some(playing) = self.started.iter_mut().find(|it| it.animation == animation) {
            if std::mem::replace(&mut playing.source, source) != source {
                self.revise();
            }
            return Ok(());
        }
        if self.started.len() == MAX_ANIMATIONS {
            return Err(TooManyAnimations);
        }
        let sequence = self.revise();
        self.started.push(Playing { animation, sequence, source });
        Ok(())
    }

    /// Locomotion cannot be stopped.
    pub fn stop(&mut self, animation: AssetId) {
        if let Some(index) = self.started.iter().position(|it| it.animation == animation) {
            self.started.remove(index);
            self.revise();
        }
    }

    /// For a script, which can stop locomotion too, by its own animation or the built-in one.
    pub fn hush(&mut self, animation: AssetId) {
        self.stop(animation);
        if [self.locomotion.animation, self.gait.animation()].contains(&animation)
            && !std::mem::replace(&mut self.is_hushed, true)
        {
            self.revise();
        }
    }

    /// Stops those that the object's scripts started.
    pub(super) fn stop_those_of(&mut self, object: &Object) {
        let before = self.started.len();
        self.started.retain(|it| object.prims().iter().all(|prim| prim.id != it.source));
        if self.started.len() < before {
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

    /// Nil while it is hushed.
    pub fn locomotion(&self) -> AssetId {
        if self.is_hushed { AssetId::NIL } else { self.locomotion.animation }
    }

    pub fn started(&self) -> &[Playing] {
        &self.started
    }

    /// Each once: those that were started, and then locomotion.
    pub fn playing(&self) -> impl Iterator<Item = Playing> {
        let repeated = self.started.iter().any(|it| it.animation == self.locomotion.animation);
        self.started
            .iter()
            .copied()
            .chain((!repeated && !self.is_hushed).then_some(self.locomotion))
    }

    pub fn revision(&self) -> i32 {
        self.revision
    }

    fn revise(&mut self) -> i32 {
        self.revision = self.revision.wrapping_add(1);
        self.revision
    }
}
