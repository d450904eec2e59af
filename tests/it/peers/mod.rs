//! Calls between simulators: their forms, the client, the routes, and two real servers.

mod client;
mod forms;
mod processes;
pub mod round_trips;
mod routes;

use glam::Vec3;
use heartland::services::{AccessQuery, Call, RegionInfo, Version, Versions};
use region_format::{AgentId, RegionHandle, RegionId, RegionSize, SessionId};
use serde_json::{Value, json};
use std::net::{Ipv4Addr, SocketAddrV4};

fn region(number: u32, host: Ipv4Addr) -> RegionInfo {
    RegionInfo {
        id: RegionId::from_u128(number.into()),
        name: format!("Région {number}"),
        handle: RegionHandle::from_metres(256 * (1000 + number), 256_000),
        size: RegionSize::STANDARD,
        udp: SocketAddrV4::new(host, 9000),
        server_uri: format!("http://{host}:9000/"),
    }
}

fn query(agent: AgentId) -> Call {
    let (position, versions) = (Vec3::splat(30.0), Versions::from(Version::VARREGIONS));
    Call::QueryAccess(AccessQuery { agent, position, by_teleport: true, versions })
}

const CAPS_PATH: &str = "5f0c2f0e-8d0b-4c58-9a55-0f6a3c1d7e21";

/// CreateAgent as ROBUST's login sends it.
fn login(agent: AgentId, session: SessionId, to: RegionId, flags: u32, start: &str) -> Value {
    json!({
        "agent_id": agent, "session_id": session, "secure_session_id": SessionId::from_u128(3),
        "caps_path": CAPS_PATH, "circuit_code": "4242", "first_name": "Ann", "last_name": "Test",
        "start_pos": start, "client_ip": "127.0.0.1", "viewer": "Test Viewer 1.0",
        "channel": "Test Viewer", "mac": "aa11", "id0": "bb22",
        "packed_appearance": { "height": 1.899999976158142, "attachments": [] },
        "service_urls": ["HomeURI", ""], "serviceurls": { "AssetServerURI": "/" },
        "destination_uuid": to, "teleport_flags": flags.to_string(),
    })
}
