//! What has been drawn, and when it is drawn again.

use super::palette::Palette;
use super::picture::Picture;
use super::portrait::{self, Portrait};
use super::{SIDE, Tile};
use crate::services::ServiceResult;
use crate::viewer::allowance::{Allowance, Rate};
use crate::viewer::{LocalRegion, Published, Simulator};
use region_format::RegionId;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// How often a region that keeps changing is drawn.
const REDRAWS: Rate = Rate { burst: 3, each: Duration::from_secs(60) };
/// About 1,000 cells' worth. Past it, the regions least lately asked for keep only their thumbnails.
const MAX_DETAIL_BYTES: usize = 64 << 20;
/// Tiles above level 1, of about 10 KB each.
const MAX_OVERVIEWS: usize = 1024;

#[derive(Default)]
pub struct Atlas {
    regions: HashMap<RegionId, Drawn>,
    /// Each with the editions of the drawings that it was made of.
    overviews: HashMap<Tile, (Vec<u64>, Arc<[u8]>)>,
    palette: Palette,
    last_edition: u64,
}

struct Drawn {
    portrait: Portrait,
    source: Weak<Published>,
    edition: u64,
    redraws: Allowance,
    wanted_at: Instant,
}

impl Atlas {
    /// `None` if the tile shows no region.
    pub fn jpeg(
        &mut self,
        now: Instant,
        simulator: &Simulator,
        tile: Tile,
    ) -> ServiceResult<Option<Arc<[u8]>>> {
        let (low, reach) = ((tile.x * SIDE, tile.y * SIDE), tile.cells_across() * SIDE - 1);
        let mut regions = simulator.regions();
        regions.retain(|it| it.info.reaches_into(low, (low.0 + reach, low.1 + reach)));
        let Some(first) = regions.first() else { return Ok(None) };
        let corner = |region: &LocalRegion| {
            let (west, south) = region.info.handle.metres();
            [(west, tile.x), (south, tile.y)]
                .map(|(at, from)| i64::from(at / SIDE) - i64::from(from))
        };
        if tile.level == 1 {
            let [x, y] = corner(first).map(|offset| offset.unsigned_abs() as u32);
            return Ok(self.drawn(now, simulator, first, true)?.portrait.jpeg(x, y));
        }

        let editions = regions.iter().map(|it| Ok(self.drawn(now, simulator, it, false)?.edition));
        let editions = editions.collect::<ServiceResult<Vec<_>>>()?;
        if let Some((_, jpeg)) = self.overviews.get(&tile).filter(|(from, _)| *from == editions) {
            return Ok(Some(jpeg.clone()));
        }
        let (mut picture, cell_side) = (Picture::of_sea(SIDE), SIDE / tile.cells_across());
        let needs_detail = cell_side > portrait::THUMBNAIL_SIDE;
        for region in &regions {
            let portrait = &self.drawn(now, simulator, region, needs_detail)?.portrait;
            portrait.paste_into(&mut picture, corner(region), cell_side);
        }
        if self.overviews.len() >= MAX_OVERVIEWS {
            self.overviews.clear();
        }
        let jpeg = picture.to_jpeg()?;
        self.overviews.insert(tile, (editions, jpeg.clone()));
        Ok(Some(jpeg))
    }

    fn drawn(
        &mut self,
        now: Instant,
        simulator: &Simulator,
        region: &LocalRegion,
        needs_detail: bool,
    ) -> ServiceResult<&Drawn> {
        let (id, published) = (region.info.id, region.published.load_full());
        let serves = self.regions.get_mut(&id).is_some_and(|drawn| {
            drawn.wanted_at = now;
            let is_current = std::ptr::eq(drawn.source.as_ptr(), &*published);
            (!needs_detail || drawn.portrait.detail_bytes() > 0)
                && (is_current || !drawn.redraws.take(now, REDRAWS))
        });
        if !serves {
            let portrait = Portrait::draw(&published, &mut self.palette, &simulator.services)?;
            let redraws = self.regions.remove(&id).map(|old| old.redraws).unwrap_or_default();
            self.make_room(portrait.detail_bytes());
            self.last_edition += 1;
            let (source, edition) = (Arc::downgrade(&published), self.last_edition);
            self.regions.insert(id, Drawn { portrait, source, edition, redraws, wanted_at: now });
        }
        Ok(&self.regions[&id])
    }

    fn make_room(&mut self, mut bytes: usize) {
        let mut kept: Vec<_> = self.regions.values_mut().collect();
        kept.sort_unstable_by_key(|drawn| std::cmp::Reverse(drawn.wanted_at));
        for drawn in kept {
            bytes += drawn.portrait.detail_bytes();
            if bytes > MAX_DETAIL_BYTES {
                drawn.portrait.forget_detail();
            }
        }
    }
}
