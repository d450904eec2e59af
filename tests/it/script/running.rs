//! Budgets, limits, events and waiting.

use super::*;
use glam::{DQuat, DVec3};
use rand::seq::IndexedRandom;
use rand::{SeedableRng, rngs::SmallRng};
use std::time::Duration;

fn failure(source: &str) -> String {
    match Room::default().run(&mut start(source)) {
        Pause::Failed(error) => error.to_string(),
        pause => panic!("{pause:?} from {source}"),
    }
}

fn touch() -> Event {
    Event::new("touch_start", vec![1.into()]).unwrap()
}

#[test]
fn scripts_can_move_between_threads() {
    let mut script = start(&in_state_entry("llOwnerSay(1);"));
    assert_eq!(
        std::thread::spawn(move || Room::default().run(&mut script)).join().unwrap(),
        Pause::Idle
    );
}

#[test]
fn every_kind_of_endless_loop_ends_its_slice() {
    for source in [
        &in_state_entry("while (TRUE);"),
        &in_state_entry("@again; jump again;"),
        "default { state_entry() { state b; } } state b { state_entry() { state default; } }",
        "default { state_entry() { state b; } } state b { state_entry() { llResetScript(); } }",
    ] {
        let slice = start(source).run(&mut Room::default(), 10_000);
        assert_eq!((slice.pause, slice.used), (Pause::Spent, 10_000), "{source}");
    }
}

#[test]
fn a_costly_call_is_paid_for_by_later_slices() {
    let slices = |doublings: u32| {
        let source = format!(
            "string s = \"x\"; integer i; for (; i < {doublings}; i++) s += s; llSHA1String(s); llOwnerSay(1);"
        );
        let mut count = 0;
        Room::default().run_in_slices(&mut start(&in_state_entry(&source)), 1000, |_| count += 1);
        count
    };
    assert!(slices(1) == 1 && slices(16) > 100, "{}", slices(16));
}

#[test]
fn appending_costs_what_is_added() {
    let mut script = start(
        "list l; string s; default { state_entry() { integer i; for (; i < 20000; i++) { l += i; s = s + \"ab\"; } } }",
    );
    let slice = script.run(&mut Room::default(), u32::MAX);
    assert!(slice.pause == Pause::Idle && slice.used < 20_000 * 60, "{slice:?}");
    assert_eq!(script.memory_used(), 20_000 * (12 + 4));
}

#[test]
fn growth_and_recursion_stop_the_script() {
    let big = "string s = \"x,\"; integer i; for (; i < 17; i++) s += s;";
    for statements in [
        "string s = \"x\"; while (TRUE) s += s;".into(),
        "list l = [1]; while (TRUE) l = [l, l, l];".into(),
        "list l; while (TRUE) l += <1, 2, 3>;".into(),
        format!("{big} string a = s + 1; string b = s + 2; string c = s + 3; string d = s + 4;"),
        format!("{big} llDumpList2String(llCSV2List(llGetSubString(s, 0, 999)), s);"),
        format!("{big} llReplaceSubString(s, \"x\", s, 0);"),
        format!("{big} osStringReplace(s, \"x\", s);"),
    ] {
        assert!(failure(&in_state_entry(&statements)).contains("out of memory"), "{statements}");
    }
    assert_eq!(
        failure("f() {\nf(); } default { state_entry() { f(); } }"),
        "line 2: functions call each other too deeply"
    );
    assert!(
        failure(&in_state_entry(&format!("{big} osMatchString(s, \"x(.*y)?\", 0);")))
            .contains("too much work")
    );
}

