//! What `GET /status` reports. Operators' scripts read these names, so they may only be added to.

use super::config::RegionConfig;
use super::timing::{FrameHistory, FrameSummary};
use crate::net::Stats;
use crate::transfer::Counts;
use region_format::{RegionId, RegionSize};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The server as it is at the moment of the call. Asking holds up no frame, and wakes no region.
pub trait Monitor: Send + Sync {
    fn status(&self) -> ServerStatus;

    fn histories(&self) -> Vec<(RegionId, Arc<FrameHistory>)>;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerStatus {
    pub version: String,
    pub uptime_seconds: u64,
    /// Start-up is over, and shutdown has not begun.
    pub ready: bool,
    /// False while it starts or stops, and while the operator has turned logins off.
    pub logins_open: bool,
    /// Sets of capabilities that are alive: one for each person in each region that they see.
    pub sessions: usize,
    /// Invitations in the regions' gates, whether a viewer has taken them up or not.
    pub circuits: usize,
    pub network: Stats,
    pub regions: Vec<RegionStatus>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionStatus {
    pub name: String,
    pub id: RegionId,
    /// In cells of 256 m, as in the region file.
    pub location: [u32; 2],
    pub size: RegionSize,
    pub state: RegionState,
    /// OpenSimulator's scale of 0 to 5, on which 4 and 5 are healthy.
    pub health: u8,
    /// Why it has failed, is stalled or cannot be saved; `null` while it is healthy.
    pub trouble: Option<String>,
    /// After failures, since it was last started by a person.
    pub restarts: u32,
    /// How long a frame has been overdue, once that counts as a stall.
    pub stalled_seconds: Option<u64>,
    pub backup: BackupStatus,
    pub root_agents: usize,
    pub child_agents: usize,
    pub objects: usize,
    pub prims: usize,
    pub frames: FrameSummary,
    pub malformed_messages: u64,
    pub travel: Counts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackupStatus {
    /// The last write to its journal or of a snapshot, in seconds since 1970.
    pub saved_at: Option<u64>,
    /// Since then. It grows for as long as nothing changes.
    pub age_seconds: Option<u64>,
    /// Some change is not yet on disk.
    pub unsaved: bool,
}

impl RegionStatus {
    /// Of a region that is not running.
    pub fn stopped(config: &RegionConfig) -> Self {
        Self {
            name: config.name.clone(),
            id: config.id,
            location: config.location(),
            size: config.size,
            state: RegionState::Stopped,
            health: super::health::NO_HEARTBEAT,
            trouble: None,
            restarts: 0,
            stalled_seconds: None,
            backup: BackupStatus::default(),
            root_agents: 0,
            child_agents: 0,
            objects: 0,
            prims: 0,
            frames: FrameSummary::default(),
            malformed_messages: 0,
            travel: Counts::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegionState {
    Asleep,
    Waking,
    Awake,
    /// It has failed, and is about to be started again.
    Restarting,
    /// It stays down until a person starts it.
    Failed,
    Stopped,
}

impl RegionState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Asleep => "asleep",
            Self::Waking => "waking",
            Self::Awake => "awake",
            Self::Restarting => "restarting",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
    }
}
