//! Each family of prims against the closed forms for its volume and its surface.

use super::*;
use region_format::PhysicsShapeType;
use std::f32::consts::{FRAC_PI_2, PI};

const SIZE: f32 = 4.0;
const BOX: PrimShape = PrimShape::BOX;
const CYLINDER: PrimShape = PrimShape::CYLINDER;
const SPHERE: PrimShape = PrimShape::SPHERE;
const PRISM: PrimShape = PrimShape { profile_curve: 3, ..BOX };
/// Round the X axis, as wide as its box, and a quarter as thick.
const TORUS: PrimShape = PrimShape { path_curve: 0x20, path_scale_y: 175, ..CYLINDER };
const TUBE: PrimShape = PrimShape { profile_curve: 1, ..TORUS };
const RING: PrimShape = PrimShape { profile_curve: 3, ..TORUS };
const HALF_HOLLOW: u16 = 25_000;

fn prim(shape: PrimShape) -> Prim {
    Prim { shape, ..block(Vec3::splat(50.0), Vec3::splat(SIZE)) }
}

/// As a share of its box, by what it weighs as a body.
pub(super) fn volume(rig: &mut Rig, prim: Prim) -> f32 {
    let key = rig.drop(prim);
    rig.run(STAND, 0.15);
    rig.world.rapier.bodies[rig.world.bodies[&key].handle].mass() / 1000.0 / SIZE.powi(3)
}

/// How far from the middle of the unit box a ray through `through` meets the prim, as it comes
/// from the direction `from`.
fn reach(prim: Prim, through: Vec3, from: Vec3) -> Option<f32> {
    let mut rig = Rig::new(flat(), 22.0);
    rig.add(prim);
    let origin = (through + from * 2.0) * SIZE + 50.0;
    let hit = rig.world.cast_ray(origin, -from, 20.0, RayFilter::PRIMS)?;
    assert!(hit.normal.dot(from) > 0.0);
    Some((hit.point - 50.0).dot(from) / SIZE)
}

#[test]
fn volumes_agree_with_their_closed_forms() {
    let (circle, triangle) = (PI / 4.0, 3f32.sqrt() * 3.0 / 16.0);
    let hollow =
        |shape, profile_curve| PrimShape { profile_hollow: HALF_HOLLOW, profile_curve, ..shape };
    // A body's round path has twelve steps, and so has a round profile on it.
    let dodecagon = 3.0 / PI;
    let round_path = 2.0 * PI * 0.375 * 0.25 * dodecagon;
    for (shape, expected) in [
        (BOX, 1.0),
        (PrimShape { path_begin: 10_000, path_end: 5000, ..BOX }, 0.7),
        (PrimShape { profile_begin: 12_500, ..BOX }, 0.75),
        (PrimShape { path_scale_x: 200, path_scale_y: 200, ..BOX }, 1.0 / 3.0),
        (PrimShape { path_scale_x: 0, path_shear_y: 30, ..BOX }, 0.5),
        (hollow(BOX, 0x01), 0.75),
        (hollow(BOX, 0x11), 1.0 - circle / 4.0),
        (hollow(BOX, 0x31), 1.0 - triangle / 4.0),
        (CYLINDER, circle),
        (hollow(CYLINDER, 0x20), circle - 0.25),
        (PrimShape { profile_end: 25_000, ..hollow(CYLINDER, 0) }, circle * 0.375),
        (PRISM, triangle),
        (hollow(PRISM, 0x03), triangle * (1.0 - 1.0 / 16.0)),
        (SPHERE, PI / 6.0),
        (PrimShape { path_end: 25_000, ..SPHERE }, PI / 12.0 * dodecagon * 0.933),
        (TUBE, round_path),
        (TORUS, round_path * circle * dodecagon),
        (RING, round_path * triangle),
        (PrimShape { path_begin: 12_500, ..hollow(TUBE, 0x01) }, round_path * 0.75 * 0.75),
    ] {
        let actual = volume(&mut Rig::new(flat(), 22.0), prim(shape));
        assert!((actual / expected - 1.0).abs() < 0.02, "{actual} is not {expected}: {shape:?}");
    }
}

