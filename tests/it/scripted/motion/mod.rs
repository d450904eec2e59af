//! Forces, goals, statuses and keyframes.

mod bodies;
mod keyframes;
mod wearers;

use super::*;
use glam::Quat;
use heartland::physics::BodyState;

/// Well clear of the ground.
const ALOFT: Vec3 = vec3(102.0, 100.0, GROUND + 20.0);

/// A metre box, which weighs 10 to scripts.
fn placed(world: &mut World, owner: Guest, at: Vec3, flags: PrimFlags, source: &str) -> PrimId {
    let prim = Prim { position: at, flags, ..boxed(world, world[owner].agent, &[source]) };
    put(world, Object::new(prim))
}

fn motion_in(world: &mut World, region: usize, id: PrimId) -> Option<BodyState> {
    let objects = world.awake(region)?.scene.objects();
    objects.table().motion(objects.slot_of_id(id)?)
}

fn motion(world: &mut World, id: PrimId) -> BodyState {
    motion_in(world, 0, id).expect("it has gone")
}

/// A script that does the first when it starts, and the second when it is told anything on channel 5.
fn told(first: &str, second: &str) -> String {
    format!(
        r#"default {{ state_entry() {{ llListen(5, "", "", ""); {first} }}
            listen(integer c, string n, key k, string text) {{ {second} }}
            moving_start() {{ llOwnerSay("start"); }} moving_end() {{ llOwnerSay("end"); }} }}"#
    )
}

#[track_caller]
fn assert_near(got: Vec3, wanted: Vec3, within: f32) {
    assert!(got.distance(wanted) <= within, "{got} is not {wanted}");
}

fn literal(Vec3 { x, y, z }: Vec3) -> String {
    format!("<{x:.3}, {y:.3}, {z:.3}>")
}
