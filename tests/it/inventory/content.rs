//! New items' assets, uploads and saves.

use super::*;
use heartland::protocol::notecard;

fn upload(world: &mut World, guest: Guest, name: &str, body: Llsd, bytes: &[u8]) -> Llsd {
    let offer = call(world, guest, name, body);
    if offer["state"].as_str() != "upload" {
        return offer;
    }
    Llsd::from_xml(&world.http(post(&offer["uploader"].to_text(), bytes)).body).unwrap()
}

fn save(world: &mut World, guest: Guest, name: &str, item: &Item, bytes: &[u8]) -> Llsd {
    upload(world, guest, name, llsd_map! { "item_id" => item.id }, bytes)
}

fn data(world: &World, item: &Item) -> Vec<u8> {
    let item = stored(world, item.owner, item.id).unwrap();
    let asset = world.services().assets.get(item.asset).unwrap().unwrap();
    assert_eq!(asset.kind, item.asset_type);
    asset.data
}

#[track_caller]
fn assert_failed(answer: &Llsd, reason: &str) {
    assert!(
        !answer["error"].is_undef() && answer["message"].as_str().contains(reason),
        "{answer:?}"
    );
}

#[test]
fn uploads_stop_at_a_quota_that_outlasts_a_logout() {
    let (mut world, one, two) = start();
    let (me, quotas) = (world[one].agent, &world.wiring.simulator.quotas);
    let asset = region_format::Asset::new(AssetId::NIL, AssetType::TEXTURE, vec![0; (1 << 20) - 1]);
    assert_eq!((0..2000).take_while(|_| quotas.upload(me, [&asset]).is_ok()).count(), 1024);
    let one = world.enter("Test One", 9.0, 9.0);
    let image = [&b"\xff\x4f\xff\x51"[..], &vec![0; 4 << 20]].concat();
    let (body, before) = (llsd_map! { "asset_type" => "texture" }, everything(&world, me));
    let answer = upload(&mut world, one, "NewFileAgentInventory", body.clone(), &image);
    assert_failed(&answer, "uploaded too much lately. Try again in 2 min.");
    assert_eq!(everything(&world, me), before);
    let answer = upload(&mut world, two, "NewFileAgentInventory", body, &image);
    assert_eq!(answer["state"].as_str(), "complete");
}

#[test]
fn v93_files_are_uploaded_if_they_are_what_they_claim() {
    let (mut world, one, _) = start();
    let me = world[one].agent;
    let sound = [&b"OggS"[..], &[0; 24], b"\x01vorbis"].concat();
    let files = [
        ("texture", 0, &b"\xff\x4f\xff\x51"[..]),
        ("sound", 1, &sound),
        ("animatn", 20, &[1, 0, 0, 0]),
    ];
    for (kind, folder, bytes) in files {
        let body =
            llsd_map! { "asset_type" => kind, "name" => "File", "next_owner_mask" => 0x8000 };
        let before = everything(&world, me);
        let answer = upload(&mut world, one, "NewFileAgentInventory", body.clone(), b"<html>");
        assert_failed(&answer, "File is not a");
        assert_eq!(everything(&world, me), before);

        let answer = upload(&mut world, one, "NewFileAgentInventory", body, bytes);
        assert_eq!(answer["state"].as_str(), "complete");
        let item = stored(&world, me, answer["new_inventory_item"].as_uuid().into()).unwrap();
        assert_eq!((answer["new_asset"].as_uuid(), &*data(&world, &item)), (item.asset.0, bytes));
        assert_eq!(item.folder, system(&world, me, folder));
        assert_eq!(answer["new_next_owner_mask"].as_i32(), 0x88000);
    }
    let body = llsd_map! { "asset_type" => "object" };
    assert_failed(&upload(&mut world, one, "NewFileAgentInventory", body, b""), "Only images");
}

