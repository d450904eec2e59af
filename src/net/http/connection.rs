//! One HTTP connection as a state machine, with no socket and no clock.

use super::pace::Pace;
use super::reader::{Incoming, Reader, Refusal};
use super::responder::Awaited;
use super::share::{Share, Standing};
use super::{Body, Handler, Response, subscriber};
use crate::net::stats::LiveStats;
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

/// Open requests on a connection past which it is not read. The viewer pipelines five.
pub(super) const MAX_PIPELINE: usize = 16;
/// A request or reply of this size is served even when memory is short, so logins and polls go on.
pub(super) const SMALL_BYTES: usize = 16 << 10;
pub(super) const IDLE_TIMEOUT: Duration = Duration::from_secs(75);
/// Closing with input unread resets the connection, which can destroy the last reply on its way.
pub(super) const LINGER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Open,
    /// No more requests are read, but replies are still owed.
    Finishing,
    /// All is sent and the socket's output is to be shut. Input is discarded until the peer closes.
    Lingering,
    Closed,
}

enum Reply {
    Awaited(Awaited),
    Ready(Response),
}

struct Exchange {
    reply: Reply,
    head_only: bool,
}

struct Outgoing {
    head: String,
    body: Body,
    written: usize,
    pace: Pace,
}

/// Call [`advance`](Self::advance) after any input or output, when woken, and at the deadline.
pub struct Connection {
    peer: SocketAddr,
    handler: Arc<dyn Handler>,
    waker: Waker,
    pub(super) share: Arc<Share>,
    phase: Phase,
    reader: Reader,
    /// In the order of the requests, which is the order of the replies.
    exchanges: VecDeque<Exchange>,
    outgoing: Option<Outgoing>,
    input_ended: bool,
    /// When the last reply was sent, or lingering began.
    quiet_since: Instant,
}

