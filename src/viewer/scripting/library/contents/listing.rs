//! Reading the list of the items in a prim.

use super::super::outcome::IntoValue;
use super::super::{Arguments, Library, Reading};
use super::{named, required};
use crate::script::Value;
use crate::viewer::scripting::context::LINK_THIS;
use region_format::{AgentId, AssetId, ItemId, PermissionMask, Permissions, Prim, TaskItem};
use std::time::{Duration, UNIX_EPOCH};

const INVENTORY_ALL: i32 = -1;
const INVENTORY_NONE: i32 = -1;
const NO_MASK: i32 = -1;
const PERM_ALL: i32 = i32::MAX;
/// In the machine's units.
const COST_PER_NAME: i64 = 50;

pub(super) fn register(library: &mut Library) {
    library.read("llGetInventoryNumber", |me, given| of_kind(me.prim(), given.integer(0)).count());
    library.read("llGetInventoryName", |me, given| {
        me.spent += COST_PER_NAME * me.prim().inventory.len() as i64;
        let mut names: Vec<_> =
            of_kind(me.prim(), given.integer(0)).map(|item| &item.name).collect();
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
        me.item_named(given.text(0)).filter(is_open).map_or(AssetId::NIL, |item| item.asset)
    });
    library.read("llGetInventoryCreator", |me, given| {
        required(me.prim(), given, 0).map(|item| item.creator)
    });
    library.read("llGetInventoryDesc", |me, given| {
        required(me.prim(), given, 0).map(|item| item.description.clone())
    });
    library.read("llGetInventoryAcquireTime", |me, given| {
        let since_1970 = required(me.prim(), given, 0).map(|item| item.creation_date.into());
        let time = since_1970.map(|seconds| UNIX_EPOCH + Duration::from_secs(seconds));
        time.map(|time| humantime::format_rfc3339_seconds(time).to_string())
    });
    library.read("llGetInventoryPermMask", |me, given| {
        let mut masks = me.item_named(given.text(0)).map(|item| item.permissions);
        match masks.as_mut().and_then(|masks| mask(masks, given.integer(1))) {
            Some(mask) if mask.contains(PermissionMask::FULL) => PERM_ALL,
            Some(mask) => (*mask & PermissionMask::FULL).bits().cast_signed(),
            None => NO_MASK,
        }
    });
    register_ossl(library);
}

fn register_ossl(library: &mut Library) {
    library.read("osGetInventoryLastOwner", |me, given| {
        let item = by_name_or_id(me.prim(), given.text(0));
        item.map_or(AgentId::NIL, |item| item.last_owner.non_nil().unwrap_or(item.owner))
    });
    read_in_links(library, "Name", |prim, given| {
        let (mut items, id) = (prim.inventory.iter(), given.key::<ItemId>(0));
        items.find(|item| item.id == id).map_or("", |item| &item.name).into()
    });
    read_in_links(library, "Desc", |prim, given| {
        by_name_or_id(prim, given.text(0)).map_or("", |item| &item.description).into()
    });
    read_in_links(library, "ItemKey", |prim, given| {
        named(prim, given.text(0)).filter(is_open).map_or(ItemId::NIL, |it| it.id).0.into_value()
    });
    read_in_links(library, "ItemKeys", |prim, given| {
        let items = of_kind(prim, given.integer(0)).filter(is_open);
        items.map(|item| item.id.0.into_value()).collect::<Vec<_>>().into()
    });
    read_in_links(library, "Names", |prim, given| {
        let items = of_kind(prim, given.integer(0));
        items.map(|item| item.name.as_str().into()).collect::<Vec<Value>>().into()
    });
    library.read("osGetLinkInventoryKey", |me, given| {
        let item = me.linked_prim(given.integer(0)).and_then(|prim| named(prim, given.text(1)));
        let item = item.filter(|item| i32::from(item.asset_type.0) == given.integer(2));
        item.filter(is_open).map_or(AssetId::NIL, |item| item.asset)
    });
    library.read("osGetLinkInventoryKeys", |me, given| {
        read_in(me, given.integer(0), given.after(1), |prim, given| {
            let items = of_kind(prim, given.integer(0)).filter(is_open);
            items.map(|item| item.asset.into_value()).collect::<Vec<_>>().into()
        })
    });
}

type Query = fn(&Prim, Arguments) -> Value;

/// A function on the script's own prim, and its twin that takes a link number first.
fn read_in_links(library: &mut Library, what: &str, query: Query) {
    library.read(&format!("osGetInventory{what}"), move |me, given| {
        read_in(me, LINK_THIS, given, query)
    });
    library.read(&format!("osGetLinkInventory{what}"), move |me, given| {
        read_in(me, given.integer(0), given.after(1), query)
    });
}

/// A prim that is not there reads as an empty one.
fn read_in(me: &mut Reading, link: i32, given: Arguments, query: Query) -> Value {
    let empty = Prim::default();
    let prim = me.linked_prim(link).unwrap_or(&empty);
    let (value, items) = (query(prim, given), prim.inventory.len());
    me.spent += COST_PER_NAME * items as i64;
    value
}

/// By its `MASK_` constant.
pub(super) fn mask(masks: &mut Permissions, number: i32) -> Option<&mut PermissionMask> {
    let Permissions { base, owner, group, everyone, next_owner } = masks;
    [base, owner, group, everyone, next_owner].into_iter().nth(number.try_into().ok()?)
}

/// Whether its keys may be known, which is as good as having it.
fn is_open(item: &&TaskItem) -> bool {
    item.permissions.owner.contains(PermissionMask::FULL - PermissionMask::MOVE)
}

fn by_name_or_id<'a>(prim: &'a Prim, text: &str) -> Option<&'a TaskItem> {
    match uuid::Uuid::try_parse(text) {
        Ok(id) => prim.inventory.iter().find(|item| item.id.0 == id),
        Err(_) => named(prim, text),
    }
}

fn of_kind(prim: &Prim, kind: i32) -> impl Iterator<Item = &TaskItem> {
    let items = prim.inventory.iter();
    items.filter(move |item| kind == INVENTORY_ALL || kind == i32::from(item.asset_type.0))
}