#[test]
fn v72_v93_documents_are_made_and_saved() {
    let (mut world, one, two) = start();
    let note = notecard::with_text("Dear reader");
    let kinds = [
        (AssetType::NOTECARD, "UpdateNotecardAgentInventory", &*note),
        (AssetType::LSL_TEXT, "UpdateScriptAgent", "default {}"),
        (AssetType::GESTURE, "UpdateGestureAgentInventory", "2\n255\n0\n/hi\n\n0\n"),
        (AssetType::SETTINGS, "UpdateSettingsAgentInventory", "<? llsd/notation ?>\n{}"),
        (AssetType::MATERIAL, "UpdateMaterialAgentInventory", "<? LLSD/Binary ?>\n{\0\0\0\0}"),
    ];
    for (kind, name, text) in kinds {
        let item = create(&mut world, one, kind);
        assert!(!data(&world, &item).is_empty());
        assert_failed(&save(&mut world, two, name, &item, text.as_bytes()), "not in your");
        assert_failed(&save(&mut world, one, name, &item, b"\xff"), "New is not");
        let answer = save(&mut world, one, name, &item, text.as_bytes());
        assert_eq!(answer["new_asset"], stored(&world, item.owner, item.id).unwrap().asset.into());
        assert_eq!(data(&world, &item), text.as_bytes());
        assert_eq!(answer["compiled"].as_bool(), kind == AssetType::LSL_TEXT);
    }
    let me = world[one].agent;
    let locked = new_item(&world, me, system(&world, me, 7), Mask::MODIFY);
    assert_failed(&save(&mut world, one, kinds[0].1, &locked, note.as_bytes()), "permission");
    assert_failed(&save(&mut world, one, kinds[1].1, &locked, b"x"), "another kind");

    let place = create(&mut world, one, AssetType::LANDMARK);
    let expected =
        format!("Landmark version 2\nregion_id {}\nlocal_pos 12", world.config.regions[0].id);
    assert!(data(&world, &place).starts_with(expected.as_bytes()));
    let object = creation(&world, one, AssetType::OBJECT, Uuid::nil());
    refused(&mut world, one, &object, "cannot be made");
}

#[test]
fn v93_a_wearable_is_made_and_saved_by_transaction() {
    let (mut world, one, _) = start();
    let send = |world: &mut World, kind: AssetType, text: &str| {
        let (mut request, id) = (AssetUploadRequest::default(), Uuid::new_v4());
        request.asset_block.transaction_id = id;
        request.asset_block.r#type = kind.0;
        request.asset_block.asset_data = text.into();
        world[one].send(&request);
        id
    };
    let first = send(&mut world, AssetType::CLOTHING, "LLWearable version 22\nOld");
    let mut request = creation(&world, one, AssetType::CLOTHING, first);
    request.inventory_block.wearable_type = 4;
    done(&mut world, one, &request);
    let shirt = created(&world, one, 7);
    assert_eq!((shirt.flags, &*data(&world, &shirt)), (4, &b"LLWearable version 22\nOld"[..]));

    let mut request = update(&world, one, &shirt);
    request.inventory_data[0].transaction_id = send(&mut world, AssetType::LSL_TEXT, "default {}");
    refused(&mut world, one, &request, "another kind");
    let second = send(&mut world, AssetType::CLOTHING, "LLWearable version 22\nNew");
    request.inventory_data[0].transaction_id = second;
    done(&mut world, one, &request);
    assert_eq!(data(&world, &shirt), b"LLWearable version 22\nNew");
}

/// As Firestorm writes one.
fn notecard_holding(item: &Item) -> String {
    let Item { id, asset, creator, name, .. } = item;
    let record = format!(
        "count 1\n{{\next char index 0\n\tinv_item\t0\n\t{{\n\t\titem_id\t{id}\n\tpermissions 0\n\
         \t{{\n\t\tbase_mask\t7fffffff\n\t\tnext_owner_mask\t0008e000\n\t\tcreator_id\t{creator}\n\
         \t}}\n\t\tasset_id\t{asset}\n\t\ttype\tlsltext\n\t\tflags\t00000000\n\t\tname\t{name}|\n\
         \t\tdesc\t|\n\t}}\n}}\n"
    );
    notecard::with_text("Take this.").replace("count 0\n", &record)
}

#[test]
fn only_what_is_free_to_give_passes_through_a_notecard() {
    const SAVE: &str = "UpdateNotecardAgentInventory";
    let (mut world, one, _) = start();
    let [card, script] =
        [AssetType::NOTECARD, AssetType::LSL_TEXT].map(|kind| create(&mut world, one, kind));
    let inventory = world.services().inventory.clone();
    let mut restricted = Item { id: ItemId::random(), ..script.clone() };
    restricted.permissions.next_owner -= Mask::MODIFY;
    inventory.add_item(&restricted).unwrap();
    for unfit in [restricted, Item { asset: AssetId::random(), ..script.clone() }] {
        let answer = save(&mut world, one, SAVE, &card, notecard_holding(&unfit).as_bytes());
        assert_failed(&answer, "cannot go in a notecard");
    }
    // The second time, it is in the notecard only.
    for changes in [vec![], vec![Change::RemoveItem(script.id)]] {
        inventory.change(card.owner, changes).unwrap();
        let answer = save(&mut world, one, SAVE, &card, notecard_holding(&script).as_bytes());
        assert_eq!(answer["state"].as_str(), "complete", "{answer:?}");
    }
    let body = llsd_map! { "notecard-id" => card.id, "item-id" => script.id, "callback-id" => 4 };
    call(&mut world, one, "CopyInventoryFromNotecard", body);
    world.run(0.3);
    let copy = created(&world, one, 4);
    assert_eq!((copy.asset, copy.folder), (script.asset, script.folder));
    assert!(copy.allows(Mask::FULL) && copy.id != script.id);
}
