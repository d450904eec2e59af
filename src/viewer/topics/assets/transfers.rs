//! Assets fetched over the circuit: the only way to a script or a notecard.

use super::fetch::is_public;
use super::viewer;
use crate::net::{Category, Circuit};
use crate::protocol::messages::{TransferAbort, TransferInfo, TransferPacket, TransferRequest};
use crate::protocol::messages::{transfer_info, transfer_packet, transfer_request};
use crate::scene::may_read_own;
use crate::services::{Refusal, ServiceResult, Services, SharedAsset};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, AssetId, AssetType, ItemId, PrimId};
use std::collections::VecDeque;
use std::sync::Arc;
use uuid::Uuid;

const FROM_ASSET: i32 = 2;
const FROM_ITEM: i32 = 3;
const FROM_ESTATE: i32 = 4;

const PACKET_BYTES: usize = 1000;
/// A viewer gives up once it holds 100 packets that overtook a lost one. At this pace the resend
/// comes sooner.
const PACKETS_PER_FRAME: usize = 2;
const TRANSFERS_PER_FRAME: usize = 8;
/// A client without capabilities asks for all its gestures and sounds at once.
const MAX_TRANSFERS: usize = 512;
const MAX_HELD_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Going = 0,
    Done = 1,
    Failed = -1,
    Unknown = -2,
    Forbidden = -3,
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(request);
    handlers.on(abort);
}

#[derive(Default)]
pub struct Transfers(VecDeque<Transfer>);

struct Transfer {
    id: Uuid,
    channel: i32,
    data: Arc<[u8]>,
    sent_packets: usize,
}

impl Transfers {
    /// Nothing is added to the circuit's queue until that is empty, so no size can overflow it.
    pub fn advance(&mut self, circuit: &mut Circuit) {
        if circuit.backlog(Category::Asset) > 0 {
            return;
        }
        for _ in 0..self.0.len().min(TRANSFERS_PER_FRAME) {
            let mut turn = self.0.pop_front();
            for _ in 0..PACKETS_PER_FRAME {
                turn = turn.and_then(|transfer| transfer.send_packet(circuit));
            }
            self.0.extend(turn);
        }
    }

    fn has_room_for(&self, asset: &SharedAsset) -> bool {
        let held: usize = self.0.iter().map(|transfer| transfer.data.len()).sum();
        self.0.len() < MAX_TRANSFERS && held + asset.data.len() <= MAX_HELD_BYTES
    }
}

impl Transfer {
    /// Gives itself back if there is more to send.
    fn send_packet(mut self, circuit: &mut Circuit) -> Option<Self> {
        let part = self.data.chunks(PACKET_BYTES).nth(self.sent_packets).unwrap_or_default();
        let more = (self.sent_packets + 1) * PACKET_BYTES < self.data.len();
        let transfer_data = transfer_packet::TransferData {
            transfer_id: self.id,
            channel_type: self.channel,
            packet: self.sent_packets as i32,
            status: if more { Status::Going } else { Status::Done } as i32,
            data: part.to_vec(),
        };
        circuit.send(Category::Asset, &TransferPacket { transfer_data });
        self.sent_packets += 1;
        more.then_some(self)
    }
}

/// What is left to look up once the region has said what it knows.
enum Source {
    Public(AssetId),
    Permitted(AssetId, AssetType),
    OwnItem(ItemId, AssetId),
}

fn source(
    region: &Region,
    agent: AgentId,
    asked: &transfer_request::TransferInfo,
) -> Result<Source, Status> {
    let ids: Vec<_> =
        asked.params.as_chunks().0.iter().take(6).copied().map(Uuid::from_bytes).collect();
    // The agent, session and owner that come first are not needed: the circuit says who asks.
    match (asked.source_type, ids.as_slice()) {
        (FROM_ASSET, &[asset, ..]) => Ok(Source::Public(asset.into())),
        (FROM_ITEM, &[_, _, _, prim, item, asset]) if prim.is_nil() => {
            Ok(Source::OwnItem(item.into(), asset.into()))
        }
        (FROM_ITEM, &[_, _, _, prim, item, _]) => in_prim(region, agent, prim.into(), item.into()),
        (FROM_ESTATE, _) => {
            Ok(Source::Permitted(region.scene.estate().covenant, AssetType::NOTECARD))
        }
        _ => Err(Status::Failed),
    }
}

