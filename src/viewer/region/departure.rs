//! Removing a person, for whatever reason, and leaving nothing of them behind.

use super::wire::ToViewer;
use super::{Region, Stage, Viewer};
use crate::net::{Category, Circuit, Health};
use crate::protocol::CircuitCode;
use crate::protocol::messages::{
    AgentData, DisableSimulator, KickUser, LogoutReply, kick_user, logout_reply,
};
use crate::services::{Place, ServiceResult, Services};
use crate::viewer::Session;
use crate::viewer::topics::{self, travel};
use region_format::AgentId;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// How long a last message is repeated to a viewer that does not acknowledge it.
const LINGER: Duration = Duration::from_secs(2);
/// No copy is sent this near the end, lest it reach a viewer that has been admitted again.
const LAST_COPY_MARGIN: Duration = Duration::from_millis(500);
/// A viewer waits six seconds for the answer to its logout.
const SAVE_PATIENCE: Duration = Duration::from_secs(6);
/// A viewer gives up on arriving after four minutes.
const ARRIVAL_PATIENCE: Duration = Duration::from_secs(300);

pub enum Farewell {
    /// They asked to go. The answer waits until they are saved, so they can come straight back.
    Logout,
    /// They are shown this reason.
    Kick(String),
    /// The viewer drops this region, and goes on in another.
    Disable,
}

/// A circuit that is kept only to deliver its last message.
pub(super) struct Parting {
    pub code: CircuitCode,
    pub address: SocketAddr,
    pub circuit: Circuit,
    said_farewell: bool,
    until: Instant,
}

impl Region {
    /// `saved` is called on a worker, once the grid knows where they were and that they have gone.
    pub fn remove_viewer(
        &mut self,
        agent: AgentId,
        farewell: Farewell,
        saved: impl FnOnce() + Send + 'static,
    ) {
        let holds_the_login =
            self.viewers.get(agent).is_some_and(|it| it.journey.holds_the_login());
        let farewell = match farewell {
            // A kick from any region would disconnect a viewer that is in another.
            Farewell::Kick(_) if !holds_the_login || travel::is_sent_on(self, agent) => {
                Farewell::Disable
            }
            farewell => farewell,
        };
        // A viewer may ask to log out here before it has heard that its avatar has moved on.
        let onward = self.viewers.get(agent).and_then(|it| it.journey.onward_place());
        let ends_login =
            (holds_the_login || onward.is_some()) && !matches!(farewell, Farewell::Disable);
        topics::on_departure(self, agent, ends_login);
        let Some(Viewer { session, mut circuit, address, .. }) = self.viewers.remove(agent) else {
            return;
        };
        self.simulator.sessions.close(&session);
        let region = self.local.info.id;
        let place = self.scene.remove_presence(agent).and_then(|presence| {
            let avatar = presence.avatar()?;
            Some(Place { region, position: avatar.position(), look_at: avatar.look_at() })
        });
        let code = session.circuit_code;
        let logs_out = matches!(farewell, Farewell::Logout);
        if let Farewell::Disable = farewell {
            circuit.send(Category::Urgent, &DisableSimulator {});
        } else if let Farewell::Kick(reason) = farewell {
            tracing::info!(name = session.name.to_string(), ?reason, "disconnected");
            let user_info = kick_user::UserInfo { agent_id: agent, session_id: session.id, reason };
            circuit.send(Category::Urgent, &KickUser { user_info, ..KickUser::default() });
        }
        match address {
            Some(address) => {
                let until = self.now + if logs_out { SAVE_PATIENCE } else { LINGER };
                self.parting.push(Parting {
                    code,
                    address,
                    circuit,
                    said_farewell: !logs_out,
                    until,
                });
            }
            None => self.wire.forget(code),
        }

        let (simulator, lane) = (self.simulator.clone(), session.lane.clone());
        let queued = lane.run_last(move || {
            if ends_login
                && let Err(error) =
                    record_departure(&simulator.services, &session, place.or(onward))
            {
                tracing::error!(%agent, %error, "cannot record a departure");
            }
            saved();
            if logs_out {
                let mailbox = session.region.mailbox.clone();
                let _ = mailbox.post(move |region| region.confirm_logout(&session));
            }
        });
        if let Err(error) = queued {
            tracing::error!(%agent, %error, "cannot record a departure");
        }
    }

