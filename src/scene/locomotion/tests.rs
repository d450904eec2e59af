//! Keys in, movement and gaits out, on real physics and a virtual clock.

use super::{ControlFlags as Keys, *};
use crate::physics::{AvatarHandle, DEFAULT_AVATAR_HEIGHT, World};
use glam::{Quat, vec3};
use region_format::{RegionSize, Terrain};
use std::f32::consts::FRAC_PI_2;

const FRAME: f32 = 1.0 / 22.0;
const NONE: Keys = Keys::empty();
const FORWARD: Keys = Keys::AT_POS.union(Keys::FAST_AT);
const UP: Keys = Keys::UP_POS.union(Keys::FAST_UP);
const DOWN: Keys = Keys::UP_NEG.union(Keys::FAST_UP);

struct Player {
    world: World,
    avatar: AvatarHandle,
    locomotion: Locomotion,
    controls: Controls,
    now: Instant,
}

impl Player {
    fn with_feet_at(height: f32) -> Self {
        let mut world = World::new(Terrain::flat(RegionSize::STANDARD, 0.0)).unwrap();
        let avatar = world.add_avatar(vec3(100.0, 100.0, height + 0.95), DEFAULT_AVATAR_HEIGHT);
        let (locomotion, controls) = Default::default();
        Self { world, avatar, locomotion, controls, now: Instant::now() }
    }

    /// The gaits that it goes through.
    fn hold(&mut self, keys: Keys, seconds: f32) -> Vec<Gait> {
        self.controls.flags = keys;
        let frame = |_| {
            self.now += Duration::from_secs_f32(FRAME);
            let drive = self.locomotion.update(self.now, &self.controls, &self.state());
            self.world.drive(self.avatar, drive);
            self.world.step(FRAME);
            self.locomotion.gait()
        };
        let mut gaits: Vec<_> = (0..(seconds / FRAME).round() as u32).map(frame).collect();
        gaits.dedup();
        gaits
    }

    fn state(&self) -> AvatarState {
        self.world.avatar(self.avatar)
    }

    #[track_caller]
    fn assert_moves(&mut self, keys: Keys, gait: Gait, velocity: [f32; 3]) {
        assert_eq!(self.hold(keys, 1.0), [gait], "{keys:?}");
        let actual = self.state().velocity;
        assert!(actual.abs_diff_eq(velocity.into(), 0.01), "{keys:?}: {actual}");
    }
}

#[test]
fn keys_on_the_ground() {
    let mut player = Player::with_feet_at(0.0);
    player.assert_moves(FORWARD, Gait::Walk, [3.4, 0.0, 0.0]);
    player.assert_moves(Keys::AT_POS, Gait::Walk, [2.0, 0.0, 0.0]);
    player.assert_moves(Keys::AT_NEG | Keys::FAST_AT, Gait::Walk, [-3.4, 0.0, 0.0]);
    player.assert_moves(Keys::LEFT_NEG | Keys::FAST_LEFT, Gait::Walk, [0.0, -3.4, 0.0]);
    player.assert_moves(FORWARD | Keys::LEFT_POS, Gait::Walk, [2.4, 2.4, 0.0]);
    player.assert_moves(FORWARD | DOWN, Gait::CrouchWalk, [2.0, 0.0, 0.0]);
    player.assert_moves(FORWARD | Keys::STOP, Gait::Stand, [0.68, 0.0, 0.0]);
    player.assert_moves(FORWARD | Keys::AT_NEG, Gait::Stand, [0.0; 3]);
    player.assert_moves(DOWN, Gait::Crouch, [0.0; 3]);
    player.assert_moves(Keys::TURN_LEFT, Gait::TurnLeft, [0.0; 3]);
    player.assert_moves(Keys::TURN_RIGHT, Gait::TurnRight, [0.0; 3]);
    player.assert_moves(Keys::NUDGE_UP_POS, Gait::Stand, [0.0; 3]);
    player.controls.always_run = true;
    player.assert_moves(FORWARD, Gait::Run, [5.1, 0.0, 0.0]);
    assert!((player.state().position.z - 0.95).abs() < 0.001);
}

