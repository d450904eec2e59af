//! Which prims collide and as what, and colliders that come and go.

use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use region_format::{PhysicsShapeType, PrimFlags, PrimPhysics};

/// How high a ray from above meets `prim`, which is put at 50 m, at an offset from its centre.
fn top(prim: &Prim, x: f32, y: f32) -> Option<f32> {
    let mut rig = Rig::new(flat(), 22.0);
    rig.add(Prim { position: Vec3::splat(50.0), ..prim.clone() });
    let hit = rig.world.cast_ray(vec3(50.0 + x, 50.0 + y, 70.0), -Vec3::Z, 40.0, RayFilter::PRIMS);
    hit.map(|hit| ((hit.point.z - 50.0) * 10.0).round() / 10.0)
}

fn shaped(shape: PrimShape) -> Prim {
    Prim { shape, scale: Vec3::splat(4.0), ..Prim::default() }
}

#[test]
fn some_prims_do_not_collide() {
    let solid = shaped(PrimShape::BOX);
    assert_eq!(top(&solid, 0.0, 0.0), Some(2.0));
    let detector = PrimPhysics { volume_detect: true, ..PrimPhysics::default() };
    for prim in [
        Prim { flags: PrimFlags::PHANTOM, ..solid.clone() },
        Prim { physics: Some(Box::new(detector)), ..solid.clone() },
        Prim { physics_shape_type: PhysicsShapeType::None, ..solid },
        shaped(PrimShape { path_curve: PrimShape::PATH_FLEXIBLE, ..PrimShape::BOX }),
        shaped(PrimShape { pcode: PrimShape::PCODE_TREE, ..PrimShape::BOX }),
        shaped(PrimShape { pcode: PrimShape::PCODE_GRASS, ..PrimShape::BOX }),
    ] {
        assert_eq!(top(&prim, 0.0, 0.0), None, "{prim:?}");
    }
}

#[test]
fn shapes_follow_their_parameters() {
    let cube = PrimShape::BOX;
    let wedge = PrimShape { path_scale_x: 200, path_shear_x: 50, ..cube };
    let hollow = PrimShape { profile_hollow: 40_000, ..cube };
    // The viewer's square starts at its south-west corner and runs anticlockwise.
    let south_cut_away = PrimShape { profile_begin: 12_500, ..cube };
    for (shape, [x, y], expected) in [
        (PrimShape::CYLINDER, [0.0, 1.9], Some(2.0)),
        (PrimShape::CYLINDER, [1.6, 1.6], None),
        (PrimShape::SPHERE, [1.2, 0.0], Some(1.6)),
        (wedge, [1.0, 0.5], Some(1.0)),
        (wedge, [-1.5, 0.5], Some(-1.5)),
        (PrimShape { path_end: 25_000, ..cube }, [1.0, 0.5], Some(0.0)),
        (PrimShape { profile_curve: 3, ..cube }, [1.8, 0.0], Some(2.0)),
        (PrimShape { profile_curve: 3, ..cube }, [-1.2, 0.0], None),
        (hollow, [1.5, 0.0], None),
        (hollow, [1.7, 0.0], Some(2.0)),
        (south_cut_away, [0.0, -1.0], None),
        (south_cut_away, [0.0, 1.0], Some(2.0)),
    ] {
        assert_eq!(top(&shaped(shape), x, y), expected, "{shape:?} at {x}, {y}");
    }
    let egg = Prim { scale: vec3(8.0, 2.0, 4.0), ..shaped(PrimShape::SPHERE) };
    assert_eq!([top(&egg, 2.0, 0.0), top(&egg, 0.0, 1.1)], [Some(1.7), None]);
}

#[test]
fn a_hollow_box_in_a_linkset_is_a_doorway() {
    let mut rig = Rig::new(flat(), 22.0);
    let root = block(vec3(104.0, 90.0, GROUND), Vec3::ONE);
    let frame = Prim {
        position: vec3(0.0, 10.0, 1.6),
        rotation: Quat::from_rotation_y(90f32.to_radians()),
        ..shaped(PrimShape { profile_hollow: 35_000, ..PrimShape::BOX })
    };
    rig.world.set_object(1, Arc::new(Object::linked(root, vec![frame])));
    rig.run(EAST, 1.2);
    assert_near(rig.feet(), GROUND + 0.2, 0.01);
    rig.run(Drive::Walk(Vec2::Y * WALK), 1.0);
    assert_near(rig.position().y, 101.1, 0.03);
    rig.run(EAST, 2.0);
    assert!(rig.position().x > 110.0);
}

#[test]
fn colliders_exist_only_near_avatars() {
    let mut rig = Rig::new(Terrain::flat(1024.try_into().unwrap(), GROUND), 22.0);
    for index in 0..10_000 {
        let at = vec2((index % 100) as f32, (index / 100) as f32) * 10.0 + 5.0;
        rig.add(block(at.extend(GROUND), Vec3::ONE));
    }
    let colliders = |rig: &Rig| rig.world.rapier.colliders.len();
    assert_eq!(colliders(&rig), 1);
    for _ in 0..40 {
        rig.run(Drive::Fly(Vec3::X * 14.0), 1.0);
        assert!((3..30).contains(&colliders(&rig)), "{}", colliders(&rig));
    }
    rig.world.remove_avatar(rig.avatar);
    rig.run(STAND, 0.5);
    assert_eq!(colliders(&rig), 0);
}

