//! Wearing objects, who sees them, and what is kept of them.

use crate::harness::{GROUND, Guest, World};
use crate::scenery::hut;
use crate::sitting::{ask, sit_on};
use glam::{Vec3, vec3};
use heartland::protocol::messages::*;
use heartland::scene::{MAX_ATTACHMENTS, ObjectSlot};
use heartland::services::{Change, Item};
use region_format::*;
use std::sync::Arc;

const CHEST: u8 = 1;
const SKULL: u8 = 2;
const LEFT_HAND: u8 = 5;
const HUD: u8 = 35;
const ADD: u8 = 0x80;
const LYING: Vec3 = vec3(103.0, 100.0, GROUND + 0.5);

/// The wearer, who owns the land, and an onlooker.
fn pair() -> (World, Guest, Guest) {
    let mut world = World::default();
    let guests = (world.enter("Test One", 100.0, 100.0), world.enter("Test Two", 100.0, 104.0));
    (world, guests.0, guests.1)
}

/// Three prims.
fn hat(owner: AgentId) -> Object {
    let mut object = Object::clone(&hut(9001, LYING, 0.5));
    object.prims_mut().iter_mut().for_each(|prim| prim.owner = owner);
    object
}

pub fn stock(world: &World, guest: Guest) -> ItemId {
    let (owner, services) = (world[guest].agent, world.services());
    let data = xml::write_asset([&hat(owner)]).unwrap();
    let asset = Asset::new(AssetId::random(), AssetType::OBJECT, data);
    services.assets.store(&asset).unwrap();
    let folder = services.inventory.destination(owner, FolderId::NIL, asset.kind).unwrap();
    let item = Item::new(owner, folder, "Hat", asset.id, asset.kind);
    services.inventory.add_item(&item).unwrap();
    item.id
}

fn stored(world: &World, guest: Guest, item: ItemId) -> Option<Item> {
    world.services().inventory.item(world[guest].agent, item).unwrap()
}

pub fn stored_offset(world: &World, guest: Guest, item: ItemId) -> Vec3 {
    let asset = world.services().assets.get(stored(world, guest, item).unwrap().asset);
    xml::read_asset(&asset.unwrap().unwrap().data).unwrap()[0].position()
}

fn wear(world: &mut World, guest: Guest, item_id: ItemId, attachment_pt: u8) -> Option<String> {
    let object_data =
        rez_single_attachment_from_inv::ObjectData { item_id, attachment_pt, ..Default::default() };
    let agent_data = world[guest].agent_data();
    ask(world, guest, &RezSingleAttachmentFromInv { agent_data, object_data })
}

pub fn wear_new(world: &mut World, guest: Guest, point: u8) -> ItemId {
    let item = stock(world, guest);
    assert_eq!(wear(world, guest, item, point), None);
    item
}

fn detaching(world: &World, guest: Guest, item_id: ItemId) -> DetachAttachmentIntoInv {
    let agent_id = world[guest].agent;
    DetachAttachmentIntoInv {
        object_data: detach_attachment_into_inv::ObjectData { agent_id, item_id },
    }
}

pub fn drop_prim(world: &mut World, guest: Guest, object_local_id: LocalId) -> Option<String> {
    let object_data = vec![object_drop::ObjectData { object_local_id }];
    let alert =
        ask(world, guest, &ObjectDrop { agent_data: world[guest].agent_data(), object_data });
    world.run(1.0);
    alert
}

fn pick_up(world: &mut World, guest: Guest, object_local_id: LocalId) -> Option<String> {
    let (agent_id, session_id) = (world[guest].agent, world[guest].session);
    let agent_data = object_attach::AgentData { agent_id, session_id, attachment_point: SKULL };
    let object_data = vec![object_attach::ObjectData { object_local_id, ..Default::default() }];
    let alert = ask(world, guest, &ObjectAttach { agent_data, object_data });
    world.run(1.0);
    alert
}

fn outfit(world: &mut World, guest: Guest) -> Vec<(ItemId, u8)> {
    let agent = world[guest].agent;
    world.region().scene.attachments(agent).iter().map(|it| (it.item, it.point.number())).collect()
}

fn worn(world: &mut World, guest: Guest, item: ItemId) -> (ObjectSlot, Prim) {
    let agent = world[guest].agent;
    let scene = &world.region().scene;
    let slot = scene.attachment(agent, item).expect("it is not worn").slot;
    (slot, scene.objects().get(slot).unwrap().root().clone())
}

pub fn shift(world: &mut World, guest: Guest, item: ItemId, to: Vec3) {
    let (slot, _) = worn(world, guest, item);
    world.region().scene.edit_object(slot, |it| it.root_mut().position = to).unwrap();
}