#[test]
fn what_is_shared_counts_once() {
    let source = "f(string s, integer n) { if (n) f(s, n - 1); else llOwnerSay(llStringLength(s + 1)); }
        default { state_entry() { string s = \"x\"; integer i; for (; i < 18; i++) s += s; f(s, 50); } }";
    assert_eq!(Room::default().run(&mut start(source)), Pause::Idle);
}

#[test]
fn a_failure_names_its_line_and_lasts_until_a_reset() {
    assert_eq!(
        failure("default { state_entry() {\n\nllDie(); } }"),
        "line 3: llDie is not implemented"
    );
    assert_eq!(
        failure(&in_state_entry("llDetectedName(0);")),
        "line 1: llDetectedName did not return string"
    );
    let (mut room, mut script) =
        (Room::default(), start("default { touch_start(integer n) { n /= n - 1; } }"));
    assert!(script.post(touch()));
    assert!(matches!(
        room.run(&mut script),
        Pause::Failed(ScriptError { fault: Fault::DivisionByZero, .. })
    ));
    assert!(!script.post(touch()));
    script.reset();
    assert_eq!(room.run(&mut script), Pause::Idle);
}

#[test]
fn a_function_with_a_threat_level_needs_permission() {
    let mut room = Room { forbids: true, ..Room::default() };
    let Pause::Failed(error) =
        room.run(&mut start(&in_state_entry("osMax(1, 2); osRegexIsMatch(\"\", \"\");")))
    else {
        panic!()
    };
    assert_eq!(error.fault.to_string(), "osRegexIsMatch is not permitted here");
}

#[test]
fn sleeps_and_forced_delays_end_the_slice() {
    let (mut room, mut script) =
        (Room::default(), start(&in_state_entry("llSleep(1.5); llSetPos(ZERO_VECTOR);")));
    let pauses = [(); 3].map(|()| script.run(&mut room, 1000).pause);
    assert_eq!(
        pauses,
        [
            Pause::Sleep(Duration::from_millis(1500)),
            Pause::Sleep(Duration::from_millis(200)),
            Pause::Idle
        ]
    );
}

#[test]
fn a_call_can_wait_be_stored_be_tried_again_and_be_answered() {
    let (mut room, mut script) =
        (Room::default(), start(&in_state_entry("llOwnerSay(llGetPos() + (string)llAbs(-1));")));
    assert_eq!(room.run(&mut script), Pause::Waiting);
    script = stored_and_restored(&script);
    assert_eq!(script.run(&mut room, 1000).used, 0);
    script.retry();
    let slice = script.run(&mut room, 1000);
    assert!(slice.pause == Pause::Waiting && slice.used > 0);
    script.answer(Reply::Done(Some(DVec3::X.into())));
    assert_eq!(room.run(&mut script), Pause::Idle);
    assert_eq!(room.said, ["<1.000000, 0.000000, 0.000000>1"]);
}

#[test]
fn the_queue_is_bounded_and_ordered() {
    let source = "default { timer() { llOwnerSay(\"t\"); } touch_start() { llOwnerSay(llDetectedName(0)); } attach(key k) { llOwnerSay(\"off\"); } }";
    let (mut room, mut script) = (Room::default(), start(source));
    let timer = || Event::new("timer", Vec::new()).unwrap();
    assert!(script.post(timer()) && !script.post(timer()));
    let touches = (0..100)
        .filter(|n| script.post(touch().detecting(vec![n.to_string().into()].into())))
        .count();
    assert_eq!(touches, MAX_QUEUED_OF_A_KIND);
    assert!(
        script.post(
            Event::new("attach", vec![table::constant("NULL_KEY").unwrap().clone()]).unwrap()
        )
    );
    assert!(!script.post(Event::new("no_sensor", Vec::new()).unwrap()));
    assert!(Event::new("timer", vec![1.into()]).is_none());
    room.run(&mut script);
    assert_eq!(room.said[..4], ["off", "t", "0", "1"]);
}

#[test]
fn the_world_hears_of_state_changes_and_resets() {
    let source = "integer n; default { state_entry() { llOwnerSay(++n); } touch_start() { state b; } } state b { touch_start() { llResetScript(); } }";
    let (mut room, mut script) = (Room::default(), start(source));
    for state in ["b", "default"] {
        script.post(touch());
        room.run(&mut script);
        assert_eq!(script.state(), state);
    }
    assert_eq!(room.said, ["1", "1"]);
    assert_eq!(room.notices, [Notice::StateChanged, Notice::Reset]);
}

#[test]
fn chance_follows_the_seed() {
    let program =
        start(&in_state_entry("llOwnerSay(llFrand(1)); llOwnerSay(llFrand(1));")).program().clone();
    let [a, b, c] = [1, 1, 2].map(|seed| {
        let mut room = Room::default();
        room.run(&mut Script::new(program.clone(), seed));
        room.said
    });
    assert!(a == b && a != c && a[0] != a[1]);
}

/// The arguments come in through an event, so that one program serves for all of them.
#[test]
fn no_arguments_make_a_function_panic() {
    let texts = [
        "",
        "a",
        "é😀",
        "{0}{",
        "[[1],{\"a\":null}]",
        "(a*)*$1",
        "%F0%9",
        "YQ==",
        "=",
        "<1,",
        "md5",
        "\u{fdd2}",
        "-1",
    ];
    let numbers = [0.0, -1.0, 0.5, 1e300, f64::NAN, f64::NEG_INFINITY];
    let mut items: Vec<Value> =
        [0, 1, 2, 3, 4, -1, -2, -9, i32::MIN, i32::MAX].map(Value::from).into();
    items.extend(texts.map(Value::from));
    items.extend(
        numbers.iter().flat_map(|&n| {
            [n.into(), DVec3::splat(n).into(), DQuat::from_xyzw(n, 0.0, n, n).into()]
        }),
    );
    let mut random = SmallRng::seed_from_u64(8);
    for function in table::functions().iter().filter(|function| !function.needs_world()) {
        let arguments = function.parameters.iter().enumerate().map(|(index, kind)| match kind {
            Type::List => format!("llList2List(llDeleteSubList(l, 0, 9 + {index}), 0, n - 1)"),
            _ => format!("({kind})l[{index}]"),
        });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let mut script = start(&format!(
            "default {{ path_update(integer n, list l) {{ {}({arguments}); }} }}",
            function.name
        ));
        for round in 0..150 {
            let kinds = (0..10 + round % 9)
                .map(|index| function.parameters.get(index).filter(|kind| **kind != Type::List));
            let values = kinds.map(|kind| {
                let fitting: Vec<_> = items
                    .iter()
                    .filter(|item| kind.is_none_or(|kind| item.kind() == kind.stored()))
                    .collect();
                (*fitting.choose(&mut random).unwrap()).clone()
            });
            script.reset();
            assert!(
                script.post(
                    Event::new(
                        "path_update",
                        vec![(round as i32 % 5).into(), values.collect::<List>().into()]
                    )
                    .unwrap()
                )
            );
            if let Pause::Failed(ScriptError { fault: Fault::Other(cause), .. }) =
                Room::default().run(&mut script)
            {
                assert!(
                    cause.starts_with(function.name) && !cause.contains("did not return"),
                    "{cause}"
                );
            }
        }
    }
}
