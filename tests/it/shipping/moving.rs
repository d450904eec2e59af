//! The ways in which an object gets over a border.

use super::*;

#[test]
fn an_edited_linkset_crosses_whole() {
    let mut dock = Dock::new();
    dock.change(|object| {
        let child = Prim::new_box(LocalId(900), object.root().owner, Vec3::Y * 2.0, Vec3::ONE);
        *object = Object::linked(object.root().clone(), vec![child]);
        object.unknown.push(UnknownElement { name: "Odd".into(), xml: "<Odd/>".into() });
        let root = object.root_mut();
        (root.rotation, root.angular_velocity) = (Quat::from_rotation_z(1.0), Vec3::Z);
        root.inventory.push(TaskItem { name: "Key".into(), ..TaskItem::default() });
    });
    let mut expected = Object::clone(&found(&mut dock.world, 0).unwrap());
    dock.move_to(BEYOND);

    assert_eq!((census(&mut dock.world), dock.calls(), dock.alerts()), ([0, 1], 1, vec![]));
    let arrived = found(&mut dock.world, 1).unwrap();
    assert_ne!(arrived.prims()[1].local_id, LocalId(900));
    expected.root_mut().position.x = 4.0;
    for (prim, there) in expected.prims_mut().iter_mut().zip(arrived.prims()) {
        prim.local_id = there.local_id;
    }
    assert_eq!(*arrived, expected);
    assert_eq!(census(&mut dock.world.crash()), [0, 1]);
}

#[test]
fn a_ball_rolls_over_and_keeps_its_speed_and_spin() {
    let mut dock = Dock::new();
    dock.change(|object| {
        let root = object.root_mut();
        (root.shape, root.angular_velocity) = (PrimShape::SPHERE, Vec3::Y * 20.0);
    });
    dock.shove();
    let line = dock.line.clone();
    dock.world.until("the ball to be sent", |_| !line.shipments.lock().is_empty());
    dock.world.run(0.25);

    assert_eq!(census(&mut dock.world), [0, 1]);
    let ball = found(&mut dock.world, 1).unwrap().root().clone();
    assert!(ball.position.x > 1.0 && ball.velocity.x > 7.0, "{ball:?}");
    assert!(ball.angular_velocity.y > 14.0, "{ball:?}");
}

#[test]
fn a_body_crosses_on_every_side_between_regions_of_different_sizes() {
    // Beta's cell, the way there, and where in it the crate comes in.
    for (cell, way, entry) in [
        ([1001, 999], Vec3::X, [0.0, 384.0]),
        ([998, 1000], Vec3::NEG_X, [512.0, 128.0]),
        ([999, 1001], Vec3::Y, [384.0, 0.0]),
        ([1000, 998], Vec3::NEG_Y, [128.0, 512.0]),
    ] {
        let mut dock = Dock::of(Plan::alpha(256).region("Beta", cell, 512));
        dock.change(|object| {
            let root = object.root_mut();
            root.position = vec3(128.0, 128.0, 100.0) + way * 127.0;
            (root.flags, root.velocity) = (PrimFlags::PHYSICS, way * 5.0);
        });
        dock.world.run(0.7);
        assert_eq!(census(&mut dock.world), [0, 1], "{way}");
        let root = found(&mut dock.world, 1).unwrap().root().clone();
        assert!(root.position.truncate().distance(entry.into()) < 3.0, "{}", root.position);
        assert!(root.velocity.with_z(0.0).abs_diff_eq(way * 5.0, 0.01), "{}", root.velocity);
    }
}

#[test]
fn a_drag_takes_it_over_whether_it_is_physical_or_not() {
    for flags in [PrimFlags::empty(), PrimFlags::PHYSICS] {
        let mut dock = Dock::new();
        dock.change(|object| object.root_mut().flags = flags);
        (0..15).for_each(|_| dock.drag_to(BEYOND + Vec3::Z));
        assert_eq!((census(&mut dock.world), dock.calls(), dock.alerts()), ([0, 1], 1, vec![]));
    }
}

#[test]
fn a_copy_that_lands_next_door_is_made_there() {
    let mut dock = Dock::new();
    let object_data = vec![object_duplicate::ObjectData { object_local_id: dock.local_id() }];
    let mut request = ObjectDuplicate { object_data, ..Default::default() };
    let viewer = &mut dock.world[dock.mover];
    (request.agent_data.agent_id, request.agent_data.session_id) = (viewer.agent, viewer.session);
    request.shared_data.offset = BEYOND - START;
    viewer.send(&request);
    dock.world.run(0.4);

    assert_eq!(census(&mut dock.world), [1, 1]);
    assert_eq!(found(&mut dock.world, 0).unwrap().position(), START);
    let table = dock.world.region_at(1).scene.objects().table();
    assert_eq!(table.iter().next().unwrap().1.position(), START.with_x(4.0));
}

#[test]
fn nothing_leaves_without_a_neighbour_or_with_transfers_disabled() {
    let mut disabled = two_regions();
    disabled.settings.travel.disable_object_transfer = true;
    for plan in [disabled, Plan::alpha(256).region("Beta", [1000, 1001], 256)] {
        let mut dock = Dock::of(plan);
        dock.move_to(BEYOND);
        dock.assert_told("outside the region");
        dock.shove();
        dock.world.run(2.0);
        assert_eq!((census(&mut dock.world), dock.calls()), ([1, 0], 0));
        assert!(found(&mut dock.world, 0).unwrap().position().x > 255.0);
    }
}
