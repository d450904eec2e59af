//! Assets uploaded over the circuit. The data and the item that names it may come in either order,
//! and data that no item names is never stored.

use super::xfer::{self, Receipts};
use super::{PATIENCE, viewer};
use crate::net::{Category, Circuit};
use crate::protocol::messages::{AlertMessage, AssetUploadComplete, AssetUploadRequest};
use crate::protocol::messages::{alert_message, asset_upload_complete, request_xfer};
use crate::services::{Refusal, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::appearance::keep_bake;
use crate::viewer::{Handled, Region};
use md5::{Digest, Md5};
use region_format::{AgentId, Asset, AssetId, AssetType};
use std::time::Instant;
use uuid::Uuid;

/// Wearables are a few kilobytes. Whatever is large goes by capability.
const MAX_ASSET_BYTES: usize = 2 << 20;
/// Of uploads that wait for an item, and of items that wait for an upload.
const MAX_WAITING: usize = 64;
const MAX_WAITING_BYTES: usize = 16 << 20;

pub fn register(handlers: &mut Handlers) {
    handlers.on(begin);
}

#[derive(Default)]
pub struct Transactions {
    unclaimed: Vec<(Asset, Instant)>,
    claims: Vec<Claim>,
}

/// It is given the asset to store, or none if that is stored already.
type Resume = Box<dyn FnOnce(&mut Region, Option<Asset>) -> Handled + Send>;

struct Claim {
    asset: AssetId,
    since: Instant,
    resume: Resume,
}

impl Transactions {
    pub fn expire(&mut self, now: Instant, receipts: &Receipts, circuit: &mut Circuit) {
        self.unclaimed.retain(|(_, since)| now < *since + PATIENCE);
        let in_vain = |claim: &mut Claim| {
            now >= claim.since + PATIENCE && !receipts.is_receiving(claim.asset.0)
        };
        if self.claims.extract_if(.., in_vain).count() > 0 {
            let message = "An upload did not arrive, so its item was not saved.".into();
            let alert_data = alert_message::AlertData { message };
            circuit.send(Category::Task, &AlertMessage { alert_data, ..AlertMessage::default() });
        }
    }

    fn take_claims(&mut self, asset: AssetId) -> Vec<Claim> {
        self.claims.extract_if(.., |claim| claim.asset == asset).collect()
    }

    fn take_upload(&mut self, id: AssetId) -> Option<Asset> {
        self.unclaimed.extract_if(.., |(asset, _)| asset.id == id).next().map(|(asset, _)| asset)
    }

    fn hold(&mut self, asset: Asset, now: Instant) -> Handled {
        let held: usize = self.unclaimed.iter().map(|(asset, _)| asset.data.len()).sum();
        if self.unclaimed.len() >= MAX_WAITING || held + asset.data.len() > MAX_WAITING_BYTES {
            return Err(too_many());
        }
        self.unclaimed.push((asset, now));
        Ok(())
    }
}

fn too_many() -> Refusal {
    Refusal("You have too many uploads under way.".into())
}

/// Nobody else knows the secure session, so nobody can upload under another's id.
fn asset_id(region: &Region, agent: AgentId, transaction: Uuid) -> Result<AssetId, Refusal> {
    let secret = region.session(agent)?.secure_id.0;
    let hash = Md5::new().chain_update(transaction).chain_update(secret).finalize();
    Ok(AssetId(Uuid::from_bytes(hash.into())))
}

impl Region {
    /// Like [`with_services`](Self::with_services), for a request that names a transaction: `work`
    /// runs once the upload has arrived and is stored, and is given its id and type. If it never
    /// arrives, the person is told so.
    pub fn with_upload<T: Send + 'static>(
        &mut self,
        agent: AgentId,
        transaction: Uuid,
        work: impl FnOnce(&Services, AssetId, AssetType) -> Result<T, Refusal> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Handled + Send + 'static,
    ) -> Handled {
        let (id, since) = (asset_id(self, agent, transaction)?, self.now);
        let resume: Resume = Box::new(move |region, upload| {
            region.simulator.quotas.upload(agent, &upload)?;
            let store_and_work = move |services: &Services| {
                upload.map(|asset| services.assets.store(&asset)).transpose()?;
                let stored = services.assets.shared(id)?;
                let stored = stored.ok_or_else(|| Refusal("Your upload was not saved.".into()))?;
                work(services, id, stored.kind)
            };
            region.with_services(agent, store_and_work, then)
        });
        let transactions = &mut viewer(self, agent)?.exchanges.transactions;
        if let Some(upload) = transactions.take_upload(id) {
            return resume(self, Some(upload));
        }
        if transactions.claims.len() >= MAX_WAITING {
            return Err(too_many());
        }
        // Viewers go on naming an item's last transaction when they change something else of it.
        let is_stored = move |services: &Services| Ok(services.assets.exists(id)?);
        self.with_services(agent, is_stored, move |region, stored| {
            if stored { resume_claims(region, agent, id, None) } else { Ok(()) }
        })?;
        viewer(self, agent)?.exchanges.transactions.claims.push(Claim { asset: id, since, resume });
        Ok(())
    }
}

