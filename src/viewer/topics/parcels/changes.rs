//! Dividing and joining parcels, and passing them from hand to hand.

use super::{Effort, change, show_selected, spend};
use crate::protocol::messages::*;
use crate::scene::Scene;
use crate::scene::land::{Area, LandError};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;

pub fn register(handlers: &mut Handlers) {
    handlers.on(divide);
    handlers.on(join);
    handlers.on(release);
    handlers.on(reclaim);
    handlers.on(deed);
    handlers.on(force_owner);
    handlers.on(buy);
}

fn divide(region: &mut Region, agent: AgentId, request: ParcelDivide) -> Handled {
    let it = request.parcel_data;
    reshape(region, agent, [it.west, it.south, it.east, it.north], Scene::divide_parcel)
}

fn join(region: &mut Region, agent: AgentId, request: ParcelJoin) -> Handled {
    let it = request.parcel_data;
    reshape(region, agent, [it.west, it.south, it.east, it.north], Scene::join_parcels)
}

fn reshape(
    region: &mut Region,
    agent: AgentId,
    sides: [f32; 4],
    reshape: fn(&mut Scene, AgentId, Area) -> Result<(), LandError>,
) -> Handled {
    let outside = LandError::Rule("That land is not in this region.");
    let area = region.scene.land().area(sides).ok_or(outside)?;
    spend(region, agent, Effort::Heavy)?;
    reshape(&mut region.scene, agent, area)?;
    show_selected(region, agent, region.scene.land().at_cell(area.low.x, area.low.y).local_id);
    Ok(())
}

fn release(region: &mut Region, agent: AgentId, request: ParcelRelease) -> Handled {
    let id = request.data.local_id;
    change(region, agent, id, |scene| scene.release_parcel(agent, id))
}

fn reclaim(region: &mut Region, agent: AgentId, request: ParcelReclaim) -> Handled {
    let id = request.data.local_id;
    change(region, agent, id, |scene| scene.reclaim_parcel(agent, id))
}

fn deed(region: &mut Region, agent: AgentId, request: ParcelDeedToGroup) -> Handled {
    let (id, group) = (request.data.local_id, request.data.group_id);
    change(region, agent, id, |scene| scene.deed_parcel(agent, id, group))
}

fn force_owner(region: &mut Region, agent: AgentId, request: ParcelGodForceOwner) -> Handled {
    let (id, owner) = (request.data.local_id, request.data.owner_id);
    change(region, agent, id, |scene| scene.force_parcel_owner(agent, id, owner))
}

fn buy(region: &mut Region, agent: AgentId, request: ParcelBuy) -> Handled {
    let (it, price) = (request.data, request.parcel_data.price);
    let for_group = it.group_id.non_nil().filter(|_| it.is_group_owned);
    change(region, agent, it.local_id, |scene| match price {
        0 => scene.buy_parcel(agent, it.local_id, for_group),
        _ => Err(LandError::NotFree),
    })
}
