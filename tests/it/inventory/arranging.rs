//! Folders, and moving, linking, copying, changing and removing things.

use super::*;
use heartland::services::MAX_FOLDER_DEPTH;

fn version(world: &World, owner: AgentId, id: FolderId) -> i32 {
    world.services().inventory.folder(owner, id).unwrap().unwrap().version
}

fn folder_moves(
    world: &World,
    guest: Guest,
    moves: &[(FolderId, FolderId)],
) -> MoveInventoryFolder {
    let mut request = MoveInventoryFolder::default();
    request.agent_data.agent_id = world[guest].agent;
    request.agent_data.session_id = world[guest].session;
    let block =
        |&(folder_id, parent_id)| move_inventory_folder::InventoryData { folder_id, parent_id };
    request.inventory_data = moves.iter().map(block).collect();
    request
}

fn item_move(
    world: &World,
    guest: Guest,
    id: ItemId,
    to: FolderId,
    name: &str,
) -> MoveInventoryItem {
    let mut request = MoveInventoryItem::default();
    request.agent_data.agent_id = world[guest].agent;
    request.agent_data.session_id = world[guest].session;
    let (item_id, folder_id, new_name) = (id, to, name.into());
    request.inventory_data.push(move_inventory_item::InventoryData {
        item_id,
        folder_id,
        new_name,
    });
    request
}

fn removal(world: &World, guest: Guest, folder_id: FolderId) -> RemoveInventoryFolder {
    let folder_data = vec![remove_inventory_folder::FolderData { folder_id }];
    RemoveInventoryFolder { agent_data: world[guest].agent_data(), folder_data }
}

fn purge(world: &World, guest: Guest, folder_id: FolderId) -> PurgeInventoryDescendents {
    let inventory_data = purge_inventory_descendents::InventoryData { folder_id };
    PurgeInventoryDescendents { agent_data: world[guest].agent_data(), inventory_data }
}

fn copy(world: &World, guest: Guest, item: &Item) -> CopyInventoryItem {
    let inventory_data = vec![copy_inventory_item::InventoryData {
        callback_id: 5,
        old_agent_id: item.owner,
        old_item_id: item.id,
        new_folder_id: FolderId::NIL,
        new_name: "Copy".into(),
    }];
    CopyInventoryItem { agent_data: world[guest].agent_data(), inventory_data }
}

fn link(world: &World, guest: Guest, item: &Item, folder_id: FolderId) -> LinkInventoryItem {
    let inventory_block = link_inventory_item::InventoryBlock {
        callback_id: 9,
        folder_id,
        old_item_id: item.id.0,
        r#type: 24,
        name: "Link".into(),
        ..Default::default()
    };
    LinkInventoryItem { agent_data: world[guest].agent_data(), inventory_block }
}

