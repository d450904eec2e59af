//! The skeleton, the folders that the viewer insists on, and the fetch of all their contents.

use super::{Checked, Firestorm, require};
use crate::harness::World;
use heartland::protocol::llsd::{Llsd, llsd_map};
use std::collections::{BTreeMap, HashMap};
use uuid::Uuid;

const ROOT: i32 = 8;
const CURRENT_OUTFIT: i32 = 46;
const LINK: i32 = 24;
/// Validation fails without one of these directly under the root.
const VALIDATED: [i32; 11] = [0, 1, 5, 6, 7, 10, 13, 15, 16, 20, 21];
/// These it makes if they are missing, and it waits for them with no time limit.
const CREATED: [i32; 9] = [2, 3, 14, 23, CURRENT_OUTFIT, 48, 50, 56, 57];
const FOLDERS_PER_FETCH: usize = 10;

#[derive(Default)]
pub struct Inventory {
    root: Uuid,
    pub folders: BTreeMap<Uuid, Llsd>,
    pub library: BTreeMap<Uuid, Llsd>,
    pub items: HashMap<Uuid, Llsd>,
}

impl Inventory {
    fn under_root(&self, kind: i32) -> Vec<Uuid> {
        let fits = |folder: &Llsd| {
            (folder["type_default"].as_i32(), folder["parent_id"].as_uuid()) == (kind, self.root)
        };
        self.folders.iter().filter(|(_, folder)| fits(folder)).map(|(id, _)| *id).collect()
    }

    /// The items to which the Current Outfit links.
    pub fn outfit(&self) -> Checked<Vec<Llsd>> {
        let folder = self.under_root(CURRENT_OUTFIT)[0];
        let is_worn =
            |it: &&Llsd| it["parent_id"].as_uuid() == folder && it["type"].as_i32() == LINK;
        let target = |link: &Llsd| self.items.get(&link["asset_id"].as_uuid()).cloned();
        let links = self.items.values().filter(is_worn);
        links.map(|link| target(link).ok_or_else(|| "a link is broken".into())).collect()
    }
}

fn read_skeleton(listed: &Llsd, root: Uuid) -> Checked<BTreeMap<Uuid, Llsd>> {
    let keyed = listed.as_array().iter().map(|it| (it["folder_id"].as_uuid(), it.clone()));
    let folders: BTreeMap<_, _> = keyed.collect();
    require(folders.contains_key(&root), "a skeleton lacks its root")?;
    for (id, folder) in &folders {
        let parent = folder["parent_id"].as_uuid();
        let is_placed = if *id == root { parent.is_nil() } else { folders.contains_key(&parent) };
        require(is_placed, "a folder has no parent")?;
        let keys = ["name", "version", "type_default"];
        require(keys.iter().all(|key| !folder[*key].is_undef()), "a folder lacks a field")?;
    }
    Ok(folders)
}

impl Firestorm {
    pub fn load_skeleton(&mut self, world: &World) -> Checked {
        let (login, inventory) = (&world[self.guest].login, &mut self.inventory);
        let owner = login["inventory-lib-owner"][0]["agent_id"].as_uuid();
        require(!owner.is_nil(), "no inventory-lib-owner")?;
        let library_root = login["inventory-lib-root"][0]["folder_id"].as_uuid();
        inventory.library = read_skeleton(&login["inventory-skel-lib"], library_root)?;
        inventory.root = login["inventory-root"][0]["folder_id"].as_uuid();
        inventory.folders = read_skeleton(&login["inventory-skeleton"], inventory.root)?;
        let kind = inventory.folders[&inventory.root]["type_default"].as_i32();
        require(kind == ROOT, "the root is of another type")?;
        for kind in VALIDATED.into_iter().chain(CREATED) {
            let count = inventory.under_root(kind).len();
            let is_sound = count == 1 || count == 0 && CREATED.contains(&kind);
            require(is_sound, &format!("{count} folders of type {kind}"))?;
        }
        Ok(())
    }

    pub fn create_system_folders(&mut self, world: &mut World) -> Checked {
        for kind in CREATED {
            if self.inventory.under_root(kind).is_empty() {
                let asked = llsd_map! {
                    "folder_id" => Uuid::new_v4(), "parent_id" => self.inventory.root,
                    "type" => kind, "name" => "New Folder",
                };
                let made = self.call(world, "CreateInventoryCategory", asked)?;
                let folder = llsd_map! {
                    "parent_id" => made["parent_id"].clone(), "type_default" => made["type"].clone(),
                };
                self.inventory.folders.insert(made["folder_id"].as_uuid(), folder);
                require(self.inventory.under_root(kind).len() == 1, "another folder was made")?;
            }
        }
        Ok(())
    }

    pub fn fetch_inventory(&mut self, world: &mut World) -> Checked {
        let viewer = &world[self.guest];
        let library_owner = viewer.login["inventory-lib-owner"][0]["agent_id"].as_uuid();
        let trees = [
            ("FetchInventoryDescendents2", viewer.agent.0, self.inventory.folders.clone()),
            ("FetchLibDescendents2", library_owner, self.inventory.library.clone()),
        ];
        for (name, owner, tree) in trees {
            let asking = |id: &Uuid| {
                llsd_map! {
                    "folder_id" => *id, "owner_id" => owner, "sort_order" => 1,
                    "fetch_folders" => true, "fetch_items" => true,
                }
            };
            for batch in Vec::from_iter(tree.keys().copied()).chunks(FOLDERS_PER_FETCH) {
                let body = llsd_map! { "folders" => Llsd::from_iter(batch.iter().map(asking)) };
                let answer = self.call(world, name, body)?;
                for id in batch {
                    let mut found = answer["folders"].as_array().iter();
                    let contents = found.find(|it| it["folder_id"].as_uuid() == *id);
                    let contents = contents.ok_or("a folder's fetch was not answered")?;
                    require(contents["owner_id"].as_uuid() == owner, "a folder has another owner")?;
                    self.take_contents(*id, contents)?;
                }
            }
        }
        Ok(())
    }

    fn take_contents(&mut self, id: Uuid, contents: &Llsd) -> Checked {
        let (folders, items) = (contents["categories"].as_array(), contents["items"].as_array());
        let children = folders.iter().chain(items).filter(|it| it["parent_id"].as_uuid() == id);
        let is_whole = children.count() as i32 == contents["descendents"].as_i32();
        require(is_whole && contents["version"].as_i32() > 0, "a folder never completes")?;
        for item in items {
            let has_rights = matches!(item["permissions"]["owner_mask"], Llsd::Integer(_));
            require(has_rights, "an item's permissions cannot be read")?;
            self.inventory.items.insert(item["item_id"].as_uuid(), item.clone());
        }
        Ok(())
    }
}