#[test]
fn a_sleeping_avatar_follows_changes_to_its_floor() {
    let mut rig = Rig::new(flat(), 22.0);
    let floor = |top: f32| block(vec3(100.0, 100.0, top - 0.5), vec3(4.0, 4.0, 1.0));
    let key = rig.add(floor(25.0));
    rig.place(vec3(100.0, 100.0, 25.0 + HALF));
    rig.assert_rests(STAND);
    rig.world.set_object(key, Arc::new(Object::new(floor(25.3))));
    rig.assert_rests(STAND);
    assert_near(rig.feet(), 25.3, 0.01);
    rig.world.remove_object(key);
    rig.run(STAND, 1.0);
    for height in [GROUND, 40.0, 40.3, 38.0] {
        rig.world.set_terrain(Terrain::flat(RegionSize::STANDARD, height));
        rig.assert_rests(STAND);
        assert_near(rig.feet(), height, 0.01);
    }
}

#[test]
fn heightfields_match_the_terrain_on_both_sides_of_a_varregion_s_seams() {
    let terrain = hills(768);
    let mut rig = Rig::new(terrain.clone(), 22.0);
    let places = [0.4, 63.7, 64.2, 200.45, 511.9, 512.15, 767.35];
    for (x, y) in places.into_iter().flat_map(|x| places.map(|y| (x, y))) {
        rig.place(vec3(x, y, 200.0));
        rig.run(STAND, 0.05);
        let ray = parry3d::query::Ray::new(vec3(x, y, 100.0), -Vec3::Z);
        let (_, depth) = rig.world.rapier.query_pipeline().cast_ray(&ray, 100.0, true).unwrap();
        assert_near(100.0 - depth, terrain.height_at(x, y), 0.01);
    }
}

#[test]
fn a_terrain_edit_rebuilds_only_the_tiles_that_hold_it() {
    let mut terrain = flat();
    let mut rig = Rig::new(terrain.clone(), 22.0);
    rig.place(vec3(128.0, 128.0, 0.0));
    let mut kept_after_raising = |x, y| {
        rig.run(STAND, 0.1);
        let before: Vec<_> = rig.world.rapier.colliders.iter().map(|(handle, _)| handle).collect();
        terrain.set(x, y, 30.0);
        rig.world.set_terrain(terrain.clone());
        rig.run(STAND, 0.1);
        assert_eq!(rig.world.rapier.colliders.len(), 5);
        before.iter().filter(|&&handle| rig.world.rapier.colliders.contains(handle)).count()
    };
    assert_eq!(kept_after_raising(10, 10), 5);
    assert_eq!(kept_after_raising(70, 70), 4);
    assert_eq!(kept_after_raising(128, 70), 3);
}

fn any_prim() -> impl Strategy<Value = Prim> {
    let wild = || prop::sample::select(vec![0.0, -1.0, 1e-30, 1e30, f32::INFINITY, f32::NAN]);
    let number = move || prop_oneof![8 => 0.0f32..6.0, 1 => wild()];
    let cut = || prop_oneof![Just(0u16), Just(25_000), any::<u16>()];
    let byte = || prop_oneof![Just(0u8), Just(100), Just(200), any::<u8>()];
    let numbers = prop::array::uniform10(number());
    let form = (
        1..3u8,
        (0..6u8, 0..4u8).prop_map(|(profile, hole)| profile | hole << 4),
        prop::array::uniform5(cut()),
        prop::array::uniform11(byte()),
    );
    (numbers, form).prop_map(|(n, (path, profile_curve, cuts, bytes))| {
        let mut s = PrimShape { path_curve: path << 4, profile_curve, ..PrimShape::BOX };
        [s.path_begin, s.path_end, s.profile_begin, s.profile_end, s.profile_hollow] = cuts;
        [s.path_scale_x, s.path_scale_y, s.path_shear_x, s.path_shear_y, s.path_revolutions, ..] =
            bytes;
        [
            ..,
            s.path_twist,
            s.path_twist_begin,
            s.path_radius_offset,
            s.path_taper_x,
            s.path_taper_y,
            s.path_skew,
        ] = bytes.map(u8::cast_signed);
        let position = Vec3::from_slice(&n) + vec3(98.0, 97.0, 19.0);
        let rotation = Quat::from_slice(&n[6..]);
        Prim { shape: s, rotation, ..block(position, Vec3::from_slice(&n[3..])) }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_prim_breaks_an_avatar(prims in prop::collection::vec(any_prim(), 8)) {
        let mut rig = Rig::new(flat(), 22.0);
        let loose = Prim { position: Vec3::splat(50.0), ..prims[0].clone() };
        rig.world.set_body(0, Arc::new(Object::new(loose)));
        for prim in prims {
            rig.add(prim);
        }
        prop_assert!(rig.world.free_spot(rig.position(), DEFAULT_AVATAR_HEIGHT).is_finite());
        for state in rig.run(EAST, 0.5) {
            prop_assert!(state.position.z > GROUND && state.velocity.length() < 20.0, "{state:?}");
        }
        prop_assert!(rig.world.bodies.values().all(|body| body.state.position.is_finite()));
    }
}
