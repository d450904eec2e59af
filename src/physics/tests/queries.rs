//! Rays, and room to arrive.

use super::*;

#[test]
fn rays_meet_the_terrain_across_a_varregion() {
    let terrain = hills(768);
    let world = World::new(terrain.clone()).unwrap();
    let places = [0.0, 0.4, 63.7, 64.0, 64.3, 200.5, 511.9, 512.0, 700.25, 767.5];
    for (x, y) in places.into_iter().flat_map(|x| places.map(|y| (x, y))) {
        let hit = world.cast_ray(vec3(x, y, 100.0), -Vec3::Z, 200.0, RayFilter::all());
        let hit = hit.unwrap_or_else(|| panic!("no ground at {x}, {y}"));
        assert_near(hit.point.z, terrain.height_at(x, y), 0.01);
        assert!(hit.what == Target::Terrain && hit.normal.z > 0.9);
    }
    for direction in [Vec3::X, vec3(1.0, 1.0, 0.0), vec3(1.0, 0.3, -0.01)] {
        let hit = world.cast_ray(vec3(5.0, 128.0, 33.0), direction, 900.0, RayFilter::all());
        let at = hit.unwrap().point;
        assert_near(at.z, terrain.height_at(at.x, at.y), 0.01);
    }
}

#[test]
fn a_ray_meets_the_nearest_thing_that_its_filter_allows() {
    let mut rig = Rig::new(flat(), 22.0);
    rig.add(block(vec3(100.0, 100.0, 500.0), Vec3::ONE));
    let lower = rig.add(block(vec3(100.0, 100.0, 300.0), Vec3::ONE));
    let from = vec3(100.0, 100.0, 500.0);
    let cast = |max, filter| rig.world.cast_ray(from, Vec3::Z * -3.0, max, filter);
    for (filter, what, height) in [
        (RayFilter::all(), Target::Prim(LocalId(lower)), 300.5),
        (!RayFilter::PRIMS, Target::Avatar(rig.avatar), GROUND + 1.9),
        (RayFilter::TERRAIN, Target::Terrain, GROUND),
    ] {
        let hit = cast(f32::INFINITY, filter).unwrap();
        assert_eq!(hit.what, what);
        assert_near(hit.point.z, height, 0.01);
        assert!(hit.normal.abs_diff_eq(Vec3::Z, 0.01));
    }
    assert_eq!(cast(199.0, RayFilter::all()), None);
    assert_eq!(rig.world.cast_ray(from, Vec3::ZERO, 900.0, RayFilter::all()), None);
    assert_eq!(rig.world.cast_ray(Vec3::NAN, -Vec3::Z, 900.0, RayFilter::all()), None);
}

#[test]
fn an_arrival_is_lifted_to_the_nearest_surface_with_room() {
    let mut rig = Rig::new(flat(), 22.0);
    // A plinth, a slab too close above it, a room and a roof.
    for (top, thickness) in [(24.0, 4.0), (25.0, 0.1), (28.0, 0.1)] {
        rig.add(block(vec3(50.0, 50.0, top - thickness / 2.0), vec3(8.0, 8.0, thickness)));
    }
    for (x, asked, feet) in [
        (80.0, -5.0, GROUND),
        (80.0, 60.0, 60.0),
        (50.0, 0.0, 25.0),
        (50.0, 24.7, 25.0),
        (50.0, 25.5, 25.5),
        (50.0, 27.0, 28.0),
    ] {
        let spot = rig.world.free_spot(vec3(x, 50.0, asked + HALF), DEFAULT_AVATAR_HEIGHT);
        assert!(spot.abs_diff_eq(vec3(x, 50.0, feet + HALF), 0.001), "{asked}: {spot}");
    }
}
