//! Giving a prim's items to people and to other prims.
//!
//! A gift to a person goes by a handover even if it is a copy, so that no crash loses it.

use super::super::chat::spend_line;
use super::super::floods::PAUSE;
use super::super::outcome::mistake;
use super::super::{Acting, Arguments, Library, Stop};
use super::{Host, check_staying, is_copyable, prepare_change, put, remove, required};
use crate::scene::may_give;
use crate::services::{Dialog, InstantMessage, MAX_LABEL_BYTES, Refusal, Services, unix_time};
use crate::viewer::Region;
use crate::viewer::quotas::Spent;
use crate::viewer::topics::contents::{check_stored, hand_over};
use crate::viewer::topics::handover::Arrived;
use crate::viewer::topics::inventory::gifts::MAX_GIFT_SIZE;
use crate::viewer::topics::messaging::{check_recipient, deliver};
use region_format::{
    AgentId, AssetType, FolderId, ItemId, Prim, PrimId, ScriptNote, Shelf, TaskItem,
};
use std::collections::HashSet;
use std::time::Duration;
use uuid::Uuid;

/// The table's delays are for gifts to people.
const LIST_TO_PRIM_DELAY: Duration = Duration::from_millis(100);
const MAX_FOLDER_NAME_BYTES: usize = 63;
/// In the machine's units.
const COST_PER_ITEM: i64 = 100;

pub(super) fn register(library: &mut Library) {
    library.act_on_links(["llGiveInventory", "osGiveLinkInventory"], give_one);
    library.act_on_links(["llGiveInventoryList", "osGiveLinkInventoryList"], give_list);
}

fn give_one(me: &mut Acting, link: i32, given: Arguments) -> Result<(), Stop> {
    let (host, to) = (Host::clone(me), given.key::<Uuid>(0));
    if to.is_nil() {
        return mistake("it must be given the key of a person or a prim");
    }
    let from = source(&host, link)?;
    let item = required(from, given, 1)?;
    if me.region.scene.objects().find(PrimId(to)).is_some() {
        me.delay = Some(Duration::ZERO);
        return give_to_prim(me, from, PrimId(to), vec![item]);
    }
    give_to_person(me, given, from, AgentId(to), vec![item], None)
}

/// What is missing or cannot be copied is left out. A person must be here.
fn give_list(me: &mut Acting, link: i32, given: Arguments) -> Result<(), Stop> {
    let (host, to, names) = (Host::clone(me), given.key::<Uuid>(0), given.list(2));
    if to.is_nil() || names.is_empty() {
        me.delay = Some(Duration::ZERO);
        return Ok(());
    } else if names.len() > MAX_GIFT_SIZE {
        return mistake(format!("a gift holds at most {MAX_GIFT_SIZE} things"));
    }
    let from = source(&host, link)?;
    let names: HashSet<&str> = names.iter().map(|name| &**name.text()).collect();
    let ids: HashSet<_> = names.iter().filter_map(|name| Uuid::try_parse(name).ok()).collect();
    let is_listed = |item: &TaskItem| names.contains(&*item.name) || ids.contains(&item.id.0);
    let items = from.inventory.iter().filter(|item| is_listed(item) && is_copyable(item));
    let items: Vec<_> = items.collect();
    me.spent += COST_PER_ITEM * (names.len() + from.inventory.len()) as i64;
    if items.is_empty() {
        mistake("the list names no item that can be copied")
    } else if me.region.scene.objects().find(PrimId(to)).is_some() {
        me.delay = Some(LIST_TO_PRIM_DELAY);
        give_to_prim(me, from, PrimId(to), items)
    } else if me.region.scene.presences.get(AgentId(to)).is_some() {
        let folder = given.short_text(1, MAX_FOLDER_NAME_BYTES);
        give_to_person(me, given, from, AgentId(to), items, Some(folder))
    } else {
        mistake("nobody and nothing in this region has that key")
    }
}

fn source(host: &Host, link: i32) -> Result<&Prim, Stop> {
    host.linked_prim(link).ok_or_else(|| Stop::Mistake(format!("link {link} is not one prim")))
}

/// A new item, without a script's state. A script arrives stopped.
pub(super) fn copy_for_prim(item: &TaskItem) -> TaskItem {
    let mut copy = TaskItem {
        id: ItemId::random(),
        old_id: ItemId::NIL,
        creation_date: unix_time(),
        granter: AgentId::NIL,
        granted: 0,
        owner_changed: false,
        unknown: Vec::new(),
        ..item.clone()
    };
    copy.set_mark(ScriptNote::Stopped, copy.is_script());
    copy
}

