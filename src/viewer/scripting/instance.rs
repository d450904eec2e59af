//! One script in one prim.

use super::ScriptId;
use super::kept::Keeping;
use super::weighing::Weights;
use crate::scene::{PrimPlace, Scene};
use crate::script::{Event, Script};
use crate::viewer::allowance::Allowance;
use region_format::{AgentId, AssetId, ItemId, LocalId};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Events that may wait for a script that is being compiled, or is in the middle of its turn.
const MAX_HELD: usize = 256;
/// Nothing is planned further ahead.
pub const LONGEST_WAIT: Duration = Duration::from_secs(10 * 365 * 86_400);

pub struct Instance {
    pub own: Own,
    pub body: Body,
    pub activity: Activity,
    pub asset: AssetId,
    /// As the script last knew it.
    pub owner: AgentId,
    /// The box in the viewer's editor.
    pub is_running: bool,
    /// Its land, or a border that it is crossing, keeps it from running.
    pub is_parked: bool,
    /// It has been told that its object is coming off.
    pub is_detached: bool,
    /// It has run since its state was put in its item.
    pub is_dirty: bool,
    /// Counts resets, so that an answer to an earlier life is dropped.
    pub life: u32,
    pub held: Vec<Event>,
    /// Its entry in the agenda.
    pub due: Option<Instant>,
    pub cost: Cost,
    pub weights: Weights,
}

pub enum Body {
    Loading,
    /// Its source could not be fetched, and is asked for again at that time on its clock.
    Unavailable(Duration),
    /// Its source is missing, or does not compile.
    Broken,
    Ready(Script),
    /// It is having its turn at the region.
    Lent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    Queued,
    /// Until that time on its clock.
    Asleep(Duration),
    /// For a worker's answer.
    Waiting,
}

/// What library functions may change of the script that calls them, even in parallel.
pub struct Own {
    pub id: ScriptId,
    pub prim: LocalId,
    pub item: ItemId,
    pub start_parameter: i32,
    pub kept: Keeping,
    /// By the library's name for each, when on the script's clock it rings.
    pub alarms: BTreeMap<&'static str, Duration>,
    /// It holds something that a restart takes, so its region is to wake then and tell it.
    pub awaits_region_start: bool,
    pub(super) place: PrimPlace,
    /// The script's clock showed that at that moment. It stands still outside an awake region.
    pub(super) clock: (Duration, Instant),
    /// For the debug channel, once the region can be changed again.
    pub(super) warning: Option<String>,
    pub(super) allowances: Vec<(&'static str, Allowance)>,
}

impl Own {
    pub fn new(id: ScriptId, prim: LocalId, item: ItemId, place: PrimPlace, now: Instant) -> Self {
        let (kept, alarms, warning, allowances, awaits_region_start) = Default::default();
        let (start_parameter, clock) = (0, (Duration::ZERO, now));
        Self {
            id,
            prim,
            item,
            start_parameter,
            kept,
            alarms,
            awaits_region_start,
            place,
            clock,
            warning,
            allowances,
        }
    }

    /// How long the script has run since it was last reset.
    pub fn clock(&self, now: Instant) -> Duration {
        self.clock.0 + now.saturating_duration_since(self.clock.1)
    }

    pub(super) fn moment(&self, time: Duration) -> Instant {
        self.clock.1 + time.saturating_sub(self.clock.0).min(LONGEST_WAIT)
    }

    /// Where its prim is, even if that has been linked or unlinked in this frame.
    pub fn place(&self, scene: &Scene) -> Option<PrimPlace> {
        let holds = scene.objects().prim(self.place).is_some_and(|it| it.local_id == self.prim);
        if holds { Some(self.place) } else { scene.objects().find_local(self.prim) }
    }
}

impl Instance {
    pub fn new(own: Own, asset: AssetId, owner: AgentId, is_running: bool) -> Self {
        Self {
            cost: Cost { seconds: 0.0, at: own.clock.1 },
            own,
            body: Body::Loading,
            activity: Activity::Idle,
            asset,
            owner,
            is_running,
            is_parked: false,
            is_detached: false,
            is_dirty: false,
            life: 0,
            held: Vec::new(),
            due: None,
            weights: Weights::default(),
        }
    }

    pub fn machine(&self) -> Option<&Script> {
        if let Body::Ready(machine) = &self.body { Some(machine) } else { None }
    }

    pub fn machine_mut(&mut self) -> Option<&mut Script> {
        if let Body::Ready(machine) = &mut self.body { Some(machine) } else { None }
    }

    pub fn handles(&self, event: &str) -> bool {
        self.is_running && self.machine().is_some_and(|machine| machine.handles(event))
    }

    pub fn post(&mut self, event: Event) {
        match &mut self.body {
            Body::Ready(machine) => self.is_dirty |= machine.post(event),
            Body::Broken => {}
            _ if self.held.len() < MAX_HELD => self.held.push(event),
            _ => {}
        }
    }

    /// Gives it its machine, and that the events that came meanwhile.
    pub fn embody(&mut self, machine: Script) {
        self.body = Body::Ready(machine);
        std::mem::take(&mut self.held).into_iter().for_each(|event| self.post(event));
    }

    /// When it next wants attention, on its own clock.
    pub fn next_alarm(&self) -> Option<Duration> {
        match (&self.body, self.activity) {
            (Body::Unavailable(retry), _) => Some(*retry),
            (Body::Ready(machine), _) if machine.failure().is_some() => None,
            _ if !self.is_running || self.is_parked => None,
            // Timers ring during a sleep too, but their events would only wait.
            (_, Activity::Asleep(until)) => Some(until),
            _ => self.own.alarms.values().min().copied(),
        }
    }
}

/// Real time spent, of which the past fades.
pub struct Cost {
    seconds: f32,
    at: Instant,
}

impl Cost {
    const MEMORY_SECONDS: f32 = 30.0;

    fn faded(&self, now: Instant) -> f32 {
        let since = now.saturating_duration_since(self.at).as_secs_f32();
        self.seconds * (-since / Self::MEMORY_SECONDS).exp()
    }

    pub fn add(&mut self, now: Instant, spent: Duration) {
        *self = Self { seconds: self.faded(now) + spent.as_secs_f32(), at: now };
    }

    pub fn ms_per_second(&self, now: Instant) -> f32 {
        self.faded(now) * 1000.0 / Self::MEMORY_SECONDS
    }
}
