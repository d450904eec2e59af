//! The `[etcd]` table, which has each region's health published.

use super::{Secret, Url};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EtcdSettings {
    /// The members of one cluster.
    #[serde(deserialize_with = "at_least_one")]
    pub urls: Vec<Url>,
    #[serde(default = "usual_prefix")]
    pub prefix: String,
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// How long the keys outlast a server that has died.
    #[serde(default = "usual_lease", deserialize_with = "super::whole::<_, 3, 3600>")]
    pub lease_seconds: u32,
}

fn usual_prefix() -> String {
    "/heartland/".into()
}

fn usual_lease() -> u32 {
    15
}

fn at_least_one<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Url>, D::Error> {
    let urls = Vec::deserialize(input)?;
    if urls.is_empty() {
        return Err(Error::custom("give at least one, such as [\"http://127.0.0.1:2379\"]"));
    }
    Ok(urls)
}
