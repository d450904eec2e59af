//! Forces, impulses and goals, and what a script can learn of its object's motion.

mod keyframes;
mod status;
mod targets;
mod wearers;

pub use status::{follow_motion, set_material};

use super::placement::draft;
use super::{Acting, Arguments, Library, Reading};
use crate::physics::{Facing, Goal, Hover, KILOGRAMS};
use crate::scene::motion::Conduct;
use crate::scene::{PrimPlace, Scene, is_physical};
use glam::{Mat3, Quat, Vec3};
use region_format::{AgentId, PrimPhysics};
use std::time::Duration;

/// For `llApplyImpulse`, as in OpenSimulator.
const MAX_IMPULSE: f32 = 20_000.0;
/// No force or torque is stored larger, so that sums of them stay finite.
const MAX_FORCE: f32 = 1e15;
/// A push is whole up to the first distance, and halved by the second more.
const PUSH_METRES: [f32; 2] = [17.0, 5.0];
/// That of `llSetLocalRot`, which is how a fixed prim is made to look.
const TURNING_DELAY: Duration = Duration::from_millis(200);
/// In the machine's units.
const WEIGHING_COST_PER_PRIM: i64 = 30;

pub(super) fn register(library: &mut Library) {
    keyframes::register(library);
    status::register(library);
    targets::register(library);
    wearers::register(library);
    register_readings(library);
    register_goals(library);
    library.act("llSetForce", |me, given| set_force(me, directed(me, given, 0)));
    library.act("llSetTorque", |me, given| set_torque(me, directed(me, given, 0)));
    library.act("llSetForceAndTorque", |me, given| {
        set_force(me, directed(me, given, 0));
        set_torque(me, directed(me, given, 1));
    });
    library.act("llSetBuoyancy", |me, given| {
        if !wearers::sway(me, |it| it.buoyancy = given.float(0)) {
            change_forces(me, |it| it.buoyancy = given.float(0));
        }
    });
    library.act("llApplyImpulse", |me, given| {
        let (slot, impulse) = (me.place.object, directed(me, given, 0));
        me.spent += weighing_cost(&me.region.scene, me.place);
        me.region.scene.apply_impulse(slot, impulse.clamp_length_max(MAX_IMPULSE));
    });
    library.act("llApplyRotationalImpulse", |me, given| {
        let (slot, impulse) = (me.place.object, directed(me, given, 0));
        me.spent += weighing_cost(&me.region.scene, me.place);
        me.region.scene.apply_angular_impulse(slot, impulse);
    });
    library.act("llSetVelocity", |me, given| {
        let wanted = directed(me, given, 0);
        throw(me, |velocity, _| *velocity = wanted);
    });
    library.act("llSetAngularVelocity", |me, given| {
        let wanted = directed(me, given, 0);
        throw(me, |_, spin| *spin = wanted);
    });
    library.act("llPushObject", push);
}

fn register_readings(library: &mut Library) {
    let forces = |me: &Reading| me.object.root().physics.clone().unwrap_or_default();
    library.read("llGetForce", move |me, _| forces(me).force);
    library.read("llGetTorque", move |me, _| forces(me).torque);
    library.read("llGetMass", |me, _| mass(me));
    library.read("llGetMassMKS", |me, _| mass(me) * KILOGRAMS);
    library.read("llGetCenterOfMass", |me, _| {
        me.spent += 2 * weighing_cost(me.scene, me.place);
        let whole = (me.place.link == 0).then(|| me.scene.centre_of_mass(me.place.object));
        whole.flatten().unwrap_or_else(|| me.scene.pose_for_scripts(me.place).0)
    });
    library.read("llGetVel", |me, _| me.scene.moved_velocity(me.place.object));
    library.read("llGetAccel", |me, _| me.scene.physics().acceleration(me.place.object.0));
    library.read("llGetOmega", |me, _| {
        let motion = me.scene.objects().table().motion(me.place.object);
        motion.filter(|_| me.place.link == 0).map_or(me.prim().angular_velocity, |it| it.spin)
    });
    // Neither server has the energy that limits forces in Second Life.
    library.read("llGetEnergy", |_, _| 1.0_f32);
}

fn register_goals(library: &mut Library) {
    library.act("llMoveToTarget", |me, given| {
        let goal = Goal { position: given.vector(0), tau: given.float(1) };
        set_goal(me, (goal.tau > 0.0).then_some(goal));
    });
    library.act("llStopMoveToTarget", |me, _| set_goal(me, None));
    for (name, only_lifts) in [("llSetHoverHeight", false), ("llGroundRepel", true)] {
        library.act(name, move |me, given| {
            let (height, over_water, tau) = (given.float(0), given.integer(1) != 0, given.float(2));
            let hover = Hover { height, over_water, only_lifts, tau };
            set_hover(me, (height != 0.0 && tau > 0.0).then_some(hover));
        });
    }
    library.act("llStopHover", |me, _| set_hover(me, None));
    library.act("llRotLookAt", |me, given| look(me, given.rotation(0), given.float(1)));
    library.act("llLookAt", |me, given| {
        let from = me.region.scene.pose_for_scripts(me.place).0;
        if is_physical(&me.object) || given.float(1) > 0.0 && given.float(2) > 0.0 {
            look(me, pointing(given.vector(0) - from), given.float(1));
        }
    });
    library.act("llStopLookAt", |me, _| change_conduct(me, 0, |it| it.facing = None));
}

