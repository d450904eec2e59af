//! Deciding who may come, and making ready for them.

use super::{Farewell, Region, Viewer};
use crate::scene::{Presence, Role, Standing};
use crate::services::RegionInfo;
use crate::services::{Appearance, Arrival, NewAgent, Preferences, Refusal, Services};
use crate::viewer::Session;
use crate::viewer::topics::{appearance, estate, groups};
use glam::Vec3;
use region_format::AgentId;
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
    pub appearance: Option<Appearance>,
    pub preferences: Preferences,
}

impl Papers {
    pub fn gather(
        services: &Services,
        agent: &NewAgent,
        region: &RegionInfo,
    ) -> Result<Self, Refusal> {
        services.authorization.iter().try_for_each(|it| it.check(agent.id, &agent.name, region))?;
        let session = services.presence.by_session(agent.session)?;
        let account_level = services.accounts.by_id(agent.id)?.map_or(0, |account| account.level);
        let mut standing = Standing { account_level, ..Standing::default() };
        groups::count_in(&mut standing, &services.groups.memberships(agent.id)?);
        Ok(Self {
            appearance: services.avatars.appearance(agent.id)?,
            preferences: services.preferences.get(agent.id)?,
            standing,
            // A session is no good for another agent.
            session_is_stale: session.is_none_or(|session| session.agent != agent.id),
        })
    }
}

impl Region {
    /// From now on the agent's circuit code and capabilities are honoured. They are a child
    /// until their viewer completes its movement.
    pub fn admit(&mut self, agent: NewAgent, papers: Papers) -> Result<(), Refusal> {
        estate::adopt(self);
        let (position, look_at) = self.examine(&agent, &papers)?;
        // Only now, so that a newcomer who is refused costs nobody their place.
        let reason = "You have logged in from another place.";
        self.remove_viewer(agent.id, Farewell::Kick(reason.into()), || ());

        let session = Arc::new(Session::new(&agent, self.local.clone(), &self.simulator.workers));
        self.scene.add_presence(Presence {
            agent: agent.id,
            first_name: agent.name.first().into(),
            last_name: agent.name.last().into(),
            standing: papers.standing,
            camera: position,
            draw_distance: FIRST_DRAW_DISTANCE.min(self.simulator.settings.max_draw_distance),
            tracking: None,
            look: Arc::default(),
            role: Role::Child { position, look_at },
        });
        self.simulator.sessions.open(session.clone());
        self.wire.expect(agent.circuit_code, agent.session, agent.id);
        self.viewers.insert(Viewer::new(session, self.now));
        appearance::restore(self, agent.id, papers.appearance, papers.preferences);
        Ok(())
    }

    /// How many people the region admits. Those who run it come even when it is full.
    pub fn agent_limit(&self) -> u32 {
        match self.scene.settings().agent_limit {
            0 => self.local.max_agents,
            chosen => chosen.min(self.local.max_agents),
        }
    }

    /// OpenSimulator's checks, in its order. Gives where they arrive, and which way they face.
    fn examine(&mut self, agent: &NewAgent, papers: &Papers) -> Result<(Vec3, Vec3), Refusal> {
        let code_is_taken = self.viewers.on_circuit(agent.circuit_code).is_some();
        let (name, standing) = (&self.local.info.name, &papers.standing);
        if self.closed || !self.simulator.logins_are_open() {
            return Err(Refusal(format!("{name} is not taking logins just now.")));
        }
        if !self.simulator.settings.allows_viewer(&agent.viewer) {
            return Err(Refusal(format!("{name} does not allow the viewer that you are using.")));
        }
        // An earlier presence gives way. Ending it ends its session, which so must be another.
        let earlier = self.session(agent.id).ok();
        if earlier.is_some_and(|earlier| earlier.id == agent.session) {
            return Err(Refusal(format!("You are already in {name}.")));
        }
        let landing = self.local.default_landing.filter(|_| agent.arrival == Arrival::Default);
        let wanted = self.within_borders(landing.unwrap_or(agent.position));
        let others = self.scene.presences.count().saturating_sub(earlier.is_some().into());
        if others >= self.agent_limit() as usize && !self.scene.goes_anywhere(agent.id, standing) {
            return Err(Refusal(format!("{name} is full.")));
        }
        let (position, facing) = self.route(agent.id, standing, agent.arrival, wanted)?;
        if papers.session_is_stale {
            return Err(Refusal("Your session has ended. Please log in again.".into()));
        }
        let access = self.scene.check_estate_access(agent.id, standing);
        access.map_err(|exclusion| Refusal(exclusion.to_string()))?;
        if code_is_taken {
            return Err(Refusal("Your circuit code is in use. Please log in again.".into()));
        }
        Ok((position, facing.unwrap_or(agent.look_at)))
    }

    /// By the telehub if there is one, and otherwise by the parcels' own rules. Gives the place, and
    /// the way to face if a landing point says so.
    pub fn route(
        &self,
        agent: AgentId,
        standing: &Standing,
        arrival: Arrival,
        wanted: Vec3,
    ) -> Result<(Vec3, Option<Vec3>), Refusal> {
        let (scene, name) = (&self.scene, &self.local.info.name);
        let landings = scene.telehub_landings();
        if !landings.is_empty() && !scene.goes_anywhere(agent, standing) {
            let is_open = |at: &Vec3| scene.barrier_at(agent, standing, *at).is_none();
            let nearer = |a: &Vec3, b: &Vec3| a.distance(wanted).total_cmp(&b.distance(wanted));
            let nearest = landings.into_iter().filter(is_open).min_by(nearer).ok_or_else(|| {
                Refusal(format!("The land at the telehub of {name} is closed to you."))
            })?;
            return Ok((self.within_borders(nearest), None));
        }
        let allowed = |at| {
            let place = scene.nearest_allowed(agent, standing, at);
            place.ok_or_else(|| Refusal(format!("Every parcel of {name} is closed to you.")))
        };
        let place = allowed(wanted)?;
        // Those who come back to where they were, or go home, are not sent to a landing point.
        let is_visit = matches!(arrival, Arrival::Chosen | Arrival::Default);
        match scene.landing_point(agent, standing, place).filter(|_| is_visit) {
            Some((point, facing)) => Ok((allowed(self.within_borders(point))?, facing)),
            None => Ok((place, None)),
        }
    }

    pub fn within_borders(&self, position: Vec3) -> Vec3 {
        let side = self.scene.size().metres() as f32;
        let wanted = if position.is_finite() { position } else { Vec3::new(side, side, 0.0) / 2.0 };
        let inside = |metres: f32| metres.clamp(EDGE_METRES, side - EDGE_METRES);
        Vec3::new(inside(wanted.x), inside(wanted.y), wanted.z)
    }
}
