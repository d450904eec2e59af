//! What the server keeps of one region from one run of it to the next.

use super::runs::Run;
use crate::host::config::RegionConfig;
use crate::host::health::{self, Pulse, Signs};
use crate::host::status::{RegionState, RegionStatus};
use crate::host::timing::FrameHistory;
use crate::viewer::{Claim, LocalRegion, unix_time};
use anyhow::Result;
use arc_swap::ArcSwap;
use crossbeam::channel::Sender;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Instant;

pub struct Slot {
    /// Held for the whole of a command, so that those for one region take turns.
    pub run: Mutex<Option<Run>>,
    /// Held only for moments, so that a status never waits for a command.
    pub record: Mutex<Record>,
    /// For the handovers that the last run left on disk.
    pub claims: Arc<Mutex<Vec<Claim>>>,
}

pub struct Record {
    /// As of the last start.
    pub config: RegionConfig,
    /// The UDP port of the last run.
    pub port: Option<u16>,
    pub restarts: u32,
    /// `None` between runs.
    pub gauges: Option<Gauges>,
    /// What is shown between runs.
    pub resting: RegionStatus,
}

#[derive(Clone)]
pub struct Gauges {
    pub local: Arc<LocalRegion>,
    pub status: Arc<ArcSwap<RegionStatus>>,
    pub history: Arc<FrameHistory>,
    pub pulse: Arc<Pulse>,
    pub savers: Sender<Sender<Result<()>>>,
}

impl Slot {
    pub fn new(config: &RegionConfig) -> Arc<Self> {
        let (config, resting) = (config.clone(), RegionStatus::stopped(config));
        let record = Record { config, port: None, restarts: 0, gauges: None, resting };
        Arc::new(Self { run: None.into(), record: record.into(), claims: Arc::default() })
    }

    pub fn config(&self) -> RegionConfig {
        self.record.lock().config.clone()
    }

    pub fn gauges(&self) -> Option<Gauges> {
        self.record.lock().gauges.clone()
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.record.lock().config.name.to_lowercase() == name.trim().to_lowercase()
    }

    /// It runs, or is about to run again by itself.
    pub fn is_in_use(&self) -> bool {
        let record = self.record.lock();
        record.gauges.is_some() || record.resting.state == RegionState::Restarting
    }

    /// Says why it is not running.
    pub fn rest(&self, state: RegionState, trouble: Option<String>) {
        let record = &mut *self.record.lock();
        if let Some(gauges) = record.gauges.take() {
            let last = RegionStatus::clone(&gauges.status.load());
            record.resting = RegionStatus { root_agents: 0, child_agents: 0, ..last };
        }
        (record.resting.state, record.resting.trouble) = (state, trouble);
    }

    /// Without its `frames`.
    pub fn status(&self, is_starting: bool, has_network: bool) -> RegionStatus {
        let (now, record) = (Instant::now(), self.record.lock());
        let mut status = RegionStatus { restarts: record.restarts, ..record.resting.clone() };
        let mut signs = Signs { is_starting, has_network, since_login: None };
        let gauges = record.gauges.clone();
        drop(record);
        if let Some(Gauges { local, status: latest, pulse, .. }) = gauges {
            status =
                RegionStatus { restarts: status.restarts, ..RegionStatus::clone(&latest.load()) };
            // Whether it stays down is decided once its run has ended.
            if status.state == RegionState::Failed {
                status.state = RegionState::Restarting;
            }
            if let Some(stall) = pulse.stall(now) {
                status.stalled_seconds = Some(stall.overdue.as_secs());
                status.trouble = Some(stall.to_string());
            }
            signs.since_login = local.last_login.lock().map(|at| now.saturating_duration_since(at));
        }
        let age = |saved_at| u64::from(unix_time()).saturating_sub(saved_at);
        status.backup.age_seconds = status.backup.saved_at.map(age);
        RegionStatus { health: health::level(&status, &signs), ..status }
    }
}
