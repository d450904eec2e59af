//! The `[grid]` table, which joins an existing ROBUST grid.

use super::Host;
use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use ureq::http::Uri;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GridSettings {
    /// ROBUST's private port.
    pub private_url: Url,
    /// ROBUST's public port, where viewers log in.
    pub login_url: Option<Url>,
    /// For HTTP Basic.
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// PEM certificates, from the data folder, to trust in place of the system's.
    pub certificate_file: Option<PathBuf>,
    /// The name or id of the account that is given an estate which has no owner.
    pub estate_owner: Option<String>,
    /// Who may call the simulator routes, beside ROBUST and the hosts of registered regions.
    #[serde(default)]
    pub trusted_hosts: Vec<Host>,
    #[serde(default = "usual_cache", deserialize_with = "super::whole::<_, 1, 65535>")]
    pub asset_cache_gigabytes: u32,
    /// Large grids run each service on a host of its own.
    #[serde(default)]
    pub services: BTreeMap<Service, Url>,
}

fn usual_cache() -> u32 {
    10
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    Accounts,
    AgentPreferences,
    Assets,
    Authorization,
    Avatars,
    Friends,
    Grid,
    GridUsers,
    Groups,
    Inventory,
    Map,
    Mutes,
    OfflineMessages,
    Presence,
    Profiles,
}

impl GridSettings {
    /// A grid with nothing set but its address.
    pub fn at(private_url: Url) -> Self {
        Self {
            private_url,
            login_url: None,
            user: None,
            password: None,
            certificate_file: None,
            estate_owner: None,
            trusted_hosts: Vec::new(),
            asset_cache_gigabytes: usual_cache(),
            services: BTreeMap::new(),
        }
    }

    /// The names or addresses of all the machines that ROBUST is said to run on.
    pub fn robust_hosts(&self) -> impl Iterator<Item = &str> {
        let urls = [&self.private_url].into_iter().chain(&self.login_url);
        urls.chain(self.services.values()).map(Url::host)
    }
}

/// An HTTP or HTTPS address. It is shown without a final slash.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Url {
    text: String,
    host: String,
}

impl Url {
    pub fn host(&self) -> &str {
        &self.host
    }
}

impl std::str::FromStr for Url {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const EXPECTED: &str = "expected an address such as \"http://grid.example.org:8003\"";
        let uri: Uri = text.trim().parse().ok().context(EXPECTED)?;
        let scheme = uri.scheme_str().filter(|it| ["http", "https"].contains(it));
        let (scheme, authority) = scheme.zip(uri.authority()).context(EXPECTED)?;
        ensure!(!authority.as_str().contains('@'), "give the user and password on their own lines");
        let has_port = authority.as_str().len() > authority.host().len();
        ensure!(!has_port || authority.port().is_some(), "the port must be a number up to 65535");
        ensure!(uri.query().is_none() && !authority.host().is_empty(), EXPECTED);
        let text = format!("{scheme}://{authority}{}", uri.path().trim_end_matches('/'));
        Ok(Self { text, host: authority.host().to_owned() })
    }
}

impl TryFrom<String> for Url {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Url {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// Kept out of logs.
#[derive(Clone, PartialEq, Eq, Deserialize)]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("(hidden)")
    }
}
