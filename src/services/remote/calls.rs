//! Each call as an HTTP request, and back.

use super::json::{self, Fields, Malformed};
use super::{agent, friends, message, object, state};
use crate::services::{Call, RegionInfo, Tick};
use region_format::{AgentId, RegionHandle, RegionId, RegionSize};
use serde_json::{Value, json};
use std::net::{Ipv4Addr, SocketAddrV4};
use ureq::http::Uri;
use uuid::Uuid;

const CELL: u32 = RegionSize::STANDARD.metres();

pub struct Encoded {
    pub method: &'static str,
    /// The path and the query.
    pub target: String,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

/// Whom a call is for, among a simulator's regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressee {
    Region(RegionId),
    At(RegionHandle),
    Any,
}

impl Encoded {
    pub(super) fn xml_rpc(body: Vec<u8>) -> Self {
        Self { method: "POST", target: "/".into(), content_type: "text/xml", body }
    }

    fn json(method: &'static str, target: String, body: Option<Value>) -> Self {
        let body = body.map(|body| body.to_string().into()).unwrap_or_default();
        Self { method, target, content_type: "application/json", body }
    }
}

pub fn encode(from: &RegionInfo, to: &RegionInfo, call: &Call) -> Encoded {
    let addressed = |method, target, mut body: Value| {
        let (x, y) = to.handle.metres();
        body["destination_x"] = x.to_string().into();
        body["destination_y"] = y.to_string().into();
        body["destination_name"] = to.name.as_str().into();
        body["destination_uuid"] = json!(to.id);
        Encoded::json(method, target, Some(body))
    };
    let of = |agent: AgentId| format!("/agent/{agent}/");
    let there = |agent: AgentId| format!("/agent/{agent}/{}/", to.id);
    match call {
        Call::QueryAccess(it) => {
            Encoded::json("QUERYACCESS", there(it.agent), Some(agent::write_query(it)))
        }
        Call::CreateAgent(it) => addressed("POST", of(it.id), agent::write(from, it)),
        Call::UpdateAgent(it) => addressed("PUT", of(it.agent), state::write(from, it)),
        Call::UpdatePosition(it) => addressed("PUT", of(it.agent), state::write_position(it)),
        Call::ReleaseAgent(agent) => Encoded::json("DELETE", there(*agent) + "release/", None),
        Call::CloseAgent { agent, session, tick } => {
            let tick = tick.map(|tick| format!("&{}={}", json::TICK, tick.0)).unwrap_or_default();
            Encoded::json("DELETE", format!("{}?auth={session}{tick}", there(*agent)), None)
        }
        Call::CreateObject(it) => {
            addressed("POST", format!("/object/{}/", it.object.id()), object::write_shipment(it))
        }
        Call::Hello(it) => {
            Encoded::json("POST", format!("/region/{}/", it.id), Some(write_hello(it, to)))
        }
        Call::Message(it) => Encoded::xml_rpc(message::write(it)),
        Call::Friends(it) => Encoded {
            method: "POST",
            target: "/friends".into(),
            content_type: "application/x-www-form-urlencoded",
            body: friends::write(it),
        },
    }
}

/// `body` has been inflated.
pub fn decode(
    method: &str,
    path: &str,
    query: &str,
    body: &[u8],
) -> Result<(Addressee, Call), Malformed> {
    let id = |text: &str| Uuid::try_parse(text).map_err(|_| Malformed::field("path"));
    let named = |region: &str| id(region).map(|id| Addressee::Region(id.into()));
    let addressed = |read: &dyn Fn(&Value) -> Result<Call, Malformed>| {
        let body = json::parse(body)?;
        Ok((Addressee::Region(body.id("destination_uuid")), read(&body)?))
    };
    match (method, &path.trim_matches('/').splitn(5, '/').collect::<Vec<_>>()[..]) {
        ("QUERYACCESS", ["agent", agent, region]) => {
            let query = agent::read_query(id(agent)?.into(), &json::parse(body)?);
            Ok((named(region)?, Call::QueryAccess(query)))
        }
        ("POST", ["agent", _, ..]) => {
            addressed(&|body| Ok(Call::CreateAgent(agent::read(body)?.into())))
        }
        ("PUT", ["agent", _, ..]) => addressed(&|body| match body.text("message_type") {
            "AgentPosition" => state::read_position(body).map(Call::UpdatePosition),
            "AgentData" => Ok(Call::UpdateAgent(state::read(body)?.into())),
            _ => Err(Malformed::field("message_type")),
        }),
        ("DELETE", ["agent", agent, region, "release"]) => {
            Ok((named(region)?, Call::ReleaseAgent(id(agent)?.into())))
        }
        ("DELETE", ["agent", agent, region]) => {
            let query: Value = form_urlencoded::parse(query.as_bytes()).collect();
            let (session, tick) = (query.id("auth"), query.number(json::TICK).map(Tick));
            Ok((named(region)?, Call::CloseAgent { agent: id(agent)?.into(), session, tick }))
        }
        ("POST", ["object", ..]) => {
            addressed(&|body| object::read_shipment(body).map(Call::CreateObject))
        }
        ("POST", ["region", _, ..]) => {
            let body = json::parse(body)?;
            let to = RegionHandle(body.number("destination_handle").unwrap_or(0));
            Ok((Addressee::At(to), Call::Hello(read_hello(&body)?)))
        }
        ("POST", ["friends"]) => Ok((Addressee::Any, Call::Friends(friends::read(body)?))),
        ("POST", [""]) => Ok((Addressee::Any, Call::Message(message::read(body)?.into()))),
        _ => Err(Malformed("there is no such call".into())),
    }
}

fn write_hello(region: &RegionInfo, to: &RegionInfo) -> Value {
    let ((x, y), side) = (region.handle.metres(), region.size.metres().to_string());
    let port = region.server_uri.parse::<Uri>().ok().and_then(|uri| uri.port_u16());
    json!({
        "region_id": region.id,
        "region_name": region.name,
        "external_host_name": region.udp.ip(),
        "http_port": port.unwrap_or(80).to_string(),
        "server_uri": region.server_uri,
        "region_xloc": (x / CELL).to_string(),
        "region_yloc": (y / CELL).to_string(),
        "region_size_x": side,
        "region_size_y": side,
        "region_size_z": "4096",
        "internal_ep_address": region.udp.ip(),
        "internal_ep_port": region.udp.port().to_string(),
        "remoting_port": "0",
        "destination_handle": to.handle.0.to_string(),
    })
}

/// What the sender claims. Only the grid's record of that region is acted on.
fn read_hello(body: &Value) -> Result<RegionInfo, Malformed> {
    let metres = |name| body.number::<u32>(name).unwrap_or(0).saturating_mul(CELL);
    let size = body.number::<u32>("region_size_x").and_then(|side| side.try_into().ok());
    let address = body.number("external_host_name").unwrap_or(Ipv4Addr::UNSPECIFIED);
    Ok(RegionInfo {
        id: body.needed_id("region_id")?,
        name: body.label("region_name"),
        handle: RegionHandle::from_metres(metres("region_xloc"), metres("region_yloc")),
        size: size.unwrap_or(RegionSize::STANDARD),
        udp: SocketAddrV4::new(address, body.number("internal_ep_port").unwrap_or(0)),
        server_uri: body.label("server_uri"),
    })
}
