use super::*;
use crate::travel::pair;
use heartland::services::FolderType;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, FRAC_PI_6};

const FLOAT: &str = "llSetBuoyancy(1); llSetStatus(STATUS_PHYSICS, TRUE);";

/// A weightless body aloft, half a second after it was told to do this.
fn floating(statements: &str) -> (World, Guest, PrimId) {
    let (mut world, one) = start();
    let id = placed(
        &mut world,
        one,
        ALOFT - Vec3::Z * 8.0,
        PrimFlags::empty(),
        &told(FLOAT, statements),
    );
    say(&mut world, one, 5, "x");
    (world, one, id)
}

#[test]
fn mass_follows_shape_and_density_and_has_its_centre_between_prims() {
    let mass = |shape| {
        heartland::physics::object_mass(&Object::new(Prim {
            shape,
            scale: Vec3::ONE,
            ..Prim::default()
        }))
    };
    let torus =
        PrimShape { path_curve: PrimShape::PATH_CIRCLE, path_scale_y: 175, ..PrimShape::CYLINDER };
    for (shape, volume) in [
        (PrimShape::CYLINDER, FRAC_PI_4),
        (PrimShape::SPHERE, FRAC_PI_6),
        (PrimShape { profile_hollow: 25_000, path_end: 25_000, ..PrimShape::BOX }, 0.375),
        (PrimShape { path_scale_x: 200, path_scale_y: 200, ..PrimShape::BOX }, 1.0 / 3.0),
        (torus, 0.4626),
    ] {
        assert!((mass(shape) - 10.0 * volume).abs() < 0.01, "{shape:?}");
    }

    let (mut world, one) = start();
    let source = doing(
        "llSetPhysicsMaterial(DENSITY, 0, 0, 0, 3000); show((string)llGetMass()); show((string)llGetMassMKS());
         vector c = llGetCenterOfMass(); show((string)c.x); llSetStatus(STATUS_PHYSICS, TRUE); llSleep(0.1);
         show((string)llRound(100 * llVecDist(llGetCenterOfMass(), llGetPos())));",
    );
    let root = boxed(&world, world[one].agent, &[&source]);
    let child = Prim::new_box(LocalId(2), root.owner, Vec3::X * 2.0, Vec3::ONE);
    put(&mut world, Object::linked(root, vec![child]));
    world.run(0.5);
    assert_eq!(heard(&mut world, one), ["40.000000", "4000.000000", "102.500000", "50"]);
}

#[test]
fn impulses_and_forces_go_by_the_mass_that_scripts_are_told() {
    let (mut world, _, id) = floating("llApplyImpulse(<0, 2, 0> * llGetMass(), FALSE);");
    assert_near(motion(&mut world, id).velocity, Vec3::Y * 2.0, 0.001);

    let (mut world, one, id) = floating(
        "llOwnerSay((string)llRound(llVecMag(llGetAccel()))); llSetForce(<1, 0, 0> * llGetMass(), FALSE);",
    );
    let before = motion(&mut world, id).velocity;
    world.run(2.0);
    assert_near(motion(&mut world, id).velocity - before, Vec3::X * 2.0, 0.05);
    assert_eq!(say(&mut world, one, 5, "x"), ["1"]);

    let (mut world, _, id) =
        floating("llSetBuoyancy(0); llSetForce(<0, 0, 9.8> * llGetMass(), FALSE);");
    world.run(3.0);
    assert_near(motion(&mut world, id).position, ALOFT - Vec3::Z * 8.0, 0.01);

    // A cube's moment is a sixth of its mass, and its spin fades by 0.4 a second.
    let (mut world, _, id) =
        floating("llApplyRotationalImpulse(<0, 0, 1> * llGetMass() / 6, FALSE);");
    assert_near(motion(&mut world, id).spin, Vec3::Z * 0.83, 0.04);
    let (mut world, _, id) = floating("llSetTorque(<0, 0, 0.4> * llGetMass() / 6, FALSE);");
    world.run(10.0);
    assert_near(motion(&mut world, id).spin, Vec3::Z, 0.05);
}

#[test]
fn velocities_may_be_local_and_are_limited_and_locked_axes_do_not_turn() {
    let (mut world, _, id) = floating(
        "llSetStatus(STATUS_PHYSICS, FALSE); llSetLinkPrimitiveParamsFast(0, [PRIM_ROTATION, llEuler2Rot(<0, 0, PI_BY_TWO>)]);
         llSetStatus(STATUS_PHYSICS, TRUE); llSetVelocity(<1e30, 0, 0>, TRUE);",
    );
    assert_near(motion(&mut world, id).velocity, Vec3::Y * 128.0, 0.01);

    let (mut world, _, id) = floating(
        "llSetStatus(STATUS_ROTATE_X | STATUS_ROTATE_Y, FALSE); llSetAngularVelocity(<1, 1, 1>, FALSE);
         llSetTorque(<5, 5, 0>, FALSE);",
    );
    let BodyState { spin, rotation, .. } = motion(&mut world, id);
    assert!(spin.z > 0.5);
    assert_near(rotation * Vec3::Z, Vec3::Z, 0.001);
}

