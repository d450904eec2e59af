//! Builds an archive from content that is no file, with the checks that a file's would get.

use super::land::Sizes;
use super::{Archive, Heightmap, OarError};
use crate::xml::{self, Notes};
use crate::{Object, Parcel, RegionSize};

impl Archive {
    pub fn add_object(&mut self, object: Object) {
        let notes = &mut Notes { source: &object.id().to_string(), warnings: &mut self.warnings };
        self.objects.push(xml::checked(object, notes));
    }

    pub fn add_parcel(&mut self, mut parcel: Parcel, region: RegionSize) -> Result<(), OarError> {
        Sizes { stated: None, region }.fit_parcel(&parcel.name.clone(), &mut parcel)?;
        self.parcels.push(parcel);
        Ok(())
    }

    /// `heights` are in rows of `width`, which is not zero, from the south-west.
    pub fn set_terrain(&mut self, width: usize, heights: Vec<f32>, region: RegionSize) {
        let (depth, side) = (heights.len() / width, region.metres() as usize);
        if (width, depth) != (side, side) {
            self.warnings.add(format_args!(
                "the terrain is {width} m by {depth} m, and the region is {side} m across"
            ));
        }
        self.terrain = Some(Heightmap::new("terrain", width, heights, &mut self.warnings));
    }
}
