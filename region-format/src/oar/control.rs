//! `archive.xml`: an archive's version, its regions and their size.

use super::OarError;
use crate::warnings::quoted;
use crate::xml::{Element, with_root};

pub const PATH: &str = "archive.xml";
const NAMED_REGIONS: usize = 20;

/// Metres east to west, and south to north.
pub type Extent = (u32, u32);

/// The size of the archive's one region. Archives before 0.8 do not state it.
pub fn extent(xml: &[u8]) -> Result<Option<Extent>, OarError> {
    with_root(xml, "archive", |archive| {
        let version = |part| archive.attribute(part).unwrap_or_default();
        let (major, minor) = (version("major_version"), version("minor_version"));
        if !matches!(major.trim().parse(), Ok(0 | 1)) {
            return Err(OarError::Version(quoted(&format!("{major}.{minor}"))));
        }
        let region = only_region(archive)?.or(archive.child("region_info"));
        let size = region.and_then(|region| region.child("size_in_meters"));
        size.map(|size| parse_extent(size.text())).transpose()
    })
    .map_err(OarError::in_entry(PATH))?
}

/// From the rows of version 1, where a gap in the grid is a region without a folder.
fn only_region(archive: Element<'_>) -> Result<Option<Element<'_>>, OarError> {
    let rows = archive.child("regions").into_iter().flat_map(Element::children);
    let regions = rows.flat_map(Element::children);
    let regions: Vec<_> =
        regions.filter_map(|region| Some((region, region.child("dir")?.text()))).collect();
    match regions[..] {
        [] => Ok(None),
        [(region, _)] => Ok(Some(region)),
        _ => Err(several_regions(regions.iter().map(|(_, folder)| *folder))),
    }
}

pub fn several_regions<'a>(folders: impl IntoIterator<Item = &'a str>) -> OarError {
    let mut folders = folders.into_iter();
    let mut names: Vec<_> = folders.by_ref().take(NAMED_REGIONS).map(quoted).collect();
    names.extend(folders.next().map(|_| "and more".into()));
    OarError::SeveralRegions(names.join(", "))
}

fn parse_extent(text: &str) -> Result<Extent, OarError> {
    let side = |side: &str| side.trim().parse().ok().filter(|&metres: &u32| metres > 0);
    text.split_once(',')
        .and_then(|(width, height)| Some((side(width)?, side(height)?)))
        .ok_or_else(|| OarError::bad_entry(PATH, format!("{} is not a size", quoted(text))))
}
