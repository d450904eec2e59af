//! Vehicles, and those who sit on them.

use super::*;

fn boarded(plan: Plan) -> Dock {
    let mut dock = Dock::of(plan);
    assert_eq!(crate::sitting::sit_on(&mut dock.world, dock.mover, CRATE, Vec3::Z * 0.5), None);
    dock.world.run(2.0);
    dock
}

fn is_seated_in(dock: &mut Dock, region: usize) -> bool {
    let agent = dock.world[dock.mover].agent;
    dock.world.region_at(region).scene.perch(agent).is_some()
}

#[test]
fn a_rider_crosses_with_the_vehicle_within_half_a_second_and_sees_no_kill() {
    let mut dock = boarded(two_regions());
    dock.shove();
    let line = dock.line.clone();
    dock.world.until("the vehicle to be sent", |_| !line.shipments.lock().is_empty());
    dock.world.run(0.4);
    assert!(is_seated_in(&mut dock, 1));
    assert_eq!((census(&mut dock.world), dock.alerts()), ([0, 1], vec![]));
    assert!(found(&mut dock.world, 1).unwrap().root().velocity.x > 2.0);

    dock.world.run(3.0);
    let viewer = &dock.world[dock.mover];
    assert_eq!(viewer.find(CRATE).unwrap().0, dock.world.config.regions[1].handle);
    assert!(viewer.regions().all(|region| region.picture.kills.is_empty()));
}

#[test]
fn one_refused_rider_keeps_the_vehicle_here() {
    let mut dock = boarded(two_regions());
    let other = dock.world.enter("Test Three", 248.0, 98.0);
    assert_eq!(crate::sitting::sit_on(&mut dock.world, other, CRATE, Vec3::Z * 0.5), None);
    let banned = dock.world[other].agent;
    ban(&mut dock.world, banned);
    dock.shove();
    dock.world.run(2.0);
    dock.assert_told("banned");
    assert_eq!((census(&mut dock.world), dock.calls()), ([1, 0], 0));
    assert!(is_seated_in(&mut dock, 0));
}

#[test]
fn a_vehicle_waits_a_little_for_a_rider_who_never_comes_and_is_stood_up() {
    let mut dock = boarded(two_regions());
    dock.world[dock.mover].ignores.push("CrossedRegion");
    dock.shove();
    dock.world.run(2.5);
    assert!(found(&mut dock.world, 1).unwrap().position().x < 1.0);
    dock.world.run(3.0);
    assert!(found(&mut dock.world, 1).unwrap().position().x > 2.0);

    dock.world.run(15.0);
    assert_eq!(census(&mut dock.world), [0, 1]);
    let agent = dock.world[dock.mover].agent;
    assert!(dock.world.region().scene.presences.avatar(agent).unwrap().seat().is_none());
}