#[test]
fn rays_meet_surfaces_where_the_closed_forms_put_them() {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let twisted = PrimShape { path_twist: 50, ..BOX };
    let dimpled = PrimShape { profile_begin: 12_500, ..SPHERE };
    let bowl = PrimShape { path_begin: 25_000, profile_hollow: 40_000, ..SPHERE };
    let thin = PrimShape { path_scale_x: 175, ..TUBE };
    let spring = PrimShape { path_revolutions: 200, path_skew: 90, ..TUBE };
    for (shape, through, from, expected) in [
        // Half way up, the square has turned by 45 degrees.
        (twisted, y * 0.05, x, Some(0.5f32.sqrt() - 0.05)),
        (twisted, vec3(0.0, 0.1, -0.499), x, Some(0.5)),
        (PrimShape { path_shear_x: 50, ..BOX }, vec3(0.0, 0.1, 0.25), x, Some(0.875)),
        (dimpled, y * 0.1, x, Some(0.1)),
        (dimpled, y * 0.3, -x, Some(0.4)),
        (bowl, vec3(0.24, 0.01, 0.0), z, Some(-0.32)),
        (bowl, vec3(0.01, 0.45, 0.0), z, Some(0.0)),
        (TORUS, y * 0.2, x, None),
        (TORUS, vec3(0.0, 0.375, 0.001), x, Some(0.5)),
        (TORUS, vec3(0.3, 0.001, 0.0), z, Some(0.375 + 0.1)),
        (TUBE, vec3(0.45, 0.001, 0.0), z, Some(0.5)),
        (thin, vec3(0.0, 0.3, 0.01), x, Some(0.125)),
        (PrimShape { path_end: 25_000, ..TUBE }, vec3(0.1, 0.4, 0.0), -z, Some(0.0)),
        // A quarter of the way round is the top, and three quarters the bottom.
        (PrimShape { path_taper_x: 80, ..TUBE }, vec3(0.0, 0.001, 0.4), x, Some(0.4)),
        (PrimShape { path_taper_x: -80, ..TUBE }, vec3(0.0, 0.001, 0.4), x, Some(0.2)),
        (
            PrimShape { path_radius_offset: 40, ..TUBE },
            vec3(0.1, 0.001, 0.0),
            -z,
            Some(0.375 * 0.7 + 0.125),
        ),
        (PrimShape { path_skew: 50, ..TUBE }, vec3(0.0, 0.001, -0.4), x, Some(0.125 + 0.25)),
        (spring, vec3(0.0, 0.001, 0.4), x, Some(0.9 * (13.0 / 16.0 - 0.5) + 0.05)),
    ] {
        let actual = reach(prim(shape), through, from);
        let agrees =
            actual.zip(expected).map_or(actual == expected, |(a, b)| (a - b).abs() < 0.015);
        assert!(agrees, "{actual:?} is not {expected:?} through {through}: {shape:?}");
    }
}

#[test]
fn the_convex_type_fills_holes() {
    let convex = |shape| Prim { physics_shape_type: PhysicsShapeType::Convex, ..prim(shape) };
    let hollow = PrimShape { profile_hollow: HALF_HOLLOW, ..BOX };
    assert_eq!(reach(convex(hollow), Vec3::ZERO, Vec3::Z), Some(0.5));
    assert_near(reach(convex(TORUS), Vec3::ZERO, Vec3::X).unwrap(), 0.5, 0.001);
}

#[test]
fn an_avatar_walks_through_a_torus_and_is_stopped_by_its_side() {
    for (y, passes) in [(100.0, true), (103.5, false)] {
        let mut rig = Rig::new(flat(), 22.0);
        rig.add(Prim { shape: TORUS, ..block(vec3(105.0, y, GROUND), vec3(1.0, 10.0, 10.0)) });
        rig.run(EAST, 2.0);
        assert_eq!(rig.position().x > 106.0, passes, "{}", rig.position());
    }
}

#[test]
fn a_ball_stays_in_a_bowl() {
    let mut rig = Rig::new(flat(), 22.0);
    rig.add(prim(PrimShape { path_begin: 25_000, profile_hollow: 40_000, ..SPHERE }));
    let rotation = Quat::from_rotation_x(FRAC_PI_2);
    let key = rig.drop(Prim {
        shape: SPHERE,
        rotation,
        ..block(vec3(50.3, 50.2, 70.0), Vec3::splat(0.5))
    });
    rig.settle();
    assert_near(rig.body(key).position.z, 50.0 - 1.6 + 0.25, 0.05);
}

#[test]
fn equal_prims_share_a_shape_which_goes_when_nothing_is_near() {
    let mut rig = Rig::new(flat(), 22.0);
    for x in [104.0, 106.0] {
        rig.add(Prim { shape: TORUS, ..block(vec3(x, 100.0, GROUND), Vec3::ONE) });
    }
    rig.run(STAND, 0.2);
    let shapes = rig.world.rapier.colliders.iter().map(|(_, it)| it.shared_shape());
    let shells: Vec<_> =
        shapes.filter(|it| it.as_trimesh().is_some()).map(|it| Arc::downgrade(&it.0)).collect();
    assert!(shells.len() == 2 && shells[0].ptr_eq(&shells[1]));
    rig.place(Vec3::ZERO);
    rig.run(STAND, 50.0);
    assert_eq!(shells[0].strong_count(), 0);
}
