//! Sending people and objects elsewhere, and showing people the way.

use super::names::present;
use crate::protocol::messages::{ScriptTeleportRequest, TeleportLocal};
use crate::protocol::messages::{script_teleport_request, teleport_local};
use crate::scene::ObjectSlot;
use crate::scene::building::Keep;
use crate::scene::locomotion::{ControlFlags, Controls};
use crate::services::{AvatarName, Place, Services, TeleportFlags};
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::library::chat::spend_line;
use crate::viewer::scripting::library::outcome::mistake;
use crate::viewer::scripting::library::permissions::{TELEPORT, granter};
use crate::viewer::scripting::library::{Acting, Arguments, Library, Stop};
use crate::viewer::topics::estate::evict;
use crate::viewer::topics::npcs;
use crate::viewer::topics::travel::{Target, teleport};
use crate::viewer::{Farewell, Region};
use glam::{DVec2, Quat, Vec3};
use region_format::{AgentId, AssetType, PrimId, RegionHandle};
use std::time::Duration;
use uuid::Uuid;

/// The burst is a room full of people.
const TELEPORTS: Rate = Rate { burst: 100, each: Duration::from_millis(100) };
/// After one of OSSL's teleports.
const NEAR_DELAY: Duration = Duration::from_millis(500);
const FAR_DELAY: Duration = Duration::from_secs(5);
const CELL_METRES: f64 = 256.0;
/// All that the messages have room for.
const MAX_TEXT_BYTES: usize = 254;

/// As the `OS_LTPAG_` constants.
const USE_VELOCITY: i32 = 1;
const USE_LOOK_AT: i32 = 2;
const FACE_VELOCITY: i32 = 4;
const FORCE_FLY: i32 = 8;
const FORCE_NO_FLY: i32 = 16;
/// As the `OSTPOBJ_` constants.
const STOP_AT_TARGET: i32 = 1;
const SET_ROTATION: i32 = 4;
/// As the `BEACON_` constants.
const BEACON_MAP: i32 = 1;
const SHOW_MAP: u32 = 1;
const FOCUS_MAP: u32 = 2;

pub(super) fn register(library: &mut Library) {
    library.act("llTeleportAgent", teleport_agent);
    library.act("llTeleportAgentGlobalCoords", |me, given| {
        let agent = given.key(0);
        if agent != me.prim().owner || !has_agreed(me, agent) || !is_on_foot_and_kept(me, agent) {
            return Ok(());
        }
        let corner = given.vector(1).truncate().as_dvec2();
        send(me, agent, on_grid(corner, given.vector(2), given.vector(3)))
    });
    library.act("llTeleportAgentHome", |me, given| {
        let agent = given.key(0);
        if me.region.scene.may_send_home(me.prim(), agent) {
            send(me, agent, Target::Home)
        } else {
            Ok(())
        }
    });
    library.act("llEjectFromLand", eject);
    library.act("osTeleportAgent", |me, given| os_teleport(me, given.key(0), given.after(1)));
    library.act("osTeleportOwner", |me, given| {
        let owner = me.prim().owner;
        os_teleport(me, owner, given)
    });
    library.act("osLocalTeleportAgent", shift);
    library.act("osTeleportObject", teleport_object);
    library.act("osKickAvatar", kick);
    library.act("llMapDestination", |me, given| show_map(me, given, SHOW_MAP | FOCUS_MAP));
    library.act("llMapBeacon", |me, given| {
        let rules: Vec<_> = given.list(2).iter().map(|it| it.integer()).collect();
        match rules[..] {
            [] | [BEACON_MAP, 0, _] => show_map(me, given, 0),
            [BEACON_MAP, _, 0] => show_map(me, given, SHOW_MAP),
            [BEACON_MAP, _, _] => show_map(me, given, SHOW_MAP | FOCUS_MAP),
            _ => mistake("its only rule is BEACON_MAP, with two integers"),
        }
    });
}

fn has_agreed(me: &mut Acting, agent: AgentId) -> bool {
    granter(&mut me.read(), TELEPORT) == Some(agent)
}

