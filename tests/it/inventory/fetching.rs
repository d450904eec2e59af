//! Reading inventories and the library.

use super::*;
use heartland::services::{LIBRARY_OWNER, LIBRARY_ROOT};

#[test]
fn v11_v12_v53_v69_v70_a_new_account_is_dressed() {
    let (mut world, one, _) = start();
    let login = world[one].login.clone();
    let root = &login["inventory-root"][0]["folder_id"];
    let under_root = |kind: i32| {
        let all = login["inventory-skeleton"].as_array().iter();
        let all =
            all.filter(|one| one["type_default"].as_i32() == kind && one["parent_id"] == *root);
        let [folder] = all.collect::<Vec<_>>()[..] else { panic!("not one folder of type {kind}") };
        FolderId(folder["folder_id"].as_uuid())
    };
    for kind in [0, 1, 2, 3, 5, 6, 7, 10, 13, 14, 15, 16, 20, 21, 23, 48, 50, 56, 57] {
        under_root(kind);
    }

    let outfit = fetch(&mut world, one, under_root(46));
    assert_eq!(outfit["descendents"], Llsd::Integer(6));
    let (targets, links) = outfit["items"].as_array().split_at(6);
    let mut worn = Vec::new();
    for link in links {
        assert_eq!((link["type"].as_i32(), link["parent_id"].as_uuid()), (24, under_root(46).0));
        let body = llsd_map! { "items" => [llsd_map! { "item_id" => link["asset_id"].clone() }] };
        let item = call(&mut world, one, "FetchInventory2", body)["items"][0].clone();
        assert!(targets.contains(&item) && !item["asset_id"].as_uuid().is_nil());
        assert_eq!(item["permissions"]["owner_mask"], Llsd::Integer(0x9e000));
        assert_eq!(item["permissions"]["owner_id"], world[one].agent.into());
        assert!(item["created_at"].as_i32() > 0 && !item["sale_info"]["sale_price"].is_undef());
        worn.push(["flags", "type", "inv_type"].map(|key| item[key].as_i32()));
    }
    worn.sort();
    assert_eq!(worn, [[0, 13, 18], [1, 13, 18], [2, 13, 18], [3, 13, 18], [4, 5, 18], [5, 5, 18]]);

    let top = fetch(&mut world, one, FolderId(root.as_uuid()));
    assert_eq!(top["categories"].as_array().len() as i32, top["descendents"].as_i32());
    assert!(!top["categories"][0]["category_id"].as_uuid().is_nil());
    let orphans = fetch(&mut world, one, FolderId::NIL);
    assert_eq!((&orphans["descendents"], orphans["items"].as_array()), (&0.into(), &[][..]));
}

#[test]
fn v5_v16_the_library_is_read_and_copied_but_not_changed() {
    let (mut world, one, _) = start();
    let skeleton = world[one].login["inventory-skel-lib"].as_array().to_vec();
    let asked = skeleton.iter().map(|one| llsd_map! { "folder_id" => one["folder_id"].clone() });
    let body = llsd_map! { "folders" => Llsd::from_iter(asked) };
    let found = call(&mut world, one, "FetchLibDescendents2", body)["folders"].as_array().to_vec();
    assert_eq!((found.len(), &found[0]["folder_id"]), (skeleton.len(), &LIBRARY_ROOT.into()));
    assert_eq!(found[0]["categories"].as_array().len(), skeleton.len() - 1);
    for (folder, listed) in found.iter().zip(&skeleton) {
        assert_eq!(folder["owner_id"], LIBRARY_OWNER.into());
        assert_eq!(folder["version"], listed["version"]);
    }
    let mut items = found.iter().flat_map(|folder| folder["items"].as_array());
    let welcome = items.find(|item| item["name"].as_str() == "Welcome").unwrap();
    let id = ItemId(welcome["item_id"].as_uuid());
    let body = llsd_map! { "items" => [llsd_map! { "item_id" => id }] };
    assert_eq!(call(&mut world, one, "FetchLib2", body)["items"][0], *welcome);

    let agent_data = world[one].agent_data();
    let inventory_data = vec![copy_inventory_item::InventoryData {
        callback_id: 3,
        old_agent_id: LIBRARY_OWNER,
        old_item_id: id,
        ..Default::default()
    }];
    done(&mut world, one, &CopyInventoryItem { agent_data: agent_data.clone(), inventory_data });
    let copy = created(&world, one, 3);
    assert!(copy.allows(Mask::FULL) && copy.folder == system(&world, copy.owner, 7));
    let text = world.services().assets.get(copy.asset).unwrap().unwrap().data;
    assert!(text.starts_with(b"Linden text version 2"));

    let inventory_data = vec![remove_inventory_item::InventoryData { item_id: id }];
    refused(&mut world, one, &RemoveInventoryItem { agent_data, inventory_data }, "not in your");
}

#[test]
fn folders_and_items_are_fetched_over_the_circuit_but_only_by_their_owner() {
    let (mut world, one, two) = start();
    let owner = world[one].agent;
    let folder = system(&world, owner, 7);
    let item = new_item(&world, owner, folder, Mask::empty());
    let inner = new_folder(&world, owner, folder, "Inner");
    let of_folder = |world: &World, guest: Guest| FetchInventoryDescendents {
        agent_data: world[guest].agent_data(),
        inventory_data: fetch_inventory_descendents::InventoryData {
            folder_id: folder,
            owner_id: owner,
            sort_order: 0,
            fetch_folders: true,
            fetch_items: true,
        },
    };
    let (own, others) = (of_folder(&world, one), of_folder(&world, two));
    done(&mut world, one, &own);
    let [folders, items] = &world[one].all::<InventoryDescendents>()[..] else { panic!() };
    assert_eq!((folders.folder_data[0].folder_id, items.item_data[0].item_id), (inner, item.id));
    assert_eq!((items.agent_data.descendents, items.agent_data.version), (2, 3));
    refused(&mut world, two, &others, "not in your");

    for guest in [one, two] {
        let asked = fetch_inventory::InventoryData { owner_id: owner, item_id: item.id };
        let agent_data = world[guest].agent_data();
        done(&mut world, guest, &FetchInventory { agent_data, inventory_data: vec![asked] });
    }
    let told = world[one].last::<FetchInventoryReply>().unwrap();
    assert_eq!(told.inventory_data[0].asset_id, item.asset);
    assert!(world[two].last::<FetchInventoryReply>().is_none());
    assert!(fetch(&mut world, two, folder).is_undef());
    let body = llsd_map! { "items" => [llsd_map! { "item_id" => item.id, "owner_id" => owner }] };
    assert_eq!(call(&mut world, two, "FetchInventory2", body)["items"].as_array(), []);
}
