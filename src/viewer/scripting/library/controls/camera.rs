//! The follow camera, a seat's camera, and where a person's camera is.

use super::{CHANGES, CHANGING, Helm, Hold, amend, grasp, holders_of, subject};
use crate::protocol::messages::set_follow_cam_properties::CameraProperty;
use crate::protocol::messages::{AgentFOV, AgentHeightWidth};
use crate::protocol::messages::{ClearFollowCamProperties, SetFollowCamProperties};
use crate::viewer::scripting::library::outcome::mistake;
use crate::viewer::scripting::library::permissions::{CONTROL_CAMERA, TRACK_CAMERA, granter};
use crate::viewer::scripting::library::rules::Rules;
use crate::viewer::scripting::library::{Acting, Arguments, Library, Stop};
use crate::viewer::{Handled, Region};
use glam::{Quat, Vec2, Vec3, vec2};
use region_format::{AgentId, xml};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// From `CAMERA_PITCH` to `CAMERA_FOCUS_LOCKED`. Viewers ignore any other.
const PROPERTIES: RangeInclusive<i32> = 0..=22;
/// `CAMERA_FOCUS_OFFSET`, `CAMERA_POSITION` and `CAMERA_FOCUS`, each sent as the next three.
const VECTORS: [i32; 3] = [1, 13, 17];
const FIELDS_OF_VIEW: RangeInclusive<f32> = 0.01..=3.13;

pub fn register(library: &mut Library) {
    library.act("llSetCameraParams", set);
    library.act("llClearCameraParams", clear);
    library.act("llSetCameraEyeOffset", |me, given| {
        me.edit(|prim| prim.sit_target.get_or_insert_default().camera_eye_offset = given.vector(0));
    });
    library.act("llSetCameraAtOffset", |me, given| {
        me.edit(|prim| prim.sit_target.get_or_insert_default().camera_at_offset = given.vector(0));
    });
    library.act("llSetLinkCamera", |me, given| {
        // The constants that stand for several prims are ignored.
        if !(-3..0).contains(&given.integer(0)) {
            me.edit_links(given.integer(0), |prim| {
                let seat = prim.sit_target.get_or_insert_default();
                (seat.camera_eye_offset, seat.camera_at_offset) =
                    (given.vector(1), given.vector(2));
            });
        }
    });
    library.act("llForceMouselook", |me, given| {
        me.edit(|prim| xml::force_mouselook(prim, given.integer(0) != 0));
    });
    library.act("llGetCameraPos", |me, _| track(me, Vec3::ZERO, |position, _| position));
    library.act("llGetCameraRot", |me, _| track(me, Quat::IDENTITY, |_, helm| helm.rotation()));
    library.act("llGetCameraFOV", |me, _| track(me, 0.0, |_, helm| helm.field_of_view));
    library.act("llGetCameraAspect", |me, _| track(me, 1.0, |_, helm| helm.aspect));
    library.act("llWorldPosToHUD", project);
}

pub fn note_field_of_view(region: &mut Region, agent: AgentId, message: AgentFOV) -> Handled {
    let angle = message.fov_block.vertical_angle;
    if let Some(viewer) = region.viewers.get_mut(agent).filter(|_| FIELDS_OF_VIEW.contains(&angle))
    {
        viewer.helm.field_of_view = angle;
    }
    Ok(())
}

pub fn note_window(region: &mut Region, agent: AgentId, message: AgentHeightWidth) -> Handled {
    let window = message.height_width_block;
    if let Some(viewer) = region.viewers.get_mut(agent).filter(|_| window.height > 0) {
        viewer.helm.aspect = f32::from(window.width) / f32::from(window.height);
    }
    Ok(())
}

fn set(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some(agent) = subject(me, CONTROL_CAMERA) else { return Ok(()) };
    me.throttle(CHANGING, CHANGES)?;
    let (mut rules, mut properties) = (Rules(given.list(0)), BTreeMap::new());
    me.spent += 20 * rules.0.len() as i64;
    // A last rule without its value is ignored.
    while rules.0.len() > 1
        && let Some(rule) = rules.number()?
    {
        if VECTORS.contains(&rule) {
            let vector = given.with(&rules.values(rule, "v")?).vector(0);
            properties.extend((rule + 1..).zip(vector.to_array()));
        } else {
            let value = given.with(&rules.values(rule, "f")?).float(0);
            properties.extend(PROPERTIES.contains(&rule).then_some((rule, value)));
        }
    }
    grasp(me, agent, |hold| hold.camera.extend(&properties));
    send(me, agent, &properties);
    Ok(())
}

