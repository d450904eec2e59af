//! What people can and cannot do through a child agent.

use super::friends::{befriend, grant};
use super::*;
use crate::harness::Contact;
use crate::travel::{EAST, WEST, await_arrival, head, pair};
use glam::Vec3;
use heartland::services::{Authorization, AvatarName, RegionInfo, ServiceError, ServiceResult};
use region_format::{LocalId, Object, PermissionMask, PrimFlags};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Test Two stands in Alpha and Test Three in Beta, a few metres apart.
fn at_the_border(apart: bool) -> (World, Guest, Guest) {
    let mut world = pair(apart).start();
    let two = world.enter("Test Two", 250.0, 20.0);
    let three = world.enter_at("Test Three", "uri:Beta&5&30&0");
    world.run(3.0);
    (world, two, three)
}

fn next_door(world: &mut World, guest: Guest) -> &mut Contact {
    &mut world[guest].neighbours[0]
}

fn send_next_door<M: Message + Default>(
    world: &mut World,
    guest: Guest,
    fill: impl FnOnce(&mut M, AgentData),
) {
    let mut message = M::default();
    fill(&mut message, world[guest].agent_data());
    next_door(world, guest).send(&message);
    world.run(1.0);
}

fn place_in_beta(world: &mut World, owner: Guest, height: f32, flags: PrimFlags) -> LocalId {
    let mut hut = Object::clone(&crate::scenery::hut(900, Vec3::new(8.0, 20.0, height), 1.0));
    for prim in hut.prims_mut() {
        (prim.owner, prim.flags) = (world[owner].agent, flags);
    }
    let scene = &mut world.region_at(1).scene;
    let slot = scene.receive_object(hut);
    scene.objects().get(slot).unwrap().root().local_id
}

#[test]
fn a_friends_right_to_modify_reaches_across_a_border_until_it_is_taken_back() {
    for apart in [false, true] {
        let (mut world, two, three) = at_the_border(apart);
        let prim = place_in_beta(&mut world, three, 25.0, PrimFlags::empty());
        befriend(&mut world, two, three);
        let builder = world[two].agent;
        grant(&mut world, three, &[(builder, 5)]);
        let two = world.enter("Test Two", 250.0, 20.0);
        world.run(3.0);
        let rename = |world: &mut World, name: &str| {
            send_next_door(world, two, |it: &mut ObjectName, me| {
                it.agent_data = me;
                it.object_data =
                    vec![object_name::ObjectData { local_id: prim, name: name.into() }];
            });
            let objects = world.region_at(1).scene.objects();
            objects.prim(objects.find_local(prim).unwrap()).unwrap().name.clone()
        };
        assert_eq!(rename(&mut world, "Ours"), "Ours");
        grant(&mut world, three, &[(builder, 1)]);
        assert_eq!(rename(&mut world, "Mine"), "Ours");
    }
}

#[test]
fn a_right_that_is_taken_back_with_no_word_lapses() {
    let (mut world, two, three) = at_the_border(true);
    let (builder, owner) = (world[two].agent, world[three].agent);
    befriend(&mut world, two, three);
    grant(&mut world, three, &[(builder, 5)]);
    let trust = |world: &mut World| {
        world.region_at(1).scene.presences.get(builder).unwrap().standing.trusted_by.clone()
    };
    assert_eq!(trust(&mut world), [owner]);
    world.services().friends.end(owner, builder).unwrap();
    world.run(31.0);
    assert_eq!(trust(&mut world), []);
}

#[test]
fn what_is_taken_from_another_simulator_shows_in_the_inventory() {
    let (mut world, two, _) = at_the_border(true);
    let object_local_id = place_in_beta(&mut world, two, 25.0, PrimFlags::empty());
    send_next_door(&mut world, two, |it: &mut DeRezObject, me| {
        (it.agent_data.agent_id, it.agent_data.session_id) = (me.agent_id, me.session_id);
        (it.agent_block.destination, it.agent_block.packet_count) = (4, 1);
        it.object_data = vec![de_rez_object::ObjectData { object_local_id }];
    });
    world.until("the item", |world| world[two].heard::<UpdateCreateInventoryItem>().len() == 1);
}

#[test]
fn a_worn_item_that_cannot_be_copied_comes_off_when_it_is_rezzed_next_door() {
    let (mut world, two, _) = at_the_border(false);
    let (agent, id) = (world[two].agent, crate::attachments::stock(&world, two));
    let mut item = world.services().inventory.item(agent, id).unwrap().unwrap();
    item.permissions.owner.remove(PermissionMask::COPY);
    world.services().inventory.update_item(&item).unwrap();
    send(&mut world, two, |it: &mut RezSingleAttachmentFromInv, me| {
        (it.agent_data, it.object_data.item_id) = (me, id);
    });
    assert_eq!(world.region().scene.attachments(agent).len(), 1);
    send_next_door(&mut world, two, |it: &mut RezRestoreToWorld, me| {
        (it.agent_data, it.inventory_data.item_id) = (me, id);
    });
    world.until("the removal", |world| world[two].heard::<RemoveInventoryItem>().len() == 1);
    assert!(world.region().scene.attachments(agent).is_empty());
}

