//! What is on disk, and when.

use crate::harness::{Plan, World};
use crate::scenery::{hut, village};
use glam::Vec3;
use heartland::protocol::messages::AlertMessage;
use region_format::{LocalId, RegionStore};
use std::path::PathBuf;

fn folder(world: &World) -> PathBuf {
    world.config.folder.region_dir(world.config.regions[0].id)
}

fn snapshot_numbers(world: &World) -> Vec<u32> {
    let snapshots = RegionStore::open(folder(world)).unwrap().snapshots().unwrap();
    snapshots.into_iter().map(|(generation, _)| generation.0).collect()
}

fn raise_water(world: &mut World) {
    let scene = &mut world.region().scene;
    let mut settings = scene.settings().clone();
    settings.water_height += 1.0;
    scene.set_settings(settings);
}

#[test]
fn every_kind_of_change_is_in_the_journal_within_a_fifth_of_a_second() {
    let mut world = Plan::alpha(256).content(village).start();
    raise_water(&mut world);
    let scene = &mut world.region().scene;
    let mut parcels = scene.land().parcels().to_vec();
    parcels[0].name = "Renamed".into();
    scene.set_parcels(parcels);
    let [first, second] = [1, 4].map(|id| scene.objects().slot_of(LocalId(id)).unwrap());
    // These two swap slots, and a third comes.
    let (early, late) = (scene.remove_object(first).unwrap(), scene.remove_object(second).unwrap());
    scene.add_object(early);
    scene.add_object(late);
    scene.add_object(hut(9000, Vec3::splat(50.0), 2.0));
    scene.remove_object(scene.objects().slot_of(LocalId(7)).unwrap());
    world.run(0.2);

    let mut both = [world.on_disk(), world.region().scene.view().to_content()];
    both.iter_mut().for_each(|content| content.objects.sort_by_key(|object| object.id()));
    let ids = |index: usize| both[index].objects.iter().map(|it| it.id()).collect::<Vec<_>>();
    assert_eq!(ids(0), ids(1));
    assert_eq!(
        (both[0].settings.water_height, both[0].parcels[0].name.as_str()),
        (21.0, "Renamed")
    );
    assert_eq!(snapshot_numbers(&world), [1]);
}

#[test]
fn snapshots_follow_the_minimum_and_maximum_times_and_a_set_number_is_kept() {
    let mut plan = Plan::alpha(256);
    (plan.settings.snapshot_min_seconds, plan.settings.snapshot_max_seconds) = (3.0, 10.0);
    plan.settings.snapshots_kept = 2;
    let mut world = plan.start();
    world.enter("Test One", 9.0, 9.0);
    raise_water(&mut world);
    world.run(2.5);
    assert_eq!(snapshot_numbers(&world), [1]);
    world.run(15.0);
    assert_eq!(snapshot_numbers(&world), [1, 2]);
    for second in 1..=11 {
        raise_water(&mut world);
        world.run(1.0);
        assert!(second > 9 || snapshot_numbers(&world) == [1, 2]);
    }
    assert_eq!(snapshot_numbers(&world), [2, 3]);
    assert_eq!(world.on_disk().settings.water_height, 32.0);
}

#[test]
fn while_the_disk_fails_the_last_state_stays_and_health_says_so() {
    let mut world = World::default();
    let one = world.enter("Test One", 9.0, 9.0);
    let obstacle = folder(&world).join("unfinished-journal.tmp");
    std::fs::create_dir(&obstacle).unwrap();
    raise_water(&mut world);
    let (done, durable) = crossbeam::channel::bounded(1);
    world.region().when_durable(move |_| done.send(()).unwrap());
    world.run(3.0);
    assert!(world.control(0).status.load().trouble.as_ref().unwrap().contains("journal"));
    assert_eq!(world[one].all::<AlertMessage>().len(), 1);
    assert!(durable.is_empty() && world.on_disk().settings.water_height == 20.0);

    std::fs::remove_dir(&obstacle).unwrap();
    world.run(2.0);
    assert_eq!(world.control(0).status.load().trouble, None);
    assert!(!durable.is_empty() && world.on_disk().settings.water_height == 21.0);
}

#[test]
fn a_damaged_snapshot_falls_back_with_nothing_lost() {
    let mut world = Plan::alpha(256).content(village).start();
    raise_water(&mut world);
    world.stop();
    let newest = folder(&world).join("0000000002.snapshot");
    let mut bytes = std::fs::read(&newest).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::remove_file(&newest).unwrap();
    std::fs::write(&newest, bytes).unwrap();
    let mut world = world.restart();
    let scene = &world.region().scene;
    assert_eq!((scene.settings().water_height, scene.objects().prim_count()), (21.0, 768));
    assert!(newest.with_added_extension("damaged").exists());
}