/// Both prims are the region's, so one frame changes both.
fn give_to_prim(
    me: &mut Acting,
    from: &Prim,
    to: PrimId,
    mut items: Vec<&TaskItem>,
) -> Result<(), Stop> {
    let scene = &me.region.scene;
    let target = scene.objects().slot_of_id(to).and_then(|slot| scene.objects().get(slot));
    let may_pass = target.map(|target| scene.may_pass_contents(from.owner, target));
    items.retain(|item| may_pass.as_ref().is_some_and(|may_pass| may_pass(item)));
    if items.is_empty() {
        return mistake("this object's owner may not put that in the other");
    }
    let unique: Vec<_> = items.iter().filter(|item| !is_copyable(item)).collect();
    if !unique.is_empty() {
        [from.id, to].into_iter().try_for_each(|prim| check_stored(scene, prim))?;
    }
    prepare_change(me, to, items.len())?;
    // The giver is running, and so is not leaving: once this is done, the rest cannot fail.
    put(me, to, items.iter().map(|item| copy_for_prim(item)).collect())?;
    unique.into_iter().try_for_each(|item| remove(me, from.id, item))
}

/// Several items go in a new `folder`.
fn give_to_person(
    me: &mut Acting,
    given: Arguments,
    from: &Prim,
    to: AgentId,
    mut items: Vec<&TaskItem>,
    folder: Option<&str>,
) -> Result<(), Stop> {
    items.retain(|item| may_give(item, to));
    let Some(first) = items.first() else { return mistake("that cannot be transferred") };
    spend_line(me)?;
    match me.region.simulator.quotas.give_by_script((from.owner, to), items.len(), me.region.now) {
        Ok(()) => {}
        Err(Spent::Givers) => return Err(me.slow_down("giving", PAUSE)),
        // To wait would let one visitor hold the script up for all the others.
        Err(Spent::Recipients) => return mistake("that person has been given too much lately"),
    }
    let (kind, name) =
        folder.map_or((first.asset_type, &*first.name), |it| (AssetType::FOLDER, it));
    let offer = offer(me, to, kind, name);
    let shelf = folder.map_or(Shelf::Folder(FolderId::NIL), |name| Shelf::NewFolder {
        parent: FolderId::NIL,
        name: name.into(),
    });
    let (prim, ids) = (from.id, items.iter().map(|item| item.id).collect::<HashSet<_>>());
    let asked = offer.clone();
    let check = move |services: &Services| check_recipient(services, &asked).map_err(Refusal::from);
    let then = move |me: &mut Acting, checked: Result<(), Refusal>| {
        checked?;
        check_staying(me)?;
        let objects = me.region.scene.objects();
        let holder = objects.find(prim).and_then(|place| objects.prim(place));
        let items = holder.into_iter().flat_map(|holder| &holder.inventory);
        let items = items.filter(|item| ids.contains(&item.id) && may_give(item, to));
        let items: Vec<_> = items.cloned().collect();
        if items.is_empty() {
            return mistake("the item has gone");
        }
        let then = move |region: &mut Region, outcome| announce(region, offer, outcome);
        Ok(hand_over(me.region, to, prim, items, shelf, then)?)
    };
    Err(me.wait_for(given.function, check, then))
}

fn offer(me: &Acting, to: AgentId, kind: AssetType, name: &str) -> InstantMessage {
    let (prim, info) = (me.prim(), &me.region.local.info);
    let (position, _) = me.region.scene.pose_for_scripts(me.place);
    let [x, y, z] = position.as_ivec3().to_array();
    let [name, from_name] =
        [name, &prim.name].map(|text| text[..text.floor_char_boundary(MAX_LABEL_BYTES)].to_owned());
    InstantMessage {
        dialog: Dialog::OBJECT_INVENTORY_OFFERED,
        from: prim.owner,
        from_group: prim.owner.0 == prim.group.0,
        text: match kind {
            // RLV takes all that is between the outer quotes for the folder's name.
            AssetType::FOLDER => format!("'{name}'"),
            _ => format!("'{name}'. ({from_name} is located at {} <{x}, {y}, {z}>)", info.name),
        },
        from_name,
        to,
        bucket: vec![kind.0.cast_unsigned()],
        estate: me.region.scene.estate().id,
        region: info.id,
        position,
        sent: unix_time(),
        ..InstantMessage::default()
    }
}

/// The answer names the offer by its id, which is how a declined gift is found again.
fn announce(region: &mut Region, offer: InstantMessage, outcome: Result<Arrived, Refusal>) {
    let item = match outcome.map(|arrived| arrived.items.into_iter().next()) {
        Ok(Some(item)) => item,
        Ok(None) => return,
        Err(Refusal(reason)) => {
            return region.alert(offer.from, format!("{} gave nothing. {reason}", offer.from_name));
        }
    };
    let is_folder = offer.bucket == [AssetType::FOLDER.0.cast_unsigned()];
    let offer = InstantMessage { id: if is_folder { item.folder.0 } else { item.id.0 }, ..offer };
    let simulator = region.simulator.clone();
    // The gift is theirs whether or not they hear of it.
    let _ = region.simulator.workers.run(move || _ = deliver(&simulator, offer));
}
