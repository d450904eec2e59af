//! Taking up a god's powers, and using them.

use super::messaging::{Delivery, compose, deliver};
use super::{estate, npcs};
use crate::protocol::messages::grant_godlike_powers::GrantData;
use crate::protocol::messages::{
    GodKickUser, GodUpdateRegionInfo, GrantGodlikePowers, RequestGodlikePowers,
};
use crate::scene::GOD_LEVEL;
use crate::services::{Dialog, InstantMessage, Refusal, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::handshake::{ALLOW_DAMAGE, BLOCK_TERRAFORM};
use crate::viewer::{Farewell, Handled, Papers, Region};
use region_format::{AgentId, Estate, EstateFlags, RegionSettings};

/// Fits in a datagram with the rest of the message.
const MAX_REASON_BYTES: usize = 1023;
/// In whose name OpenSimulator's login service ends a session that is in the way of a new one.
const THE_GRID: AgentId = AgentId::from_u128(0x6571e388_6218_4574_87db_f9379718315e);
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
    let is_npc = region.scene.npc(asked.agent_id).is_some();
    if asked.kick_flags & (FREEZE | UNFREEZE) == 0 && npcs::remove(region, asked.agent_id) {
        return Ok(());
    }
    if !is_npc && region.simulator.sessions.root_of(asked.agent_id).is_none() {
        let bucket = vec![(asked.kick_flags & (FREEZE | UNFREEZE)) as u8];
        let order = compose(region, agent, Dialog::KICK, asked.agent_id)?;
        return kick_from_afar(region, InstantMessage { text: asked.reason, bucket, ..order });
    }
    if asked.kick_flags & (FREEZE | UNFREEZE) == 0 {
        return estate::kick(region, agent, asked.agent_id, None, asked.reason);
    }
    let since = (asked.kick_flags & FREEZE != 0).then_some(region.now);
    let held = region.scene.freeze(agent, asked.agent_id, since);
    held.map_err(|error| Refusal(error.to_string()))?;
    region.alert(asked.agent_id, format!("A god says: {}", asked.reason));
    Ok(())
}

/// Only the grid's own gods reach other simulators, and each of those judges for itself.
fn kick_from_afar(region: &Region, order: InstantMessage) -> Handled {
    let (god, simulator) = (order.from, region.simulator.clone());
    let level = region.scene.presences.get(god).map_or(0, |it| it.standing.account_level);
    let send = move |_: &Services| {
        let is_sent = level >= GOD_LEVEL.into() && deliver(&simulator, order)? == Delivery::Sent;
        is_sent.then_some(()).ok_or_else(|| Refusal("That person is not here.".into()))
    };
    region.with_services(god, send, |_, ()| Ok(()))
}

/// Carries out a kick that another server has sent for someone who is here.
pub fn obey_kick(region: &mut Region, order: &InstantMessage) {
    let (god, target, reason) = (order.from, order.to, order.text.clone());
    if god == THE_GRID {
        return region.remove_viewer(target, Farewell::Kick(reason), || ());
    }
    let flags = order.bucket.first().copied().map_or(0, u32::from);
    let look_up = move |services: &Services| Ok(Papers::standing(services, god).ok());
    let queued = region.with_services(target, look_up, move |region, standing| {
        let (scene, now) = (&mut region.scene, region.now);
        let may = standing.zip(scene.presences.get(target)).is_some_and(|(standing, person)| {
            scene.god_rights(god, &standing) > 0 && scene.outranks(god, &standing, person)
        });
        if may && flags & (FREEZE | UNFREEZE) == 0 {
            region.remove_viewer(target, Farewell::Kick(reason), || ());
        } else if may {
            scene.hold(target, (flags & FREEZE != 0).then_some(now));
            region.alert(target, format!("A god says: {reason}"));
        }
        Ok(())
    });
    if let Err(error) = queued {
        tracing::warn!(%god, %target, %error, "a kick was not carried out");
    }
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
