//! What scripts learn of people, and do to them.

mod animating;
mod knowing;
mod moving;
mod wearing;

use super::*;
use heartland::scene::Avatar;

/// Runs the statements in a new box of `owner`'s, where `WHO` is the other's key. Gives what the
/// owner has heard a second later.
fn run(world: &mut World, owner: Guest, other: Guest, statements: &str) -> Vec<String> {
    let statements = statements.replace("WHO", &format!("\"{}\"", world[other].agent));
    build(world, owner, &[&doing(&statements)]);
    world.run(1.0);
    heard(world, owner)
}

/// A script that asks whoever touches it for permissions, and does this with any answer.
fn asking(permissions: &str, statements: &str) -> String {
    format!(
        r#"default {{
            touch_start(integer n) {{ llRequestPermissions(llDetectedKey(0), {permissions}); }}
            run_time_permissions(integer given) {{ {statements} }}
            on_rez(integer n) {{ llOwnerSay("rezzed"); }}
            attach(key id) {{ llOwnerSay(llList2CSV([llKey2Name(id), llGetPermissions()])); }}
        }}"#
    )
}

/// Touches a prim whose script is [`asking`], and answers. Gives what they heard after that.
fn grant(world: &mut World, guest: Guest, task_id: PrimId, questions: i32) -> Vec<String> {
    touch(world, guest, task_id);
    let item_id = prim(world, task_id).inventory[0].id;
    let data = script_answer_yes::Data { task_id, item_id, questions };
    send(world, guest, &ScriptAnswerYes { agent_data: world[guest].agent_data(), data })
}

fn avatar(world: &mut World, guest: Guest) -> &Avatar {
    let agent = world[guest].agent;
    world.region().scene.presences.avatar(agent).unwrap()
}

/// Test One, who owns the land, and Test Two.
fn couple() -> (World, Guest, Guest) {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    (world, one, two)
}
