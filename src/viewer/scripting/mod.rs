//! Runs the scripts in a region's prims.
//!
//! The scene says which scripts there are, and [`following`] keeps an instance for each. In a frame
//! those that are due compute in parallel against the unchanging scene. One that comes to a function
//! that changes anything stops there, and goes on alone when its turn comes, so effects have a fixed
//! order and a script sees its own.

mod agenda;
mod background;
mod calls;
mod changes;
pub mod context;
mod control;
mod following;
mod instance;
mod kept;
pub mod library;
mod loading;
mod storing;
mod threats;
mod turns;
mod weighing;

pub use agenda::next_due;
pub use changes::teleported;
pub use control::{attached, detach, find, is_running, reset, set_running};
pub use loading::Compiled;
pub use storing::{as_stored, send_along, store, store_all, store_worn};
pub use turns::run;

use super::LocalRegion;
use crate::scene::ObjectSlot;
use crate::services::Workers;
use instance::Instance;
use region_format::{LocalId, Object};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

/// One script's stay in one region. No id is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScriptId(u64);

pub struct Scripts {
    instances: FxHashMap<ScriptId, Box<Instance>>,
    holders: FxHashMap<ObjectSlot, Holder>,
    last_id: u64,
    agenda: agenda::Agenda,
    background: background::Background,
    shared: kept::Shared,
    scales: weighing::Weighing,
    /// The prims whose scripts have come, gone or changed state since their flags were shown.
    unflagged: BTreeSet<LocalId>,
    /// Objects take turns if their flags do not all fit in a frame.
    next_to_flag: ObjectSlot,
    /// The region has just been started, and its objects have yet to be looked at.
    is_starting: bool,
    /// Nothing has run since every state was put in its item.
    is_stored: bool,
}

/// An object with scripts.
struct Holder {
    /// As it was when it was last looked at.
    seen: Arc<Object>,
    /// Each with the index of its prim, in the order of the prims and their items.
    scripts: Vec<(usize, ScriptId)>,
    store_at: Option<Instant>,
    not_stored_before: Instant,
}

/// What the scripts of one object have cost lately.
pub struct Usage {
    pub slot: ObjectSlot,
    pub ms_per_second: f32,
    pub memory_bytes: usize,
}

impl Scripts {
    pub fn new(workers: &Workers, local: &LocalRegion) -> Self {
        Self {
            instances: FxHashMap::default(),
            holders: FxHashMap::default(),
            last_id: 0,
            agenda: agenda::Agenda::default(),
            background: background::Background::new(workers),
            shared: kept::Shared::default(),
            scales: weighing::Weighing::default(),
            unflagged: BTreeSet::new(),
            next_to_flag: ObjectSlot(0),
            is_starting: !local.has_woken.swap(true, Ordering::Relaxed),
            is_stored: false,
        }
    }

    pub fn count(&self) -> usize {
        self.instances.len()
    }

    /// The dearest objects that are `wanted`, the dearest first.
    pub fn top(
        &self,
        now: Instant,
        most: usize,
        wanted: impl Fn(ObjectSlot) -> bool,
    ) -> Vec<Usage> {
        let of = |slot| self.in_object(slot).filter_map(|id| self.instances.get(&id));
        let cost = |slot| of(slot).map(|it| it.cost.ms_per_second(now)).sum::<f32>();
        let slots = self.holders.keys().copied().filter(|&slot| wanted(slot));
        let mut all: Vec<_> = slots.map(|slot| (slot, cost(slot))).collect();
        all.sort_unstable_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        let usage = |(slot, ms_per_second)| {
            let memory_bytes = of(slot).filter_map(|it| Some(it.machine()?.memory_used())).sum();
            Usage { slot, ms_per_second, memory_bytes }
        };
        all.into_iter().take(most).map(usage).collect()
    }

    /// An object's scripts, each with the index of its prim.
    fn by_link(&self, slot: ObjectSlot) -> &[(usize, ScriptId)] {
        self.holders.get(&slot).map_or(&[], |holder| &holder.scripts)
    }

    fn in_object(&self, slot: ObjectSlot) -> impl Iterator<Item = ScriptId> {
        self.by_link(slot).iter().map(|&(_, id)| id)
    }

    fn in_prim(&self, place: crate::scene::PrimPlace) -> impl Iterator<Item = ScriptId> {
        let all = self.by_link(place.object);
        let rest = &all[all.partition_point(|&(link, _)| link < place.link)..];
        rest.iter().take_while(move |&&(link, _)| link == place.link).map(|&(_, id)| id)
    }
}
