//! The thread that reports stalled frames and has regions restarted. While every region sleeps, so
//! does it.

use super::Control;
use crate::viewer::LocalRegion;
use crossbeam::channel::{RecvTimeoutError, Sender};
use region_format::RegionId;
use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const ROUND: Duration = Duration::from_secs(1);

/// A `Weak` names one run of a region, since by the time that it is read there may be another.
pub enum News {
    Woke,
    Failed(Weak<LocalRegion>),
    RestartIsDue(Weak<LocalRegion>),
    Shutdown,
}

pub struct Watchdog {
    news: Sender<News>,
    thread: JoinHandle<()>,
}

impl Watchdog {
    pub fn start(control: Arc<Control>) -> io::Result<Self> {
        let news = control.wiring.news.0.clone();
        let thread = thread::Builder::new().name("watchdog".into());
        Ok(Self { news, thread: thread.spawn(move || watch(&control))? })
    }

    /// Waits for the restarts that are under way.
    pub fn stop(self) {
        let _ = self.news.send(News::Shutdown);
        let _ = self.thread.join();
    }
}

fn watch(control: &Control) {
    let (news, mut stalls, mut next_round) = (&control.wiring.news.1, HashMap::new(), None);
    thread::scope(|scope| {
        // A restart waits for the disk and the grid, so each has a thread.
        let restarter = || thread::Builder::new().name("restart".into());
        loop {
            let heard = match next_round {
                Some(at) => news.recv_deadline(at),
                None => news.recv().map_err(RecvTimeoutError::from),
            };
            let spawned = match heard {
                Ok(News::Failed(run)) => restarter().spawn_scoped(scope, || control.revive(run)),
                Ok(News::RestartIsDue(run)) => {
                    restarter().spawn_scoped(scope, || control.restart_as_planned(run))
                }
                Ok(News::Woke) => {
                    next_round.get_or_insert(Instant::now() + ROUND);
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => {
                    let now = Instant::now();
                    next_round = look(control, now, &mut stalls).then_some(now + ROUND);
                    continue;
                }
                Ok(News::Shutdown) | Err(RecvTimeoutError::Disconnected) => return,
            };
            if let Err(error) = spawned {
                tracing::error!("cannot start a thread to restart a region: {error}");
            }
        }
    });
}

/// Logs each stall as it begins and ends, and says whether any region is awake. `stalls` holds when
/// the frames that have been reported were due.
fn look(control: &Control, now: Instant, stalls: &mut HashMap<RegionId, Instant>) -> bool {
    let mut earlier = std::mem::take(stalls);
    let mut is_any_awake = false;
    for (local, pulse) in control.pulses() {
        let (id, region) = (local.info.id, &local.info.name);
        is_any_awake |= pulse.is_beating();
        match (pulse.stall(now), earlier.remove(&id)) {
            (Some(_), Some(due)) => _ = stalls.insert(id, due),
            (Some(stall), None) => {
                tracing::error!(region, "{stall}");
                stalls.insert(id, now - stall.overdue);
            }
            (None, Some(due)) => {
                tracing::warn!(region, "its stall has ended, after {} s", (now - due).as_secs());
            }
            (None, None) => {}
        }
    }
    is_any_awake
}
