//! The threads on which one world steps.
//!
//! A step blocks on a job that it has spawned, so worlds that share a pool deadlock once every
//! worker is blocked in that way. Each world therefore owns its pool.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::{io, num::NonZeroUsize, sync::Arc, thread};

/// Rapier's workers spin between stages, so a second thread pays only in a long step.
const BODIES_PER_THREAD: usize = 1000;
const MAX_THREADS: usize = 4;

pub(super) struct Pool {
    threads: Arc<ThreadPool>,
    least: usize,
    most: usize,
}

impl Pool {
    pub fn adaptive() -> io::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Ok(Self { threads: spawn(1)?, least: 1, most: cores.min(MAX_THREADS) })
    }

    pub fn fixed(count: NonZeroUsize) -> io::Result<Self> {
        Ok(Self { threads: spawn(count.get())?, least: count.get(), most: count.get() })
    }

    /// The threads for a step that moves this many bodies.
    pub fn sized_for(&mut self, bodies: usize) -> Arc<ThreadPool> {
        let current = self.threads.current_num_threads();
        let wanted = thread_count(current, bodies).clamp(self.least, self.most);
        if wanted != current {
            match spawn(wanted) {
                Ok(threads) => self.threads = threads,
                Err(error) => {
                    tracing::warn!(%error, "physics stays on {current} threads");
                    (self.least, self.most) = (current, current);
                }
            }
        }
        Arc::clone(&self.threads)
    }
}

/// Shrinks only at half the load that made it grow, so that threads do not come and go.
fn thread_count(current: usize, bodies: usize) -> usize {
    current.clamp(bodies.div_ceil(BODIES_PER_THREAD), bodies.div_ceil(BODIES_PER_THREAD / 2))
}

fn spawn(count: usize) -> io::Result<Arc<ThreadPool>> {
    let builder = ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "physics".into());
    // Without this, a panic in a job that rapier detaches would abort the process. With it, the
    // step that waits for that job panics in turn.
    let builder = builder.panic_handler(drop);
    builder.build().map(Arc::new).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_detached_job_that_panics_ends_neither_the_process_nor_the_pool() {
        let (threads, (started, start)) = (spawn(1).unwrap(), std::sync::mpsc::channel::<()>());
        threads.spawn(move || {
            drop(started);
            panic!("a faulty job");
        });
        assert!(start.recv().is_err());
        assert_eq!(threads.install(|| 7), 7);
    }

    #[test]
    fn the_pool_grows_with_the_load_and_shrinks_later() {
        assert_eq!([1000, 1001].map(|bodies| thread_count(1, bodies)), [1, 2]);
        assert_eq!([900, 501, 500].map(|bodies| thread_count(2, bodies)), [2, 2, 1]);
        assert_eq!(Pool::adaptive().unwrap().sized_for(0).current_num_threads(), 1);
    }
}
