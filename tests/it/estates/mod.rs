//! Running an estate from the viewer, and whom it then admits. Test One owns it.

mod admission;
mod environment;
mod gods;
mod lists;
mod region;

use crate::harness::{Guest, World};
use heartland::net::http::Request;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::messages::*;
use region_format::{AgentId, Estate};
use uuid::Uuid;

const INVOICE: Uuid = Uuid::from_u128(77);

// The bits of `estateaccessdelta`. The next bit up undoes each.
const ALLOW: u32 = 1 << 2;
const ALLOW_GROUP: u32 = 1 << 4;
const BAN: u32 = 1 << 6;
const APPOINT: u32 = 1 << 8;

// The bits of `estatechangeinfo`.
const PARCEL_LISTS: u32 = 1 << 5;
const PUBLIC: u32 = 1 << 15;

fn owner_and_guest(world: &mut World) -> (Guest, Guest) {
    (world.enter("Test One", 20.0, 20.0), world.enter("Test Two", 30.0, 20.0))
}

/// Sends a request as Firestorm does, and gives the text of its refusal, or else nothing.
pub fn ask(world: &mut World, guest: Guest, method: &str, params: &[&str]) -> String {
    let mut request = EstateOwnerMessage::default();
    request.agent_data.agent_id = world[guest].agent;
    request.agent_data.session_id = world[guest].session;
    (request.method_data.method, request.method_data.invoice) = (method.into(), INVOICE);
    let param = |text| estate_owner_message::ParamList { parameter: format!("{text}\0").into() };
    request.param_list = params.iter().map(param).collect();
    alerts_after(world, guest, &request)
}

fn alerts_after(
    world: &mut World,
    guest: Guest,
    sent: &impl heartland::protocol::Message,
) -> String {
    let earlier = world[guest].all::<AlertMessage>().len();
    world[guest].send(sent);
    world.run(0.5);
    let alerts = world[guest].all::<AlertMessage>().into_iter().skip(earlier);
    alerts.map(|alert| alert.alert_data.message).collect()
}

fn change_list(world: &mut World, guest: Guest, bits: u32, id: impl ToString) -> String {
    let sender = world[guest].agent.to_string();
    ask(world, guest, "estateaccessdelta", &[&sender, &bits.to_string(), &id.to_string()])
}

fn set_flags(world: &mut World, guest: Guest, bits: u32) -> String {
    ask(world, guest, "estatechangeinfo", &["My Estate", &bits.to_string(), "0"])
}

fn stored(world: &World) -> Estate {
    world.services().estates.of_region(world.config.regions[0].id).unwrap()
}

fn id_of(world: &World, name: &str) -> AgentId {
    world.services().accounts.by_name(&name.parse().unwrap()).unwrap().unwrap().id
}

#[track_caller]
fn refusal_of_login(world: &mut World, name: &str) -> String {
    let reply = world.try_login(name, "uri:Alpha&50&50&0");
    assert_eq!(reply["login"].as_str(), "false");
    reply["message"].to_text()
}

/// Why they were thrown out, or else nothing.
fn kicked(world: &World, guest: Guest) -> String {
    world[guest].last::<KickUser>().map(|kick| kick.user_info.reason).unwrap_or_default()
}

fn get(world: &mut World, url: &str) -> Llsd {
    Llsd::from_xml(&world.http(Request::new("GET", url)).body).unwrap()
}
