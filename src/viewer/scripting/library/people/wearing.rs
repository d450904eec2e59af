//! Objects that put themselves on and take themselves off, and what people wear.

use crate::scene::{Fitting, Wearing};
use crate::script::Value;
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::library::floods::{Flood, parts_when_saved};
use crate::viewer::scripting::library::outcome::{IntoValue, list, mistake};
use crate::viewer::scripting::library::permissions::{ATTACH, carry_over, granter};
use crate::viewer::scripting::library::{Acting, Arguments, Library, Reading, Stop};
use crate::viewer::topics::attachments::{drop_item, fitting, lend, lift, take_off, wear};
use crate::viewer::topics::contents::hand_over;
use crate::viewer::topics::travel::check_not_packed;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, AssetType, FolderId, ItemId, PermissionMask, Shelf};
use std::collections::BTreeSet;
use std::time::Duration;

/// Each makes an item or an asset, which stays for good. The burst is a whole outfit.
const DRESSING: Flood =
    Flood { what: "dressing", rate: Rate { burst: 40, each: Duration::from_secs(2) } };
/// An asset counts once more for each so many parts, which keeps it to about the pace of uploads.
const PARTS_PER_DRESSING: usize = 50;
/// In the machine's units, for each point that is asked about.
const COST_PER_POINT: i64 = 50;

/// What comes off in the next frame, by when its script has finished its handler and can hear of it.
#[derive(Default)]
struct ComingOff(BTreeSet<(AgentId, ItemId)>);

pub(super) fn register(library: &mut Library) {
    library.act("llAttachToAvatar", |me, given| match has_owners_leave(me) {
        true => attach(me, given.integer(0)),
        false => Ok(()),
    });
    library.act("osForceAttachToAvatar", |me, given| attach(me, given.integer(0)));
    library.act("llAttachToAvatarTemp", attach_for_now);
    library.act("llDetachFromAvatar", |me, _| {
        if has_owners_leave(me) {
            detach(me);
        }
    });
    library.act("osForceDetachFromAvatar", |me, _| detach(me));
    for name in ["osDropAttachment", "osDropAttachmentAt"] {
        library.act(name, |me, given| match has_owners_leave(me) {
            true => put_down(me, given),
            false => mistake("it needs its owner's permission to attach"),
        });
    }
    library.act("osForceDropAttachment", put_down);
    library.act("osForceDropAttachmentAt", put_down);
    library.act("osForceAttachToAvatarFromInventory", |me, given| {
        let owner = me.prim().owner;
        dress(me, owner, given)
    });
    library.act("osForceAttachToOtherAvatarFromInventory", |me, given| {
        dress(me, given.key(0), given.after(1))
    });
    library.read("llGetAttachedList", attached_list);
    library.read("osGetNumberOfAttachments", count_by_point);
}

fn has_owners_leave(me: &mut Acting) -> bool {
    granter(&mut me.read(), ATTACH) == Some(me.prim().owner)
}

fn worn(me: &Acting) -> Option<Wearing> {
    me.region.scene.objects().wearing(me.place.object)
}

fn has_inventory_here(me: &Acting, agent: AgentId) -> bool {
    me.region.scene.presences.get(agent).is_some_and(|it| it.avatar().is_some() && !it.is_npc())
}

/// What saving the script's object counts for beyond one.
fn surcharge(me: &Acting) -> usize {
    parts_when_saved(me, me.place.object) / PARTS_PER_DRESSING
}

fn fitting_at(number: i32) -> Result<Fitting, Stop> {
    Ok(fitting(u8::try_from(number).unwrap_or(u8::MAX))?)
}

/// Where the script's object would go on that person, beside what is there. `None` if it cannot.
fn try_on(me: &Acting, agent: AgentId, number: i32) -> Result<Option<Fitting>, Stop> {
    let fitting = Fitting { replaces: false, ..fitting_at(number)? };
    let tried = me.region.scene.try_on(agent, &me.object, fitting).ok();
    let tried = tried.filter(|_| check_not_packed(me.region, agent).is_ok());
    Ok(tried.map(|(point, _)| Fitting { point: Some(point), ..fitting }))
}

fn attach(me: &mut Acting, number: i32) -> Result<(), Stop> {
    let (owner, slot) = (me.prim().owner, me.place.object);
    let is_free = me.region.scene.may_pick_up_to_wear(owner, slot).is_ok();
    if let Some(fitting) = try_on(me, owner, number)?.filter(|_| is_free) {
        me.region.check_room_to_hand_over(1)?;
        let count = 1 + surcharge(me);
        DRESSING.throttle(me, count)?;
        me.afterwards(move |region| lift(region, owner, slot, fitting));
    }
    Ok(())
}

