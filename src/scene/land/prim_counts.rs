//! How many prims each parcel holds, and may hold. Kept as objects come and go, never by a scan.

use super::Land;
use crate::scene::{ObjectSlot, Objects, Scene};
use glam::Vec3;
use region_format::{AgentId, GroupId, Parcel};
use std::collections::{BTreeMap, HashMap};

/// For each 256 m square of a region whose file sets no `MaxPrims`.
const PRIMS_PER_STANDARD_REGION: u32 = 45_000;

#[derive(Default)]
pub struct Tally {
    /// By the parcel's local id, then by the objects' owner and group.
    sums: HashMap<i32, HashMap<(AgentId, GroupId), u32>>,
    /// What each object has added to the sums.
    by_slot: Vec<Option<Counted>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Counted {
    parcel: i32,
    holder: (AgentId, GroupId),
    prims: u32,
}

/// Whose an object is, as its parcel sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Owner,
    Group,
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PrimCounts {
    pub owner: u32,
    pub group: u32,
    pub other: u32,
    /// The parcel's share of the region's limit.
    pub capacity: u32,
    /// On all the land that the parcel's owner has in the region, which shares one allowance.
    pub pooled: u32,
    pub pooled_capacity: u32,
}

impl Holder {
    pub fn on(parcel: &Parcel, owner: AgentId, group: GroupId) -> Self {
        match () {
            () if owner == parcel.owner => Self::Owner,
            () if parcel.group.non_nil() == Some(group) => Self::Group,
            () => Self::Other,
        }
    }
}

impl Tally {
    /// Takes in whatever has become of the slot. An object counts where its root is, unless worn.
    pub fn recount(&mut self, land: &Land, objects: &Objects, slot: ObjectSlot) {
        let object = objects.get(slot).filter(|_| objects.wearing(slot).is_none());
        let now = object.zip(objects.table().motion(slot)).map(|(object, motion)| Counted {
            parcel: land.at(motion.position).local_id,
            holder: (object.root().owner, object.root().group),
            prims: object.prims().len() as u32,
        });
        self.by_slot.resize(self.by_slot.len().max(slot.index() + 1), None);
        let before = std::mem::replace(&mut self.by_slot[slot.index()], now);
        if before == now {
            return;
        }
        if let Some(Counted { parcel, holder, prims }) = before {
            let sums = self.sums.entry(parcel).or_default();
            let left = sums.remove(&holder).unwrap_or(prims) - prims;
            sums.extend((left > 0).then_some((holder, left)));
        }
        if let Some(Counted { parcel, holder, prims }) = now {
            *self.sums.entry(parcel).or_default().entry(holder).or_default() += prims;
        }
    }

    fn on(&self, parcel: &Parcel) -> impl Iterator<Item = (&(AgentId, GroupId), &u32)> {
        self.sums.get(&parcel.local_id).into_iter().flatten()
    }
}

impl Scene {
    pub fn max_prims(&self) -> u32 {
        let by_size = (self.size().metres() / 256).pow(2) * PRIMS_PER_STANDARD_REGION;
        self.stated_max_prims.unwrap_or(by_size)
    }

    pub fn prim_counts(&self, parcel: &Parcel) -> PrimCounts {
        let mut counts = PrimCounts::default();
        for (&(owner, group), prims) in self.tally.on(parcel) {
            *match Holder::on(parcel, owner, group) {
                Holder::Owner => &mut counts.owner,
                Holder::Group => &mut counts.group,
                Holder::Other => &mut counts.other,
            } += prims;
        }
        let mut pooled_area = 0;
        for (owned, extent) in self.land.with_extents().filter(|(p, _)| p.owner == parcel.owner) {
            counts.pooled += self.tally.on(owned).map(|(_, prims)| prims).sum::<u32>();
            pooled_area += extent.square_metres;
        }
        counts.capacity = self.capacity_of(self.land.extent(parcel).square_metres);
        counts.pooled_capacity = self.capacity_of(pooled_area);
        counts
    }

    pub fn prims_by_owner(&self, parcel: &Parcel) -> BTreeMap<AgentId, u32> {
        let mut owners = BTreeMap::new();
        for (&(owner, _), prims) in self.tally.on(parcel) {
            *owners.entry(owner).or_default() += prims;
        }
        owners
    }

    /// Whether both the region and the owner of the land there can take this many more prims.
    pub fn has_room_for(&self, position: Vec3, prims: usize) -> bool {
        let counts = self.prim_counts(self.land.at(position));
        let fits = |held: usize, limit: u32| held.saturating_add(prims) <= limit as usize;
        fits(self.objects.prim_count(), self.max_prims())
            && fits(counts.pooled as usize, counts.pooled_capacity)
    }

    fn capacity_of(&self, square_metres: u32) -> u32 {
        let share = f64::from(square_metres) / f64::from(self.size().metres().pow(2));
        let prims = share * f64::from(self.max_prims()) * f64::from(self.settings.object_bonus);
        (prims.round() as u32).min(self.max_prims())
    }
}
