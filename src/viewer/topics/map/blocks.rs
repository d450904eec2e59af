//! Regions by place and by name.

use super::{LAYER, NAMED_ENTRIES_PER_MESSAGE};
use crate::protocol::messages::map_block_reply::{self, Data, Size};
use crate::protocol::messages::*;
use crate::services::{Grid, RegionInfo, ServiceResult};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::handshake::access_level;
use crate::viewer::topics::parcels::{Effort, spend};
use crate::viewer::{Handled, Region, Simulator};
use region_format::{AgentId, RegionSize};

const CELL: u32 = RegionSize::STANDARD.metres();
const NO_REGION: u8 = 255;
/// A viewer sets this when it wants to hear that a cell is empty.
const NAME_EMPTY_CELLS: u32 = 0x1_0000;
/// Viewers ask for 16 by 16 cells at a time.
const MAX_BLOCKS_PER_REQUEST: usize = 256;
const MAX_NAME_MATCHES: usize = 50;

type Block = (Data, Size);

pub fn register(handlers: &mut Handlers) {
    handlers.on(by_area);
    handlers.on(by_name);
    handlers.on(layers);
}

fn by_area(region: &mut Region, agent: AgentId, request: MapBlockRequest) -> Handled {
    let (it, flags) = (request.position_data, request.agent_data.flags);
    answer(region, agent, flags, move |grid| {
        let metres = |x: u16, y: u16| (u32::from(x) * CELL, u32::from(y) * CELL);
        let mut regions = grid.in_area(metres(it.min_x, it.min_y), metres(it.max_x, it.max_y))?;
        regions.truncate(MAX_BLOCKS_PER_REQUEST);
        let rows = it.min_y..=it.max_y;
        let cells = rows.flat_map(|y| (it.min_x..=it.max_x).map(move |x| (x, y)));
        let cells =
            cells.take(if flags & NAME_EMPTY_CELLS == 0 { 0 } else { MAX_BLOCKS_PER_REQUEST });
        let is_taken = |(x, y)| regions.iter().any(|region| region.contains(x, y));
        let empty = cells.filter(|&(x, y)| !is_taken(metres(x, y))).map(|(x, y)| nothing_at(x, y));
        let empty = empty.collect();
        Ok((regions, empty))
    })
}

/// An entry with the name as it was typed ends the search.
fn by_name(region: &mut Region, agent: AgentId, request: MapNameRequest) -> Handled {
    let name = request.name_data.name;
    answer(region, agent, request.agent_data.flags, move |grid| {
        let (regions, (end, size)) = (grid.search(&name, MAX_NAME_MATCHES)?, nothing_at(0, 0));
        Ok((regions, vec![(Data { name, ..end }, size)]))
    })
}

/// `find` gives the regions, and the entries that follow them.
fn answer(
    region: &mut Region,
    agent: AgentId,
    flags: u32,
    find: impl FnOnce(&dyn Grid) -> ServiceResult<(Vec<RegionInfo>, Vec<Block>)> + Send + 'static,
) -> Handled {
    spend(region, agent, Effort::Lookup)?;
    let simulator = region.simulator.clone();
    let work = move |_: &_| {
        let (regions, rest) = find(&*simulator.services.grid)?;
        let blocks = regions.into_iter().filter_map(|info| block(&simulator, info));
        Ok(blocks.chain(rest).collect::<Vec<_>>())
    };
    region.with_services(agent, work, move |region, blocks| {
        for part in blocks.chunks(NAMED_ENTRIES_PER_MESSAGE) {
            let agent_data = map_block_reply::AgentData { agent_id: agent, flags: flags & LAYER };
            let (data, size) = part.iter().cloned().unzip();
            region.viewers.send(agent, &MapBlockReply { agent_data, data, size });
        }
        Ok(())
    })
}

/// `None` for a region beyond the 65,536 cells that the map has each way.
fn block(simulator: &Simulator, info: RegionInfo) -> Option<Block> {
    let (local, (west, south)) = (simulator.region(info.id), info.handle.metres());
    let settings = local.as_ref().and_then(|local| local.settings().ok()).unwrap_or_default();
    let is_remote = local.is_none();
    let people = local.map_or(0, |local| local.visitors.load().positions.len());
    let listing = simulator.services.grid.listing(info.id);
    let data = Data {
        x: (west / CELL).try_into().ok()?,
        y: (south / CELL).try_into().ok()?,
        name: info.name,
        access: listing.filter(|_| is_remote).map_or(access_level(&settings), |it| it.access),
        map_image_id: listing.unwrap_or_default().map_texture,
        water_height: settings.water_height as u8,
        agents: people.try_into().unwrap_or(u8::MAX),
        ..Data::default()
    };
    let side = info.size.metres() as u16;
    Some((data, Size { size_x: side, size_y: side }))
}

fn nothing_at(x: u16, y: u16) -> Block {
    let side = CELL as u16;
    (Data { x, y, access: NO_REGION, ..Data::default() }, Size { size_x: side, size_y: side })
}

/// Tiles have taken the place of layers, so there are none.
fn layers(region: &mut Region, agent: AgentId, request: MapLayerRequest) -> Handled {
    let flags = request.agent_data.flags & LAYER;
    let agent_data = map_layer_reply::AgentData { agent_id: agent, flags };
    region.viewers.send(agent, &MapLayerReply { agent_data, layer_data: Vec::new() });
    Ok(())
}
