//! A world with one avatar in it, for the tests of each topic.

mod air;
mod assets;
mod bodies;
mod crowds;
mod forms;
mod queries;
mod scenery;
mod walking;

use super::*;
use glam::{Quat, Vec2, Vec3, vec2, vec3};
use region_format::{LocalId, Object, Prim, PrimShape, RegionSize, Terrain};
use std::sync::Arc;

const GROUND: f32 = 21.0;
const HALF: f32 = DEFAULT_AVATAR_HEIGHT / 2.0;
const RATES: [f32; 3] = [11.0, 22.0, 90.0];
const WALK: f32 = 3.4;
const EAST: Drive = Drive::Walk(vec2(WALK, 0.0));
const WEST: Drive = Drive::Walk(vec2(-WALK, 0.0));
const STAND: Drive = Drive::Walk(Vec2::ZERO);

fn flat() -> Terrain {
    Terrain::flat(RegionSize::STANDARD, GROUND)
}

fn hills(metres: u32) -> Terrain {
    Terrain::from_fn(metres.try_into().unwrap(), |x, y| {
        let (x, y) = (x as f32, y as f32);
        GROUND + 3.0 * (x / 17.0).sin() + 2.0 * (y / 11.0).cos() + x / 50.0
    })
}

fn block(position: Vec3, scale: Vec3) -> Prim {
    Prim { position, scale, ..Prim::default() }
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

struct Rig {
    world: World,
    avatar: AvatarHandle,
    rate: f32,
    prims: u32,
}

impl Rig {
    /// The avatar stands on the terrain at (100, 100).
    fn new(terrain: Terrain, rate: f32) -> Self {
        println!("at {rate} frames a second");
        let mut world = World::new(terrain).unwrap();
        let avatar = world.add_avatar(vec3(100.0, 100.0, 0.0), DEFAULT_AVATAR_HEIGHT);
        Self { world, avatar, rate, prims: 0 }
    }

    fn at_each_rate() -> impl Iterator<Item = Self> {
        RATES.into_iter().map(|rate| Self::new(flat(), rate))
    }

    /// Gives the object's key, which is also the prim's local id.
    fn add(&mut self, prim: Prim) -> u32 {
        self.prims += 1;
        let prim = Prim { local_id: LocalId(self.prims), ..prim };
        self.world.set_object(self.prims, Arc::new(Object::new(prim)));
        self.prims
    }

    /// A plank that rises eastwards for 6 m from the ground at x = 102, with a landing at its top.
    fn add_ramp(&mut self, degrees: f32) -> Vec3 {
        let rotation = Quat::from_rotation_y(-degrees.to_radians());
        let foot = vec3(102.0, 100.0, GROUND);
        let centre = foot + rotation * vec3(3.0, 0.0, -0.05);
        self.add(Prim { rotation, ..block(centre, vec3(6.0, 4.0, 0.1)) });
        let top = foot + rotation * Vec3::X * 6.0;
        self.add(block(top + vec3(15.0, 0.0, -0.05), vec3(30.0, 4.0, 0.1)));
        top
    }

    fn place(&mut self, position: Vec3) {
        self.world.place_avatar(self.avatar, position);
    }

    /// The state after each frame.
    fn run(&mut self, drive: Drive, seconds: f32) -> Vec<AvatarState> {
        self.world.drive(self.avatar, drive);
        let frames = (seconds * self.rate).round() as u32;
        let frame = |_| {
            self.world.step(1.0 / self.rate);
            self.state()
        };
        (0..frames).map(frame).collect()
    }

    fn state(&self) -> AvatarState {
        self.world.avatar(self.avatar)
    }

    fn position(&self) -> Vec3 {
        self.state().position
    }

    fn feet(&self) -> f32 {
        self.position().z - HALF
    }

    /// After a second of `drive` to settle, nothing changes by a bit.
    #[track_caller]
    fn assert_rests(&mut self, drive: Drive) {
        self.run(drive, 1.0);
        let settled = AvatarState { velocity: Vec3::ZERO, ..self.state() };
        for state in self.run(drive, 2.0) {
            assert_eq!(state, settled);
        }
    }
}
