//! Reading and editing a parcel's properties.

use super::{Effort, change, spend};
use crate::net::http::Response;
use crate::protocol::llsd::Llsd;
use crate::protocol::messages::*;
use crate::scene::land::LandError;
use crate::services::Refusal;
use crate::viewer::caps::{Answer, Call, Capability, bad_request, llsd_response};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::parcel_info::{self, Asked};
use crate::viewer::{Handled, Region};
use region_format::{AgentId, Parcel, ParcelFlags};

pub const UPDATE: Capability = Capability::new("ParcelPropertiesUpdate", update_by_capability);

/// A larger selection, in square metres, takes a look at so many cells that it counts as heavy.
const SMALL_SELECTION: u32 = 65_536;

pub fn register(handlers: &mut Handlers) {
    handlers.on(by_area);
    handlers.on(by_id);
    handlers.on(update);
    handlers.on(set_auto_return);
    handlers.on(dwell);
}

/// A viewer keeps one parcel of a selection, so it is told of the one that has most of it.
fn by_area(region: &mut Region, agent: AgentId, request: ParcelPropertiesRequest) -> Handled {
    let it = request.parcel_data;
    // Viewers ask about whatever the pointer passes over, so this is nothing to complain of.
    let Some(area) = region.scene.land().area([it.west, it.south, it.east, it.north]) else {
        return Ok(());
    };
    let is_small = area.square_metres() <= SMALL_SELECTION;
    spend(region, agent, if is_small { Effort::Lookup } else { Effort::Heavy })?;
    let shares = region.scene.land().within(area);
    let own: u32 = shares.iter().filter(|(it, _)| it.owner == agent).map(|(_, area)| area).sum();
    let asked = Asked {
        sequence: it.sequence_id,
        snap: it.snap_selection,
        several: shares.len() > 1,
        selected: [own, area.square_metres() - own],
    };
    if let Some((parcel, _)) = shares.into_iter().max_by_key(|&(_, share)| share) {
        parcel_info::tell(&region.session(agent)?.events, &region.scene, parcel, asked);
    }
    Ok(())
}

fn by_id(region: &mut Region, agent: AgentId, request: ParcelPropertiesRequestByID) -> Handled {
    spend(region, agent, Effort::Lookup)?;
    let parcel = region.scene.land().parcel(request.parcel_data.local_id).ok_or(LandError::Gone)?;
    let asked = Asked { sequence: request.parcel_data.sequence_id, ..Asked::SELECTED };
    parcel_info::tell(&region.session(agent)?.events, &region.scene, parcel, asked);
    Ok(())
}

fn edit(region: &mut Region, agent: AgentId, id: i32, edit: impl FnOnce(&mut Parcel)) -> Handled {
    change(region, agent, id, |scene| scene.edit_parcel(agent, id, edit))
}

fn update(region: &mut Region, agent: AgentId, request: ParcelPropertiesUpdate) -> Handled {
    let it = request.parcel_data;
    edit(region, agent, it.local_id, |parcel| {
        parcel.flags = ParcelFlags::from_bits_retain(it.parcel_flags);
        (parcel.name, parcel.description, parcel.snapshot) = (it.name, it.desc, it.snapshot_id);
        (parcel.sale_price, parcel.authorized_buyer) = (it.sale_price, it.auth_buyer_id);
        (parcel.music_url, parcel.media.url) = (it.music_url, it.media_url);
        (parcel.media.texture, parcel.media.auto_scale) = (it.media_id, it.media_auto_scale != 0);
        (parcel.group, parcel.category) = (it.group_id, it.category as i8);
        (parcel.pass_price, parcel.pass_hours) = (it.pass_price, it.pass_hours);
        (parcel.landing_point, parcel.landing_look_at) = (it.user_location, it.user_look_at);
        parcel.landing_type = it.landing_type;
    })
}

fn update_by_capability(call: &Call) -> Answer {
    let (body, agent, session) = (call.llsd()?, call.session.agent, call.session.id);
    if body["local_id"].is_undef() {
        return Err(bad_request("The request names no local_id."));
    }
    let asked = call.session.region.mailbox.ask(move |region| {
        if region.session(agent)?.id != session {
            return Err(Refusal("You have left.".into()));
        }
        let handled = edit(region, agent, body["local_id"].as_i32(), |parcel| apply(&body, parcel));
        // Viewers show nothing of the answer.
        region.report(agent, handled.clone());
        handled
    });
    asked.map_err(|error| Response::text(503, error.to_string()))??;
    Ok(llsd_response(&Llsd::Map(Default::default())))
}

/// What a client leaves out stays as it is.
fn apply(body: &Llsd, parcel: &mut Parcel) {
    for (key, value) in body.as_map() {
        match key.as_str() {
            "parcel_flags" => parcel.flags = ParcelFlags::from_bits_retain(value.as_u32()),
            "name" => parcel.name = value.to_text(),
            "description" => parcel.description = value.to_text(),
            "snapshot_id" => parcel.snapshot = value.as_uuid().into(),
            "category" => parcel.category = value.as_i32() as i8,
            "group_id" => parcel.group = value.as_uuid().into(),
            "sale_price" => parcel.sale_price = value.as_i32(),
            "auth_buyer_id" => parcel.authorized_buyer = value.as_uuid().into(),
            "pass_price" => parcel.pass_price = value.as_i32(),
            "pass_hours" => parcel.pass_hours = value.as_f64() as f32,
            "user_location" => parcel.landing_point = value.as_vec3(),
            "user_look_at" => parcel.landing_look_at = value.as_vec3(),
            "landing_type" => parcel.landing_type = value.as_i32() as u8,
            "see_avs" => parcel.see_avatars = value.as_bool(),
            "any_av_sounds" => parcel.any_avatar_sounds = value.as_bool(),
            "group_av_sounds" => parcel.group_avatar_sounds = value.as_bool(),
            "music_url" => parcel.music_url = value.to_text(),
            "media_url" => parcel.media.url = value.to_text(),
            "media_id" => parcel.media.texture = value.as_uuid().into(),
            "media_desc" => parcel.media.description = value.to_text(),
            "media_type" => parcel.media.mime_type = value.to_text(),
            "media_width" => parcel.media.width = value.as_i32(),
            "media_height" => parcel.media.height = value.as_i32(),
            "auto_scale" => parcel.media.auto_scale = value.as_bool(),
            "media_loop" => parcel.media.looping = value.as_bool(),
            "obscure_moap" => parcel.media.obscure_prim_media = value.as_bool(),
            _ => {}
        }
    }
}

fn set_auto_return(region: &mut Region, agent: AgentId, ask: ParcelSetOtherCleanTime) -> Handled {
    let it = ask.parcel_data;
    edit(region, agent, it.local_id, |parcel| parcel.auto_return_minutes = it.other_clean_time)
}

fn dwell(region: &mut Region, agent: AgentId, request: ParcelDwellRequest) -> Handled {
    spend(region, agent, Effort::Lookup)?;
    let (land, local_id) = (region.scene.land(), request.data.local_id);
    let anchor = land.extent(land.parcel(local_id).ok_or(LandError::Gone)?).anchor;
    let reply = ParcelDwellReply {
        agent_data: parcel_dwell_reply::AgentData { agent_id: agent },
        data: parcel_dwell_reply::Data {
            local_id,
            parcel_id: super::places::parcel_id(&region.local.info, anchor),
            dwell: region.local.visitors.load().dwell.of(local_id),
        },
    };
    region.viewers.send(agent, &reply);
    Ok(())
}