#[test]
fn a_body_goes_to_its_target_is_told_so_and_falls_when_let_go() {
    let (mut world, one) = start();
    let source = format!(
        r#"integer missed; default {{
            state_entry() {{ llMoveToTarget({0}, 0.5); llTarget({0}, 0.5); llListen(5, "", "", ""); }}
            not_at_target() {{ missed++; }}
            at_target(integer n, vector aim, vector at) {{ llTargetRemove(n); llOwnerSay((string)(missed > 15 && missed < 30)); }}
            listen(integer c, string n, key k, string t) {{ llStopMoveToTarget(); }} }}"#,
        literal(ALOFT - Vec3::Z * 2.0)
    );
    let id = placed(&mut world, one, SPOT, PrimFlags::PHYSICS, &source);
    world.run(6.0);
    assert_eq!(heard(&mut world, one), ["1"]);
    assert!(motion(&mut world, id).is_at_rest());
    assert_near(motion(&mut world, id).position, ALOFT - Vec3::Z * 2.0, 0.01);
    say(&mut world, one, 5, "x");
    assert!(motion(&mut world, id).velocity.z < -3.0);
}

#[test]
fn hover_holds_a_height_ground_repel_only_lifts_and_look_at_turns() {
    let (mut world, one) = start();
    let mut body = |x: f32, statements| {
        placed(&mut world, one, ALOFT.with_x(x), PrimFlags::PHYSICS, &doing(statements))
    };
    let hovering =
        body(105.0, "llSetHoverHeight(3, FALSE, 0.3); llLookAt(llGetPos() + <0, 9, 0>, 0.5, 1);");
    let stopped = body(110.0, "llSetHoverHeight(3, FALSE, 0.3); llStopHover();");
    let repelled = body(115.0, "llGroundRepel(2, FALSE, 0.1);");
    assert!(motion(&mut world, repelled).acceleration.z < -9.0);
    world.run(10.0);
    for (id, height) in [(hovering, 3.0), (stopped, 0.5), (repelled, 2.0)] {
        assert!((motion(&mut world, id).position.z - GROUND - height).abs() < 0.02, "{height}");
    }
    assert!((motion(&mut world, hovering).rotation * Vec3::Z).y > 0.9);

    let (mut world, _, id) = floating("llRotLookAt(llEuler2Rot(<0, 0, PI_BY_TWO>), 1, 1);");
    world.run(4.0);
    assert!(motion(&mut world, id).rotation.angle_between(Quat::from_rotation_z(FRAC_PI_2)) < 0.01);
}

#[test]
fn goals_and_targets_outlast_a_restart_but_a_copy_has_no_goals() {
    let (mut world, one) = start();
    let source = format!(
        r#"default {{ state_entry() {{ llMoveToTarget({0}, 4); llTarget({0}, 3); llSetStatus(STATUS_DIE_AT_EDGE, TRUE); }}
            at_target(integer n, vector aim, vector at) {{ llTargetRemove(n); llOwnerSay("there"); }} }}"#,
        literal(ALOFT)
    );
    let id = placed(&mut world, one, SPOT, PrimFlags::PHYSICS, &source);
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    world.run(10.0);
    assert!(heard(&mut world, one).contains(&"there".into()));

    let mut copy = Object::clone(&object(&mut world, id));
    (copy.root_mut().id, copy.root_mut().position) = (PrimId::random(), SPOT + Vec3::X * 5.0);
    copy.root_mut().velocity = Vec3::ZERO;
    let copy = put(&mut world, copy);
    world.run(1.0);
    assert_near(motion(&mut world, copy).position, SPOT + Vec3::X * 5.0, 0.1);
    assert!(heartland::scene::motion::Conduct::of(&prim(&mut world, copy)).dies_at_edge);
}

