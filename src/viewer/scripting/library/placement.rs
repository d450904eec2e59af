//! Where prims are, how they are turned and how large, and the switches of the whole object.

use super::{Acting, Library, Reading};
use crate::scene::building::{MAX_SPAN, SizeLimits};
use crate::scene::{PrimPlace, Scene};
use glam::{Quat, Vec3};
use region_format::{Object, Prim, PrimFlags};

/// How far one call moves a prim, in metres.
const STEP: f32 = 10.0;
/// What the limits of scaling leave for rounding, in metres.
const MARGIN: f32 = 1e-3;

pub(super) fn register(library: &mut Library) {
    library.read("llGetPos", |me, _| me.scene.pose_for_scripts(me.place).0);
    library.read("llGetRot", |me, _| me.scene.pose_for_scripts(me.place).1);
    library.read("llGetRootPosition", |me, _| me.scene.pose_for_scripts(me.root_place()).0);
    library.read("llGetRootRotation", |me, _| me.scene.pose_for_scripts(me.root_place()).1);
    library.read("llGetLocalPos", |me, _| local_pose(me.scene, me.place).0);
    library.read("llGetLocalRot", |me, _| local_pose(me.scene, me.place).1);
    library.read("llGetScale", |me, _| me.prim().scale);
    library.act("llSetPos", |me, given| draft(me, |draft| draft.step_to(given.vector(0))));
    library.act("llSetRot", |me, given| draft(me, |draft| draft.turn(given.rotation(0))));
    library
        .act("llSetLocalRot", |me, given| draft(me, |draft| draft.turn_locally(given.rotation(0))));
    library.act("llSetScale", |me, given| draft(me, |draft| draft.resize(given.vector(0))));
    library.act("llScaleByFactor", |me, given| scale_by(me, given.float(0)));
    library.read("llGetMaxScaleFactor", |me, _| {
        let (most, longest) = (*allowed_sides(me).end(), sides(&me.object).1);
        if longest >= most { 1.0 } else { most / (longest + MARGIN) }
    });
    library.read("llGetMinScaleFactor", |me, _| {
        let (least, shortest) = (*allowed_sides(me).start(), sides(&me.object).0);
        let margin = if shortest > 2.0 * MARGIN { MARGIN } else { 0.0 };
        if shortest <= least { 1.0 } else { least / (shortest - margin) }
    });
    library.act("llSetRegionPos", |me, given| {
        let (scene, to) = (&me.region.scene, given.vector(0));
        let is_inside =
            [to.x, to.y].iter().all(|it| (0.0..scene.size().metres() as f32).contains(it));
        let is_free = scene.objects().wearing(me.place.object).is_none()
            && !me.object.root().flags.contains(PrimFlags::PHYSICS);
        is_inside && is_free && move_root(me, to).is_some_and(|at| at.distance(to) <= 0.1)
    });
    library.act("llTargetOmega", |me, given| {
        draft(me, |draft| draft.spin(given.vector(0), given.float(1), given.float(2)));
    });
}

fn allowed_sides<'a>(me: &Reading<'a>) -> &'a std::ops::RangeInclusive<f32> {
    let SizeLimits { any, physical } = &me.scene.size_limits;
    if me.object.root().flags.contains(PrimFlags::PHYSICS) { physical } else { any }
}

/// The shortest and the longest of all its prims.
fn sides(object: &Object) -> (f32, f32) {
    let sides = object.prims().iter().flat_map(|prim| prim.scale.to_array());
    sides.fold((f32::MAX, 0.0), |(least, most), side| (side.min(least), side.max(most)))
}

/// All of the object or none of it.
fn scale_by(me: &mut Acting, factor: f32) -> bool {
    let scale = |prims: &mut [Prim]| {
        prims.iter_mut().for_each(|prim| prim.scale *= factor);
        prims[1..].iter_mut().for_each(|prim| prim.position *= factor);
    };
    factor > 0.0
        && !me.region.scene.is_playing_keyframes(me.place.object)
        && !me.object.root().flags.contains(PrimFlags::PHYSICS)
        && me.try_edit(scale).is_ok()
}

