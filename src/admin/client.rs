//! How a command talks to the server that is running on a data folder.

use super::access::{Announcement, Token};
use super::call::Failure;
use crate::host::slow_frames::SlowFrame;
use crate::host::status::ServerStatus;
use crate::host::timing::Recorded;
use crate::viewer::census::ScriptsEntry;
use anyhow::{Context, Result, bail};
use region_format::RegionId;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::BufReader;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use ureq::http::Response;

/// For a question. A job takes as long as it takes.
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

    /// `None` if no server is running on the folder.
    pub fn if_running(data: &Path) -> Result<Option<Self>> {
        Ok(Announcement::find(data)?.map(|_| Self::new(data)))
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

    pub fn top_scripts(&self, region: RegionId) -> Result<Vec<ScriptsEntry>> {
        self.get(&format!("/top-scripts?region={region}"))
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.exchange(path, |url, token| self.agent.get(url).header("Authorization", token).call())
    }

    /// Waits until the job is done.
    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        let body = serde_json::to_vec(body)?;
        self.exchange(path, |url, token| {
            let request = self.agent.post(url).header("Authorization", token);
            request.config().timeout_global(None).build().send(&body)
        })
    }

    /// The token is in the fragment, which a browser sends to nobody.
    pub fn dashboard_address(&self) -> Result<String> {
        Ok(format!("http://{}/#token={}", self.address()?, Token::read(&self.data)?.reveal()))
    }

    /// Looks for the server each time, since it may have stopped or moved to another port.
    fn address(&self) -> Result<SocketAddr> {
        Announcement::find(&self.data)?.with_context(|| {
            let data = self.data.display();
            format!("no server is running on the data folder {data} (--data chooses another)")
        })
    }

    fn exchange<T: DeserializeOwned>(
        &self,
        path: &str,
        send: impl FnOnce(String, String) -> Result<Response<ureq::Body>, ureq::Error>,
    ) -> Result<T> {
        let address = self.address()?;
        let token = Token::read(&self.data)?.authorization();
        let mut reply = send(format!("http://{address}{path}"), token)
            .with_context(|| format!("the server at {address} does not answer"))?;
        let unreadable =
            "cannot read the server's answer; is it of another version than this command?";
        let is_success = reply.status().is_success();
        let body = BufReader::new(reply.body_mut().as_reader());
        if !is_success {
            bail!(serde_json::from_reader::<_, Failure>(body).context(unreadable)?.error);
        }
        serde_json::from_reader(body).context(unreadable)
    }
}
