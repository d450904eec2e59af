//! Deciding who may come, and making ready for them.

use super::{Farewell, Region, Viewer};
use crate::net::Circuit;
use crate::scene::{Presence, Role, Standing};
use crate::services::{AccessQuery, Appearance, Arrival, NewAgent, Preferences, Purpose};
use crate::services::{Refusal, RegionInfo, ServiceResult, Services};
use crate::transfer::inside;
use crate::viewer::topics::travel::{self, Journey};
use crate::viewer::topics::{appearance, building, estate, groups, movement};
use crate::viewer::{Handled, Session};
use glam::Vec3;
use region_format::AgentId;
use std::sync::Arc;

/// Until the viewer tells its own.
const FIRST_DRAW_DISTANCE: f32 = 64.0;
/// As many as eight full neighbours would send.
const WATCHERS_FOR_EACH_PLACE: usize = 8;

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
    ) -> ServiceResult<Self> {
        services.authorization.iter().try_for_each(|it| it.check(agent.id, &agent.name, region))?;
        let session = services.presence.by_session(agent.session)?;
        let mut standing = Self::standing(services, agent.id)?;
        if agent.purpose == Purpose::Watch {
            // They may build across the border. Without the list they only have fewer rights.
            standing.trusted_by = building::trusted_by(services, agent.id).unwrap_or_default();
        }
        // A traveller's comes with their avatar.
        let is_login = agent.purpose == Purpose::Login;
        Ok(Self {
            appearance: if is_login { services.avatars.appearance(agent.id)? } else { None },
            preferences: services.preferences.get(agent.id)?,
            standing,
            // A session is no good for another agent.
            session_is_stale: session.is_none_or(|session| session.agent != agent.id),
        })
    }

    fn check_session(&self) -> Handled {
        let ended = || Refusal("Your session has ended. Please log in again.".into());
        (!self.session_is_stale).then_some(()).ok_or_else(ended)
    }

    pub fn standing(services: &Services, agent: AgentId) -> ServiceResult<Standing> {
        let account_level = services.accounts.by_id(agent)?.map_or(0, |account| account.level);
        let mut standing = Standing { account_level, ..Standing::default() };
        groups::count_in(&mut standing, &services.groups.memberships(agent)?);
        Ok(standing)
    }
}

