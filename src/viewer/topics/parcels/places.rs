//! Parcels in any region, as landmarks, picks and the list of one's land show them.

use super::{Effort, spend};
use crate::net::http::Response;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::messages::*;
use crate::services::{GridPoint, Land, LandData, Refusal, RegionInfo};
use crate::viewer::caps::{Answer, Call, Capability, llsd_response};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use glam::{UVec2, Vec3};
use region_format::{AgentId, GroupId, ParcelFlags, ParcelId, RegionHandle};

pub const REMOTE_PARCEL_REQUEST: Capability = Capability::new("RemoteParcelRequest", identify);

const AGENT_OWNED: u32 = 1 << 6;
const GROUP_OWNED: u32 = 1 << 8;

pub fn register(handlers: &mut Handlers) {
    handlers.on(describe);
    handlers.on(list_holdings);
}

pub fn parcel_id(region: &RegionInfo, at: UVec2) -> ParcelId {
    GridPoint { handle: region.handle, x: at.x as u16, y: at.y as u16 }.to_parcel_id()
}

fn identify(call: &Call) -> Answer {
    let (body, grid) = (call.llsd()?, &call.simulator.services.grid);
    let (at, handle) = (body["location"].as_vec3(), RegionHandle(body["region_handle"].as_u64()));
    let named = grid.by_id(body["region_id"].as_uuid().into())?.map(|region| region.handle);
    let point = GridPoint { handle: named.unwrap_or(handle), x: at.x as u16, y: at.y as u16 };
    let unknown = || Response::text(404, "No region is there.");
    let (x, y) = point.metres().ok_or_else(unknown)?;
    let region = grid.by_position(x, y)?.ok_or_else(unknown)?;
    let id = parcel_id(&region, UVec2::new(x, y) - UVec2::from(region.handle.metres()));
    Ok(llsd_response(&llsd_map! { "parcel_id" => id }))
}

fn describe(region: &mut Region, agent: AgentId, request: ParcelInfoRequest) -> Handled {
    spend(region, agent, Effort::Lookup)?;
    let (parcel_id, simulator) = (request.data.parcel_id, region.simulator.clone());
    // Picks and old landmarks name parcels that are gone, and viewers ask unbidden.
    let Some(point) = GridPoint::from_parcel_id(parcel_id) else { return Ok(()) };
    let reply = move |region: &mut Region, found: Option<LandData>| {
        if let Some(land) = found {
            let agent_data = parcel_info_reply::AgentData { agent_id: agent };
            let data = parcel_info_reply::Data { parcel_id, ..summary(land) };
            region.viewers.send(agent, &ParcelInfoReply { agent_data, data });
        }
        Ok(())
    };
    region.with_services(agent, move |_| Ok(simulator.parcel_at(point)?), reply)
}

fn summary(land: LandData) -> parcel_info_reply::Data {
    const OWNED_BY_GROUP: u8 = 1 << 2;
    const FOR_SALE: u8 = 1 << 7;
    let LandData { region, maturity, parcel, area, position, dwell, .. } = land;
    let bit = |bit: u8, set: bool| if set { bit } else { 0 };
    let landing = Some(parcel.landing_point).filter(|point| *point != Vec3::ZERO);
    let corner = UVec2::from(region.handle.metres()).as_vec2().extend(0.0);
    let global = corner + landing.unwrap_or(position.as_vec2().extend(0.0));
    parcel_info_reply::Data {
        parcel_id: parcel_id(&region, position),
        owner_id: parcel.owner,
        actual_area: area as i32,
        billable_area: area as i32,
        flags: maturity.min(2)
            | bit(OWNED_BY_GROUP, parcel.group_owned)
            | bit(FOR_SALE, parcel.flags.contains(ParcelFlags::FOR_SALE)),
        name: parcel.name,
        desc: parcel.description,
        global_x: global.x,
        global_y: global.y,
        global_z: global.z,
        sim_name: region.name,
        snapshot_id: parcel.snapshot,
        dwell,
        sale_price: parcel.sale_price,
        auction_id: parcel.auction_id as i32,
    }
}

/// A group's land is asked for with the group's id as the query's.
fn list_holdings(region: &mut Region, agent: AgentId, query: PlacesQuery) -> Handled {
    spend(region, agent, Effort::Heavy)?;
    let (query_id, flags) = (query.agent_data.query_id, query.query_data.query_flags);
    let owner = if flags & GROUP_OWNED != 0 {
        let person = region.scene.presences.get(agent);
        if !person.is_some_and(|person| person.standing.is_in(GroupId(query_id))) {
            return Err(Refusal("Only a group's members may list its land.".into()));
        }
        Some(AgentId(query_id))
    } else {
        (flags & AGENT_OWNED != 0).then_some(agent)
    };
    let simulator = region.simulator.clone();
    let find = move |_: &_| Ok(simulator.find_parcels(|parcel| Some(parcel.owner) == owner)?);
    region.with_services(agent, find, move |region, found| {
        let reply = llsd_map! {
            "AgentData" => [llsd_map! { "AgentID" => agent, "QueryID" => query_id }],
            "TransactionData" =>
                [llsd_map! { "TransactionID" => query.transaction_data.transaction_id }],
            "QueryData" => found.into_iter().map(summary).map(holding).collect::<Llsd>(),
        };
        region.session(agent)?.events.push("PlacesReply", reply);
        Ok(())
    })
}

fn holding(it: parcel_info_reply::Data) -> Llsd {
    llsd_map! {
        "OwnerID" => it.owner_id, "Name" => it.name, "Desc" => it.desc,
        "ActualArea" => it.actual_area, "BillableArea" => it.billable_area, "Flags" => it.flags,
        "GlobalX" => it.global_x, "GlobalY" => it.global_y, "GlobalZ" => it.global_z,
        "SimName" => it.sim_name, "SnapshotID" => it.snapshot_id, "Dwell" => it.dwell,
        "Price" => it.sale_price,
    }
}
