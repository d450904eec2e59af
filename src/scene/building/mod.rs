//! What people do to objects by hand. A request is carried out whole or not at all.

mod creation;
mod draft;
mod handling;
mod history;
mod linking;
mod placement;
mod properties;
mod scripted;
mod temporary;
mod transform;

pub use linking::{Joining, MAX_LINKED_PRIMS};
pub use placement::Ray;
pub use properties::Behaviour;
pub use scripted::Keep;
pub use transform::{Reach, Reshaping};

use super::BadEdit;
use region_format::{AgentId, LocalId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::RangeInclusive;

/// The lowest that an object can be put, in metres.
pub const FLOOR: f32 = -100.0;
pub const HEIGHTS: RangeInclusive<f32> = FLOOR..=crate::physics::CEILING;
/// The furthest that a prim can be from its root, or a worn root from its wearer, in metres.
pub const MAX_SPAN: f32 = 256.0;

/// Why a request was refused. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    Bad(#[from] BadEdit),
    #[error("You are not allowed to {0} that object.")]
    NotAllowed(&'static str),
    #[error("The owner of this land does not allow you to build here.")]
    NoBuilding,
    #[error("The owner of that land does not allow your objects to enter it.")]
    NoEntry,
    #[error("There is no room for that many more prims: the parcel or the region is full.")]
    Full,
    #[error("The objects in this region may hold at most {0} items together.")]
    TooManyItems(usize),
    #[error("That place is outside the region.")]
    Outside,
    #[error("Each side of a {kind} must be from {least} to {most} m.")]
    Size { kind: &'static str, least: f32, most: f32 },
    #[error("An object can have at most {MAX_LINKED_PRIMS} prims.")]
    TooManyLinks,
    #[error("A prim can be at most {MAX_SPAN} m from what it is linked to or worn by.")]
    TooFarApart,
    #[error("{0}")]
    Invalid(&'static str),
}

/// The sides that people may give prims, in metres. What an archive brought in stays as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct SizeLimits {
    pub any: RangeInclusive<f32>,
    pub physical: RangeInclusive<f32>,
}

impl Default for SizeLimits {
    fn default() -> Self {
        Self { any: 0.0..=f32::MAX, physical: 0.0..=f32::MAX }
    }
}

/// What building remembers between requests. None of it is saved.
#[derive(Default)]
pub(super) struct Workshop {
    builders: FxHashMap<AgentId, Builder>,
    lifetimes: temporary::Lifetimes,
}

#[derive(Default)]
struct Builder {
    /// The prims that they have selected and may move.
    selected: FxHashSet<LocalId>,
    grab: Option<handling::Grab>,
    done: history::Steps,
    undone: history::Steps,
}

impl Workshop {
    fn builder(&mut self, agent: AgentId) -> &mut Builder {
        self.builders.entry(agent).or_default()
    }
}
