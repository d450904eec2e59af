//! Messages for people who are online, but on another simulator or between two regions.
//!
//! One person's go one at a time, and so in order. Each is stored if nobody takes it in time.

use super::delivery::{Delivery, SAVED, keep};
use super::handover::{is_listening, present, show};
use crate::net::Receipt;
use crate::services::{CallError, InstantMessage, Lane, MAX_WAITING_MESSAGES, Reply};
use crate::viewer::topics::{friends, travel};
use crate::viewer::{LocalRegion, Region, Simulator, Whereabouts};
use region_format::AgentId;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The grid learns of an arrival well within this time.
const PATIENCE: Duration = Duration::from_secs(10);
const RETRY_GAP: Duration = Duration::from_millis(250);
/// Longer than a closed circuit goes on repeating what was not acknowledged.
const LAST_ACK: Duration = Duration::from_millis(2500);
/// Longer than the look-ups and the call of one try can take together.
const TRY_PATIENCE: Duration = Duration::from_secs(120);
/// People with messages waiting in one region. Past it, messages for others are stored at once.
const MAX_RECIPIENTS: usize = 4096;

pub struct Outbox {
    queues: BTreeMap<AgentId, Queue>,
    /// Stores messages in the order in which they were given up.
    lane: Lane,
}

impl Outbox {
    pub fn new(lane: Lane) -> Self {
        Self { queues: BTreeMap::new(), lane }
    }

    pub fn is_empty(&self) -> bool {
        self.queues.is_empty()
    }

    pub(super) fn has_any_for(&self, agent: AgentId) -> bool {
        self.queues.contains_key(&agent)
    }
}

struct Queue {
    letters: VecDeque<Letter>,
    /// When to try the first letter, or to give up on the try that is under way.
    due: Instant,
    is_trying: bool,
}

struct Letter {
    message: InstantMessage,
    until: Instant,
    /// Of an earlier sending, on a circuit that has been closed.
    receipt: Option<Receipt>,
}

enum Tried {
    Taken,
    NotYet,
    /// They are offline, or another try might show it twice.
    GiveUp,
}

pub(super) fn add(region: &mut Region, message: InstantMessage, receipt: Option<Receipt>) {
    let (to, now, queues) = (message.to, region.now, &mut region.outbox.queues);
    let is_full = match queues.get(&to) {
        Some(queue) => queue.letters.len() >= MAX_WAITING_MESSAGES as usize,
        None => queues.len() >= MAX_RECIPIENTS,
    };
    if is_full || region.is_closed() {
        return store(region, vec![message]);
    }
    let due = if receipt.is_some() { now + LAST_ACK } else { now };
    let empty = Queue { letters: VecDeque::new(), due, is_trying: false };
    let letter = Letter { message, until: due + PATIENCE, receipt };
    region.outbox.queues.entry(to).or_insert(empty).letters.push_back(letter);
    advance(region, to);
}

pub(super) fn on_frame(region: &mut Region) {
    for to in region.outbox.queues.keys().copied().collect::<Vec<_>>() {
        advance(region, to);
    }
}

pub fn on_close(region: &mut Region) {
    let letters = std::mem::take(&mut region.outbox.queues).into_values().flat_map(|it| it.letters);
    store(region, letters.map(|letter| letter.message).collect());
}

fn advance(region: &mut Region, to: AgentId) {
    let (now, is_here) = (region.now, is_listening(region, to));
    let is_leaving = travel::is_sent_on(region, to);
    let Some(queue) = region.outbox.queues.get_mut(&to).filter(|it| it.due <= now) else { return };
    if queue.is_trying {
        return conclude(region, to, Tried::GiveUp);
    }
    queue.letters.retain(|letter| !letter.receipt.as_ref().is_some_and(Receipt::is_acked));
    match queue.letters.front() {
        // The trip has a deadline of its own.
        Some(_) if is_leaving => queue.letters.iter_mut().for_each(|it| it.until = now + PATIENCE),
        Some(first) if !is_here => {
            let (message, here) = (first.message.clone(), region.local.clone());
            let simulator = region.simulator.clone();
            queue.is_trying =
                region.simulator.workers.run(move || attempt(&simulator, here, message)).is_ok();
            queue.due = now + if queue.is_trying { TRY_PATIENCE } else { RETRY_GAP };
        }
        _ => {
            let letters = region.outbox.queues.remove(&to).into_iter().flat_map(|it| it.letters);
            letters.for_each(|letter| present(region, &letter.message));
        }
    }
}

fn attempt(simulator: &Simulator, here: Arc<LocalRegion>, message: InstantMessage) {
    let (to, mailbox) = (message.to, here.mailbox.clone());
    let report = move |tried| mailbox.notify(move |region| conclude(region, to, tried));
    match simulator.whereabouts(to) {
        Ok(Whereabouts::Local(there)) if there.info.id != here.info.id => {
            let posted = there.mailbox.post(move |region| show(region, &message));
            report(if posted.is_ok() { Tried::Taken } else { Tried::NotYet });
        }
        Ok(Whereabouts::Remote(there)) => {
            let reply = Reply::new(move |outcome| {
                report(match outcome {
                    Ok(_) => Tried::Taken,
                    Err(CallError::Refused(_) | CallError::Undelivered(_)) => Tried::NotYet,
                    Err(CallError::Unanswered(_)) => Tried::GiveUp,
                });
            });
            simulator.send(&here.info, &there, friends::call_for(message), reply);
        }
        Ok(Whereabouts::Offline) => report(Tried::GiveUp),
        Ok(Whereabouts::Local(_) | Whereabouts::Between) | Err(_) => report(Tried::NotYet),
    }
}

fn conclude(region: &mut Region, to: AgentId, tried: Tried) {
    let now = region.now;
    let Some(queue) = region.outbox.queues.get_mut(&to).filter(|it| it.is_trying) else { return };
    let overdue = queue.letters.iter().take_while(|letter| letter.until <= now).count();
    let (count, due) = match tried {
        Tried::Taken => (1, now),
        Tried::NotYet => (overdue, now + RETRY_GAP),
        Tried::GiveUp => (overdue.max(1), now),
    };
    (queue.due, queue.is_trying) = (due, false);
    let done = queue.letters.drain(..count.min(queue.letters.len())).map(|it| it.message).collect();
    if !matches!(tried, Tried::Taken) {
        store(region, done);
    }
    advance(region, to);
}

/// Their senders are told, if they are on this simulator.
fn store(region: &Region, messages: Vec<InstantMessage>) {
    if messages.is_empty() {
        return;
    }
    let simulator = region.simulator.clone();
    let queued = region.outbox.lane.run_last(move || {
        for message in messages {
            let news = match keep(&simulator.services, &message) {
                Ok(Delivery::Kept) => SAVED.into(),
                Ok(_) => continue,
                Err(refusal) => refusal.0,
            };
            simulator.with_person(message.from, move |region| region.alert(message.from, news));
        }
    });
    if let Err(error) = queued {
        tracing::warn!("messages that nobody took were not stored: {error}");
    }
}
