//! The Region and Debug tabs, and telling viewers what they hold.

use super::{Request, within};
use crate::protocol::messages::{self, AgentData, RequestRegionInfo, region_info::*};
use crate::viewer::topics::handshake;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, RegionSettings};

pub(super) fn answer_request(region: &mut Region, agent: AgentId, _: RequestRegionInfo) -> Handled {
    send_region_info(region, agent);
    Ok(())
}

/// It also prompts the viewer to fetch the region's environment again.
pub fn send_region_info(region: &mut Region, agent: AgentId) {
    let (scene, settings) = (&region.scene, region.scene.settings());
    let region_flags = handshake::region_flags(scene);
    let info = messages::RegionInfo {
        agent_data: AgentData { agent_id: agent, ..AgentData::default() },
        region_info: RegionInfo {
            sim_name: region.local.info.name.clone(),
            estate_id: scene.estate().id,
            parent_estate_id: scene.estate().id,
            region_flags,
            sim_access: handshake::access_level(settings),
            max_agents: shown_limit(region),
            object_bonus_factor: settings.object_bonus,
            water_height: settings.water_height,
            terrain_raise_limit: settings.terrain_raise_limit,
            terrain_lower_limit: settings.terrain_lower_limit,
            use_estate_sun: settings.use_estate_sun,
            sun_hour: settings.sun_position,
            ..RegionInfo::default()
        },
        region_info2: RegionInfo2 {
            product_name: handshake::PRODUCT.into(),
            max_agents32: region.agent_limit(),
            hard_max_agents: region.local.max_agents,
            hard_max_objects: scene.max_prims(),
            ..RegionInfo2::default()
        },
        region_info3: vec![RegionInfo3 { region_flags_extended: region_flags.into() }],
        ..messages::RegionInfo::default()
    };
    region.viewers.send(agent, &info);
}

/// Firestorm reads the limit from a field of one byte.
fn shown_limit(region: &Region) -> u8 {
    region.agent_limit().try_into().unwrap_or(u8::MAX)
}

/// Tells everyone the region's settings and flags as they now are.
pub fn announce(region: &mut Region) {
    for agent in region.viewers.agents() {
        handshake::repeat(region, agent);
    }
    send_region_info_to_all(region);
}

/// Not to child agents: a viewer takes it for the settings of the region that its avatar is in.
pub fn send_region_info_to_all(region: &mut Region) {
    let people: Vec<_> = region.scene.presences.roots().map(|(person, _)| person.agent).collect();
    people.into_iter().for_each(|agent| send_region_info(region, agent));
}

pub(super) fn set_general(region: &mut Region, request: &Request) -> Handled {
    let most = region.local.max_agents as f32;
    let limit = within("agent limit", request.value(4)?, 1.0..=most)? as u32;
    // The window sends back what it was shown, which must not cut a limit that it could not show.
    let is_untouched = limit == u32::from(shown_limit(region));
    let before = region.scene.settings();
    let settings = RegionSettings {
        block_terraform: request.flag(0)?,
        block_fly: request.flag(1)?,
        allow_damage: request.flag(2)?,
        allow_land_resell: request.flag(3)?,
        agent_limit: if is_untouched { before.agent_limit } else { limit },
        object_bonus: within("object bonus", request.value(5)?, 1.0..=10.0)?,
        maturity: handshake::maturity(request.value(6)?),
        restrict_pushing: request.flag(7)?,
        allow_land_join_divide: request.flag(8)?,
        ..before.clone()
    };
    region.save_settings(settings, announce)
}

pub(super) fn set_debug(region: &mut Region, request: &Request) -> Handled {
    let settings = RegionSettings {
        disable_scripts: request.flag(0)?,
        disable_collisions: request.flag(1)?,
        disable_physics: request.flag(2)?,
        ..region.scene.settings().clone()
    };
    region.save_settings(settings, announce)
}