#[test]
fn a_child_agent_changes_no_appearance_and_makes_no_landmark_or_offer() {
    let (mut world, two, three) = at_the_border(true);
    let (agent, target_id) = (world[two].agent, world[three].agent);
    send_next_door(&mut world, two, |AgentSetAppearance { agent_data: it, .. }, me| {
        (it.agent_id, it.session_id, it.size.z) = (me.agent_id, me.session_id, 1.5);
    });
    send_next_door(&mut world, two, |it: &mut CreateInventoryItem, me| {
        (it.agent_data, it.inventory_block.r#type, it.inventory_block.inv_type) = (me, 3, 3);
        it.inventory_block.name = "Nowhere".into();
    });
    send_next_door(&mut world, two, |it: &mut StartLure, me| {
        (it.agent_data, it.target_data) = (me, vec![start_lure::TargetData { target_id }]);
    });
    world.run(6.0);
    assert_eq!(world.services().avatars.appearance(agent).unwrap(), None);
    let alerts = world[two].heard::<AlertMessage>().into_iter().map(|it| it.alert_data.message);
    assert_eq!(Vec::from_iter(alerts), ["You are not in this region."; 2]);
}

#[test]
fn sounds_and_effects_carry_over_a_border() {
    let (mut world, two, three) = at_the_border(true);
    send(&mut world, three, |it: &mut SoundTrigger, _| it.sound_data.gain = 1.0);
    send(&mut world, three, |it: &mut ViewerEffect, me| {
        it.effect = vec![viewer_effect::Effect { agent_id: me.agent_id, ..Default::default() }];
        it.agent_data = me;
    });
    world.run(0.3);
    assert_eq!(next_door(&mut world, two).all::<SoundTrigger>().len(), 1);
    assert_eq!(next_door(&mut world, two).all::<ViewerEffect>().len(), 1);
    place_in_beta(&mut world, three, 30.0, PrimFlags::PHYSICS);
    world.until("a crash", |world| world[two].heard::<SoundTrigger>().len() > 1);
}

#[test]
fn one_who_comes_back_is_told_of_the_parcel_and_their_groups_again() {
    let (mut world, two, _) = at_the_border(false);
    head(&mut world, two, EAST);
    await_arrival(&mut world, two, 1);
    world.run(1.0);
    world[two].forget_history();
    head(&mut world, two, WEST);
    await_arrival(&mut world, two, 0);
    world.run(1.0);
    let parcels = world[two].events_named("ParcelProperties");
    assert_eq!(parcels[0]["ParcelData"][0]["SequenceID"].as_i32(), 0);
    assert_eq!(world[two].events_named("AgentGroupDataUpdate").len(), 1);
}

#[test]
fn a_logout_that_reaches_the_region_just_left_ends_the_login() {
    let (mut world, two, _) = at_the_border(false);
    send_next_door(&mut world, two, |it: &mut LogoutRequest, me| it.agent_data = me);
    assert_eq!(world.services().presence.by_agent(world[two].agent).unwrap(), None);
}

#[test]
fn a_regions_settings_are_not_sent_to_those_who_look_in() {
    let mut world = pair(false).start();
    let one = world.enter("Test One", 9.0, 9.0);
    let three = world.enter_at("Test Three", "uri:Beta&5&30&0");
    world.run(3.0);
    assert_eq!(crate::estates::ask(&mut world, one, "setregiondebug", &["Y", "N", "N"]), "");
    let settings = |guest| world[guest].heard::<heartland::protocol::messages::RegionInfo>().len();
    assert_eq!((world[three].neighbours.len(), settings(one), settings(three)), (1, 1, 0));
}

#[test]
fn the_map_marks_those_of_another_simulator_who_look_in() {
    let (mut world, two, _) = at_the_border(true);
    let beta = world.info(1).handle;
    send(&mut world, two, |it: &mut MapItemRequest, me| {
        (it.agent_data.agent_id, it.agent_data.session_id) = (me.agent_id, me.session_id);
        (it.request_data.item_type, it.request_data.region_handle) = (6, beta);
    });
    let [dot] = &world[two].last::<MapItemReply>().unwrap().data[..] else { panic!() };
    assert!(dot.extra == 1 && dot.x.abs_diff(256_261) <= 1 && dot.y.abs_diff(256_030) <= 1);
}

/// Fails for Beta until it is told to stop.
struct Outage(AtomicBool);

impl Authorization for Outage {
    fn check(&self, _: AgentId, _: &AvatarName, region: &RegionInfo) -> ServiceResult<()> {
        if region.name == "Beta" && self.0.load(SeqCst) {
            return Err(ServiceError::Unavailable("The grid is not answering.".into()));
        }
        Ok(())
    }
}

#[test]
fn a_failing_service_keeps_a_neighbour_out_of_view_only_briefly() {
    let (world, outage) = (pair(false).start(), Arc::new(Outage(true.into())));
    let mut services = world.services().clone();
    services.authorization = Some(outage.clone());
    let mut world = world.crash_into(services);
    let two = world.enter("Test Two", 250.0, 20.0);
    world.run(3.0);
    assert!(world[two].neighbours.is_empty());
    outage.0.store(false, SeqCst);
    world.run(8.0);
    assert_eq!(world[two].neighbours.len(), 1);
}
