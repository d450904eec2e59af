//! What Firestorm relies on outside its start-up.

use crate::binary;
use crate::harness::{GROUND, PASSWORD, Plan, World};
use crate::scenery::village;
use glam::Vec3;
use heartland::net::http::Request;
use heartland::net::{Category, Circuit};
use heartland::protocol::llsd::llsd_map;
use heartland::protocol::messages::*;
use heartland::protocol::{CircuitCode, xmlrpc};
use heartland::scene::locomotion::Gait;
use heartland::services::Password;
use region_format::{AgentId, LocalId, Object, Prim};
use std::collections::BTreeSet;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

#[test]
fn v26_each_region_answers_one_socket_from_the_pair_that_it_advertised() {
    let section = |name: &str, number: u32| {
        let id = uuid::Uuid::from_u128(number.into());
        format!("[{name}]\nRegionUUID = {id}\nLocation = 100{number},1000\n")
    };
    let world = binary::World::with_regions(&(section("West", 1) + &section("East", 2)));
    world.add_user(&["Test Guest", "--count=2"], PASSWORD).unwrap();
    let server = world.serve().unwrap();
    let (uri, _) = server.shown("ready login").unwrap().split_once(' ').unwrap();
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();

    let mut advertised = Vec::new();
    for (last, start) in [("Guest0", "uri:West&9&9&0"), ("Guest1", "uri:East&9&9&0")] {
        let passwd = Password::new(PASSWORD).unwrap().to_login();
        let fields =
            llsd_map! { "first" => "Test", "last" => last, "passwd" => passwd, "start" => start };
        let call = xmlrpc::Call { method: "login_to_simulator".into(), params: vec![fields] };
        let reply = ureq::post(uri).send(call.to_xml()).unwrap().body_mut().read_to_vec().unwrap();
        let login = xmlrpc::parse_response(&reply).unwrap();
        let ip = login["sim_ip"].as_str().parse().unwrap();
        let pair = SocketAddr::new(ip, login["sim_port"].as_i32() as u16);
        assert!(pair.ip().is_loopback() && !advertised.contains(&pair));
        advertised.push(pair);

        let circuit_code = use_circuit_code::CircuitCode {
            code: CircuitCode(login["circuit_code"].as_i32() as u32),
            session_id: login["session_id"].as_uuid().into(),
            id: login["agent_id"].as_uuid().into(),
        };
        let (mut circuit, mut datagrams) = (Circuit::new(Instant::now()), Vec::new());
        circuit.send(Category::Urgent, &UseCircuitCode { circuit_code });
        circuit.flush(Instant::now(), &mut datagrams);
        socket.send_to(&datagrams[0], pair).unwrap();
        let senders = std::iter::repeat_with(|| socket.recv_from(&mut [0; 1500]).unwrap().1);
        assert!(senders.take_while(|from| *from != pair).all(|from| advertised.contains(&from)));
    }
}

#[test]
fn v49_the_cache_id_outlasts_a_restart_and_so_do_local_ids_and_crcs() {
    let visit = |world: &mut World| {
        let one = world.enter("Test One", 100.0, 100.0);
        world.run(5.0);
        let updates = world[one].all::<ObjectUpdateCompressed>().into_iter();
        // Each begins with the prim's id, local id, kind, state and CRC.
        let heads = updates.flat_map(|it| it.object_data).map(|block| block.data[..26].to_vec());
        let cache = world[one].last::<RegionHandshake>().unwrap().region_info.cache_id;
        (cache, heads.collect::<BTreeSet<_>>())
    };
    let mut world = Plan::alpha(256).content(village).start();
    let before = visit(&mut world);
    assert!(before.1.len() > 100);
    assert_eq!(visit(&mut world.restart()), before);
}

