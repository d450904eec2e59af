//! One region as the map shows it, cell by cell.

use super::SIDE;
use super::canvas::{Canvas, Ground, MARGIN};
use super::palette::Palette;
use super::picture::Picture;
use super::solid::Solid;
use crate::services::{ServiceError, ServiceResult, Services};
use crate::viewer::Published;
use crate::viewer::survey::unreadable;
use glam::UVec2;
use region_format::{RegionContent, Terrain};
use std::sync::Arc;

pub const THUMBNAIL_SIDE: u32 = 16;
/// What is higher above the ground is a skybox, and is left out.
const SKY_METRES: f32 = 256.0;
/// Regions up to this size get four samples a pixel, for smooth edges.
const FINE_METRES: u32 = 1024;

/// Both lists go row by row from the south-west.
pub struct Portrait {
    pub cells_across: u32,
    thumbnails: Vec<Picture>,
    /// Each cell's own tile, and the same at half the size. Empty once forgotten.
    details: Vec<(Arc<[u8]>, Picture)>,
}

impl Portrait {
    pub fn draw(
        from: &Published,
        palette: &mut Palette,
        services: &Services,
    ) -> ServiceResult<Self> {
        let RegionContent { settings, terrain, objects, .. } = &content(from)?;
        let mut colours = palette.begin(&*services.assets);
        let ground = Ground { terrain, settings, colours: colours.of_ground(settings) };
        let prims = objects.iter().flat_map(|object| {
            let prims = object.prims().iter().enumerate();
            prims.filter_map(|(link, prim)| Solid::new(prim, object.world_pose(link)))
        });
        let mut solids: Vec<_> = prims.filter(|solid| is_near_the_ground(solid, terrain)).collect();
        // The largest get their colours first, in case there are too many textures to read.
        solids.sort_by(|a, b| b.footprint().total_cmp(&a.footprint()));
        solids
            .retain_mut(|solid| colours.of_prim(solid.prim).map(|it| solid.colour = it).is_some());
        solids.sort_by(|a, b| b.high.z.total_cmp(&a.high.z));

        let metres = terrain.size().metres();
        let (cells_across, grain) = (metres / SIDE, if metres <= FINE_METRES { 2 } else { 1 });
        let mut portrait = Self { cells_across, thumbnails: Vec::new(), details: Vec::new() };
        for cell in 0..cells_across * cells_across {
            let corner = (UVec2::new(cell % cells_across, cell / cells_across) * SIDE).as_vec2();
            let mut canvas = Canvas::new(corner - MARGIN as f32, grain, &ground);
            solids.iter().for_each(|solid| canvas.draw(solid));
            let picture = canvas.finish(settings.water_height);
            let half = picture.shrunk_to(SIDE / 2);
            portrait.thumbnails.push(half.shrunk_to(THUMBNAIL_SIDE));
            portrait.details.push((picture.to_jpeg()?, half));
        }
        Ok(portrait)
    }

    pub fn jpeg(&self, x: u32, y: u32) -> Option<Arc<[u8]>> {
        self.details.get((y * self.cells_across + x) as usize).map(|(jpeg, _)| jpeg.clone())
    }

    /// `corner` is where its south-west cell lies in the tile, in cells of `cell_side` pixels.
    pub fn paste_into(&self, tile: &mut Picture, corner: [i64; 2], cell_side: u32) {
        for (cell, thumbnail) in (0..).zip(&self.thumbnails) {
            let place = |corner: i64, cell: u32| {
                let pixel = (corner + i64::from(cell)) * i64::from(cell_side);
                u32::try_from(pixel).ok().filter(|pixel| *pixel < SIDE)
            };
            let x = place(corner[0], cell % self.cells_across);
            let Some((x, y)) = x.zip(place(corner[1], cell / self.cells_across)) else { continue };
            let detail = self.details.get(cell as usize).filter(|_| cell_side > THUMBNAIL_SIDE);
            tile.paste(&detail.map_or(thumbnail, |(_, half)| half).shrunk_to(cell_side), x, y);
        }
    }

    pub fn detail_bytes(&self) -> usize {
        self.details.iter().map(|(jpeg, half)| jpeg.len() + half.bytes()).sum()
    }

    pub fn forget_detail(&mut self) {
        self.details = Vec::new();
    }
}

fn content(published: &Published) -> ServiceResult<RegionContent> {
    match published {
        Published::Live(view) => Ok(view.to_content()),
        Published::Stored(snapshot) => {
            // The shared pool belongs to the frames of regions that are awake.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
            let pool = pool.map_err(|error| ServiceError::Failed(error.to_string()))?;
            pool.install(|| snapshot.load()).map_err(unreadable)
        }
    }
}

fn is_near_the_ground(solid: &Solid, terrain: &Terrain) -> bool {
    let middle = solid.low.midpoint(solid.high);
    solid.low.z < terrain.height_at(middle.x, middle.y) + SKY_METRES
}
