//! `archive.xml`: an archive's version, its regions and their size.

use super::OarError;
use crate::warnings::quoted;
use crate::xml::{Element, with_root};

pub const PATH: &str = "archive.xml";

/// Metres east to west, and south to north.
pub type Extent = (u32, u32);

/// Cells of the grid east and north of an archive's first region: the westernmost of its
/// southernmost row.
pub type Offset = [i32; 2];

pub struct Listed {
    /// Under `regions/`; empty before version 1.
    pub folder: String,
    pub offset: Offset,
    /// Archives before 0.8 do not state it.
    pub extent: Option<Extent>,
}

/// At least one.
pub fn regions(xml: &[u8]) -> Result<Vec<Listed>, OarError> {
    with_root(xml, "archive", |archive| {
        let version = |part| archive.attribute(part).unwrap_or_default();
        let (major, minor) = (version("major_version"), version("minor_version"));
        if !matches!(major.trim().parse(), Ok(0 | 1)) {
            return Err(OarError::Version(quoted(&format!("{major}.{minor}"))));
        }
        let (mut listed, mut first) = (Vec::new(), None);
        for (row, y) in archive.child("regions").into_iter().flat_map(Element::children).zip(0..) {
            for (region, x) in row.children().zip(0..) {
                // A gap in the grid is a region without a folder.
                let Some(folder) = region.child("dir") else { continue };
                let [west, south] = *first.get_or_insert([x, y]);
                let (folder, offset) = (folder_key(folder.text()), [x - west, y - south]);
                listed.push(Listed { folder, offset, extent: extent(Some(region))? });
            }
        }
        if listed.is_empty() {
            let extent = extent(archive.child("region_info"))?;
            listed.push(Listed { folder: String::new(), offset: [0, 0], extent });
        }
        Ok(listed)
    })
    .map_err(OarError::in_entry(PATH))?
}

/// OpenSimulator writes paths in ASCII, with `?` for any other letter.
pub fn folder_key(folder: &str) -> String {
    folder.replace(|letter: char| !letter.is_ascii(), "?")
}

fn extent(region: Option<Element<'_>>) -> Result<Option<Extent>, OarError> {
    let size = region.and_then(|region| region.child("size_in_meters"));
    size.map(|size| parse_extent(size.text())).transpose()
}

fn parse_extent(text: &str) -> Result<Extent, OarError> {
    let side = |side: &str| side.trim().parse().ok().filter(|&metres: &u32| metres > 0);
    text.split_once(',')
        .and_then(|(width, height)| Some((side(width)?, side(height)?)))
        .ok_or_else(|| OarError::bad_entry(PATH, format!("{} is not a size", quoted(text))))
}
