//! `heartland check`, and the same faults at `serve`.

use super::assert_has;
use crate::binary::World;
use crate::commands::{assert_refused, regions};
use serde_json::Value;
use std::fs;
use std::net::UdpSocket;
use std::path::{Path, PathBuf};

const ANY_PORTS: &str = "port = 0\nadmin_port = 0\n";

fn world(ini: &str, toml: &str) -> World {
    let world = World::with_regions(ini);
    fs::write(world.path("heartland.toml"), toml).unwrap();
    world
}

/// A line for each finding.
fn findings(world: &World) -> Vec<String> {
    let output = world.command(&["check", "--json"]).output().unwrap();
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [errors, warnings] = ["errors", "warnings"].map(|list| json[list].as_array().unwrap());
    assert_eq!(output.status.success(), errors.is_empty());
    let line = |it: &Value| {
        let [severity, file, message, fix] =
            ["severity", "file", "message", "fix"].map(|field| it[field].as_str().unwrap());
        format!("{severity} {}:{} {message}; {fix}", file.rsplit('/').next().unwrap(), it["line"])
    };
    errors.iter().chain(warnings).map(line).collect()
}

#[track_caller]
fn assert_findings(world: &World, expected: &[[&str; 2]]) {
    let found = findings(world);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    found.iter().zip(expected).for_each(|(line, parts)| assert_has(line, parts));
}

fn contents(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let Ok(entries) = fs::read_dir(path) else {
        return vec![(path.into(), fs::read(path).unwrap())];
    };
    let within = entries.flat_map(|entry| contents(&entry.unwrap().path()));
    let mut all: Vec<_> = within.chain([(path.into(), Vec::new())]).collect();
    all.sort();
    all
}

#[test]
fn every_fault_of_the_settings_comes_with_its_line_and_fix() {
    let toml = "port = 0\nadmin_port = 0\nGridName = 'x'\nframes_per_second = 5\nlibrary_name = Books
        cull_by_distance = false\nphysics_enabled = 'no'\n[travl]\n[interest]\nsay_distance = 5
        [grid]\nprivate_url = 'grid'\npassword = 123456\n[grid.services]\nasset = 'http://192.0.2.1'";
    let world = world(&regions(256), toml);
    assert_findings(
        &world,
        &[
            ["error heartland.toml:3", "did you mean grid_name?"],
            ["error heartland.toml:4", "from 11 to 90"],
            ["error heartland.toml:5", "put text in \"quotes\""],
            ["error heartland.toml:6", "move it under [interest]"],
            ["error heartland.toml:7", "write true or false"],
            ["error heartland.toml:8", "did you mean the table [travel]?"],
            ["error heartland.toml:10", "move it to the top of the file"],
            ["error heartland.toml:12", "expected an address"],
            ["error heartland.toml:13", "put it in quotes"],
            ["error heartland.toml:15", "did you mean assets?"],
        ],
    );
    let refusal = world.serve().unwrap_err();
    assert_has(&refusal, &["line 3: unknown key \"GridName\"; did you mean grid_name?", "line 15"]);
    assert!(!refusal.contains("123456"), "{refusal}");
}

#[test]
fn sound_settings_pass_however_they_were_saved_and_beside_a_fault() {
    let sound = "port = 0\nadmin_port = 0\n[interest]\nprioritization = 'distance'\n[travel]
        min_protocol = 0.5\n[grid]\nprivate_url = 'http://127.0.0.1:1'\nservices.map = 'http://127.0.0.1'\n";
    let (world, windows) =
        (world(&regions(256), ""), format!("\u{feff}{}", sound.replace('\n', "\r\n")));
    for form in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()]
    {
        fs::write(world.path("heartland.toml"), form).unwrap();
        assert_findings(&world, &[]);
    }
    for (line, fix) in [
        ("user = “Ann”", "straight quotes"),
        ("; note", "with #"),
        ("user\u{a0}= 'Ann'", "no-break space"),
        ("certificate_file = \"C:\\Users\"", "single quotes"),
        ("user = 'Ann'", "both user and password"),
    ] {
        fs::write(world.path("heartland.toml"), format!("{sound}{line}")).unwrap();
        assert_has(&findings(&world)[0], &["error heartland.toml:10", fix]);
    }
}

