//! Sculpted prims: an image whose colours are the points of a sheet, in the unit box.

use super::sweep::add_sheet;
use crate::protocol::mesh::Triangles;
use glam::Vec3;
use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};

pub const SPHERE: u8 = 1;
pub const TORUS: u8 = 2;
pub const CYLINDER: u8 = 4;

/// The largest texture that a viewer uploads.
const MAX_SIDE: u32 = 2048;
/// A larger map is decoded at a lower resolution, since few of its pixels are read.
const FULL_SIZE_PIXELS: u32 = 256 * 256;
/// As many as viewers draw from close by.
const MAX_SQUARES: usize = 32 * 32;
const MIN_SQUARES_ACROSS: usize = 4;

pub struct SculptMap {
    width: usize,
    /// Row by row from the top.
    points: Vec<Vec3>,
}

impl SculptMap {
    pub fn decode(asset: &[u8]) -> Result<Self, String> {
        let unreadable = |error| format!("it is no JPEG 2000 image: {error}");
        let mut image = Image::new(asset, &DecodeSettings::default()).map_err(unreadable)?;
        let (width, height) = (image.width(), image.height());
        let channels = image.color_space().num_channels();
        if width.max(height) > MAX_SIDE || !(3..=4).contains(&channels) {
            return Err(format!(
                "a {width} by {height} image in {channels} channels is no sculpt map"
            ));
        }
        let shrink = (width * height / FULL_SIZE_PIXELS).isqrt();
        if shrink > 1 {
            let target_resolution = Some((width.div_ceil(shrink), height.div_ceil(shrink)));
            let settings = DecodeSettings { target_resolution, ..DecodeSettings::default() };
            image = Image::new(asset, &settings).map_err(unreadable)?;
        }
        let mut context = DecoderContext::default();
        let decoded = image.decode(&mut context).map_err(unreadable)?;
        let samples = decoded.data_u8().map_err(|_| "its decoding was cancelled")?;
        let pixels = samples.chunks_exact(decoded.components().len().max(3));
        let point =
            |rgb: &[u8]| Vec3::new(rgb[0].into(), rgb[1].into(), rgb[2].into()) / 255.0 - 0.5;
        let map = Self { width: image.width() as usize, points: pixels.map(point).collect() };
        let whole = map.points.len() == map.width * image.height() as usize;
        if whole && !map.points.is_empty() { Ok(map) } else { Err("it lacks pixels".into()) }
    }

    /// `stitching` says which of the sheet's edges are joined. Anything unknown joins none.
    pub fn surface(&self, stitching: u8) -> Triangles {
        let (width, height) = (self.width, self.points.len() / self.width);
        let squares = (width * height / 4).clamp(MIN_SQUARES_ACROSS.pow(2), MAX_SQUARES);
        let rows = (squares * height / width).isqrt().max(MIN_SQUARES_ACROSS);
        let columns = (squares / rows).max(MIN_SQUARES_ACROSS);
        let rows = squares / columns;
        let point = |column: usize, row: usize| {
            let x = match stitching {
                SPHERE if row == 0 || row == rows => width / 2,
                SPHERE | TORUS | CYLINDER if column == columns => 0,
                _ => (column * width / columns).min(width - 1),
            };
            let y = if stitching == TORUS && row == rows { 0 } else { row * height / rows };
            // Viewers count rows from the bottom.
            self.points[(height - 1).saturating_sub(y) * width + x]
        };
        let grid = (0..=rows).flat_map(|row| (0..=columns).map(move |column| point(column, row)));
        let mut surface = Triangles::default();
        add_sheet(&mut surface, grid.collect(), columns + 1);
        surface
    }
}