/// LSL's teleports are not for a sitter or an NPC, nor from a temporary attachment.
fn is_on_foot_and_kept(me: &Acting, agent: AgentId) -> bool {
    let scene = &me.region.scene;
    let worn = scene.objects().wearing(me.place.object);
    let worn = worn.and_then(|it| scene.attachment(it.wearer, it.item));
    scene.presences.avatar(agent).is_some_and(|avatar| avatar.seat().is_none())
        && worn.is_none_or(|it| !it.is_temporary)
        && scene.npc(agent).is_none()
}

fn is_travelling(region: &Region, agent: AgentId) -> bool {
    region.viewers.get(agent).is_some_and(|viewer| viewer.journey.is_travelling())
}

/// `position` is from `origin`, which is in metres on the grid, and may lie in any region.
fn on_grid(origin: DVec2, position: Vec3, look_at: Vec3) -> Target {
    let point = origin + position.truncate().as_dvec2();
    let cell = (point / CELL_METRES).floor() * CELL_METRES;
    let handle = RegionHandle::from_metres(cell.x as u32, cell.y as u32);
    Target::Cell { handle, position: (point - cell).as_vec2().extend(position.z), look_at }
}

fn here(me: &Acting, position: Vec3, look_at: Vec3) -> Target {
    Target::Place(Place { region: me.region.local.info.id, position, look_at })
}

fn send(me: &mut Acting, agent: AgentId, target: Target) -> Result<(), Stop> {
    me.throttle("teleporting", TELEPORTS)?;
    me.afterwards(move |region| depart(region, agent, target));
    Ok(())
}

/// One who is on their way already is left to it. An NPC never leaves the region.
pub(super) fn depart(region: &mut Region, agent: AgentId, target: Target) {
    if region.scene.npc(agent).is_some() {
        if let Target::Place(place) = target
            && place.region == region.local.info.id
        {
            region.scene.place_avatar(agent, region.within_borders(place.position));
        }
    } else if region.scene.presences.avatar(agent).is_some() && !is_travelling(region, agent) {
        let flags = match target {
            Target::Home => TeleportFlags::VIA_HOME,
            Target::Landmark(_) => TeleportFlags::VIA_LANDMARK,
            _ => TeleportFlags::VIA_LOCATION,
        };
        let _ = teleport(region, agent, target, flags);
    }
}

fn is_here(me: &Acting, name: &str) -> bool {
    name.is_empty() || name.to_lowercase() == me.region.local.info.name.to_lowercase()
}

/// The arguments are a region's name, a position and a direction.
fn send_by_name(
    me: &mut Acting,
    agent: AgentId,
    given: Arguments,
    delay: Option<Duration>,
) -> Result<(), Stop> {
    let name = given.short_text(0, MAX_TEXT_BYTES).to_owned();
    let (position, look_at) = (given.vector(1), given.vector(2));
    if is_here(me, &name) {
        return send(me, agent, here(me, position, look_at));
    }
    me.throttle("teleporting", TELEPORTS)?;
    let find = move |services: &Services| (services.grid.by_name(&name), name);
    Err(me.wait_for(given.function, find, move |me, (found, name)| {
        me.delay = delay;
        if let Ok(Some(to)) = found {
            let target = Target::Place(Place { region: to.id, position, look_at });
            me.afterwards(move |region| depart(region, agent, target));
        } else {
            me.region.alert(agent, format!("The region {name:?} could not be found."));
        }
    }))
}

fn teleport_agent(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let agent = given.key(0);
    let (has_agreed, scene) = (has_agreed(me, agent), &me.region.scene);
    let is_wearer = scene.objects().wearing(me.place.object).is_some_and(|it| it.wearer == agent);
    let is_guest = scene.presences.avatar(agent).is_some_and(|avatar| {
        let both = [avatar.position(), scene.pose_for_scripts(me.place).0];
        both.into_iter().all(|at| scene.owns_land_at(me.prim(), at)) && !scene.is_god(agent)
    });
    if !(is_on_foot_and_kept(me, agent) && (has_agreed || is_wearer || is_guest)) {
        return Ok(());
    }
    match me.asset(given.text(1), AssetType::LANDMARK).and_then(|it| it.non_nil()) {
        Some(landmark) => send(me, agent, Target::Landmark(landmark)),
        None => send_by_name(me, agent, given.after(1), None),
    }
}

