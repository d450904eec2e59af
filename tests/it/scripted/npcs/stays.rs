//! How long NPCs stay, and where.

use super::*;
use heartland::host::status::RegionState;

#[test]
fn npcs_let_their_region_sleep_and_wake_with_it_but_do_not_outlast_a_restart() {
    let (mut world, one) = start();
    store_hat(&world, &COUNTER.replace("llOwnerSay(", "llSay(0, "));
    let [stander, sitter] = [OPENSIM_CARD, ""].map(|card| make(&mut world, one, card));
    let seat = r#"default {
        state_entry() { llSitTarget(<0, 0, 1>, ZERO_ROTATION); }
        changed(integer what) { llSetObjectDesc(llGetObjectDesc() + "x"); }
    }"#;
    let seat = build(&mut world, one, &[seat]);
    order(
        &mut world,
        one,
        sitter,
        &format!(r#"osNpcSit(npc, "{seat}", 0); osNpcPlayAnimation(npc, "clap");"#),
    );
    assert_eq!(say(&mut world, one, 5, "x"), ["1"]);
    world.run(1.0);
    let places = [stander, sitter].map(|npc| body(&mut world, npc).position());
    world[one].log_out();
    let tick = std::mem::replace(&mut world.tick_length, std::time::Duration::from_millis(250));
    world.until("sleep", |world| world.control(0).status.load().state == RegionState::Asleep);
    world.tick_length = tick;

    let one = world.enter("Test One", 100.0, 100.0);
    world.run(1.0);
    for (npc, place) in [stander, sitter].into_iter().zip(places) {
        assert!(body(&mut world, npc).position().distance(place) < 0.05);
    }
    assert_eq!(world[one].picture.find(sitter).unwrap().animations.len(), 2);
    assert_eq!(world.region().scene.perch(sitter).unwrap().0, seat);
    assert_eq!(prim(&mut world, seat).description, "x");
    assert_eq!(say(&mut world, one, 5, "x"), ["2"]);

    let mut world = world.restart();
    assert_eq!(npcs(&mut world), []);
    assert!(world.on_disk().objects.iter().all(|it| it.root().name != "Hat"));
}

#[test]
fn only_those_who_run_the_estate_can_throw_one_out() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    for method in ["kickestate", "teleporthomeuser"] {
        let npc = make(&mut world, one, "").to_string();
        for (who, left) in [(two, 1), (one, 0)] {
            crate::estates::ask(&mut world, who, method, &[&npc, &npc]);
            assert_eq!(npcs(&mut world).len(), left);
        }
    }
}

#[test]
fn a_closed_parcel_is_open_to_the_npcs_of_those_whom_it_admits() {
    let (mut world, one) = start_with(Plan::alpha(256));
    let two = world.enter("Test Two", 100.0, 103.0);
    let [owners, _] = [one, two].map(|maker| make(&mut world, maker, ""));
    let mut parcels = world.region().scene.land().parcels().to_vec();
    parcels[0].flags |= ParcelFlags::USE_ACCESS_LIST;
    world.region().scene.set_parcels(parcels);
    world.run(0.5);
    assert_eq!(npcs(&mut world), [owners]);
}

#[test]
fn it_stays_behind_when_its_seat_crosses_a_border_and_never_walks_over_one() {
    let (mut world, one) = start_with(Plan::alpha(256).region("Beta", [1001, 1000], 256));
    let npc = make(&mut world, one, "");
    let seat = doing(&format!(
        r#"llSitTarget(<0, 0, 1>, ZERO_ROTATION); osNpcSit("{npc}", llGetKey(), 0);"#
    ));
    let seat = Prim { position: SPOT.with_x(252.0), ..boxed(&world, world[one].agent, &[&seat]) };
    let seat = put(&mut world, Object::new(seat));
    let scene = &mut world.region().scene;
    assert!(scene.perch(npc).is_some());
    let shove = |object: &mut Object| {
        let root = object.root_mut();
        (root.flags, root.velocity) = (PrimFlags::PHYSICS, Vec3::X * 10.0);
    };
    scene.edit_object(scene.objects().slot_of_id(seat).unwrap(), shove).unwrap();
    world.run(3.0);
    assert!(world.region_at(1).scene.objects().find(seat).is_some());
    order(&mut world, one, npc, "osNpcMoveTo(npc, <300, 104, 0>);");
    world.run(3.0);
    let at = body(&mut world, npc).position();
    assert!(at.truncate().distance(glam::vec2(255.5, 104.0)) < 0.3, "{at}");
}
