//! Avatars against each other, and worlds on threads.

use super::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rayon::prelude::*;
use std::{f32::consts::TAU, sync::mpsc, thread, time::Duration};

/// Walkers in a square, each turning every four seconds. Gives every state of every frame.
fn crowd(threads: usize, count: usize, side: f32, frames: usize) -> Vec<AvatarState> {
    let mut world = World::with_threads(hills(256), threads.try_into().unwrap()).unwrap();
    let mut random = StdRng::seed_from_u64(1);
    let mut spot = move || vec2(random.random(), random.random()) * side + 96.0;
    for key in 0..20 {
        let post = block(spot().extend(GROUND), vec3(0.5, 0.5, 20.0));
        world.set_object(key, Arc::new(Object::new(post)));
    }
    let mut arrive = |_| world.add_avatar(spot().extend(0.0), DEFAULT_AVATAR_HEIGHT);
    let walkers: Vec<_> = (0..count).map(&mut arrive).collect();
    let mut states = Vec::new();
    for frame in 0..frames {
        for (index, &walker) in walkers.iter().enumerate() {
            if frame == 0 || (frame + index) % 88 == 0 {
                let way = spot() - world.avatar(walker).position.truncate();
                world.drive(walker, Drive::Walk(way.normalize() * WALK));
            }
        }
        world.step(1.0 / 22.0);
        states.extend(walkers.iter().map(|&walker| world.avatar(walker)));
    }
    states
}

#[test]
fn a_thousand_in_a_square_keep_moving_and_keep_apart() {
    let states = crowd(1, 1000, 64.0, 110);
    let last = &states[states.len() - 1000..];
    let mean = last.iter().map(|state| state.velocity.length()).sum::<f32>() / 1000.0;
    println!("mean speed {mean}");
    assert!(mean > 2.5, "{mean}");
    for (index, one) in last.iter().enumerate() {
        assert!(one.ground.is_some() && one.velocity.length() < 6.0, "{one:?}");
        assert!(last[..index].iter().all(|other| one.position.distance(other.position) > 0.3));
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let bits = |threads| -> Vec<_> {
        let of = |s: AvatarState| [s.position, s.velocity].map(|v| v.to_array().map(f32::to_bits));
        crowd(threads, 400, 24.0, 25).into_iter().map(of).collect()
    };
    let alone = bits(1);
    assert!(alone == bits(2) && alone == bits(4));
}

#[test]
fn eight_worlds_step_at_once_from_one_pool() {
    let (done, watchdog) = mpsc::channel();
    thread::spawn(move || {
        let regions = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let step = |index: usize| crowd(1 + index % 2, 40, 16.0, 30);
        done.send(regions.install(|| (0..8).into_par_iter().map(step).collect::<Vec<_>>()))
    });
    let worlds = watchdog.recv_timeout(Duration::from_secs(120)).expect("the worlds deadlocked");
    assert!(worlds.iter().all(|world| *world == worlds[0]));
}

#[test]
fn avatars_on_one_spot_separate_gently_into_a_group() {
    for mut rig in Rig::at_each_rate() {
        let spot = rig.position();
        let mut all = vec![rig.avatar];
        all.extend((0..7).map(|_| rig.world.add_avatar(spot, DEFAULT_AVATAR_HEIGHT)));
        for _ in 0..3 * rig.rate as u32 {
            rig.world.step(1.0 / rig.rate);
            assert!(all.iter().all(|&one| rig.world.avatar(one).velocity.length() < WALK));
        }
        let states: Vec<_> = all.iter().map(|&one| rig.world.avatar(one)).collect();
        for (index, one) in states.iter().enumerate() {
            assert!(one.velocity == Vec3::ZERO && one.position.distance(spot) < 1.5, "{states:?}");
            assert!(
                states[..index].iter().all(|other| one.position.distance(other.position) > 0.55)
            );
        }
    }
}

#[test]
fn a_packed_crowd_that_stands_still_falls_asleep() {
    let mut rig = Rig::new(hills(256), 22.0);
    let mut random = StdRng::seed_from_u64(3);
    for _ in 0..200 {
        let spot = vec2(random.random(), random.random()) * 16.0 + 96.0;
        rig.world.add_avatar(spot.extend(0.0), DEFAULT_AVATAR_HEIGHT);
    }
    rig.run(STAND, 6.0);
    assert_eq!(rig.world.rapier.islands.active_bodies().count(), 0);
}

#[test]
fn a_walker_goes_round_somebody_straight_ahead() {
    for drive in [STAND, WEST] {
        for mut rig in Rig::at_each_rate() {
            let other = rig.world.add_avatar(vec3(104.0, 100.0, 0.0), DEFAULT_AVATAR_HEIGHT);
            rig.world.drive(other, drive);
            for _ in 0..3 * rig.rate as u32 {
                rig.run(EAST, 1.0 / rig.rate);
                assert!(rig.position().distance(rig.world.avatar(other).position) > 0.5);
            }
            let other = rig.world.avatar(other);
            assert!(rig.position().x > 107.5 && other.position.x < 105.0, "{other:?}");
        }
    }
}

#[test]
fn somebody_who_drops_on_a_head_ends_on_the_ground() {
    let mut rig = Rig::new(flat(), 22.0);
    let above = rig.position() + Vec2::from_angle(TAU / 7.0).extend(80.0) * 0.1;
    let other = rig.world.add_avatar(above, DEFAULT_AVATAR_HEIGHT);
    rig.run(STAND, 4.0);
    rig.assert_rests(STAND);
    assert_near(rig.feet(), GROUND, 0.01);
    assert_near(rig.world.avatar(other).position.z, GROUND + HALF, 0.01);
}
