//! Fits an archive's terrain and parcels, which may be smaller or oblong, to a region.

use super::OarError;
use super::control::Extent;
use crate::terrain_file::MAX_HEIGHT;
use crate::warnings::{Warnings, quoted};
use crate::{AgentId, Parcel, RegionSize, Terrain};
use std::collections::HashSet;

/// One byte of a parcel's bitmap covers this many metres of a row.
const BYTE_METRES: u32 = 8 * Parcel::CELL_METRES;

/// An archive's terrain: a height for each metre, row by row from the south-west.
#[derive(Debug)]
pub struct Heightmap {
    width: usize,
    heights: Vec<f32>,
}

impl Heightmap {
    /// `None` outside the map.
    pub fn get(&self, x: u32, y: u32) -> Option<f32> {
        self.heights.chunks_exact(self.width).nth(y as usize)?.get(x as usize).copied()
    }

    pub(super) fn from_r32(
        path: &str,
        data: &[u8],
        sizes: Sizes,
        warnings: &mut Warnings,
    ) -> Result<Self, OarError> {
        let (floats, rest) = data.as_chunks();
        let extent = sizes.covering(floats.len() as u64).filter(|_| rest.is_empty());
        let (width, _) = sizes.fitting(extent, path, "terrain", data.len())?;
        let heights = floats.iter().copied().map(f32::from_le_bytes).collect();
        Ok(Self::new(path, width as usize, heights, warnings))
    }

    pub(super) fn new(
        path: &str,
        width: usize,
        mut heights: Vec<f32>,
        warnings: &mut Warnings,
    ) -> Self {
        let wild = heights.iter_mut().filter(|height| height.is_nan() || height.abs() > MAX_HEIGHT);
        let wild = wild.map(|height| *height = 0.0).count();
        if wild > 0 {
            warnings.add(format_args!(
                "{path:?}: {wild} heights were NaN or beyond {MAX_HEIGHT} m, and are now 0"
            ));
        }
        Self { width, heights }
    }

    /// `ground` with this map in its south-west corner.
    pub(super) fn laid_over(&self, ground: &Terrain) -> Terrain {
        Terrain::from_fn(ground.size(), |x, y| self.get(x, y).unwrap_or_else(|| ground.get(x, y)))
    }
}

/// The size that an archive states, and that of the region it is for.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub stated: Option<Extent>,
    pub region: RegionSize,
}

impl Sizes {
    pub fn check(self, (width, height): Extent) -> Result<Extent, OarError> {
        let region = self.region.metres();
        if width.max(height) > region {
            return Err(OarError::LargerThanRegion { width, height, region });
        }
        Ok((width, height))
    }

    /// The extent of land with this area: as stated or else, as OpenSimulator assumes, square.
    fn covering(self, square_metres: u64) -> Option<Extent> {
        let side = square_metres.isqrt() as u32;
        [self.stated, Some((side, side))].into_iter().flatten().find(|&(width, height)| {
            let whole_bytes = width > 0 && width.is_multiple_of(BYTE_METRES);
            whole_bytes && u64::from(width) * u64::from(height) == square_metres
        })
    }

    fn fitting(
        self,
        extent: Option<Extent>,
        path: &str,
        what: &str,
        bytes: usize,
    ) -> Result<Extent, OarError> {
        let cause = || format!("a {what} of {bytes} bytes fits no size of region");
        self.check(extent.ok_or_else(|| OarError::bad_entry(path, cause()))?)
    }

    /// Lays a parcel's bitmap out for the region.
    pub fn fit_parcel(self, path: &str, parcel: &mut Parcel) -> Result<(), OarError> {
        let bytes = parcel.bitmap.len();
        if bytes > 0 {
            let extent = self.covering(bytes as u64 * u64::from(BYTE_METRES * Parcel::CELL_METRES));
            let (width, _) = self.fitting(extent, path, "parcel bitmap", bytes)?;
            parcel.bitmap = regridded(&parcel.bitmap, (width / BYTE_METRES) as usize, self.region);
        }
        Ok(())
    }
}

/// A bitmap with rows of `row_bytes`, put in the south-west corner of one for `size`.
fn regridded(bitmap: &[u8], row_bytes: usize, size: RegionSize) -> Vec<u8> {
    let new_row_bytes = (size.metres() / BYTE_METRES) as usize;
    let mut new = vec![0; new_row_bytes * new_row_bytes * 8];
    for (new_row, row) in new.chunks_mut(new_row_bytes).zip(bitmap.chunks(row_bytes.max(1))) {
        new_row.iter_mut().zip(row).for_each(|(new, byte)| *new = *byte);
    }
    new
}

/// Makes every cell of the region belong to exactly one parcel, each with a local id of its own.
pub fn divide(
    mut parcels: Vec<Parcel>,
    size: RegionSize,
    estate_owner: AgentId,
    warnings: &mut Warnings,
) -> Vec<Parcel> {
    let mut rest = Parcel::whole_region(size, estate_owner);
    parcels.retain_mut(|parcel| {
        parcel.bitmap = regridded(&parcel.bitmap, parcel.cells_across() / 8, size);
        let claimed = parcel.area();
        for (cells, free) in parcel.bitmap.iter_mut().zip(&mut rest.bitmap) {
            *cells &= *free;
            *free &= !*cells;
        }
        let (name, area) = (quoted(&parcel.name), parcel.area());
        if area == 0 {
            warnings.add(format_args!("parcel {name} has no land of its own, and is left out"));
        } else if area < claimed {
            let lost = claimed - area;
            warnings.add(format_args!("parcel {name} loses {lost} m² that another also covers"));
        }
        area > 0
    });
    if rest.area() > 0 {
        parcels.push(Parcel { local_id: 0, ..rest });
    }

    let wanted: HashSet<_> = parcels.iter().map(|parcel| parcel.local_id).collect();
    let mut spare = (1..).filter(|id| !wanted.contains(id));
    let mut taken = HashSet::new();
    for parcel in &mut parcels {
        if parcel.local_id < 1 || !taken.insert(parcel.local_id) {
            parcel.local_id = spare.next().unwrap_or_default();
        }
    }
    parcels
}
