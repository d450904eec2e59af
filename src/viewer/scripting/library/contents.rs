//! Reading the list of the items in a script's prim.

use super::outcome::mistake;
use super::{Library, Reading};
use region_format::{AssetId, PermissionMask, TaskItem};

const INVENTORY_ALL: i32 = -1;
const INVENTORY_NONE: i32 = -1;
/// In the machine's units.
const COST_PER_NAME: i64 = 50;

pub(super) fn register(library: &mut Library) {
    library.read("llGetInventoryNumber", |me, given| of_kind(me, given.integer(0)).count());
    library.read("llGetInventoryName", |me, given| {
        me.spent += COST_PER_NAME * me.prim().inventory.len() as i64;
        let mut names: Vec<_> = of_kind(me, given.integer(0)).map(|item| &item.name).collect();
        let Some(index) = usize::try_from(given.integer(1)).ok().filter(|it| *it < names.len())
        else {
            return String::new();
        };
        let order = |one: &&String, other: &&String| {
            let [one_folded, other_folded] =
                [one, other].map(|it| it.chars().flat_map(char::to_lowercase));
            one_folded.cmp(other_folded).then(one.cmp(other))
        };
        names.select_nth_unstable_by(index, order).1.to_string()
    });
    library.read("llGetInventoryType", |me, given| {
        me.item_named(given.text(0)).map_or(INVENTORY_NONE, |item| item.asset_type.0.into())
    });
    library.read("llGetInventoryKey", |me, given| {
        let needed = PermissionMask::FULL - PermissionMask::MOVE;
        let item = me.item_named(given.text(0)).filter(|it| it.permissions.owner.contains(needed));
        item.map_or(AssetId::NIL, |item| item.asset)
    });
    library.read("llGetInventoryCreator", |me, given| match me.item_named(given.text(0)) {
        Some(item) => Ok(item.creator),
        None => mistake(format!("there is no item named {:?}", given.text(0))),
    });
}

fn of_kind<'a>(me: &'a Reading, kind: i32) -> impl Iterator<Item = &'a TaskItem> {
    let items = me.prim().inventory.iter();
    items.filter(move |item| kind == INVENTORY_ALL || kind == i32::from(item.asset_type.0))
}
