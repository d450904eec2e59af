//! What a region remembers of the grid around it, so that no frame has to ask.

use super::offset_between;
use crate::services::RegionInfo;
use glam::Vec3;
use region_format::{RegionHandle, RegionId};
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};

const KEPT_FOR: Duration = Duration::from_secs(30);
const RETRY_AFTER: Duration = Duration::from_secs(5);
/// Past it the list starts again. A person clicks on a few empty places in that time.
const MAX_EMPTY_PLACES: usize = 1024;

/// The regions that can be seen from this one. While the grid is down, the last list holds.
#[derive(Default)]
pub struct Neighbours {
    known: Option<Vec<RegionInfo>>,
    /// Those that came up while the grid was being asked, and so may be missing from its answer.
    newcomers: Vec<RegionInfo>,
    ask_at: Option<Instant>,
    is_asking: bool,
    revision: u32,
}

impl Neighbours {
    /// `None` until the grid has answered once.
    pub fn known(&self) -> Option<&[RegionInfo]> {
        self.known.as_deref()
    }

    /// Changes whenever the list does.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// The one that holds a point, which is given in the frame of `here`.
    pub fn at(&self, here: RegionHandle, point: Vec3) -> Option<&RegionInfo> {
        self.known()?.iter().find(|region| {
            let (point, side) = (point + offset_between(here, region.handle), region.size.metres());
            [point.x, point.y].iter().all(|metres| (0.0..side as f32).contains(metres))
        })
    }

    /// If it says yes, [`learn`](Self::learn) must follow.
    pub fn begin_asking(&mut self, now: Instant) -> bool {
        let is_due = !self.is_asking && self.ask_at.is_none_or(|due| due <= now);
        self.is_asking |= is_due;
        is_due
    }

    /// `None` if the grid did not answer.
    pub fn learn(&mut self, now: Instant, found: Option<Vec<RegionInfo>>) {
        self.is_asking = false;
        self.ask_at = Some(now + if found.is_some() { KEPT_FOR } else { RETRY_AFTER });
        if found.is_some() && found != self.known {
            self.known = found;
            self.revision += 1;
        }
        std::mem::take(&mut self.newcomers).into_iter().for_each(|region| self.welcome(region));
    }

    pub fn dismiss(&mut self, region: RegionId) {
        self.newcomers.retain(|newcomer| newcomer.id != region);
        if let Some(known) = &mut self.known {
            self.revision += known.extract_if(.., |old| old.id == region).count() as u32;
        }
    }

    pub fn welcome(&mut self, region: RegionInfo) {
        if self.is_asking {
            self.newcomers.push(region.clone());
        }
        if let Some(known) = &mut self.known {
            known.retain(|old| old.id != region.id && !old.overlaps(&region));
            known.push(region);
            self.revision += 1;
        }
    }
}

/// The cells of the grid where a teleport has lately found no region.
#[derive(Default)]
pub struct EmptyPlaces(FxHashMap<(u32, u32), Instant>);

impl EmptyPlaces {
    pub fn add(&mut self, now: Instant, (x, y): (u32, u32)) {
        if self.0.len() >= MAX_EMPTY_PLACES {
            self.0.clear();
        }
        self.0.insert((x / 256, y / 256), now + KEPT_FOR);
    }

    pub fn contains(&self, now: Instant, (x, y): (u32, u32)) -> bool {
        self.0.get(&(x / 256, y / 256)).is_some_and(|until| now < *until)
    }

    pub fn fill(&mut self, region: &RegionInfo) {
        self.0.retain(|&(x, y), _| !region.contains(x * 256, y * 256));
    }
}
