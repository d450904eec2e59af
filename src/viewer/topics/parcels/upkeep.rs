//! The land's part of each frame: telling those who were moved off, and publishing who is here.

use crate::scene::land::{Expulsion, Room};
use crate::viewer::topics::{estate, npcs};
use crate::viewer::{Region, Visitors};
use std::time::{Duration, Instant};

const CENSUS_PERIOD: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Upkeep {
    /// When, and how many presences there were.
    last_census: Option<(Instant, usize)>,
}

pub fn on_frame(region: &mut Region) {
    for Expulsion { agent, barrier, stranded } in region.scene.take_expulsions() {
        if stranded && !npcs::remove(region, agent) {
            let reason = format!("{barrier} No other land in this region is open to you.");
            estate::evict(region, agent, reason);
        } else {
            region.alert(agent, barrier.to_string());
        }
    }
    // A change of number is published at once, lest a region go to sleep with a dot on the map.
    let (now, count) = (region.now, region.scene.presences.count());
    let last = &mut region.land_upkeep.last_census;
    if last.is_none_or(|(then, counted)| counted != count || now >= then + CENSUS_PERIOD) {
        *last = Some((now, count));
        publish_visitors(region);
    }
}

fn publish_visitors(Region { scene, local, now, .. }: &Region) {
    let mut dwell = local.visitors.load().dwell.clone();
    dwell.count(*now, &scene.presences);
    let in_the_open = scene.presences.visitors().filter(|(_, avatar)| avatar.room == Room::OPEN);
    let positions = in_the_open.map(|(_, avatar)| avatar.position()).collect();
    let telehub = scene.settings().telehub.and_then(|id| scene.objects().find(id));
    let telehub = telehub.and_then(|it| Some(scene.objects().get(it.object)?.position()));
    local.visitors.store(Visitors { positions, telehub, dwell }.into());
}
