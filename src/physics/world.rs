//! One region's physics: what is in it, and the step.

use super::avatar::{Arrival, Avatar, AvatarHandle, AvatarState, Stature};
use super::body::{Body, BodyState, GRAVITY, Grip, MAX_SPEED};
use super::contacts::{Event, Hooks, Listener};
use super::motors::Drives;
use super::pool::Pool;
use super::scenery::Scenery;
use super::shapes::{self, Workshop};
use super::steering::Drive;
use crate::profiler::{Probe, Profiled};
use glam::{Quat, Vec2, Vec3};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::PhysicsWorld;
use rayon::prelude::*;
use region_format::{AssetId, Object, Terrain};
use std::collections::{BTreeMap, BTreeSet};
use std::{io, num::NonZeroUsize, sync::Arc};

/// How fast overlapping bodies move apart, in metres a second.
const SEPARATION_SPEED: f32 = 1.5;
/// Avatars put on one spot are set this far off it, each in another direction, or they would
/// separate into a straight line.
const SCATTER: f32 = 0.01;
const GOLDEN_ANGLE: f32 = 2.399_963;
const AVATARS_PER_JOB: usize = 64;
/// Changes past this many between two steps, as when a region is loaded, are taken as one.
const MAX_CHANGED_AREAS: usize = 16_384;

