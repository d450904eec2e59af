//! Threads for calls that wait on a peer. They start on demand, and end when it has no more calls.

use parking_lot::Mutex;
use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// A teleport holds one until its viewer arrives, and a crowd may leave for one place at once.
const MAX_FOR_A_PEER: usize = 256;
/// Past this many in all, a peer gets no more than its assured few.
const MAX_SHARED: usize = 768;
const ASSURED: usize = 8;
const MAX_THREADS: usize = 1536;
/// For each peer.
const MAX_WAITING: usize = 4096;

/// It is given false, on the caller's thread, if there is no room for it.
pub type Job = Box<dyn FnOnce(bool) + Send>;

#[derive(Clone, Default)]
pub struct Threads(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    running: usize,
    peers: HashMap<String, Peer>,
}

#[derive(Default)]
struct Peer {
    running: usize,
    waiting: VecDeque<Job>,
}

impl Threads {
    pub fn run(&self, name: &str, job: Job) {
        let mut state = self.0.lock();
        let State { running, peers } = &mut *state;
        let peer = peers.entry(name.into()).or_default();
        let limit = if *running < MAX_SHARED { MAX_FOR_A_PEER } else { ASSURED };
        if peer.running < limit && *running < MAX_THREADS {
            let (threads, name) = (self.clone(), name.to_owned());
            let thread = std::thread::Builder::new().name("peer-call".into());
            if thread.spawn(move || threads.serve(&name)).is_ok() {
                peer.running += 1;
                *running += 1;
            }
        }
        if peer.running > 0 && peer.waiting.len() < MAX_WAITING {
            return peer.waiting.push_back(job);
        }
        peers.retain(|_, peer| peer.running > 0);
        drop(state);
        job(false);
    }

    fn serve(&self, name: &str) {
        while let Some(job) = self.next(name) {
            // The hook has logged it.
            let _ = catch_unwind(AssertUnwindSafe(|| job(true)));
        }
    }

    /// With none, the thread is no longer counted.
    fn next(&self, name: &str) -> Option<Job> {
        let State { running, peers } = &mut *self.0.lock();
        let peer = peers.get_mut(name)?;
        let job = peer.waiting.pop_front();
        if job.is_none() {
            peer.running -= 1;
            *running -= 1;
            if peer.running == 0 {
                peers.remove(name);
            }
        }
        job
    }

    pub fn are_idle(&self) -> bool {
        self.0.lock().running == 0
    }
}
