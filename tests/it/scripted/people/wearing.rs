//! Objects that put themselves on and take themselves off.

use super::*;
use heartland::services::{FolderType, Item};

fn objects_of(world: &World, guest: Guest) -> Vec<Item> {
    let (inventory, owner) = (&world.services().inventory, world[guest].agent);
    let folder = inventory.system_folder(owner, FolderType(6)).unwrap().id;
    inventory.contents(owner, folder).unwrap().unwrap().items
}

fn points(world: &mut World, guest: Guest) -> Vec<u8> {
    let agent = world[guest].agent;
    world.region().scene.attachments(agent).iter().map(|it| it.point.number()).collect()
}

/// Goes on when it is allowed to, and does this when it is touched again.
fn garment(on: &str, off: &str) -> String {
    let statements =
        format!(r#"if (llGetAttached()) {{ {off} llOwnerSay("went on"); }} else {on}"#);
    asking("PERMISSION_ATTACH", &statements)
}

#[test]
fn an_object_goes_on_its_owner_alone_and_hears_that_it_comes_off() {
    let (mut world, one, two) = couple();
    let source = garment("llAttachToAvatar(ATTACH_HEAD);", "llDetachFromAvatar();");
    let id = build(&mut world, one, &[&source]);
    grant(&mut world, two, id, -1);
    assert!(points(&mut world, one).is_empty() && points(&mut world, two).is_empty());
    assert_eq!(grant(&mut world, one, id, -1), ["Test One, 32"]);
    let statements =
        "show(llList2CSV(llGetAttachedList(WHO) + osGetNumberOfAttachments(WHO, [2, 3])));";
    assert_eq!(run(&mut world, one, one, statements), [format!("{id}, 2, 1, 3, 0")]);

    world[one].log_out();
    world.run(1.0);
    let one = world.enter("Test One", 100.0, 100.0);
    world.run(0.5);
    assert_eq!(heard(&mut world, one), ["rezzed", "Test One, 32"]);
    let (agent, scene) = (world[one].agent, &world.region().scene);
    let id = scene.objects().get(scene.attachments(agent)[0].slot).unwrap().id();
    assert_eq!(touch(&mut world, one, id), ["went on", ", 32"]);
    assert_eq!((points(&mut world, one).len(), objects_of(&world, one).len()), (0, 1));
}

#[test]
fn a_temporary_attachment_changes_hands_if_it_may_and_leaves_nothing() {
    let (mut world, one, two) = couple();
    let source = garment("llAttachToAvatarTemp(ATTACH_HUD_TOP_LEFT);", "llDetachFromAvatar();");
    let mut bound = boxed(&world, world[one].agent, &[&source]);
    bound.permissions.owner -= PermissionMask::TRANSFER;
    let bound = put(&mut world, Object::new(bound));
    grant(&mut world, two, bound, -1);
    assert!(points(&mut world, two).is_empty());

    let mut free = boxed(&world, world[one].agent, &[&source]);
    free.inventory[0].permissions = free.permissions;
    let id = put(&mut world, Object::new(free));
    assert_eq!(grant(&mut world, two, id, -1), ["Test Two, 32"]);
    assert_eq!((points(&mut world, two), prim(&mut world, id).owner), (vec![34], world[two].agent));
    assert!(world[two].picture.find(id).unwrap().summary.parent.is_some());
    assert_eq!(run(&mut world, one, two, "show(llList2CSV(llGetAttachedList(WHO)));"), [""]);
    touch(&mut world, two, id);
    assert!(world.region().scene.objects().slot_of_id(id).is_none());
    assert!(objects_of(&world, two).is_empty());
}

#[test]
fn an_attachment_drops_itself_and_its_animation_ends() {
    let (mut world, one) = start();
    let statements = r#"if (!llGetAttached()) llAttachToAvatar(2);
        else { llStartAnimation("dance1"); llSleep(1); osDropAttachmentAt(<90, 90, 30>, ZERO_ROTATION); }"#;
    let id = build(&mut world, one, &[&asking("0x30", statements)]);
    grant(&mut world, one, id, -1);
    touch(&mut world, one, id);
    assert_eq!(avatar(&mut world, one).animations.started().len(), 1);
    world.run(2.0);
    assert!(avatar(&mut world, one).animations.started().is_empty());
    assert_eq!(prim(&mut world, id).position, vec3(90.0, 90.0, 30.0));
    assert!(points(&mut world, one).is_empty() && objects_of(&world, one).is_empty());
}

#[test]
fn an_object_in_a_prim_is_given_and_put_on() {
    let (mut world, one) = start();
    let owner = world[one].agent;
    let hat = Object::new(Prim::new_box(LocalId(1), owner, Vec3::ZERO, Vec3::ONE));
    let asset = Asset::new(AssetId::random(), AssetType::OBJECT, xml::write_asset(&[hat]).unwrap());
    world.services().assets.store(&asset).unwrap();
    let source = doing(r#"osForceAttachToAvatarFromInventory("Hat", ATTACH_HEAD);"#);
    let mut giver = boxed(&world, owner, &[&source]);
    let permissions = Permissions { owner: PermissionMask::MOVE, ..giver.permissions };
    let (id, name, asset_type) = (ItemId::random(), "Hat".into(), asset.kind);
    let asset = asset.id;
    giver.inventory.push(TaskItem {
        id,
        name,
        owner,
        asset,
        asset_type,
        permissions,
        ..TaskItem::default()
    });
    let giver = put(&mut world, Object::new(giver));
    world.run(1.0);
    assert_eq!((points(&mut world, one), objects_of(&world, one).len()), (vec![2], 1));
    assert_eq!(prim(&mut world, giver).inventory.len(), 1, "what cannot be copied was left");
}

/// The root of the first thing that they wear.
fn first_worn(world: &mut World, guest: Guest) -> PrimId {
    let (agent, scene) = (world[guest].agent, &world.region().scene);
    scene.objects().get(scene.attachments(agent)[0].slot).unwrap().id()
}

#[test]
fn what_a_script_calls_its_attachment_is_saved_even_if_it_was_the_last_script() {
    let (mut world, one) = start();
    let off = r#"llSetObjectName("Collar"); llSetObjectDesc("locked");
        llDetachFromAvatar(); llRemoveInventory(llGetScriptName());"#;
    let id = build(&mut world, one, &[&garment("llAttachToAvatar(2);", off)]);
    grant(&mut world, one, id, -1);
    world.run(1.5);
    touch(&mut world, one, id);
    assert!(points(&mut world, one).is_empty());
    let [item] = objects_of(&world, one).try_into().unwrap();
    assert_eq!((&*item.name, &*item.description), ("Collar", "locked"));
}

#[test]
fn an_attachments_new_description_is_saved_by_the_next_region() {
    let mut world = crate::travel::pair(false).start();
    let one = world.enter("Test One", 250.0, 100.0);
    world.run(1.5);
    let on = r#"llSetObjectDesc("locked"); osTeleportOwner("Beta", <50, 50, 30>, <1, 0, 0>);"#;
    let source = garment("llAttachToAvatar(2);", on);
    let collar =
        Prim { position: SPOT.with_x(248.0), ..boxed(&world, world[one].agent, &[&source]) };
    let id = put(&mut world, Object::new(collar));
    grant(&mut world, one, id, -1);
    world.run(1.5);
    touch(&mut world, one, id);
    world.run(4.0);
    let agent = world[one].agent;
    assert_eq!(world.region_at(1).scene.attachments(agent).len(), 1);
    assert_eq!(objects_of(&world, one)[0].description, "");
    world[one].log_out();
    world.run(1.0);
    assert_eq!(objects_of(&world, one)[0].description, "locked");
}

/// Goes on with leave, holding so many notecards.
fn attach_laden(world: &mut World, one: Guest, cards: usize, off: &str) -> Vec<String> {
    let mut laden = boxed(world, world[one].agent, &[&garment("llAttachToAvatar(2);", off)]);
    let card = TaskItem { asset_type: AssetType::NOTECARD, ..laden.inventory[0].clone() };
    let card = |n| TaskItem { id: ItemId::random(), name: format!("card {n}"), ..card.clone() };
    laden.inventory.extend((0..cards).map(card));
    let id = put(world, Object::new(laden));
    grant(world, one, id, -1)
}

#[test]
fn a_large_attachment_slows_its_owners_next() {
    let (mut world, one) = start();
    attach_laden(&mut world, one, 2100, "");
    let lines = attach_laden(&mut world, one, 0, "");
    assert_eq!(lines, ["0: too much dressing, so it is being slowed down"]);
    assert_eq!(points(&mut world, one), [2]);
    world.run(10.0);
    assert_eq!(points(&mut world, one), [2, 2]);
}

#[test]
fn changes_to_a_large_attachment_count_for_more() {
    let (mut world, one) = start();
    let empty = r#"integer i; for (; i < 150; i++) llRemoveInventory("card " + (string)i);"#;
    attach_laden(&mut world, one, 400, empty);
    let id = first_worn(&mut world, one);
    touch(&mut world, one, id);
    world.run(3.0);
    assert_eq!(prim(&mut world, id).inventory.len(), 301);
}
