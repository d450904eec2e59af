//! Finds the region files, and checks that their regions can exist side by side.

use super::{RegionConfig, ini, warn_of_unreachable};
use crate::host::data_folder::DataFolder;
use crate::settings::{Finding, Findings, Place, Settings, read_text};
use anyhow::{Context, Result};
use region_format::RegionId;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::net::SocketAddrV4;
use std::path::{Path, PathBuf};

/// A region, and where its file describes it.
pub struct Described {
    pub region: RegionConfig,
    file: PathBuf,
    heading: Option<usize>,
    /// Each key, with its line.
    pub keys: Vec<(String, Option<usize>)>,
}

impl Described {
    /// The line of a key, or else of the region's heading.
    pub fn place(&self, key: &str) -> Place<'_> {
        let found = self.keys.iter().find(|(other, _)| other.eq_ignore_ascii_case(key));
        Place { file: &self.file, line: found.map_or(self.heading, |(_, line)| *line) }
    }
}

/// The regions in the order of their files' names, then of their sections. There is at least one:
/// a world without a region file is given one, so the caller should hold the folder's lock.
pub fn load_regions(folder: &DataFolder, settings: &Settings) -> Result<Vec<RegionConfig>> {
    let (dir, mut findings) = (folder.region_files(), Findings::default());
    let mut files = list_region_files(&dir, &mut findings);
    if files.is_empty() && findings.errors.is_empty() {
        let file = dir.join("Regions.ini");
        write_first(&dir, &file).with_context(|| format!("cannot write {}", file.display()))?;
        files.push(file);
    }
    let regions = examine_regions(&files, settings, &mut findings);
    warn_of_unreachable(&regions, settings, &mut findings);
    findings.conclude()?;
    Ok(regions.into_iter().map(|described| described.region).collect())
}

/// The regions whose own sections are sound. It changes nothing.
pub fn examine_regions(
    files: &[PathBuf],
    settings: &Settings,
    findings: &mut Findings,
) -> Vec<Described> {
    let (mut regions, mut claims, errors) = (Vec::new(), Claims::default(), findings.errors.len());
    for file in files {
        let unreadable = |error| Place::whole(file).error(error, "mend it, or move it elsewhere");
        let Some(text) = findings.keep(read_text(file).map_err(unreadable)) else { continue };
        for section in ini::examine(file, &text, findings) {
            let region = RegionConfig::read(&section, settings.public_address.ip, findings);
            let Some(region) = region else { continue };
            let keys = section.entries.iter().map(|it| (it.key.into(), it.place.line)).collect();
            let described =
                Described { region, file: file.clone(), heading: section.place.line, keys };
            findings.keep(claims.add(&described));
            regions.push(described);
        }
    }
    if let Some(file) = files.first().filter(|_| regions.is_empty())
        && findings.errors.len() == errors
    {
        let message = "no region file has a [Region name] section";
        findings.add(Place::whole(file).error(message, "add one, or remove the files"));
    }
    regions
}

/// In the order of their names.
pub fn list_region_files(dir: &Path, findings: &mut Findings) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let unreadable = |error| Place::whole(dir).error(error, "make it a readable folder");
    let mut files = Vec::new();
    for entry in findings.keep(entries.map_err(unreadable)).unwrap_or_default() {
        let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
        // Editors and macOS leave hidden twins beside a file.
        if name.starts_with('.') {
            continue;
        }
        let place = Place::whole(&path);
        if name.ends_with(".xml") {
            // OpenSimulator would load it, so passing over it would lose a region.
            let fix = "write the region as an .ini file";
            findings.add(place.error("region files in XML are not supported", fix));
        } else if name.ends_with(".ini.txt") {
            findings.add(place.warning("the file is not read", "take .txt off its name"));
        } else if name.ends_with(".ini") {
            files.push((name, path));
        }
    }
    files.sort();
    files.into_iter().map(|(_, path)| path).collect()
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
    fn add(&mut self, described: &Described) -> Result<(), Finding> {
        let (name, index) = (&described.region.name, self.labels.len());
        self.labels.push(format!("{name:?} ({})", described.place("")));
        let Some((other, clash, key)) = self.take(&described.region, index) else { return Ok(()) };
        let message = format!("regions {} and {} {clash}", self.labels[other], self.labels[index]);
        Err(described.place(key).error(message, format!("give one of them another {key}")))
    }

    /// Returns the earlier region that is in the way, if any, how, and what to change.
    fn take(
        &mut self,
        region: &RegionConfig,
        index: usize,
    ) -> Option<(usize, String, &'static str)> {
        let identity = [Claim::Name(region.name.to_lowercase()), Claim::Id(region.id)];
        for claim in identity.into_iter().chain(region.cells().map(Claim::Cell)) {
            if let Some(&other) = self.taken.get(&claim) {
                let (clash, key) = match claim {
                    Claim::Name(_) => ("have the same name".to_owned(), "name"),
                    Claim::Id(_) => ("have the same RegionUUID".to_owned(), "RegionUUID"),
                    Claim::Cell([x, y]) => (format!("overlap at {x},{y}"), "Location"),
                };
                return Some((other, clash, key));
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
        other.map(|other| (other, format!("have the same InternalPort, {port}"), "InternalPort"))
    }
}
