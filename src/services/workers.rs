//! Threads for work that may wait (SQL, hashing, disk), so that no frame and no socket has to.

use crossbeam::channel::{Sender, bounded};
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// Jobs that may wait for one pool. A thousand people fetching textures stay well below it.
const POOL_QUEUE_LIMIT: usize = 16_384;
/// Jobs that may wait in one lane. Emptying a large trash folder item by item stays below it.
const LANE_QUEUE_LIMIT: usize = 4_096;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Debug, thiserror::Error)]
#[error("The server is too busy for that just now. Please try again.")]
pub struct Busy;

impl From<Busy> for super::Refusal {
    fn from(busy: Busy) -> Self {
        Self(busy.to_string())
    }
}

/// A fixed set of threads. They end when the last clone is dropped and the queue is empty.
#[derive(Clone)]
pub struct Workers {
    queue: Sender<Job>,
    unfinished: Arc<Unfinished>,
}

#[derive(Default)]
struct Unfinished {
    count: Mutex<usize>,
    none_left: Condvar,
}

impl Unfinished {
    fn finish_one(&self) {
        let mut count = self.count.lock();
        *count -= 1;
        if *count == 0 {
            self.none_left.notify_all();
        }
    }
}

impl Workers {
    pub fn start(name: &str, threads: usize) -> io::Result<Self> {
        let (queue, jobs) = bounded::<Job>(POOL_QUEUE_LIMIT);
        let unfinished = Arc::new(Unfinished::default());
        for index in 0..threads {
            let (jobs, unfinished) = (jobs.clone(), unfinished.clone());
            std::thread::Builder::new().name(format!("{name}-{index}")).spawn(move || {
                for job in jobs {
                    run_contained(job);
                    unfinished.finish_one();
                }
            })?;
        }
        Ok(Self { queue, unfinished })
    }

    pub fn run(&self, job: impl FnOnce() + Send + 'static) -> Result<(), Busy> {
        *self.unfinished.count.lock() += 1;
        self.queue.try_send(Box::new(job)).map_err(|_| {
            self.unfinished.finish_one();
            Busy
        })
    }

    /// Whether every job given so far has finished.
    pub fn is_idle(&self) -> bool {
        *self.unfinished.count.lock() == 0
    }

    pub fn wait_until_idle(&self) {
        self.unfinished.none_left.wait_while(&mut self.unfinished.count.lock(), |count| *count > 0);
    }

    pub fn lane(&self) -> Lane {
        Lane { workers: self.clone(), state: Arc::default() }
    }
}

/// A panic is already logged by the hook; it must not also cost the pool a thread.
fn run_contained(job: Job) {
    let _ = catch_unwind(AssertUnwindSafe(job));
}

/// Runs its jobs one at a time, in order, on a pool's threads. Each person has one: their
/// requests take effect in the order made, and they can occupy one thread at most.
#[derive(Clone)]
pub struct Lane {
    workers: Workers,
    state: Arc<Mutex<LaneState>>,
}

#[derive(Default)]
struct LaneState {
    waiting: VecDeque<Job>,
    draining: bool,
}

impl Lane {
    pub fn run(&self, job: impl FnOnce() + Send + 'static) -> Result<(), Busy> {
        self.enqueue(Box::new(job), LANE_QUEUE_LIMIT)
    }

    /// For the lane's last job, which saves what would otherwise be lost: a full lane takes it too.
    pub fn run_last(&self, job: impl FnOnce() + Send + 'static) -> Result<(), Busy> {
        self.enqueue(Box::new(job), usize::MAX)
    }

    fn enqueue(&self, job: Job, limit: usize) -> Result<(), Busy> {
        let mut state = self.state.lock();
        if state.waiting.len() >= limit {
            return Err(Busy);
        }
        if !state.draining {
            self.take_a_turn()?;
            state.draining = true;
        }
        state.waiting.push_back(job);
        Ok(())
    }

    fn take_a_turn(&self) -> Result<(), Busy> {
        let lane = self.clone();
        self.workers.run(move || lane.drain())
    }

    /// After each job the lane goes to the back of the pool's queue, so that a few busy people
    /// cannot keep every thread. If that queue is full, it carries on where it is.
    fn drain(&self) {
        loop {
            let next = self.state.lock().waiting.pop_front();
            next.into_iter().for_each(run_contained);
            let mut state = self.state.lock();
            state.draining = !state.waiting.is_empty();
            if !state.draining || self.take_a_turn().is_ok() {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crossbeam::channel::unbounded;

    #[test]
    fn a_lane_keeps_its_order_on_many_threads_and_survives_a_panic() {
        let lane = Workers::start("test", 4).unwrap().lane();
        let (done, results) = unbounded();
        lane.run(|| panic!("a faulty job")).unwrap();
        for number in 0..500 {
            let done = done.clone();
            lane.run(move || done.send(number).unwrap()).unwrap();
        }
        assert!(results.iter().take(500).eq(0..500));
    }

    #[test]
    fn a_busy_lane_lets_others_have_the_thread() {
        let workers = Workers::start("test", 1).unwrap();
        let ((release, held), (done, order)) = (unbounded::<()>(), unbounded());
        workers.run(move || while held.recv().is_ok() {}).unwrap();
        let lanes = [workers.lane(), workers.lane()];
        for lane in [0, 0, 0, 1] {
            let done = done.clone();
            lanes[lane].run(move || done.send(lane).unwrap()).unwrap();
        }
        drop(release);
        assert!(order.iter().take(4).eq([0, 1, 0, 0]));
    }

    #[test]
    fn a_full_lane_refuses_all_but_its_last_job() {
        let lane = Workers::start("test", 1).unwrap().lane();
        let (release, held) = unbounded::<()>();
        lane.run(move || while held.recv().is_ok() {}).unwrap();
        let accepted = (0..2 * LANE_QUEUE_LIMIT).take_while(|_| lane.run(|| ()).is_ok()).count();
        assert!(accepted <= LANE_QUEUE_LIMIT);

        let (done, finished) = unbounded();
        lane.run_last(move || done.send(()).unwrap()).unwrap();
        drop(release);
        finished.recv().unwrap();
    }
}
