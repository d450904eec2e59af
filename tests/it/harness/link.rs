//! The way between simulators, on the world's clock, with the faults that a test asks for.

use crossbeam::channel::{Receiver, Sender, unbounded};
use heartland::services::{Call, CallError, Outcome, RegionInfo, Reply, Simulation};
use heartland::viewer::Simulator;
use region_format::RegionId;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub struct Sent {
    pub at: Instant,
    pub from: RegionId,
    pub to: RegionId,
    pub call: Call,
}

/// Times are in seconds. Calls with different delays overtake one another.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    Prompt,
    Delayed {
        call: f32,
        answer: f32,
    },
    /// After either loss the caller waits until its time is up.
    CallLost,
    AnswerLost,
    /// The caller learns at once that nothing was done.
    Unreachable,
    Refused(String),
}

pub struct Link {
    /// Every call from one simulator to another, whatever became of it.
    pub sent: Vec<Sent>,
    rule: Box<dyn FnMut(&Sent) -> Fate>,
    posted: (Sender<Posted>, Receiver<Posted>),
    /// By when they are due, and then in order.
    due: BTreeMap<(Instant, u64), Step>,
    /// The callers who have no outcome yet.
    waiting: BTreeMap<u64, Reply>,
    last_number: u64,
}

enum Posted {
    Call(RegionId, RegionId, Box<Call>, Reply),
    Answer(u64, Duration, Outcome),
}

enum Step {
    /// With no delay for it, the answer is lost.
    Deliver {
        number: u64,
        to: RegionId,
        call: Box<Call>,
        answer_after: Option<Duration>,
    },
    Conclude(u64, Outcome),
}

struct Socket(Sender<Posted>);

impl Simulation for Socket {
    fn call(&self, from: &RegionInfo, to: &RegionInfo, call: Call, reply: Reply) {
        let _ = self.0.send(Posted::Call(from.id, to.id, Box::new(call), reply));
    }
}

impl Default for Link {
    fn default() -> Self {
        let (sent, due, waiting, last_number) = Default::default();
        Self {
            sent,
            rule: Box::new(|_| Fate::Prompt),
            posted: unbounded(),
            due,
            waiting,
            last_number,
        }
    }
}

impl Link {
    /// Decides the fate of each call from now on.
    pub fn set_rule(&mut self, rule: impl FnMut(&Sent) -> Fate + 'static) {
        self.rule = Box::new(rule);
    }

    pub fn mend(&mut self) {
        self.set_rule(|_| Fate::Prompt);
    }

    pub(super) fn socket(&self) -> Arc<dyn Simulation> {
        Arc::new(Socket(self.posted.0.clone()))
    }

    /// Does what is due, and says whether there was anything.
    pub(super) fn carry(
        &mut self,
        now: Instant,
        host_of: impl Fn(RegionId) -> Option<Arc<Simulator>>,
    ) -> bool {
        let mut was_busy = false;
        while let Ok(posted) = self.posted.1.try_recv() {
            match posted {
                Posted::Call(from, to, call, reply) => {
                    self.set_off(Sent { at: now, from, to, call: *call }, reply);
                }
                Posted::Answer(number, delay, outcome) => {
                    self.schedule(now + delay, Step::Conclude(number, outcome));
                }
            }
        }
        while let Some(next) = self.due.first_entry().filter(|next| next.key().0 <= now) {
            was_busy = true;
            match next.remove() {
                Step::Deliver { number, to, call, answer_after } => {
                    let posted = self.posted.0.clone();
                    let reply = answer_after.map_or_else(Reply::unwanted, |delay| {
                        Reply::new(move |it| _ = posted.send(Posted::Answer(number, delay, it)))
                    });
                    match host_of(to) {
                        Some(simulator) => simulator.receive(to, *call, reply),
                        None => reply.send(Err(unreachable())),
                    }
                }
                Step::Conclude(number, outcome) => {
                    if let Some(reply) = self.waiting.remove(&number) {
                        reply.send(outcome);
                    }
                }
            }
        }
        was_busy
    }

    fn set_off(&mut self, sent: Sent, reply: Reply) {
        let timed_out = Err(CallError::Unanswered("the time ran out".into()));
        self.schedule(sent.at + patience(&sent.call), Step::Conclude(self.last_number, timed_out));
        let number = self.last_number - 1;
        self.waiting.insert(number, reply);
        let deliver = |answer_after: Option<f32>| Step::Deliver {
            number,
            to: sent.to,
            call: Box::new(sent.call.clone()),
            answer_after: answer_after.map(Duration::from_secs_f32),
        };
        match (self.rule)(&sent) {
            Fate::Prompt => self.schedule(sent.at, deliver(Some(0.0))),
            Fate::Delayed { call, answer } => {
                self.schedule(sent.at + Duration::from_secs_f32(call), deliver(Some(answer)));
            }
            Fate::CallLost => {}
            Fate::AnswerLost => self.schedule(sent.at, deliver(None)),
            Fate::Unreachable => self.schedule(sent.at, Step::Conclude(number, Err(unreachable()))),
            Fate::Refused(reason) => {
                self.schedule(sent.at, Step::Conclude(number, Err(CallError::Refused(reason))));
            }
        }
        self.sent.push(sent);
    }

    fn schedule(&mut self, at: Instant, step: Step) {
        self.due.insert((at, self.last_number), step);
        self.last_number += 1;
    }
}

fn unreachable() -> CallError {
    CallError::Undelivered("the connection was refused".into())
}

/// OpenSimulator's time-outs.
fn patience(call: &Call) -> Duration {
    Duration::from_secs(match call {
        Call::UpdateAgent(_) => 200,
        Call::CreateObject(_) => 40,
        Call::QueryAccess(_) | Call::CreateAgent(_) => 30,
        _ => 10,
    })
}
