//! Work that found the grid down, and that nobody is left to ask for again.

use super::{ServiceError, ServiceResult};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A few for each of a thousand people who leave during an outage.
const MAX_JOBS: usize = 4096;
const PAUSE: Duration = Duration::from_secs(1);
/// Later still, it could undo what the person has since done elsewhere on the grid.
const LIFETIME: Duration = Duration::from_secs(15 * 60);

struct Job {
    what: &'static str,
    since: Instant,
    work: Box<dyn FnMut() -> ServiceResult<()> + Send>,
}

/// Held in memory. It has a thread, and the queue is `Some`, only while there is work.
#[derive(Clone, Default)]
pub struct Backlog(Arc<Mutex<Option<VecDeque<Job>>>>);

impl Backlog {
    /// Tries `work`, after all that came before it, until the grid answers. `what` is for the log.
    pub fn add(
        &self,
        what: &'static str,
        work: impl FnMut() -> ServiceResult<()> + Send + 'static,
    ) {
        let mut queue = self.0.lock();
        if queue.is_none() {
            let backlog = self.clone();
            let thread = std::thread::Builder::new().name("backlog".into());
            if let Err(error) = thread.spawn(move || backlog.work_off()) {
                return tracing::error!("gave up on {what}: {error}");
            }
        }
        let queue = queue.get_or_insert_default();
        if queue.len() >= MAX_JOBS {
            return tracing::error!("gave up on {what}: too much is waiting for the grid");
        }
        queue.push_back(Job { what, since: Instant::now(), work: Box::new(work) });
    }

    fn next(&self) -> Option<Job> {
        let mut queue = self.0.lock();
        queue.take_if(|jobs| jobs.is_empty());
        queue.as_mut()?.pop_front()
    }

    fn work_off(&self) {
        while let Some(mut job) = self.next() {
            while let Err(error) = (job.work)() {
                if !matches!(error, ServiceError::Unavailable(_)) || job.since.elapsed() > LIFETIME
                {
                    tracing::error!("gave up on {}: {error}", job.what);
                    break;
                }
                std::thread::sleep(PAUSE);
            }
        }
    }
}
