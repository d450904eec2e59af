//! Scripts and the land that they are on.

mod parcels;
mod region;
mod sky;

use super::*;

/// What a script of this person's says within so many seconds of doing this in a box at that place.
fn run_at(
    world: &mut World,
    owner: Guest,
    at: Vec3,
    statements: &str,
    seconds: f32,
) -> Vec<String> {
    let prim = boxed(world, world[owner].agent, &[&doing(statements)]);
    put(world, Object::new(Prim { position: at, ..prim }));
    world.run(seconds);
    heard(world, owner)
}

fn run(world: &mut World, owner: Guest, statements: &str) -> Vec<String> {
    run_at(world, owner, SPOT, statements, 1.5)
}

#[track_caller]
fn assert_complaint(lines: &[String], cause: &str) {
    assert!(lines.first().is_some_and(|line| line.contains(cause)), "{lines:?}");
}