    fn confirm_logout(&mut self, session: &Session) {
        let code = session.circuit_code;
        if let Some(parting) = self.parting.iter_mut().find(|parting| parting.code == code) {
            let reply = LogoutReply {
                agent_data: AgentData { agent_id: session.agent, session_id: session.id },
                // Viewers read the first entry whether or not there is one.
                inventory_data: vec![logout_reply::InventoryData::default()],
            };
            parting.circuit.send(Category::Urgent, &reply);
            (parting.said_farewell, parting.until) = (true, self.now + LINGER);
        }
    }

    /// Sends everyone away, and admits nobody more.
    pub fn close(&mut self, reason: &str) {
        self.closed = true;
        topics::messaging::on_close(self);
        for agent in self.viewers.agents() {
            self.remove_viewer(agent, Farewell::Kick(reason.into()), || ());
        }
        topics::friends::on_close(self);
    }

    /// Removes those who have gone silent, never arrived or cannot keep up.
    pub fn remove_lost_viewers(&mut self) {
        let verdict = |viewer: &Viewer| {
            let arriving =
                !matches!(viewer.stage, Stage::Watching(_)) && !viewer.journey.only_looks_in();
            let reason = match viewer.circuit.health(self.now) {
                Health::Silent => "The region stopped hearing from your viewer.",
                Health::Overflowed => "Your viewer could not keep up with the region.",
                Health::Alive if arriving && self.now > viewer.admitted_at + ARRIVAL_PATIENCE => {
                    "Your viewer took too long to arrive."
                }
                Health::Alive => return None,
            };
            Some((viewer.session.agent, reason))
        };
        let lost: Vec<_> = self.viewers.iter().filter_map(verdict).collect();
        for (agent, reason) in lost {
            self.remove_viewer(agent, Farewell::Kick(reason.into()), || ());
        }
    }

    pub(super) fn serve_parting(&mut self) {
        let Self { parting, wire, now, .. } = self;
        parting.retain_mut(|parting| {
            let out = &mut ToViewer::new(&**wire, parting.address);
            if *now + LAST_COPY_MARGIN < parting.until {
                parting.circuit.flush(*now, out);
            }
            parting.circuit.flush_acks(out);
            let over =
                *now >= parting.until || parting.said_farewell && parting.circuit.is_drained();
            if over {
                wire.forget(parting.code);
            }
            !over
        });
    }

    /// Some viewer has yet to acknowledge its last message.
    pub fn is_parting(&self) -> bool {
        !self.parting.is_empty()
    }

    pub fn is_parting_with(&self, code: CircuitCode) -> bool {
        self.parting.iter().any(|parting| parting.code == code)
    }

    /// A person's circuit code is the same each time that they come.
    pub(super) fn end_parting_of(&mut self, code: CircuitCode) {
        if self.parting.extract_if(.., |parting| parting.code == code).count() > 0 {
            self.wire.forget(code);
        }
    }

    /// A new circuit from this address would take an old one's packets for its own.
    pub(super) fn end_parting_with(&mut self, address: SocketAddr) {
        for old in self.parting.extract_if(.., |parting| parting.address == address) {
            self.wire.forget(old.code);
        }
    }
}

fn record_departure(
    services: &Services,
    session: &Session,
    place: Option<Place>,
) -> ServiceResult<()> {
    let placed = place.map_or(Ok(()), |place| services.grid_users.logged_out(session.agent, place));
    services.presence.logged_out(session.id).and(placed)
}
