//! One avatar's way from this region to another.
//!
//! The avatar stays here until there is proof that it has arrived there, so a failure at any step
//! leaves it where it was. The destination takes it only within a window that ends before this
//! region gives up, so it is never in both for long.

use crate::services::{Answer, CallError, Outcome, Version};
use crate::settings::TravelSettings;
use std::time::{Duration, Instant};

/// How long a destination holds an avatar's state for a viewer that has not come.
pub const TELEPORT_WINDOW: Duration = Duration::from_secs(25);
pub const CROSSING_WINDOW: Duration = Duration::from_secs(10);
const WINDOW_MARGIN: Duration = Duration::from_secs(5);
/// OpenSimulator's time-out for these calls.
const CALL_PATIENCE: Duration = Duration::from_secs(30);
/// Without news from the destination, the grid is asked this often where the person is.
const CHECK_GAP: Duration = Duration::from_secs(1);
const RELEASE_PATIENCE: Duration = Duration::from_secs(15);
/// A viewer that loses its old region before it has settled in the new one disconnects.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Teleport,
    Crossing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Asking,
    Preparing,
    /// The avatar's state is on its way, and the viewer has not been sent on.
    Handing,
    /// The viewer has been sent on, and there is no way back but failure.
    Transferring {
        accepted: bool,
        check_at: Option<Instant>,
    },
    /// The avatar is there. The agent here waits to be released.
    Received,
    CleaningUp,
    /// These two wait for the call that is under way, so as to undo it.
    Cancelling,
    Aborting,
    Over,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// The outcome of the last `Ask`, `Prepare` or `Hand`.
    Answered(Outcome),
    Released,
    /// Another region has acted as the person's own.
    SeenElsewhere,
    /// The answer to `Check`.
    Found(Whereabouts),
    Cancel,
    /// The person has logged out or been disconnected here.
    Gone,
    Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    Here,
    Elsewhere,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// QueryAccess.
    Ask,
    /// CreateAgent.
    Prepare,
    /// CreateAgent with a new seed, since the destination may have lost the child agent.
    PrepareAnew,
    /// Has the viewer open a circuit to the destination, unless it has one.
    Introduce,
    /// UpdateAgent.
    Hand,
    /// TeleportFinish or CrossedRegion.
    Direct,
    /// Asks the grid where the person is.
    Check,
    /// Makes the agent here a child.
    Leave,
    /// Removes the agent here.
    Close,
    /// Closes the agent at the destination.
    Withdraw,
    /// The person's part is over, though the transfer may have some clearing up left.
    End(Ending),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Moved,
    Refused(String),
    Failed(String),
    Cancelled,
    Aborted,
}

pub struct Transfer {
    pub kind: Kind,
    pub version: Version,
    /// The destination had a child agent when it agreed.
    pub had_child: bool,
    /// This region keeps no child agent afterwards.
    pub closes: bool,
    waits_for_arrival: bool,
    is_released: bool,
    /// What the grid said last.
    whereabouts: Whereabouts,
    state: State,
    deadline: Instant,
}

impl Transfer {
    /// Its first action is `Ask`.
    pub fn new(now: Instant, kind: Kind, closes: bool, rules: &TravelSettings) -> Self {
        Self {
            kind,
            version: Version::NEWEST,
            had_child: false,
            closes,
            waits_for_arrival: rules.wait_for_callback,
            is_released: false,
            whereabouts: Whereabouts::Unknown,
            state: State::Asking,
            deadline: now + CALL_PATIENCE,
        }
    }

    pub fn is_over(&self) -> bool {
        self.state == State::Over
    }

    /// The viewer has been sent on, and the avatar is still here.
    pub fn is_directed(&self) -> bool {
        matches!(self.state, State::Transferring { .. })
    }

    /// The destination has been given the avatar's state, and the avatar is still here.
    pub fn is_handed_over(&self) -> bool {
        self.state == State::Handing || self.is_directed()
    }

    /// The viewer is sent on first, and the answer to `Hand` waits for it.
    pub fn answer_proves_arrival(&self) -> bool {
        self.kind == Kind::Teleport && self.version >= Version::WAITS_FOR_ROOT
    }

