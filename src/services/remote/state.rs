//! The two bodies of UpdateAgent: AgentData and AgentPosition.

use super::json::{self, Fields, Malformed};
use super::{agent, appearance, object};
use crate::services::{ActiveGroup, AgentPosition, AgentState, Manner, Perch, RegionInfo};
use crate::services::{Controller, Version, Viewpoint};
use glam::{Quat, Vec3};
use region_format::{AssetId, GroupId, PrimId, RegionHandle};
use serde_json::{Value, json};

/// In `crossingflags`.
const CROSSING: u8 = 1;
const SEATED: u8 = 2;
const ON_SIT_TARGET: u8 = 4;
const NO_CHILD_BEFORE: u8 = 8;
/// In `control_flags`.
const FLY: u32 = 1 << 13;
/// Values of `motion_state`.
const FLYING: u8 = 1;
const ON_SURFACE: u8 = 6;
const GOD_LEVEL: u8 = 200;
/// Of attachments, of animations, of overrides and of controllers. Viewers allow far fewer.
const MAX_ENTRIES: usize = 255;
const UNREAD: [&str; 4] = ["cfonline", "agent_cof", "agent_access", "crossExtraFlags"];

fn write_view(view: &Viewpoint, facing: Vec3) -> Value {
    let throttles = view.throttles.map(|all| all.map(f32::to_le_bytes).concat());
    json!({
        "circuit_code": "0",
        "position": json::vector(view.position),
        "velocity": json::vector(view.velocity),
        "center": json::vector(view.camera),
        "size": json::vector(Vec3::new(0.45, 0.6, 1.9)),
        "at_axis": json::vector(facing),
        "left_axis": json::vector(Vec3::Z.cross(facing)),
        "up_axis": json::vector(Vec3::Z),
        "far": view.draw_distance,
        "throttles": throttles,
    })
}

fn read_view(body: &Value) -> Result<Viewpoint, Malformed> {
    let bytes = body.bytes("throttles", MAX_ENTRIES)?;
    let rates = bytes.as_chunks().0.first_chunk::<7>().map(|all| all.map(f32::from_le_bytes));
    Ok(Viewpoint {
        position: body.vector("position").ok_or_else(|| Malformed::field("position"))?,
        velocity: body.vector("velocity").unwrap_or_default(),
        camera: body.vector("center").unwrap_or_default(),
        draw_distance: body.real("far").unwrap_or_default(),
        throttles: rates.filter(|rates| rates.iter().all(|rate| rate.is_finite())),
    })
}

pub fn write_position(report: &AgentPosition) -> Value {
    let rest = json!({
        "message_type": "AgentPosition",
        "region_handle": report.region.0.to_string(),
        "agent_uuid": report.agent,
        "session_uuid": report.session,
        "context": agent::context(Version::NEWEST),
        json::TICK: json::tick(report.tick),
    });
    json::merged([write_view(&report.view, Vec3::X), rest])
}

pub fn read_position(body: &Value) -> Result<AgentPosition, Malformed> {
    let region = body.number("region_handle").ok_or_else(|| Malformed::field("region_handle"));
    Ok(AgentPosition {
        agent: body.needed_id("agent_uuid")?,
        session: body.id("session_uuid"),
        tick: body.tick(),
        region: RegionHandle(region?),
        view: read_view(body)?,
    })
}

pub fn write(from: &RegionInfo, state: &AgentState) -> Value {
    let facing = (state.body_rotation * Vec3::X).with_z(0.0).normalize_or(Vec3::X);
    let group = state.active_group.as_ref();
    // We do not carry a group's name, but may have been handed it.
    let is_named = state.unread.get("active_group_id") == Some(&json!(group.map(|it| it.id)));
    let person = json!({
        "message_type": "AgentData",
        "region_id": state.origin,
        "agent_uuid": state.agent,
        "session_uuid": state.session,
        "god_data": { "ViewerUiIsGod": state.god_level >= GOD_LEVEL },
        "god_level": state.god_level,
        "active_group_id": group.map(|group| group.id),
        "active_group_name": state.unread.get("active_group_name").filter(|_| is_named),
        "active_group_title": group.map(|group| &group.title),
        "children_seeds": agent::write_seeds(&state.children),
        "packed_appearance": appearance::write(state),
        "attach_objects": json::if_any(state.attachments.iter().map(object::write_attachment)),
        "context": agent::context(state.version),
        json::TICK: json::tick(state.tick),
    });
    let parts = [person, write_view(&state.view, facing), manner(from, state), motion(state)];
    json::with_unread(json::merged(parts), &state.unread, &UNREAD)
}

fn manner(from: &RegionInfo, state: &AgentState) -> Value {
    let bit = |bit: u8, is_set: bool| if is_set { bit } else { 0 };
    let flags = match state.manner {
        Manner::Crossing { had_child } => {
            CROSSING
                | bit(SEATED, state.seat.is_some())
                | bit(ON_SIT_TARGET, state.seat.is_some_and(|seat| seat.on_target))
                | bit(NO_CHILD_BEFORE, !had_child)
        }
        Manner::Teleport | Manner::LegacyTeleport => 0,
    };
    let base = from.server_uri.trim_end_matches('/');
    let release = format!("{base}/agent/{}/{}/release/", state.agent, state.origin);
    let is_legacy = state.manner == Manner::LegacyTeleport;
    json!({
        "crossingflags": flags,
        "wait_for_root": state.manner == Manner::Teleport,
        "changed_grid": state.manner == Manner::Teleport,
        "callback_uri": is_legacy.then_some(&release),
        "cb_uri": (state.wants_release && !is_legacy).then_some(&release),
        "parent_part": state.seat.map(|seat| seat.prim),
        "sit_offset": json::vector(state.seat.map_or(Vec3::ZERO, |seat| seat.offset)),
    })
}

