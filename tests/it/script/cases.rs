//! Replays small scripts against what OpenSimulator made of them.
//!
//! A case is one line: `say EXPRESSION`, `list EXPRESSION` (its items, then their types),
//! `body STATEMENTS`, `script SOURCE`, or `text` and a source as a JSON string. The indented lines
//! below it are the recorded answer: `said` with a JSON string, `warned`, `failed` (at run time),
//! `refused` (by the compiler) or `silent`. Where Heartland differs on purpose, `differs` gives the
//! reason, and the lines after it are Heartland's answer.

use super::*;

pub fn source(case: &str) -> String {
    match case.split_once(' ').unwrap() {
        ("text", text) => serde_json::from_str(text).unwrap(),
        ("script", source) => source.into(),
        ("body", statements) => in_state_entry(statements),
        ("say", expression) => in_state_entry(&format!("llOwnerSay((string)({expression}));")),
        ("list", expression) => in_state_entry(&format!(
            r#"list l = {expression}; llOwnerSay(llDumpList2String(l, "|")); string t; integer i;
               for (; i < llGetListLength(l); i++) t += (string)llGetListEntryType(l, i); llOwnerSay(t);"#
        )),
        _ => panic!("not a case: {case}"),
    }
}

fn answer(source: &str, budget: u32, between: fn(&mut Script)) -> Vec<String> {
    let Ok(program) = compile(source) else { return vec!["refused".into()] };
    let mut room = Room::default();
    let pause = room.run_in_slices(&mut Script::new(program.into(), 1), budget, between);
    let said = room
        .said
        .iter()
        .map(|text| if text == WARNING { "warned".into() } else { format!("said {text:?}") });
    let lines: Vec<_> =
        said.chain(matches!(pause, Pause::Failed(_)).then(|| "failed".into())).collect();
    if lines.is_empty() { vec!["silent".into()] } else { lines }
}

fn cases() -> Vec<(&'static str, Vec<String>)> {
    [include_str!("language.cases"), include_str!("library.cases")]
        .into_iter()
        .flat_map(read)
        .collect()
}

/// Each case, and the answer that Heartland is to give.
pub fn read(file: &str) -> Vec<(&str, Vec<String>)> {
    let mut cases: Vec<(_, Vec<Vec<String>>)> = Vec::new();
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let Some(line) = line.strip_prefix("  ") else {
            cases.push((line, vec![Vec::new()]));
            continue;
        };
        let answers = &mut cases.last_mut().unwrap().1;
        match line.split_once(' ') {
            Some(("differs", _)) => answers.push(Vec::new()),
            Some(("said", text)) => {
                let text: String = serde_json::from_str(text).unwrap();
                answers.last_mut().unwrap().push(format!("said {text:?}"));
            }
            _ => answers.last_mut().unwrap().push(line.into()),
        }
    }
    let last = |(case, mut answers): (_, Vec<Vec<String>>)| {
        let ours = answers.pop().unwrap();
        assert!(!answers.contains(&ours), "this no longer differs: {case}");
        (case, ours)
    };
    cases.into_iter().map(last).collect()
}

fn replay(cases: Vec<(&str, Vec<String>)>, budget: u32, between: fn(&mut Script)) {
    assert!(cases.len() > 450);
    let wrong = cases.into_iter().filter_map(|(case, wanted)| {
        let got = answer(&source(case), budget, between);
        (got != wanted)
            .then(|| format!("{case}\n  wanted {}\n  got    {}", wanted.join(" "), got.join(" ")))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_case_gives_the_recorded_answer() {
    replay(cases(), 100_000, |_| {});
}

#[test]
fn the_answers_are_the_same_when_stored_and_restored_after_every_instruction() {
    // These take too many instructions, or hold too much, to be stored after each.
    let is_long = |case: &str| {
        ["f(15)", "f(2000)", "f() { f(); }", "i < 18", "for (b ="]
            .iter()
            .any(|long| case.contains(long))
    };
    let cases = cases().into_iter().filter(|(case, _)| !is_long(case)).collect();
    replay(cases, 1, |script| *script = stored_and_restored(script));
}

/// Cuts a piece out of each case, or puts another's in. Whatever results must not panic.
#[test]
fn mangled_cases_are_refused_or_run() {
    use rand::{RngExt, SeedableRng};
    let mut random = rand::rngs::SmallRng::seed_from_u64(8);
    let sources: Vec<_> = cases().iter().map(|(case, _)| source(case)).collect();
    let mut compiled = 0;
    for _ in 0..2000 {
        let mut pieces = || {
            let source = &sources[random.random_range(..sources.len())];
            let start = source.floor_char_boundary(random.random_range(..source.len()));
            let end = source.floor_char_boundary(start + random.random_range(..4usize));
            (&source[..start], &source[start..end], &source[end..])
        };
        let ((before, _, after), (_, other, _)) = (pieces(), pieces());
        match compile(&[before, other, after].concat()) {
            Ok(program) => {
                Script::new(program.into(), 1).run(&mut Room::default(), 5000);
                compiled += 1;
            }
            Err(error) => {
                assert_ne!(error.message, "the compiler failed", "{before}{other}{after}")
            }
        }
    }
    assert!(compiled > 100, "{compiled}");
}
