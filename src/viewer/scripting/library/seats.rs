//! Sit targets, and who sits on a script's object.

use super::{Library, Reading};
use crate::scene::{ObjectSlot, PrimPlace};
use crate::viewer::Region;
use crate::viewer::scripting::agenda::post_to_object;
use crate::viewer::scripting::changes::{Changed, changed};
use glam::Vec3;
use region_format::{AgentId, LocalId, PrimId};
use std::collections::BTreeSet;

const FARTHEST_TARGET: Vec3 = Vec3::splat(300.0);

/// Who sat on which prim of which root in the last frame.
#[derive(Default)]
struct Sitters(BTreeSet<(AgentId, PrimId, LocalId)>);

pub(super) fn register(library: &mut Library) {
    library.frames.push(tell_of_sitters);
    library.act_on_links(["llSitTarget", "llLinkSitTarget"], |me, link, given| {
        me.edit_links(link, |prim| {
            let target = prim.sit_target.get_or_insert_default();
            target.position = given.vector(0).clamp(-FARTHEST_TARGET, FARTHEST_TARGET);
            target.rotation = given.rotation(1);
        });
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
    *before = seats;
    slots.into_iter().for_each(|slot| post_to_object(region, slot, &changed(Changed::LINK)));
}
