//! The optional `heartland.toml`.

mod address;
mod destination;
mod etcd;
mod file;
mod finding;
mod grid;
mod interest;
mod interfaces;
mod keys;
mod text;
mod threat;
mod travel;

pub use address::{Host, interface_for};
pub use destination::Destination;
pub use etcd::EtcdSettings;
pub use file::SettingsFile;
pub use finding::{Finding, Findings, Place, Severity, nearest};
pub use grid::{GridSettings, Secret, Service, Url};
pub use interest::{InterestSettings, Prioritization};
pub use interfaces::Interfaces;
pub use text::{check_name, read_text};
pub use threat::Threat;
pub use travel::TravelSettings;

use anyhow::Result;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use std::net::Ipv4Addr;
use std::path::PathBuf;

/// Distances are in metres.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// What viewers call this world in their list of grids.
    #[serde(deserialize_with = "name")]
    pub grid_name: String,
    /// Where viewers reach this machine. While it is loopback, nobody else can log in.
    pub public_address: Host,
    /// The address of a proxy in front of the HTTP port, which every URL then begins with.
    pub public_url: Option<Url>,
    /// Where that proxy's connections come from, if not from loopback.
    pub proxy_address: Option<Host>,
    /// The public HTTP port. For both, 0 takes any that is free.
    #[serde(deserialize_with = "port")]
    pub port: u16,
    #[serde(deserialize_with = "port")]
    pub admin_port: u16,
    #[serde(deserialize_with = "whole::<_, 11, 90>")]
    pub frames_per_second: u32,
    pub physics_enabled: bool,
    pub physical_prims: bool,
    pub collidable_prims: bool,
    #[serde(deserialize_with = "least_size")]
    pub min_prim_size: f32,
    #[serde(deserialize_with = "within::<_, 1, 4096>")]
    pub max_prim_size: f32,
    #[serde(deserialize_with = "least_size")]
    pub min_physical_prim_size: f32,
    #[serde(deserialize_with = "within::<_, 1, 4096>")]
    pub max_physical_prim_size: f32,
    /// A viewer that asks to see further gets this.
    #[serde(deserialize_with = "within::<_, 32, 8192>")]
    pub max_draw_distance: f32,
    #[serde(deserialize_with = "within::<_, 1, 8192>")]
    pub whisper_distance: f32,
    #[serde(deserialize_with = "within::<_, 1, 8192>")]
    pub say_distance: f32,
    #[serde(deserialize_with = "within::<_, 1, 8192>")]
    pub shout_distance: f32,
    /// Anybody's scripts may call the OSSL functions of up to this level.
    pub os_threat_level: Threat,
    /// Scripts may call these over HTTP, though they are not public or are denied.
    pub script_http_allow: Vec<Destination>,
    pub script_http_deny: Vec<Destination>,
    /// OpenSimulator's `Libraries.xml`, from the data folder. With none, the library is our own.
    pub default_library: Option<PathBuf>,
    #[serde(deserialize_with = "name")]
    pub library_name: String,
    /// Beginnings of viewers' names. If there are any, only those viewers are let in.
    #[serde(deserialize_with = "viewer_names")]
    pub allowed_viewers: Vec<String>,
    #[serde(deserialize_with = "viewer_names")]
    pub denied_viewers: Vec<String>,
    #[serde(deserialize_with = "whole::<_, 2, 1000>")]
    pub snapshots_kept: u32,
    /// A snapshot is written once a region has been left alone for this long after a change,
    #[serde(deserialize_with = "within::<_, 1, 65535>")]
    pub snapshot_min_seconds: f32,
    /// or this long after the change at the latest.
    #[serde(deserialize_with = "within::<_, 1, 65535>")]
    pub snapshot_max_seconds: f32,
    pub interest: InterestSettings,
    pub travel: TravelSettings,
    /// With none, the world stands alone.
    pub grid: Option<GridSettings>,
    pub etcd: Option<EtcdSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            grid_name: "Heartland".to_owned(),
            public_address: Ipv4Addr::LOCALHOST.into(),
            public_url: None,
            proxy_address: None,
            port: 9000,
            admin_port: 9090,
            frames_per_second: 22,
            physics_enabled: true,
            physical_prims: true,
            collidable_prims: true,
            min_prim_size: 0.001,
            max_prim_size: 256.0,
            min_physical_prim_size: 0.01,
            max_physical_prim_size: 64.0,
            max_draw_distance: 512.0,
            whisper_distance: 10.0,
            say_distance: 20.0,
            shout_distance: 100.0,
            os_threat_level: Threat::VeryLow,
            script_http_allow: Vec::new(),
            script_http_deny: Vec::new(),
            default_library: None,
            library_name: "Library".to_owned(),
            allowed_viewers: Vec::new(),
            denied_viewers: Vec::new(),
            snapshots_kept: 5,
            snapshot_min_seconds: 60.0,
            snapshot_max_seconds: 600.0,
            interest: InterestSettings::default(),
            travel: TravelSettings::default(),
            grid: None,
            etcd: None,
        }
    }
}

impl Settings {
    /// `viewer` is its channel and version. Letter case does not count, and a denial wins.
    pub fn allows_viewer(&self, viewer: &str) -> bool {
        let viewer = viewer.trim().to_lowercase();
        let fits = |name: &String| viewer.starts_with(&name.trim().to_lowercase());
        (self.allowed_viewers.is_empty() || self.allowed_viewers.iter().any(fits))
            && !self.denied_viewers.iter().any(fits)
    }

    /// The name by which others know this machine.
    pub fn public_host(&self) -> &str {
        self.public_url.as_ref().map_or(&self.public_address.name, Url::host)
    }

    pub fn load(path: &std::path::Path) -> Result<Self> {
        let mut findings = Findings::default();
        let settings = SettingsFile::examine(path, &mut findings).settings;
        findings.conclude().map(|()| settings)
    }
}

// The checks run while parsing so that their errors point at the line.

fn name<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let name = String::deserialize(input)?;
    check_name(&name).map_err(D::Error::custom)?;
    Ok(name.trim().to_owned())
}

fn viewer_names<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let names = Vec::<String>::deserialize(input)?;
    if names.iter().any(|name| name.trim().is_empty()) {
        return Err(Error::custom("an empty name would stand for every viewer"));
    }
    Ok(names)
}

fn port<'de, D: Deserializer<'de>>(input: D) -> Result<u16, D::Error> {
    u16::deserialize(input).map_err(|_| Error::custom("must be a port from 0 to 65535, unquoted"))
}

fn least_size<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    let metres = f32::deserialize(input).ok().filter(|metres| (0.001..=0.5).contains(metres));
    metres.ok_or_else(|| Error::custom("must be a number from 0.001 to 0.5, unquoted"))
}

fn whole<'de, D: Deserializer<'de>, const MIN: u16, const MAX: u16>(
    input: D,
) -> Result<u32, D::Error> {
    let value = within::<D, MIN, MAX>(input)?;
    if value.fract() == 0.0 {
        Ok(value as u32)
    } else {
        Err(Error::custom("must be a whole number"))
    }
}

fn within<'de, D: Deserializer<'de>, const MIN: u16, const MAX: u16>(
    input: D,
) -> Result<f32, D::Error> {
    let value = f32::deserialize(input).ok();
    let value = value.filter(|value| (f32::from(MIN)..=f32::from(MAX)).contains(value));
    value.ok_or_else(|| Error::custom(format!("must be a number from {MIN} to {MAX}, unquoted")))
}
