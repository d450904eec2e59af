//! The bodies of QueryAccess and CreateAgent.

use super::json::{self, Fields, Malformed};
use crate::protocol::CircuitCode;
use crate::services::{AccessQuery, Arrival, AvatarName, CapsPath, ChildSeed, NewAgent, Purpose};
use crate::services::{RegionInfo, TeleportFlags, Version, Versions};
use glam::Vec3;
use region_format::{AgentId, RegionHandle};
use serde_json::{Value, json};
use std::net::Ipv4Addr;

/// More than fit around the largest region at the longest draw distance.
const MAX_CHILDREN: usize = 1024;
const UNREAD: [&str; 8] = [
    "channel",
    "mac",
    "id0",
    "service_urls",
    "serviceurls",
    "service_session_id",
    "base_folder",
    "inventory_folder",
];
const LOOK_AT: &str = "heartland_look_at";
/// With `VIA_LOGIN`, it marks a teleport from another grid.
const VIA_HYPERGRID: u32 = 1 << 30;
/// Where ROBUST puts someone for whom it has no place.
const NO_PLACE: Vec3 = Vec3::new(128.0, 128.0, 0.0);
/// OpenSimulator logs a warning for an appearance that has no shape.
const PLACEHOLDER_SHAPE: &[u8] = &[127; 218];

pub fn number(version: Version) -> f64 {
    version.number().into()
}

pub fn context(version: Version) -> Value {
    let count = version.wearable_types().map_or(-1, i32::from);
    let version = number(version);
    json!({ "InboundVersion": version, "OutboundVersion": version, "WearablesCount": count })
}

/// As in `SIMULATION/0.3`, which is all that the oldest peers send.
pub fn named_version(body: &Value, name: &str) -> Option<Version> {
    Some(Version::from_number(body.text(name).split_once('/')?.1.parse().ok()?))
}

pub fn write_query(query: &AccessQuery) -> Value {
    let Versions { supported, accepted } = &query.versions;
    json!({
        // OpenSimulator reads its absence as true.
        "viaTeleport": query.by_teleport,
        "position": json::vector(query.position),
        "my_version": format!("SIMULATION/{}", supported.start().number()),
        "simulation_service_supported_min": number(*supported.start()),
        "simulation_service_supported_max": number(*supported.end()),
        "simulation_service_accepted_min": number(*accepted.start()),
        "simulation_service_accepted_max": number(*accepted.end()),
        "context": context(Version::NEWEST),
        "features": [],
    })
}

pub fn read_query(agent: AgentId, body: &Value) -> AccessQuery {
    let only = named_version(body, "my_version").unwrap_or(Version(0));
    let range = |kind| {
        let end = |end| body.real(&format!("simulation_service_{kind}_{end}"));
        end("min")
            .zip(end("max"))
            .map_or(only..=only, |(min, max)| Version::from_number(min)..=Version::from_number(max))
    };
    AccessQuery {
        agent,
        position: body.vector("position").unwrap_or_default(),
        by_teleport: body.flag("viaTeleport"),
        versions: Versions { supported: range("supported"), accepted: range("accepted") },
    }
}

pub fn write_seeds(seeds: &[ChildSeed]) -> Option<Vec<Value>> {
    let pair = |it: &ChildSeed| json!({ "handle": it.region.0.to_string(), "seed": it.caps_path.as_str() });
    json::if_any(seeds.iter().map(pair))
}

pub fn read_seeds(body: &Value) -> Result<Vec<ChildSeed>, Malformed> {
    let seed = |pair: &Value| {
        let region = RegionHandle(pair.number("handle")?);
        Some(ChildSeed { region, caps_path: CapsPath::new(pair.text("seed"))? })
    };
    Ok(body.list("children_seeds", MAX_CHILDREN)?.iter().filter_map(seed).collect())
}

