//! `heartland serve`: starting, refusing to start, and stopping.

use crate::binary::World;
use crate::commands::{assert_refused, import, log_in, oar, regions};
use region_format::{AgentId, AssetId};
use std::fs;
use std::net::{TcpListener, UdpSocket};

#[test]
fn a_new_world_shows_its_first_account_once() {
    let world = World::default();
    let first = world.serve().unwrap();
    let password = first.shown("Password").unwrap();
    assert!(password.len() <= 16);
    assert!(log_in(&world, first.shown("Name").unwrap(), password).is_some());
    let grid = first.shown("Grid address").unwrap();
    assert!(grid.starts_with("http://127.0.0.1:") && first.shown("ready").unwrap().contains(grid));
    assert!(ureq::get(format!("{grid}get_grid_info")).call().is_ok());
    let region = first.status().regions.remove(0);
    assert_eq!(region.name, "Heartland");

    let beside = World::default();
    assert_ne!(beside.serve().unwrap().shown("Password"), Some(password));

    assert!(first.stop("TERM").success());
    let second = world.serve().unwrap();
    assert_eq!(second.shown("Password"), None);
    assert_eq!(second.status().regions[0].id, region.id);
    assert!(second.stop("INT").success());
}

#[test]
fn a_taken_port_stops_start_up_before_the_first_account_is_made() {
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0"), UdpSocket::bind("127.0.0.1:0"));
    let (tcp, udp) = (tcp.unwrap(), udp.unwrap());
    let [tcp_port, udp_port] = [tcp.local_addr(), udp.local_addr()].map(|at| at.unwrap().port());

    let world = World::with_regions(&format!("{}InternalPort = {udp_port}", regions(256)));
    assert_refused(world.serve(), &["Mill", &udp_port.to_string(), "in use"]);
    fs::write(world.path("Regions/Regions.ini"), regions(256)).unwrap();
    assert_refused(world.serve_on(tcp_port, 0), &[&tcp_port.to_string(), "in use"]);
    assert_refused(world.serve_on(0, tcp_port), &[&format!("admin port {tcp_port}"), "in use"]);
    assert!(world.serve().unwrap().shown("Password").is_some());
}

#[test]
fn no_account_is_made_whose_password_could_not_be_shown() {
    let world = World::default();
    let full = || fs::File::create("/dev/full").unwrap();
    let mut serve = world.command(&["serve", "--port=0", "--admin-port=0"]);
    serve.stdout(full()).stderr(full());
    assert_eq!(serve.status().unwrap().code(), Some(1));
    assert!(world.serve().unwrap().shown("Password").is_some());
}

#[test]
fn bad_configuration_stops_start_up() {
    let world = World::with_regions(&regions(768));
    assert_refused(world.serve(), &["Old Farm", "Mill", "overlap", "Regions.ini, line 6"]);
    fs::write(world.path("heartland.toml"), "gridname = 'Fields'").unwrap();
    assert_refused(world.serve(), &["heartland.toml", "line 1", "gridname", "grid_name"]);
}

#[test]
fn a_folder_is_in_use_until_its_server_is_gone() {
    let world = World::with_regions(&regions(256));
    let archive = oar(256, AssetId::random(), &[AgentId::NIL; 3]);
    let server = world.serve().unwrap();
    let folder = world.path("");
    let in_use = [folder.to_str().unwrap(), "in use by another heartland process"];
    assert_refused(world.serve(), &in_use);
    assert_refused(world.run(&["snapshot", "restore", "1", "--region", "Mill"]), &in_use);
    world.add_user(&["Ada Lake"], "pass").unwrap();

    assert!(!server.stop("KILL").success());
    import(&world, &archive, &["Mill"]).unwrap();
    let status = world.serve().unwrap().status();
    assert_eq!(status.regions.iter().map(|region| region.prims).collect::<Vec<_>>(), [0, 3]);
}
