//! Scenario files, good and bad.

use super::*;

const GOOD: &str = r#"duration_seconds = 5
[[regions]]
name = "Town"
copies = 10
size = 512
location = [1000, 1000]
[[groups]]
bots = 12
region = "town"
behaviours = { walk = 2, fly = 0 }
[thresholds]
lag_p99_ms = { at_most = 100 }
"#;

#[test]
fn a_group_is_dealt_out_over_copies_that_lie_apart() {
    let scenario = Scenario::parse(GOOD).unwrap();
    let regions: Vec<_> = scenario.each_bot().map(|(_, region)| region).collect();
    assert_eq!((regions.len(), &regions[10]), (12, &regions[0]));
    assert_eq!((&regions[9].name[..], regions[9].location), ("Town9", Some([1006, 1006])));
    assert_eq!(scenario.groups[0].behaviours.0, [(Behaviour::Walk, 2)]);
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, format!("\u{feff}{}", GOOD.replace('\n', "\r\n"))).unwrap();
    let scenario = Scenario::load(&path).unwrap();
    assert_eq!((&scenario.name[..], scenario.bots()), ("mine", 12));
    assert_eq!(scenario.thresholds[&Figure::LagP99Ms], Limit::AtMost(100.0));
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    for (right, wrong, line, cause) in [
        ("copies", "copys", 4, "unknown field"),
        ("size = 512", "size = 500", 5, "multiple of 256"),
        ("bots = 12", "bots = 0", 8, "from 1 to 10000"),
        ("bots = 12", "reach = nan\nbots = 1", 8, "from 0 to 4096"),
        ("\"town\"", "\"Village\"", 9, "no region is named"),
        ("walk", "wlak", 10, "unknown variant"),
        ("walk = 2", "walk = 0", 10, "give a behaviour"),
        ("lag_p99_ms", "lag", 12, "unknown variant"),
        ("at_most", "most", 12, "unknown variant"),
        ("[[groups]]", "[[regions]]\nname = \"TOWN3\"\n[[groups]]", 8, "a second region"),
    ] {
        let error = Scenario::parse(&GOOD.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(&format!("line {line}")) && error.contains(cause), "{error}");
    }
}

#[test]
fn shrinking_keeps_every_group() {
    let mut scenario = Scenario::parse(GOOD).unwrap();
    scenario.groups.push(Group { bots: Whole(1), ..scenario.groups[0].clone() });
    scenario.shrink_to(100);
    assert_eq!(scenario.bots(), 13);
    scenario.shrink_to(5);
    assert_eq!([0, 1].map(|group| scenario.groups[group].bots.0), [4, 1]);
}

#[test]
fn every_scenario_in_the_repository_loads() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../perf")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "toml"));
    let scenarios: Vec<_> = paths.map(|path| Scenario::load(&path).unwrap()).collect();
    assert!(scenarios.len() > 1);
}
