//! A region while it is awake: its scene, its viewers, and what passes between them.

mod admission;
mod delivery;
mod departure;
mod durability;
mod mailbox;
mod traffic;
mod viewers;
mod wire;

pub use admission::Papers;
pub use departure::Farewell;
pub use mailbox::{Inbox, Mailbox, Unreachable};
pub use viewers::{Stage, Viewer, Viewers};
pub use wire::Wire;

use super::scripting::Scripts;
use super::topics::collision_sounds::{self, RecentSounds};
use super::topics::friends::Leavers;
use super::topics::handover::Transit;
use super::topics::messaging::Outbox;
use super::topics::returns::Overstays;
use super::topics::travel::{self, Travel};
use super::topics::{attachments, effects, stats};
use super::{Handled, LocalRegion, Session, Simulator};
use crate::interest::Catalogue;
use crate::protocol::messages::{AlertMessage, alert_message};
use crate::scene::Revision;
use crate::scene::{PhysicsSwitches, Scene};
use crate::services::{Refusal, ServiceResult, Services};
use departure::Parting;
use region_format::AgentId;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

/// Owned by the region's heartbeat, which lends it to each message handler and command in turn.
/// None of them may wait: what can wait goes through [`with_services`](Self::with_services).
pub struct Region {
    /// The time of the current turn.
    pub now: Instant,
    pub local: Arc<LocalRegion>,
    pub simulator: Arc<Simulator>,
    pub viewers: Viewers,
    pub catalogue: Catalogue,
    pub scene: Scene,
    pub land_upkeep: super::topics::parcels::Upkeep,
    pub scripts: Scripts,
    pub leavers: Leavers,
    pub outbox: Outbox,
    pub transit: Transit,
    pub travel: Travel,
    pub overstays: Overstays,
    pub countdown: Option<super::restart::Countdown>,
    /// It is about to stop, and admits nobody while its people leave.
    pub is_emptying: bool,
    /// Messages from admitted viewers that could not be read, or that named another session.
    pub malformed_messages: u64,
    pub(super) trust_checked_at: Option<Instant>,
    pub(super) recent_sounds: RecentSounds,
    pub(super) attachment_saves: attachments::SavesDue,
    pub(super) effects: effects::Gathered,
    pub(super) meter: stats::Meter,
    parting: Vec<Parting>,
    awaiting_disk: VecDeque<(Revision, mailbox::Command)>,
    closed: bool,
    wire: Arc<dyn Wire>,
}

impl Region {
    /// Encodes the whole scene, so it belongs on a worker thread.
    pub fn new(
        now: Instant,
        local: Arc<LocalRegion>,
        simulator: Arc<Simulator>,
        wire: Arc<dyn Wire>,
        mut scene: Scene,
    ) -> Self {
        scene.stated_max_prims = local.max_prims;
        let settings = &simulator.settings;
        scene.size_limits = crate::scene::building::SizeLimits {
            any: settings.min_prim_size..=settings.max_prim_size,
            physical: settings.min_physical_prim_size..=settings.max_physical_prim_size,
        };
        scene.set_physics_switches(PhysicsSwitches {
            enabled: settings.physics_enabled,
            physical_prims: settings.physical_prims,
            collidable_prims: settings.collidable_prims,
        });
        local.npcs.wake(&mut scene);
        let catalogue = Catalogue::new(&mut scene, local.info.handle, settings.interest);
        let pending = scene.handovers().keys().copied();
        let transit = Transit::resume(pending, &simulator.claims, &simulator.workers, now);
        Self {
            scripts: Scripts::new(&simulator.workers, &local),
            outbox: Outbox::new(simulator.workers.lane()),
            now,
            local,
            simulator,
            viewers: Viewers::default(),
            catalogue,
            scene,
            land_upkeep: Default::default(),
            leavers: Leavers::default(),
            transit,
            travel: Travel::default(),
            overstays: Overstays::default(),
            countdown: None,
            is_emptying: false,
            malformed_messages: 0,
            trust_checked_at: None,
            recent_sounds: RecentSounds::default(),
            attachment_saves: Default::default(),
            effects: Default::default(),
            meter: Default::default(),
            parting: Vec::new(),
            awaiting_disk: VecDeque::new(),
            closed: false,
            wire,
        }
    }

    pub fn step_physics(&mut self, seconds: f32) {
        self.scene.step_physics(seconds);
        collision_sounds::play(self);
        super::scripting::library::forces::follow_motion(self);
        travel::launch_objects(self);
    }

    /// Nobody is here, or on the way in or out.
    pub fn is_deserted(&self) -> bool {
        self.scene.presences.count() == 0
            && self.parting.is_empty()
            && self.outbox.is_empty()
            && (self.closed || self.travel.is_idle())
    }

    /// It is shutting down.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn session(&self, agent: AgentId) -> Result<&Arc<Session>, Refusal> {
        let viewer = self.viewers.get(agent);
        viewer.map(|viewer| &viewer.session).ok_or_else(|| Refusal("You have left.".into()))
    }

    /// Runs `work` on a worker, after the person's earlier requests, and then gives its result to
    /// `then` in the region, unless they have left by then. A refusal by either is shown to them.
    pub fn with_services<T: Send + 'static>(
        &self,
        agent: AgentId,
        work: impl FnOnce(&Services) -> Result<T, Refusal> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Handled + Send + 'static,
    ) -> Handled {
        let session = self.session(agent)?;
        let (id, local, simulator) = (session.id, self.local.clone(), self.simulator.clone());
        Ok(session.lane.run(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&simulator.services)))
                .unwrap_or_else(|_| Err(Refusal("A fault in the server stopped that.".into())));
            let _ = local.mailbox.post(move |region| {
                if region.session(agent).is_ok_and(|session| session.id == id) {
                    let handled = result.and_then(|value| then(region, value));
                    region.report(agent, handled);
                }
            });
        })?)
    }

    /// Like [`with_services`](Self::with_services), for a change whose success needs no answer.
    pub fn change_services(
        &self,
        agent: AgentId,
        change: impl FnOnce(&Services) -> ServiceResult<()> + Send + 'static,
    ) -> Handled {
        self.with_services(agent, |services| Ok(change(services)?), |_, ()| Ok(()))
    }

    pub fn alert(&mut self, agent: AgentId, text: impl Into<String>) {
        let alert_data = alert_message::AlertData { message: text.into() };
        self.viewers.send(agent, &AlertMessage { alert_data, ..AlertMessage::default() });
    }

    pub fn alert_everyone(&mut self, text: &str) {
        let people: Vec<_> = self.scene.presences.roots().map(|(person, _)| person.agent).collect();
        people.into_iter().for_each(|agent| self.alert(agent, text));
    }

    /// Tells a person why their request was refused, if it was.
    pub fn report(&mut self, agent: AgentId, handled: Handled) {
        if let Err(Refusal(reason)) = handled {
            self.alert(agent, reason);
        }
    }
}
