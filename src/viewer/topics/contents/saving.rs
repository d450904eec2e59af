//! Saving a notecard, script, material or settings that is inside a prim.

use super::{find, listing, require};
use crate::scene::Scene;
use crate::services::{Item, Refusal};
use crate::viewer::Region;
use crate::viewer::caps::{Answer, Call};
use crate::viewer::topics::handover::item_from_prim;
use crate::viewer::topics::inventory::uploads::{checked_asset, refused, saved};
use region_format::{AgentId, Asset, AssetType, ItemId, PrimId, ScriptNote, TaskItem};

#[derive(Clone, Copy)]
struct Target {
    agent: AgentId,
    prim: PrimId,
    item: ItemId,
    kind: AssetType,
    /// Of a script.
    runs: bool,
}

pub fn save(call: &Call, kind: AssetType) -> Answer {
    let asked = call.llsd()?;
    let (prim, item) = (asked["task_id"].as_uuid().into(), asked["item_id"].as_uuid().into());
    let runs = asked["is_script_running"].as_bool();
    let target = Target { agent: call.session.agent, prim, item, kind, runs };
    target.read(call).map_err(refused)?;
    call.offer_upload(move |call, bytes| {
        Ok(saved(call, item, &target.replace_asset(call, bytes).map_err(refused)?))
    })
}

impl Target {
    fn editable(self, scene: &Scene) -> Result<TaskItem, Refusal> {
        let (item, rights) = find(scene, self.agent, self.prim, self.item)?;
        if item.asset_type != self.kind {
            return Err(Refusal(format!("{} is another kind of item.", item.name)));
        }
        require(rights.may_edit, "change", &item).map(|()| item)
    }

    fn read(self, call: &Call) -> Result<Item, Refusal> {
        let item =
            call.session.region.mailbox.ask(move |region| self.editable(&region.scene))??;
        Ok(item_from_prim(&item, self.agent))
    }

    /// The item may change, or go, at any moment, so each step asks again.
    fn replace_asset(self, call: &Call, bytes: Vec<u8>) -> Result<Asset, Refusal> {
        let asset = checked_asset(call, &self.read(call)?, bytes)?;
        call.simulator.services.assets.store(&asset)?;
        let id = asset.id;
        call.session.region.mailbox.ask(move |region: &mut Region| {
            let mut item = TaskItem { asset: id, ..self.editable(&region.scene)? };
            item.set_note(ScriptNote::State, None);
            item.set_mark(ScriptNote::Stopped, item.is_script() && !self.runs);
            region.scene.put_contents(self.prim, vec![item])?;
            let shown = listing::send(region, self.agent, self.prim);
            region.report(self.agent, shown);
            Ok(asset)
        })?
    }
}
