//! Reading and changing the content of regions that are running.

use super::World;
use crate::host::Rejection;
use crate::host::config::RegionConfig;
use crate::host::export::stored_content;
use crate::scene::Delivery;
use crate::viewer::{LocalRegion, Published, Simulator};
use anyhow::{Context, Result, bail};
use crossbeam::channel::{RecvTimeoutError, bounded};
use region_format::RegionContent;
use std::sync::Arc;
use std::time::Duration;

/// Far longer than the largest import takes to be applied and written.
const SAVE_PATIENCE: Duration = Duration::from_secs(300);

impl World<'_> {
    /// With every change that a running region has made, whether that is on disk yet or not.
    pub(super) fn latest_content(&self, region: &RegionConfig) -> Result<RegionContent> {
        let running = self.simulator.as_ref().and_then(|simulator| simulator.region(region.id));
        match running.map(|running| running.published.load_full()).as_deref() {
            Some(Published::Live(view)) => Ok(view.to_content()),
            Some(Published::Stored(snapshot)) => Ok(snapshot.load()?),
            None => stored_content(&self.folder, region),
        }
    }
}

/// The region, if it can take an import.
pub fn running(simulator: &Simulator, region: &RegionConfig) -> Result<Arc<LocalRegion>> {
    let name = &region.name;
    let refuse = |cause: &str| Rejection::conflict(format!("region {name:?} {cause}"));
    let local = simulator.region(region.id).ok_or_else(|| refuse("is not running: start it"))?;
    if local.info.size != region.size {
        return Err(refuse("has a new size in its file: stop the server for this import"));
    }
    Ok(local)
}

/// Changes none of the regions unless all of them answer. Returns once all is on disk.
pub fn deliver(simulator: &Simulator, deliveries: Vec<(&RegionConfig, Delivery)>) -> Result<()> {
    let mut regions = Vec::new();
    for (region, _) in &deliveries {
        let local = running(simulator, region)?;
        if !local.mailbox.ask(|region| !region.is_closed()).unwrap_or(false) {
            let name = &region.name;
            return Err(Rejection::conflict(format!("region {name:?} is not answering")));
        }
        regions.push(local);
    }
    let mut waits = Vec::new();
    for (local, (region, delivery)) in regions.iter().zip(deliveries) {
        let (saved, wait) = bounded(1);
        // A failure drops `saved`, and is reported below.
        let _ = local.mailbox.post(|it| it.take_delivery(delivery, move || _ = saved.send(())));
        waits.push((region, wait));
    }
    for (region, wait) in waits {
        let saved = || match wait.recv_timeout(SAVE_PATIENCE) {
            Ok(()) => Ok(()),
            Err(RecvTimeoutError::Timeout) => {
                bail!("it is still not saved; `heartland top` says why")
            }
            Err(RecvTimeoutError::Disconnected) => bail!("it stopped meanwhile; import again"),
        };
        saved().with_context(|| format!("region {:?}", region.name))?;
    }
    Ok(())
}
