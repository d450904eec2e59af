//! Items embedded in notecards.

use super::create::add;
use super::fetch::find_item;
use super::rights::handed_over;
use super::{alerted, tell_created};
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::notecard::{self, Embedded};
use crate::services::{Item, Refusal, Services, no_such_item};
use crate::viewer::Handled;
use crate::viewer::caps::{Answer, Call, llsd_response};
use region_format::{AgentId, AssetType, FolderId, ItemId, PermissionMask, Permissions};

/// What can be embedded, as notecards spell it.
const KINDS: [(&str, AssetType); 14] = [
    ("texture", AssetType::TEXTURE),
    ("sound", AssetType::SOUND),
    ("callcard", AssetType::CALLING_CARD),
    ("landmark", AssetType::LANDMARK),
    ("clothing", AssetType::CLOTHING),
    ("object", AssetType::OBJECT),
    ("notecard", AssetType::NOTECARD),
    ("lsltext", AssetType::LSL_TEXT),
    ("bodypart", AssetType::BODY_PART),
    ("animatn", AssetType::ANIMATION),
    ("gesture", AssetType::GESTURE),
    ("mesh", AssetType::MESH),
    ("settings", AssetType::SETTINGS),
    ("material", AssetType::MATERIAL),
];

pub fn asset_type_name(kind: AssetType) -> Option<&'static str> {
    KINDS.iter().find(|(_, named)| *named == kind).map(|(name, _)| *name)
}

fn kind(embedded: &Embedded) -> Option<AssetType> {
    KINDS.iter().find(|(name, _)| *name == embedded.asset_type).map(|(_, kind)| *kind)
}

fn embedded_in(services: &Services, notecard: &Item) -> Result<Vec<Embedded>, Refusal> {
    let asset = services.assets.get(notecard.asset)?;
    Ok(asset.and_then(|asset| notecard::embedded(&asset.data)).unwrap_or_default())
}

/// The viewer writes the list of embedded items, and any reader gets copies. So each must be in
/// the notecard already, or be one that the writer may give away freely.
pub fn check_embedded(services: &Services, notecard: &Item, bytes: &[u8]) -> Handled {
    let now = notecard::embedded(bytes);
    let now = now.ok_or_else(|| Refusal(format!("{} is not a notecard.", notecard.name)))?;
    let before = if now.is_empty() { Vec::new() } else { embedded_in(services, notecard)? };
    for new in now {
        let granted = new.base & new.next_owner & PermissionMask::FULL;
        let was_there = |old: &Embedded| {
            (old.asset, &old.asset_type, old.creator) == (new.asset, &new.asset_type, new.creator)
                && ((old.base & old.next_owner) | PermissionMask::MOVE).contains(granted)
        };
        let is_free = |item: Item| {
            (item.asset, Some(item.asset_type), item.creator)
                == (new.asset, kind(&new), new.creator)
                && item.allows(PermissionMask::COPY | PermissionMask::TRANSFER)
                && handed_over(&item, AgentId::NIL, FolderId::NIL).allows(granted)
        };
        if !before.iter().any(was_there)
            && !find_item(services, notecard.owner, new.id)?.is_some_and(is_free)
        {
            return Err(Refusal(format!(
                "{} cannot go in a notecard: it must be in your inventory, and yours to copy \
                 and give away.",
                new.name
            )));
        }
    }
    Ok(())
}

pub fn copy_from(call: &Call) -> Answer {
    let asked = call.llsd()?;
    let item = alerted(call, take_copy(&call.simulator.services, call.session.agent, &asked))?;
    let callback_id = asked["callback-id"].as_i32().cast_unsigned();
    let tell = move |region: &mut _| tell_created(region, &item, callback_id);
    call.session.region.mailbox.post(tell).map_err(Refusal::from)?;
    Ok(llsd_response(&llsd_map! { "success" => true }))
}

fn take_copy(services: &Services, agent: AgentId, asked: &Llsd) -> Result<Item, Refusal> {
    if !asked["object-id"].as_uuid().is_nil() {
        return Err(Refusal("Copy the notecard to your inventory first.".into()));
    }
    let notecard = find_item(services, agent, ItemId(asked["notecard-id"].as_uuid()))?;
    let notecard = notecard.filter(|item| item.asset_type == AssetType::NOTECARD);
    let wanted = ItemId(asked["item-id"].as_uuid());
    let mut all = embedded_in(services, &notecard.ok_or_else(no_such_item)?)?.into_iter();
    let found = all.find(|one| one.id == wanted).and_then(|one| Some((kind(&one)?, one)));
    let (kind, found) = found.ok_or_else(|| Refusal("That is not in the notecard.".into()))?;
    let (base, next_owner) = (found.base & PermissionMask::FULL, found.next_owner);
    let item = Item {
        description: found.description,
        creator: found.creator,
        flags: found.flags,
        permissions: Permissions { base, owner: base, next_owner, ..Permissions::default() },
        ..Item::new(agent, FolderId::NIL, found.name, found.asset, kind)
    };
    add(services, handed_over(&item, agent, asked["folder-id"].as_uuid().into()), None)
}
