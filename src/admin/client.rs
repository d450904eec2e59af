//! How a command talks to the server that is running on a data folder.

use super::access::{Announcement, Token};
use crate::host::slow_frames::SlowFrame;
use crate::host::status::ServerStatus;
use crate::host::timing::Recorded;
use anyhow::{Context, Result, ensure};
use region_format::RegionId;
use serde::de::DeserializeOwned;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct AdminClient {
    data: PathBuf,
    agent: ureq::Agent,
}

impl AdminClient {
    pub fn new(data: &Path) -> Self {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE));
        Self { data: data.into(), agent: config.build().into() }
    }

    pub fn status(&self) -> Result<ServerStatus> {
        self.get("/status")
    }

    /// Of every region, the newest first.
    pub fn slow_frames(&self) -> Result<Vec<SlowFrame>> {
        self.get("/slow-frames")
    }

    pub fn frames_after(&self, region: RegionId, number: u64) -> Result<Vec<Arc<Recorded>>> {
        self.get(&format!("/frames?region={region}&after={number}"))
    }

    /// Looks for the server each time, since it may have stopped or moved to another port.
    fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        let (address, token) = (Announcement::find(&self.data)?, Token::read(&self.data)?);
        let request = self.agent.get(format!("http://{address}{path}"));
        let reply = request.header("Authorization", token.authorization()).call();
        let mut reply =
            reply.with_context(|| format!("the server at {address} does not answer"))?;
        ensure!(
            reply.status().is_success(),
            "the server at {address} refused: {:?}",
            reply.body_mut().read_to_string()?.trim()
        );
        serde_json::from_reader(BufReader::new(reply.body_mut().as_reader()))
            .context("cannot read the server's answer; is it of another version than this command?")
    }
}