impl Region {
    /// From now on the agent's circuit code and capabilities are honoured. They are a child
    /// until their viewer completes its movement.
    pub fn admit(&mut self, agent: NewAgent, papers: Papers) -> Result<(), Refusal> {
        estate::adopt(self);
        travel::check_seed(self, &agent)?;
        if self.session(agent.id).is_ok_and(|earlier| earlier.id == agent.session) {
            papers.check_session()?;
            return travel::renew(self, &agent, |region| region.examine(&agent, &papers));
        }
        let (position, look_at) = self.examine(&agent, &papers)?;
        // Only now, so that a newcomer who is refused costs nobody their place.
        let reason = "You have logged in from another place.";
        self.remove_viewer(agent.id, Farewell::Kick(reason.into()), || ());

        let session = Arc::new(Session::new(&agent, self.local.clone(), &self.simulator));
        let draw_distance = agent.draw_distance.unwrap_or_default().max(FIRST_DRAW_DISTANCE);
        self.scene.add_presence(Presence {
            agent: agent.id,
            first_name: agent.name.first().into(),
            last_name: agent.name.last().into(),
            standing: papers.standing,
            camera: position,
            draw_distance: draw_distance.min(self.simulator.settings.max_draw_distance),
            tracking: None,
            look: Arc::default(),
            role: Role::Child { position, look_at },
            npc: None,
        });
        self.simulator.sessions.open(session.clone(), agent.caps_path.clone());
        self.end_parting_of(agent.circuit_code);
        self.wire.expect(agent.circuit_code, agent.session, agent.id);
        let journey = Journey::new(self.now, &agent, (position, look_at));
        let open = if agent.purpose == Purpose::Login { Circuit::new } else { Circuit::anew };
        self.viewers.insert(Viewer::new(session, journey, open(self.now), self.now));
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
        let holder = self.viewers.on_circuit(agent.circuit_code);
        let code_is_taken = holder.is_some_and(|it| it.session.id != agent.session);
        let (name, standing) = (&self.local.info.name, &papers.standing);
        self.check_is_open()?;
        self.simulator.restrictions.check_ban(agent.id)?;
        if !self.simulator.settings.allows_viewer(&agent.viewer) {
            return Err(Refusal(format!("{name} does not allow the viewer that you are using.")));
        }
        let (position, facing) = if agent.purpose == Purpose::Watch {
            if self.scene.presences.count()
                >= self.local.max_agents as usize * (1 + WATCHERS_FOR_EACH_PLACE)
            {
                return Err(Refusal(format!("Too many people are looking into {name}.")));
            }
            (movement::within_reach(agent.position), None)
        } else {
            self.check_logins(agent.id, standing, agent.purpose == Purpose::Login)?;
            self.check_room(agent.id, standing)?;
            let landing = self.local.default_landing.filter(|_| agent.arrival == Arrival::Default);
            let wanted = self.within_borders(landing.unwrap_or(agent.position));
            self.route(agent.id, standing, agent.arrival, wanted)?
        };
        papers.check_session()?;
        self.check_estate(agent.id, standing)?;
        if code_is_taken {
            return Err(Refusal("Your circuit code is in use. Please log in again.".into()));
        }
        Ok((position, facing.unwrap_or(agent.look_at)))
    }

    /// Whether someone could come, by teleport or over the border, without admitting them.
    pub fn check_entry(&self, query: &AccessQuery, standing: &Standing) -> Handled {
        let (agent, wanted) = (query.agent, self.within_borders(query.position));
        self.check_is_open()?;
        self.simulator.restrictions.check_ban(agent)?;
        self.check_logins(agent, standing, false)?;
        self.check_room(agent, standing)?;
        self.check_estate(agent, standing)?;
        if query.by_teleport {
            return self.route(agent, standing, Arrival::Chosen, wanted).map(drop);
        }
        self.scene
            .barrier_at(agent, standing, wanted)
            .map_or(Ok(()), |it| Err(Refusal(it.to_string())))
    }

    pub fn check_is_open(&self) -> Handled {
        if self.closed || self.is_emptying || !self.simulator.logins_are_open() {
            return Err(Refusal(format!(
                "{} is not taking logins just now.",
                self.local.info.name
            )));
        }
        Ok(())
    }

    fn check_room(&self, agent: AgentId, standing: &Standing) -> Handled {
        let limit = self.agent_limit() as usize;
        let others = self
            .viewers
            .iter()
            .filter(|it| it.journey.takes_a_place() && it.session.agent != agent);
        let is_full = self.scene.presences.count() >= limit && others.count() >= limit;
        if is_full && !self.scene.goes_anywhere(agent, standing) {
            return Err(Refusal(format!("{} is full.", self.local.info.name)));
        }
        Ok(())
    }

    fn check_estate(&self, agent: AgentId, standing: &Standing) -> Handled {
        let access = self.scene.check_estate_access(agent, standing);
        access.map_err(|exclusion| Refusal(exclusion.to_string()))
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
        // Those who come back, go home or are invited are not sent to a landing point.
        let is_visit = matches!(arrival, Arrival::Chosen | Arrival::Default);
        match scene.landing_point(agent, standing, place).filter(|_| is_visit) {
            Some((point, facing)) => Ok((allowed(self.within_borders(point))?, facing)),
            None => Ok((place, None)),
        }
    }

    pub fn within_borders(&self, position: Vec3) -> Vec3 {
        inside(self.scene.size(), position)
    }
}
