//! The viewer's script editor.

use super::*;
use crate::harness::{llsd_of, post};
use heartland::protocol::llsd::{Llsd, llsd_map};

fn save(world: &mut World, guest: Guest, id: PrimId, source: &str, runs: bool) -> Llsd {
    let item = prim(world, id).inventory[0].id;
    let asked =
        llsd_map! { "task_id" => id, "item_id" => item, "is_script_running" => i32::from(runs) };
    let url = world.capability(guest, "UpdateScriptTask").unwrap();
    let offer = llsd_of(&world.http(post(&url, asked.to_xml())));
    let answer = llsd_of(&world.http(post(&offer["uploader"].to_text(), source)));
    world.run(0.3);
    answer
}

fn is_running(world: &mut World, guest: Guest, object_id: PrimId) -> bool {
    let script =
        get_script_running::Script { object_id, item_id: prim(world, object_id).inventory[0].id };
    world[guest].send(&GetScriptRunning { script });
    world.run(0.3);
    world[guest].events_named("ScriptRunningReply").pop().unwrap()["Script"][0]["Running"].as_bool()
}

#[test]
fn v93_a_save_restarts_the_script_or_says_where_it_is_wrong() {
    let (mut world, one) = start();
    let id = build(&mut world, one, &[COUNTER]);
    assert_eq!(touch(&mut world, one, id), ["new", "1"]);
    world.run(2.5);
    assert!(save(&mut world, one, id, COUNTER, true)["compiled"].as_bool());
    assert_eq!(touch(&mut world, one, id), ["new", "1"]);

    let answer =
        save(&mut world, one, id, "default {\n  state_entry() { llSey(0, \"\"); }\n}", true);
    assert!(!answer["compiled"].as_bool());
    assert!(
        answer["errors"][0].as_str().starts_with("(1,18) Error: there is no function"),
        "{answer:?}"
    );
    let [error] = touch(&mut world, one, id).try_into().unwrap();
    assert!(error.starts_with("0: does not compile: 2:19"), "{error}");

    save(&mut world, one, id, COUNTER, false);
    assert!(!is_running(&mut world, one, id) && touch(&mut world, one, id).is_empty());
}

#[test]
fn v24_only_those_who_may_modify_the_object_stop_and_reset_its_scripts() {
    let (mut world, one) = start();
    let two = world.enter("Test Two", 100.0, 103.0);
    let object_id = build(&mut world, one, &[COUNTER]);
    let item_id = prim(&mut world, object_id).inventory[0].id;
    let set = |world: &mut World, guest: Guest, running| {
        let script = set_script_running::Script { object_id, item_id, running };
        send(world, guest, &SetScriptRunning { agent_data: world[guest].agent_data(), script });
    };
    let reset = |world: &mut World, guest: Guest| {
        let script = script_reset::Script { object_id, item_id };
        send(world, guest, &ScriptReset { agent_data: world[guest].agent_data(), script })
    };
    set(&mut world, two, false);
    reset(&mut world, two);
    assert_eq!(touch(&mut world, one, object_id), ["new", "1"]);

    set(&mut world, one, false);
    let mut world = world.restart();
    let one = world.enter("Test One", 100.0, 100.0);
    assert!(
        !is_running(&mut world, one, object_id) && touch(&mut world, one, object_id).is_empty()
    );
    set(&mut world, one, true);
    assert_eq!(touch(&mut world, one, object_id), ["2"]);
    assert_eq!(reset(&mut world, one), ["new"]);
    assert_eq!(say(&mut world, one, 5, "x"), ["1"]);
}
