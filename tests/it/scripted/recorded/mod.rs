//! Replays in a region what small scripts said in OpenSimulator. The format is that of
//! [`crate::script::cases`]. Each ran alone in a half-metre box at 128, 128, 40, as its only item.

use super::*;
use crate::harness::Plan;
use crate::script::cases;
use heartland::settings::Threat;

const DEBUG_CHAT: u8 = 6;
const OWNER_CHAT: u8 = 8;

fn answer(lines: &[chat_from_simulator::ChatData], name: &str) -> Vec<String> {
    let told = |line: &chat_from_simulator::ChatData| match line.chat_type {
        OWNER_CHAT => format!("said {:?}", line.message),
        DEBUG_CHAT if line.message.contains("stopped at") => "failed".into(),
        DEBUG_CHAT => "warned".into(),
        _ => format!("chat {:?}", line.message),
    };
    let told: Vec<_> = lines.iter().filter(|line| line.from_name == name).map(told).collect();
    if told.is_empty() { vec!["silent".into()] } else { told }
}

/// Gives the cases that are answered otherwise.
fn replay(file: &str) -> Vec<String> {
    let mut plan = Plan::alpha(256);
    plan.settings.os_threat_level = Threat::Severe;
    let mut world = plan.start();
    let one = world.enter("Test One", 100.0, 100.0);
    let cases = cases::read(file);
    for (number, (case, _)) in cases.iter().enumerate() {
        let mut prim = boxed(&world, world[one].agent, &[&cases::source(case)]);
        prim.inventory[0].name = "s".into();
        (prim.name, prim.position) = (number.to_string(), vec3(128.0, 128.0, 40.0));
        prim.scale = Vec3::splat(0.5);
        world.region().scene.receive_object(Object::new(prim));
    }
    world.run(15.0);
    let lines = world[one].heard::<ChatFromSimulator>().into_iter().map(|line| line.chat_data);
    let lines: Vec<_> = lines.collect();
    let wrong = cases.iter().enumerate().filter_map(|(number, (case, wanted))| {
        let is_refused = heartland::script::compile(&cases::source(case)).is_err();
        let got =
            if is_refused { vec!["refused".into()] } else { answer(&lines, &number.to_string()) };
        (got != *wanted)
            .then(|| format!("{case}\n  wanted {}\n  got    {}", wanted.join(" "), got.join(" ")))
    });
    wrong.collect()
}

#[test]
fn every_case_gives_the_recorded_answer() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/scripted/recorded");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|it| it.extension().is_some_and(|it| it == "cases")).collect();
    assert!(!paths.is_empty());
    let files = paths.iter().map(|path| std::fs::read_to_string(path).unwrap());
    let wrong: Vec<_> = files.flat_map(|file| replay(&file)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
