//! Deciding who may come, and making ready for them.

use super::{Farewell, Region, Viewer};
use crate::scene::{Presence, Role, Standing};
use crate::services::{Arrival, NewAgent, Refusal, Services};
use crate::viewer::Session;
use glam::Vec3;
use std::sync::Arc;

/// Until the viewer tells its own.
const FIRST_DRAW_DISTANCE: f32 = 64.0;
/// How far inside the border a newcomer is put.
const EDGE_METRES: f32 = 0.5;

/// What the services know of a person whom a region is asked to admit. It is gathered on a worker
/// beforehand, since the region cannot wait for it.
#[derive(Default)]
pub struct Papers {
    /// The grid knows of no such login.
    pub session_is_stale: bool,
    pub standing: Standing,
}

impl Papers {
    pub fn gather(services: &Services, agent: &NewAgent) -> Result<Self, Refusal> {
        let session = services.presence.by_session(agent.session)?;
        let account_level = services.accounts.by_id(agent.id)?.map_or(0, |account| account.level);
        Ok(Self {
            standing: Standing { account_level, ..Standing::default() },
            // A session is no good for another agent.
            session_is_stale: session.is_none_or(|session| session.agent != agent.id),
        })
    }
}

impl Region {
    /// From now on the agent's circuit code and capabilities are honoured. They are a child
    /// until their viewer completes its movement.
    pub fn admit(&mut self, agent: NewAgent, papers: Papers) -> Result<(), Refusal> {
        let name = self.local.info.name.clone();
        if self.closed || !self.simulator.logins_are_open() {
            return Err(Refusal(format!("{name} is not taking logins just now.")));
        }
        let reason = "You have logged in from another place.";
        self.remove_viewer(agent.id, Farewell::Kick(reason.into()), || ());
        let position = self.place_of_arrival(&agent);
        let full = self.scene.presences.count() >= self.local.max_agents as usize;
        if full && !self.scene.manages_estate(agent.id) {
            return Err(Refusal(format!("{name} is full.")));
        }
        if papers.session_is_stale {
            return Err(Refusal("Your session has ended. Please log in again.".into()));
        }
        if self.viewers.on_circuit(agent.circuit_code).is_some() {
            return Err(Refusal("Your circuit code is in use. Please log in again.".into()));
        }

        let session = Arc::new(Session::new(&agent, self.local.clone(), &self.simulator.workers));
        self.scene.add_presence(Presence {
            agent: agent.id,
            first_name: agent.name.first().into(),
            last_name: agent.name.last().into(),
            standing: papers.standing,
            camera: position,
            draw_distance: FIRST_DRAW_DISTANCE.min(self.simulator.settings.max_draw_distance),
            tracking: None,
            role: Role::Child { position, look_at: agent.look_at },
        });
        self.simulator.sessions.open(session.clone());
        self.wire.expect(agent.circuit_code, agent.session, agent.id);
        self.viewers.insert(Viewer::new(session, self.now));
        Ok(())
    }

    fn place_of_arrival(&self, agent: &NewAgent) -> Vec3 {
        let landing = self.local.default_landing.filter(|_| agent.arrival == Arrival::Default);
        let wanted = landing.unwrap_or(agent.position);
        let far_edge = self.scene.size().metres() as f32 - EDGE_METRES;
        let inside = |metres: f32| metres.clamp(EDGE_METRES, far_edge);
        Vec3::new(inside(wanted.x), inside(wanted.y), wanted.z)
    }
}
