//! Jumping, flying, falling and the limits of the region.

use super::*;

const HOVER: Drive = Drive::Fly(Vec3::ZERO);

#[test]
fn a_jump_happens_once_and_reaches_a_ledge() {
    for mut rig in Rig::at_each_rate() {
        let path = rig.run(Drive::Jump { along: Vec2::ZERO, up: 6.0 }, 2.0);
        let peak = path.iter().map(|state| state.position.z).fold(0.0, f32::max);
        assert_near(peak - HALF - GROUND, 2.0, 0.2);
        assert!(path[..(1.1 * rig.rate) as usize].iter().all(|state| state.ground.is_none()));
        assert_near(rig.feet(), GROUND, 0.01);

        rig.add(block(vec3(111.0, 100.0, GROUND), vec3(20.0, 4.0, 3.0)));
        rig.run(EAST, 1.0);
        rig.run(Drive::Jump { along: Vec2::X * WALK, up: 6.0 }, 2.0);
        assert_near(rig.feet(), GROUND + 1.5, 0.01);
    }
}

#[test]
fn a_hover_holds_its_place() {
    for mut rig in Rig::at_each_rate() {
        rig.run(Drive::Fly(Vec3::Z * 14.0), 2.0);
        rig.assert_rests(HOVER);
        assert_near(rig.feet(), GROUND + 28.0, 0.1);
        assert_eq!(rig.state().ground, None);
    }
}

#[test]
fn a_thin_floor_stops_a_fall_at_terminal_speed() {
    for mut rig in Rig::at_each_rate() {
        for floor in [300.0, 1301.3, 9002.9] {
            rig.add(block(vec3(100.0, 100.0, floor - 0.005), vec3(4.0, 4.0, 0.01)));
            rig.place(vec3(100.0, 100.0, floor + 200.0));
            let path = rig.run(STAND, 7.0);
            assert!(path.iter().any(|state| state.velocity.z == -50.0));
            assert!(path.iter().all(|state| state.position.z > floor + HALF - 0.02));
            rig.assert_rests(STAND);
            assert_near(rig.feet(), floor, 0.01);
        }
    }
}

#[test]
fn thin_walls_and_ceilings_stop_flight() {
    for mut rig in Rig::at_each_rate() {
        rig.add(block(vec3(100.0, 100.0, 60.0), vec3(10.0, 10.0, 0.01)));
        rig.add(block(vec3(150.0, 100.0, 60.0), vec3(0.01, 10.0, 10.0)));
        rig.run(Drive::Fly(Vec3::Z * 50.0), 2.0);
        assert_near(rig.position().z, 60.0 - HALF, 0.03);
        rig.run(Drive::Fly(Vec3::X * 50.0), 2.0);
        assert_near(rig.position().x, 149.7, 0.03);
    }
}

#[test]
fn low_flight_rises_over_hills() {
    let terrain = hills(256);
    for rate in RATES {
        let mut rig = Rig::new(terrain.clone(), rate);
        for AvatarState { position: at, .. } in rig.run(Drive::Fly(vec3(14.0, 0.0, -2.0)), 8.0) {
            assert!(at.z - HALF > terrain.height_at(at.x, at.y) - 0.1);
        }
        assert!(rig.position().x > 200.0);
    }
}

#[test]
fn an_avatar_wedged_in_a_cleft_rests_and_can_jump() {
    let mut rig = Rig::new(flat(), 22.0);
    for side in [-1.0, 1.0] {
        let wall = block(vec3(100.0 + side * 0.4, 100.0, 30.0), vec3(0.1, 4.0, 6.0));
        rig.add(Prim { rotation: Quat::from_rotation_y(side * 0.1), ..wall });
    }
    rig.place(vec3(100.0, 100.0, 33.0));
    rig.run(STAND, 2.0);
    rig.assert_rests(STAND);
    assert!(rig.state().ground.is_some() && rig.feet() > 27.0);
    assert!(rig.run(Drive::Jump { along: Vec2::ZERO, up: 6.0 }, 0.1)[0].velocity.z > 5.0);
}

#[test]
fn the_edges_and_the_ceiling_hold_an_avatar_still() {
    for mut rig in Rig::at_each_rate() {
        rig.place(vec3(1.0, 1.0, 0.0));
        rig.assert_rests(Drive::Walk(Vec2::splat(-2.4)));
        assert!(rig.position().abs_diff_eq(vec3(0.3, 0.3, GROUND + HALF), 0.01));
        rig.place(vec3(254.0, 254.0, CEILING - 2.0));
        rig.assert_rests(Drive::Fly(Vec3::splat(8.0)));
        assert!(rig.position().abs_diff_eq(vec3(255.7, 255.7, CEILING), 0.01));
    }
}

#[test]
fn wild_numbers_and_removed_avatars_do_no_harm() {
    let mut rig = Rig::new(flat(), 22.0);
    for wild in [f32::NAN, f32::INFINITY, f32::MIN, f32::MAX, 0.0] {
        rig.place(rig.world.free_spot(Vec3::splat(wild), wild));
        rig.place(Vec3::splat(wild));
        rig.world.resize_avatar(rig.avatar, wild);
        rig.run(Drive::Fly(Vec3::splat(wild)), 0.2);
        rig.run(Drive::Jump { along: Vec2::splat(wild), up: wild }, 0.2);
        let at = rig.position();
        assert!(at.cmpge(Vec3::Z * GROUND).all() && at.cmple(vec3(256.0, 256.0, CEILING)).all());
    }
    rig.world.remove_avatar(rig.avatar);
    rig.world.add_avatar(Vec3::splat(50.0), DEFAULT_AVATAR_HEIGHT);
    assert_eq!(rig.run(EAST, 0.1)[0], AvatarState::default());
}
