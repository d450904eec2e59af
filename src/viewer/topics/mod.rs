//! What viewers may ask, a file for each topic.

mod animations;
pub mod appearance;
mod arrival;
pub mod assets;
pub mod attachments;
pub mod building;
mod buying;
pub mod chat;
mod circuit;
pub mod collision_sounds;
pub mod contents;
mod economy;
pub mod effects;
pub mod environment;
pub mod estate;
mod features;
pub mod friends;
mod generic;
mod gods;
pub mod groups;
pub mod handover;
pub mod handshake;
mod home;
pub mod inventory;
mod map;
pub mod materials;
pub mod messaging;
pub mod movement;
mod mutes;
mod names;
pub mod npcs;
mod object_requests;
pub mod parcel_info;
pub mod parcels;
mod preferences;
mod profiles;
pub mod restart;
pub mod returns;
mod rezzing;
mod scripts;
mod search;
pub mod sitting;
mod sounds;
pub mod stats;
pub mod taking;
pub mod terraform;
pub mod travel;

use super::caps::Capability;
use super::dispatch::Handlers;
use super::{Region, scripting};
use region_format::AgentId;
use std::sync::LazyLock;

pub fn handlers() -> Handlers {
    let mut handlers = Handlers::default();
    animations::register(&mut handlers);
    appearance::register(&mut handlers);
    arrival::register(&mut handlers);
    assets::register(&mut handlers);
    attachments::register(&mut handlers);
    building::register(&mut handlers);
    buying::register(&mut handlers);
    chat::register(&mut handlers);
    circuit::register(&mut handlers);
    contents::register(&mut handlers);
    economy::register(&mut handlers);
    effects::register(&mut handlers);
    estate::register(&mut handlers);
    friends::register(&mut handlers);
    generic::register(&mut handlers);
    gods::register(&mut handlers);
    home::register(&mut handlers);
    inventory::register(&mut handlers);
    groups::register(&mut handlers);
    messaging::register(&mut handlers);
    map::register(&mut handlers);
    movement::register(&mut handlers);
    mutes::register(&mut handlers);
    names::register(&mut handlers);
    object_requests::register(&mut handlers);
    parcels::register(&mut handlers);
    profiles::register(&mut handlers);
    returns::register(&mut handlers);
    rezzing::register(&mut handlers);
    scripts::register(&mut handlers);
    search::register(&mut handlers);
    sitting::register(&mut handlers);
    sounds::register(&mut handlers);
    travel::register(&mut handlers);
    taking::register(&mut handlers);
    terraform::register(&mut handlers);
    handlers
}

/// All but the event queue. A viewer stops using UDP for whatever is granted.
pub fn capabilities() -> &'static [Capability] {
    static ALL: LazyLock<Vec<Capability>> = LazyLock::new(|| {
        let mut all = Vec::new();
        all.extend([super::caps::SEED, super::caps::UPLOADER]);
        all.extend(assets::capabilities());
        all.extend(building::CAPABILITIES);
        all.push(home::CAPABILITY);
        all.extend(parcels::CAPABILITIES);
        all.extend(inventory::CAPABILITIES);
        all.extend(contents::CAPABILITIES);
        all.extend([estate::ESTATE_ACCESS, environment::EXT_ENVIRONMENT]);
        all.extend([appearance::CAPABILITY, features::CAPABILITY]);
        all.extend(materials::CAPABILITIES);
        all.extend(names::CAPABILITIES);
        all.extend(preferences::CAPABILITIES);
        all
    });
    &ALL
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entrance {
    Login,
    Teleport,
    Crossing,
}

/// A person's avatar has just appeared in the region.
pub fn on_arrival(region: &mut Region, agent: AgentId, entrance: Entrance) {
    if let Ok(session) = region.session(agent) {
        region.simulator.sessions.make_root(session.clone());
        let (name, region) = (session.name.to_string(), &region.local.info.name);
        match entrance {
            Entrance::Login => tracing::info!(name, region, "arrived"),
            _ => tracing::debug!(name, region, ?entrance, "arrived"),
        }
    }
    building::refresh_trust(region, agent);
    let asked = groups::refresh(region, agent);
    region.report(agent, asked);
    restart::warn(region, agent);
    region.viewers.get_mut(agent).into_iter().for_each(|viewer| viewer.environment = None);
    if entrance == Entrance::Teleport {
        scripting::teleported(region, agent);
    }
    if entrance == Entrance::Login {
        *region.local.last_login.lock() = Some(region.now);
        let queued = attachments::on_arrival(region, agent).and(home::on_arrival(region, agent));
        region.report(agent, queued);
    }
    let queued = friends::on_arrival(region, agent, entrance);
    region.report(agent, queued);
    // What this region told them on an earlier stay has been replaced since.
    if let Some(viewer) = region.viewers.get_mut(agent) {
        viewer.told_parcel = Default::default();
    }
}

/// A person's avatar is about to give way to the one that has appeared in another region.
pub fn on_leaving(region: &mut Region, agent: AgentId) {
    appearance::hand_on(region, agent);
    friends::on_leaving(region, agent);
    attachments::save_edits(region, agent);
}

/// A viewer, root or not, is about to be removed. Unless it `ends_login`, the person goes on
/// elsewhere.
pub fn on_departure(region: &mut Region, agent: AgentId, ends_login: bool) {
    travel::on_departure(region, agent, ends_login);
    appearance::put_away(region, agent);
    if ends_login {
        scripting::store_worn(region, agent);
        region.scene.owe_scripted_changes(agent);
    }
    attachments::save_edits(region, agent);
    region.scene.stop_building(agent);
    friends::on_departure(region, agent);
    messaging::on_departure(region, agent, ends_login);
}

/// Once a frame, before the scene moves.
pub fn on_frame(region: &mut Region) {
    appearance::save_due(region);
    region.scene.expire_temporary_objects();
    building::recheck_trust(region);
    effects::relay(region);
    travel::on_frame(region);
    estate::on_frame(region);
    friends::on_frame(region);
    handover::on_frame(region);
    attachments::on_frame(region);
    restart::on_frame(region);
    returns::on_frame(region);
    messaging::on_frame(region);
    parcels::on_frame(region);
    scripting::library::on_frame(region);
}
