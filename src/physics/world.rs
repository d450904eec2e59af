//! One region's physics: what is in it, and the step.

use super::avatar::{Avatar, AvatarHandle, AvatarState, Stature};
use super::pool::Pool;
use super::scenery::Scenery;
use super::steering::Drive;
use glam::{Vec2, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::prelude::PhysicsWorld;
use rayon::prelude::*;
use region_format::{Object, Terrain};
use std::{io, num::NonZeroUsize, sync::Arc};

/// How fast overlapping bodies move apart, in metres a second.
const SEPARATION_SPEED: f32 = 1.5;
/// Avatars put on one spot are set this far off it, each in another direction, or they would
/// separate into a straight line.
const SCATTER: f32 = 0.01;
const GOLDEN_ANGLE: f32 = 2.399_963;
const AVATARS_PER_JOB: usize = 64;

/// Each frame: [`drive`](Self::drive) the avatars, [`step`](Self::step), then read them back with
/// [`avatar`](Self::avatar). The same calls give the same bits on any number of threads.
///
/// Calls that name a removed avatar do nothing.
pub struct World {
    pub(super) rapier: PhysicsWorld,
    pub(super) scenery: Scenery,
    /// In order of handle.
    pub(super) avatars: Vec<Avatar>,
    next_handle: u64,
    pool: Pool,
}

impl World {
    /// Steps on a thread of its own, and on more while it is busy enough to gain.
    pub fn new(terrain: Terrain) -> io::Result<Self> {
        Ok(Self::on(Pool::adaptive()?, terrain))
    }

    /// Steps on exactly this many threads of its own.
    pub fn with_threads(terrain: Terrain, threads: NonZeroUsize) -> io::Result<Self> {
        Ok(Self::on(Pool::fixed(threads)?, terrain))
    }

    fn on(pool: Pool, terrain: Terrain) -> Self {
        let mut rapier = PhysicsWorld::new();
        // Avatars work out their own fall.
        rapier.gravity = Vec3::ZERO;
        let parameters = &mut rapier.integration_parameters;
        parameters.normalized_max_corrective_velocity = SEPARATION_SPEED;
        // Avatars use predicted contacts, which slide. Sweeps would stop them dead at a touch.
        parameters.max_ccd_substeps = 0;
        // A contact kept from a step at rest predicts nothing about a step at speed.
        parameters.contact_recycling = false;
        Self { rapier, scenery: Scenery::new(terrain), avatars: Vec::new(), next_handle: 0, pool }
    }

    /// Rebuilds only the tiles that are not shared with the old terrain. Buried avatars are lifted.
    pub fn set_terrain(&mut self, terrain: Terrain) {
        for area in self.scenery.set_terrain(terrain, &mut self.rapier) {
            self.scenery_changed(&area);
        }
        for avatar in self.avatars.iter_mut().filter(|avatar| avatar.scenery_changed) {
            let position = avatar.state.position;
            let allowed = avatar.stature.confine(position, &self.scenery.terrain);
            if allowed.distance(position) > avatar.stature.half_height / 2.0 {
                avatar.place(allowed, &self.scenery, &mut self.rapier);
            }
        }
    }

    /// Adds or replaces a fixed object. Its colliders are built when something comes near.
    pub fn set_object(&mut self, key: u32, object: Arc<Object>) {
        self.change_object(key, Some(object));
    }

    pub fn remove_object(&mut self, key: u32) {
        self.change_object(key, None);
    }

    fn change_object(&mut self, key: u32, object: Option<Arc<Object>>) {
        for area in self.scenery.set_object(key, object, &mut self.rapier) {
            self.scenery_changed(&area);
        }
    }

    fn scenery_changed(&mut self, area: &Aabb) {
        for avatar in &mut self.avatars {
            avatar.scenery_changed |= avatar.loaded.intersects(area);
        }
    }

    /// Adds an avatar with its centre at `position`. Heights are kept between 1.25 and 2.95 m.
    pub fn add_avatar(&mut self, position: Vec3, height: f32) -> AvatarHandle {
        let handle = AvatarHandle(self.next_handle);
        self.next_handle += 1;
        self.avatars.push(Avatar::new(handle, Stature::new(height), &mut self.rapier));
        self.place_avatar(handle, position);
        handle
    }

    pub fn remove_avatar(&mut self, handle: AvatarHandle) {
        if let Some(index) = self.index_of(handle) {
            self.rapier.remove_body(self.avatars.remove(index).body);
        }
    }

    /// Puts an avatar at rest at the nearest place that is in the region and above the terrain.
    pub fn place_avatar(&mut self, handle: AvatarHandle, mut position: Vec3) {
        let Some(index) = self.index_of(handle) else { return };
        let taken = self.avatars.iter().any(|other| {
            other.handle != handle && other.state.position.truncate() == position.truncate()
        });
        if taken {
            let direction = Vec2::from_angle((handle.0 % 1024) as f32 * GOLDEN_ANGLE);
            position += (direction * SCATTER).extend(0.0);
        }
        self.avatars[index].place(position, &self.scenery, &mut self.rapier);
    }

    /// Changes an avatar's height, with its feet where they were.
    pub fn resize_avatar(&mut self, handle: AvatarHandle, height: f32) {
        if let Some(index) = self.index_of(handle) {
            self.avatars[index].resize(Stature::new(height), &self.scenery, &mut self.rapier);
        }
    }

    pub fn drive(&mut self, handle: AvatarHandle, drive: Drive) {
        if let Some(index) = self.index_of(handle) {
            self.avatars[index].drive = drive.limited();
        }
    }

    /// The default state for an avatar that has been removed.
    pub fn avatar(&self, handle: AvatarHandle) -> AvatarState {
        self.index_of(handle).map(|index| self.avatars[index].state).unwrap_or_default()
    }

    fn index_of(&self, handle: AvatarHandle) -> Option<usize> {
        self.avatars.binary_search_by_key(&handle, |avatar| avatar.handle).ok()
    }

    /// Advances by one frame of `dt` seconds, from 1/90 to 1/11.
    pub fn step(&mut self, dt: f32) {
        let Self { rapier, scenery, avatars, pool, .. } = self;
        rapier.integration_parameters.dt = dt;
        let moving = avatars.iter().filter(|avatar| avatar.state.velocity != Vec3::ZERO).count();
        pool.sized_for(moving).install(|| {
            for avatar in avatars.iter_mut() {
                avatar.launch(scenery, rapier);
            }
            scenery.unload_some(|part| avatars.iter().any(|a| a.loaded.intersects(part)), rapier);
            rapier.step();
            let jobs = avatars.par_iter_mut().with_min_len(AVATARS_PER_JOB);
            jobs.for_each(|avatar| avatar.land(&scenery.terrain, rapier));
        });
    }
}
