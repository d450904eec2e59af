//! Work for scripts that may wait, and the way back into the region.

use crate::services::{Lane, Workers};
use crate::viewer::{Region, Simulator};
use crossbeam::channel::{Receiver, Sender, unbounded};
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

type Then = Box<dyn FnOnce(&mut Region) + Send>;

#[derive(Clone, Copy)]
pub enum Errand {
    Loading,
    /// What a running script has asked for, which a region's worth of loading is not to hold up.
    Request,
    /// What no script waits for, and so can pile up.
    Message,
}

/// The lanes limit what is under way. Answers do not go by the mailbox, which would carry them into
/// the region's next waking.
pub struct Background {
    lanes: [Lane; 3],
    answers: (Sender<Then>, Receiver<Then>),
    under_way: usize,
    /// What acting on answers has cost in this frame, in the machine's units.
    pub spent: i64,
}

impl Background {
    pub fn new(workers: &Workers) -> Self {
        Self {
            lanes: [(); 3].map(|()| workers.lane()),
            answers: unbounded(),
            under_way: 0,
            spent: 0,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.under_way == 0
    }
}

/// Runs `work` on a worker, and then `then` in a later frame. That is given `None` if the workers
/// had no room for it, or it panicked.
pub fn begin<T: Send + 'static>(
    region: &mut Region,
    errand: Errand,
    work: impl FnOnce(&Simulator) -> T + Send + 'static,
    then: impl FnOnce(&mut Region, Option<T>) + Send + 'static,
) {
    let (answer, simulator) = (expect(region, then), region.simulator.clone());
    let _ = region.scripts.background.lanes[errand as usize].run(move || {
        answer.give(catch_unwind(AssertUnwindSafe(|| work(&simulator))).ok());
    });
}

/// `then` runs in a frame after the answer has been given or dropped. Until then, the region does
/// not sleep.
pub fn expect<T: Send + 'static>(
    region: &mut Region,
    then: impl FnOnce(&mut Region, Option<T>) + Send + 'static,
) -> Answer<T> {
    let background = &mut region.scripts.background;
    background.under_way += 1;
    Answer { to: background.answers.0.clone(), then: Mutex::new(Some(Box::new(then))), value: None }
}

type Receive<T> = Box<dyn FnOnce(&mut Region, Option<T>) + Send>;

/// Is sent when it is dropped, so that even a job that never runs is answered.
pub struct Answer<T: Send + 'static> {
    to: Sender<Then>,
    /// The lock only lets an answer be kept where other threads may look.
    then: Mutex<Option<Receive<T>>>,
    value: Option<T>,
}

impl<T: Send + 'static> Answer<T> {
    pub fn give(mut self, value: Option<T>) {
        self.value = value;
    }
}

impl<T: Send + 'static> Drop for Answer<T> {
    fn drop(&mut self) {
        if let Some(then) = self.then.get_mut().take() {
            let value = self.value.take();
            let _ = self.to.send(Box::new(move |region| then(region, value)));
        }
    }
}

/// Acts on answers until `units` or the time is used up, and says what that cost. The rest wait.
pub fn collect(region: &mut Region, units: i64, deadline: Instant) -> i64 {
    for _ in 0..region.scripts.background.answers.1.len() {
        let Ok(then) = region.scripts.background.answers.1.try_recv() else { break };
        region.scripts.background.under_way -= 1;
        then(region);
        if region.scripts.background.spent >= units || Instant::now() >= deadline {
            break;
        }
    }
    std::mem::take(&mut region.scripts.background.spent)
}
