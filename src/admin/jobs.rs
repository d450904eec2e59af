//! Routes for accounts, people, imports and exports.

use super::{Call, Reply, Route};
use crate::host::jobs::{World, accounts, bans, exports, imports, people};
use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub const ROUTES: &[Route] = &[
    Route::get("/users", |call| ask(call, accounts::list)),
    Route::post("/users/add", |call| run(call, accounts::add)),
    Route::post("/users/password", |call| run(call, accounts::set_password)),
    Route::post("/users/level", |call| run(call, accounts::set_level)),
    Route::get("/people", |call| ask(call, people::who)),
    Route::post("/people/kick", |call| run(call, people::kick)),
    Route::post("/people/alert", |call| run(call, people::alert)),
    Route::get("/bans", |call| ask(call, bans::list)),
    Route::post("/bans/add", |call| run(call, bans::add)),
    Route::post("/bans/remove", |call| run(call, bans::remove)),
    Route::get("/logins", |call| ask(call, people::logins)),
    Route::post("/logins", |call| run(call, people::set_logins)),
    Route::post("/import/oar", |call| run(call, imports::oar)),
    Route::post("/import/iar", |call| run(call, imports::iar)),
    Route::post("/import/terrain", |call| run(call, imports::terrain)),
    Route::post("/export/oar", |call| run(call, exports::oar)),
    Route::post("/export/iar", |call| run(call, exports::iar)),
    Route::post("/export/terrain", |call| run(call, exports::terrain)),
];

fn ask<A: Serialize>(call: &Call, job: impl FnOnce(&World) -> Result<A>) -> Result<Reply> {
    Reply::json(&job(&World::running(call.server.folder.clone(), call.server.simulator.clone()))?)
}

fn run<R: DeserializeOwned, A: Serialize>(
    call: &Call,
    job: fn(&World, R) -> Result<A>,
) -> Result<Reply> {
    ask(call, |world| job(world, call.body()?))
}