fn send(me: &mut Acting, agent: AgentId, properties: &BTreeMap<i32, f32>) {
    let known = properties.range(PROPERTIES).filter(|(_, value)| value.is_finite());
    let camera_property = known.map(|(&r#type, &value)| CameraProperty { r#type, value }).collect();
    let mut message = SetFollowCamProperties { camera_property, ..Default::default() };
    message.object_data.object_id = me.object.id();
    if !message.camera_property.is_empty() {
        me.region.viewers.send(agent, &message);
    }
}

/// A viewer has one follow camera for each object, whichever of its scripts set it.
fn clear(me: &mut Acting, _: Arguments) -> Result<(), Stop> {
    let Some(agent) = subject(me, CONTROL_CAMERA) else { return Ok(()) };
    me.throttle(CHANGING, CHANGES)?;
    let slot = me.place.object;
    for id in holders_of(me.region, agent) {
        if let Some(mut other) = Acting::of(me.region, id).filter(|it| it.place.object == slot) {
            amend(&mut other, |hold| hold.camera.clear());
        }
    }
    send_clear(me, agent);
    Ok(())
}

fn send_clear(me: &mut Acting, agent: AgentId) {
    let mut message = ClearFollowCamProperties::default();
    message.object_data.object_id = me.object.id();
    me.region.viewers.send(agent, &message);
}

/// A viewer turns the follow camera off if its avatar loses the seat for a moment in a crossing.
pub fn resume(me: &mut Acting) {
    let Hold { agent, camera, .. } = me.own().kept.get::<Hold>().clone();
    send(me, agent, &camera);
}

/// Gives the camera back, unless the person has gone on to another region.
pub fn release(me: &mut Acting) {
    let hold = me.own().kept.get::<Hold>();
    let (agent, had_camera) = (hold.agent, !std::mem::take(&mut hold.camera).is_empty());
    if had_camera && me.region.scene.presences.avatar(agent).is_some() {
        send_clear(me, agent);
    }
}

/// `or_else` is for a script that has asked nobody, or somebody who is not here.
fn track<T>(me: &mut Acting, or_else: T, read: impl FnOnce(Vec3, &Helm) -> T) -> Result<T, Stop> {
    let Some(agent) = granter(&mut me.read(), !0) else { return Ok(or_else) };
    if granter(&mut me.read(), TRACK_CAMERA).is_none() {
        return mistake("it has no permission to track the camera");
    }
    let found = me.region.scene.presences.get(agent).zip(me.region.viewers.get(agent));
    Ok(found.map_or(or_else, |(presence, viewer)| read(presence.camera, &viewer.helm)))
}

/// X is 1 for a point before the camera and -1 for one behind. Y and Z are from the HUD's point.
fn project(me: &mut Acting, given: Arguments) -> Result<Vec3, Stop> {
    let worn = me.region.scene.objects().wearing(me.place.object);
    let worn = worn.filter(|worn| worn.point.is_hud()).map(|it| (it.wearer, it.point.number()));
    let Some((wearer, point)) = worn else { return Ok(Vec3::ZERO) };
    if granter(&mut me.read(), TRACK_CAMERA) != Some(wearer) {
        return mistake("it has no permission to track the camera");
    }
    // To the left and up, in halves of the screen.
    let anchor = match point {
        32 => vec2(-1.0, 1.0),
        33 => vec2(0.0, 1.0),
        34 => vec2(1.0, 1.0),
        36 => vec2(1.0, -1.0),
        37 => vec2(0.0, -1.0),
        38 => vec2(-1.0, -1.0),
        _ => Vec2::ZERO,
    };
    track(me, Vec3::ZERO, |camera, helm| {
        let seen = helm.rotation().inverse() * (given.vector(0) - camera);
        let half_height = seen.x * (helm.field_of_view / 2.0).tan();
        let scale = if half_height > 0.0 { 0.45 / half_height } else { 1.0 };
        let on_screen = vec2(seen.y, seen.z) * scale - anchor * vec2(helm.aspect, 1.0) / 2.0;
        Vec3::new(if seen.x > 0.0 { 1.0 } else { -1.0 }, on_screen.x, on_screen.y)
    })
}
