//! The event queue: messages that reach a viewer as answers to a long poll.

use crate::net::http::{Responder, Response};
use crate::protocol::llsd::{Llsd, llsd_map};
use parking_lot::Mutex;
use std::time::Duration;

/// A viewer counts an empty answer within 10 s as an error, and gives up by itself at 60 s.
const HOLD: Duration = Duration::from_secs(25);
/// Events that may wait for a viewer that is not polling. Later ones are dropped.
const MAX_WAITING: usize = 512;

#[derive(Default)]
pub struct EventQueue(Mutex<State>);

#[derive(Default)]
struct State {
    waiting: Vec<Llsd>,
    /// The events of the last answer, until a poll shows that it arrived.
    unconfirmed: Vec<Llsd>,
    last_id: i32,
    poll: Option<Responder>,
    closed: bool,
}

impl EventQueue {
    pub fn push(&self, message: &str, body: Llsd) {
        let mut state = self.0.lock();
        if state.waiting.len() < MAX_WAITING {
            state.waiting.push(llsd_map! { "message" => message, "body" => body });
            state.answer();
            if state.waiting.len() == MAX_WAITING {
                tracing::warn!(
                    "a viewer is not polling its event queue, so later events are dropped"
                );
            }
        }
    }

    /// `ack` is the id of the last answer that the viewer received, or 0.
    pub fn poll(&self, ack: i32, responder: Responder) {
        let mut state = self.0.lock();
        if state.closed {
            return responder.respond(Response::new(404));
        }
        if ack == state.last_id {
            state.unconfirmed.clear();
        }
        responder.park(HOLD, nothing_to_say());
        if let Some(abandoned) = state.poll.replace(responder) {
            abandoned.respond(nothing_to_say());
        }
        state.answer();
    }

    /// Takes back the events of these names that the viewer is not known to have.
    pub fn withdraw(&self, messages: &[&str]) {
        let State { waiting, unconfirmed, .. } = &mut *self.0.lock();
        for events in [waiting, unconfirmed] {
            events.retain(|event| !messages.contains(&event["message"].as_str()));
        }
    }

    /// Ends the viewer's polling for good.
    pub fn close(&self) {
        let closed = State { closed: true, ..State::default() };
        if let Some(poll) = std::mem::replace(&mut *self.0.lock(), closed).poll {
            poll.respond(Response::new(404));
        }
    }
}

impl State {
    fn answer(&mut self) {
        let has_news = !self.unconfirmed.is_empty() || !self.waiting.is_empty();
        let Some(poll) = self.poll.take_if(|_| has_news).filter(Responder::is_open) else { return };
        if self.unconfirmed.is_empty() {
            self.last_id = self.last_id.checked_add(1).unwrap_or(1);
            self.unconfirmed = std::mem::take(&mut self.waiting);
        }
        let batch = llsd_map! { "id" => self.last_id, "events" => self.unconfirmed.clone() };
        poll.respond(super::llsd_response(&batch));
    }
}

fn nothing_to_say() -> Response {
    Response::new(502)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crossbeam::channel::Receiver;

    fn poll(queue: &EventQueue, ack: i32) -> Receiver<Response> {
        let (responder, answer) = Responder::detached();
        queue.poll(ack, responder);
        answer
    }

    fn batch(answer: &Receiver<Response>) -> (i32, Vec<String>) {
        let batch = Llsd::from_xml(&answer.try_recv().unwrap().body).unwrap();
        let names = batch["events"].as_array().iter().map(|event| event["message"].to_text());
        (batch["id"].as_i32(), names.collect())
    }

    #[test]
    fn v20_a_poll_is_answered_as_soon_as_there_is_an_event() {
        let queue = EventQueue::default();
        let answer = poll(&queue, 0);
        assert!(answer.is_empty());
        queue.push("First", Llsd::Undef);
        assert_eq!(batch(&answer).1, ["First"]);
    }

    #[test]
    fn v23_a_batch_is_repeated_only_if_the_ack_shows_it_was_missed() {
        let queue = EventQueue::default();
        queue.push("First", Llsd::Undef);
        let first = batch(&poll(&queue, 0));
        queue.push("Second", Llsd::Undef);
        assert_eq!(batch(&poll(&queue, 0)), first);
        let second = batch(&poll(&queue, first.0));
        assert_eq!(second.1, ["Second"]);
        assert!(poll(&queue, second.0).is_empty());
    }

    #[test]
    fn v22_only_a_closed_queue_answers_404() {
        let queue = EventQueue::default();
        let (abandoned, held) = (poll(&queue, 0), poll(&queue, 0));
        queue.close();
        let statuses =
            [abandoned, held, poll(&queue, 0)].map(|answer| answer.recv().unwrap().status);
        assert_eq!(statuses, [502, 404, 404]);
    }
}