fn may_os_teleport(me: &mut Acting, agent: AgentId) -> bool {
    let (has_agreed, scene) = (has_agreed(me, agent), &me.region.scene);
    scene.presences.avatar(agent).is_some_and(|avatar| {
        has_agreed
            || agent == me.prim().owner
            || scene.may_teleport_from(me.prim(), avatar.position())
    })
}

/// A position and a direction, after a region's name, its place on the map or neither.
fn os_teleport(me: &mut Acting, agent: AgentId, given: Arguments) -> Result<(), Stop> {
    me.delay = Some(NEAR_DELAY);
    if !may_os_teleport(me, agent) {
        return Ok(());
    }
    let (side, (west, south)) =
        (me.region.scene.size().metres(), me.region.local.info.handle.metres());
    let is_inside = |at: Vec3| [at.x, at.y].iter().all(|it| (0.0..side as f32).contains(it));
    let target = match given.values.len() {
        3 => return send_by_name(me, agent, given, Some(FAR_DELAY)),
        2 if is_inside(given.vector(0)) => {
            return send(me, agent, here(me, given.vector(0), given.vector(1)));
        }
        2 => on_grid(DVec2::new(west.into(), south.into()), given.vector(0), given.vector(1)),
        _ => {
            let cell = DVec2::new(given.integer(0).into(), given.integer(1).into());
            on_grid(cell * CELL_METRES, given.vector(2), given.vector(3))
        }
    };
    me.delay = Some(FAR_DELAY);
    send(me, agent, target)
}

/// Moves someone at once, with no teleport screen and past telehubs, but not onto closed land.
fn shift(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (agent, flags) = (given.key(0), given.integer(4));
    if !may_os_teleport(me, agent) || is_travelling(me.region, agent) {
        return Ok(());
    }
    me.throttle("teleporting", TELEPORTS)?;
    let (to, scene) = (me.region.within_borders(given.vector(1)), &mut me.region.scene);
    let person = scene.presences.get(agent);
    let person = person.filter(|it| scene.barrier_at(agent, &it.standing, to).is_none());
    let Some(avatar) = person.and_then(|it| it.avatar()) else { return Ok(()) };
    let has = |flag| flags & flag != 0;
    let velocity = if has(USE_VELOCITY) { given.vector(2) } else { avatar.velocity() };
    let facing = match () {
        () if has(USE_LOOK_AT) => given.vector(3),
        () if has(FACE_VELOCITY) => velocity,
        () => Vec3::ZERO,
    };
    let look_at = facing.with_z(0.0).normalize_or(avatar.look_at());
    let body_rotation = Quat::from_rotation_z(look_at.truncate().to_angle());
    let mut controls = Controls { body_rotation, ..avatar.controls };
    let flies = has(FORCE_FLY) || controls.flags.contains(ControlFlags::FLY) && !has(FORCE_NO_FLY);
    let flies = flies && scene.may_fly(agent);
    controls.flags.set(ControlFlags::FLY, flies);
    let Some(position) = scene.place_avatar(agent, to).map(|it| it.position()) else {
        return Ok(());
    };
    scene.go_on_moving(agent, controls, velocity);
    if has(USE_LOOK_AT | FACE_VELOCITY | FORCE_FLY | FORCE_NO_FLY) {
        let mut how = TeleportFlags::VIA_LOCATION;
        how.set(TeleportFlags::IS_FLYING, flies);
        let (agent_id, teleport_flags) = (agent, how.bits());
        let info =
            teleport_local::Info { agent_id, location_id: 2, position, look_at, teleport_flags };
        me.region.viewers.send_urgent(agent, &TeleportLocal { info });
    }
    Ok(())
}

fn eject(me: &mut Acting, given: Arguments) {
    const NOTICE: &str = "You have been ejected from this land.";
    let agent = given.key(0);
    if !me.region.scene.may_eject(me.prim(), agent) || is_travelling(me.region, agent) {
        return;
    }
    if me.region.scene.move_off_parcel(agent) {
        me.region.alert(agent, NOTICE);
    } else {
        me.afterwards(move |region| evict(region, agent, NOTICE.into()));
    }
}

