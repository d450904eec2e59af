//! On foot: level ground, slopes, stairs and walls.

use super::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

#[test]
fn v47_a_walk_has_one_velocity_from_its_first_frame_and_none_after_its_last() {
    for mut rig in Rig::at_each_rate() {
        assert_eq!(rig.state().ground, Some(Vec3::Z.extend(GROUND)));
        for state in rig.run(EAST, 10.0) {
            assert_eq!(state.velocity, Vec3::X * WALK);
        }
        assert!(rig.position().abs_diff_eq(vec3(134.0, 100.0, GROUND + HALF), 0.02));
        assert_eq!(rig.run(STAND, 0.1)[0].velocity, Vec3::ZERO);
        rig.assert_rests(STAND);
        assert_eq!(rig.world.rapier.islands.active_bodies().count(), 0);
    }
}

#[test]
fn hills_and_tile_seams_are_followed_smoothly_at_the_reported_velocity() {
    let terrain = hills(512);
    for rate in RATES {
        let mut rig = Rig::new(terrain.clone(), rate);
        rig.place(vec3(310.0, 370.0, 0.0));
        let path = rig.run(Drive::Walk(vec2(0.8, 0.6) * WALK), 12.0);
        for [before, after] in path.array_windows() {
            let at = after.position;
            assert_near(at.z - HALF, terrain.height_at(at.x, at.y), 0.02);
            assert!(after.ground.is_some());
            assert!(((at - before.position) * rate).abs_diff_eq(after.velocity, 0.02));
            assert!(after.velocity.abs_diff_eq(before.velocity, 0.1), "{before:?} {after:?}");
        }
        assert!(rig.position().x > 340.0);
        rig.assert_rests(STAND);
    }
}

#[test]
fn ramps_are_climbed_stood_on_and_descended_without_leaving_them() {
    for degrees in [10.0, 30.0, 45.0, 60.0] {
        for mut rig in Rig::at_each_rate() {
            let top = rig.add_ramp(degrees);
            let mut path = rig.run(EAST, 1.5);
            rig.assert_rests(STAND);
            let plane = rig.state().ground.unwrap();
            assert_near(plane.z, degrees.to_radians().cos(), 0.001);
            assert_near(plane.truncate().dot(rig.position().with_z(rig.feet())), plane.w, 0.01);
            path.extend(rig.run(EAST, 2.0));
            assert_near(rig.feet(), top.z, 0.01);
            path.extend(rig.run(WEST, 4.0));
            assert_near(rig.feet(), GROUND, 0.01);
            assert!(path.iter().all(|state| state.ground.is_some()), "{degrees}: {path:?}");
        }
    }
}

#[test]
fn steeper_ramps_and_cliffs_stop_a_walker() {
    for degrees in [64.0f32, 67.0, 70.0, 72.0, 76.0, 79.0, 82.0, 87.0] {
        let slope = degrees.to_radians().tan();
        let cliff = |x: u32, _| GROUND + x.saturating_sub(102).min(8) as f32 * slope;
        for rate in RATES {
            let mut on_prims = Rig::new(flat(), rate);
            on_prims.add_ramp(degrees);
            for mut rig in [on_prims, Rig::new(Terrain::from_fn(RegionSize::STANDARD, cliff), rate)]
            {
                rig.run(EAST, 3.0);
                assert!(rig.feet() < GROUND + 0.8, "{degrees}: {:?}", rig.state());
                println!("{degrees} degrees");
                rig.assert_rests(EAST);
                rig.run(WEST, 1.0);
                assert!(rig.position().x < 100.0);
            }
        }
    }
}

#[test]
fn stairs_are_walked_up_and_down() {
    for (riser, tread) in [(0.18, 0.28), (0.25, 0.25), (0.5, 0.5), (0.5, 1.0)] {
        for mut rig in Rig::at_each_rate() {
            for step in 0..8 {
                let (west, top) = (102.0 + step as f32 * tread, GROUND + (step + 1) as f32 * riser);
                rig.add(block(vec3(west + 15.0, 100.0, top - 0.025), vec3(30.0, 2.0, 0.05)));
            }
            let mut path = rig.run(EAST, 4.0);
            assert_near(rig.feet(), GROUND + 8.0 * riser, 0.02);
            path.extend(rig.run(WEST, 4.5));
            assert_near(rig.feet(), GROUND, 0.02);
            assert!(path.iter().all(|state| state.ground.is_some()), "{riser}: {path:?}");
        }
    }
}

