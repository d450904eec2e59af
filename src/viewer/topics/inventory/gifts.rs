//! Giving to another person. A gift is theirs at once, and goes to their trash if they decline.

use super::fetch::{find_contents, find_item};
use super::rights::{handed_over, require};
use super::{tell_changed, tell_removed};
use crate::services::{Change, Folder, FolderType, InstantMessage, Item, Refusal, Services};
use crate::services::{Dialog, ServiceResult, no_such_folder, no_such_item};
use crate::viewer::topics::messaging::{Delivery, check_recipient, deliver, pass_on};
use crate::viewer::{Handled, Region, Simulator};
use region_format::{AgentId, AssetType, FolderId, ItemId, PermissionMask};
use std::collections::{HashSet, VecDeque};
use uuid::Uuid;

/// Of folders and items together. Viewers allow 42 unless they are told otherwise.
pub const MAX_GIFT_SIZE: usize = 1000;
/// An offer lists things by an asset type and an id each, the gift itself first.
const ENTRY_BYTES: usize = 17;

struct Gift {
    from: AgentId,
    to: AgentId,
    folders: Vec<Folder>,
    items: Vec<Item>,
    /// What the giver may not copy, and so parts with.
    taken: Vec<ItemId>,
}

pub fn offer(region: &mut Region, agent: AgentId, message: InstantMessage) -> Handled {
    let simulator = region.simulator.clone();
    let work = move |_: &Services| give(&simulator, message);
    region.with_services(agent, work, move |region, (taken, delivery)| {
        tell_removed(region, agent, &taken);
        match delivery {
            Ok(Delivery::Sent) => {}
            Ok(_) => {
                region.alert(agent, "They are offline, and will find your gift at their login.")
            }
            Err(_) => region.alert(agent, "They have your gift, but could not be told of it."),
        }
        Ok(())
    })
}

type Given = (Vec<ItemId>, Result<Delivery, Refusal>);

fn give(simulator: &Simulator, mut message: InstantMessage) -> Result<Given, Refusal> {
    let (services, from, to) = (&simulator.services, message.from, message.to);
    if from == to || services.accounts.by_id(to)?.is_none() {
        return Err(Refusal("A gift must go to another person.".into()));
    }
    // Or one who is blocked could still fill their inventory.
    check_recipient(services, &message)?;
    let entries = message.bucket.as_chunks::<ENTRY_BYTES>().0.iter();
    let mut entries = entries.map(|[kind, id @ ..]| (kind.cast_signed(), Uuid::from_bytes(*id)));
    let (kind, id) = entries.next().ok_or_else(no_such_item)?;
    let mut gift = Gift { from, to, folders: vec![], items: vec![], taken: vec![] };
    let (kind, id, name) = if AssetType(kind) == AssetType::FOLDER {
        let listed = entries.map(|(_, id)| id).collect();
        let folder = gift.add_tree(services, FolderId(id), &listed)?;
        (AssetType::FOLDER, folder.id.0, folder.name.clone())
    } else {
        let item = find_item(services, from, ItemId(id))?.ok_or_else(no_such_item)?;
        let folder = services.inventory.destination(to, FolderId::NIL, item.asset_type)?;
        (item.asset_type, gift.add_item(&item, folder)?.0, item.name)
    };

    let Gift { folders, items, taken, .. } = gift;
    let claims = taken.iter().map(|id| simulator.claims.claim(*id));
    let _claims = claims.collect::<Result<Vec<_>, _>>()?;
    simulator.quotas.give(from, folders.len() + items.len())?;
    let gains = folders.iter().cloned().map(Change::AddFolder);
    let gains = gains.chain(items.iter().cloned().map(Change::AddItem)).map(|gain| (to, gain));
    let losses = taken.iter().map(|id| (from, Change::RemoveItem(*id)));
    services.inventory.apply(&gains.chain(losses).collect::<Vec<_>>())?;
    simulator.with_person(to, move |region| tell_changed(region, to, &folders, &items));

    // The answer names the offer by its id, which is how a declined gift is found again.
    message.bucket = [&[kind.0.cast_unsigned()][..], id.as_bytes()].concat();
    Ok((taken, deliver(simulator, InstantMessage { id, text: name, ..message })))
}

