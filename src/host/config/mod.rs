//! What the operator has set: region files, `heartland.toml` and the ports.

pub mod ini;
mod reach;
mod region;
mod region_files;
#[cfg(test)]
mod tests;

pub use reach::warn_of_unreachable;
pub use region::RegionConfig;
pub use region_files::{Described, examine_regions, list_region_files, load_regions};

use super::data_folder::DataFolder;
use crate::settings::{Settings, interface_for};
use anyhow::{Context, Result};
use std::net::SocketAddrV4;

#[derive(Clone, Debug)]
pub struct Config {
    pub folder: DataFolder,
    pub settings: Settings,
    /// Never empty. The first is the default region.
    pub regions: Vec<RegionConfig>,
    /// The public HTTP port; 0 takes any that is free.
    pub port: u16,
    /// 0 takes any that is free.
    pub admin_port: u16,
}

impl Config {
    /// May write a first region file, so the caller should hold the folder's lock.
    /// A port that is given wins over the one in `heartland.toml`.
    pub fn load(
        folder: DataFolder,
        port: impl Into<Option<u16>>,
        admin_port: impl Into<Option<u16>>,
    ) -> Result<Self> {
        let settings = Settings::load(&folder.settings_file())?;
        let regions = load_regions(&folder, &settings)?;
        let port = port.into().unwrap_or(settings.port);
        let admin_port = admin_port.into().unwrap_or(settings.admin_port);
        Ok(Self { folder, settings, regions, port, admin_port })
    }

    /// Where the public HTTP port listens.
    pub fn http_bind(&self) -> SocketAddrV4 {
        SocketAddrV4::new(interface_for(self.settings.public_address.ip), self.port)
    }

    /// The address that viewers are given, ending in `/`, once the port that was bound is known.
    pub fn login_uri(&self, bound_port: u16) -> String {
        match &self.settings.public_url {
            Some(url) => format!("{url}/"),
            None => format!("http://{}:{bound_port}/", self.settings.public_address.name),
        }
    }
}

/// The region that an operator has named, in any letter case.
pub fn find_region<'a>(regions: &'a [RegionConfig], name: &str) -> Result<&'a RegionConfig> {
    find_named(regions, |region| &region.name, name)
}

/// The same, among any descriptions of regions.
pub fn find_named<'a, R>(
    regions: &'a [R],
    name_of: fn(&R) -> &String,
    name: &str,
) -> Result<&'a R> {
    let wanted = name.trim().to_lowercase();
    regions.iter().find(|region| name_of(region).to_lowercase() == wanted).with_context(|| {
        let names: Vec<_> = regions.iter().map(|region| format!("{:?}", name_of(region))).collect();
        format!("there is no region named {name:?}; this world has {}", names.join(", "))
    })
}
