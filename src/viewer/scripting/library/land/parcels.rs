//! Asking about parcels.

use super::{Library, Reading, here, parcel_at};
use crate::scene::land::PrimCounts;
use crate::script::Value;
use crate::viewer::scripting::context::Arguments;
use crate::viewer::scripting::library::outcome::list;
use region_format::{AgentId, Parcel, PrimId};

/// In the machine's units: counting looks at each parcel for those of the same owner.
const COST_PER_PARCEL: i64 = 10;

pub(super) fn register(library: &mut Library) {
    library.read("llGetLandOwnerAt", |me, given| {
        parcel_at(me.scene, given.vector(0)).map_or(AgentId::NIL, |parcel| parcel.owner)
    });
    library.read("llGetParcelFlags", |me, given| {
        parcel_at(me.scene, given.vector(0)).map_or(0, |parcel| parcel.flags.bits() as i32)
    });
    library.read("llGetParcelMaxPrims", |me, given| {
        let counts = counts_at(me, given);
        (if given.integer(1) == 0 { counts.capacity } else { counts.pooled_capacity }) as usize
    });
    library.read("llGetParcelPrimCount", prim_count);
    library.read("llGetParcelPrimOwners", |me, given| {
        let owners = parcel_at(me.scene, given.vector(0)).map(|it| me.scene.prims_by_owner(it));
        let pairs = owners.into_iter().flatten().map(|(owner, prims)| list![owner, prims as usize]);
        pairs.flatten().collect::<Vec<Value>>()
    });
    library.read("llOverMyLand", over_my_land);
    library.read("llScriptDanger", |me, given| {
        let parcel = parcel_at(me.scene, given.vector(0));
        parcel.is_none_or(|parcel| crate::scene::endangers_scripts(parcel, me.prim().group))
    });
    library.read("osGetParcelID", |me, _| me.scene.land().at(here(me)).id.0);
    library.read("osGetParcelIDs", |me, _| {
        let parcels = me.scene.land().with_extents().filter(|(_, it)| it.square_metres > 0);
        let ids: Vec<Value> = parcels.map(|(parcel, _)| parcel.id.to_string().into()).collect();
        me.spent += 5 * COST_PER_PARCEL * ids.len() as i64;
        ids
    });
}

pub(super) fn counts(me: &mut Reading, parcel: &Parcel) -> PrimCounts {
    me.spent += COST_PER_PARCEL * me.scene.land().parcels().len() as i64;
    me.scene.prim_counts(parcel)
}

fn counts_at(me: &mut Reading, given: Arguments) -> PrimCounts {
    parcel_at(me.scene, given.vector(0)).map(|parcel| counts(me, parcel)).unwrap_or_default()
}

/// As in OpenSimulator, only the total is counted over all of an owner's land.
fn prim_count(me: &mut Reading, given: Arguments) -> usize {
    let PrimCounts { owner, group, other, pooled, .. } = counts_at(me, given);
    let count = match (given.integer(1), given.integer(2) != 0) {
        (0, true) => pooled,
        (0, false) => owner + group + other,
        (1, false) => owner,
        (2, false) => group,
        (3, false) => other,
        (4, false) => {
            let Some(parcel) = parcel_at(me.scene, given.vector(0)) else { return 0 };
            let selected = me.scene.selected_objects();
            me.spent += 50 * selected.len() as i64;
            let objects = selected.into_iter().filter_map(|slot| me.scene.objects().get(slot));
            let on_it = objects.filter(|it| parcel.contains(it.position().x, it.position().y));
            return on_it.map(|object| object.prims().len()).sum();
        }
        _ => 0,
    };
    count as usize
}

fn over_my_land(me: &mut Reading, given: Arguments) -> bool {
    let person = me.scene.presences.avatar(given.key(0)).map(|avatar| avatar.position());
    let prim = || me.scene.objects().find(given.key::<PrimId>(0));
    let position = person.or_else(|| Some(me.scene.pose_for_scripts(prim()?).0));
    position.and_then(|at| parcel_at(me.scene, at)).is_some_and(|it| it.owner == me.prim().owner)
}
