//! Limits on the memory of many scripts together. Each script has one of its own as well.

use super::instance::Activity;
use super::library::Ending;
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
/// One that holds less suffers for no limit but its owner's.
const SMALL_BYTES: usize = 8 << 10;
/// An owner who holds less is not the one who has filled the region.
const SMALL_OWNER_BYTES: usize = 64 << 20;

/// What a script was last counted as, and against whom.
#[derive(Clone, Copy, PartialEq)]
struct Weight {
    owner: AgentId,
    object: ObjectSlot,
    bytes: usize,
}

/// Queues are weighed apart, since it is others who fill them.
#[derive(Default)]
pub struct Weighing {
    pub held: Scales,
    queued: Scales,
    /// Those that have grown past a limit.
    suspects: Vec<ScriptId>,
}

#[derive(Clone, Copy, Default)]
pub struct Weights {
    held: Option<Weight>,
    queued: Option<Weight>,
}

#[derive(Default)]
pub struct Scales {
    by_owner: FxHashMap<AgentId, usize>,
    by_object: FxHashMap<ObjectSlot, usize>,
    total: usize,
}

fn take_off<K: Eq + Hash>(sums: &mut FxHashMap<K, usize>, key: K, bytes: usize) {
    if let Some(left) = sums.remove(&key).map(|sum| sum - bytes).filter(|left| *left > 0) {
        sums.insert(key, left);
    }
}

impl Scales {
    fn remove(&mut self, weight: Option<Weight>) {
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

    fn change(&mut self, known: &mut Option<Weight>, now: Option<Weight>) {
        if *known != now {
            self.remove(std::mem::replace(known, now));
            now.into_iter().for_each(|weight| self.add(weight));
        }
    }

    pub fn of_object(&self, object: ObjectSlot) -> usize {
        self.by_object.get(&object).copied().unwrap_or_default()
    }

    /// Whose scripts hold too much for this owner to have more, and the limit.
    pub fn crowding(&self, owner: AgentId) -> Option<(&'static str, usize)> {
        let theirs = self.by_owner.get(&owner).copied().unwrap_or_default();
        let all = if theirs > SMALL_OWNER_BYTES { self.total } else { 0 };
        [("one owner's", theirs, MAX_PER_OWNER), ("a region's", all, MAX_PER_REGION)]
            .into_iter()
            .find_map(|(whose, bytes, limit)| (bytes > limit).then_some((whose, limit)))
    }

    fn excess(&self, weight: Weight) -> Option<(&'static str, usize)> {
        let is_full = self.of_object(weight.object) > MAX_PER_OBJECT;
        let excess = is_full.then_some(("one object's", MAX_PER_OBJECT));
        let excess = excess.or_else(|| self.crowding(weight.owner));
        let is_owners = self.by_owner.get(&weight.owner).is_some_and(|it| *it > MAX_PER_OWNER);
        excess.filter(|_| weight.bytes > SMALL_BYTES || is_owners)
    }
}

impl Weighing {
    pub fn remove(&mut self, Weights { held, queued }: Weights) {
        self.held.remove(held);
        self.queued.remove(queued);
    }

    pub fn has_room_for_event(&self, Weights { queued, .. }: Weights) -> bool {
        queued.is_none_or(|it| it.bytes <= SMALL_BYTES || self.queued.excess(it).is_none())
    }
}

impl Scripts {
    /// After anything that may have changed what a script holds, or whose it is.
    pub(super) fn weigh(&mut self, id: ScriptId) {
        let Some(instance) = self.instances.get_mut(&id) else { return };
        let Some(machine) = instance.machine() else { return };
        let (owner, object) = (instance.owner, instance.own.place.object);
        let bytes = EMPTY_BYTES + machine.weight() + instance.own.kept.bytes();
        let held = Weight { owner, object, bytes };
        let queued =
            Some(Weight { bytes: machine.queued_bytes(), ..held }).filter(|it| it.bytes > 0);
        let (was, scales) = (&mut instance.weights, &mut self.scales);
        let has_grown = was.held.is_none_or(|it| it.bytes < bytes || it.object != object);
        scales.held.change(&mut was.held, Some(held));
        scales.queued.change(&mut was.queued, queued);
        if has_grown && scales.held.excess(held).is_some() {
            scales.suspects.push(id);
        }
    }
}

/// Stops those that have grown, the largest first, until the rest fit.
pub fn enforce(region: &mut Region) {
    let Scripts { instances, scales, .. } = &mut region.scripts;
    scales.suspects.sort_by_key(|id| Some(instances.get(id)?.weights.held?.bytes));
    while let Some(id) = region.scripts.scales.suspects.pop() {
        let Scripts { instances, scales, .. } = &mut region.scripts;
        let Some(instance) = instances.get_mut(&id) else { continue };
        let excess = instance.weights.held.and_then(|weight| scales.held.excess(weight));
        let Some(((whose, limit), machine)) = excess.zip(instance.machine_mut()) else { continue };
        let cause = format!("out of memory: {whose} scripts may hold {} MiB", limit >> 20);
        let warning = format!("stopped at {}", machine.halt(cause));
        // One that is queued tells of it when its turn comes.
        instance.own.warning = (instance.activity != Activity::Queued).then_some(warning);
        instance.own.allowances.clear();
        control::tell_owner(region, id);
        // Its listens count too.
        control::end(region, id, Ending::StateChange);
        region.scripts.review(id);
        storing::note_change(region, id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weight(owner: u128, object: u32, bytes: usize) -> Weight {
        Weight { owner: AgentId::from_u128(owner), object: ObjectSlot(object), bytes }
    }

    #[test]
    fn those_who_fill_a_region_are_the_ones_to_be_stopped() {
        let mut scales = Scales::default();
        for (owner, mebibytes) in [(1, 600), (2, 500), (3, 1)] {
            scales.add(weight(owner, 0, mebibytes << 20));
        }
        let limit = |owner, bytes| scales.excess(weight(owner, 1, bytes)).map(|(whose, _)| whose);
        assert_eq!(limit(1, EMPTY_BYTES), Some("one owner's"));
        assert_eq!([limit(2, EMPTY_BYTES), limit(2, 1 << 20)], [None, Some("a region's")]);
        assert_eq!(limit(3, 1 << 20), None);
    }
}
