//! Baked textures: taking them, offering them again to spare a rebake, and dropping old ones.

use crate::net::http::Response;
use crate::protocol::llsd::llsd_map;
use crate::protocol::messages::agent_cached_texture_response::{AgentData, WearableData};
use crate::protocol::messages::{
    AgentCachedTexture, AgentCachedTextureResponse, agent_cached_texture,
};
use crate::protocol::messages::{RebakeAvatarTextures, rebake_avatar_textures::TextureData};
use crate::protocol::texture_entry;
use crate::services::{Appearance, ServiceResult, Services};
use crate::viewer::caps::{Answer, Call, Capability, bad_request, llsd_response};
use crate::viewer::{Handled, Region};
use region_format::{AgentId, AssetId};
use uuid::Uuid;

pub const CAPABILITY: Capability = Capability::new("UploadBakedTexture", offer);

/// More than five channels of 1,024 pixels square would take with no compression at all.
const MAX_BAKE_BYTES: usize = 6 << 20;
/// Beside those of the stored appearance: a rough and a final upload of all eleven.
const SPARE_BAKES: usize = 22;

fn offer(call: &Call) -> Answer {
    call.offer_upload(|call, data| {
        if data.is_empty() {
            return Err(bad_request("The baked texture is empty."));
        }
        if data.len() > MAX_BAKE_BYTES {
            let limit = MAX_BAKE_BYTES >> 20;
            return Err(Response::text(
                413,
                format!("A baked texture may have {limit} MB at most."),
            ));
        }
        let id = AssetId::random();
        keep_bake(&call.simulator.services, call.session.agent, id, &data)?;
        Ok(llsd_response(&llsd_map! { "state" => "complete", "new_asset" => id }))
    })
}

/// Stores a new bake in place of the oldest spare one.
pub fn keep_bake(
    services: &Services,
    agent: AgentId,
    id: AssetId,
    data: &[u8],
) -> ServiceResult<()> {
    prune(services, agent, SPARE_BAKES - 1)?;
    services.bakes.add(agent, id, data)
}

/// Keeps the bakes of the stored appearance, and this many of the newest others.
pub fn prune(services: &Services, agent: AgentId, spare: usize) -> ServiceResult<()> {
    let stored = services.avatars.appearance(agent)?;
    let worn = stored.and_then(|appearance| texture_entry::textures(&appearance.textures));
    let is_unworn = |id: &AssetId| !worn.is_some_and(|worn| worn.contains(id));
    let old: Vec<_> =
        services.bakes.list(agent)?.into_iter().filter(is_unworn).skip(spare).collect();
    if old.is_empty() { Ok(()) } else { services.bakes.remove(agent, &old) }
}

/// Bakes stay on the simulator that took them, so one who comes from another is asked for new ones.
pub fn ask_for_bakes(region: &mut Region, agent: AgentId) -> Handled {
    let appearance = region.viewers.get(agent).and_then(|viewer| viewer.wardrobe.appearance());
    let worn: Vec<_> = appearance.into_iter().flat_map(|it| it.bakes()).map(|(_, id)| id).collect();
    let held = move |services: &Services| Ok(services.bakes.list(agent).unwrap_or_default());
    region.with_services(agent, held, move |region, held| {
        for texture_id in worn.into_iter().filter(|bake| !held.contains(bake)) {
            region
                .viewers
                .send(agent, &RebakeAvatarTextures { texture_data: TextureData { texture_id } });
        }
        Ok(())
    })
}

/// A viewer bakes nothing until it has the answer, so every query gets one, come what may.
pub fn look_up(region: &mut Region, agent: AgentId, query: AgentCachedTexture) -> Handled {
    let appearance = region.viewers.get(agent).and_then(|it| it.wardrobe.appearance.as_ref());
    let entry = |asked: &agent_cached_texture::WearableData| {
        let bake = appearance.and_then(|it| baked_from(it, asked.texture_index, asked.id));
        let (texture_id, texture_index) = (bake.unwrap_or_default(), asked.texture_index);
        WearableData { texture_id, texture_index, host_name: String::new() }
    };
    let (session_id, serial_num) = (query.agent_data.session_id, query.agent_data.serial_num);
    let reply = AgentCachedTextureResponse {
        agent_data: AgentData { agent_id: agent, session_id, serial_num },
        wearable_data: query.wearable_data.iter().map(entry).collect(),
    };
    let pending = reply.clone();
    let servable = move |services: &Services| Ok(services.bakes.list(agent).unwrap_or_default());
    region
        .with_services(agent, servable, move |region, kept| answer(region, pending, &kept))
        .or_else(|_| answer(region, reply, &[]))
}

fn baked_from(appearance: &Appearance, slot: u8, key: Uuid) -> Option<AssetId> {
    let bake = *texture_entry::textures(&appearance.textures)?.get(usize::from(slot))?;
    appearance.bake_keys.contains(&(slot, key)).then_some(bake)
}

fn answer(region: &mut Region, mut reply: AgentCachedTextureResponse, kept: &[AssetId]) -> Handled {
    for entry in reply.wearable_data.iter_mut().filter(|it| !kept.contains(&it.texture_id)) {
        entry.texture_id = AssetId::NIL;
    }
    region.viewers.send(reply.agent_data.agent_id, &reply);
    Ok(())
}