impl Connection {
    pub fn new(now: Instant, peer: SocketAddr, handler: Arc<dyn Handler>, waker: Waker) -> Self {
        Self {
            peer,
            handler,
            waker,
            share: Arc::default(),
            phase: Phase::Open,
            reader: Reader::default(),
            exchanges: VecDeque::new(),
            outgoing: None,
            input_ended: false,
            quiet_since: now,
        }
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn wants_input(&self) -> bool {
        !self.input_ended && (self.phase != Phase::Open || self.takes_requests())
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        if self.phase == Phase::Open {
            self.reader.push(bytes);
        }
    }

    /// The peer has closed its side. It may still read the replies.
    pub fn receive_end(&mut self) {
        self.input_ended = true;
    }

    /// Hands over complete requests, collects answers and applies deadlines. `room` is how many
    /// bytes the connection may hold.
    pub fn advance(&mut self, now: Instant, room: usize, stats: &LiveStats) {
        self.collect_answers(now, room, stats);
        self.start_reply(now);
        if let Err(refusal) = self.read_requests(now, room, stats) {
            tracing::debug!("refused a request from {}: {refusal}", self.peer);
            stats.http_refusals.add(1);
            let reply = Reply::Ready(refusal.into());
            self.exchanges.push_back(Exchange { reply, head_only: false });
            self.stop_reading();
        }
        self.collect_answers(now, room, stats);
        self.start_reply(now);

        if self.phase == Phase::Finishing && !self.has_replies_to_send() {
            (self.phase, self.quiet_since) = (Phase::Lingering, now);
        }
        let abandoned = self.phase == Phase::Lingering || self.awaited().any(Awaited::is_parked);
        let stalled = self.outgoing.as_ref().is_some_and(|reply| now >= reply.pace.deadline);
        let idle = !self.has_replies_to_send() && now >= self.deadline();
        if (self.input_ended && abandoned) || stalled || idle {
            stats.http_refusals.add(stalled.into());
            self.phase = Phase::Closed;
        }
    }

    fn takes_requests(&self) -> bool {
        self.phase == Phase::Open && self.exchanges.len() < MAX_PIPELINE
    }

    fn read_requests(
        &mut self,
        now: Instant,
        room: usize,
        stats: &LiveStats,
    ) -> Result<(), Refusal> {
        while self.takes_requests() {
            if self.reader.buffered_bytes() > SMALL_BYTES && self.buffered_bytes() > room {
                return Err(Refusal::Busy);
            }
            let Some(incoming) = self.reader.next(now, self.peer, &*self.handler)? else {
                if self.input_ended {
                    self.stop_reading();
                }
                break;
            };
            stats.http_requests.add(1);
            self.dispatch(now, *incoming);
        }
        Ok(())
    }

    fn dispatch(&mut self, now: Instant, Incoming { request, closes, .. }: Incoming) {
        let (awaited, responder) = Awaited::new(now, self.share.hold(request.body.len()));
        let head_only = request.method == "HEAD";
        self.exchanges.push_back(Exchange { reply: Reply::Awaited(awaited), head_only });
        if closes {
            self.stop_reading();
        }
        // Every region depends on this thread. Unwinding drops the responder, which answers 500.
        if catch_unwind(AssertUnwindSafe(|| self.handler.handle(request, responder))).is_err() {
            tracing::error!("the handler of a request from {} panicked", self.peer);
        }
    }

    fn stop_reading(&mut self) {
        self.reader = Reader::default();
        if self.phase == Phase::Open {
            self.phase = Phase::Finishing;
        }
    }

    fn collect_answers(&mut self, now: Instant, room: usize, stats: &LiveStats) {
        let mut room = room.saturating_sub(self.buffered_bytes());
        for exchange in &mut self.exchanges {
            if let Reply::Awaited(awaited) = &mut exchange.reply
                && let Some(mut response) = awaited.poll(now, &self.waker)
            {
                if response.body.len() > room.max(SMALL_BYTES) {
                    stats.http_refusals.add(1);
                    response = Refusal::Busy.into();
                }
                room = room.saturating_sub(response.body.len());
                exchange.reply = Reply::Ready(response);
            }
        }
    }

    fn start_reply(&mut self, now: Instant) {
        if self.outgoing.is_some() {
            return;
        }
        let next = self.exchanges.pop_front_if(|next| matches!(next.reply, Reply::Ready(_)));
        let (response, head_only) = match next {
            Some(Exchange { reply: Reply::Ready(response), head_only }) => (response, head_only),
            _ if self.exchanges.is_empty() && self.reader.take_continue() => {
                (Response::new(100), true)
            }
            _ => return,
        };
        let head = response.head(self.phase != Phase::Open && self.exchanges.is_empty());
        let has_body = !head_only && response.may_have_body();
        let body = if has_body { response.body } else { Vec::new().into() };
        self.outgoing = Some(Outgoing { head, body, written: 0, pace: Pace::new(now) });
    }

    /// What to write next, in two pieces.
    pub fn output(&self) -> Option<[&[u8]; 2]> {
        let Outgoing { head, body, written, .. } = self.outgoing.as_ref()?;
        let of_head = head.len().min(*written);
        Some([&head.as_bytes()[of_head..], &body[written - of_head..]])
    }

    pub fn wrote(&mut self, now: Instant, bytes: usize) {
        let Some(outgoing) = &mut self.outgoing else { return };
        outgoing.written += bytes;
        outgoing.pace.moved(now, bytes);
        if outgoing.written == outgoing.head.len() + outgoing.body.len() {
            (self.outgoing, self.quiet_since) = (None, now);
        }
    }

    /// Reads no more, and waits for no answer that has not been given.
    pub fn shut_down(&mut self) {
        self.stop_reading();
        for exchange in &mut self.exchanges {
            if let Reply::Awaited(awaited) = &exchange.reply {
                let stopping = || Response::text(503, "The server is stopping.");
                exchange.reply = Reply::Ready(awaited.settle().unwrap_or_else(stopping));
            }
        }
    }

    pub fn has_replies_to_send(&self) -> bool {
        self.outgoing.is_some() || !self.exchanges.is_empty()
    }

    pub(in crate::net) fn standing(&self) -> Standing {
        let (address, quiet_since) = (subscriber(self.peer.ip()), self.quiet_since);
        Standing { address, is_owed_a_reply: self.has_replies_to_send(), quiet_since }
    }

    pub fn deadline(&self) -> Instant {
        let quiet = if self.phase == Phase::Lingering { LINGER } else { IDLE_TIMEOUT };
        let writing = self.outgoing.as_ref().map(|outgoing| outgoing.pace.deadline);
        let all =
            self.awaited().map(Awaited::deadline).chain(writing).chain(self.reader.deadline());
        all.min().unwrap_or(self.quiet_since + quiet)
    }

    pub fn buffered_bytes(&self) -> usize {
        let ready = self.exchanges.iter().map(|exchange| match &exchange.reply {
            Reply::Ready(response) => response.body.len(),
            Reply::Awaited(_) => 0,
        });
        let outgoing = self.outgoing.as_ref().map_or(0, |outgoing| outgoing.body.len());
        self.reader.buffered_bytes() + ready.sum::<usize>() + outgoing
    }

    fn awaited(&self) -> impl Iterator<Item = &Awaited> {
        self.exchanges.iter().filter_map(|exchange| match &exchange.reply {
            Reply::Awaited(awaited) => Some(awaited),
            Reply::Ready(_) => None,
        })
    }
}
