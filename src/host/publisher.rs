//! Keeps what the grid shows of our regions up to date: their map, rating and owner.

use super::membership::listing;
use crate::services::{Listing, ServiceResult};
use crate::viewer::map_tiles::{Chart, Surveyor};
use crate::viewer::{LocalRegion, Published, Simulator};
use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, bounded};
use region_format::{Asset, AssetId, AssetType, RegionId};
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use uuid::Uuid;

const ROUND: Duration = Duration::from_secs(20);
/// How often a region that keeps changing is drawn.
const REDRAW_AFTER: Duration = Duration::from_secs(300);
/// Each map texture stays in the grid's assets for good.
const NEW_TEXTURE_AFTER: Duration = Duration::from_secs(24 * 3600);

/// A thread of its own, since drawing is slow and the grid may be.
pub struct Publisher {
    stop: Sender<()>,
    thread: JoinHandle<()>,
}

impl Publisher {
    pub fn start(simulator: Arc<Simulator>) -> std::io::Result<Self> {
        let (stop, stopped) = bounded(0);
        let thread = std::thread::Builder::new().name("publisher".into()).spawn(move || {
            let mut publication = Publication::default();
            loop {
                publication.refresh(Instant::now(), &simulator, &|| is_closed(&stopped));
                if stopped.recv_timeout(ROUND) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        })?;
        Ok(Self { stop, thread })
    }

    /// Waits, so that no region is registered again after it has left.
    pub fn stop(self) {
        drop(self.stop);
        let _ = self.thread.join();
    }
}

fn is_closed(channel: &Receiver<()>) -> bool {
    channel.try_recv() == Err(TryRecvError::Disconnected)
}

/// What the grid has been sent.
#[derive(Default)]
pub struct Publication {
    regions: HashMap<RegionId, Sent>,
    surveyor: Surveyor,
}

#[derive(Default)]
struct Sent {
    /// The run of the region that the rest is about.
    run: Weak<LocalRegion>,
    listing: Option<Listing>,
    drawn_at: Option<Instant>,
    /// What the grid's tiles show.
    source: Weak<Published>,
    /// The CRC of each, by cell.
    tiles: HashMap<[u32; 2], u32>,
    texture: AssetId,
    texture_at: Option<Instant>,
}

impl Publication {
    /// What fails is tried again by a later call.
    pub fn refresh(&mut self, now: Instant, simulator: &Simulator, must_stop: &dyn Fn() -> bool) {
        for region in simulator.regions().iter().take_while(|_| !must_stop()) {
            let sent = self.regions.entry(region.info.id).or_default();
            if !std::ptr::eq(sent.run.as_ptr(), &**region) {
                let (texture, texture_at) = (sent.texture, sent.texture_at);
                *sent =
                    Sent { run: Arc::downgrade(region), texture, texture_at, ..Sent::default() };
            }
            let published = region.published.load_full();
            let is_due = sent.drawn_at.is_none_or(|at| now >= at + REDRAW_AFTER);
            let mut mapped = Ok(());
            if is_due && !std::ptr::eq(sent.source.as_ptr(), &*published) {
                sent.drawn_at = Some(now);
                mapped = (self.surveyor.chart(&published, &simulator.services))
                    .and_then(|chart| sent.send_map(now, simulator, region, &chart, must_stop))
                    .map(|()| sent.source = Arc::downgrade(&published));
            }
            if let Err(error) = sent.send_listing(simulator, region).and(mapped) {
                tracing::warn!(region = region.info.name, "the grid's map is behind: {error}");
            }
        }
    }
}

impl Sent {
    fn send_map(
        &mut self,
        now: Instant,
        simulator: &Simulator,
        region: &LocalRegion,
        chart: &Chart,
        must_stop: &dyn Fn() -> bool,
    ) -> ServiceResult<()> {
        if self.texture_at.is_none_or(|at| now >= at + NEW_TEXTURE_AFTER) {
            let data = chart.texture()?;
            // So that a restart which changes nothing adds nothing.
            let id = Uuid::new_v5(&region.info.id.0, &data).into();
            let name = format!("terrainImage_{}", region.info.id);
            let asset = Asset { name, ..Asset::new(id, AssetType::TEXTURE, data) };
            simulator.services.assets.store(&asset)?;
            (self.texture, self.texture_at) = (id, Some(now));
        }
        for (cell @ [x, y], jpeg) in chart.tiles(&region.info).take_while(|_| !must_stop()) {
            let crc = crc32fast::hash(&jpeg);
            if self.tiles.get(&cell) != Some(&crc) {
                simulator.services.grid.set_tile(x, y, &jpeg)?;
                self.tiles.insert(cell, crc);
            }
        }
        Ok(())
    }

    fn send_listing(&mut self, simulator: &Simulator, region: &LocalRegion) -> ServiceResult<()> {
        let listing = listing(&simulator.services, region, self.texture)?;
        let has_left = region.has_left_grid.lock();
        if self.listing != Some(listing) && !*has_left {
            simulator.services.grid.register_as(region.info.clone(), listing)?;
            self.listing = Some(listing);
        }
        Ok(())
    }
}