#[test]
fn every_fault_of_the_regions_comes_with_its_line_and_fix() {
    let holder = UdpSocket::bind("127.0.0.1:0").unwrap();
    let ini = format!(
        "{}InternalPort = {}\nMaxAgent = 5\nSizeZ = 9\nRegionType = x\nExternalHostName = 127.0.0.1
        [Fen]\nLocation = 1;1\nMaxPrims = many
        [Moor]\nRegionUUID = 00000000-0000-0000-0000-000000000003\nLocation = 1000,1000
        InternalAddress = 192.0.2.99",
        regions(256),
        holder.local_addr().unwrap().port()
    );
    assert_findings(
        &world(&ini, &format!("{ANY_PORTS}default_library = 'gone.xml'")),
        &[
            ["error Regions.ini:14", "add a line such as RegionUUID = "],
            ["error Regions.ini:15", "write it like Location = 1000,1000"],
            ["error Regions.ini:16", "MaxPrims"],
            ["error Regions.ini:19", "overlap at 1000,1000; give one of them another Location"],
            ["error Regions.ini:20", "not an address of this machine"],
            ["error heartland.toml:3", "gone.xml"],
            ["warning Regions.ini:10", "did you mean MaxAgents?"],
            ["warning Regions.ini:9", "in use"],
        ],
    );
}

#[test]
fn addresses_that_would_strand_visitors_are_warnings() {
    let ini = format!("{}ExternalHostName = 127.0.0.1", regions(256));
    assert_findings(
        &world(
            &ini,
            &format!("{ANY_PORTS}public_address = '192.0.2.7'\nproxy_address = '10.0.0.1'"),
        ),
        &[
            ["warning heartland.toml:4", "public_url"],
            ["warning Regions.ini:1", "fixed InternalPort"],
            ["warning Regions.ini:9", "its ExternalHostName is loopback"],
        ],
    );
}

#[test]
fn a_check_changes_nothing_and_sees_what_is_stored() {
    let absent = World::default();
    assert_has(&absent.run(&["check"]).unwrap(), &["no world here yet", "0 errors and 1 warning"]);
    assert!(!absent.path("").exists());

    let world = world(&regions(256), ANY_PORTS);
    let server = world.serve().unwrap();
    let login = server.shown("Grid address").unwrap();
    let port = login.trim_end_matches('/').rsplit(':').next().unwrap();
    fs::write(world.path("heartland.toml"), format!("port = {port}\nadmin_port = 0")).unwrap();
    assert_findings(&world, &[]);
    assert!(server.stop("TERM").success());

    fs::write(world.path("heartland.toml"), ANY_PORTS).unwrap();
    fs::write(world.path("Regions/Regions.ini"), regions(512)).unwrap();
    let assets = rusqlite::Connection::open(world.path("databases/assets.db")).unwrap();
    assets.pragma_update(None, "user_version", 99).unwrap();
    drop(assets);
    let before = contents(&world.path(""));
    assert_findings(
        &world,
        &[["error assets.db", "newer Heartland"], ["error Regions.ini:4", "256 m across"]],
    );
    assert_refused(world.run(&["check"]), &["2 errors and 0 warnings"]);
    assert!(before == contents(&world.path("")));
}

#[test]
fn a_flag_wins_over_a_port_in_the_settings() {
    use heartland::host::{config::Config, data_folder::DataFolder};
    let world = world(&regions(256), "port = 9100\nadmin_port = 9190");
    let config = Config::load(DataFolder::open(world.path("")).unwrap(), None, 7).unwrap();
    assert_eq!((config.port, config.admin_port), (9100, 7));
}
