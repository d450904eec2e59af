//! Beginning and ending one run of a region: its port, its place on the grid, and its runner.

use super::Control;
use super::slot::{Gauges, Slot};
use crate::host::awake::Awake;
use crate::host::config::RegionConfig;
use crate::host::health::Pulse;
use crate::host::membership::{leave, log_failure};
use crate::host::status::{RegionState, RegionStatus};
use crate::host::{RegionControl, Rejection};
use crate::net::RegionSocket;
use crate::viewer::{LocalRegion, Mailbox, Wire};
use anyhow::{Context, Result};
use crossbeam::channel::Receiver;
use std::io;
use std::net::SocketAddrV4;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

pub(super) const POLL: Duration = Duration::from_millis(20);

pub struct Run {
    pub local: Arc<LocalRegion>,
    pulse: Arc<Pulse>,
    socket: Arc<RegionSocket>,
    remains: Receiver<Box<Awake>>,
    /// `None` once it has been told to stop.
    control: Option<RegionControl>,
    stopped: Option<Receiver<Result<()>>>,
}

impl Run {
    pub fn is_ending(&self) -> bool {
        self.control.is_none()
    }

    /// For news of a run, which a command may have overtaken.
    pub fn is_still(&self, run: &Weak<LocalRegion>) -> bool {
        std::ptr::eq(run.as_ptr(), &*self.local) && !self.is_ending()
    }

    fn tell_to_stop(&mut self) -> Receiver<Result<()>> {
        self.stopped = self.control.take().map(RegionControl::stop).or(self.stopped.take());
        self.stopped.clone().unwrap_or_else(crossbeam::channel::never)
    }
}

impl Control {
    /// At start-up, when no command can come between.
    pub(in crate::host) fn open(&self, config: &RegionConfig) -> Result<()> {
        let slot = self.slot_for(config);
        self.begin_run(&slot, &mut slot.run.lock(), config).map(drop)
    }

    fn begin_run(
        &self,
        slot: &Slot,
        run: &mut Option<Run>,
        config: &RegionConfig,
    ) -> Result<Arc<LocalRegion>> {
        if self.is_stopping() {
            return Err(Rejection::conflict("the server is shutting down"));
        }
        let (last_port, mut socket) = (slot.record.lock().port, None);
        let bind = |mailbox| {
            let bound = socket.insert(Arc::new(self.bind(config.bind, last_port, mailbox)?));
            Ok(bound.clone() as Arc<dyn Wire>)
        };
        let mut control = None;
        let added =
            self.scheduler.read().as_ref().context("the server has stopped")?.add(|waker| {
                let (runner, its_control) =
                    self.wiring.open_region(config, Instant::now(), move || waker.wake(), bind)?;
                control = Some(its_control);
                anyhow::Ok(runner)
            });
        added.with_context(|| format!("cannot start region {:?}", config.name))?;

        let (control, socket) = control.zip(socket).context("it was not opened")?;
        let (local, pulse) = (control.local.clone(), control.pulse.clone());
        let record = &mut *slot.record.lock();
        (record.config, record.port) = (config.clone(), Some(socket.port()));
        record.resting = RegionStatus::stopped(config);
        record.gauges = Some(Gauges {
            local: local.clone(),
            status: control.status.clone(),
            history: control.history.clone(),
            pulse: pulse.clone(),
            savers: control.savers.clone(),
        });
        let remains = control.remains.clone();
        let begun = Run { local, pulse, socket, remains, control: Some(control), stopped: None };
        Ok(run.insert(begun).local.clone())
    }

    /// A region that may have any port takes its last one again: other simulators remember it.
    fn bind(
        &self,
        wanted: SocketAddrV4,
        last_port: Option<u16>,
        mailbox: Mailbox,
    ) -> io::Result<RegionSocket> {
        let sink = Arc::new(mailbox);
        let at = |port| {
            self.network.bind_region(SocketAddrV4::new(*wanted.ip(), port).into(), sink.clone())
        };
        let again = last_port.filter(|_| wanted.port() == 0).and_then(|port| at(port).ok());
        again.map_or_else(|| at(wanted.port()), Ok)
    }

    /// For a region that starts while the server runs.
    pub(super) fn start_run(
        &self,
        slot: &Slot,
        run: &mut Option<Run>,
        config: &RegionConfig,
    ) -> Result<()> {
        let (local, claims) = (self.begin_run(slot, run, config)?, slot.claims.clone());
        if !claims.lock().is_empty() || local.has_unfinished_business() {
            // By the time that a command runs, the region holds claims of its own.
            local.mailbox.notify(move |_| claims.lock().clear());
        }
        self.simulator.greet_neighbours(&local);
        Ok(())
    }

    /// Ends the run, if there is one, and leaves the slot in this state. The outer error is that it
    /// has not ended, and the inner one why it did not end in good order.
    pub(super) fn end_run(
        &self,
        slot: &Slot,
        run: &mut Option<Run>,
        state: RegionState,
    ) -> Result<Result<()>> {
        let Some(ending) = run else { return Ok(Ok(())) };
        leave(&self.simulator.services, &ending.local);
        let stopped = ending.tell_to_stop();
        let outcome = ending.pulse.await_answer(&stopped)?;
        let Some(Run { local, socket, remains, .. }) = run.take() else { return Ok(outcome) };
        for awake in remains.try_iter() {
            *slot.claims.lock() = awake.wind_up();
        }
        self.simulator.remove_region(local.info.id);
        // The scheduler and the disk's workers let go of the port a moment after the last turn.
        while Arc::strong_count(&socket) > 1 {
            std::thread::sleep(POLL / 10);
        }
        drop(socket);
        if !self.is_stopping() {
            log_failure(&local, self.simulator.services.presence.log_out_region(local.info.id));
        }
        slot.rest(state, outcome.as_ref().err().map(|error| format!("{error:#}")));
        Ok(outcome)
    }

    /// Stops all at once, and then gives the first failure.
    pub(in crate::host) fn end_all_runs(&self) -> Result<()> {
        let slots = self.slots();
        let mut runs: Vec<_> = slots.iter().map(|slot| slot.run.lock()).collect();
        let mut locals = Vec::new();
        for run in runs.iter_mut().filter_map(|run| run.as_mut()) {
            leave(&self.simulator.services, &run.local);
            run.tell_to_stop();
            locals.push(run.local.clone());
        }
        let mut outcome = Ok(());
        for (slot, run) in slots.iter().zip(&mut runs) {
            let ended = self.end_run(slot, run, RegionState::Stopped).flatten();
            let blame = || format!("region {:?} did not stop cleanly", slot.config().name);
            outcome = outcome.and(ended.with_context(blame));
        }
        // Dropping it would wait for the thread of a stalled frame.
        if runs.iter().all(|run| run.is_none()) {
            drop(self.scheduler.write().take());
        } else {
            std::mem::forget(self.scheduler.write().take());
        }
        // The workers may still be recording where people were.
        self.simulator.workers.wait_until_idle();
        for local in locals {
            log_failure(&local, self.simulator.services.presence.log_out_region(local.info.id));
        }
        outcome
    }
}
