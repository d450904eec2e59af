//! Keeping items, and the list of what a person wears, up to date with their attachments.

use crate::scene::Alteration;
use crate::services::{Item, MAX_LABEL_BYTES, Refusal, Services, WornObject};
use crate::services::{ServiceError, ServiceResult};
use crate::viewer::Region;
use crate::viewer::topics::handover::{pack, unpack};
use crate::viewer::topics::inventory::tell_changed;
use region_format::{AgentId, AssetId, ItemId, Object, Permissions};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Edits within this time make one asset, and are still stored within a second.
const SAVE_DELAY: Duration = Duration::from_millis(700);
const RETRY_AFTER: Duration = Duration::from_secs(10);
/// The part of an item's flags that is its point.
const POINT_FLAGS: u32 = 0xff;

/// When each wearer's edits are to be saved.
#[derive(Default)]
pub struct SavesDue(BTreeMap<AgentId, Instant>);

impl SavesDue {
    fn at_latest(&mut self, agent: AgentId, time: Instant) {
        self.0.entry(agent).and_modify(|due| *due = time.min(*due)).or_insert(time);
    }
}

/// The object in one of a person's own items. It belongs on a worker.
pub fn load(services: &Services, agent: AgentId, id: ItemId) -> Result<Object, Refusal> {
    let item = services.inventory.required_item(agent, id)?;
    let [object] = unpack(services, &item, agent)?.try_into().map_err(|_: Vec<_>| {
        Refusal(format!("{} is several objects, which cannot be worn as one.", item.name))
    })?;
    Ok(object)
}

pub fn on_frame(region: &mut Region) {
    let now = region.now;
    for agent in region.scene.take_altered_wearers() {
        region.attachment_saves.at_latest(agent, now + SAVE_DELAY);
    }
    let due = region.attachment_saves.0.extract_if(.., |_, due| *due <= now);
    for (agent, _) in due.collect::<Vec<_>>() {
        save_edits(region, agent);
    }
}

/// The save goes ahead of the record of a departure, and so of the answer to a logout.
pub fn save_edits(region: &mut Region, agent: AgentId) {
    let altered = region.scene.take_alterations(agent);
    save(region, agent, altered);
}

pub fn save(region: &Region, agent: AgentId, altered: Vec<Alteration>) {
    for alteration in altered {
        let (item, mailbox) = (alteration.item, region.local.mailbox.clone());
        without_fail(region, agent, move |services| {
            let outcome = write_back(services, agent, &alteration);
            if let Err(error) = &outcome {
                tracing::error!(%agent, %item, reason = error.to_string(), "cannot save an attachment");
            }
            let _ = mailbox.post(move |region| conclude(region, agent, alteration, outcome));
        });
    }
}

pub fn save_list(region: &Region, agent: AgentId) {
    // One who only looks in wears nothing here, and their list is another region's to keep.
    if region.scene.presences.avatar(agent).is_none() {
        return;
    }
    let worn = region.scene.attachments(agent).iter().filter(|it| !it.is_temporary);
    let list: Vec<_> =
        worn.map(|it| WornObject { point: it.point.number(), item: it.item }).collect();
    without_fail(region, agent, move |services| {
        if let Err(error) = services.avatars.set_attachments(agent, &list) {
            tracing::error!(%agent, %error, "cannot save the list of attachments");
        }
    });
}

/// In the person's order, even if their lane is full or they leave.
fn without_fail(region: &Region, agent: AgentId, job: impl FnOnce(&Services) + Send + 'static) {
    let (Ok(session), simulator) = (region.session(agent), region.simulator.clone()) else {
        return;
    };
    if let Err(error) = session.lane.run_last(move || job(&simulator.services)) {
        tracing::error!(%agent, %error, "cannot save attachments");
    }
}

/// Gives the item as it now is, or `None` if it has left their inventory.
fn write_back(
    services: &Services,
    agent: AgentId,
    new: &Alteration,
) -> ServiceResult<Option<Item>> {
    let Some(old) = services.inventory.item(agent, new.item)? else { return Ok(None) };
    let packed = pack([&new.object], agent, AssetId::random());
    let (mut packed, asset) = packed.map_err(|Refusal(reason)| ServiceError::Refused(reason))?;
    for label in [&mut packed.name, &mut packed.description] {
        label.truncate(label.floor_char_boundary(MAX_LABEL_BYTES));
    }
    let item = if new.relabelled {
        Item { id: old.id, folder: old.folder, group: old.group, created: old.created, ..packed }
    } else {
        // Its name and terms may have been edited in the inventory meanwhile.
        let Permissions { base, owner, .. } = packed.permissions;
        let permissions = Permissions { base, owner, ..old.permissions };
        let flags = (old.flags & !POINT_FLAGS) | (packed.flags & POINT_FLAGS);
        let item = Item { asset: asset.id, permissions, flags, ..old };
        let Item { name, description, .. } = packed;
        if new.reworded { Item { name, description, ..item } } else { item }
    };
    services.assets.store(&asset)?;
    services.inventory.update_item(&item)?;
    Ok(Some(item))
}

fn conclude(
    region: &mut Region,
    agent: AgentId,
    edit: Alteration,
    saved: ServiceResult<Option<Item>>,
) {
    let id = edit.item;
    match saved {
        Ok(Some(item)) => tell_changed(region, agent, &[], &[item]),
        Ok(None) => _ = super::take_off(region, agent, &[id]),
        // It is no longer worn here, so this is all that is left of the edit.
        Err(ServiceError::Unavailable(_)) if region.scene.attachment(agent, id).is_none() => {
            let services = region.simulator.services.clone();
            let work = move || write_back(&services, agent, &edit).map(drop);
            region.simulator.services.backlog.add("saving an attachment", work);
        }
        Err(error) => {
            let Refusal(reason) = error.into();
            region.scene.mark_unsaved(agent, id);
            region.attachment_saves.at_latest(agent, region.now + RETRY_AFTER);
            region.alert(agent, format!("The changes to an attachment were not saved. {reason}"));
        }
    }
}
