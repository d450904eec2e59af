//! What `GET /status` reports. Operators' scripts read these names, so they may only be added to.

use super::timing::FrameSummary;
use crate::net::Stats;
use region_format::{RegionId, RegionSize};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Gives the status at the moment of the call, without holding up a frame.
pub type StatusSource = Arc<dyn Fn() -> ServerStatus + Send + Sync>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerStatus {
    pub version: String,
    pub uptime_seconds: u64,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegionState {
    Asleep,
    Waking,
    Awake,
    Failed,
}
