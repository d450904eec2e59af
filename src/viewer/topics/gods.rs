//! Taking up a god's powers, and using them.

use super::estate;
use crate::protocol::messages::grant_godlike_powers::GrantData;
use crate::protocol::messages::{
    GodKickUser, GodUpdateRegionInfo, GrantGodlikePowers, RequestGodlikePowers,
};
use crate::services::{Refusal, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::handshake::{ALLOW_DAMAGE, BLOCK_TERRAFORM};
use crate::viewer::{Handled, Region};
use region_format::{AgentId, Estate, EstateFlags, RegionSettings};

/// Fits in a datagram with the rest of the message.
const MAX_REASON_BYTES: usize = 1023;
const FREEZE: u32 = 1 << 0;
const UNFREEZE: u32 = 1 << 1;

pub fn register(handlers: &mut Handlers) {
    handlers.on(request_powers);
    handlers.on(kick);
    handlers.on(update_region);
}

fn request_powers(region: &mut Region, agent: AgentId, request: RequestGodlikePowers) -> Handled {
    let (scene, wanted) = (&mut region.scene, request.request_block.godlike);
    let rights = scene.presences.get(agent).map_or(0, |it| scene.god_rights(agent, &it.standing));
    if wanted && rights == 0 {
        return Err(Refusal(
            "Only the estate's owner and the grid's gods have those powers.".into(),
        ));
    }
    let god_level = if wanted { rights } else { 0 };
    if let Some(presence) = scene.presences.get_mut(agent) {
        presence.standing.god_level = god_level;
    }
    let grant_data = GrantData { god_level, token: request.request_block.token };
    region.viewers.send(agent, &GrantGodlikePowers { agent_data: request.agent_data, grant_data });
    Ok(())
}

fn check_powers(region: &Region, agent: AgentId) -> Handled {
    if region.scene.is_god(agent) {
        Ok(())
    } else {
        Err(Refusal("That takes a god's powers.".into()))
    }
}

fn kick(region: &mut Region, agent: AgentId, request: GodKickUser) -> Handled {
    check_powers(region, agent)?;
    let mut asked = request.user_info;
    asked.reason.truncate(asked.reason.floor_char_boundary(MAX_REASON_BYTES));
    if asked.kick_flags & (FREEZE | UNFREEZE) == 0 {
        return estate::kick(region, agent, asked.agent_id, None, asked.reason);
    }
    let since = (asked.kick_flags & FREEZE != 0).then_some(region.now);
    let held = region.scene.freeze(agent, asked.agent_id, since);
    held.map_err(|error| Refusal(error.to_string()))?;
    region.alert(asked.agent_id, format!("A god says: {}", asked.reason));
    Ok(())
}

/// Of what the god tools offer, a region has damage, terraforming and public access.
fn update_region(region: &mut Region, agent: AgentId, request: GodUpdateRegionInfo) -> Handled {
    check_powers(region, agent)?;
    let asked = request.region_info;
    if asked.sim_name != region.local.info.name || asked.estate_id != region.scene.estate().id {
        estate::send_region_info(region, agent);
        return Err(estate::not_yet(
            "rename a region or move it to another estate from the viewer",
        ));
    }
    let is_set = move |flag: u32| asked.region_flags & flag != 0;
    let edit = move |_: &Services, estate: &mut Estate| {
        estate.flags.set(EstateFlags::PUBLIC, is_set(EstateFlags::PUBLIC.bits()));
        Ok(())
    };
    estate::change_estate(region, agent, edit, move |region| {
        let settings = RegionSettings {
            allow_damage: is_set(ALLOW_DAMAGE),
            block_terraform: is_set(BLOCK_TERRAFORM),
            ..region.scene.settings().clone()
        };
        region.save_settings(settings, estate::announce)
    })
}
