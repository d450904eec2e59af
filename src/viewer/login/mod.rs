//! The viewer's `login_to_simulator` call: check the password, end any old session, find a region.

mod destination;
mod guesses;
mod queues;
mod reply;
mod request;
#[cfg(test)]
mod tests;
mod turns;

use super::Visitor;
use super::grid_info::GridInfo;
use crate::protocol::CircuitCode;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::xmlrpc::{self, XmlRpcError};
use crate::services::{Account, NewAgent, Reception, RegionInfo, ServiceError, Services};
use crate::services::{CapsPath, Purpose};
use destination::Destination;
use guesses::{Guesses, PENALTY};
use parking_lot::Mutex;
use region_format::{AgentId, SessionId};
use request::Request;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};
use turns::Turns;

pub use queues::Queues;

/// Why a login failed, in words for the person.
#[derive(Debug, thiserror::Error)]
enum Denial {
    #[error("The login request could not be read: {0}.")]
    Unreadable(#[from] XmlRpcError),
    #[error("This address answers only login_to_simulator.")]
    NotALogin,
    #[error("That name or password is wrong. Check both, and that the right grid is selected.")]
    Credentials,
    #[error("{}", Self::Credentials)]
    ImpossibleName,
    #[error("This account is suspended. The operator of this world can say why.")]
    Suspended,
    #[error("Too many wrong passwords. Try again in {:.0} s.", .0.as_secs_f64().ceil())]
    TooManyGuesses(Duration),
    #[error("This is a region of a grid, and takes no logins. Log in at {0} instead.")]
    Elsewhere(String),
    #[error("No region is running. Try again later.")]
    NoRegion,
    #[error("You cannot enter {region}: {cause}")]
    Refused { region: String, cause: String },
    /// The cause may name the server's files, so only the log has it.
    #[error("The grid could not log you in. Try again later; its operator can see why in the log.")]
    Service(#[from] ServiceError),
}

impl Denial {
    fn reply(&self) -> Llsd {
        // Viewers show the message for both. For "key" they also forget the saved password.
        let reason = if matches!(self, Self::Credentials | Self::ImpossibleName) {
            "key"
        } else {
            "presence"
        };
        llsd_map! { "login" => "false", "reason" => reason, "message" => self.to_string() }
    }
}

/// The reply to every login on a grid, which has a login service of its own.
pub fn elsewhere(grid: &crate::settings::GridSettings) -> String {
    let place =
        grid.login_url.as_ref().map_or("the grid's address".into(), |url| format!("{url}/"));
    xmlrpc::response(&Denial::Elsewhere(place).reply())
}

pub struct Login {
    services: Services,
    simulation: Arc<dyn Reception>,
    grid: GridInfo,
    guesses: Mutex<Guesses>,
    turns: Turns,
}

impl Login {
    pub fn new(services: Services, simulation: Arc<dyn Reception>, grid: GridInfo) -> Self {
        Self { services, simulation, grid, guesses: Mutex::default(), turns: Turns::default() }
    }

    /// The XML-RPC reply to a request's body. Blocks on password hashing and on the regions.
    pub fn answer(&self, body: &[u8], visitor: impl Into<Visitor>) -> String {
        self.answer_at(body, visitor, Instant::now())
    }

    /// Whether so many wrong passwords have come from there that it is given less of the workers.
    pub fn suspects(&self, peer: IpAddr) -> bool {
        self.guesses.lock().suspects(peer, Instant::now())
    }

    fn answer_at(&self, body: &[u8], visitor: impl Into<Visitor>, now: Instant) -> String {
        let visitor @ Visitor { address: peer, .. } = visitor.into();
        let reply = self.log_in(body, visitor, now).unwrap_or_else(|denial| {
            match &denial {
                Denial::Service(error) => tracing::error!(%peer, "login failed: {error}"),
                // The parser's complaint may quote a part of the password.
                Denial::Unreadable(_) => tracing::debug!(%peer, "login refused: it is unreadable"),
                // These cost the sender nothing, and would let it fill the log.
                Denial::NotALogin | Denial::ImpossibleName | Denial::TooManyGuesses(_) => {
                    tracing::debug!(%peer, cause = denial.to_string(), "login refused");
                }
                _ => tracing::info!(%peer, cause = denial.to_string(), "login refused"),
            }
            denial.reply()
        });
        xmlrpc::response(&reply)
    }

    fn log_in(&self, body: &[u8], visitor: Visitor, now: Instant) -> Result<Llsd, Denial> {
        let peer = visitor.address;
        let request = Request::parse(body)?;
        let account = self.authenticate(&request, peer, now)?;
        let _turn = self.turns.take(account.id);
        // First, because this stores the last position.
        self.end_old_session(account.id)?;

        let grid = &*self.services.grid;
        let user = self.services.grid_users.get(account.id)?;
        let home = destination::home(grid, &user)?.ok_or(Denial::NoRegion)?;
        let destinations = destination::candidates(grid, &user, &request.start)?;
        let inventory = reply::Inventory {
            folders: self.services.inventory.skeleton(account.id)?,
            gestures: self.services.inventory.active_gestures(account.id)?,
            library: self.services.library.skeleton(),
        };
        let friends = self.services.friends.of(account.id)?;

        let session = SessionId::random();
        self.services.presence.logged_in(account.id, session)?;
        let admitted = self.admit(destinations, |destination| {
            new_agent(&account, session, destination, &request.viewer, visitor)
        });
        if admitted.is_err() {
            self.services.presence.logged_out(session)?;
        }
        let (region, agent) = admitted?;
        tracing::info!(%peer, name = account.name.to_string(), region = region.name, "logs in");
        let (shown, mut grid) =
            (self.simulation.as_seen(&region, visitor.nearby), self.grid.clone());
        if shown.server_uri != region.server_uri {
            grid.login_uri.clone_from(&shown.server_uri);
        }
        Ok(reply::welcome(&grid, &shown, &agent, &home, &inventory, &friends))
    }

    fn authenticate(
        &self,
        request: &Request,
        peer: IpAddr,
        now: Instant,
    ) -> Result<Account, Denial> {
        let (accounts, Request { name, password, .. }) = (&self.services.accounts, request);
        let wait = self.guesses.lock().wait(peer, name, now);
        let is_suspect = self.guesses.lock().suspects(peer, now);
        // A suspect gets one answer to every failure, which does not tell what names exist.
        let denial = |usual| if is_suspect { Denial::TooManyGuesses(PENALTY) } else { usual };
        if !wait.is_zero() {
            return Err(denial(Denial::TooManyGuesses(wait)));
        }
        let is_worth_a_hash = !is_suspect || accounts.by_name(name)?.is_some();
        if is_worth_a_hash && let Some(account) = accounts.authenticate(name, password)? {
            // OpenSimulator's operators bar people by a negative level, which a move keeps.
            return if account.level < 0 { Err(Denial::Suspended) } else { Ok(account) };
        }
        let mut guesses = self.guesses.lock();
        guesses.count_wrong(peer, is_worth_a_hash.then_some(name), now);
        if !is_suspect && guesses.suspects(peer, now) {
            tracing::warn!(%peer, "many wrong passwords; further ones from there are not logged");
        }
        Err(denial(Denial::Credentials))
    }

    /// The old session is mostly what a crashed viewer left, so it gives way.
    fn end_old_session(&self, agent: AgentId) -> Result<(), ServiceError> {
        let Some(old) = self.services.presence.by_agent(agent)? else { return Ok(()) };
        let reason = "You have been logged out because you logged in from somewhere else.";
        if let Some(region) = old.region
            && let Err(error) = self.simulation.close_agent(region, agent, old.id, reason)
        {
            // A stuck region must not lock someone out of all the others.
            tracing::warn!(%agent, %region, "an old session did not close: {error}");
        }
        self.services.presence.logged_out(old.id)
    }

    /// Tries each destination in turn. If all refuse, the first one's cause is the answer.
    fn admit(
        &self,
        destinations: Vec<Destination>,
        agent_for: impl Fn(&Destination) -> NewAgent,
    ) -> Result<(RegionInfo, NewAgent), Denial> {
        let mut first_denial = None;
        for destination in destinations {
            let agent = agent_for(&destination);
            let region = destination.region;
            // Reported now, so that a later login finds even an agent who never arrived.
            self.services.presence.report(agent.session, region.id)?;
            match self.simulation.create_agent(region.id, agent.clone()) {
                Ok(()) => return Ok((region, agent)),
                Err(refusal) => first_denial
                    .get_or_insert(Denial::Refused { region: region.name, cause: refusal.0 }),
            };
        }
        Err(first_denial.unwrap_or(Denial::NoRegion))
    }
}

fn new_agent(
    account: &Account,
    session: SessionId,
    destination: &Destination,
    viewer: &str,
    Visitor { address, nearby }: Visitor,
) -> NewAgent {
    NewAgent {
        id: account.id,
        name: account.name.clone(),
        session,
        secure_session: SessionId::random(),
        // The reply carries it as a signed integer, and viewers refuse zero.
        circuit_code: CircuitCode(rand::random_range(1..=i32::MAX.cast_unsigned())),
        caps_path: CapsPath::random(),
        purpose: Purpose::Login,
        position: destination.position,
        look_at: destination.look_at,
        arrival: destination.arrival,
        viewer: viewer.to_owned(),
        address,
        nearby,
        draw_distance: None,
        children: Vec::new(),
        tick: None,
        unread: Arc::default(),
    }
}
