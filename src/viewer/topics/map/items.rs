//! What the map marks: people, telehubs and land for sale.

use super::{LAYER, NAMED_ENTRIES_PER_MESSAGE};
use crate::protocol::messages::map_item_reply::{AgentData, Data, RequestData};
use crate::protocol::messages::{MapItemReply, MapItemRequest};
use crate::scene::land::is_offered_to;
use crate::services::{RegionInfo, ServiceResult};
use crate::transfer::offset_between;
use crate::viewer::topics::parcels::{Effort, parcel_id, spend};
use crate::viewer::{Handled, LocalRegion, Region, Simulator};
use glam::{UVec2, Vec3};
use region_format::AgentId;
use std::collections::BTreeMap;

const TELEHUBS: u32 = 1;
const PEOPLE: u32 = 6;
const LAND_FOR_SALE: u32 = 7;
const ADULT_LAND_FOR_SALE: u32 = 10;
const ADULT: u8 = 2;
/// Of one kind, for one request. People who would be more dots than this share them.
const MAX_ITEMS: usize = 256;
/// A dot's name is short.
const DOTS_PER_MESSAGE: usize = 24;

/// There are no events or classifieds, and a viewer waits for no answer.
pub fn list(region: &mut Region, agent: AgentId, request: MapItemRequest) -> Handled {
    let (item_type, simulator) = (request.request_data.item_type, region.simulator.clone());
    let flags = request.agent_data.flags & LAYER;
    let reply = move |region: &mut Region, items: Vec<Data>| {
        let each = if item_type == PEOPLE { DOTS_PER_MESSAGE } else { NAMED_ENTRIES_PER_MESSAGE };
        for part in items[..items.len().min(MAX_ITEMS)].chunks(each) {
            let message = MapItemReply {
                agent_data: AgentData { agent_id: agent, flags },
                request_data: RequestData { item_type },
                data: part.to_vec(),
            };
            region.viewers.send(agent, &message);
        }
        Ok(())
    };
    match item_type {
        PEOPLE => {
            spend(region, agent, Effort::Lookup)?;
            let (x, y) = request.request_data.region_handle.metres();
            let there = simulator.regions().into_iter().find(|it| it.info.contains(x, y));
            let there = there.or_else(|| (x | y == 0).then(|| region.local.clone()));
            let dots = match there {
                Some(there) => people(&there.info, &there.visitors.load().positions),
                None => people_looking_in(region, (x, y)),
            };
            reply(region, dots)
        }
        TELEHUBS => {
            spend(region, agent, Effort::Heavy)?;
            reply(region, simulator.regions().iter().filter_map(|it| telehub(it)).collect())
        }
        LAND_FOR_SALE | ADULT_LAND_FOR_SALE => {
            spend(region, agent, Effort::Heavy)?;
            let adult = item_type == ADULT_LAND_FOR_SALE;
            region.with_services(agent, move |_| Ok(for_sale(&simulator, agent, adult)?), reply)
        }
        _ => Ok(()),
    }
}

fn mark(region: &RegionInfo, at: UVec2) -> Data {
    let UVec2 { x, y } = UVec2::from(region.handle.metres()) + at;
    Data { x, y, ..Data::default() }
}

/// A viewer drops a region's dots when one of another name comes, so the name is new each time,
/// and an empty region has one dot that stands for nobody.
fn people(region: &RegionInfo, positions: &[Vec3]) -> Vec<Data> {
    let is_crowded = positions.len() > MAX_ITEMS;
    let grain = if is_crowded { region.size.metres() / MAX_ITEMS.isqrt() as u32 } else { 1 };
    let mut dots = BTreeMap::new();
    for at in positions.iter().map(|at| at.truncate().as_uvec2()) {
        dots.entry((at / grain).to_array()).or_insert_with(|| mark(region, at)).extra += 1;
    }
    if dots.is_empty() {
        dots.insert([0; 2], mark(region, UVec2::ONE));
    }
    let name = format!("{:08x}", rand::random::<u32>());
    dots.into_values().map(|dot| Data { name: name.clone(), ..dot }).collect()
}

/// Of another simulator's people, those are known who are near enough to see this region.
fn people_looking_in(region: &Region, (x, y): (u32, u32)) -> Vec<Data> {
    let (neighbours, here) = (&region.travel.neighbours, region.local.info.handle);
    let mut known = neighbours.known().into_iter().flatten();
    let Some(there) = known.find(|it| it.contains(x, y)) else { return Vec::new() };
    let places = region.scene.presences.iter().map(|person| person.position());
    let places = places.filter(|at| neighbours.at(here, *at).is_some_and(|it| it.id == there.id));
    people(there, &Vec::from_iter(places.map(|at| at + offset_between(here, there.handle))))
}

fn telehub(region: &LocalRegion) -> Option<Data> {
    let at = region.visitors.load().telehub?.truncate().as_uvec2();
    let at = at.min(UVec2::splat(region.info.size.metres() - 1));
    Some(Data { name: region.info.name.clone(), ..mark(&region.info, at) })
}

fn for_sale(simulator: &Simulator, buyer: AgentId, adult: bool) -> ServiceResult<Vec<Data>> {
    let offers = simulator.find_parcels(|parcel| is_offered_to(parcel, buyer))?.into_iter();
    let offers = offers.filter(|land| (land.maturity >= ADULT) == adult).map(|land| Data {
        id: parcel_id(&land.region, land.position).0,
        extra: land.parcel.area() as i32,
        extra2: land.parcel.sale_price,
        name: land.parcel.name,
        ..mark(&land.region, land.position)
    });
    Ok(offers.collect())
}