#[test]
fn keys_in_flight() {
    let mut player = Player::with_feet_at(0.0);
    player.assert_moves(Keys::FLY | UP, Gait::HoverUp, [0.0, 0.0, 14.0]);
    player.assert_moves(Keys::FLY | FORWARD, Gait::Fly, [14.0, 0.0, 0.0]);
    player.assert_moves(Keys::FLY | Keys::AT_POS, Gait::FlySlow, [8.4, 0.0, 0.0]);
    player.assert_moves(Keys::FLY, Gait::Hover, [0.0; 3]);
    assert_eq!(player.hold(Keys::FLY | DOWN, 1.5), [Gait::HoverDown, Gait::Land]);
    assert_eq!(player.hold(NONE, 1.0), [Gait::Stand]);
}

#[test]
fn pitch_steers_flight_but_not_a_walk_and_a_broken_rotation_faces_east() {
    let mut player = Player::with_feet_at(0.0);
    for broken in [0.0, f32::NAN, f32::INFINITY] {
        player.controls.body_rotation = Quat::from_array([broken; 4]);
        player.assert_moves(FORWARD, Gait::Walk, [3.4, 0.0, 0.0]);
    }
    let north_and_up = Quat::from_rotation_z(FRAC_PI_2) * Quat::from_rotation_y(-FRAC_PI_2 / 3.0);
    player.controls.body_rotation = north_and_up;
    player.assert_moves(FORWARD, Gait::Walk, [0.0, 3.4, 0.0]);
    player.assert_moves(Keys::FLY | FORWARD, Gait::Fly, [0.0, 12.12, 7.0]);
}

#[test]
fn a_nudge_of_one_frame_makes_a_short_step() {
    let mut player = Player::with_feet_at(0.0);
    player.hold(Keys::NUDGE_LEFT_POS, FRAME);
    assert_eq!(player.hold(NONE, 1.0), [Gait::Walk, Gait::Stand]);
    assert!(player.state().position.abs_diff_eq(vec3(100.0, 100.4, 0.95), 0.1));
}

#[test]
fn v63_timers_end_the_pre_jump_and_the_landing() {
    let mut player = Player::with_feet_at(0.0);
    player.hold(UP, FRAME);
    assert_eq!(player.hold(NONE, 1.0), [Gait::PreJump, Gait::Jump]);
    assert!(player.state().position.z > 2.5);
    assert_eq!(player.hold(NONE, 2.0), [Gait::Jump, Gait::Land, Gait::Stand]);
}

#[test]
fn v63_the_finish_flag_ends_them_sooner() {
    let mut player = Player::with_feet_at(0.0);
    assert_eq!(player.hold(UP, 0.1), [Gait::PreJump]);
    assert_eq!(player.hold(Keys::FINISH_ANIM, FRAME), [Gait::Jump]);
    assert_eq!(player.hold(NONE, 1.4), [Gait::Jump, Gait::Land]);
    assert_eq!(player.hold(Keys::FINISH_ANIM, FRAME), [Gait::Stand]);
    assert_eq!(player.hold(UP | Keys::FINISH_ANIM, FRAME), [Gait::Jump]);
}

#[test]
fn the_landing_suits_the_fall() {
    use Gait::*;
    for (height, gaits) in [
        (1.0, &[Stand][..]),
        (6.0, &[Stand, Fall, Land, Stand]),
        (12.0, &[Stand, Fall, SoftLand, Stand]),
        (30.0, &[Stand, Fall, StandUp, Stand]),
    ] {
        assert_eq!(Player::with_feet_at(height).hold(NONE, 7.0), gaits);
    }
}

#[test]
fn the_stop_key_arrests_a_fall_and_walking_cuts_the_landing_short() {
    let mut player = Player::with_feet_at(50.0);
    player.hold(NONE, 1.5);
    player.assert_moves(Keys::STOP, Gait::Fall, [0.0; 3]);
    assert_eq!(player.hold(NONE, 3.5), [Gait::Fall, Gait::StandUp]);
    assert_eq!(player.hold(FORWARD, FRAME), [Gait::Walk]);
}
