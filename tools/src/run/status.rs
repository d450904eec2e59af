//! The figures that only Heartland's `/status` can give.

use crate::client::direct_http;
use anyhow::{Context, Result};
use serde::Deserialize;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
pub struct Status {
    pub sessions: Option<u32>,
    pub circuits: Option<u32>,
    regions: Vec<Region>,
}

#[derive(Deserialize)]
struct Region {
    root_agents: u32,
    child_agents: u32,
    frames: Frames,
}

#[derive(Deserialize)]
struct Frames {
    per_second: f64,
    cost: Times,
}

#[derive(Deserialize)]
struct Times {
    p99_ms: f64,
}

impl Status {
    pub fn fetch(uri: &str) -> Result<Self> {
        let fetch = || -> Result<Self> {
            let body = direct_http(TIMEOUT).get(uri).call()?.body_mut().read_to_vec()?;
            Ok(serde_json::from_slice(&body)?)
        };
        fetch().with_context(|| format!("cannot read the server's status at {uri}"))
    }

    pub fn agents(&self) -> f64 {
        self.regions.iter().flat_map(|it| [it.root_agents, it.child_agents]).map(f64::from).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.agents() == 0.0 && [self.sessions, self.circuits].iter().flatten().all(|&n| n == 0)
    }

    /// The frames a second and the p99 frame in milliseconds, of each region with an avatar.
    pub fn frames(&self) -> impl Iterator<Item = (f64, f64)> {
        let peopled = self.regions.iter().filter(|region| region.root_agents > 0);
        peopled.map(|region| (region.frames.per_second, region.frames.cost.p99_ms))
    }
}
