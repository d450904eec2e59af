//! What the operator has set: region files, `heartland.toml` and the ports.

mod address;
mod ini;
mod region;
mod region_files;
mod settings;
#[cfg(test)]
mod tests;

pub use address::Host;
pub use region::RegionConfig;
pub use region_files::load_regions;
pub use settings::Settings;

use super::data_folder::DataFolder;
use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::Read;
use std::net::SocketAddrV4;
use std::path::Path;

/// Room for some thousands of regions in one file, comments and all.
const MAX_FILE_BYTES: u64 = 16 << 20;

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
    pub fn load(folder: DataFolder, port: u16, admin_port: u16) -> Result<Self> {
        let settings = Settings::load(&folder)?;
        let regions = load_regions(&folder, &settings)?;
        Ok(Self { folder, settings, regions, port, admin_port })
    }

    /// Where the public HTTP port listens.
    pub fn http_bind(&self) -> SocketAddrV4 {
        SocketAddrV4::new(address::interface_for(self.settings.public_address.ip), self.port)
    }

    /// The address that viewers are given, ending in `/`, once the port that was bound is known.
    pub fn login_uri(&self, bound_port: u16) -> String {
        format!("http://{}:{bound_port}/", self.settings.public_address.name)
    }
}

/// Reads UTF-8, or what a byte order mark announces, as OpenSimulator does. Other bytes become
/// U+FFFD, which does no harm in a comment; [`check_name`] refuses it where it would.
fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|f| f.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        size as u64 <= MAX_FILE_BYTES,
        "{} is larger than {} MiB",
        path.display(),
        MAX_FILE_BYTES >> 20
    );
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// For names that viewers show.
fn check_name(name: &str) -> Result<()> {
    const MAX_BYTES: usize = 128;
    ensure!(!name.trim().is_empty(), "the name is empty");
    ensure!(name.len() <= MAX_BYTES, "the name is longer than {MAX_BYTES} bytes");
    ensure!(
        !name.contains(char::REPLACEMENT_CHARACTER),
        "the name {name:?} is not in UTF-8; save the file as UTF-8"
    );
    ensure!(!name.contains(char::is_control), "the name {name:?} holds a control character");
    Ok(())
}
