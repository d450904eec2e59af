//! Writes regions as an OAR: version 0.8 for one, and 1.0 for several.

use super::{Packer, control};
use crate::terrain_file::Format;
use crate::{RegionContent, RegionId, RegionSize, xml};
use std::collections::BTreeMap;
use std::io::{self, Write};

/// Keeps every path within a tar header's own 100 bytes.
const NAME_LETTERS: usize = 24;
/// The list of regions has an element for each cell between them, and must be read again.
const MAX_LISTED_CELLS: u64 = 1_000_000;

/// A region as the archive's control file lists it.
pub struct Listing<'a> {
    pub id: RegionId,
    pub name: &'a str,
    /// In cells of the grid.
    pub location: [u32; 2],
    pub size: RegionSize,
}

impl Listing<'_> {
    /// OpenSimulator reads paths as ASCII.
    fn file_name(&self) -> String {
        let letters = self.name.chars().take(NAME_LETTERS);
        letters.map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect()
    }

    fn size_element(&self) -> String {
        format!("<size_in_meters>{0},{0}</size_in_meters>\n", self.size.metres())
    }
}

impl<W: Write> Packer<W> {
    /// Begins an archive of version 0.8, which every release of OpenSimulator loads.
    pub fn one_region(
        out: W,
        time: u64,
        region: &Listing<'_>,
        content: &RegionContent,
    ) -> io::Result<Self> {
        let mut packer = Self::new(out, time);
        let info = format!("<region_info>\n{}</region_info>\n", region.size_element());
        packer.control_file([0, 8], &format!("<id>{}</id>\n", region.id), &info)?;
        packer.region("", region, content)?;
        Ok(packer)
    }

    /// Begins an archive of version 1.0. `content` is asked for one region at a time.
    pub fn several_regions(
        out: W,
        time: u64,
        regions: &[Listing<'_>],
        mut content: impl FnMut(usize) -> io::Result<RegionContent>,
    ) -> io::Result<Self> {
        let least = |axis: usize| regions.iter().map(|it| it.location[axis]).min().unwrap_or(0);
        let (west, south) = (least(0), least(1));
        let place = |region: &Listing<'_>| (region.location[1] - south, region.location[0] - west);
        let folder = |region: &Listing<'_>| {
            let (y, x) = place(region);
            format!("{}_{}_{}", x + 1, y + 1, region.file_name())
        };
        let by_place: BTreeMap<_, _> = regions.iter().map(|it| (place(it), it)).collect();

        // OpenSimulator's reader skips whatever follows an element's text, hence the line ends.
        let (mut rows, mut cells) = (String::from("<regions>\n<row>\n"), 0);
        let (mut next_y, mut next_x) = (0, 0);
        for ((y, x), region) in by_place {
            let gap = if y == next_y { x - next_x } else { x };
            cells += u64::from(y - next_y) + u64::from(gap);
            if cells > MAX_LISTED_CELLS {
                return Err(io::Error::other("the regions lie too far apart for one archive"));
            }
            rows += &"</row>\n<row>\n".repeat((y - next_y) as usize);
            rows += &"<region />\n".repeat(gap as usize);
            let (id, dir, size) = (region.id, folder(region), region.size_element());
            rows += &format!("<region>\n<id>{id}</id>\n<dir>{dir}</dir>\n{size}</region>\n");
            (next_y, next_x) = (y, x + 1);
        }
        let mut packer = Self::new(out, time);
        packer.control_file([1, 0], "", &(rows + "</row>\n</regions>\n"))?;
        for (index, region) in regions.iter().enumerate() {
            packer.region(&format!("regions/{}/", folder(region)), region, &content(index)?)?;
        }
        Ok(packer)
    }

    pub(crate) fn control_file(
        &mut self,
        version: [u8; 2],
        id: &str,
        body: &str,
    ) -> io::Result<()> {
        let ([major, minor], time) = (version, self.time);
        let xml = format!(
            "<archive major_version=\"{major}\" minor_version=\"{minor}\">\n\
             <creation_info>\n<datetime>{time}</datetime>\n{id}</creation_info>\n\
             <assets_included>True</assets_included>\n{body}</archive>\n"
        );
        self.add(control::PATH, xml)
    }

    fn region(
        &mut self,
        at: &str,
        region: &Listing<'_>,
        content: &RegionContent,
    ) -> io::Result<()> {
        let name = region.file_name();
        self.add(&format!("{at}settings/{name}.xml"), xml::write_settings(&content.settings))?;
        for parcel in &content.parcels {
            self.add(&format!("{at}landdata/{}.xml", parcel.id), xml::write_parcel(parcel))?;
        }
        let heights = Format::R32.write(&content.terrain).map_err(io::Error::other)?;
        self.add(&format!("{at}terrains/{name}.r32"), heights)?;
        self.gatherer.land(&content.settings, &content.parcels);
        for object in &content.objects {
            self.add(&format!("{at}objects/{}.xml", object.id()), xml::write_object(object))?;
            self.gatherer.object(object);
        }
        Ok(())
    }
}