/// Each frame: [`drive`](Self::drive) the avatars, [`step`](Self::step), then read them back with
/// [`avatar`](Self::avatar), and the bodies with [`moved`](Self::moved).
///
/// The same calls give the same bits on any number of threads.
///
/// Calls that name a removed avatar do nothing.
pub struct World {
    pub(super) rapier: PhysicsWorld,
    pub(super) scenery: Scenery,
    /// In order of handle.
    pub(super) avatars: Vec<Avatar>,
    pub(super) bodies: BTreeMap<u32, Body>,
    /// By key, for the few objects that have any.
    pub(super) drives: BTreeMap<u32, Drives>,
    pub(super) water: f32,
    /// The avatars that have been pushed, and have yet to find their feet.
    pub(super) skidding: BTreeSet<AvatarHandle>,
    next_handle: u64,
    all_phantom: bool,
    /// Where the scenery has changed since the last step.
    changed_areas: Vec<Aabb>,
    moved: Vec<(u32, BodyState)>,
    events: Vec<Event>,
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
        rapier.gravity = GRAVITY;
        let parameters = &mut rapier.integration_parameters;
        parameters.normalized_max_corrective_velocity = SEPARATION_SPEED;
        parameters.normalized_max_linear_velocity = MAX_SPEED;
        Self {
            rapier,
            scenery: Scenery::new(terrain),
            avatars: Vec::new(),
            bodies: BTreeMap::new(),
            drives: BTreeMap::new(),
            water: 0.0,
            skidding: BTreeSet::new(),
            next_handle: 0,
            all_phantom: false,
            changed_areas: Vec::new(),
            moved: Vec::new(),
            events: Vec::new(),
            pool,
        }
    }

    /// The assets whose prims collide as plain boxes, and `None` if a prim without one does.
    pub fn unusable_assets(&self) -> impl Iterator<Item = Option<AssetId>> {
        self.scenery.shapes.reported.iter().copied()
    }

    /// From now on, shapes are built there. Until then there are no meshes or sculpts.
    pub fn set_workshop(&mut self, workshop: Arc<dyn Workshop>) {
        self.scenery.shapes.workshop = Some(workshop);
    }

    /// Rebuilds only the tiles that are not shared with the old terrain. Buried avatars are lifted.
    pub fn set_terrain(&mut self, terrain: Terrain) {
        for area in self.scenery.set_terrain(terrain, &mut self.rapier) {
            self.scenery_changed(&area);
        }
        self.heed_changes();
        for avatar in self.avatars.iter_mut().filter(|avatar| avatar.scenery_changed) {
            let position = avatar.state.position;
            let allowed = avatar.stature.confine(position, &self.scenery.terrain);
            if allowed.distance(position) > avatar.stature.half_height / 2.0 {
                avatar.place(allowed, &self.scenery, &mut self.rapier);
            }
        }
    }

    /// Holds for the objects that are set from now on.
    pub fn set_all_phantom(&mut self, all_phantom: bool) {
        self.all_phantom = all_phantom;
    }

    fn is_phantom(&self, object: &Object) -> bool {
        self.all_phantom || !shapes::collides(object)
    }

    /// Adds or replaces an object, as a fixed one. Its colliders are built when something is near.
    pub fn set_object(&mut self, key: u32, object: Arc<Object>) {
        let phantom = self.is_phantom(&object);
        self.change_object(key, Some((object, phantom)));
    }

    /// Adds or replaces an object, as a body with its root's pose and velocity. `false`, and the
    /// key is left empty, if it has no solid prim.
    pub fn set_body(&mut self, key: u32, object: Arc<Object>) -> bool {
        let grip = self.bodies.get(&key).map(|body| body.grip).unwrap_or_default();
        if let Some((drives, body)) = self.drives.get_mut(&key).zip(self.bodies.get(&key)) {
            drives.was_touching |= body.is_touching(&self.rapier);
        }
        self.remove_object(key);
        let phantom = self.is_phantom(&object);
        let Some(mut body) = Body::new(object, phantom, &mut self.rapier) else { return false };
        body.grip = grip;
        body.assemble(&mut self.scenery.shapes, &mut self.rapier);
        self.bodies.insert(key, body);
        true
    }

    /// To be called before `after` is set. Its prims collide as they did until their new shapes
    /// are built, and hold nobody still meanwhile.
    pub fn note_reshaping(&mut self, before: &Object, after: &Object) {
        for (old, new) in before.prims().iter().zip(after.prims()) {
            self.scenery.shapes.note_reshaping(old, new);
        }
    }

    /// Puts a fixed object elsewhere, and keeps its colliders.
    pub fn move_object(&mut self, key: u32, position: Vec3, rotation: Quat) {
        let pose = parry3d::math::Pose::from_parts(position, rotation);
        if let Some(swept) = self.scenery.move_object(key, pose, &mut self.rapier) {
            self.scenery_changed(&swept);
        }
    }

    /// Changes how a body is being held. A fixed object takes no notice.
    pub fn grip(&mut self, key: u32, change: impl FnOnce(&mut Grip)) {
        if let Some(body) = self.bodies.get_mut(&key) {
            change(&mut body.grip);
        }
    }

    pub fn remove_object(&mut self, key: u32) {
        self.change_object(key, None);
    }

    fn change_object(&mut self, key: u32, object: Option<(Arc<Object>, bool)>) {
        if let Some(body) = self.bodies.remove(&key) {
            self.rapier.remove_body(body.handle);
            self.scenery_changed(&body.bounds());
        }
        for area in self.scenery.set_object(key, object, &mut self.rapier) {
            self.scenery_changed(&area);
        }
    }

    fn scenery_changed(&mut self, area: &Aabb) {
        match self.changed_areas.get_mut(MAX_CHANGED_AREAS - 1) {
            Some(last) => last.merge(area),
            None => self.changed_areas.push(*area),
        }
    }

    /// Has the avatars and bodies near a change look again, and wakes the bodies that it may touch.
    fn heed_changes(&mut self) {
        let areas = std::mem::take(&mut self.changed_areas);
        if areas.is_empty() || self.avatars.is_empty() && self.bodies.is_empty() {
            return;
        }
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &areas);
        let is_changed = |area: &Aabb| tree.intersect_aabb(area).next().is_some();
        for avatar in &mut self.avatars {
            avatar.scenery_changed |= is_changed(&avatar.loaded);
        }
        for body in self.bodies.values_mut().filter(|body| is_changed(&body.loaded)) {
            body.scenery_changed = true;
            if is_changed(&body.bounds()) {
                self.rapier.wake_up(body.handle, true);
            }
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
        self.avatars[index].arrival = Arrival::Fresh;
    }

    /// Sets an avatar moving, as it was in the region that it came from.
    pub fn launch_avatar(&mut self, handle: AvatarHandle, velocity: Vec3) {
        if let (Some(index), Drive::Fly(velocity)) =
            (self.index_of(handle), Drive::Fly(velocity).limited())
        {
            self.avatars[index].set_velocity(velocity);
        }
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

    pub(super) fn index_of(&self, handle: AvatarHandle) -> Option<usize> {
        self.avatars.binary_search_by_key(&handle, |avatar| avatar.handle).ok()
    }

    /// The bodies whose state the last step changed, by key. One that falls asleep is here once
    /// more, at rest.
    pub fn moved(&self) -> &[(u32, BodyState)] {
        &self.moved
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Takes the place of a step in which nothing may move.
    pub fn stand_still(&mut self) {
        self.scenery.shapes.age();
        self.moved.clear();
        self.events.clear();
    }

    /// Puts the shapes that have been built to use.
    fn take_in_shapes(&mut self) {
        if self.scenery.shapes.collect() {
            for area in self.scenery.complete(&mut self.rapier) {
                self.scenery_changed(&area);
            }
            for body in self.bodies.values_mut() {
                body.assemble(&mut self.scenery.shapes, &mut self.rapier);
            }
        }
        let unbuilt = self.bodies.values().filter(|body| body.unbuilt.is_some() && !body.phantom);
        self.scenery.unbuilt_bodies = unbuilt.map(Body::bounds).collect();
        for index in 0..self.avatars.len() {
            let avatar = &self.avatars[index];
            if avatar.arrival == Arrival::Waiting
                && !self.scenery.is_unready(&avatar.surroundings(Vec3::ZERO))
            {
                let (position, height) = (avatar.state.position, 2.0 * avatar.stature.half_height);
                let spot = self.free_spot(position, height);
                self.avatars[index].place(spot, &self.scenery, &mut self.rapier);
                self.avatars[index].arrival =
                    if spot == position { Arrival::Done } else { Arrival::Fresh };
            }
        }
    }

    /// Advances by one frame of `dt` seconds, from 1/90 to 1/11.
    pub fn step(&mut self, dt: f32) {
        self.take_in_shapes();
        self.heed_changes();
        self.drive_bodies(dt);
        self.skid(dt);
        let Self { rapier, scenery, avatars, bodies, moved, events, pool, .. } = self;
        rapier.integration_parameters.dt = dt;
        let walking = avatars.iter().filter(|avatar| avatar.state.velocity != Vec3::ZERO).count();
        let threads = pool.sized_for(walking + moved.len());
        let probe = Probe::for_physics(threads.current_num_threads());
        threads.install(|| {
            for avatar in avatars.iter_mut() {
                avatar.set_shins(!bodies.is_empty(), rapier);
                avatar.launch(scenery, rapier);
            }
            let mut awake = false;
            for body in bodies.values_mut() {
                body.launch(scenery, rapier);
                awake |= !rapier.bodies[body.handle].is_sleeping();
            }
            let needed = |part: &Aabb| {
                avatars.iter().any(|avatar| avatar.loaded.intersects(part))
                    || bodies.values().any(|body| body.loaded.intersects(part))
            };
            scenery.unload_some(needed, rapier);
            scenery.shapes.dispatch();

            // Neither does anything for avatars, who would only pay for them.
            rapier.integration_parameters.max_ccd_substeps = awake.into();
            rapier.integration_parameters.contact_recycling = !bodies.is_empty();
            let listener = Listener::default();
            rapier.step_with_events(&Hooks, &listener);

            // Rapier puts back and disables whatever stops being finite. An object stays so until
            // it is edited, but a person must be able to move on.
            for handle in rapier.quarantine().bodies().to_vec() {
                tracing::warn!("physics stopped a body whose motion was no longer a number");
                if avatars.iter().any(|avatar| avatar.body == handle) {
                    rapier.bodies[handle].set_enabled(true);
                }
            }

            *events = listener.0.into_inner();
            moved.clear();
            for (&key, body) in bodies.iter_mut() {
                if body.land(key, &scenery.terrain, rapier, events) {
                    moved.push((key, body.state));
                }
            }
            let jobs = avatars.par_iter_mut().with_min_len(AVATARS_PER_JOB).profiled_by(probe);
            jobs.for_each(|avatar| avatar.land(&scenery.terrain, rapier));
        });
        // What has got past rapier's guard fails the region, before it is sent or saved.
        let is_sound = |(_, it): &(u32, BodyState)| {
            (it.position + it.velocity + it.spin).is_finite() && it.rotation.is_finite()
        };
        let mut avatars = self.avatars.iter().map(|it| it.state.position + it.state.velocity);
        assert!(
            self.moved.iter().all(is_sound) && avatars.all(Vec3::is_finite),
            "physics has given something a pose or a speed that is not a number"
        );
    }
}
