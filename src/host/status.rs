//! What `GET /status` reports. Operators' scripts read these names, so they may only be added to.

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
    /// Why it has failed or cannot be saved; `null` while it is healthy.
    pub trouble: Option<String>,
    pub root_agents: usize,
    pub child_agents: usize,
    pub objects: usize,
    pub prims: usize,
    pub frames: FrameSummary,
    pub malformed_messages: u64,
    pub travel: Counts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegionState {
    Asleep,
    Waking,
    Awake,
    Failed,
}

impl RegionState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Asleep => "asleep",
            Self::Waking => "waking",
            Self::Awake => "awake",
            Self::Failed => "failed",
        }
    }
}
