//! A viewer's keys and camera.

use crate::protocol::messages::{AgentUpdate, SetAlwaysRun, generic_message::ParamList};
use crate::scene::locomotion::ControlFlags;
use crate::scene::{Activity, Presence};
use crate::services::Refusal;
use crate::settings::Settings;
use crate::viewer::dispatch::Handlers;
use crate::viewer::scripting::library::controls;
use crate::viewer::{Handled, Region};
use glam::Vec3;
use region_format::AgentId;

const MUTE_COLLISIONS: u8 = 0x80;
const MIN_DRAW_DISTANCE: f32 = 32.0;
/// Keeps sums of distances finite, wherever a viewer says that its camera is.
const CAMERA_REACH: Vec3 = Vec3::splat(65_536.0);
const HIDE_TITLE: u8 = 0x01;

pub fn register(handlers: &mut Handlers) {
    handlers.on(steer);
    handlers.on(set_always_run);
}

fn steer(region: &mut Region, agent: AgentId, update: AgentUpdate) -> Handled {
    let forbidden =
        if region.scene.may_fly(agent) { ControlFlags::empty() } else { ControlFlags::FLY };
    region.meter.agent_updates += 1;
    let keys = ControlFlags::from_bits_retain(update.agent_data.control_flags) - forbidden;
    super::sitting::heed_keys(&mut region.scene, agent, keys);
    let found = region.viewers.get_mut(agent).zip(region.scene.presences.get_mut(agent));
    let Some((viewer, presence)) = found else { return Ok(()) };
    let sequence = viewer.circuit.last_sequence();
    if viewer.last_steering.is_some_and(|newest| !sequence.is_after(newest)) {
        return Ok(());
    }
    viewer.last_steering = Some(sequence);

    let update = update.agent_data;
    viewer.mutes_collisions = update.flags & MUTE_COLLISIONS != 0;
    let Some(avatar) = presence.avatar_mut() else { return Ok(()) };
    viewer.helm.note(&update);
    avatar.steer(viewer.helm.unclaimed(keys), update.body_rotation);
    avatar.activity = Activity::from_bits_truncate(update.state);
    avatar.hides_title = update.flags & HIDE_TITLE != 0;
    aim(presence, update.camera_center, update.far, &region.simulator.settings);
    if viewer.helm.is_orphaned(region.now) {
        controls::tell_viewer(region, agent);
    }
    Ok(())
}

pub fn aim(presence: &mut Presence, camera: Vec3, draw_distance: f32, settings: &Settings) {
    presence.camera = within_reach(camera);
    presence.draw_distance = draw_distance.max(MIN_DRAW_DISTANCE).min(settings.max_draw_distance);
}

pub fn within_reach(point: Vec3) -> Vec3 {
    Vec3::select(point.is_nan_mask(), Vec3::ZERO, point).clamp(-CAMERA_REACH, CAMERA_REACH)
}

/// The generic message "autopilot": X and Y are in metres across the whole grid.
pub fn autopilot(region: &mut Region, agent: AgentId, parameters: &[ParamList]) -> Handled {
    let number =
        |it: &ParamList| it.parameter.trim().parse::<f64>().ok().filter(|it| it.is_finite());
    let Some(&[x, y, z]) = parameters.iter().map(number).collect::<Option<Vec<_>>>().as_deref()
    else {
        return Err(Refusal("The place to go to must be three numbers.".into()));
    };
    let (west, south) = region.local.info.handle.metres();
    let target = Vec3::new((x - f64::from(west)) as f32, (y - f64::from(south)) as f32, z as f32);
    if let Some(avatar) = region.scene.presences.avatar_mut(agent) {
        avatar.go_to(region.now, within_reach(target));
    }
    Ok(())
}

fn set_always_run(region: &mut Region, agent: AgentId, request: SetAlwaysRun) -> Handled {
    if let Some(avatar) = region.scene.presences.avatar_mut(agent) {
        avatar.controls.always_run = request.agent_data.always_run;
    }
    Ok(())
}
