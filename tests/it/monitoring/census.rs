//! The census behind the dashboard's map and its top consumers.

use crate::harness::{GROUND, Plan, World};
use crate::scenery::hut;
use glam::vec3;
use heartland::viewer::census::Census;
use region_format::PrimFlags;
use std::sync::Arc;

fn read(world: &World) -> Option<Arc<Census>> {
    world.control(0).local.census.read()
}

#[test]
fn it_is_taken_only_while_somebody_reads_it() {
    let mut world = Plan::alpha(256).start();
    assert!(read(&world).is_none());
    world.run(2.0);
    assert!(world.awake(0).is_none(), "reading woke the region");

    world.enter("Test One", 100.0, 120.0);
    world.run(7.0);
    assert!(read(&world).is_none());
    world.run(1.5);
    let census = read(&world).unwrap();
    let [avatar] = &census.avatars[..] else { panic!("{census:?}") };
    assert_eq!((&*avatar.name, avatar.position[0].round()), ("Test One", 100.0));
    assert!(avatar.ms_per_second > 0.0);
}

#[test]
fn it_lists_the_object_that_moves_and_forgets_those_who_leave() {
    let mut falling = hut(1, vec3(50.0, 50.0, GROUND + 2000.0), 1.0);
    Arc::make_mut(&mut falling).root_mut().flags.insert(PrimFlags::PHYSICS);
    let (id, still) = (falling.root().id, hut(11, vec3(9.0, 9.0, GROUND), 1.0));
    let mut world = Plan::alpha(256).content(|it| it.objects = vec![falling, still]).start();
    let [one, two] = ["Test One", "Test Two"].map(|name| world.enter(name, 100.0, 100.0));
    world.until("a census", |world| read(world).is_some());
    let census = read(&world).unwrap();
    assert_eq!(census.objects.iter().map(|it| it.id).collect::<Vec<_>>(), [id]);
    assert!(census.objects[0].ms_per_second > 0.0 && census.avatars.len() == 2);

    world[one].log_out();
    world.until("one avatar", |world| read(world).unwrap().avatars.len() == 1);
    assert_eq!(read(&world).unwrap().avatars[0].id, world[two].agent);
}
