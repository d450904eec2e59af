//! Routes for the server's figures and its frames.

use super::{Call, Reply, Route};
use crate::host::Rejection;
use crate::host::status::Monitor;
use anyhow::Result;
use region_format::RegionId;
use std::cmp::Reverse;

pub const ROUTES: &[Route] = &[
    Route::get("/status", |call| Reply::json(&call.server.status())).open(),
    Route::get("/slow-frames", slow_frames),
    Route::get("/frames", frames),
    Route::get("/top-scripts", top_scripts),
];

fn slow_frames(call: &Call) -> Result<Reply> {
    let histories = call.server.histories();
    let newest_first = histories.iter().flat_map(|(_, it)| it.slow_frames().into_iter().rev());
    let mut frames: Vec<_> = newest_first.collect();
    frames.sort_by_key(|frame| Reverse(frame.unix_time));
    Reply::json(&frames)
}

fn frames(call: &Call) -> Result<Reply> {
    let region = call.query("region").and_then(|id| id.parse::<uuid::Uuid>().ok());
    let after = call.query("after").map_or(Some(0), |number| number.parse().ok());
    let Some((region, after)) = region.zip(after) else {
        return Err(Rejection::invalid("give region=UUID, and perhaps after=NUMBER"));
    };
    match call.server.histories().into_iter().find(|(id, _)| id.0 == region) {
        Some((_, history)) => Reply::json(&history.after(after)),
        None => Err(Rejection::unknown("no region here has that id")),
    }
}

fn top_scripts(call: &Call) -> Result<Reply> {
    let region = call.query("region").and_then(|id| id.parse().ok());
    let region = RegionId(region.ok_or_else(|| Rejection::invalid("give region=UUID"))?);
    let region = call.server.simulator.region(region);
    let region = region.ok_or_else(|| Rejection::unknown("no region here has that id"))?;
    Reply::json(&region.census.read().as_ref().map_or(&[][..], |census| &census.scripts))
}
