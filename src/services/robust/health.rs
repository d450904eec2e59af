//! Whether a server is worth calling, so that a dead one holds up one thread and not all.

use parking_lot::Mutex;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Health(Mutex<State>);

#[derive(Default)]
struct State {
    last_answer: Option<Instant>,
    outage: Option<Outage>,
}

struct Outage {
    cause: String,
    /// `None` while one call is finding out whether it is over.
    next_try: Option<Instant>,
}

impl Health {
    /// The cause, if no call is to be made. One that is let through must report its outcome.
    pub fn admit(&self, now: Instant) -> Result<(), String> {
        let mut state = self.0.lock();
        let Some(outage) = &mut state.outage else { return Ok(()) };
        outage.next_try.take_if(|due| *due <= now).map(drop).ok_or_else(|| outage.cause.clone())
    }

    /// Whether this ends an outage.
    pub fn answered(&self, now: Instant) -> bool {
        let mut state = self.0.lock();
        state.last_answer = Some(now);
        state.outage.take().is_some()
    }

    /// Whether this begins an outage. One slow call among others that were answered does not.
    pub fn failed(&self, began: Instant, now: Instant, rest: Duration, cause: &str) -> bool {
        let mut state = self.0.lock();
        let halfway = began + (now - began) / 2;
        if state.outage.is_none() && state.last_answer.is_some_and(|answer| answer > halfway) {
            return false;
        }
        state.outage.replace(Outage { cause: cause.into(), next_try: Some(now + rest) }).is_none()
    }
}
