//! What people are told of parcels.

use super::*;
use crate::harness::Plan;
use glam::Vec3;
use heartland::services::{GridPoint, Land};
use heartland::viewer::Published;
use region_format::{AgentId, LocalId, Object, Prim, RegionHandle};
use std::sync::Arc;

fn select(world: &mut World, guest: Guest, [west, south, east, north]: [f32; 4]) -> Llsd {
    let (sequence_id, snap_selection) = (-50_000, true);
    let parcel_data = parcel_properties_request::ParcelData {
        sequence_id,
        west,
        south,
        east,
        north,
        snap_selection,
    };
    ask(
        world,
        guest,
        &ParcelPropertiesRequest { agent_data: world[guest].agent_data(), parcel_data },
    );
    told(world, guest, |sequence| sequence == sequence_id).unwrap()
}

#[test]
fn v24_v25_v42_a_request_is_answered_on_the_event_queue_with_its_sequence_id() {
    let (mut world, [_, two, _]) = with_plot();
    let single = select(&mut world, two, [70.0, 70.0, 70.0, 70.0]);
    let numbers = ["RequestResult", "LocalID", "Area"].map(|key| single[key].as_i32());
    assert_eq!(numbers, [0, PLOT, 1024]);
    assert_eq!(single["AABBMax"].as_vec3(), Vec3::new(96.0, 96.0, 21.0));
    assert_eq!(single["ParcelFlags"].as_binary(), plot(&mut world).flags.bits().to_be_bytes());
    assert_eq!(single["Bitmap"].as_binary().len(), 512);
    let several = select(&mut world, two, [60.0, 64.0, 72.0, 68.0]);
    let numbers = ["RequestResult", "SelfCount", "OtherCount"].map(|key| several[key].as_i32());
    assert_eq!(numbers, [1, 32, 16]);

    let parcel_data = parcel_properties_request_by_id::ParcelData { sequence_id: -7, local_id: 1 };
    let agent_data = world[two].agent_data();
    ask(&mut world, two, &ParcelPropertiesRequestByID { agent_data, parcel_data });
    assert_eq!(told(&world, two, |it| it == -7).unwrap()["Area"].as_i32(), 65_536 - 1024);
}

#[test]
fn v41_only_changed_chunks_of_the_overlay_are_sent_again() {
    let (mut world, [_, _, three]) = with_plot();
    let mut sent_after = |change: &dyn Fn(&mut World)| {
        world[three].messages.clear();
        change(&mut world);
        world.run(2.0);
        let chunks = world[three].all::<ParcelOverlay>().into_iter().map(|it| it.parcel_data);
        chunks.map(|it| (it.sequence_id, it.data.len(), it.data[16])).collect::<Vec<_>>()
    };
    sent_after(&|_| ());
    assert_eq!(sent_after(&|world| change_plot(world, |plot| plot.name = "New".into())), []);
    let deed = |plot: &mut Parcel| {
        (plot.owner, plot.group, plot.group_owned) = (AgentId(CLUB.0), CLUB, true);
    };
    // The plot's south-west cell has both borders.
    assert_eq!(sent_after(&|world| change_plot(world, deed)), [(1, 1024, 0xc1)]);
    let as_member = sent_after(&|world| join_club(world, three, GroupPowers::empty()));
    assert!(as_member.contains(&(1, 1024, 0xc2)));
}

