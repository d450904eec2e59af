//! The people on a running server: who they are, telling them things, and putting them out.

use super::{Person, World};
use crate::host::Rejection;
use crate::host::config::find_named;
use crate::services::Reception;
use crate::viewer::{LocalRegion, Region, Session, Simulator};
use anyhow::Result;
use crossbeam::channel::unbounded;
use glam::Vec3;
use region_format::AgentId;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A viewer's alert holds 254, and a ban's notice takes some of them.
const MAX_MESSAGE_BYTES: usize = 200;
/// A region that is stuck must not keep the others' answers back.
const ANSWER_PATIENCE: Duration = Duration::from_secs(5);
/// In the middle of a teleport, no region can tell a viewer why it is disconnected.
const TRIP_PATIENCE: Duration = Duration::from_secs(5);
const TRIP_POLL: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
pub struct Visitor {
    pub name: String,
    pub id: AgentId,
    pub region: String,
    /// `None` if the region did not answer.
    pub position: Option<Vec3>,
    pub viewer: String,
    pub address: IpAddr,
    /// When they came to this server, in seconds since 1970 began.
    pub since: u32,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PutOut {
    /// First and last name in quotes, or an id
    pub name: String,
    /// What they are told
    #[arg(long, value_name = "TEXT")]
    pub message: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Kicked {
    pub name: String,
    pub id: AgentId,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alert {
    /// The text, in quotes
    pub message: String,
    /// Only the people in this region
    #[arg(long, value_name = "NAME")]
    pub region: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Alerted {
    pub people: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Logins {
    pub on: bool,
}

/// In the order of their names.
pub fn who(world: &World) -> Result<Vec<Visitor>> {
    let sessions = world.simulator()?.sessions.roots();
    let places = ask_all(sessions.iter().map(|session| &session.region), |region| {
        let address = |agent| region.viewers.get(agent).and_then(|viewer| viewer.address);
        let people = region.scene.presences.roots();
        people.map(|(it, avatar)| (it.agent, (avatar.position(), address(it.agent)))).collect()
    });
    let places: HashMap<_, _> = places.into_iter().flat_map(Vec::into_iter).collect();
    let visitor = |session: &Arc<Session>| {
        let (position, circuit) = places.get(&session.agent).copied().unzip();
        Visitor {
            name: session.name.to_string(),
            id: session.agent,
            region: session.region.info.name.clone(),
            position,
            viewer: session.viewer.clone(),
            // Behind a proxy, only the circuit's is their own.
            address: circuit.flatten().map_or(session.address, |address| address.ip()),
            since: session.since,
        }
    };
    let mut visitors: Vec<_> = sessions.iter().map(visitor).collect();
    visitors.sort_by_cached_key(|visitor| visitor.name.to_lowercase());
    Ok(visitors)
}

pub fn kick(world: &World, request: PutOut) -> Result<Kicked> {
    let (simulator, person) = (world.simulator()?, Person::parse(&request.name)?);
    let message = request.message.as_deref().map(checked_message).transpose()?;
    let mut sessions = simulator.sessions.of(|_| true).into_iter();
    let Some(session) = sessions.find(|it| person.is(it.agent, &it.name.to_string())) else {
        return Err(Rejection::unknown(format!("{} is not here", request.name.trim())));
    };
    let message = message.as_deref().unwrap_or("The operator has logged you out.");
    put_out(simulator, session.agent, message)?;
    Ok(Kicked { name: session.name.to_string(), id: session.agent })
}

/// Returns once they have left every region, and where they were is saved.
pub(super) fn put_out(simulator: &Simulator, agent: AgentId, message: &str) -> Result<()> {
    let is_travelling = || {
        let Some(root) = simulator.sessions.root_of(agent) else { return false };
        let ask = move |region: &mut Region| {
            region.viewers.get(agent).is_some_and(|viewer| viewer.journey.is_travelling())
        };
        ask_all([&root.region], ask).contains(&true)
    };
    let deadline = Instant::now() + TRIP_PATIENCE;
    while is_travelling() && Instant::now() < deadline {
        std::thread::sleep(TRIP_POLL);
    }
    // The avatar's region first: it is the one that tells them why.
    let root = simulator.sessions.root_of(agent);
    let close = |session: Arc<Session>| {
        simulator.close_agent(session.region.info.id, agent, session.id, message)
    };
    let sessions = root.into_iter().chain(simulator.sessions.of_one(agent));
    Ok(sessions.map(close).fold(Ok(()), Result::and)?)
}

pub fn alert(world: &World, request: Alert) -> Result<Alerted> {
    let (simulator, message) = (world.simulator()?, checked_message(&request.message)?);
    let mut sessions = simulator.sessions.roots();
    if let Some(name) = &request.region {
        let regions = simulator.regions();
        let only = find_named(&regions, |it| &it.info.name, name).map_err(Rejection::unknown)?;
        sessions.retain(|session| session.region.info.id == only.info.id);
    }
    tracing::info!(text = message, region = ?request.region, "alert");
    let told = ask_all(sessions.iter().map(|session| &session.region), move |region| {
        region.alert_everyone(&message);
        region.scene.presences.visitors().count()
    });
    Ok(Alerted { people: told.into_iter().sum() })
}

pub fn logins(world: &World) -> Result<Logins> {
    Ok(Logins { on: !world.simulator()?.restrictions.logins_are_off() })
}

pub fn set_logins(world: &World, request: Logins) -> Result<Logins> {
    world.simulator()?.restrictions.set_logins_off(!request.on);
    tracing::info!(on = request.on, "logins switched");
    Ok(request)
}

pub(super) fn checked_message(text: &str) -> Result<String> {
    let text = text.trim().replace("\r\n", "\n");
    if text.is_empty() || text.len() > MAX_MESSAGE_BYTES {
        let (most, length) = (MAX_MESSAGE_BYTES, text.len());
        return Err(Rejection::invalid(format!("a message has 1 to {most} bytes, not {length}")));
    }
    match text.chars().find(|&it| it.is_control() && it != '\n') {
        Some(it) => Err(Rejection::invalid(format!("a message cannot hold {it:?}"))),
        None => Ok(text),
    }
}

/// Asks each region once, all at the same time, and gives the answers that come in time.
fn ask_all<'a, T: Send + 'static>(
    regions: impl IntoIterator<Item = &'a Arc<LocalRegion>>,
    question: impl Fn(&mut Region) -> T + Clone + Send + 'static,
) -> Vec<T> {
    let distinct: HashMap<_, _> = regions.into_iter().map(|it| (it.info.id, it)).collect();
    let (reply, answers) = unbounded();
    for region in distinct.values() {
        let (reply, question) = (reply.clone(), question.clone());
        region.mailbox.notify(move |region| _ = reply.send(question(region)));
    }
    drop(reply);
    let deadline = Instant::now() + ANSWER_PATIENCE;
    std::iter::from_fn(|| answers.recv_deadline(deadline).ok()).collect()
}
