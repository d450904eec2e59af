//! How other threads reach a region: they never touch it, they post to it.

use super::Region;
use crate::net::{DatagramSink, Inbound};
use crate::services::Refusal;
use crossbeam::channel::{Receiver, Sender, bounded};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// About a second of what a thousand viewers send. Past it datagrams are dropped, as a network
/// would drop them.
const DATAGRAM_LIMIT: usize = 32_768;
/// Past it, workers wait for the region.
const COMMAND_LIMIT: usize = 512;
/// Calls from other regions and their answers. A thousand people at a border stay well below it.
const NOTE_LIMIT: usize = 32_768;
/// Long enough to wake the largest region on a busy machine, and shorter than viewers wait.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(25);

pub type Command = Box<dyn FnOnce(&mut Region) + Send>;

#[derive(Debug, thiserror::Error)]
#[error("The region is not answering.")]
pub struct Unreachable;

impl From<Unreachable> for Refusal {
    fn from(error: Unreachable) -> Self {
        Self(error.to_string())
    }
}

#[derive(Clone)]
pub struct Mailbox {
    /// Unbounded, since only such a channel drops what it holds when its receiver goes. So whoever
    /// waits for a region that has ended hears of it at once.
    commands: Sender<Command>,
    /// One for each waiting command, which is what bounds them.
    places: Sender<()>,
    notes: Sender<Command>,
    datagrams: Sender<Inbound>,
    waiting_datagrams: Arc<AtomicUsize>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

pub struct Inbox {
    commands: Receiver<Command>,
    places: Receiver<()>,
    notes: Receiver<Command>,
    datagrams: Receiver<Inbound>,
    waiting_datagrams: Arc<AtomicUsize>,
}

impl Mailbox {
    /// `wake` gets the region a turn between its frames.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> (Self, Inbox) {
        let (commands, (places, taken)) = (crossbeam::channel::unbounded(), bounded(COMMAND_LIMIT));
        // Bounded by a count: a bounded channel would hold its megabytes in every sleeping region.
        let datagrams = crossbeam::channel::unbounded();
        let (notes, noted) = crossbeam::channel::unbounded();
        let waiting = Arc::new(AtomicUsize::new(0));
        let inbox = Inbox {
            commands: commands.1,
            places: taken,
            notes: noted,
            datagrams: datagrams.1,
            waiting_datagrams: waiting.clone(),
        };
        let (commands, datagrams, wake) = (commands.0, datagrams.0, Arc::new(wake));
        (Self { commands, places, notes, datagrams, waiting_datagrams: waiting, wake }, inbox)
    }

    /// For worker threads only: it waits while the inbox is full. It wakes a sleeping region.
    pub fn post(
        &self,
        command: impl FnOnce(&mut Region) + Send + 'static,
    ) -> Result<(), Unreachable> {
        self.places.send_timeout((), ANSWER_TIMEOUT).map_err(|_| Unreachable)?;
        self.commands.send(Box::new(command)).map_err(|_| Unreachable)?;
        self.wake();
        Ok(())
    }

    /// Like [`post`](Self::post), for any thread: past its limit the command is dropped.
    pub fn notify(&self, command: impl FnOnce(&mut Region) + Send + 'static) {
        if self.notes.len() < NOTE_LIMIT && self.notes.send(Box::new(command)).is_ok() {
            self.wake();
        }
    }

    /// For worker threads only: it waits for the region's answer.
    pub fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Region) -> T + Send + 'static,
    ) -> Result<T, Unreachable> {
        let (reply, answer) = bounded(1);
        self.post(move |region| _ = reply.send(question(region)))?;
        answer.recv_timeout(ANSWER_TIMEOUT).map_err(|_| Unreachable)
    }

    pub fn wake(&self) {
        (self.wake)();
    }
}

impl DatagramSink for Mailbox {
    fn deliver(&self, inbound: Inbound) -> bool {
        if self.waiting_datagrams.load(Relaxed) >= DATAGRAM_LIMIT {
            return false;
        }
        let urgent = inbound.urgent;
        self.waiting_datagrams.fetch_add(1, Relaxed);
        let delivered = self.datagrams.send(inbound).is_ok();
        if urgent {
            self.wake();
        }
        delivered
    }
}

impl Inbox {
    pub fn has_commands(&self) -> bool {
        !self.commands.is_empty() || !self.notes.is_empty()
    }

    /// Only those that are waiting now, so that a flood cannot hold up a frame for ever.
    pub fn commands(&self) -> impl Iterator<Item = Command> {
        let notes = self.notes.try_iter().take(self.notes.len());
        let commands = self.commands.try_iter().take(self.commands.len());
        commands.inspect(|_| _ = self.places.try_recv()).chain(notes)
    }

    /// Only those that are waiting now.
    pub fn datagrams(&self) -> impl Iterator<Item = Inbound> {
        let waiting = self.datagrams.try_iter().take(self.datagrams.len());
        waiting.inspect(|_| _ = self.waiting_datagrams.fetch_sub(1, Relaxed))
    }
}