fn resume_claims(
    region: &mut Region,
    agent: AgentId,
    id: AssetId,
    mut upload: Option<Asset>,
) -> Handled {
    let claims = viewer(region, agent)?.exchanges.transactions.take_claims(id);
    claims.into_iter().try_for_each(|claim| (claim.resume)(region, upload.take()))
}

fn begin(region: &mut Region, agent: AgentId, request: AssetUploadRequest) -> Handled {
    let block = request.asset_block;
    let (id, kind) = (asset_id(region, agent, block.transaction_id)?, AssetType(block.r#type));
    let is_bake = block.store_local && kind == AssetType::TEXTURE;
    let arrive = move |region: &mut Region, data: Result<Vec<u8>, Refusal>| {
        let asset = data.map(|data| Asset { creator: agent, ..Asset::new(id, kind, data) });
        let accepted = asset.and_then(|asset| accept(region, agent, asset, is_bake));
        conclude(region, agent, (id, kind), accepted)
    };
    if !UPLOADABLE.contains(&kind) {
        return arrive(region, Err(Refusal("That kind of asset cannot be uploaded.".into())));
    }
    if !block.asset_data.is_empty() {
        return arrive(region, Ok(block.asset_data));
    }
    let file =
        request_xfer::XferID { vfile_id: id.0, vfile_type: kind.0.into(), ..Default::default() };
    xfer::request(region, agent, file, MAX_ASSET_BYTES, Box::new(arrive))
        .or_else(|refusal| conclude(region, agent, (id, kind), Err(refusal)))
}

/// No objects: a made-up one could claim any creator, permissions and contents.
const UPLOADABLE: [AssetType; 11] = [
    AssetType::TEXTURE,
    AssetType::SOUND,
    AssetType::LANDMARK,
    AssetType::CLOTHING,
    AssetType::NOTECARD,
    AssetType::LSL_TEXT,
    AssetType::BODY_PART,
    AssetType::ANIMATION,
    AssetType::GESTURE,
    AssetType::SETTINGS,
    AssetType::MATERIAL,
];

fn accept(region: &mut Region, agent: AgentId, asset: Asset, is_bake: bool) -> Handled {
    let now = region.now;
    let transactions = &mut viewer(region, agent)?.exchanges.transactions;
    if transactions.claims.iter().any(|claim| claim.asset == asset.id) {
        resume_claims(region, agent, asset.id, Some(asset))
    } else if is_bake {
        // No item will name it.
        region.change_services(agent, move |services| {
            keep_bake(services, agent, asset.id, &asset.data)
        })
    } else {
        transactions.hold(asset, now)
    }
}

fn conclude(
    region: &mut Region,
    agent: AgentId,
    (uuid, kind): (AssetId, AssetType),
    outcome: Handled,
) -> Handled {
    let success = outcome.is_ok();
    if !success {
        viewer(region, agent)?.exchanges.transactions.take_claims(uuid);
    }
    let asset_block = asset_upload_complete::AssetBlock { uuid, r#type: kind.0, success };
    region.viewers.send(agent, &AssetUploadComplete { asset_block });
    outcome
}