#[track_caller]
fn assert_says(alert: Option<String>, cause: &str) {
    assert!(alert.as_ref().is_some_and(|it| it.contains(cause)), "{alert:?}");
}

#[test]
fn v45_v51_v61_attachments_follow_their_wearer_and_a_hud_goes_to_nobody_else() {
    let (mut world, one, two) = pair();
    let mut look = AgentSetAppearance::default();
    (look.agent_data.agent_id, look.agent_data.session_id) = (world[one].agent, world[one].session);
    look.visual_param = vec![Default::default(); 253];
    world[one].send(&look);
    let (hat, hud) = (wear_new(&mut world, one, SKULL), wear_new(&mut world, one, HUD));
    let (root, hud_root) = (worn(&mut world, one, hat).1, worn(&mut world, one, hud).1);
    let mut request =
        RequestMultipleObjects { agent_data: world[two].agent_data(), ..Default::default() };
    request
        .object_data
        .push(request_multiple_objects::ObjectData { id: hud_root.local_id, ..Default::default() });
    world[two].send(&request);
    let far = world.enter("Test Three", 240.0, 240.0);
    world.run(1.0);
    assert_eq!([one, two, far].map(|it| world[it].picture.prim_count()), [6, 3, 3]);

    let picture = &world[far].picture;
    let wearer = picture.find(world[one].agent).unwrap().summary.local_id;
    let turn = |id| picture.arrivals.iter().position(|&it| it == id).unwrap();
    assert!(turn(wearer) < turn(root.local_id));
    assert_eq!(picture.things[&root.local_id].summary.parent, Some(wearer));
    let mut blocks = world[far].all::<ObjectUpdate>().into_iter().flat_map(|it| it.object_data);
    let block = blocks.find(|it| it.id == root.local_id).unwrap();
    assert_eq!(block.state, 0x20);
    assert_eq!(block.name_value, format!("AttachItemID STRING RW SV {hat}"));
    let listed = world[two].last::<AvatarAppearance>().unwrap().attachment_block;
    assert!(listed.iter().map(|it| (it.id, it.attachment_point)).eq([(root.id, SKULL)]));

    world[one].log_out();
    world.run(1.0);
    assert_eq!(world[two].picture.prim_count(), 0);
}

#[test]
fn attachments_go_and_come_with_a_wearer_on_a_private_parcel() {
    let (mut world, one, two) = pair();
    wear_new(&mut world, one, SKULL);
    for (see_avatars, prims) in [(false, 0), (true, 3)] {
        let scene = &mut world.region().scene;
        if see_avatars {
            let plot = Parcel { see_avatars, ..scene.land().at(LYING).clone() };
            scene.set_parcel(plot);
        } else {
            let (mut plot, mut rest) =
                (scene.land().at(LYING).clone(), scene.land().at(LYING).clone());
            // A row of cells is 8 bytes, and the onlooker is in the 27th.
            plot.bitmap[26 * 8..].fill(0);
            rest.bitmap[..26 * 8].fill(0);
            (plot.see_avatars, rest.local_id) = (false, 2);
            scene.set_parcels(vec![plot, rest]);
        }
        world.run(1.0);
        assert_eq!([one, two].map(|it| world[it].picture.prim_count()), [3, prims]);
    }
}

#[test]
fn a_point_is_replaced_or_added_to_and_an_item_is_worn_once() {
    let (mut world, one, two) = pair();
    let first = wear_new(&mut world, one, CHEST);
    let second = wear_new(&mut world, one, CHEST | ADD);
    let unplaced = wear_new(&mut world, one, 0);
    assert_eq!(wear(&mut world, one, first, SKULL), None);
    assert_eq!(outfit(&mut world, one), [(first, CHEST), (second, CHEST), (unplaced, LEFT_HAND)]);
    let third = wear_new(&mut world, one, CHEST);
    assert_eq!(outfit(&mut world, one), [(unplaced, LEFT_HAND), (third, CHEST)]);
    assert_eq!(world[two].picture.prim_count(), 6);

    assert_says(wear(&mut world, one, first, 56), "no such attachment point");
    assert_says(wear(&mut world, two, first, CHEST), "not in your inventory");
    let shape = world.services().inventory.destination(
        world[one].agent,
        FolderId::NIL,
        AssetType::BODY_PART,
    );
    let shape = world.services().inventory.contents(world[one].agent, shape.unwrap());
    assert_says(wear(&mut world, one, shape.unwrap().unwrap().items[0].id, CHEST), "object");
}

