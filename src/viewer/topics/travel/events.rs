//! The events that send a viewer to another region. Only the event queue carries them.

use crate::protocol::llsd::{Llsd, llsd_map};
use crate::services::{CapsPath, RegionInfo, TeleportFlags};
use crate::viewer::Session;
use glam::Vec3;

const ENABLE_SIMULATOR: &str = "EnableSimulator";
const ESTABLISH_COMMUNICATION: &str = "EstablishAgentCommunication";
const TELEPORT_FINISH: &str = "TeleportFinish";
const CROSSED_REGION: &str = "CrossedRegion";
/// OpenSimulator states this rating for every destination. The handshake then gives the true one.
const GENERAL_ACCESS: i32 = 13;

/// Has the viewer open a circuit to a region, and then fetch its capabilities.
pub fn introduce(session: &Session, region: &RegionInfo, caps_path: &CapsPath) {
    let size = Llsd::u32(region.size.metres());
    let info = llsd_map! {
        "Handle" => region.handle, "IP" => Llsd::ip(*region.udp.ip()),
        "Port" => i32::from(region.udp.port()), "RegionSizeX" => size.clone(), "RegionSizeY" => size,
    };
    session.events.push(ENABLE_SIMULATOR, llsd_map! { "SimulatorInfo" => [info] });
    let seed = llsd_map! {
        "agent-id" => session.agent, "sim-ip-and-port" => region.udp.to_string(),
        "seed-capability" => caps_path.seed_url(&region.server_uri),
    };
    session.events.push(ESTABLISH_COMMUNICATION, seed);
}

pub fn finish_teleport(
    session: &Session,
    to: &RegionInfo,
    caps_path: &CapsPath,
    flags: TeleportFlags,
) {
    let mut info = address(to, caps_path);
    info.extend([
        ("AgentID".into(), session.agent.into()),
        ("LocationID".into(), Llsd::u32(4)),
        ("SimAccess".into(), GENERAL_ACCESS.into()),
        ("TeleportFlags".into(), Llsd::u32(flags.bits())),
    ]);
    session.events.push(TELEPORT_FINISH, llsd_map! { "Info" => [Llsd::Map(info)] });
}

pub fn cross(
    session: &Session,
    to: &RegionInfo,
    caps_path: &CapsPath,
    (position, look_at): (Vec3, Vec3),
) {
    let body = llsd_map! {
        "AgentData" => [llsd_map! { "AgentID" => session.agent, "SessionID" => session.id }],
        "Info" => [llsd_map! { "LookAt" => look_at, "Position" => position }],
        "RegionData" => [Llsd::Map(address(to, caps_path))],
    };
    session.events.push(CROSSED_REGION, body);
}

/// Once a transfer has ended either way, a viewer that heard of it late must not set off.
pub fn withdraw_directions(session: &Session) {
    session.events.withdraw(&[TELEPORT_FINISH, CROSSED_REGION]);
}

/// For a region that the avatar has left. Repeated later, these would replace newer seeds.
pub fn withdraw_all(session: &Session) {
    session.events.withdraw(&[ENABLE_SIMULATOR, ESTABLISH_COMMUNICATION]);
    withdraw_directions(session);
}

fn address(region: &RegionInfo, caps_path: &CapsPath) -> crate::protocol::llsd::LlsdMap {
    let size = Llsd::u32(region.size.metres());
    let fields = llsd_map! {
        "RegionHandle" => region.handle, "SeedCapability" => caps_path.seed_url(&region.server_uri),
        "SimIP" => Llsd::ip(*region.udp.ip()), "SimPort" => i32::from(region.udp.port()),
        "RegionSizeX" => size.clone(), "RegionSizeY" => size,
    };
    fields.as_map().clone()
}
