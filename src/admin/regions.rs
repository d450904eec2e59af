//! Routes that add, remove, stop and start regions, and back the world up.

use super::{Call, Reply, Route};
use crate::host::Rejection;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

pub const ROUTES: &[Route] = &[
    Route::post("/regions/add", |call| Reply::json(&call.server.add_region(&call.body()?)?)),
    Route::post("/regions/remove", |call| Reply::json(&call.server.remove_region(&name(call)?)?)),
    Route::post("/regions/stop", |call| Reply::json(&call.server.stop_region(&name(call)?)?)),
    Route::post("/regions/start", |call| Reply::json(&call.server.start_region(&name(call)?)?)),
    Route::post("/regions/restart", restart),
    Route::post("/backup/now", back_up),
    Route::post("/backup/copy", copy),
];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Which {
    pub name: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Restart {
    pub name: String,
    pub in_seconds: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CopyTo {
    pub destination: PathBuf,
}

fn name(call: &Call) -> Result<String> {
    call.body().map(|Which { name }| name)
}

fn restart(call: &Call) -> Result<Reply> {
    let Restart { name, in_seconds } = call.body()?;
    Reply::json(&match in_seconds {
        None | Some(0) => call.server.restart_region(&name)?,
        Some(seconds) => call.server.plan_restart(&name, seconds)?,
    })
}

fn back_up(call: &Call) -> Result<Reply> {
    call.server.back_up_now()?;
    Reply::json(&serde_json::json!({}))
}

fn copy(call: &Call) -> Result<Reply> {
    let CopyTo { destination } = call.body()?;
    if destination.is_relative() {
        return Err(Rejection::invalid("the destination must be an absolute path"));
    }
    Reply::json(&call.server.copy_to(&destination)?)
}
