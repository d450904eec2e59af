//! Rates that all the scripts of one owner share, since each rezzed script has new ones of its own.

use super::{Acting, Stop};
use crate::scene::ObjectSlot;
use crate::viewer::allowance::{Debts, Rate};
use region_format::{AgentId, Object};
use std::time::Duration;

/// Long, since a flood leaves many scripts waiting.
pub const PAUSE: Duration = Duration::from_secs(1);
/// About what a prim or an item takes in an asset.
const PART_BYTES: usize = 2 << 10;

#[derive(Clone, Copy)]
pub struct Flood {
    /// As the owner is told of it. No two have the same.
    pub what: &'static str,
    pub rate: Rate,
}

#[derive(Default)]
struct Floods(Debts<(AgentId, &'static str)>);

impl Flood {
    /// Unless the owner has something left, the script sleeps and calls again.
    pub fn check(self, me: &mut Acting) -> Result<(), Stop> {
        let (key, now) = ((me.prim().owner, self.what), me.region.now);
        let allowed = me.shared::<Floods>().0.allows(&key, now, self.rate);
        if allowed { Ok(()) } else { Err(me.slow_down(self.what, PAUSE)) }
    }

    /// For what is done at once, and slows what follows.
    pub fn charge(self, me: &mut Acting, count: usize) {
        let (key, now) = ((me.prim().owner, self.what), me.region.now);
        me.shared::<Floods>().0.charge(key, now, self.rate, count);
    }

    /// To be asked before anything is changed.
    pub fn throttle(self, me: &mut Acting, count: usize) -> Result<(), Stop> {
        self.check(me).map(|()| self.charge(me, count))
    }
}

/// Its prims and items, and as many more as its stored states and linkset data are worth.
pub fn parts(object: &Object) -> usize {
    let items = || object.prims().iter().flat_map(|prim| &prim.inventory);
    let notes = items().flat_map(|item| &item.unknown).chain(&object.unknown);
    let bytes: usize = notes.map(|note| note.xml.len()).sum();
    object.prims().len() + items().count() + bytes / PART_BYTES
}

/// As [`parts`], with the states that its scripts have yet to store.
pub fn parts_when_saved(me: &Acting, slot: ObjectSlot) -> usize {
    let bytes = me.region.scripts.scales.held.of_object(slot);
    me.region.scene.objects().get(slot).map_or(0, |it| parts(it)) + bytes / PART_BYTES
}