#[test]
fn no_more_than_the_limit_is_worn() {
    let (mut world, one, two) = pair();
    let block = |item_id| rez_multiple_attachments_from_inv::ObjectData {
        item_id,
        attachment_pt: CHEST | ADD,
        ..Default::default()
    };
    let items: Vec<_> = (0..MAX_ATTACHMENTS + 2).map(|_| stock(&world, one)).collect();
    for some in items.chunks(4) {
        let (agent_data, object_data) =
            (world[one].agent_data(), some.iter().copied().map(block).collect());
        world[one].send(&RezMultipleAttachmentsFromInv {
            agent_data,
            object_data,
            ..Default::default()
        });
    }
    world.run(3.0);
    assert_says(world[one].last::<AlertMessage>().map(|it| it.alert_data.message), "more than 38");
    assert_eq!(world[two].picture.prim_count(), 3 * MAX_ATTACHMENTS);
}

#[test]
fn what_is_worn_is_no_part_of_the_region() {
    let (mut world, one, two) = pair();
    let item = wear_new(&mut world, one, SKULL);
    shift(&mut world, one, item, LYING);
    let ((slot, root), agent) = (worn(&mut world, one, item), world[one].agent);
    assert_says(sit_on(&mut world, two, root.id, Vec3::ZERO), "cannot be sat on");
    let scene = &mut world.region().scene;
    assert_eq!((scene.objects().count(), scene.objects().prim_count()), (0, 0));
    assert_eq!(scene.prim_counts(scene.land().at(LYING)).pooled, 0);
    assert!(!scene.object_rights(agent, scene.objects().get(slot).unwrap()).may_return);
    let prims = heartland::physics::RayFilter::PRIMS;
    assert_eq!(scene.physics().cast_ray(LYING + Vec3::Z * 9.0, Vec3::NEG_Z, 9.0, prims), None);
    assert!(scene.remove_object(slot).is_none() && scene.view().to_content().objects.is_empty());
    scene.add_object(hut(8001, LYING, 1.0));
    world.run(2.0);
    assert_eq!(world.on_disk().objects.len(), 1);
}

#[test]
fn an_edit_is_in_the_item_within_a_second_and_nothing_else_makes_an_asset() {
    let (mut world, one, two) = pair();
    let item = wear_new(&mut world, one, SKULL);
    world.run(1.0);
    shift(&mut world, one, item, Vec3::Z * 0.25);
    world.run(0.9);
    assert_eq!(stored_offset(&world, one, item), Vec3::Z * 0.25);
    let root = worn(&mut world, one, item).1.local_id;
    assert_eq!(world[two].picture.things[&root].summary.motion.position, Vec3::Z * 0.25);
    let saved = stored(&world, one, item).unwrap();
    assert_eq!(saved.flags as u8, SKULL);

    let object_data = vec![object_detach::ObjectData { object_local_id: root }];
    let by = |guest: Guest| ObjectDetach {
        agent_data: world[guest].agent_data(),
        object_data: object_data.clone(),
    };
    let (by_wearer, by_other) = (by(one), by(two));
    assert_says(ask(&mut world, two, &by_other), "not wearing");
    assert_eq!(ask(&mut world, one, &by_wearer), None);
    assert_eq!(world[two].picture.prim_count(), 0);
    wear(&mut world, one, item, 0);
    world.run(2.0);
    assert_eq!(outfit(&mut world, one), [(item, SKULL)]);
    assert_eq!(worn(&mut world, one, item).1.position, Vec3::Z * 0.25);
    assert_eq!(stored(&world, one, item), Some(saved));
}

#[test]
fn the_last_edit_is_saved_at_detach_logout_and_shutdown_and_the_outfit_comes_back_once() {
    let (mut world, one, _) = pair();
    let (kept, shed) = (wear_new(&mut world, one, SKULL), wear_new(&mut world, one, CHEST));
    world.run(1.0);
    shift(&mut world, one, shed, Vec3::X);
    let message = detaching(&world, one, shed);
    ask(&mut world, one, &message);
    assert_eq!(stored_offset(&world, one, shed), Vec3::X);

    shift(&mut world, one, kept, Vec3::Y);
    world[one].log_out();
    world.until("the logout", |world| world[one].last::<LogoutReply>().is_some());
    assert_eq!(stored_offset(&world, one, kept), Vec3::Y);

    let back = world.enter("Test One", 100.0, 100.0);
    assert_eq!(outfit(&mut world, back), [(kept, SKULL)]);
    wear(&mut world, back, kept, ADD);
    assert_eq!(world[back].picture.prim_count(), 3);
    shift(&mut world, back, kept, Vec3::Z);
    let mut world = world.restart();
    assert!(world.on_disk().objects.is_empty());
    let again = world.enter("Test One", 100.0, 100.0);
    assert_eq!(worn(&mut world, again, kept).1.position, Vec3::Z);
}

