//! Limits on the memory of many scripts together. Each script has one of its own as well.

use super::instance::Activity;
use super::{ScriptId, Scripts, control, storing};
use crate::scene::ObjectSlot;
use crate::viewer::Region;
use region_format::AgentId;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// An object's states are written in one piece, which has to fit in a frame and in a crossing.
const MAX_PER_OBJECT: usize = 16 << 20;
const MAX_PER_OWNER: usize = 512 << 20;
const MAX_PER_REGION: usize = 1 << 30;
/// What a script takes before it holds anything.
const EMPTY_BYTES: usize = 2 << 10;
/// One that holds less is never the one to be stopped.
const SMALL_BYTES: usize = 8 << 10;

/// What a script was last counted as, and against whom.
#[derive(Clone, Copy, PartialEq)]
pub struct Weight {
    owner: AgentId,
    object: ObjectSlot,
    bytes: usize,
}

#[derive(Default)]
pub struct Scales {
    by_owner: FxHashMap<AgentId, usize>,
    by_object: FxHashMap<ObjectSlot, usize>,
    total: usize,
    /// Those that have grown past a limit.
    suspects: Vec<ScriptId>,
}

fn take_off<K: Eq + Hash>(sums: &mut FxHashMap<K, usize>, key: K, bytes: usize) {
    if let Some(left) = sums.remove(&key).map(|sum| sum - bytes).filter(|left| *left > 0) {
        sums.insert(key, left);
    }
}

impl Scales {
    pub fn remove(&mut self, weight: Option<Weight>) {
        let Some(Weight { owner, object, bytes }) = weight else { return };
        take_off(&mut self.by_owner, owner, bytes);
        take_off(&mut self.by_object, object, bytes);
        self.total -= bytes;
    }

    fn add(&mut self, Weight { owner, object, bytes }: Weight) {
        *self.by_owner.entry(owner).or_default() += bytes;
        *self.by_object.entry(object).or_default() += bytes;
        self.total += bytes;
    }

    pub fn of_object(&self, object: ObjectSlot) -> usize {
        self.by_object.get(&object).copied().unwrap_or_default()
    }

    /// Whose scripts hold too much for this owner to have more, and the limit.
    pub fn crowding(&self, owner: AgentId) -> Option<(&'static str, usize)> {
        let theirs = self.by_owner.get(&owner).copied().unwrap_or_default();
        [("one owner's", theirs, MAX_PER_OWNER), ("a region's", self.total, MAX_PER_REGION)]
            .into_iter()
            .find_map(|(whose, bytes, limit)| (bytes > limit).then_some((whose, limit)))
    }

    fn excess(&self, weight: Weight) -> Option<(&'static str, usize)> {
        let is_full = self.of_object(weight.object) > MAX_PER_OBJECT;
        let excess = is_full.then_some(("one object's", MAX_PER_OBJECT));
        excess.or_else(|| self.crowding(weight.owner)).filter(|_| weight.bytes > SMALL_BYTES)
    }
}

impl Scripts {
    /// After anything that may have changed what a script holds, or whose it is.
    pub(super) fn weigh(&mut self, id: ScriptId) {
        let Some(instance) = self.instances.get_mut(&id) else { return };
        let Some(bytes) = instance.machine().map(|it| EMPTY_BYTES + it.weight()) else { return };
        let weight = Weight { owner: instance.owner, object: instance.own.place.object, bytes };
        let before = instance.weight.replace(weight);
        if before != Some(weight) {
            self.scales.remove(before);
            self.scales.add(weight);
            let has_grown = before.is_none_or(|it| it.bytes < bytes || it.object != weight.object);
            self.scales
                .suspects
                .extend(self.scales.excess(weight).filter(|_| has_grown).and(Some(id)));
        }
    }
}

/// Stops those that have grown, the latest first, until the rest fit.
pub fn enforce(region: &mut Region) {
    while let Some(id) = region.scripts.scales.suspects.pop() {
        let Scripts { instances, scales, .. } = &mut region.scripts;
        let Some(instance) = instances.get_mut(&id) else { continue };
        let excess = instance.weight.and_then(|weight| scales.excess(weight));
        let Some(((whose, limit), machine)) = excess.zip(instance.machine_mut()) else { continue };
        let cause = format!("out of memory: {whose} scripts may hold {} MiB", limit >> 20);
        let warning = format!("stopped at {}", machine.halt(cause));
        // One that is queued tells of it when its turn comes.
        instance.own.warning = (instance.activity != Activity::Queued).then_some(warning);
        instance.own.allowances.clear();
        control::tell_owner(region, id);
        region.scripts.review(id);
        storing::note_change(region, id);
    }
}