/// The asset's id is the item's own: a viewer is not always told it, and so cannot name it.
fn in_prim(region: &Region, agent: AgentId, prim: PrimId, item: ItemId) -> Result<Source, Status> {
    let objects = region.scene.objects();
    let place = objects.find(prim).ok_or(Status::Unknown)?;
    let (object, prim) =
        objects.get(place.object).zip(objects.prim(place)).ok_or(Status::Unknown)?;
    let item = prim.inventory.iter().find(|inside| inside.id == item).ok_or(Status::Unknown)?;
    let permitted = region.scene.may_read_contents(agent, object, item);
    permitted.then_some(Source::Permitted(item.asset, item.asset_type)).ok_or(Status::Forbidden)
}

type Found = Result<(AssetId, SharedAsset), Status>;

fn look_up(services: &Services, agent: AgentId, source: Source) -> ServiceResult<Found> {
    let (id, granted) = match source {
        Source::Public(id) => (id, None),
        Source::Permitted(id, kind) => (id, Some(kind)),
        Source::OwnItem(item, _) if let Some(item) = services.library.item(item) => {
            (item.asset, Some(item.asset_type))
        }
        Source::OwnItem(item, asked) => {
            let item = services.inventory.item(agent, item)?;
            let Some(item) = item.filter(|item| asked.is_nil() || item.asset == asked) else {
                return Ok(Err(Status::Unknown));
            };
            if !may_read_own(item.asset_type, item.permissions.owner) {
                return Ok(Err(Status::Forbidden));
            }
            (item.asset, Some(item.asset_type))
        }
    };
    // The stored type decides, or an item of a harmless type could be pointed at a script.
    Ok(services.assets.shared(id)?.ok_or(Status::Unknown).and_then(|asset| {
        let permitted = is_public(asset.kind) || granted == Some(asset.kind);
        // A script's variables may be its maker's secrets, whoever owns the object around it.
        let has_states = asset.kind == AssetType::OBJECT
            && String::from_utf8_lossy(&asset.data).contains("ScriptState");
        (permitted && !has_states).then_some((id, asset)).ok_or(Status::Forbidden)
    }))
}

fn request(region: &mut Region, agent: AgentId, request: TransferRequest) -> Handled {
    let asked = request.transfer_info;
    let source = match source(region, agent, &asked) {
        Ok(source) => source,
        Err(status) => return answer(region, agent, asked, Err(status)),
    };
    let work =
        move |services: &Services| Ok(look_up(services, agent, source).map_err(Refusal::from));
    region.with_services(agent, work, move |region, found| {
        answer(region, agent, asked, found.clone().unwrap_or(Err(Status::Failed)))?;
        found.map(drop)
    })
}

/// Where the asset's id lies among the parameters of an item, and where those end.
const ITEM_ASSET: std::ops::Range<usize> = 80..96;
const MAX_PARAMS: usize = 100;

fn answer(
    region: &mut Region,
    agent: AgentId,
    asked: transfer_request::TransferInfo,
    found: Found,
) -> Handled {
    let viewer = viewer(region, agent)?;
    let transfers = &mut viewer.exchanges.transfers;
    let (id, channel, mut params) = (asked.transfer_id, asked.channel_type, asked.params);
    params.truncate(MAX_PARAMS);
    let (status, size) = match found {
        Ok((asset_id, asset)) if transfers.has_room_for(&asset) => {
            // Viewers file the data under the id that they read here.
            if let (FROM_ITEM, Some(field)) = (asked.source_type, params.get_mut(ITEM_ASSET)) {
                field.copy_from_slice(asset_id.0.as_bytes());
            }
            let size = asset.data.len() as i32;
            transfers.0.push_back(Transfer { id, channel, data: asset.data, sent_packets: 0 });
            (Status::Going, size)
        }
        Ok(_) => (Status::Failed, 0),
        Err(status) => (status, 0),
    };
    let transfer_info = transfer_info::TransferInfo {
        transfer_id: id,
        channel_type: channel,
        target_type: 0,
        status: status as i32,
        size,
        params,
    };
    viewer.circuit.send(Category::Asset, &TransferInfo { transfer_info });
    if status == Status::Forbidden {
        return Err(Refusal("You do not have permission to open that.".into()));
    }
    Ok(())
}

fn abort(region: &mut Region, agent: AgentId, abort: TransferAbort) -> Handled {
    let Transfers(transfers) = &mut viewer(region, agent)?.exchanges.transfers;
    transfers.retain(|transfer| transfer.id != abort.transfer_info.transfer_id);
    Ok(())
}
