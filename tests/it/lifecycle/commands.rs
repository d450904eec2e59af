//! `heartland region` and `heartland backup`, with the server running and stopped.

use super::three_regions;
use crate::binary::World;
use crate::robust::Joined;
use heartland::host::status::RegionStatus;
use region_format::RegionId;
use std::fs;
use std::net::UdpSocket;
use std::os::unix::net::UnixDatagram;
use std::process::Stdio;
use std::time::Duration;

pub fn region(world: &World, words: &str) -> Result<String, String> {
    world.run(&["region"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
}

#[track_caller]
pub fn assert_refused(world: &World, words: &str, cause: &str) {
    let refusal = region(world, words).unwrap_err();
    assert!(refusal.contains(cause), "{words}: {refusal}");
}

pub fn list(world: &World) -> Vec<String> {
    let regions: Vec<RegionStatus> =
        serde_json::from_str(&region(world, "list --json").unwrap()).unwrap();
    regions.iter().map(|it| format!("{} {} {}", it.name, it.location[0], it.state.name())).collect()
}

#[test]
fn regions_come_and_go_while_the_server_runs() {
    let world = World::with_regions(&three_regions());
    let server = world.serve().unwrap();
    assert!(server.status().ready && server.status().logins_open);
    assert!(region(&world, "add Annex --size 512").unwrap().contains("512 m at 1003,1000"));

    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let on_taken_port = format!("add Pier --port {}", taken.local_addr().unwrap().port());
    assert_refused(&world, &on_taken_port, "cannot listen on UDP port");
    assert_refused(&world, "add annex", "the same name");
    assert_refused(&world, "add Pier --location 1002,1001", "overlap");
    assert_refused(&world, "add Pier --size 300", "256");
    assert_refused(&world, "add Pier]x", "]");
    assert_refused(&world, "stop Pier", "no region named");
    assert_refused(&world, "start West", "running already");
    assert_eq!(world.path("Regions").read_dir().unwrap().count(), 2);
    assert_eq!(world.path("snapshots").read_dir().unwrap().count(), 4);

    // A bad file leaves the region running, and a good one is taken up.
    let file = world.path("Regions/Regions.ini");
    fs::write(&file, three_regions().replace("1020,", "here,")).unwrap();
    assert_refused(&world, "restart Far", "Regions.ini, line 13");
    fs::write(&file, three_regions().replace("512", "256")).unwrap();
    assert_refused(&world, "restart East", "put the size back");
    fs::write(&file, three_regions().replace("1020,", "1030,")).unwrap();
    region(&world, "restart far").unwrap();

    let east = world.path(&format!("snapshots/{}", RegionId::from_u128(2)));
    assert!(region(&world, "remove East").unwrap().contains(east.to_str().unwrap()));
    region(&world, "stop West").unwrap();
    assert_eq!(list(&world), ["West 1000 stopped", "Far 1030 asleep", "Annex 1003 asleep"]);
    fs::copy(east.join("region.ini"), world.path("Regions/region.ini")).unwrap();
    assert_eq!(list(&world)[3], "East 1001 stopped");
    region(&world, "start East").unwrap();
    assert_eq!(list(&world)[3], "East 1001 asleep");
    assert!(region(&world, "list").unwrap().lines().nth(1).unwrap().contains("stopped"));
    assert!(server.stop("TERM").success());
}

#[test]
fn the_files_of_a_stopped_world_change_only_where_asked() {
    let ids = [1, 2].map(RegionId::from_u128);
    let head = format!(
        "; Café\r\n[One]\r\nRegionUUID={}\r\nlocation = 5,5 ; x\r\nInternalPort=9100\r\n\r\n",
        ids[0]
    );
    let two = format!(" [Two] ; old\r\n; inside\r\nRegionUUID = {}\r\nLocation = 6,5\r\n", ids[1]);
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.chars().map(|latin| latin as u8).collect(),
        |text| format!("\u{feff}{}", text.replace("\r\n", "\r")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let world = World::with_regions("");
        let file = world.path("Regions/Regions.ini");
        fs::write(&file, encode(&format!("{head}{two}; The end"))).unwrap();
        region(&world, "remove two").unwrap();
        assert_eq!(fs::read(&file).unwrap(), encode(&format!("{head}; The end")));
        assert_refused(&world, "remove One", "only region");
        assert_refused(&world, "stop One", "no server is running");

        // It must not become the default region by its name.
        assert!(region(&world, "add ../Aa").unwrap().contains("UDP port 9101"));
        assert_eq!(list(&world), ["One 5 stopped", "../Aa 6 stopped"]);
        region(&world, "remove ../Aa").unwrap();
        assert_eq!(world.path("Regions").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_grid_is_told_of_each_stop_and_start() {
    let (grid, world) = (Joined::start(), World::with_regions(&three_regions()));
    fs::write(world.path("heartland.toml"), grid.robust.toml()).unwrap();
    let _server = world.serve().unwrap();
    let is_listed = |name| grid.services.grid.by_name(name).unwrap().is_some();
    region(&world, "stop East").unwrap();
    assert!(!is_listed("East") && is_listed("West"));
    region(&world, "start East").unwrap();
    region(&world, "add Annex").unwrap();
    assert!(is_listed("East") && is_listed("Annex"));
}

#[test]
fn a_copy_is_a_world_without_the_servers_own_files() {
    let world = World::with_regions(&three_regions());
    fs::write(world.path("heartland.toml"), "grid_name = 'Kept'").unwrap();
    fs::create_dir_all(world.path("cache/assets")).unwrap();
    fs::write(world.path("cache/assets/old"), "x").unwrap();
    world.add_user(&["Test One"], "secret").unwrap();
    let mut server = world.serve().ok();
    for _ in ["running", "stopped"] {
        world.run(&["backup", "now"]).unwrap();
        let copy = World::default();
        let to = |path: &std::path::Path| world.run(&["backup", "copy", path.to_str().unwrap()]);
        assert!(to(&copy.path("")).unwrap().starts_with("Copied the world"));
        assert!(to(&copy.path("")).unwrap_err().contains("exists already"));
        assert!(to(&world.path("inner")).unwrap_err().contains("inside the data folder"));
        assert!(to(&copy.path("no/parent")).unwrap_err().contains("cannot use"));

        let entries = copy.path("").read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, ["Regions", "databases", "heartland.toml", "snapshots"]);
        assert_eq!(copy.path("..").read_dir().unwrap().count(), 1);
        copy.run(&["snapshot", "verify"]).unwrap();
        assert_eq!(copy.serve().unwrap().status().regions.len(), 3);
        assert!(copy.add_user(&["Test One"], "other").is_err());
        server.take();
    }
}

#[test]
fn a_copy_takes_more_files_than_may_be_open_and_leaves_out_lost_and_found() {
    let (world, copy) = (World::with_regions(&three_regions()), World::default());
    for folder in ["lost+found", "snapshots/lost+found", "notes"] {
        fs::create_dir_all(world.path(folder)).unwrap();
        (0..100).for_each(|name| fs::write(world.path(&format!("{folder}/{name}")), "x").unwrap());
    }
    let backup = world.command(&["backup", "copy", copy.path("").to_str().unwrap()]);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -n 64 && exec "$@""#, "sh"]);
    let output = limited.arg(backup.get_program()).args(backup.get_args()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(": 101 files"), "{output:?}");
    assert_eq!(fs::read(copy.path("notes/99")).unwrap(), b"x");
}

#[test]
fn systemd_hears_when_the_server_is_ready_and_when_it_stops() {
    let world = World::with_regions(&three_regions());
    let socket = UnixDatagram::bind(world.path("notify")).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    let hear = || {
        let mut buffer = [0; 64];
        socket.recv(&mut buffer).map(|length| buffer[..length].to_vec()).ok()
    };
    let mut serve = world.command(&["serve", "--port=0", "--admin-port=0"]);
    serve.env("NOTIFY_SOCKET", world.path("notify")).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = serve.spawn().unwrap();
    let ready = hear();
    let kill = format!("kill -TERM {}", child.id());
    std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!([ready, hear()], [Some(b"READY=1".to_vec()), Some(b"STOPPING=1".to_vec())]);
}
