//! The inventory's side of a handover. All but the telling runs on a worker, and can be repeated.

use super::packing::{item_from_prim, pack};
use crate::services::{Change, Folder, FolderType, Item, MAX_LABEL_BYTES, Refusal};
use crate::services::{ServiceError, ServiceResult, Services};
use crate::viewer::Region;
use crate::viewer::topics::inventory::{tell_changed, tell_created};
use region_format::{AgentId, AssetType, FolderId, Goods, Handover, ItemId, Shelf, Way};
use uuid::Uuid;

pub enum Progress {
    Stored(Stored),
    Removed,
}

#[derive(Clone)]
pub struct Stored {
    person: AgentId,
    folder: Option<Folder>,
    pub items: Vec<Item>,
}

impl Stored {
    /// Tells the person, wherever they are.
    pub fn tell(&self, region: &mut Region) {
        if region.viewers.get(self.person).is_some_and(|viewer| viewer.address.is_some()) {
            return self.tell_here(region);
        }
        let (simulator, stored) = (region.simulator.clone(), self.clone());
        // A viewer that is not told finds the folder's version changed at its next login.
        let _ = region.simulator.workers.run(move || {
            simulator.with_person(stored.person, move |region| stored.tell_here(region));
        });
    }

    fn tell_here(&self, region: &mut Region) {
        match &self.folder {
            Some(_) => tell_changed(region, self.person, self.folder.as_slice(), &self.items),
            None => self.items.iter().for_each(|item| tell_created(region, item, 0)),
        }
    }
}

/// A refusal means that the inventory is as it was before the handover began.
pub fn attempt(
    services: &Services,
    id: ItemId,
    handover: &Handover,
    in_doubt: bool,
) -> ServiceResult<Progress> {
    let Handover { person, way, goods } = handover;
    match way {
        Way::Out(shelf) => store(services, id, *person, goods, shelf).map(Progress::Stored),
        Way::In if in_doubt => match services.inventory.item(*person, id)? {
            Some(item) => Err(ServiceError::Refused(format!(
                "{} could not be taken from your inventory.",
                item.name
            ))),
            None => Ok(Progress::Removed),
        },
        Way::In => {
            services.inventory.change(*person, vec![Change::RemoveItem(id)])?;
            Ok(Progress::Removed)
        }
    }
}

/// Every id follows from `id`, which is the first item's, so a second call stores nothing more.
pub fn store(
    services: &Services,
    id: ItemId,
    person: AgentId,
    goods: &Goods,
    shelf: &Shelf,
) -> ServiceResult<Stored> {
    let inventory = &services.inventory;
    let derived = |name: &[u8]| Uuid::new_v5(&id.0, name);
    if let Some(item) = inventory.item(person, id)? {
        return Ok(Stored { person, folder: None, items: vec![item] });
    }
    let mut items: Vec<_> = match goods {
        Goods::Objects(objects) => {
            let packed = pack(objects.iter().map(|it| &**it), person, derived(b"asset").into());
            let (item, asset) = packed.map_err(|Refusal(reason)| ServiceError::Refused(reason))?;
            services.assets.store(&asset)?;
            vec![item]
        }
        Goods::Contents { items, .. } => {
            items.iter().map(|item| item_from_prim(item, person)).collect()
        }
    };

    let usual = items.first().map_or(AssetType::OBJECT, |item| item.asset_type);
    let find = |asked: FolderId, otherwise| match inventory.folder(person, asked)? {
        Some(folder) => Ok(folder),
        None => inventory.system_folder(person, otherwise),
    };
    let folder = match shelf {
        Shelf::Folder(asked) => find(*asked, FolderType::for_asset(usual))?,
        Shelf::NewFolder { parent, name } => {
            let folder = Folder::new(find(*parent, FolderType::ROOT)?.id, label(name));
            Folder { id: derived(b"folder").into(), ..folder }
        }
        Shelf::Trash => inventory.system_folder(person, FolderType::TRASH)?,
        Shelf::LostAndFound => inventory.system_folder(person, FolderType::LOST_AND_FOUND)?,
    };
    for (number, item) in (0u32..).zip(&mut items) {
        item.id = if number == 0 { id } else { derived(&number.to_le_bytes()).into() };
        (item.folder, item.name, item.description) =
            (folder.id, label(&item.name), label(&item.description));
    }
    let folder = matches!(shelf, Shelf::NewFolder { .. }).then_some(folder);
    let changes = folder.iter().cloned().map(Change::AddFolder);
    inventory
        .change(person, changes.chain(items.iter().cloned().map(Change::AddItem)).collect())?;
    Ok(Stored { person, folder, items })
}

/// Archives put no limit on names.
fn label(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_LABEL_BYTES)].into()
}