#[test]
fn v71_v72_each_change_raises_the_version_by_one_and_lasts() {
    let (mut world, one, _) = start();
    let (me, agent_data) = (world[one].agent, world[one].agent_data());
    let [notes, trash] = [7, 14].map(|kind| system(&world, me, kind));
    let work = FolderId::random();
    let asked =
        llsd_map! { "folder_id" => work, "parent_id" => notes, "type" => -1, "name" => "A" };
    assert_eq!(call(&mut world, one, "CreateInventoryCategory", asked.clone()), asked);
    let versions = |world: &World| [notes, work, trash].map(|id| version(world, me, id));
    assert_eq!(versions(&world), [2, 1, 1]);
    macro_rules! step {
        ($request:expr, $versions:expr) => {
            let request = $request;
            done(&mut world, one, &request);
            assert_eq!(versions(&world), $versions);
        };
    }

    let item = create(&mut world, one, AssetType::NOTECARD);
    step!(update(&world, one, &Item { name: "Plan".into(), ..item.clone() }), [4, 1, 1]);
    assert_eq!(stored(&world, me, item.id).unwrap().name, "Plan");
    step!(copy(&world, one, &item), [5, 1, 1]);
    let second = created(&world, one, 5);
    assert_eq!((&*second.name, second.asset), ("Copy", item.asset));
    step!(link(&world, one, &item, work), [5, 2, 1]);
    assert_eq!(created(&world, one, 9).link_target(), Some(item.id));
    step!(item_move(&world, one, item.id, work, ""), [6, 3, 1]);
    let item_data = vec![remove_inventory_objects::ItemData { item_id: second.id }];
    let agent = || agent_data.clone();
    step!(
        RemoveInventoryObjects { agent_data: agent(), folder_data: vec![], item_data },
        [7, 3, 1]
    );
    let (folder_id, parent_id, name) = (work, notes, "B".to_owned());
    let folder_data =
        vec![update_inventory_folder::FolderData { folder_id, parent_id, r#type: 47, name }];
    step!(UpdateInventoryFolder { agent_data: agent(), folder_data }, [8, 3, 1]);
    let (folder_id, parent_id, name) = (FolderId::random(), work, "C".to_owned());
    let folder_data =
        create_inventory_folder::FolderData { folder_id, parent_id, r#type: -1, name };
    step!(CreateInventoryFolder { agent_data: agent(), folder_data }, [8, 4, 1]);
    step!(folder_moves(&world, one, &[(work, trash)]), [9, 4, 2]);

    let mut world = world.restart();
    let one = world.enter("Test One", 128.0, 128.0);
    let mut listed = world[one].login["inventory-skeleton"].as_array().iter();
    let listed = listed.find(|folder| folder["folder_id"].as_uuid() == work.0).unwrap();
    let seen = ["name", "version", "type_default"].map(|key| listed[key].to_text());
    assert_eq!(seen, ["B", "4", "47"]);
    let request = purge(&world, one, trash);
    done(&mut world, one, &request);
    assert_eq!((version(&world, me, trash), stored(&world, me, item.id)), (3, None));
    assert_eq!(everything(&world, me).len(), Folder::new_skeleton().len());
}

#[test]
fn the_tree_stays_sound() {
    let (mut world, one, _) = start();
    let me = world[one].agent;
    let [root, notes, trash, inbox] = [8, 7, 14, 50].map(|kind| system(&world, me, kind));
    let mut chain = vec![root];
    for level in 1..MAX_FOLDER_DEPTH {
        chain.push(new_folder(&world, me, chain[level - 1], "Deeper"));
    }
    let spare = new_folder(&world, me, root, "Spare");
    let cases = [
        (folder_moves(&world, one, &[(spare, trash), (notes, trash)]), "system folder"),
        (folder_moves(&world, one, &[(root, trash)]), "system folder"),
        (folder_moves(&world, one, &[(chain[62], chain[62])]), "inside itself"),
        (folder_moves(&world, one, &[(chain[60], chain[62])]), "inside itself"),
        (folder_moves(&world, one, &[(chain[1], spare)]), "nest at most"),
    ];
    for (request, reason) in cases {
        refused(&mut world, one, &request, reason);
    }
    // The viewer had moved it already.
    let told = world[one].last::<BulkUpdateInventory>().unwrap().folder_data.remove(0);
    assert_eq!((told.folder_id, told.parent_id), (chain[1], root));
    let (removal, purge) = (removal(&world, one, trash), purge(&world, one, root));
    refused(&mut world, one, &removal, "system folder");
    refused(&mut world, one, &purge, "whole inventory");

    let asked = llsd_map! { "folder_id" => Uuid::new_v4(), "parent_id" => root, "type" => 50 };
    assert_eq!(call(&mut world, one, "CreateInventoryCategory", asked)["folder_id"], inbox.into());
    let (folder_id, parent_id, name) = (FolderId::random(), spare, "Trash".to_owned());
    let folder_data =
        create_inventory_folder::FolderData { folder_id, parent_id, r#type: 14, name };
    let second = CreateInventoryFolder { agent_data: world[one].agent_data(), folder_data };
    refused(&mut world, one, &second, "already have");
}

#[test]
fn nobody_changes_anothers_inventory() {
    let (mut world, one, two) = start();
    let (owner, other) = (world[one].agent, world[two].agent);
    let folder = new_folder(&world, owner, system(&world, owner, 8), "Mine");
    let item = new_item(&world, owner, folder, Mask::empty());
    let own_folder = new_folder(&world, other, system(&world, other, 8), "Theirs");
    let own_item = new_item(&world, other, own_folder, Mask::empty());
    macro_rules! none_of {
        ($($request:expr,)*) => {$(
            let request = $request;
            refused(&mut world, two, &request, "not in your");
        )*};
    }
    none_of! {
        folder_moves(&world, two, &[(folder, own_folder)]),
        folder_moves(&world, two, &[(own_folder, folder)]),
        item_move(&world, two, item.id, own_folder, ""),
        item_move(&world, two, own_item.id, folder, ""),
        removal(&world, two, folder),
        purge(&world, two, folder),
        copy(&world, two, &item),
        link(&world, two, &item, own_folder),
        link(&world, two, &own_item, folder),
        update(&world, two, &Item { name: "Taken".into(), ..item.clone() }),
    }
    let (folder_id, parent_id, name) = (folder, own_folder, "Twin".to_owned());
    let folder_data =
        create_inventory_folder::FolderData { folder_id, parent_id, r#type: -1, name };
    let twin = CreateInventoryFolder { agent_data: world[two].agent_data(), folder_data };
    refused(&mut world, two, &twin, "in use");
}

#[test]
fn permissions_are_kept_and_only_narrowed() {
    let (mut world, one, _) = start();
    let me = world[one].agent;
    let item = new_item(&world, me, system(&world, me, 7), Mask::COPY | Mask::MODIFY);
    let copy = copy(&world, one, &item);
    refused(&mut world, one, &copy, "permission to copy");
    let rename = update(&world, one, &Item { name: "Other".into(), ..item.clone() });
    refused(&mut world, one, &rename, "permission to change");
    assert_eq!(world[one].last::<BulkUpdateInventory>().unwrap().item_data[0].name, "Note");
    let rename = item_move(&world, one, item.id, item.folder, "Other");
    refused(&mut world, one, &rename, "permission to change");

    let mut greedy = item.clone();
    let rights = &mut greedy.permissions;
    [rights.base, rights.owner, rights.everyone, rights.next_owner] = [Mask::FULL; 4];
    let (request, before) = (update(&world, one, &greedy), version(&world, me, item.folder));
    done(&mut world, one, &request);
    let after = created(&world, one, 0).permissions;
    assert_eq!((after.base, after.owner), (item.permissions.base, item.permissions.owner));
    assert!(!(after.everyone | after.next_owner).intersects(Mask::COPY | Mask::MODIFY));
    // The viewer has counted its request and the answer.
    assert_eq!(version(&world, me, item.folder), before + 2);
}

#[test]
fn flags_are_stored_and_active_gestures_are_in_the_login_reply() {
    let (mut world, one, _) = start();
    let [kept, dropped] = [(); 2].map(|()| create(&mut world, one, AssetType::GESTURE));
    let mut on = ActivateGestures::default();
    (on.agent_data.agent_id, on.agent_data.session_id) = (world[one].agent, world[one].session);
    let block = |item: &Item| activate_gestures::Data { item_id: item.id, ..Default::default() };
    on.data = vec![block(&kept), block(&dropped)];
    done(&mut world, one, &on);
    let mut off = DeactivateGestures::default();
    (off.agent_data.agent_id, off.agent_data.session_id) = (world[one].agent, world[one].session);
    off.data.push(deactivate_gestures::Data { item_id: dropped.id, gesture_flags: 0 });
    done(&mut world, one, &off);

    let place = create(&mut world, one, AssetType::LANDMARK);
    let visit = change_inventory_item_flags::InventoryData { item_id: place.id, flags: 1 };
    let agent_data = world[one].agent_data();
    done(&mut world, one, &ChangeInventoryItemFlags { agent_data, inventory_data: vec![visit] });
    assert_eq!(stored(&world, place.owner, place.id).unwrap().flags, 1);

    let login = world.try_login("Test One", "last");
    let [gesture] = login["gestures"].as_array() else { panic!("{:?}", login["gestures"]) };
    let named = (gesture["item_id"].as_uuid(), gesture["asset_id"].as_uuid());
    assert_eq!(named, (kept.id.0, kept.asset.0));
}
