//! Commands for regions whose sections have been renamed, replaced or deleted by hand.

use super::commands::{assert_refused, list, region};
use super::three_regions;
use crate::binary::World;
use region_format::RegionId;
use std::fs;

fn edit(world: &World, change: impl FnOnce(String) -> String) {
    let file = world.path("Regions/Regions.ini");
    fs::write(&file, change(fs::read_to_string(&file).unwrap())).unwrap();
}

#[test]
fn a_name_passes_to_a_new_region_only_once_the_old_one_has_stopped() {
    let world = World::with_regions(&three_regions());
    let _server = world.serve().unwrap();
    edit(&world, |text| text.replace("[Far]", "[Old]"));
    assert_refused(&world, "add Far", "still runs as");
    assert_eq!(world.path("Regions").read_dir().unwrap().count(), 1);
    region(&world, "stop Far").unwrap();
    region(&world, "add Far").unwrap();
    assert_eq!(list(&world)[2..], ["Far 1003 asleep", "Old 1020 stopped"]);
    region(&world, "remove Far").unwrap();
    assert_eq!(list(&world)[2..], ["Old 1020 stopped"]);
}

#[test]
fn with_names_swapped_no_region_that_runs_loses_its_section() {
    let world = World::with_regions(&three_regions());
    let _server = world.serve().unwrap();
    edit(&world, |text| text.replace("[Far]", "[]").replace("East", "Far").replace("[]", "[East]"));
    assert_refused(&world, "remove Far", "another RegionUUID");
    assert_refused(&world, "restart Far", "still runs as");
    assert_eq!(list(&world)[1..], ["East 1001 asleep", "Far 1020 asleep"]);
    for command in ["stop Far", "stop East", "start Far", "start East"] {
        region(&world, command).unwrap();
    }
    assert_eq!(list(&world)[1..], ["Far 1001 asleep", "East 1020 asleep"]);
}

#[test]
fn a_region_that_no_file_describes_can_be_removed_or_replaced() {
    let world = World::with_regions(&three_regions());
    let server = world.serve().unwrap();
    let [old, new] = [2, 7].map(RegionId::from_u128);
    region(&world, "stop East").unwrap();
    edit(&world, |text| {
        text.split("[Far]").next().unwrap().replace(&old.to_string(), &new.to_string())
    });
    let removed = region(&world, "remove Far").unwrap();
    assert!(removed.contains("content stays") && !removed.contains("bring it back"), "{removed}");
    region(&world, "start East").unwrap();
    assert_eq!(list(&world), ["West 1000 asleep", "East 1001 asleep"]);
    assert_eq!(server.status().regions[1].id, new);
}
