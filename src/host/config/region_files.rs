//! Finds the region files, and checks that their regions can exist side by side.

use super::{RegionConfig, ini};
use crate::host::data_folder::DataFolder;
use crate::settings::{Settings, read_text};
use anyhow::{Context, Result, bail, ensure};
use region_format::RegionId;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::net::SocketAddrV4;
use std::path::{Path, PathBuf};

/// The regions in the order of their files' names, then of their sections. There is at least one:
/// a world without a region file is given one, so the caller should hold the folder's lock.
pub fn load_regions(folder: &DataFolder, settings: &Settings) -> Result<Vec<RegionConfig>> {
    let dir = folder.region_files();
    let mut files = list(&dir)?;
    if files.is_empty() {
        let file = dir.join("Regions.ini");
        write_first(&dir, &file).with_context(|| format!("cannot write {}", file.display()))?;
        files.push(file);
    }
    let mut regions = Vec::new();
    let mut claims = Claims::default();
    for file in &files {
        for section in ini::parse(file, &read_text(file)?)? {
            let region = RegionConfig::read(&section, settings.public_address.ip)?;
            claims.add(&region, format!("{:?} ({})", region.name, section.place))?;
            regions.push(region);
        }
    }
    ensure!(!regions.is_empty(), "no file in {} has a [Region name] section", dir.display());
    Ok(regions)
}

fn list(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(dir).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut files = Vec::new();
    for entry in entries.with_context(|| format!("cannot read {}", dir.display()))? {
        let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
        // Editors and macOS leave hidden twins beside a file.
        if name.starts_with('.') {
            continue;
        }
        // OpenSimulator would load it, so passing over it would lose a region.
        ensure!(
            !name.ends_with(".xml"),
            "{}: region files in XML are not supported; write the region as an .ini file",
            path.display()
        );
        if name.ends_with(".ini") {
            files.push((name, path));
        }
    }
    files.sort();
    Ok(files.into_iter().map(|(_, path)| path).collect())
}

/// The id in this file is the only link to the region's content, so it is written durably.
fn write_first(dir: &Path, path: &Path) -> io::Result<()> {
    let draft = dir.join(".draft");
    let mut file = File::create(&draft)?;
    let text = format!(include_str!("first_region.ini"), id = RegionId::random());
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    fs::rename(draft, path)?;
    File::open(dir)?.sync_all()
}

/// Something that only one region can have.
#[derive(PartialEq, Eq, Hash)]
enum Claim {
    Name(String),
    Id(RegionId),
    Cell([u32; 2]),
}

#[derive(Default)]
struct Claims {
    /// How each region so far is named in an error. The maps hold indices into this.
    labels: Vec<String>,
    taken: HashMap<Claim, usize>,
    ports: HashMap<u16, Vec<(SocketAddrV4, usize)>>,
}

impl Claims {
    fn add(&mut self, region: &RegionConfig, label: String) -> Result<()> {
        if let Some((other, clash)) = self.take(region, self.labels.len()) {
            bail!("regions {} and {label} {clash}", self.labels[other]);
        }
        self.labels.push(label);
        Ok(())
    }

    /// Returns the earlier region that is in the way, if any, and how.
    fn take(&mut self, region: &RegionConfig, index: usize) -> Option<(usize, String)> {
        let identity = [Claim::Name(region.name.to_lowercase()), Claim::Id(region.id)];
        for claim in identity.into_iter().chain(region.cells().map(Claim::Cell)) {
            if let Some(&other) = self.taken.get(&claim) {
                let clash = match claim {
                    Claim::Name(_) => "have the same name".to_owned(),
                    Claim::Id(_) => "have the same RegionUUID".to_owned(),
                    Claim::Cell([x, y]) => format!("overlap at {x},{y}"),
                };
                return Some((other, clash));
            }
            self.taken.insert(claim, index);
        }
        let (bind, port) = (region.bind, region.bind.port());
        if port == 0 {
            return None;
        }
        let sharers = self.ports.entry(port).or_default();
        let collides = |other: SocketAddrV4| {
            other == bind || other.ip().is_unspecified() || bind.ip().is_unspecified()
        };
        let other = sharers.iter().find(|(other, _)| collides(*other)).map(|&(_, other)| other);
        sharers.push((bind, index));
        other.map(|other| (other, format!("have the same InternalPort, {port}")))
    }
}