    pub fn step(&mut self, now: Instant, event: Event) -> Vec<Action> {
        use State::*;
        let is_late = now >= self.deadline;
        match (self.state, event) {
            (Asking | Preparing | Handing, Event::Time) if is_late => {
                self.fail(CallError::Unanswered("the time ran out".into()))
            }
            (Preparing, Event::Answered(Err(CallError::Refused(_)))) if self.had_child => {
                self.had_child = false;
                vec![Action::PrepareAnew]
            }
            (Asking | Preparing | Handing, Event::Answered(Err(error))) => self.fail(error),
            (Asking, Event::Answered(Ok(answer))) => self.admitted(now, answer),
            (Preparing, Event::Answered(Ok(_))) if self.answer_proves_arrival() => {
                self.direct(now, false);
                vec![Action::Direct, Action::Hand]
            }
            (Preparing, Event::Answered(Ok(_))) => {
                self.wait(now, Handing, CALL_PATIENCE);
                vec![Action::Introduce, Action::Hand]
            }
            (Handing, Event::Answered(Ok(_))) => {
                self.direct(now, true);
                let gone = if self.waits_for_arrival { Vec::new() } else { self.arrived(now) };
                [vec![Action::Direct], gone].concat()
            }

            (Asking, Event::Cancel) if self.kind == Kind::Teleport => self.end(Ending::Cancelled),
            (Asking, Event::Gone) => self.end(Ending::Aborted),
            (Preparing | Handing, Event::Cancel) if self.kind == Kind::Teleport => {
                self.state = Cancelling;
                vec![Action::End(Ending::Cancelled)]
            }
            (Preparing | Handing, Event::Gone) => {
                self.state = Aborting;
                vec![Action::End(Ending::Aborted)]
            }
            (Cancelling | Aborting, Event::Answered(_)) => self.finish(vec![Action::Withdraw]),
            (Cancelling | Aborting, Event::Time) if is_late => self.finish(vec![Action::Withdraw]),

            (Transferring { accepted, check_at }, event) => {
                self.transferring(now, accepted, check_at, event)
            }

            (Received, Event::Released) => {
                self.wait(now, CleaningUp, SETTLING);
                Vec::new()
            }
            (Received | CleaningUp, Event::Time) if is_late => self.finish(vec![Action::Close]),
            (Received | CleaningUp, Event::Gone) => self.finish(Vec::new()),
            _ => Vec::new(),
        }
    }

    fn admitted(&mut self, now: Instant, answer: Answer) -> Vec<Action> {
        if let Answer::Access(agreed) = answer {
            self.version = agreed.outbound;
        }
        let is_ready = self.kind == Kind::Crossing && self.had_child;
        self.wait(now, if is_ready { State::Handing } else { State::Preparing }, CALL_PATIENCE);
        vec![if is_ready { Action::Hand } else { Action::Prepare }]
    }

    fn direct(&mut self, now: Instant, accepted: bool) {
        let window = if self.kind == Kind::Teleport { TELEPORT_WINDOW } else { CROSSING_WINDOW };
        let state = State::Transferring { accepted, check_at: Some(now + CHECK_GAP) };
        self.wait(now, state, window + WINDOW_MARGIN);
    }

    fn transferring(
        &mut self,
        now: Instant,
        accepted: bool,
        check_at: Option<Instant>,
        event: Event,
    ) -> Vec<Action> {
        self.is_released |= matches!(event, Event::Released);
        match event {
            Event::Answered(Ok(_))
            | Event::Released
            | Event::SeenElsewhere
            | Event::Found(Whereabouts::Elsewhere) => self.arrived(now),
            // It may be only the answer that was lost.
            Event::Answered(Err(CallError::Unanswered(_))) | Event::Cancel => Vec::new(),
            Event::Answered(Err(error)) => self.fail(error),
            Event::Gone => self.finish(vec![Action::Withdraw, Action::End(Ending::Aborted)]),
            Event::Found(whereabouts) => {
                self.whereabouts = whereabouts;
                self.state = State::Transferring { accepted, check_at: Some(now + CHECK_GAP) };
                Vec::new()
            }
            // With no word from the grid either, a destination that said yes is believed.
            Event::Time if now >= self.deadline => match self.whereabouts {
                Whereabouts::Unknown if accepted => self.arrived(now),
                _ => self.fail(CallError::Unanswered("your viewer did not get there".into())),
            },
            Event::Time if check_at.is_some_and(|due| due <= now) => {
                self.state = State::Transferring { accepted, check_at: None };
                vec![Action::Check]
            }
            Event::Time => Vec::new(),
        }
    }

    fn arrived(&mut self, now: Instant) -> Vec<Action> {
        match self.closes {
            false => self.state = State::Over,
            true if self.is_released
                || !(self.waits_for_arrival || self.answer_proves_arrival()) =>
            {
                self.wait(now, State::CleaningUp, SETTLING);
            }
            true => self.wait(now, State::Received, RELEASE_PATIENCE),
        }
        vec![Action::Leave, Action::End(Ending::Moved)]
    }

    fn fail(&mut self, error: CallError) -> Vec<Action> {
        let is_in_doubt = matches!(error, CallError::Unanswered(_));
        let is_admission = matches!(self.state, State::Asking | State::Preparing);
        let has_agent = !is_admission || self.state == State::Preparing && is_in_doubt;
        let ending = match error {
            CallError::Refused(reason) if is_admission => Ending::Refused(reason),
            error => Ending::Failed(error.to_string()),
        };
        let withdrawal = has_agent.then_some(Action::Withdraw);
        self.finish(withdrawal.into_iter().chain([Action::End(ending)]).collect())
    }

    fn wait(&mut self, now: Instant, state: State, patience: Duration) {
        (self.state, self.deadline) = (state, now + patience);
    }

    fn end(&mut self, ending: Ending) -> Vec<Action> {
        self.finish(vec![Action::End(ending)])
    }

    fn finish(&mut self, actions: Vec<Action>) -> Vec<Action> {
        self.state = State::Over;
        actions
    }
}
