//! The world map's tiles, at `/map-<level>-<x>-<y>-objects.jpg`.
//!
//! Anyone may ask for them, so they have one thread to themselves and keep what they have drawn.
//! They are drawn from a region's published view, which does not wake it.

mod atlas;
mod canvas;
mod chart;
mod palette;
mod picture;
mod portrait;
mod solid;

pub use chart::{Chart, Surveyor};

use super::Simulator;
use super::caps::respond_from_worker;
use crate::net::http::{Responder, Response};
use crate::services::{ServiceResult, Workers};
use atlas::Atlas;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Instant;

/// The side of a tile in pixels, and of a cell of the grid in metres.
const SIDE: u32 = 256;
const MAX_LEVEL: u32 = 8;

/// Level 1 shows one cell, and each level twice as many each way as the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    level: u32,
    /// Its south-west cell.
    x: u32,
    y: u32,
}

impl Tile {
    /// A cell inside a tile names that tile.
    pub fn named(path: &str) -> Option<Self> {
        let numbers = path.strip_prefix("map-")?.strip_suffix("-objects.jpg")?.split('-');
        let numbers: Vec<u32> = numbers.map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let [level @ 1..=MAX_LEVEL, x, y] = numbers[..] else { return None };
        let [x, y] = [x, y].map(|cell| cell >> (level - 1) << (level - 1));
        (x.max(y) <= u32::MAX / SIDE).then_some(Self { level, x, y })
    }

    fn cells_across(self) -> u32 {
        1 << (self.level - 1)
    }
}

pub struct MapTiles {
    pub worker: Workers,
    atlas: Arc<Mutex<Atlas>>,
}

impl MapTiles {
    pub fn start() -> std::io::Result<Self> {
        Ok(Self { worker: Workers::start("map", 1)?, atlas: Arc::default() })
    }

    /// It may take seconds to draw. `None` if the tile shows no region.
    pub fn jpeg(&self, simulator: &Simulator, tile: Tile) -> ServiceResult<Option<Arc<[u8]>>> {
        self.atlas.lock().jpeg(Instant::now(), simulator, tile)
    }

    /// Runs on the event loop.
    pub fn serve(&self, simulator: &Arc<Simulator>, tile: Tile, responder: Responder) {
        let (simulator, atlas) = (simulator.clone(), self.atlas.clone());
        let answer = move || match atlas.lock().jpeg(Instant::now(), &simulator, tile) {
            Ok(Some(jpeg)) => Response::new(200)
                .content_type("image/jpeg")
                .header("Cache-Control", "max-age=60")
                .body(jpeg),
            Ok(None) => Response::text(404, "No region is there."),
            Err(error) => error.into(),
        };
        respond_from_worker(|job| self.worker.run(job).is_ok(), responder, answer);
    }
}
