//! Objects and a prim's contents as inventory items, and back.

use crate::scene::{changes_hands, folded_permissions, item_changes_hands};
use crate::scene::{share_out_permissions, take_on_permissions};
use crate::services::{Item, Refusal, Services};
use crate::viewer::unix_time;
use glam::Vec3;
use region_format::{AgentId, Asset, AssetId, AssetType, FolderId, GroupId, ItemId, Object};
use region_format::{PrimId, ScriptNote, TaskItem, xml};

/// In the flags of an item that holds several objects.
const COALESCED: u32 = 0x20_0000;
/// Set by a viewer that has edited an item's sale terms.
const SLAM_SALE: u32 = 0x1000;
/// Set by a viewer that has edited an item's masks, or by a change of hands.
const SLAM_MASKS: u32 = 0x1f_0000 | Item::SLAM_PERMISSIONS;

/// The asset and the item, in no folder yet, that hold these objects once they are `owner`'s.
/// It belongs on a worker.
pub fn pack<'a>(
    objects: impl IntoIterator<Item = &'a Object>,
    owner: AgentId,
    asset: AssetId,
) -> Result<(Item, Asset), Refusal> {
    let mut objects: Vec<_> = objects.into_iter().cloned().collect();
    objects.iter_mut().for_each(|object| changes_hands(object, owner));
    let data = xml::write_asset(&objects);
    let data =
        data.map_err(|error| Refusal(format!("That cannot be made into one item: {error}.")))?;
    // Writing fails for no objects.
    let root = objects[0].root();
    let mut item = Item {
        description: root.description.clone(),
        creator: root.creator,
        creator_data: root.creator_data.clone(),
        permissions: folded_permissions(objects.iter().flat_map(Object::prims)),
        flags: COALESCED,
        ..Item::new(owner, FolderId::NIL, &root.name, asset, AssetType::OBJECT)
    };
    if objects.len() == 1 {
        item.flags = root.extras.as_ref().map_or(0, |extras| extras.last_attach_point.into());
        (item.sale_type, item.sale_price) =
            root.sale.as_ref().map_or((0, 0), |it| (it.kind, it.price));
    }
    let asset = Asset::new(asset, AssetType::OBJECT, data);
    Ok((item, Asset { name: root.name.clone(), creator: owner, ..asset }))
}

/// The objects in an item, at least one, as they are to be when `owner` rezzes them: under new ids,
/// and lacking only a place, a group and local ids. It belongs on a worker.
pub fn unpack(services: &Services, item: &Item, owner: AgentId) -> Result<Vec<Object>, Refusal> {
    let name = &item.name;
    if item.asset_type != AssetType::OBJECT {
        return Err(Refusal(format!("{name} is not an object.")));
    }
    let mut objects = read_objects(services, item.asset, name)?;
    if let [object] = &mut objects[..] {
        take_on_permissions(object, owner, item.permissions, item.flags & SLAM_MASKS != 0);
        let root = object.root_mut();
        (root.name, root.description) = (name.clone(), item.description.clone());
        if item.flags & SLAM_SALE != 0 {
            let sale = root.sale.get_or_insert_default();
            (sale.kind, sale.price) = (item.sale_type, item.sale_price);
        }
    } else {
        share_out_permissions(&mut objects, owner, item.permissions);
    }
    renew(&mut objects, owner);
    Ok(objects)
}

/// At least one, as they were stored. It belongs on a worker.
pub fn read_objects(services: &Services, id: AssetId, name: &str) -> Result<Vec<Object>, Refusal> {
    let asset = services.assets.get(id)?.filter(|asset| asset.kind == AssetType::OBJECT);
    let asset = asset.ok_or_else(|| Refusal(format!("The asset of {name} is missing.")))?;
    xml::read_asset(&asset.data).map_err(|error| Refusal(format!("{name} is damaged: {error}.")))
}

/// Gives stored objects new ids, and has their scripts told that they have been rezzed.
pub fn renew(objects: &mut [Object], owner: AgentId) {
    for object in objects {
        object.root_mut().velocity = Vec3::ZERO;
        for prim in object.prims_mut() {
            (prim.id, prim.rezzer) = (PrimId::random(), owner);
            for inside in &mut prim.inventory {
                (inside.old_id, inside.id) = (inside.id, ItemId::random());
                inside.set_note(ScriptNote::Rezzed, inside.is_script().then_some("0"));
            }
        }
    }
}

/// As it will be in a prim of `owner`'s, whose own it is or who has it from the library.
pub fn item_into_prim(item: Item, owner: AgentId) -> TaskItem {
    let (id, old_id, last_owner) = (ItemId::random(), item.id, item.owner);
    TaskItem { id, old_id, owner, last_owner, creation_date: unix_time(), ..item.into() }
}

/// A new item, in no folder yet, with the next owner's permissions if it changes hands.
pub fn item_from_prim(inside: &TaskItem, owner: AgentId) -> Item {
    let mut inside = inside.clone();
    item_changes_hands(&mut inside, owner);
    let flags = match inside.asset_type {
        AssetType::GESTURE => inside.flags & !Item::ACTIVE_GESTURE,
        _ => inside.flags,
    };
    Item {
        inventory_type: inside.inventory_type,
        description: inside.description,
        creator: inside.creator,
        creator_data: inside.creator_data,
        group: GroupId::NIL,
        permissions: inside.permissions,
        flags,
        ..Item::new(owner, FolderId::NIL, inside.name, inside.asset, inside.asset_type)
    }
}