#[test]
fn prims_are_counted_by_holder_through_changes_and_held_to_the_owners_share() {
    let (mut world, [one, two, three]) = with_plot();
    let (owner, other, here) = (world[two].agent, world[three].agent, Vec3::new(70.0, 70.0, 30.0));
    let scene = &mut world.region().scene;
    scene.stated_max_prims = Some(256);
    let slots = [(100, owner), (101, other), (102, other)].map(|(id, owner)| {
        scene.add_object(Arc::new(Object::new(Prim::new_box(LocalId(id), owner, here, Vec3::ONE))))
    });
    assert!(scene.has_room_for(here, 1) && !scene.has_room_for(here, 2));
    assert!(scene.has_room_for(Vec3::ONE, 252) && !scene.has_room_for(Vec3::ONE, 253));
    scene.edit_object(slots[1], |object| object.root_mut().position = Vec3::ONE).unwrap();
    assert!(scene.has_room_for(here, 2));
    scene.edit_object(slots[1], |object| object.root_mut().position = here).unwrap();
    scene.remove_object(slots[2]);
    let counts = |world: &mut World| {
        let data = select(world, two, [80.0; 4]);
        ["OwnerPrims", "OtherPrims", "MaxPrims", "SimWideTotalPrims"].map(|key| data[key].as_i32())
    };
    assert_eq!(counts(&mut world), [1, 1, 4, 2]);

    let parcel_data = parcel_object_owners_request::ParcelData { local_id: PLOT };
    let owners =
        |agent_data| ParcelObjectOwnersRequest { agent_data, parcel_data: parcel_data.clone() };
    let (by_stranger, by_manager) = (world[three].agent_data(), world[one].agent_data());
    assert_refused(&mut world, three, &owners(by_stranger), "not allowed");
    ask(&mut world, one, &owners(by_manager));
    assert_eq!(world[one].events_named("ParcelObjectOwnersReply")[0]["Data"].as_array().len(), 2);
    let parcel_data = parcel_select_objects::ParcelData { local_id: PLOT, return_type: 8 };
    let agent_data = world[two].agent_data();
    ask(&mut world, two, &ParcelSelectObjects { agent_data, parcel_data, return_ids: Vec::new() });
    let highlighted = world[two].last::<ForceObjectSelect>().unwrap().data;
    assert_eq!(highlighted, [force_object_select::Data { local_id: LocalId(101) }]);

    divide(&mut world, two, [64.0, 64.0, 96.0, 80.0]);
    assert_eq!(counts(&mut world), [0, 0, 2, 2]);
}

#[test]
fn dwell_counts_the_minutes_spent_on_a_parcel() {
    let (mut world, [_, two, _]) = with_plot();
    put(&mut world, two, 70.0, 70.0, 22.0);
    world.run(15.0);
    let data = parcel_dwell_request::Data { local_id: PLOT, ..Default::default() };
    let agent_data = world[two].agent_data();
    ask(&mut world, two, &ParcelDwellRequest { agent_data, data });
    let dwell = world[two].last::<ParcelDwellReply>().unwrap().data.dwell;
    assert!((0.2..0.3).contains(&dwell), "{dwell}");
}

#[test]
fn v24_a_parcel_is_found_by_any_cell_of_a_varregion_without_waking_it() {
    let plan = Plan::alpha(256).region("Wide", [1002, 1000], 512).content(|content| {
        let mut far = Parcel::whole_region(content.terrain.size(), AgentId::from_u128(5));
        far.bitmap[..1024].fill(0);
        content.parcels.push(Parcel { local_id: 2, name: "North".into(), ..far });
    });
    let mut world = plan.start();
    let one = world.enter("Test One", 9.0, 9.0);
    let handle = RegionHandle::from_metres(1003 * 256, 1001 * 256);
    let find = |x| world.wiring.simulator.parcel_at(GridPoint { handle, x, y: 7 }).unwrap();
    assert_eq!((find(255).unwrap().position.to_array(), find(256).is_none()), ([511, 263], true));

    let url = world.capability(one, "RemoteParcelRequest").unwrap();
    let body = llsd_map! { "region_handle" => handle, "location" => Vec3::new(10.0, 20.0, 0.0) };
    let reply = Llsd::from_xml(&world.http(post(&url, body.to_xml())).body).unwrap();
    let data = parcel_info_request::Data { parcel_id: reply["parcel_id"].as_uuid().into() };
    let agent_data = world[one].agent_data();
    ask(&mut world, one, &ParcelInfoRequest { agent_data, data });
    let info = world[one].last::<ParcelInfoReply>().unwrap().data;
    assert_eq!((&*info.name, &*info.sim_name, info.actual_area), ("North", "Wide", 512 * 256));
    assert_eq!((info.global_x, info.global_y), (256_778.0, 256_276.0));

    let mut query = PlacesQuery::default();
    (query.agent_data.agent_id, query.agent_data.session_id) =
        (world[one].agent, world[one].session);
    query.query_data.query_flags = 1 << 6;
    ask(&mut world, one, &query);
    let rows = world[one].events_named("PlacesReply")[0]["QueryData"].as_array();
    let rows: Vec<_> =
        rows.iter().map(|it| (it["SimName"].as_str(), it["ActualArea"].as_i32())).collect();
    assert_eq!(rows, [("Alpha", 65_536), ("Wide", 512 * 256)]);
    assert!(matches!(**world.control(1).local.published.load(), Published::Stored(_)));
}
