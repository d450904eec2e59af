//! The `STATUS_` switches and what comes of them, and the material that physics takes a prim for.

use super::super::outcome::list;
use super::super::placement::draft;
use super::super::{Acting, Arguments, Library, Reading, chat};
use super::change_conduct;
use crate::physics::friction_and_bounce;
use crate::scene::PrimPlace;
use crate::scene::motion::{Conduct, MotionNews};
use crate::viewer::Region;
use crate::viewer::scripting::agenda::{event, post_to_prim};
use crate::viewer::scripting::following::follow;
use crate::viewer::topics::returns::send_back;
use region_format::{AgentId, Prim, PrimFlags, Shelf};

const PHYSICS: i32 = 1;
/// A prim's locks have the same bits.
const ROTATIONS: i32 = 2 | 4 | 8;
const PHANTOM: i32 = 16;
const SANDBOX: i32 = 32;
const BLOCK_GRAB: i32 = 64;
const DIE_AT_EDGE: i32 = 128;
const RETURN_AT_EDGE: i32 = 256;
const CAST_SHADOWS: i32 = 512;
const BLOCK_GRAB_OBJECT: i32 = 1024;

pub(super) fn register(library: &mut Library) {
    library.act("llSetStatus", |me, given| set(me, given.integer(0), given.integer(1) != 0));
    library.read("llGetStatus", |me, given| get(me, given.integer(0)));
    library.act("llSetPhysicsMaterial", |me, given| me.edit(|prim| set_material(prim, given)));
    library.read("llGetPhysicsMaterial", |me, _| {
        let (friction, bounce) = friction_and_bounce(me.prim());
        let own = me.prim().physics.clone().unwrap_or_default();
        list![own.gravity_multiplier, bounce, friction, own.density]
    });
}

fn set(me: &mut Acting, bits: i32, is_on: bool) {
    let (has, link) = (|bit: i32| bits & bit != 0, me.place.link);
    let here = me.region.scene.pose_for_scripts(me.root_place()).0;
    let switch = |bit, flag: &mut bool| *flag = if has(bit) { is_on } else { *flag };
    change_conduct(me, link, |it| switch(BLOCK_GRAB, &mut it.blocks_grab));
    change_conduct(me, 0, |it| {
        switch(DIE_AT_EDGE, &mut it.dies_at_edge);
        switch(RETURN_AT_EDGE, &mut it.returns_at_edge);
        switch(BLOCK_GRAB_OBJECT, &mut it.blocks_grab_of_object);
        it.sandbox = if has(SANDBOX) { is_on.then_some(here) } else { it.sandbox };
    });
    if has(PHYSICS | ROTATIONS | PHANTOM | CAST_SHADOWS) {
        draft(me, |draft| {
            if has(ROTATIONS) {
                let locks = &mut draft.prims[0].physics.get_or_insert_default().rotation_axis_locks;
                let axes = (bits & ROTATIONS) as u8;
                *locks = if is_on { *locks & !axes } else { *locks | axes };
            }
            if has(CAST_SHADOWS) {
                draft.prim().flags.set(PrimFlags::CAST_SHADOWS, is_on);
            }
            if has(PHANTOM) {
                draft.switch(PrimFlags::PHANTOM, is_on);
            }
            if has(PHYSICS) {
                draft.switch(PrimFlags::PHYSICS, is_on);
            }
        });
    }
}

/// As in OpenSimulator, it is false for several at once.
fn get(me: &Reading, bit: i32) -> bool {
    let root = me.object.root();
    let locks = root.physics.as_ref().map_or(0, |own| own.rotation_axis_locks);
    match bit {
        PHYSICS => root.flags.contains(PrimFlags::PHYSICS),
        PHANTOM => root.flags.contains(PrimFlags::PHANTOM),
        CAST_SHADOWS => me.prim().flags.contains(PrimFlags::CAST_SHADOWS),
        2 | 4 | 8 => i32::from(locks) & bit == 0,
        SANDBOX => Conduct::of(root).sandbox.is_some(),
        BLOCK_GRAB => Conduct::of(me.prim()).blocks_grab,
        DIE_AT_EDGE => Conduct::of(root).dies_at_edge,
        RETURN_AT_EDGE => Conduct::of(root).returns_at_edge,
        BLOCK_GRAB_OBJECT => Conduct::of(root).blocks_grab_of_object,
        _ => false,
    }
}

/// The bits say which of the values count. One that is out of range is ignored.
pub fn set_material(prim: &mut Prim, given: Arguments) {
    let surface = friction_and_bounce(prim);
    let own = prim.physics.get_or_insert_default();
    if given.integer(0) & (2 | 4) != 0 {
        (own.friction, own.restitution) = surface;
    }
    let values = [
        (8, -1.0..=28.0, &mut own.gravity_multiplier),
        (4, 0.0..=1.0, &mut own.restitution),
        (2, 0.0..=255.0, &mut own.friction),
        (1, 1.0..=22_587.0, &mut own.density),
    ];
    for (index, (bit, range, value)) in (1..).zip(values) {
        if given.integer(0) & bit != 0 && range.contains(&given.float(index)) {
            *value = given.float(index);
        }
    }
}

/// Acts on what has befallen moving objects, after a step of physics.
pub fn follow_motion(region: &mut Region) {
    for (root, news) in region.scene.take_motion_news() {
        let Some(slot) = region.scene.objects().slot_of(root) else { continue };
        follow(region);
        match news {
            MotionNews::KeyframesEnded => {
                post_to_prim(region, PrimPlace { object: slot, link: 0 }, &event("moving_end", []));
            }
            MotionNews::HitSandbox => {
                let script = region.scripts.in_object(slot).next();
                if let Some(mut me) = script.and_then(|id| Acting::of(region, id)) {
                    chat::complain(&mut me, "its object has reached the limit of its sandbox");
                }
            }
            MotionNews::DiesAtEdge => _ = region.scene.remove_object(slot),
            // If there is no room to hand it over, it stays at the edge.
            MotionNews::ReturnsAtEdge => {
                _ = send_back(region, AgentId::NIL, vec![slot], &Shelf::LostAndFound);
            }
        }
    }
}