fn motion(state: &AgentState) -> Value {
    let played = |((animation, source), number): (&(AssetId, PrimId), u32)| json!({ "animation": animation, "object_id": source, "seq_num": number });
    let gait = state.gait.non_nil().map(|gait| json!({ "animation": gait, "seq_num": 1 }));
    let overrides = state.animation_overrides.iter();
    let controller = |it: &Controller| {
        let [ignore, event] = [it.withheld, it.heard].map(u32::cast_signed);
        json!({ "object": it.object, "item": it.item, "ignore": ignore, "event": event })
    };
    json!({
        "controllers": json::if_any(state.controllers.iter().map(controller)),
        "locomotion_state": "0",
        "head_rotation": json::rotation(state.body_rotation),
        "body_rotation": json::rotation(state.body_rotation),
        "control_flags": state.control_flags.to_string(),
        "always_run": state.always_run,
        "motion_state": if state.control_flags & FLY == 0 { ON_SURFACE } else { FLYING },
        "default_animation": gait,
        "animation_state": gait,
        "animations": json::if_any(state.animations.iter().zip(2..).map(played)),
        "movementAO": json::if_any(overrides.map(|(name, id)| json!({ "state": name, "uuid": id }))),
    })
}

pub fn read(body: &Value) -> Result<AgentState, Malformed> {
    let (flags, tick) = (body.number::<u8>("crossingflags").unwrap_or(0), body.tick());
    let is_legacy = !body.text("callback_uri").is_empty();
    let manner = match flags {
        0 if body.flag("wait_for_root") => Manner::Teleport,
        0 if is_legacy => Manner::LegacyTeleport,
        _ => Manner::Crossing { had_child: flags & NO_CHILD_BEFORE == 0 },
    };
    let is_crossing = matches!(manner, Manner::Crossing { .. });
    // In a teleport OpenSimulator sends the rotation that they had, and the new one as an axis.
    let axis = body.vector("at_axis").filter(|_| tick.is_none() && !is_crossing);
    let turned = axis.and_then(|axis| axis.truncate().try_normalize());
    let turned = turned.map(|axis| Quat::from_rotation_z(axis.to_angle()));
    let perch = |prim| Perch {
        prim,
        offset: body.vector("sit_offset").unwrap_or_default(),
        on_target: flags & ON_SIT_TARGET != 0,
    };
    let group = |id| ActiveGroup { id, title: body.label("active_group_title") };
    let is_god = body["god_data"].flag("ViewerUiIsGod");
    let version = body["context"].real("OutboundVersion");
    let (packed, list) = (&body["packed_appearance"], |name| body.list(name, MAX_ENTRIES));
    let animations =
        list("animations")?.iter().map(|it| (it.id::<AssetId>("animation"), it.id("object_id")));
    let overrides = list("movementAO")?.iter().map(|it| (it.label("state"), it.id("uuid")));
    let attachments = list("attach_objects")?.iter().map(object::read_attachment);
    let controller = |it: &Value| {
        let keys = |name| it.number::<i64>(name).unwrap_or(0) as u32;
        let (withheld, heard) = (keys("ignore"), keys("event"));
        Controller { object: it.id("object"), item: it.id("item"), withheld, heard }
    };
    let mut unread = body.unread(&UNREAD);
    unread.extend(body.unread(&["active_group_id", "active_group_name"]));
    unread.extend(packed.unread(&["serial"]));
    Ok(AgentState {
        agent: body.needed_id("agent_uuid")?,
        session: body.id("session_uuid"),
        tick,
        origin: body.id("region_id"),
        version: version.map_or(Version::NEWEST, Version::from_number),
        manner,
        wants_release: is_legacy || !body.text("cb_uri").is_empty(),
        view: read_view(body)?,
        body_rotation: turned.unwrap_or_else(|| body.rotation("body_rotation")),
        control_flags: body.number("control_flags").unwrap_or(0),
        always_run: body.flag("always_run"),
        god_level: body.number("god_level").unwrap_or(if is_god { GOD_LEVEL } else { 0 }),
        active_group: body.id::<GroupId>("active_group_id").non_nil().map(group),
        seat: body.id::<PrimId>("parent_part").non_nil().filter(|_| is_crossing).map(perch),
        controllers: list("controllers")?.iter().map(controller).collect(),
        gait: body["default_animation"].id("animation"),
        animations: animations.filter(|(animation, _)| !animation.is_nil()).collect(),
        animation_overrides: overrides.collect(),
        appearance: appearance::read(packed)?,
        hover_height: packed.real("aphz").unwrap_or_default(),
        wearables: appearance::read_wearables(packed)?,
        attachments: attachments.collect::<Result<_, _>>()?,
        children: agent::read_seeds(body)?,
        unread: unread.into(),
    })
}
