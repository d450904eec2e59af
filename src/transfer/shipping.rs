//! One object's way from this region to another.
//!
//! It is sent only once the record of that is on disk, and from then on the same call is repeated
//! until the destination says yes or no. So it ends up in exactly one region, unless the
//! destination stays silent, when a possible duplicate is chosen over a loss.

use crate::services::{CallError, Outcome};
use std::time::{Duration, Instant};

/// For the disk, and for the destination's word on each rider, for which it may have to wake.
const PREPARING_PATIENCE: Duration = Duration::from_secs(30);
/// A little over OpenSimulator's time-out for the call.
const ANSWER_PATIENCE: Duration = Duration::from_secs(45);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
pub const LONGEST_SILENCE: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Preparing { awaited: usize },
    Sent,
    Pausing,
    Delivered,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// The record is on disk, or one rider may come.
    Cleared,
    /// A rider may not come.
    Barred(CallError),
    /// The outcome of any `Send`, not always the last.
    Answered(Outcome),
    Time,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// CreateObject.
    Send,
    /// The destination has it: its riders follow, and then it goes from here.
    Follow,
    /// It stays. `in_doubt` if some call may have got there without an answer.
    PutBack { cause: CallError, in_doubt: bool },
}

pub struct Voyage {
    state: State,
    deadline: Instant,
    pause: Duration,
    /// Since when a call may have been carried out without our knowing.
    in_doubt_since: Option<Instant>,
}

impl Voyage {
    pub fn new(now: Instant, riders: usize) -> Self {
        Self {
            state: State::Preparing { awaited: 1 + riders },
            deadline: now + PREPARING_PATIENCE,
            pause: FIRST_PAUSE,
            in_doubt_since: None,
        }
    }

    /// For a record that was found on disk.
    pub fn resumed(now: Instant) -> Self {
        let mut voyage = Self::new(now, 0);
        voyage.doubt(now);
        voyage
    }

    pub fn may_have_arrived(&self) -> bool {
        !matches!(self.state, State::Preparing { .. })
    }

    pub fn is_delivered(&self) -> bool {
        self.state == State::Delivered
    }

    pub fn step(&mut self, now: Instant, event: Event) -> Option<Action> {
        use State::*;
        let is_late = now >= self.deadline;
        let silence = self.in_doubt_since.map(|since| now.saturating_duration_since(since));
        let put_back = |cause| Some(Action::PutBack { cause, in_doubt: silence.is_some() });
        let timed_out = || put_back(CallError::Unanswered("the time ran out".into()));
        match (self.state, event) {
            (Preparing { awaited: 1 }, Event::Cleared) => self.send(now),
            (Preparing { awaited }, Event::Cleared) => {
                self.state = Preparing { awaited: awaited - 1 };
                None
            }
            (Preparing { .. }, Event::Barred(cause)) => put_back(cause),
            (Preparing { .. }, Event::Time) if is_late => timed_out(),

            (Sent | Pausing, Event::Answered(Ok(_))) => {
                self.state = Delivered;
                Some(Action::Follow)
            }
            (Sent | Pausing, Event::Answered(Err(cause @ CallError::Refused(_)))) => {
                put_back(cause)
            }
            (Sent, Event::Answered(Err(cause @ CallError::Undelivered(_))))
                if silence.is_none() =>
            {
                put_back(cause)
            }
            (Sent, Event::Answered(Err(_))) => self.doubt(now),
            (Sent, Event::Time) if is_late => self.doubt(now),
            (Pausing, Event::Time) if silence >= Some(LONGEST_SILENCE) => timed_out(),
            (Pausing, Event::Time) if is_late => self.send(now),
            _ => None,
        }
    }

    fn send(&mut self, now: Instant) -> Option<Action> {
        (self.state, self.deadline) = (State::Sent, now + ANSWER_PATIENCE);
        Some(Action::Send)
    }

    fn doubt(&mut self, now: Instant) -> Option<Action> {
        self.in_doubt_since.get_or_insert(now);
        (self.state, self.deadline) = (State::Pausing, now + self.pause);
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        None
    }
}
