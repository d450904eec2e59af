//! Stored state: its versions, and its checks.

use super::*;
use serde_json::{Value as Json, json};

const SOURCE: &str = r#"
integer count; list things = [1, 2.5, "é", <1, 2, 3>, <1, 2, 3, 4>]; float odd;
string slow(string text) { llSleep(1); return text + count; }
default { state_entry() { odd = llSqrt(-1); state busy; } }
state busy {
    state_entry() { count = 7; llOwnerSay(slow("woke at ")); }
    touch_start(integer n) { llOwnerSay([llDetectedName(0), count, odd] + things); }
}"#;
const TOUCHED: &str =
    "Ann7NaN12.500000é<1.000000, 2.000000, 3.000000><1.000000, 2.000000, 3.000000, 4.000000>";

/// Asleep in a function, with a touch waiting.
fn asleep() -> Json {
    let mut script = start(SOURCE);
    assert!(matches!(script.run(&mut Room::default(), 10_000).pause, Pause::Sleep(_)));
    script.post(
        Event::new("touch_start", vec![1.into()]).unwrap().detecting(vec!["Ann".into()].into()),
    );
    serde_json::to_value(script.save()).unwrap()
}

fn resume(program: &Arc<Program>, saved: Json) -> Result<Vec<String>, String> {
    let saved = serde_json::from_value(saved).map_err(|error| error.to_string())?;
    let mut script =
        Script::restore(program.clone(), &saved, 1).map_err(|error| error.to_string())?;
    let mut room = Room::default();
    for _ in 0..5 {
        script.run(&mut room, 10_000);
    }
    Ok(room.said)
}

#[test]
fn a_script_goes_on_where_it_was() {
    assert_eq!(resume(start(SOURCE).program(), asleep()).unwrap(), ["woke at 7", TOUCHED]);
}

#[test]
fn other_code_for_the_same_source_repeats_a_state_entry_and_cuts_other_handlers_short() {
    let source = r#"integer count; default {
        state_entry() { llOwnerSay("in " + (string)(++count)); llSleep(1); llOwnerSay("out"); }
        timer() { llOwnerSay("tick"); llSleep(1); llOwnerSay("tock"); }
    }"#;
    let mut script = start(source);
    let mut upgraded = |slices| {
        script.post(Event::new("timer", Vec::new()).unwrap());
        (0..slices).for_each(|_| _ = script.run(&mut Room::default(), 10_000));
        let mut saved = serde_json::to_value(script.save()).unwrap();
        saved["V1"]["code"] = json!(1);
        resume(script.program(), saved).unwrap()
    };
    assert_eq!(upgraded(1), ["in 2", "out", "tick", "tock"]);
    assert_eq!(upgraded(1), [""; 0]);
}

#[test]
fn another_source_or_version_is_refused() {
    assert_eq!(
        resume(start("default {}").program(), asleep()).unwrap_err(),
        "the state is of another source"
    );
    assert!(resume(start(SOURCE).program(), json!({ "V99": {} })).unwrap_err().contains("V99"));
}

fn pointers(json: &Json, path: String, all: &mut Vec<String>) {
    match json {
        Json::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| pointers(item, format!("{path}/{index}"), all)),
        Json::Object(members) => {
            members.iter().for_each(|(key, value)| pointers(value, format!("{path}/{key}"), all))
        }
        _ => {}
    }
    all.push(path);
}

#[test]
fn a_change_to_any_part_is_refused_or_runs_safely() {
    let (saved, program, mut all) = (asleep(), start(SOURCE).program().clone(), Vec::new());
    pointers(&saved, String::new(), &mut all);
    let mut forgeries: Vec<_> =
        (0..12).chain([65_535, u32::MAX]).map(|number| json!(number)).collect();
    forgeries.extend([
        json!([]),
        json!("Waiting"),
        json!("New"),
        json!("Initialising"),
        json!({ "Leaving": 9 }),
        json!({ "One": { "Integer": 1 } }),
    ]);
    let mut causes = std::collections::BTreeSet::new();
    for (pointer, forgery) in
        all.iter().flat_map(|pointer| forgeries.iter().map(move |forgery| (pointer, forgery)))
    {
        let mut forged = saved.clone();
        *forged.pointer_mut(pointer).unwrap() = forgery.clone();
        causes.extend(
            resume(&program, forged)
                .err()
                .and_then(|error| Some(error.split_once("its script: ")?.1.to_owned())),
        );
    }
    for cause in [
        "no such state",
        "a call that nothing made",
        "a place outside the code",
        "variables of other types",
        "a value is missing",
    ] {
        assert!(causes.contains(cause), "{cause} is not among {causes:?}");
    }
}
