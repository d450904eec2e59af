//! Listing items, and reading and making notecards.

use super::*;

#[test]
fn the_keys_of_what_is_not_open_stay_secret_in_any_link() {
    let (mut world, one) = start();
    let owner = world[one].agent;
    let open = TaskItem {
        description: "about".into(),
        creation_date: 86_400,
        ..card(&world, "open", PermissionMask::FULL)
    };
    let (id, asset) = (open.id, open.asset);
    let child =
        stocked(&world, owner, &doing(""), vec![open.clone(), card(&world, "shut", NO_COPY)]);
    let source = doing(
        r#"show(llList2CSV(osGetLinkInventoryNames(2, INVENTORY_NOTECARD)));
        show(llList2CSV(osGetLinkInventoryKeys(2, INVENTORY_NOTECARD) + osGetLinkInventoryItemKeys(2, INVENTORY_NOTECARD)));
        show(osGetLinkInventoryKey(2, "shut", INVENTORY_NOTECARD) + osGetLinkInventoryItemKey(2, "shut"));
        show(osGetLinkInventoryDesc(2, osGetLinkInventoryItemKey(2, "open")) + llGetInventoryDesc("open"));
        show(llGetInventoryAcquireTime("open") + " " + (string)llGetInventoryPermMask("open", MASK_NEXT));
        osRemoveLinkInventory(2, "shut"); show(llList2CSV(osGetLinkInventoryNames(2, INVENTORY_NOTECARD)));"#,
    );
    let root = stocked(&world, owner, &source, vec![open]);
    put(&mut world, Object::linked(root, vec![Prim { position: Vec3::Z, ..child }]));
    let (keys, secret) = (format!("{asset}, {id}"), AssetId::NIL.to_string().repeat(2));
    let wanted =
        ["open, shut", &keys, &secret, "aboutabout", "1970-01-02T00:00:00Z 532480", "open"];
    assert_eq!(after(&mut world, one, 0.3), wanted);
}

#[test]
fn a_notecard_is_made_and_read_at_once() {
    let (mut world, one) = start();
    let source = doing(
        r#"osMakeNotecard("made", ["één", 2]); osMakeNotecard("made", "other");
        show(osGetNotecard("made") + osGetNotecardLine("made 1", 0) + (string)osGetNumberOfNotecardLines("made"));
        show(llGetNotecardLineSync("made", 1) + (string)(llGetNotecardLineSync("made", 2) == EOF));
        show(osGetNotecard("none"));"#,
    );
    let id = build(&mut world, one, &[&source]);
    let complaint = r#"0: osGetNotecard: there is no notecard named "none""#;
    assert_eq!(after(&mut world, one, 2.0), ["één\n2\nother2", "21", complaint, "ERROR!"]);
    assert_eq!(names(&mut world.crash(), id), ["0", "made", "made 1"]);
}

#[test]
fn a_landmark_is_located_from_this_regions_corner() {
    let (mut world, one) = start();
    let text = format!("Landmark version 2\nregion_id {}\nlocal_pos 1 2 3.5\n", world.info(0).id);
    let source = r#"default { state_entry() { llRequestInventoryData("there"); }
        dataserver(key id, string data) { llOwnerSay((string)((vector)data == <1, 2, 3.5>)); } }"#;
    let landmark = item(&world, "there", AssetType::LANDMARK, text);
    stock(&mut world, one, source, vec![landmark]);
    assert_eq!(after(&mut world, one, 1.5), ["1"]);
}

#[test]
fn only_a_gods_script_sets_masks() {
    let (mut world, one) = start();
    let source = r#"default { touch_start(integer n) { llSetInventoryPermMask("card", MASK_OWNER, PERM_ALL);
        llOwnerSay((string)(llGetInventoryPermMask("card", MASK_OWNER) & PERM_COPY));
        llSetObjectPermMask(MASK_EVERYONE, PERM_MOVE); llOwnerSay((string)llGetObjectPermMask(MASK_EVERYONE)); } }"#;
    let items = vec![card(&world, "card", NO_COPY)];
    let id = stock(&mut world, one, source, items);
    assert_eq!(touch(&mut world, one, id), ["0", "0"]);
    let agent = world[one].agent;
    world.region().scene.presences.get_mut(agent).unwrap().standing.god_level = 200;
    assert_eq!(touch(&mut world, one, id), ["32768", "524288"]);
}
