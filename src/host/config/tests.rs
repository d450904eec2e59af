//! Loads whole data folders, as the commands do.

use super::*;
use crate::settings::Host;
use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use region_format::{RegionHandle, RegionId};
use std::net::Ipv4Addr;
use std::path::Path;

const FARM: &str = "[Old Farm]
RegionUUID = 00000000-0000-0000-0000-00000000000a
Location = 1000,2000
SizeX = 512
SizeY = 512
InternalAddress = 0.0.0.0
InternalPort = 9001
ExternalHostName = 192.0.2.7
MaxAgents = 40
DefaultLanding = <10.5, 900, 30>
MaxPrims = 15000
";

fn load(files: &[(&str, &[u8])]) -> Result<Config> {
    let root = tempfile::tempdir().unwrap();
    let folder = DataFolder::open(root.path()).unwrap();
    for (name, bytes) in files {
        std::fs::write(root.path().join(name), bytes).unwrap();
    }
    Config::load(folder, 9000, 9090)
}

fn regions(bytes: impl AsRef<[u8]>) -> Result<Vec<RegionConfig>> {
    Ok(load(&[("Regions/a.ini", bytes.as_ref())])?.regions)
}

fn with_settings(text: &str) -> Result<Config> {
    load(&[("heartland.toml", text.as_bytes())])
}

fn region(name: &str, id: u128, location: &str, more: &str) -> String {
    format!("[{name}]\nRegionUUID = {}\nLocation = {location}\n{more}\n", RegionId::from_u128(id))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, words: &[&str]) {
    let message = format!("{:#}", result.unwrap_err());
    for word in words {
        assert!(message.contains(word), "{word:?} is not in {message:?}");
    }
}