#[test]
fn a_goal_and_a_target_beyond_a_border_are_reached_there() {
    let mut world = pair(false).start();
    let one = world.enter("Test One", 250.0, 100.0);
    let goal = ALOFT.with_x(262.0);
    let source = format!(
        r#"default {{ state_entry() {{ llSetStatus(STATUS_DIE_AT_EDGE, TRUE); llMoveToTarget({0}, 0.5); llTarget({0}, 0.2); }}
            at_target(integer n, vector aim, vector at) {{ llSetObjectDesc((string)aim.x); }} }}"#,
        literal(goal)
    );
    let id = placed(&mut world, one, SPOT.with_x(245.0), PrimFlags::PHYSICS, &source);
    world.run(8.0);
    assert_near(motion_in(&mut world, 1, id).unwrap().position, goal.with_x(6.0), 0.05);
    let objects = world.region_at(1).scene.objects();
    assert_eq!(objects.prim(objects.find(id).unwrap()).unwrap().description, "6.000000");
}

#[test]
fn statuses_end_or_return_a_body_at_the_edge_and_keep_it_in_its_sandbox() {
    let (mut world, one) = start();
    let mut thrown = |y: f32, status: &str| {
        let source =
            format!("{FLOAT} llSetStatus({status}, TRUE); llSetVelocity(<-60, 0, 0>, FALSE);");
        placed(&mut world, one, ALOFT.with_y(y), PrimFlags::empty(), &doing(&source))
    };
    let ids = [
        (90.0, "STATUS_DIE_AT_EDGE"),
        (95.0, "STATUS_RETURN_AT_EDGE"),
        (100.0, "0"),
        (105.0, "STATUS_SANDBOX"),
    ];
    let [dead, returned, plain, boxed_in] = ids.map(|(y, status)| thrown(y, status));
    world.run(4.0);
    assert_eq!([dead, returned].map(|id| motion_in(&mut world, 0, id)), [None, None]);
    assert!(motion(&mut world, plain).position.x < 0.1);
    assert_near(motion(&mut world, boxed_in).position, ALOFT.with_y(105.0) - Vec3::X * 10.0, 0.01);
    assert!(!prim(&mut world, boxed_in).flags.contains(PrimFlags::PHYSICS));
    let (inventory, owner) = (&world.services().inventory, world[one].agent);
    let lost = inventory.system_folder(owner, FolderType(16)).unwrap().id;
    assert_eq!(inventory.contents(owner, lost).unwrap().unwrap().items.len(), 1);
}

#[test]
fn a_blocked_grab_moves_nothing() {
    for (status, moves) in
        [("STATUS_BLOCK_GRAB", false), ("STATUS_BLOCK_GRAB_OBJECT", false), ("0", true)]
    {
        let (mut world, one, id) = floating(&format!("llSetStatus({status}, TRUE);"));
        let agent = world[one].agent;
        world.region().scene.drag(agent, id, Some(ALOFT), None).unwrap();
        world.run(1.5);
        assert_eq!(motion(&mut world, id).position.distance(ALOFT) < 1.0, moves, "{status}");
    }
}

#[test]
fn more_scripts_than_a_frame_checks_are_all_told_of_their_targets() {
    let (mut world, one) = start();
    let deaf = doing("llTarget(llGetPos(), 1);");
    for _ in 0..6 {
        build(&mut world, one, &[deaf.as_str(); 90]);
    }
    let last = r#"default { state_entry() { llTarget(llGetPos(), 1); }
        at_target(integer n, vector aim, vector at) { llTargetRemove(n); llOwnerSay("there"); } }"#;
    build(&mut world, one, &[last]);
    world.run(0.5);
    assert_eq!(heard(&mut world, one), ["there"]);
}

#[test]
fn lamps_and_wheels_leave_a_sleeping_body_alone() {
    let (mut world, one) = start();
    let rules = "llSetLinkPrimitiveParamsFast(2, [PRIM_OMEGA, <0, 1, 0>, 3, 1,
        PRIM_LINK_TARGET, 3, PRIM_POS_LOCAL, <0, 0, 2>,
        PRIM_LINK_TARGET, 1, PRIM_POINT_LIGHT, TRUE, <1, 0, 0>, 1, 5, 1]);";
    let part = |sources: &[&str], position| Prim {
        position,
        flags: PrimFlags::PHYSICS,
        ..boxed(&world, world[one].agent, sources)
    };
    let trim = Prim { physics_shape_type: PhysicsShapeType::None, ..part(&[], Vec3::Z) };
    let car = Object::linked(part(&[&told("", rules)], SPOT), vec![part(&[], Vec3::X), trim]);
    let id = put(&mut world, car);
    world.run(4.0);
    let (before, pose) = (object(&mut world, id), motion(&mut world, id));
    say(&mut world, one, 5, "x");
    let after = object(&mut world, id);
    assert!(before.prims().iter().zip(after.prims()).all(|(old, new)| old != new));
    assert_eq!(motion(&mut world, id), pose);
    let mut resized = Object::clone(&after);
    resized.prims_mut()[1].scale *= 2.0;
    assert!(!heartland::physics::collide_alike(&after, &resized));
}
