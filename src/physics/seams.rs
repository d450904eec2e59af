//! Lets a vehicle ride over the joints of terrain tiles and of road prims. A face that slides on
//! one collider meets the edge of the next as if that were a wall.

use glam::Vec3;
use parry3d::math::Pose;
use parry3d::query::intersection_test;
use rapier3d::prelude::{Collider, ContactModificationContext};

/// A lip up to this high is ridden over, in metres.
const KERB: f32 = 0.06;
/// How far into an obstacle a lifted vehicle is tried.
const PROBE: f32 = 0.02;
/// The cosine of the widest angle between a true contact with the terrain and its triangle's normal.
const ALONG_FACE: f32 = 0.95;
/// A contact whose normal rises more than this carries the vehicle, and does not stop it.
const CARRYING: f32 = 0.8;

pub(super) fn smooth(context: &mut ContactModificationContext) -> Option<()> {
    let (colliders, bodies) = (context.colliders, context.bodies);
    let (first, second) = (colliders.get(context.collider1)?, colliders.get(context.collider2)?);
    let moves = |it: &Collider| it.parent().is_some_and(|body| bodies[body].is_dynamic());
    let contact = context.rigid_mut()?;
    // The normal leads from the road to the vehicle.
    let (road, part, vehicle, normal) = match (moves(first), moves(second)) {
        (false, true) => (first, contact.manifold.subshape1, second, *contact.normal),
        (true, false) => (second, contact.manifold.subshape2, first, -*contact.normal),
        _ => return None,
    };
    let is_false = if let Some(field) = road.shape().as_heightfield() {
        let face = road.position().rotation * field.triangle_at_id(part)?.normal()?;
        face.dot(normal).abs() < ALONG_FACE
    } else if normal.z.abs() < CARRYING {
        let gap = contact.solver_contacts.iter().map(|it| it.dist).reduce(f32::min)?.max(0.0);
        let (pose, shift) = (vehicle.position(), Vec3::Z * KERB - normal * (gap + PROBE));
        let lifted = Pose::from_parts(pose.translation + shift, pose.rotation);
        normal.z > -PROBE
            && !intersection_test(&lifted, vehicle.shape(), road.position(), road.shape())
                .ok()?
                .intersecting
    } else {
        false
    };
    is_false.then(|| contact.solver_contacts.clear())
}
