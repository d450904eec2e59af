//! The physics step under a crowd and under falling boxes, and the waking of a full region.

use criterion::Criterion;
use glam::{Vec2, Vec3, vec2, vec3};
use heartland::physics::{AvatarHandle, DEFAULT_AVATAR_HEIGHT, Drive, World};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use region_format::{Object, Prim, Terrain};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

const FRAME: f32 = 1.0 / 22.0;
const FRAMES_BETWEEN_TURNS: usize = 88;
const PLAZA_SIDE: f32 = 64.0;

/// Boxes on rolling ground, round an empty plaza.
struct Town {
    terrain: Terrain,
    objects: Vec<Arc<Object>>,
    centre: Vec2,
}

impl Town {
    fn new(metres: u32, prims: usize) -> Self {
        let terrain = Terrain::from_fn(metres.try_into().unwrap(), |x, y| {
            25.0 + 2.0 * (x as f32 / 17.0).sin() + 2.0 * (y as f32 / 23.0).cos()
        });
        let centre = Vec2::splat(metres as f32 / 2.0);
        let mut random = StdRng::seed_from_u64(1);
        let spots =
            std::iter::repeat_with(|| vec2(random.random(), random.random()) * 2.0 * centre);
        let spots = spots.filter(|at| (at - centre).abs().max_element() > PLAZA_SIDE / 2.0 + 2.0);
        let build = |at: Vec2| {
            let position = at.extend(terrain.height_at(at.x, at.y) + 1.0);
            Arc::new(Object::new(Prim { position, scale: vec3(2.0, 1.0, 3.0), ..Prim::default() }))
        };
        let objects = spots.take(prims).map(build).collect();
        Self { terrain, objects, centre }
    }

    fn wake(&self) -> World {
        let mut world = World::new(self.terrain.clone()).unwrap();
        for (key, object) in (0..).zip(&self.objects) {
            world.set_object(key, Arc::clone(object));
        }
        world
    }
}

pub fn steps(criterion: &mut Criterion) {
    let town = Town::new(256, 15_000);
    for (count, doing, speed) in
        [(200, "walking", 3.4), (1000, "walking", 3.4), (1000, "standing", 0.0)]
    {
        let mut world = town.wake();
        let mut random = StdRng::seed_from_u64(2);
        let mut spot = || town.centre + (vec2(random.random(), random.random()) - 0.5) * PLAZA_SIDE;
        let arrive = |_| world.add_avatar(spot().extend(0.0), DEFAULT_AVATAR_HEIGHT);
        let avatars: Vec<AvatarHandle> = (0..count).map(arrive).collect();
        let mut turn = 0;
        let mut frame = || {
            turn = (turn + 1) % FRAMES_BETWEEN_TURNS;
            for &avatar in avatars.iter().skip(turn).step_by(FRAMES_BETWEEN_TURNS) {
                let way = spot() - world.avatar(avatar).position.truncate();
                world.drive(avatar, Drive::Walk(way.normalize_or_zero() * speed));
            }
            world.step(FRAME);
        };
        // Until everybody has set off, or settled.
        (0..FRAMES_BETWEEN_TURNS).for_each(|_| frame());
        criterion.bench_function(&format!("physics/step, {count} {doing}"), |b| b.iter(&mut frame));
    }
}

/// The mean step of the first five seconds, in which boxes fall from up to 30 m, land and tumble.
pub fn falling(criterion: &mut Criterion) {
    const FRAMES: u32 = 110;
    let terrain = Town::new(256, 0).terrain;
    let mut group = criterion.benchmark_group("physics");
    group.sample_size(10).sampling_mode(criterion::SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_millis(1));
    for (count, threads) in [(1000, 1), (1000, 2), (5000, 1), (5000, 2)] {
        let fall = |_| {
            let mut world =
                World::with_threads(terrain.clone(), NonZeroUsize::new(threads).unwrap()).unwrap();
            let mut random = StdRng::seed_from_u64(3);
            for key in 0..count {
                let [x, y, z] =
                    [8.0..248.0, 8.0..248.0, 30.0..55.0].map(|it| random.random_range(it));
                let prim = Prim { position: vec3(x, y, z), ..Prim::default() };
                world.set_body(key, Arc::new(Object::new(prim)));
            }
            let start = Instant::now();
            (0..FRAMES).for_each(|_| world.step(FRAME));
            start.elapsed() / FRAMES
        };
        group.bench_function(
            format!("step, {count} falling boxes, {threads} threads"),
            |bencher| {
                bencher.iter_custom(|rounds| (0..rounds).map(fall).sum());
            },
        );
    }
    group.finish();
}

pub fn waking(criterion: &mut Criterion) {
    let town = Town::new(1024, 150_000);
    let mut group = criterion.benchmark_group("physics");
    group.sample_size(10).bench_function("wake, 150000 prims", |bencher| {
        bencher.iter_with_large_drop(|| {
            let mut world = town.wake();
            world.add_avatar(Vec3::splat(30.0), DEFAULT_AVATAR_HEIGHT);
            world.step(FRAME);
            world
        });
    });
    group.finish();
}
