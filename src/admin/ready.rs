//! `/ready`: whether people can come to every region that is meant to run.

use super::{Call, Reply, Route};
use crate::host::health::HEALTHY;
use crate::host::status::{RegionState, RegionStatus, ServerStatus};
use anyhow::Result;
use serde_json::json;

pub const ROUTES: &[Route] = &[Route::get("/ready", answer).open()];

fn answer(call: &Call) -> Result<Reply> {
    match hindrance(&call.server.vitals()) {
        None => Reply::json(&json!({ "ready": true })),
        Some(cause) => Ok(Reply::error(503, cause)),
    }
}

pub(super) fn hindrance(status: &ServerStatus) -> Option<String> {
    let running = || status.regions.iter().filter(|region| region.state != RegionState::Stopped);
    let describe = |region: &RegionStatus| {
        let cause = region.trouble.as_deref().unwrap_or(region.state.name());
        format!("region {:?} has health {}: {cause}", region.name, region.health)
    };
    let unwell: Vec<_> = running().filter(|region| region.health < HEALTHY).map(describe).collect();
    if !status.ready {
        Some("the server is starting or stopping".into())
    } else if !unwell.is_empty() {
        Some(unwell.join("; "))
    } else if running().next().is_none() {
        Some("no region is running".into())
    } else {
        (!status.logins_open).then(|| "logins are closed".into())
    }
}
