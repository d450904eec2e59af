//! Sit targets, and who sits on a script's object.

use super::{Acting, Arguments, Library, Reading, permissions};
use crate::scene::{ObjectSlot, PrimPlace};
use crate::viewer::Region;
use crate::viewer::scripting::agenda::post_to_object;
use crate::viewer::scripting::changes::{Changed, changed};
use crate::viewer::scripting::context::Host;
use crate::viewer::topics::sitting;
use glam::Vec3;
use region_format::{AgentId, LocalId, PrimId, SitTarget};
use std::collections::BTreeSet;

/// OpenSimulator has no limit, and content uses far targets as teleporters.
const FARTHEST_TARGET: Vec3 = Vec3::splat(16_384.0);
const LONGEST_RANGE: f32 = 128.0;
const HAS_TARGET: i32 = 0x1;
/// Every seat allows getting up, and its sitters neither collide nor take damage.
const FIXED_SIT_FLAGS: i32 = 0x32;

/// Who sat on which prim of which root in the last frame.
#[derive(Default)]
struct Sitters(BTreeSet<(AgentId, PrimId, LocalId)>);

/// One who has ridden over a border sat there all along, as far as the seat's scripts know.
pub fn note_rider(region: &mut Region, agent: AgentId) {
    let root = region.scene.presences.avatar(agent).and_then(|avatar| Some(avatar.seat()?.root));
    let seat = root.zip(region.scene.perch(agent)).map(|(root, (prim, ..))| (agent, prim, root));
    region.scripts.shared.get::<Sitters>().0.extend(seat);
}

pub(super) fn register(library: &mut Library) {
    library.frames.push(tell_of_sitters);
    library.act_on_links(["llSitTarget", "llLinkSitTarget"], |me, link, given| {
        me.edit_links(link, |prim| set_target(prim, given.vector(0), given.rotation(1)));
    });
    library.read("llAvatarOnSitTarget", |me, _| sitter(me, me.place.link));
    library.read("llAvatarOnLinkSitTarget", |me, given| match me.links(given.integer(0))[..] {
        [link] => sitter(me, link),
        _ => AgentId::NIL,
    });
    library.act("llUnSit", |me, given| {
        let agent = given.key(0);
        if me.region.scene.may_unseat(me.place.object, agent) {
            me.region.scene.stand_up(agent);
        }
    });
    library.read("llGetLinkSitFlags", |me, given| {
        let place = me.one_link(given.integer(0)).map(|link| PrimPlace { link, ..me.place });
        place
            .map_or(0, |it| FIXED_SIT_FLAGS | (i32::from(me.scene.has_sit_target(it)) * HAS_TARGET))
    });
    library.relic("llSetLinkSitFlags", || ());
    library.read("osGetSitTargetPos", |me, _| target(me, me.place.link).position);
    library.read("osGetSitTargetRot", |me, _| target(me, me.place.link).rotation);
    library.act_on_links(["osSetSitActiveRange", "osSetLinkSitActiveRange"], |me, link, given| {
        let range = given.float(0).min(LONGEST_RANGE);
        me.edit_links(link, |prim| prim.sit_target.get_or_insert_default().active_range = range);
    });
    library.read("osGetSitActiveRange", |me, _| target(me, me.place.link).active_range);
    library.read("osGetLinkSitActiveRange", |me, given| {
        me.one_link(given.integer(0)).map_or(i32::MIN as f32, |it| target(me, it).active_range)
    });
    library.act_on_links(["osSetStandTarget", "osSetLinkStandTarget"], |me, link, given| {
        let offset = given.vector(0).clamp(-FARTHEST_TARGET, FARTHEST_TARGET);
        if me.one_link(link).is_some() {
            me.edit_links(link, |it| it.sit_target.get_or_insert_default().stand_offset = offset);
        }
    });
    library.read("osGetStandTarget", |me, _| target(me, me.place.link).stand_offset);
    library.read("osGetLinkStandTarget", |me, given| {
        me.one_link(given.integer(0)).map_or(Vec3::ZERO, |it| target(me, it).stand_offset)
    });
    library.read("osGetSittingAvatarsCount", |me, given| {
        let slot = match given.values {
            [] => Some(me.place.object),
            _ => me.scene.objects().slot_of_id(given.key(0)),
        };
        slot.map_or(0, |slot| me.scene.riders(slot).len())
    });
    library.act("osForceOtherSit", force_to_sit);
}

fn target(host: &Host, link: usize) -> SitTarget {
    host.object.prims()[link].sit_target.as_deref().cloned().unwrap_or_default()
}

fn force_to_sit(me: &mut Acting, given: Arguments) {
    let seat = if given.values.len() > 1 { given.key(1) } else { me.prim().id };
    let scene = &me.region.scene;
    if scene.objects().find(seat).is_some_and(|place| scene.sitter_on_target(place).is_none()) {
        let _ = sitting::sit_on(me.region, given.key(0), seat, Vec3::ZERO);
    }
}

pub fn set_target(prim: &mut region_format::Prim, position: Vec3, rotation: glam::Quat) {
    let target = prim.sit_target.get_or_insert_default();
    (target.position, target.rotation) =
        (position.clamp(-FARTHEST_TARGET, FARTHEST_TARGET), rotation);
}

fn sitter(me: &Reading, link: usize) -> AgentId {
    me.scene.sitter_on_target(PrimPlace { link, ..me.place }).unwrap_or_default()
}

fn tell_of_sitters(region: &mut Region) {
    let scene = &region.scene;
    let seats = scene.presences.roots().filter_map(|(person, avatar)| {
        Some((person.agent, avatar.seat()?.root, scene.perch(person.agent)?.0))
    });
    let seats: BTreeSet<_> = seats.map(|(agent, root, prim)| (agent, prim, root)).collect();
    // NPCs that wake with their region have not just sat down.
    if region.scripts.shared.find::<Sitters>().is_none() {
        return *region.scripts.shared.get() = Sitters(seats);
    }
    let Sitters(before) = region.scripts.shared.get();
    let roots = before.symmetric_difference(&seats).map(|&(.., root)| root);
    let slots: BTreeSet<ObjectSlot> =
        roots.filter_map(|root| scene.objects().slot_of(root)).collect();
    let is_off = |&&(agent, _, root): &&(AgentId, PrimId, LocalId)| {
        scene.presences.avatar(agent).and_then(|it| it.seat()).is_none_or(|it| it.root != root)
    };
    let risen = before.difference(&seats).filter(is_off);
    let risen = risen.filter_map(|it| Some((it.0, scene.objects().slot_of_id(it.1)?)));
    let risen: Vec<_> = risen.collect();
    *before = seats;
    risen.into_iter().for_each(|(agent, slot)| permissions::part_ways(region, agent, slot));
    slots.into_iter().for_each(|slot| post_to_object(region, slot, &changed(Changed::LINK)));
}