#[test]
fn every_key_of_a_region_is_read() {
    let expected = RegionConfig {
        id: RegionId::from_u128(10),
        name: "Old Farm".to_owned(),
        handle: RegionHandle::from_metres(256_000, 512_000),
        size: 512.try_into().unwrap(),
        bind: "0.0.0.0:9001".parse().unwrap(),
        external_host: Ipv4Addr::new(192, 0, 2, 7),
        max_agents: 40,
        max_prims: Some(15_000),
        default_landing: Some(Vec3::new(10.5, 507.0, 30.0)),
    };
    assert_eq!(regions(FARM).unwrap(), [expected]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_or_typed() {
    let values = |open: &str, close: &str| {
        let line = |line: &str| match line.split_once(" = ") {
            Some((key, value)) => format!("\t{}={open}{value}{close}\n\n", key.to_lowercase()),
            None => format!("  ; a = \"\n# note\n{line} ; note\n"),
        };
        FARM.lines().map(line).collect::<String>().into_bytes()
    };
    let marked = format!("\u{feff}{}", FARM.replace('\n', "\r\n"));
    let forms = [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
        FARM.replace('\n', "\r").into_bytes(),
        [b"; caf\xe9\n", FARM.as_bytes()].concat(),
        format!("{FARM}SizeX = 512\nMaxAgents =\nRegionType = 'Tis").into_bytes(),
        values("", " ; note"),
        values(" \"", "\" ; note"),
        values("", " # note"),
        values("'", "'"),
        values("“", "”"),
    ];
    for form in forms {
        assert_eq!(regions(&form).unwrap(), regions(FARM).unwrap(), "{}", form.escape_ascii());
    }
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    for (from, to, line, cause) in [
        ("[Old Farm]", "[Old Farm", 1, "no closing ]"),
        ("[Old Farm]", "[ ]", 1, "name is empty"),
        ("[Old Farm]", "", 2, "must come before"),
        ("RegionUUID", "RegionID", 1, "has no RegionUUID"),
        ("00a\n", "000\n", 2, "other than zero"),
        ("Location =", "Location:", 3, "Key = value"),
        ("1000,2000", "\"1000,2000", 3, "no closing quote"),
        ("1000,2000", "1000.2000", 3, "two whole numbers"),
        ("1000,2000", "1000,16777215", 3, "grid ends"),
        ("SizeX = 512", "SizeX = 500", 4, "multiple of 256"),
        ("SizeY = 512", "", 1, "\"Old Farm\" is 512 by 256"),
        ("9001", "90010", 7, "port from 0 to 65535"),
        ("192.0.2.7", "192.0.2", 8, "expected an IPv4 address"),
        ("192.0.2.7", "http://localhost:9000", 8, "without http://"),
        ("192.0.2.7", "0.0.0.0", 8, "cannot connect"),
        ("10.5", "NaN", 10, "expected a point"),
        ("MaxPrims", "maxagents", 11, "another value, on line 9"),
    ] {
        assert_refused(regions(FARM.replace(from, to)), &[&format!("a.ini, line {line}:"), cause]);
    }
    assert_refused(regions(b"[Caf\xe9]"), &["save the file as UTF-8"]);
    assert_refused(regions("; nothing"), &["[Region name]"]);
    assert_refused(load(&[("Regions/old.xml", b"")]), &["old.xml", "not supported"]);
}

#[test]
fn a_clash_names_both_regions() {
    for (second, cause) in [
        (region("Mill", 1, "1001,2001", ""), "overlap at 1001,2001"),
        (region("Mill", 1, "999,1999", "SizeX=1024\nSizeY=1024"), "overlap at 1000,2000"),
        (region("Mill", 10, "1,1", ""), "same RegionUUID"),
        (region("old farm", 1, "1,1", ""), "same name"),
        (region("Mill", 1, "1,1", "InternalPort = 9001"), "same InternalPort"),
    ] {
        assert_refused(regions(FARM.to_owned() + &second), &["Old Farm", "line 12", cause]);
    }
}

#[test]
fn neighbours_come_in_the_order_of_files_then_sections() {
    let first = region("Z", 1, "1002,2000", "") + &region("Y", 2, "1000,2002", "");
    let files: [(&str, &[u8]); 4] = [
        ("Regions/B.INI", FARM.as_bytes()),
        ("Regions/a.ini", first.as_bytes()),
        ("Regions/._a.ini", b"\0\x05"),
        ("Regions/Regions.ini.example", FARM.as_bytes()),
    ];
    let names: Vec<_> = load(&files).unwrap().regions.into_iter().map(|one| one.name).collect();
    assert_eq!(names, ["Z", "Y", "Old Farm"]);
}

#[test]
fn a_new_world_has_one_lasting_region_on_loopback() {
    let root = tempfile::tempdir().unwrap();
    let start = || Config::load(DataFolder::open(root.path()).unwrap(), 9000, 9090).unwrap();
    let config = start();
    let [region] = &config.regions[..] else { panic!("{:?}", config.regions) };
    assert_eq!((region.name.as_str(), region.max_agents), ("Heartland", 1000));
    assert_eq!(region.bind.to_string(), "127.0.0.1:0");
    assert_eq!(config.http_bind().to_string(), "127.0.0.1:9000");
    assert_eq!(start().regions, config.regions);
}

#[test]
fn a_public_address_opens_the_port_and_the_regions() {
    let config = with_settings("\u{feff}public_address = '192.0.2.7'\r\n").unwrap();
    assert_eq!(config.http_bind().to_string(), "0.0.0.0:9000");
    assert_eq!(config.login_uri(9000), "http://192.0.2.7:9000/");
    assert_eq!(config.regions[0].bind.to_string(), "0.0.0.0:0");
    assert_eq!(config.regions[0].external_host, Ipv4Addr::new(192, 0, 2, 7));
}

#[test]
fn host_names_and_systemip_become_addresses_of_this_machine() {
    let local = Host::resolve("localhost").unwrap();
    assert_eq!((local.name.as_str(), local.ip), ("localhost", Ipv4Addr::LOCALHOST));
    let own = Host::resolve("SystemIP").unwrap();
    assert!(if_addrs::get_if_addrs().unwrap().iter().any(|one| one.ip() == own.ip));
}

#[test]
fn settings_are_read_and_checked() {
    let config = with_settings("frames_per_second = 45\nsay_distance = 7.5").unwrap();
    let expected = Settings { frames_per_second: 45, say_distance: 7.5, ..Settings::default() };
    assert_eq!(config.settings, expected);
    for (text, cause) in [
        ("frame_rate = 45", "did you mean frames_per_second?"),
        ("frames_per_second = 10", "from 11 to 90"),
        ("frames_per_second = 22.5", "whole number"),
        ("say_distance = nan", "from 1 to 8192"),
        ("grid_name = ''", "name is empty"),
        ("public_address = 'localhost:9000'", "without http:// or a port"),
    ] {
        assert_refused(with_settings(&format!("\n{text}")), &["heartland.toml", "line 2", cause]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_or_refused_by_line(text in r#"([\[\]=;#"'“” \naé]|\[a\]\n){0,30}"#) {
        if let Err(error) = ini::parse(Path::new("a.ini"), &text) {
            prop_assert!(error.to_string().starts_with("a.ini, line "));
        }
    }
}