impl Gift {
    fn add_item(&mut self, item: &Item, folder: FolderId) -> Result<ItemId, Refusal> {
        if item.is_link() {
            return Err(Refusal("A link cannot be given away.".into()));
        }
        require(item, PermissionMask::TRANSFER)?;
        if !item.allows(PermissionMask::COPY) {
            self.taken.push(item.id);
        }
        Ok(self.items.push_mut(handed_over(item, self.to, folder)).id)
    }

    /// A viewer lists what it means to give, leaving out such things as what is being worn.
    /// With no list, all goes. Returns the new folder.
    fn add_tree(
        &mut self,
        services: &Services,
        top: FolderId,
        listed: &HashSet<Uuid>,
    ) -> Result<&Folder, Refusal> {
        let is_meant = |id: Uuid| listed.is_empty() || listed.contains(&id);
        let root = services.inventory.system_folder(self.to, FolderType::ROOT)?.id;
        let mut waiting = VecDeque::from([(top, root)]);
        while let Some((id, parent)) = waiting.pop_front() {
            let contents = find_contents(services, self.from, id)?.ok_or_else(no_such_folder)?;
            let copy = self.folders.push_mut(Folder::new(parent, contents.folder.name)).id;
            waiting.extend(contents.folders.iter().map(|child| (child.id, copy)));
            for item in contents.items.iter().filter(|item| is_meant(item.id.0) && !item.is_link())
            {
                self.add_item(item, copy)?;
            }
            if self.folders.len() + self.items.len() > MAX_GIFT_SIZE {
                return Err(Refusal(format!("A gift holds at most {MAX_GIFT_SIZE} things.")));
            }
        }
        Ok(self.folders.first().ok_or_else(no_such_folder)?)
    }
}

/// For worker threads only. Shows its recipient a gift that another simulator has stored.
pub fn reveal(simulator: &Simulator, offer: &InstantMessage) -> ServiceResult<()> {
    let (inventory, to) = (&simulator.services.inventory, offer.to);
    let item = inventory.item(to, ItemId(offer.id))?;
    let folder = if item.is_none() { inventory.folder(to, FolderId(offer.id))? } else { None };
    simulator.with_person(to, move |it| tell_changed(it, to, folder.as_slice(), item.as_slice()));
    Ok(())
}

pub fn decline(region: &mut Region, agent: AgentId, answer: InstantMessage) -> Handled {
    refile(region, agent, answer.id, None)?;
    // An object does not listen for the answer.
    if answer.dialog == Dialog::INVENTORY_DECLINED {
        pass_on(region, agent, answer)
    } else {
        Ok(())
    }
}

/// The viewer says which folder it wants an object's gift in.
pub fn accept_from_object(region: &mut Region, agent: AgentId, answer: InstantMessage) -> Handled {
    let folder = Uuid::from_slice(&answer.bucket).ok().and_then(|id| FolderId(id).non_nil());
    folder.map_or(Ok(()), |folder| refile(region, agent, answer.id, Some(folder)))
}

/// Moves the item or folder that an offer named, to the trash unless a folder is given.
fn refile(region: &mut Region, agent: AgentId, id: Uuid, to: Option<FolderId>) -> Handled {
    let work = move |services: &Services| {
        let inventory = &services.inventory;
        let to = match to {
            Some(asked) => inventory.folder(agent, asked)?,
            None => Some(inventory.system_folder(agent, FolderType::TRASH)?),
        };
        let Some(to) = to.map(|folder| folder.id) else { return Ok((None, None)) };
        let mut item = inventory.item(agent, ItemId(id))?.filter(|it| it.folder != to);
        let mut folder = inventory.folder(agent, FolderId(id))?.filter(|it| it.parent != Some(to));
        if let Some(item) = &mut item {
            item.folder = to;
            inventory.update_item(item)?;
        } else if let Some(folder) = &mut folder {
            folder.parent = Some(to);
            inventory.change(agent, vec![Change::MoveFolder { id: folder.id, to }])?;
        }
        Ok((folder, item))
    };
    region.with_services(agent, work, move |region, (folder, item)| {
        if folder.is_some() || item.is_some() {
            tell_changed(region, agent, folder.as_slice(), item.as_slice());
        }
        Ok(())
    })
}