/// In the frame of the root, the wearer's point or the region.
pub fn local_pose(scene: &Scene, place: PrimPlace) -> (Vec3, Quat) {
    let prim = scene.objects().prim(place).filter(|_| place.link > 0);
    let pose = prim.map(|prim| (prim.position, prim.rotation));
    pose.or_else(|| scene.objects().world_pose(place)).unwrap_or_default()
}

/// Gives where it has gone. It stays above the ground.
fn move_root(me: &mut Acting, mut to: Vec3) -> Option<Vec3> {
    let scene = &me.region.scene;
    if scene.objects().wearing(me.place.object).is_none() {
        to.z = to.z.max(scene.terrain().height_at(to.x, to.y));
    }
    me.try_edit(|prims| prims[0].position = to).is_ok().then_some(to)
}

/// An object in the middle of one edit, however many prims and properties that changes.
pub struct Draft<'a> {
    is_worn: bool,
    pub prims: &'a mut [Prim],
    /// The index of the prim that is being changed.
    pub link: usize,
    limits: &'a SizeLimits,
    /// The root moves last, since the land may refuse that alone.
    destination: &'a mut Option<Vec3>,
}

/// Begins with the script's own prim. As scripts expect, what is refused passes in silence.
pub fn draft(me: &mut Acting, edit: impl FnOnce(&mut Draft)) {
    let (link, limits, mut to) = (me.place.link, me.region.scene.size_limits.clone(), None);
    let is_worn = me.region.scene.objects().wearing(me.place.object).is_some();
    let _ = me.try_edit(|prims| {
        edit(&mut Draft { is_worn, prims, link, limits: &limits, destination: &mut to });
    });
    to.into_iter().for_each(|to| _ = move_root(me, to));
}

impl Draft<'_> {
    pub fn prim(&mut self) -> &mut Prim {
        &mut self.prims[self.link]
    }

    fn is_physical(&self) -> bool {
        self.prims[0].flags.contains(PrimFlags::PHYSICS)
    }

    pub fn step_to(&mut self, to: Vec3) {
        let from = self.destination.filter(|_| self.link == 0).unwrap_or(self.prim().position);
        let to = if from.distance(to) <= STEP {
            to
        } else {
            from + (to - from).normalize_or_zero() * STEP
        };
        self.put(to);
    }

    /// By a rule, only a root in the world is held to a step.
    pub fn place(&mut self, to: Vec3) {
        if self.link > 0 || self.is_worn { self.put(to) } else { self.step_to(to) }
    }

    fn put(&mut self, to: Vec3) {
        match self.link {
            0 => *self.destination = Some(to),
            _ if to.length() <= MAX_SPAN => self.prim().position = to,
            _ => {}
        }
    }

    /// A child's rotation is taken to be after its root's once more, which content allows for.
    pub fn turn(&mut self, to: Quat) {
        self.turn_locally(if self.link == 0 { to } else { self.prims[0].rotation * to });
    }

    pub fn turn_locally(&mut self, to: Quat) {
        if self.link > 0 || !self.is_physical() {
            self.prim().rotation = to;
        }
    }

    pub fn resize(&mut self, size: Vec3) {
        let within = |size: Vec3, sides: &std::ops::RangeInclusive<f32>| {
            size.max(Vec3::splat(*sides.start())).min(Vec3::splat(*sides.end()))
        };
        let size = if self.is_physical() { within(size, &self.limits.physical) } else { size };
        self.prim().scale = within(size, &self.limits.any);
    }

    pub fn spin(&mut self, axis: Vec3, rate: f32, gain: f32) {
        self.prim().angular_velocity = if gain == 0.0 { Vec3::ZERO } else { axis * rate };
    }

    /// For all the object's prims. What the object cannot be is passed over.
    pub fn switch(&mut self, mut flags: PrimFlags, is_on: bool) {
        if is_on && self.is_worn {
            flags -= PrimFlags::PHYSICS | PrimFlags::TEMPORARY_ON_REZ;
        } else if is_on && self.limits.check_for_physics(self.prims).is_err() {
            flags -= PrimFlags::PHYSICS;
        }
        if flags.contains(PrimFlags::PHYSICS) && self.is_physical() && !is_on {
            // Viewers would go on moving it.
            (self.prims[0].velocity, self.prims[0].angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        }
        self.prims.iter_mut().for_each(|prim| prim.flags.set(flags, is_on));
    }
}