#[test]
fn an_object_is_picked_up_by_its_owner_alone_and_dropped_again() {
    let (mut world, one, two) = pair();
    let object = Arc::new(hat(world[one].agent));
    world.region().scene.add_object(object.clone());
    assert_says(pick_up(&mut world, two, LocalId(9001)), "your own");
    assert_eq!(sit_on(&mut world, two, object.id(), Vec3::ZERO), None);
    assert_says(pick_up(&mut world, one, LocalId(9001)), "sits on it");
    let sitter = world[two].agent;
    world.region().scene.stand_up(sitter);

    assert_eq!(pick_up(&mut world, one, LocalId(9001)), None);
    let [(item, SKULL)] = outfit(&mut world, one)[..] else { panic!("it is not worn") };
    assert!(stored(&world, one, item).is_some() && world.on_disk().objects.is_empty());
    assert_eq!(world[two].picture.prim_count(), 3);

    let root = worn(&mut world, one, item).1.local_id;
    assert_says(drop_prim(&mut world, two, root), "not wearing");
    assert_eq!(drop_prim(&mut world, one, root), None);
    assert!(stored(&world, one, item).is_none() && outfit(&mut world, one).is_empty());
    let [dropped] = &world.on_disk().objects[..] else { panic!("it is not there once") };
    assert!(dropped.position().distance(world[one].position(world.now)) < 1.5);
    assert_eq!(world[two].picture.find(dropped.id()).unwrap().summary.parent, None);
    assert_eq!(world[two].picture.prim_count(), 3);
}

#[test]
fn nothing_is_dropped_where_building_is_forbidden_nor_once_its_item_has_gone() {
    let (mut world, one, two) = pair();
    let scene = &mut world.region().scene;
    let mut parcel = scene.land().at(LYING).clone();
    parcel.flags -= ParcelFlags::CREATE_OBJECTS;
    scene.set_parcel(parcel);
    let kept = wear_new(&mut world, two, SKULL);
    let root = worn(&mut world, two, kept).1.local_id;
    assert!(drop_prim(&mut world, two, root).is_some());
    assert_eq!(outfit(&mut world, two), [(kept, SKULL)]);

    let item = wear_new(&mut world, one, SKULL);
    world.run(1.0);
    let root = worn(&mut world, one, item).1.local_id;
    world.services().inventory.change(world[one].agent, vec![Change::RemoveItem(item)]).unwrap();
    drop_prim(&mut world, one, root);
    assert!(outfit(&mut world, one).is_empty() && world.on_disk().objects.is_empty());
    assert_eq!(world.region().scene.objects().count(), 0);
}

#[test]
fn a_worn_item_that_is_given_away_comes_off() {
    let (mut world, one, two) = pair();
    let id = stock(&world, one);
    let mut item = stored(&world, one, id).unwrap();
    item.permissions.base -= PermissionMask::COPY;
    item.permissions.owner -= PermissionMask::COPY;
    world.services().inventory.update_item(&item).unwrap();
    wear(&mut world, one, id, SKULL);
    world.run(1.0);
    assert!(!stored(&world, one, id).unwrap().allows(PermissionMask::COPY));

    let mut gift = ImprovedInstantMessage::default();
    (gift.agent_data.agent_id, gift.agent_data.session_id) = (world[one].agent, world[one].session);
    let block = &mut gift.message_block;
    (block.to_agent_id, block.dialog) = (world[two].agent.0, 4);
    block.binary_bucket = [&[AssetType::OBJECT.0 as u8], &id.0.as_bytes()[..]].concat();
    assert_eq!(ask(&mut world, one, &gift), None);
    assert!(stored(&world, one, id).is_none() && outfit(&mut world, one).is_empty());
    assert_eq!(world[two].picture.prim_count(), 0);
}

#[test]
fn an_attachment_can_be_renamed_but_not_taken_or_linked() {
    let (mut world, one, _) = pair();
    let item = wear_new(&mut world, one, SKULL);
    let (root, agent) = (worn(&mut world, one, item).1.local_id, world[one].agent);
    let object_data = vec![object_name::ObjectData { local_id: root, name: "Cap".into() }];
    let rename = ObjectName { agent_data: world[one].agent_data(), object_data };
    assert_eq!(ask(&mut world, one, &rename), None);
    world.run(1.0);
    assert_eq!(stored(&world, one, item).unwrap().name, "Cap");

    let mut take = DeRezObject::default();
    (take.agent_data.agent_id, take.agent_data.session_id) = (agent, world[one].session);
    (take.agent_block.destination, take.agent_block.packet_count) = (4, 1);
    take.object_data.push(de_rez_object::ObjectData { object_local_id: root });
    assert_says(ask(&mut world, one, &take), "permission");
    let scene = &mut world.region().scene;
    scene.add_object(Arc::new(hat(agent)));
    assert!(scene.link(agent, &[LocalId(9001), root]).unwrap_err().to_string().contains("worn"));
}
