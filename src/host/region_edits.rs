//! Adding a region to the region files, and taking one out of them.

use super::Rejection;
use super::config::{Described, RegionConfig, examine_regions, find_named, list_region_files};
use super::data_folder::DataFolder;
use crate::services::Grid;
use crate::settings::{Findings, Settings, check_name, read_text};
use anyhow::{Context, Result};
use region_format::{RegionId, RegionSize, RegionStore};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// In a removed region's folder, it holds the section that was taken out.
const KEPT_SECTION: &str = "region.ini";
const FIRST_PLACE: [u32; 2] = [1000, 1000];
/// Cells to the east of the default region in which a free place is looked for.
const SEARCH_CELLS: u32 = 4096;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewRegion {
    pub name: String,
    pub location: Option<[u32; 2]>,
    /// In metres.
    pub size: Option<u32>,
    pub port: Option<u16>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Added {
    pub name: String,
    pub id: RegionId,
    pub location: [u32; 2],
    pub size: RegionSize,
    /// 0 takes any that is free.
    pub port: u16,
    pub file: PathBuf,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Removed {
    pub name: String,
    /// Where its content stays.
    pub content: PathBuf,
    /// A region file that brings it back, unless its section had been deleted by hand.
    pub section: Option<PathBuf>,
}

/// `grid` is asked which places are free.
pub fn add(
    folder: &DataFolder,
    settings: &Settings,
    new: &NewRegion,
    grid: Option<&dyn Grid>,
) -> Result<(Added, RegionConfig)> {
    let name = new.name.trim();
    check_name(name).map_err(Rejection::invalid)?;
    if name.contains(']') {
        return Err(Rejection::invalid("a region file cannot hold a name with ] in it"));
    }
    let size = new.size.map_or(Ok(RegionSize::STANDARD), RegionSize::try_from);
    let (size, id) = (size.map_err(Rejection::invalid)?, RegionId::random());
    let described = describe(folder, settings, None)?;
    let others: Vec<_> = described.iter().map(|it| &it.region).collect();
    let location @ [x, y] = new.location.map_or_else(|| free_place(&others, size, grid), Ok)?;
    // Fixed ports are a sign of a firewall, behind which any other would be unreachable.
    let highest = others.iter().map(|it| it.bind.port()).max().filter(|&port| port > 0);
    let port = new.port.or(highest.and_then(|port| port.checked_add(1))).unwrap_or(0);

    let metres = size.metres();
    let text = format!(
        "[{name}]\nRegionUUID = {id}\nLocation = {x},{y}\nSizeX = {metres}\nSizeY = {metres}\n\
         InternalPort = {port}\n"
    );
    let file = free_file(folder, described.first().map(|it| it.place("").file), name);
    let draft = draft(&folder.region_files(), text.as_bytes())?;
    let checked = describe(folder, settings, Some(draft.path())).map_err(|error| {
        let draft = draft.path().display().to_string();
        Rejection::invalid(format!("{error:#}").replace(&draft, "the new region"))
    });
    let config = checked?.pop().context("the new region was not read")?.region;
    draft.persist_noclobber(&file).with_context(|| format!("cannot write {}", file.display()))?;
    File::open(folder.region_files())?.sync_all()?;
    Ok((Added { name: name.into(), id, location, size, port, file }, config))
}

/// It deletes no content.
pub fn remove(folder: &DataFolder, settings: &Settings, name: &str) -> Result<Removed> {
    let described = check_removal(folder, settings, name)?;
    let (place, removed) = (described.place(""), retire(folder, &described.region)?);
    let first = place.line.unwrap_or(1);
    let lines = first..=described.keys.iter().filter_map(|(_, line)| *line).max().unwrap_or(first);
    let text = read_text(place.file)?;
    let (inside, outside): (Vec<_>, Vec<_>) =
        (1..).zip(text.lines()).partition(|(number, _)| lines.contains(number));

    let kept: String = inside.iter().map(|(_, line)| format!("{line}\n")).collect();
    let section = removed.content.join(KEPT_SECTION);
    replace(&section, kept.as_bytes())?;
    if outside.iter().all(|(_, line)| line.trim().is_empty()) {
        fs::remove_file(place.file)?;
        File::open(folder.region_files())?.sync_all()?;
    } else {
        let rest = without_lines(&fs::read(place.file)?, |number| lines.contains(&number));
        replace(&place.file.canonicalize()?, &rest)?;
    }
    Ok(Removed { section: Some(section), ..removed })
}

/// All of a removal that does not concern the region files.
pub(super) fn retire(folder: &DataFolder, region: &RegionConfig) -> Result<Removed> {
    let content = folder.region_dir(region.id);
    // A region that cannot be read may well be removed.
    if let Ok(Some(stored)) = RegionStore::open(&content)?.latest()
        && stored.handovers().is_ok_and(|pending| !pending.is_empty())
    {
        return Err(Rejection::conflict(
            "things are still on their way between it and inventories; run it for a moment first",
        ));
    }
    Ok(Removed { name: region.name.clone(), content, section: None })
}

pub(super) fn check_removal(
    folder: &DataFolder,
    settings: &Settings,
    name: &str,
) -> Result<Described> {
    let mut all = describe(folder, settings, None)?;
    let id = find_named(&all, |it| &it.region.name, name).map_err(Rejection::unknown)?.region.id;
    if all.len() == 1 {
        return Err(Rejection::conflict("it is the world's only region; add another first"));
    }
    all.retain(|it| it.region.id == id);
    all.pop().context("the region was not read")
}

/// Loading would otherwise make a first region, in a world that has some.
pub(super) fn check_has_files(folder: &DataFolder) -> Result<()> {
    let dir = folder.region_files();
    if list_region_files(&dir, &mut Findings::default()).is_empty() {
        return Err(Rejection::invalid(format!("{} holds no region file", dir.display())));
    }
    Ok(())
}

/// With every check that start-up makes. It changes nothing.
pub fn describe(
    folder: &DataFolder,
    settings: &Settings,
    extra: Option<&Path>,
) -> Result<Vec<Described>> {
    let mut findings = Findings::default();
    let mut files = list_region_files(&folder.region_files(), &mut findings);
    files.extend(extra.map(Path::to_owned));
    let regions = examine_regions(&files, settings, &mut findings);
    findings.conclude().map(|()| regions).map_err(Rejection::invalid)
}

/// The nearest to the east of the default region.
fn free_place(
    others: &[&RegionConfig],
    size: RegionSize,
    grid: Option<&dyn Grid>,
) -> Result<[u32; 2]> {
    let cell = RegionSize::STANDARD.metres();
    let [west, south] = others.first().map_or(FIRST_PLACE, |first| first.location());
    let taken: HashSet<_> = others.iter().flat_map(|other| other.cells()).collect();
    let side = size.metres() / cell;
    for x in west..west + SEARCH_CELLS {
        if (x..x + side).any(|x| (south..south + side).any(|y| taken.contains(&[x, y]))) {
            continue;
        }
        let metres = |x: u32, y: u32| (x.saturating_mul(cell), y.saturating_mul(cell));
        let (low, (east, north)) = (metres(x, south), metres(x + side, south + side));
        let there = grid.map(|grid| grid.in_area(low, (east - 1, north - 1))).transpose()?;
        if there.is_none_or(|regions| regions.is_empty()) {
            return Ok([x, south]);
        }
    }
    Err(Rejection::conflict("no place to the east of the default region is free; give a location"))
}

/// Files are read in the order of their names, so it must come after the default region's.
fn free_file(folder: &DataFolder, default: Option<&Path>, name: &str) -> PathBuf {
    let mut stem = name.replace(|it: char| !it.is_alphanumeric(), "-");
    let first = default.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    if format!("{stem}-").to_lowercase() <= first.to_lowercase() {
        stem = format!("{}_{stem}", first.rsplit_once('.').unwrap_or_default().0);
    }
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let paths = std::iter::once(stem.clone()).chain(numbered);
    let mut paths = paths.map(|stem| folder.region_files().join(format!("{stem}.ini")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Every other byte stays, whatever the encoding and the line endings. Lines count from 1.
fn without_lines(file: &[u8], is_unwanted: impl Fn(usize) -> bool) -> Vec<u8> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(file).unwrap_or((encoding_rs::UTF_8, 0));
    let [cr, lf]: [&[u8]; 2] = match encoding.name() {
        "UTF-16LE" => [b"\r\0", b"\n\0"],
        "UTF-16BE" => [b"\0\r", b"\0\n"],
        _ => [b"\r", b"\n"],
    };
    let (mark, text) = file.split_at(mark);
    let (mut rest, mut line, mut units) = (mark.to_vec(), 1, text.chunks(lf.len()).peekable());
    while let Some(unit) = units.next() {
        if !is_unwanted(line) {
            rest.extend(unit);
        }
        line += usize::from(unit == lf || unit == cr && units.peek() != Some(&lf));
    }
    rest
}

/// Its name is hidden, so it is not read as a region file.
fn draft(dir: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let write = || {
        let mut draft = NamedTempFile::new_in(dir)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all().map(|()| draft)
    };
    write().with_context(|| format!("cannot write in {}", dir.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let dir = path.parent().context("the file is in no folder")?;
    let draft = draft(dir, bytes)?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(File::open(dir)?.sync_all()?)
}
