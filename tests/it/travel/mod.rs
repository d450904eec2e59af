//! Teleports, crossings and child agents.

mod baggage;
mod calls;
mod children;
mod crossings;
mod foreign;
mod mishaps;
mod repeats;
mod storm;
mod teleports;
mod within;

use crate::harness::{Fate, GROUND, Guest, Plan, World};
use glam::{Quat, Vec3};
use heartland::protocol::messages::*;
use heartland::scene::locomotion::ControlFlags;
use heartland::services::Call;
use heartland::transfer::Counts;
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

const FAR: [u32; 2] = [1010, 1010];
const SPOT: Vec3 = Vec3::new(128.0, 128.0, GROUND + 1.0);

/// Alpha, Beta to its east and Far out of sight, each in a simulator of its own.
fn trio() -> Plan {
    pair(true).simulator().region("Far", FAR, 256)
}

/// Test Two, who has no special rights, with their child agents open.
fn traveller(plan: Plan, x: f32) -> (World, Guest) {
    let mut world = plan.start();
    let two = world.enter("Test Two", x, 100.0);
    world.run(1.5);
    (world, two)
}

pub fn ask_for(world: &mut World, guest: Guest, region: usize, position: Vec3) {
    let (x, y) = world.info(region).handle.metres();
    ask_for_cell(world, guest, [x / 256, y / 256], position);
}

#[track_caller]
pub fn teleport(world: &mut World, guest: Guest, region: usize, position: Vec3) {
    ask_for(world, guest, region, position);
    await_arrival(world, guest, region);
}

fn cancel(world: &mut World, guest: Guest) {
    let AgentData { agent_id, session_id } = world[guest].agent_data();
    world[guest].send(&TeleportCancel { info: teleport_cancel::Info { agent_id, session_id } });
}

/// The regions that have a root agent of this viewer's session, and those that have a child.
pub fn agents(world: &mut World, guest: Guest) -> (Vec<usize>, Vec<usize>) {
    let (AgentData { agent_id, session_id }, mut found) =
        (world[guest].agent_data(), [vec![], vec![]]);
    for index in 0..world.region_count() {
        let Some(region) = world.awake(index) else { continue };
        if region.session(agent_id).is_ok_and(|session| session.id == session_id) {
            found[usize::from(region.scene.presences.avatar(agent_id).is_none())].push(index);
        }
    }
    found.into()
}

/// The regions and the viewer agree on these, and each region's event queue works.
#[track_caller]
fn assert_agents(world: &mut World, guest: Guest, root: usize, children: &[usize]) {
    assert_eq!(agents(world, guest), (vec![root], children.to_vec()));
    let viewer = &world[guest];
    assert_eq!((viewer.handle, &viewer.disconnected), (world.info(root).handle, &None));
    assert_eq!(viewer.neighbours.len(), children.len());
    assert!(children.iter().all(|&child| viewer.region(world.info(child).handle).is_some()));
    assert!(viewer.regions().all(|region| region.event_queue.is_some()));
    let session = world.services().presence.by_session(viewer.session).unwrap();
    assert_eq!(session.unwrap().region, Some(world.info(root).id));
}

fn alerts(world: &World, guest: Guest) -> Vec<String> {
    world[guest].heard::<AlertMessage>().into_iter().map(|it| it.alert_data.message).collect()
}

fn failures(world: &World, guest: Guest) -> Vec<String> {
    world[guest].heard::<TeleportFailed>().into_iter().map(|it| it.info.reason).collect()
}

/// The names of the events that concern travel, from every region.
fn directions(world: &World, guest: Guest) -> Vec<&str> {
    let all = ["EnableSimulator", "EstablishAgentCommunication", "TeleportFinish", "CrossedRegion"];
    let names = world[guest].all_events.iter().map(|(_, event)| event["message"].as_str());
    names.filter(|name| all.contains(name)).collect()
}

fn counts(world: &World, region: usize) -> Counts {
    world.control(region).local.travels.read()
}

fn name_of(call: &Call) -> &'static str {
    match call {
        Call::QueryAccess(_) => "QueryAccess",
        Call::CreateAgent(_) => "CreateAgent",
        Call::UpdateAgent(_) => "UpdateAgent",
        Call::UpdatePosition(_) => "UpdatePosition",
        Call::ReleaseAgent(_) => "ReleaseAgent",
        Call::CloseAgent { .. } => "CloseAgent",
        _ => "another",
    }
}

/// How many calls of this name have passed between simulators.
fn sent(world: &World, name: &str) -> usize {
    world.link.sent.iter().filter(|sent| name_of(&sent.call) == name).count()
}

/// Every call of this name meets this fate from now on.
fn doom(world: &mut World, name: &'static str, fate: Fate) {
    let rule = move |call: &Call| if name_of(call) == name { fate.clone() } else { Fate::Prompt };
    world.link.set_rule(move |sent| rule(&sent.call));
}