#[test]
fn v62_faces_that_use_the_eleven_bakes_reach_the_viewer_unchanged() {
    let use_bake: [u128; 11] = [
        0x5a9f4a74_30f2_821c_b88d_70499d3e7183,
        0xae2de45c_d252_50b8_5c6e_19f39ce79317,
        0x24daea5f_0539_cfcf_047f_fbc40b2786ba,
        0x52cc6bb6_2ee5_e632_d3ad_50197b1dcb8a,
        0x43529ce8_7faa_ad92_165a_bc4078371687,
        0x09aac1fb_6bce_0bee_7d44_caac6dbb6c63,
        0xff62763f_d60a_9855_890b_0c96f8f8cd98,
        0x8e915e25_31d1_cc95_ae08_d58a47488251,
        0x9742065b_19b5_297c_858a_29711d539043,
        0x03642e83_2bd1_4eb9_34b4_4c47ed586d2d,
        0xedd51b77_fc10_ce7a_4b3d_011dfc349e4f,
    ];
    // The default texture, then one for face 0, and then the other properties.
    let entries = use_bake.map(|id| [&[7; 16][..], &[1], &id.to_be_bytes(), &[0; 47]].concat());
    let painted = |(number, entry): (u32, &Vec<u8>)| {
        let at = Vec3::new(number as f32, 20.0, GROUND);
        let prim = Prim::new_box(LocalId(number), AgentId::NIL, at, Vec3::ONE);
        Arc::new(Object::linked(Prim { texture_entry: entry.clone(), ..prim }, Vec::new()))
    };
    let objects = (1..).zip(&entries).map(painted).collect();
    let mut world = Plan::alpha(256).content(|content| content.objects = objects).start();
    let one = world.enter("Test One", 9.0, 9.0);
    world.until("the prims", |world| world[one].picture.prim_count() == entries.len());
    for entry in entries {
        let mut messages = world[one].messages.iter();
        assert!(messages.any(|(_, blocks)| blocks.windows(entry.len()).any(|it| it == entry)));
    }
}

#[test]
fn v74_the_wearables_of_imported_accounts_are_served_at_their_usual_ids() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let assets = world.capability(one, "ViewerAsset").unwrap();
    let queries = [
        "bodypart_id=66c41e39-38f9-f75a-024e-585989bfab73",
        "bodypart_id=77c41e39-38f9-f75a-024e-585989bbabbb",
        "bodypart_id=d342e6c0-b9d2-11dc-95ff-0800200c9a66",
        "bodypart_id=4bb6fa4d-1cd2-498a-a84c-95c1a0e745a7",
        "clothing_id=00000000-38f9-1111-024e-222222111110",
        "clothing_id=00000000-38f9-1111-024e-222222111120",
    ];
    for (kind, query) in queries.into_iter().enumerate() {
        let answer = world.http(Request::new("GET", &format!("{assets}/?{query}")));
        let text = String::from_utf8_lossy(&answer.body);
        assert!(text.contains(&format!("\ntype {kind}\n")), "{query}: {text}");
    }
}

#[test]
fn v79_the_gaits_are_animations_that_firestorm_ships() {
    for (gait, id) in [
        (Gait::Stand, "2408fe9e-df1d-1d7d-f4ff-1384fa7b350f"),
        (Gait::Walk, "6ed24bd8-91aa-4b12-ccc7-c97c857ab4e0"),
        (Gait::Run, "05ddbff8-aaa9-92a1-2b74-8fe77a29b445"),
        (Gait::Fly, "aec4610c-757f-bc4e-c092-c6e9caf18daf"),
        (Gait::Hover, "4ae8016b-31b9-03bb-c401-b1ea941db41d"),
    ] {
        assert_eq!(gait.animation().to_string(), id, "{gait:?}");
    }
}

#[test]
fn v80_the_sounds_of_the_interface_are_said_to_be_missing_at_once() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let (assets, asked_at) = (world.capability(one, "ViewerAsset").unwrap(), world.now);
    for id in ["4c8c3c77-de8d-bde2-b9b8-32635e0fd4a6", "5e191c7b-8996-9ced-a177-b2ac32bfea06"] {
        let answer = world.http(Request::new("GET", &format!("{assets}/?sound_id={id}")));
        assert_eq!((answer.status, world.now), (404, asked_at));
    }
}

#[test]
fn v68_settings_and_materials_have_both_of_the_capabilities_that_switch_their_editors_on() {
    let mut world = World::default();
    let one = world.log_in("Test One", "last");
    for kind in ["Settings", "Material"] {
        for name in ["Agent", "Task"].map(|place| format!("Update{kind}{place}Inventory")) {
            assert!(world.capability(one, &name).is_some(), "{name}");
        }
    }
}