fn attach_for_now(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (slot, agent) = (me.place.object, granter(&mut me.read(), ATTACH));
    let Some(agent) = agent.filter(|&it| me.region.scene.may_lend_to_wear(it, slot).is_ok()) else {
        return Ok(());
    };
    if let Some(point) = try_on(me, agent, given.integer(0))?.and_then(|it| it.point) {
        carry_over(me, agent);
        me.afterwards(move |region| {
            let lent = lend(region, agent, slot, point);
            region.report(agent, lent);
        });
    }
    Ok(())
}

/// What is worn, unless it is temporary.
fn worn_from_inventory(me: &Acting) -> Option<Wearing> {
    let scene = &me.region.scene;
    worn(me).filter(|it| scene.attachment(it.wearer, it.item).is_some_and(|it| !it.is_temporary))
}

/// It never waits, but the asset that it makes slows what is put on next.
fn detach(me: &mut Acting) {
    let Some(Wearing { wearer, item, .. }) = worn(me) else { return };
    if me.shared::<ComingOff>().0.insert((wearer, item)) && worn_from_inventory(me).is_some() {
        let count = surcharge(me);
        DRESSING.charge(me, count);
    }
}

pub(super) fn detach_those_due(region: &mut Region) {
    for (agent, item) in std::mem::take(&mut region.scripts.shared.get::<ComingOff>().0) {
        if check_not_packed(region, agent).is_ok() {
            take_off(region, agent, &[item]);
        } else {
            // The journey may yet fail.
            region.scripts.shared.get::<ComingOff>().0.insert((agent, item));
        }
    }
}

/// A temporary attachment stays on.
fn put_down(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    if worn(me).is_some_and(|it| me.region.scene.npc(it.wearer).is_some()) {
        return mistake("an NPC cannot drop what it wears");
    }
    let Some(Wearing { wearer, item, .. }) = worn_from_inventory(me) else { return Ok(()) };
    DRESSING.throttle(me, 1)?;
    let pose = (!given.values.is_empty()).then(|| (given.vector(0), given.rotation(1)));
    Ok(drop_item(me.region, wearer, item, pose)?)
}

/// Gives the person an object from the prim's contents, and puts it on them.
fn dress(me: &mut Acting, agent: AgentId, given: Arguments) -> Result<(), Stop> {
    let (name, fitting) = (given.text(0), fitting_at(given.integer(1))?);
    let Some(item) = me.item_named(name).filter(|it| it.asset_type == AssetType::OBJECT).cloned()
    else {
        return mistake(format!("there is no object named {name:?}"));
    };
    if !has_inventory_here(me, agent) {
        return Ok(());
    } else if agent != item.owner && !item.permissions.owner.contains(PermissionMask::TRANSFER) {
        return mistake(format!("{name:?} cannot be given to somebody else"));
    }
    DRESSING.throttle(me, 1)?;
    let (prim, shelf) = (me.prim().id, Shelf::Folder(FolderId::NIL));
    Ok(hand_over(me.region, agent, prim, vec![item], shelf, move |region, arrived| {
        let asked: Handled = arrived.and_then(|arrived| {
            wear(region, agent, arrived.items.iter().map(|item| (item.id, fitting)).collect())
        });
        region.report(agent, asked);
    })?)
}

/// HUDs are private.
fn attached_list(me: &mut Reading, given: Arguments) -> Vec<Value> {
    match me.scene.presences.get(given.key(0)) {
        None => list!["NOT_FOUND"],
        Some(person) if person.avatar().is_none() => list!["NOT_ON_REGION"],
        Some(person) => {
            let shown = me.scene.attachments(person.agent).iter().filter(|it| !it.point.is_hud());
            shown
                .filter_map(|it| Some(me.scene.objects().get(it.slot)?.id().into_value()))
                .collect()
        }
    }
}

fn count_by_point(me: &mut Reading, given: Arguments) -> Vec<Value> {
    let Some(person) = me.scene.presences.get(given.key(0)) else { return Vec::new() };
    me.spent += COST_PER_POINT * given.list(1).len() as i64;
    let worn = me.scene.attachments(person.agent);
    let count = |point: i32| worn.iter().filter(|it| i32::from(it.point.number()) == point).count();
    given.list(1).iter().map(Value::integer).flat_map(|point| list![point, count(point)]).collect()
}
