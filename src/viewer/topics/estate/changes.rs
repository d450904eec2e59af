//! Storing a change to an estate, and bringing it to each of the estate's regions.

use super::managers_only;
use crate::scene::Officer;
use crate::services::{Refusal, Services};
use crate::viewer::topics::handshake;
use crate::viewer::{Handled, Region, Simulator};
use region_format::{AgentId, Estate, EstateFlags, RegionId};

/// Each try that fails means that somebody else's change was stored.
const TRIES: usize = 16;

/// `edit` runs on a worker, on the estate as it is stored. `confirm` runs once the outcome is
/// stored too and holds in this region.
pub fn change_estate(
    region: &Region,
    agent: AgentId,
    edit: impl Fn(&Services, &mut Estate) -> Handled + Send + 'static,
    confirm: impl FnOnce(&mut Region) -> Handled + Send + 'static,
) -> Handled {
    let (officer, here) = (region.scene.officer(agent), region.local.info.id);
    let simulator = region.simulator.clone();
    let store = move |_: &Services| store_change(&simulator, here, officer, edit);
    region.with_services(agent, store, |region, ()| confirm(region))
}

/// For worker threads only. It is the estate of the region `here` that is changed.
pub fn store_change(
    simulator: &Simulator,
    here: RegionId,
    officer: Officer,
    edit: impl Fn(&Services, &mut Estate) -> Handled,
) -> Handled {
    let services = &simulator.services;
    for _ in 0..TRIES {
        let stored = services.estates.of_region(here)?;
        if !officer.manages(&stored) {
            return Err(managers_only());
        }
        let mut estate = stored.clone();
        edit(services, &mut estate)?;
        if estate == stored {
            return Ok(());
        }
        estate.revision = estate.revision.saturating_add(1);
        if services.estates.store(&estate)? {
            simulator.note_estate(estate);
            for awake in simulator.awake_regions() {
                let _ = awake.mailbox.post(adopt);
            }
            return Ok(());
        }
    }
    Err(Refusal("Others are changing the estate just now. Please try again.".into()))
}

/// Takes up any newer revision of the region's estate, and removes those whom it excludes.
pub fn adopt(region: &mut Region) {
    let Some(estate) = region.simulator.estate_newer_than(region.scene.estate()) else { return };
    let before = region.scene.estate().clone();
    region.scene.set_estate(estate);
    let scene = &region.scene;
    let (mut excluded, mut promoted_or_dismissed) = (Vec::new(), Vec::new());
    for person in scene.presences.iter() {
        if let Err(exclusion) = scene.check_estate_access(person.agent, &person.standing) {
            excluded.push((person.agent, exclusion));
        } else if before.is_run_by(person.agent) != scene.estate().is_run_by(person.agent) {
            promoted_or_dismissed.push(person.agent);
        }
    }
    let changed_flags = before.flags ^ scene.estate().flags;
    for (agent, exclusion) in excluded {
        super::evict(region, agent, exclusion.to_string());
    }
    if changed_flags == EstateFlags::empty() {
        promoted_or_dismissed.into_iter().for_each(|agent| handshake::repeat(region, agent));
    } else {
        super::announce(region);
    }
}
