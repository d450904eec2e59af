//! Runs regions when they are due, on a bounded set of threads. A sleeping region costs nothing.

use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

pub trait Task: Send {
    /// Does what is due at `now`, without waiting for anything.
    fn turn(&mut self, now: Instant) -> Next;
}

/// When a task wants its next turn. A [`Waker`] can always bring that forward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    At(Instant),
    WhenWoken,
    Never,
}

pub struct Scheduler {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Clone)]
pub struct Waker {
    shared: Arc<Shared>,
    slot: usize,
}

#[derive(Default)]
struct Shared {
    agenda: Mutex<Agenda>,
    changed: Condvar,
}

#[derive(Default)]
struct Agenda {
    slots: Vec<Slot>,
    due: BTreeSet<(Instant, usize)>,
    /// Some idle thread wakes then, so the others need not.
    watched: Option<Instant>,
    stopping: bool,
}

enum Slot {
    Waiting {
        task: Box<dyn Task>,
        due: Option<Instant>,
    },
    /// The task is being built, or a thread has it.
    Out {
        woken: bool,
    },
    Finished,
}

impl Scheduler {
    pub fn start(threads: usize) -> io::Result<Self> {
        let mut scheduler = Self { shared: Arc::default(), threads: Vec::new() };
        for index in 0..threads {
            let shared = scheduler.shared.clone();
            let thread = std::thread::Builder::new().name(format!("heartbeat-{index}"));
            scheduler.threads.push(thread.spawn(move || shared.work())?);
        }
        Ok(scheduler)
    }

    /// Adds a task, which first runs when it is woken. `build` is given the means to do that.
    pub fn add<T, E>(&self, build: impl FnOnce(Waker) -> Result<T, E>) -> Result<(), E>
    where
        T: Task + 'static,
    {
        let slot = {
            let mut agenda = self.shared.agenda.lock();
            agenda.slots.push(Slot::Out { woken: false });
            agenda.slots.len() - 1
        };
        let task = build(Waker { shared: self.shared.clone(), slot })?;
        self.shared.agenda.lock().put_back(slot, Box::new(task), None);
        self.shared.changed.notify_one();
        Ok(())
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.shared.agenda.lock().stopping = true;
        self.shared.changed.notify_all();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
        // Tasks hold wakers, which hold the agenda: break the cycle, outside the lock.
        let slots = std::mem::take(&mut self.shared.agenda.lock().slots);
        drop(slots);
    }
}

impl Waker {
    /// Gives the task a turn as soon as a thread is free, or another one if it is having one now.
    pub fn wake(&self) {
        let now = Instant::now();
        let agenda = &mut *self.shared.agenda.lock();
        match agenda.slots.get_mut(self.slot) {
            Some(Slot::Waiting { due, .. }) if due.is_none_or(|due| due > now) => {
                if let Some(later) = due.replace(now) {
                    agenda.due.remove(&(later, self.slot));
                }
                agenda.due.insert((now, self.slot));
                self.shared.changed.notify_one();
            }
            Some(Slot::Out { woken }) => *woken = true,
            _ => {}
        }
    }
}

impl Shared {
    fn work(&self) {
        let mut agenda = self.agenda.lock();
        while !agenda.stopping {
            let now = Instant::now();
            match agenda.due.first().copied() {
                None => self.changed.wait(&mut agenda),
                Some((due, _)) if due > now && agenda.watched.is_some_and(|at| at <= due) => {
                    self.changed.wait(&mut agenda);
                }
                Some((due, _)) if due > now => {
                    agenda.watched = Some(due);
                    self.changed.wait_until(&mut agenda, due);
                    agenda.watched = None;
                }
                Some((_, slot)) => {
                    agenda.due.pop_first();
                    self.run(&mut agenda, slot, now);
                }
            }
        }
    }

    fn run(&self, agenda: &mut MutexGuard<Agenda>, slot: usize, now: Instant) {
        let taken = std::mem::replace(&mut agenda.slots[slot], Slot::Out { woken: false });
        let Slot::Waiting { mut task, .. } = taken else { return };
        if !agenda.due.is_empty() {
            // This turn may be slow, so another thread must watch the next deadline.
            self.changed.notify_one();
        }
        match MutexGuard::unlocked(agenda, || task.turn(now)) {
            Next::At(due) => agenda.put_back(slot, task, Some(due)),
            Next::WhenWoken => agenda.put_back(slot, task, None),
            Next::Never => {
                agenda.slots[slot] = Slot::Finished;
                MutexGuard::unlocked(agenda, || drop(task));
            }
        }
    }
}

impl Agenda {
    fn put_back(&mut self, slot: usize, task: Box<dyn Task>, due: Option<Instant>) {
        let woken = matches!(self.slots[slot], Slot::Out { woken: true });
        let due = if woken { Some(Instant::now()) } else { due };
        self.due.extend(due.map(|due| (due, slot)));
        self.slots[slot] = Slot::Waiting { task, due };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crossbeam::channel::unbounded;
    use std::convert::Infallible;
    use std::time::Duration;

    const WATCHDOG: Duration = Duration::from_secs(60);

    struct Closure<F>(F);

    impl<F: FnMut(Instant) -> Next + Send> Task for Closure<F> {
        fn turn(&mut self, now: Instant) -> Next {
            self.0(now)
        }
    }

    fn add(scheduler: &Scheduler, turn: impl FnMut(Instant) -> Next + Send + 'static) -> Waker {
        let mut kept = None;
        let Ok(()) = scheduler.add(|waker| {
            kept = Some(waker);
            Ok::<_, Infallible>(Closure(turn))
        });
        kept.unwrap()
    }

    #[test]
    fn a_stuck_task_does_not_hold_up_another() {
        let scheduler = Scheduler::start(2).unwrap();
        let (release, held) = unbounded::<()>();
        let (turned, turns) = unbounded();
        let stuck = add(&scheduler, move |_| held.recv().map_or(Next::Never, |()| Next::Never));
        let lively = add(&scheduler, move |now| match turned.send(()) {
            Ok(()) => Next::At(now + Duration::from_millis(1)),
            Err(_) => Next::Never,
        });
        stuck.wake();
        lively.wake();
        let all_came = (0..20).all(|_| turns.recv_timeout(WATCHDOG).is_ok());
        drop(release);
        assert!(all_came);
    }

    #[test]
    fn a_wake_during_a_turn_is_not_lost() {
        let scheduler = Scheduler::start(1).unwrap();
        let (started, starts) = unbounded();
        let (release, held) = unbounded::<()>();
        let waker = add(&scheduler, move |_| {
            started.send(()).unwrap();
            let _ = held.recv();
            Next::WhenWoken
        });
        waker.wake();
        starts.recv_timeout(WATCHDOG).unwrap();
        waker.wake();
        drop(release);
        assert!(starts.recv_timeout(WATCHDOG).is_ok());
    }
}
