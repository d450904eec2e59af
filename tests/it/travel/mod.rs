//! Teleports, crossings and child agents.

mod crossings;
mod within;

use crate::harness::{Guest, Plan, World};
use glam::{Quat, Vec3};
use heartland::protocol::messages::*;
use heartland::scene::locomotion::ControlFlags;
use region_format::{AssetId, RegionHandle};

pub const EAST: f32 = 0.0;
pub const WEST: f32 = std::f32::consts::PI;

/// Alpha with Beta to its east, in one simulator or in two.
pub fn pair(apart: bool) -> Plan {
    let plan = if apart { Plan::alpha(256).simulator() } else { Plan::alpha(256) };
    plan.region("Beta", [1001, 1000], 256)
}

pub fn ask_for_cell(world: &mut World, guest: Guest, [x, y]: [u32; 2], position: Vec3) {
    let region_handle = RegionHandle::from_metres(x * 256, y * 256);
    let info = teleport_location_request::Info { region_handle, position, look_at: Vec3::Y };
    let agent_data = world[guest].agent_data();
    world[guest].send(&TeleportLocationRequest { agent_data, info });
}

pub fn ask_for_landmark(world: &mut World, guest: Guest, landmark_id: AssetId) {
    let AgentData { agent_id, session_id } = world[guest].agent_data();
    let info = teleport_landmark_request::Info { agent_id, session_id, landmark_id };
    world[guest].send(&TeleportLandmarkRequest { info });
}

/// Holds the forward key from now on.
pub fn head(world: &mut World, guest: Guest, bearing: f32) {
    world[guest].facing = Quat::from_rotation_z(bearing);
    world[guest].keys |= ControlFlags::AT_POS;
}

/// Until the viewer is in that region, and shows its avatar there.
#[track_caller]
pub fn await_arrival(world: &mut World, guest: Guest, region: usize) {
    let (handle, agent) = (world.info(region).handle, world[guest].agent);
    world.until("the arrival", |world| {
        world[guest].handle == handle && world[guest].picture.find(agent).is_some()
    });
    assert_eq!(world[guest].disconnected, None);
}
