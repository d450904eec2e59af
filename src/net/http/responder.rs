//! The right to answer one request, from any thread and at any time.

use super::Response;
use super::share::Held;
use crossbeam::channel::{self, Receiver, Sender};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use std::task::Waker;
use std::time::{Duration, Instant};

/// A request that is neither answered nor parked by then gets 504.
pub(super) const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_PARKING: Duration = Duration::from_secs(600);

#[derive(Default)]
struct Slot {
    answer: Option<Response>,
    parked: Option<(Duration, Response)>,
    /// Unset while the handler runs, so that answering at once wakes nobody.
    waker: Option<Waker>,
}

#[derive(Debug)]
enum Target {
    Connection(Weak<Mutex<Slot>>),
    Detached(Sender<Response>),
}

/// Dropping it unanswered gives the peer a 500.
#[derive(Debug)]
pub struct Responder {
    target: Option<Target>,
    /// The request's body, which may wait in a queue for longer than its connection lasts.
    _body: Option<Held>,
}

impl Responder {
    /// For running a handler with no socket: the answer comes out of the receiver. It has no clock,
    /// so it stays open and parking does nothing.
    pub fn detached() -> (Self, Receiver<Response>) {
        let (sender, receiver) = channel::bounded(1);
        (Self { target: Some(Target::Detached(sender)), _body: None }, receiver)
    }

    /// The response is dropped if the request is no longer open.
    pub fn respond(mut self, response: Response) {
        self.answer(response);
    }

    /// Has `fallback` sent unless an answer comes within `timeout` of the request's arrival.
    /// A peer that closes its side of the connection abandons a parked request.
    pub fn park(&self, timeout: Duration, fallback: Response) {
        self.update(|slot| slot.parked = Some((timeout.min(MAX_PARKING), fallback)));
    }

    /// False once the peer has gone or the request has timed out.
    pub fn is_open(&self) -> bool {
        !matches!(&self.target, Some(Target::Connection(slot)) if slot.strong_count() == 0)
    }

    fn answer(&mut self, response: Response) {
        if let Some(Target::Detached(sender)) = &self.target {
            // Nobody listening is the same as a peer that has gone.
            sender.try_send(response).ok();
        } else {
            self.update(|slot| slot.answer = Some(response));
        }
        self.target = None;
    }

    fn update(&self, change: impl FnOnce(&mut Slot)) {
        if let Some(Target::Connection(slot)) = &self.target
            && let Some(slot) = slot.upgrade()
        {
            let mut slot = slot.lock();
            change(&mut slot);
            let waker = slot.waker.take();
            drop(slot);
            waker.into_iter().for_each(Waker::wake);
        }
    }
}

impl Drop for Responder {
    fn drop(&mut self) {
        if self.target.is_some() {
            self.answer(Response::text(500, "The request was not answered."));
        }
    }
}

/// The connection's end of a [`Responder`], which it closes when dropped.
pub(super) struct Awaited {
    slot: Arc<Mutex<Slot>>,
    arrived: Instant,
    /// As of the last poll.
    parked_for: Option<Duration>,
}

impl Awaited {
    pub fn new(now: Instant, body: Held) -> (Self, Responder) {
        let slot = Arc::default();
        let target = Some(Target::Connection(Arc::downgrade(&slot)));
        let responder = Responder { target, _body: Some(body) };
        (Self { slot, arrived: now, parked_for: None }, responder)
    }

    /// The answer, or its stand-in once time is up. Otherwise `waker` is told of the next change.
    pub fn poll(&mut self, now: Instant, waker: &Waker) -> Option<Response> {
        let mut slot = self.slot.lock();
        self.parked_for = slot.parked.as_ref().map(|(timeout, _)| *timeout);
        if slot.answer.is_none() && now < self.deadline() {
            slot.waker.get_or_insert_with(|| waker.clone());
            return None;
        }
        drop(slot);
        Some(self.settle().unwrap_or_else(|| Response::text(504, "No answer came in time.")))
    }

    /// The answer or else the fallback, without waiting any longer.
    pub fn settle(&self) -> Option<Response> {
        let mut slot = self.slot.lock();
        slot.answer.take().or_else(|| Some(slot.parked.take()?.1))
    }

    pub fn is_parked(&self) -> bool {
        self.parked_for.is_some()
    }

    pub fn deadline(&self) -> Instant {
        self.arrived + self.parked_for.unwrap_or(ANSWER_TIMEOUT)
    }
}