fn kick(me: &mut Acting, given: Arguments) {
    let agent = match given.values {
        [_, _] => Some(given.key(0)),
        _ => AvatarName::new(given.text(0), given.text(1)).ok().and_then(|it| present(me, &it)),
    };
    let reason = match given.short_text(given.values.len() - 1, MAX_TEXT_BYTES) {
        "" => "A script has removed you from the region.".to_owned(),
        reason => reason.into(),
    };
    if let Some(agent) = agent.filter(|&it| me.region.scene.may_turn_out(me.prim(), it)) {
        me.afterwards(move |region| {
            if !npcs::remove(region, agent) && region.viewers.get(agent).is_some() {
                region.remove_viewer(agent, Farewell::Kick(reason), || ());
            }
        });
    }
}

/// 1 if it has moved and 0 if it has set off for a neighbour. Else -3 for land
/// that is closed to it, -4 for land that is closed to a rider, and -1 for anything else.
fn teleport_object(me: &mut Acting, given: Arguments) -> Result<i32, Stop> {
    if Uuid::try_parse(given.text(0)).is_err() {
        return mistake("its first argument must be an object's key");
    }
    let Some(slot) = movable(me, given.key(0)) else { return Ok(-1) };
    me.throttle("teleporting", TELEPORTS)?;
    let (mut to, flags, scene) = (given.vector(1), given.integer(3), &mut me.region.scene);
    let is_inside = [to.x, to.y].iter().all(|it| (0.0..scene.size().metres() as f32).contains(it));
    let is_barred = |&rider: &AgentId| {
        scene
            .presences
            .get(rider)
            .is_some_and(|it| scene.barrier_at(rider, &it.standing, to).is_some())
    };
    if is_inside && scene.riders(slot).iter().any(is_barred) {
        return Ok(-4);
    }
    let ground = if is_inside { scene.terrain().height_at(to.x, to.y) } else { f32::MIN };
    let moved = scene.edit_by_script(slot, |prims| {
        let (root, asked) = (&mut prims[0], given.rotation(2));
        let rotation = if flags & SET_ROTATION == 0 { asked * root.rotation } else { asked };
        let turn = rotation * root.rotation.conjugate();
        let carried =
            |motion: Vec3| if flags & STOP_AT_TARGET == 0 { turn * motion } else { Vec3::ZERO };
        (root.velocity, root.angular_velocity) =
            (carried(root.velocity), carried(root.angular_velocity));
        to.z = to.z.max(ground + (rotation * root.scale).z.abs() / 2.0 + 0.01);
        (root.position, root.rotation) = (to, rotation);
    });
    if moved.is_ok() && is_inside && slot != me.place.object {
        // It may have no script with whose state it would be journalled.
        me.region.scene.annotate(slot, Keep::Now, |_| ());
    }
    Ok(match moved {
        Ok(()) => is_inside.into(),
        Err(_) if is_inside => -3,
        Err(_) => -1,
    })
}

/// The object with this prim, if the script may teleport it.
fn movable(me: &Acting, prim: PrimId) -> Option<ObjectSlot> {
    let scene = &me.region.scene;
    let slot = scene.objects().slot_of_id(prim)?;
    let object = scene.objects().table().present(slot)?;
    let is_free = scene.objects().wearing(slot).is_none() && !scene.is_leaving(slot);
    let is_allowed = object.root().owner == me.prim().owner
        || scene.may_teleport_from(me.prim(), object.position());
    (is_free && is_allowed).then_some(slot)
}

/// To whoever set off the event, or else to the wearer.
fn show_map(me: &mut Acting, given: Arguments, flags: u32) -> Result<(), Stop> {
    let detected = given.detected.first().and_then(|key| key.text().parse().ok()).map(AgentId);
    let wearer = me.region.scene.objects().wearing(me.place.object).map(|worn| worn.wearer);
    let Some(agent) = detected.or(wearer) else {
        me.delay = Some(Duration::ZERO);
        return Ok(());
    };
    spend_line(me)?;
    let data = script_teleport_request::Data {
        object_name: me.prim().name.clone(),
        sim_name: given.short_text(0, MAX_TEXT_BYTES).into(),
        sim_position: given.vector(1),
        look_at: Vec3::ZERO,
    };
    let options = vec![script_teleport_request::Options { flags }];
    me.region.viewers.send(agent, &ScriptTeleportRequest { data, options });
    Ok(())
}
