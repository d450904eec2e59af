//! The favourite places in a profile.

use super::{answer, check_length};
use crate::protocol::messages::*;
use crate::services::{GridPoint, Pick, Refusal, RegionInfo};
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use uuid::Uuid;

pub fn list_picks(region: &mut Region, agent: AgentId, owner: AgentId) -> Handled {
    answer(region, agent, move |services| {
        let entry =
            |pick: Pick| avatar_picks_reply::Data { pick_id: pick.id, pick_name: pick.name };
        Ok(AvatarPicksReply {
            agent_data: avatar_picks_reply::AgentData { agent_id: agent, target_id: owner },
            data: services.profiles.picks(owner)?.into_iter().map(entry).collect(),
        })
    })
}

pub fn show_pick(region: &mut Region, agent: AgentId, owner: AgentId, id: Uuid) -> Handled {
    answer(region, agent, move |services| {
        let pick = services.profiles.picks(owner)?.into_iter().find(|pick| pick.id == id);
        let pick = pick.ok_or_else(|| Refusal("That pick is no longer in the profile.".into()))?;
        let (x, y) = (pick.position.x as u32, pick.position.y as u32);
        let place = services.grid.by_position(x, y)?;
        // A viewer names the place only by asking about its parcel, but may save a pick with none.
        let parcel = place.as_ref().map(|&RegionInfo { handle, .. }| {
            let (west, south) = handle.metres();
            GridPoint { handle, x: (x - west) as u16, y: (y - south) as u16 }.to_parcel_id()
        });
        let data = pick_info_reply::Data {
            pick_id: id,
            creator_id: owner,
            parcel_id: pick.parcel.non_nil().or(parcel).unwrap_or_default(),
            name: pick.name,
            desc: pick.description,
            snapshot_id: pick.picture,
            sim_name: place.map(|place| place.name).unwrap_or_default(),
            pos_global: pick.position,
            enabled: true,
            ..Default::default()
        };
        Ok(PickInfoReply { agent_data: pick_info_reply::AgentData { agent_id: agent }, data })
    })
}

pub fn set(
    region: &mut Region,
    agent: AgentId,
    PickInfoUpdate { data, .. }: PickInfoUpdate,
) -> Handled {
    check_length(&data.desc)?;
    let pick = Pick {
        id: data.pick_id,
        name: data.name,
        description: data.desc,
        picture: data.snapshot_id,
        parcel: data.parcel_id,
        position: data.pos_global,
    };
    region.change_services(agent, move |services| services.profiles.set_pick(agent, &pick))
}

pub fn remove(region: &mut Region, agent: AgentId, request: PickDelete) -> Handled {
    region.change_services(agent, move |services| {
        services.profiles.remove_pick(agent, request.data.pick_id)
    })
}