pub fn write(from: &RegionInfo, agent: &NewAgent) -> Value {
    let flags = match agent.purpose {
        Purpose::Watch => TeleportFlags::empty(),
        // With no flag, it would be read as a watcher's.
        Purpose::Teleport(flags) => Some(flags - TeleportFlags::VIA_LOGIN)
            .filter(|flags| !flags.is_empty())
            .unwrap_or(TeleportFlags::VIA_LOCATION),
        Purpose::Login => TeleportFlags::VIA_LOGIN.union(match agent.arrival {
            Arrival::Last => TeleportFlags::empty(),
            Arrival::Home => TeleportFlags::VIA_HOME,
            Arrival::Chosen | Arrival::Invited | Arrival::Default => TeleportFlags::VIA_REGION_ID,
        }),
    };
    let (x, y) = from.handle.metres();
    let body = json!({
        "agent_id": agent.id,
        "session_id": agent.session,
        "secure_session_id": agent.secure_session,
        "circuit_code": agent.circuit_code.0.to_string(),
        "caps_path": agent.caps_path.as_str(),
        "children_seeds": write_seeds(&agent.children),
        "child": agent.purpose != Purpose::Login,
        "first_name": agent.name.first(),
        "last_name": agent.name.last(),
        "start_pos": json::vector(agent.position),
        "client_ip": agent.address,
        "viewer": agent.viewer,
        "far": agent.draw_distance,
        // The real one comes with the avatar.
        "packed_appearance": {
            "height": 1.9, "visualparams": PLACEHOLDER_SHAPE, "wearables": [], "attachments": [],
        },
        "context": context(Version::NEWEST),
        "teleport_flags": flags.bits().to_string(),
    });
    let rest = json!({
        "source_x": x.to_string(),
        "source_y": y.to_string(),
        "source_name": from.name,
        "source_uuid": from.id,
        "source_server_uri": from.server_uri,
        LOOK_AT: json::vector(agent.look_at),
        json::TICK: json::tick(agent.tick),
    });
    json::with_unread(json::merged([body, rest]), &agent.unread, &UNREAD)
}

pub fn read(body: &Value) -> Result<NewAgent, Malformed> {
    let flags = TeleportFlags::from_bits_retain(body.number("teleport_flags").unwrap_or(0));
    let position = body.vector("start_pos").unwrap_or(NO_PLACE);
    let is_login = flags.contains(TeleportFlags::VIA_LOGIN)
        && flags.bits() & VIA_HYPERGRID == 0
        && !body.flag("child");
    let purpose = match () {
        () if is_login => Purpose::Login,
        () if flags.is_empty() => Purpose::Watch,
        () => Purpose::Teleport(flags),
    };
    let arrival = match () {
        () if !is_login || flags.contains(TeleportFlags::VIA_HOME) => flags.arrival(),
        () if position == NO_PLACE => Arrival::Default,
        () if flags.contains(TeleportFlags::VIA_REGION_ID) => Arrival::Chosen,
        () => Arrival::Last,
    };
    let name = AvatarName::from_grid(body.text("first_name"), body.text("last_name"));
    let code = body.number("circuit_code").ok_or_else(|| Malformed::field("circuit_code"));
    let caps_path = CapsPath::new(body.text("caps_path"));
    let look_at = body.vector(LOOK_AT).and_then(|it| it.with_z(0.0).try_normalize());
    Ok(NewAgent {
        id: body.needed_id("agent_id")?,
        name: name.map_err(Malformed::from)?,
        session: body.needed_id("session_id")?,
        secure_session: body.id("secure_session_id"),
        circuit_code: CircuitCode(code?),
        caps_path: caps_path.ok_or_else(|| Malformed::field("caps_path"))?,
        purpose,
        position,
        // North, as ROBUST tells the viewer.
        look_at: look_at.unwrap_or(Vec3::Y),
        arrival,
        viewer: body.label("viewer"),
        address: body.number("client_ip").unwrap_or(Ipv4Addr::UNSPECIFIED.into()),
        nearby: None,
        draw_distance: body.real("far"),
        children: read_seeds(body)?,
        tick: body.tick(),
        unread: body.unread(&UNREAD).into(),
    })
}