fn bounded(given: Arguments, index: usize) -> Vec3 {
    given.vector(index).clamp(Vec3::splat(-MAX_FORCE), Vec3::splat(MAX_FORCE))
}

fn weighing_cost(scene: &Scene, place: PrimPlace) -> i64 {
    WEIGHING_COST_PER_PRIM
        * scene.objects().get(place.object).map_or(0, |it| it.prims().len() as i64)
}

fn mass(me: &mut Reading) -> f32 {
    me.spent += weighing_cost(me.scene, me.place);
    me.scene.moved_mass(me.place.object)
}

/// A vector argument in the region's frame. The last argument says whether it is in the prim's.
fn directed(me: &Acting, given: Arguments, index: usize) -> Vec3 {
    let vector = bounded(given, index);
    let is_local = given.integer(given.values.len() - 1) != 0;
    if is_local { me.region.scene.pose_for_scripts(me.place).1 * vector } else { vector }
}

fn change_forces(me: &mut Acting, change: impl FnOnce(&mut PrimPhysics)) {
    let slot = me.place.object;
    if me.region.scene.change_forces(slot, change) {
        me.pay_for_copy();
    }
}

fn change_conduct(me: &mut Acting, link: usize, change: impl FnOnce(&mut Conduct)) {
    let place = PrimPlace { link, ..me.place };
    if me.region.scene.change_conduct(place, change) {
        me.pay_for_copy();
    }
}

fn set_force(me: &mut Acting, force: Vec3) {
    let (slot, scene) = (me.place.object, &me.region.scene);
    if scene.objects().wearing(slot).is_some() {
        let acceleration = force / scene.moved_mass(slot);
        wearers::sway(me, |it| it.acceleration = acceleration);
    }
    change_forces(me, |it| it.force = force);
}

fn set_torque(me: &mut Acting, torque: Vec3) {
    change_forces(me, |it| it.torque = torque);
}

/// As in OpenSimulator, a vehicle takes no notice.
fn throw(me: &mut Acting, change: impl FnOnce(&mut Vec3, &mut Vec3)) {
    let slot = me.place.object;
    if !me.region.scene.physics().has_motor(slot.0) {
        me.region.scene.throw(slot, change);
    }
}

fn set_goal(me: &mut Acting, goal: Option<Goal>) {
    let slot = me.place.object;
    if !me.region.scene.sway_wearer(slot, |it| it.goal = goal) {
        change_conduct(me, 0, |it| it.goal = goal);
    }
}

fn set_hover(me: &mut Acting, hover: Option<Hover>) {
    if !wearers::sway(me, |it| it.hover = hover) {
        change_conduct(me, 0, |it| it.hover = hover);
    }
}

/// With the Z axis that way, and the Y axis level.
fn pointing(way: Vec3) -> Quat {
    let up = way.normalize_or(Vec3::Z);
    let left = Vec3::Z.cross(up).normalize_or(Vec3::Y);
    Quat::from_mat3(&Mat3::from_cols(left.cross(up), left, up)).normalize()
}

fn look(me: &mut Acting, rotation: Quat, tau: f32) {
    if tau == 0.0 || !is_physical(&me.object) {
        draft(me, |draft| draft.turn_locally(rotation));
        me.delay = Some(TURNING_DELAY);
    } else if tau > 0.0 {
        change_conduct(me, 0, |it| it.facing = Some(Facing { rotation, tau }));
    }
}

/// The angular impulse is ignored, as in OpenSimulator. A local push is in the target's frame.
fn push(me: &mut Acting, given: Arguments) {
    let (scene, agent) = (&me.region.scene, given.key::<AgentId>(0));
    let prim = scene.objects().find(given.key(0));
    let avatar = scene.presences.avatar(agent).map(|it| (it.position(), it.rotation()));
    let Some((at, rotation)) = avatar.or(prim.map(|it| scene.pose_for_scripts(it))) else { return };
    let wearer = prim.and_then(|prim| scene.objects().wearing(prim.object)).map(|it| it.wearer);
    let person = avatar.map(|_| agent).or(wearer);
    if person.is_some_and(|person| !scene.may_push(me.object.root(), person)) {
        return;
    }
    let beyond = (at.distance(scene.pose_for_scripts(me.place).0) - PUSH_METRES[0]).max(0.0);
    let impulse = bounded(given, 1) / (1.0 + beyond / PUSH_METRES[1]);
    let impulse = if given.integer(3) != 0 { rotation * impulse } else { impulse };
    if let Some(person) = person {
        me.region.scene.push_avatar(person, impulse);
    } else if let Some(prim) = prim {
        me.spent += weighing_cost(scene, prim);
        me.region.scene.apply_impulse(prim.object, impulse);
    }
}