#[test]
fn a_thin_wall_or_a_table_stops_a_runner_who_then_slides_along_it() {
    for height in [0.8, 4.0] {
        for mut rig in Rig::at_each_rate() {
            rig.add(block(vec3(103.0, 100.0, GROUND + height / 2.0), vec3(0.01, 40.0, height)));
            rig.assert_rests(Drive::Walk(Vec2::X * 5.1));
            assert_near(rig.position().x, 102.7, 0.03);
            rig.run(Drive::Walk(Vec2::splat(2.4)), 3.0);
            assert!(rig.state().velocity.abs_diff_eq(Vec3::Y * 2.4, 0.05), "{:?}", rig.state());
        }
    }
}

#[test]
fn logs_and_bevelled_kerbs_are_stepped_over() {
    let kerb = PrimShape { path_scale_x: 170, ..PrimShape::BOX };
    let lying = Quat::from_rotation_x(90f32.to_radians());
    for mut rig in Rig::at_each_rate() {
        for index in 0..10 {
            let at = vec3(102.0 + index as f32 * 3.03, 100.0, GROUND + 0.2);
            rig.add(Prim { shape: kerb, ..block(at, vec3(0.4, 4.0, 0.4)) });
            let log = block(at + Vec3::X * 1.5, vec3(0.5, 0.5, 4.0));
            rig.add(Prim { shape: PrimShape::CYLINDER, rotation: lying, ..log });
        }
        assert!(rig.run(EAST, 12.0).iter().all(|state| state.ground.is_some()));
        assert!(rig.position().x > 135.0, "{:?}", rig.state());
    }
}

#[test]
fn wherever_a_scramble_over_rubble_ends_the_avatar_comes_to_rest() {
    for rate in RATES {
        let mut rig = Rig::new(hills(256), rate);
        let mut random = StdRng::seed_from_u64(4);
        let mut unit = move || Vec3::from_array(random.random());
        let corner = rig.position() - vec3(10.0, 10.0, 1.5);
        let tube = PrimShape { profile_hollow: 40_000, ..PrimShape::CYLINDER };
        let shapes = [PrimShape::BOX, PrimShape::CYLINDER, PrimShape::SPHERE, tube];
        for shape in shapes.into_iter().cycle().take(200) {
            let lump = block(corner + unit() * vec3(20.0, 20.0, 2.0), unit() * 3.0);
            rig.add(Prim { shape, rotation: Quat::from_scaled_axis(unit() * 3.0), ..lump });
        }
        for _ in 0..12 {
            let spot = corner + unit() * vec3(20.0, 20.0, 4.0);
            rig.place(rig.world.free_spot(spot, DEFAULT_AVATAR_HEIGHT));
            let along = (unit() - 0.5).truncate().normalize() * WALK;
            let mut path = rig.run(Drive::Jump { along, up: 6.0 }, 1.5);
            path.extend(rig.run(STAND, 2.0));
            assert!(path.iter().all(|state| state.velocity.length() < 15.0), "{path:?}");
            rig.assert_rests(STAND);
            assert!(rig.state().ground.is_some());
        }
    }
}

#[test]
fn cracks_between_planks_are_not_felt() {
    let mut rig = Rig::new(flat(), 22.0);
    for plank in 0..30 {
        rig.add(block(vec3(99.0 + plank as f32 * 0.3, 100.0, 29.95), vec3(0.22, 2.0, 0.1)));
    }
    rig.place(vec3(100.0, 100.0, 30.0 + HALF));
    for state in rig.run(EAST, 2.0) {
        assert!(state.velocity.abs_diff_eq(Vec3::X * WALK, 0.001), "{state:?}");
    }
}

#[test]
fn a_resized_avatar_keeps_its_feet_down_and_fits_under_a_beam() {
    let mut rig = Rig::new(flat(), 22.0);
    rig.add(block(vec3(103.0, 100.0, GROUND + 2.0), vec3(1.0, 4.0, 1.0)));
    rig.run(EAST, 2.0);
    assert!(rig.position().x < 102.5);
    rig.world.resize_avatar(rig.avatar, 1.4);
    assert_near(rig.position().z, GROUND + 0.7, 0.001);
    rig.run(EAST, 2.0);
    assert!(rig.position().x > 108.0);
}
