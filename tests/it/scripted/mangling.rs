//! Every function, called with awkward arguments beside a person. None may fail the region.

use super::*;
use crate::harness::Plan;
use heartland::script::Type;
use heartland::script::table::{Function, functions};
use heartland::settings::Threat;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// They end the script's object, its owner's visit or the region, and have tests of their own.
const FINAL: [&str; 9] = [
    "llDie",
    "osDie",
    "llDerezObject",
    "osRegionRestart",
    "osKickAvatar",
    "llTeleportAgentHome",
    "osResetAllScripts",
    "llEjectFromLand",
    "llSleep",
];
const ROUNDS: usize = 8;
const SCRIPTS_PER_OBJECT: usize = 16;

fn literal(kind: Type, random: &mut SmallRng) -> String {
    let mut one_of = |all: &[&str]| (*all.choose(random).unwrap()).to_owned();
    match kind {
        Type::Integer if one_of(&["small", "odd"]) == "small" => {
            random.random_range(-4..60).to_string()
        }
        Type::Integer => {
            let all = ["0", "1", "2", "-1", "255", "2147483647", "0x80000000"];
            (*all.choose(random).unwrap()).into()
        }
        Type::Float => {
            one_of(&["0.0", "0.5", "-1.0", "100.0", "256.0", "1.0e30", "-1.0e300", "llSqrt(-1)"])
        }
        Type::String | Type::Key => {
            one_of(&[r#""""#, r#""0""#, r#""é😀""#, "NULL_KEY", "llGetKey()", "llGetOwner()"])
        }
        Type::Vector | Type::Rotation => {
            let count = if kind == Type::Vector { 3 } else { 4 };
            format!(
                "<{}>",
                Vec::from_iter((0..count).map(|_| literal(Type::Float, random))).join(",")
            )
        }
        // Most lists are rules: a small number, and then its values.
        Type::List => {
            let values = (0..random.random_range(0..6))
                .map(|_| literal(Type::ALL[random.random_range(..6usize)], random));
            let values = Vec::from_iter(values).join(",");
            let comma = if values.is_empty() { "" } else { "," };
            format!("[{}{comma}{values}]", random.random_range(0..50))
        }
    }
}

fn call(function: &Function, random: &mut SmallRng) -> String {
    let typed = |&kind: &Type| format!("({kind})({})", literal(kind, random));
    format!(
        "{}({});",
        function.name,
        Vec::from_iter(function.parameters.iter().map(typed)).join(",")
    )
}

#[test]
fn no_call_with_awkward_arguments_fails_the_region() {
    let mut plan = Plan::alpha(256);
    plan.settings.os_threat_level = Threat::Severe;
    let (mut world, mut random) = (plan.start(), SmallRng::seed_from_u64(8));
    let one = world.enter("Test One", 100.0, 100.0);
    let tried = functions().iter().filter(|it| it.needs_world() && !FINAL.contains(&it.name));
    let script = |function| {
        let cases = (0..ROUNDS).map(|n| format!("if (n == {n}) {}", call(function, &mut random)));
        let cases: String = cases.collect();
        format!(
            "default {{ state_entry() {{ integer n; for (; n < {ROUNDS}; ++n) {{ {cases} }} }} }}"
        )
    };
    let sources: Vec<_> = tried.map(script).collect();
    for (number, sources) in sources.chunks(SCRIPTS_PER_OBJECT).enumerate() {
        sources.iter().for_each(|source| _ = heartland::script::compile(source).expect(source));
        let sources = Vec::from_iter(sources.iter().map(String::as_str));
        let mut root = boxed(&world, world[one].agent, &sources);
        root.position.y += number as f32;
        root.flags.set(PrimFlags::PHYSICS, number % 2 == 0);
        let child = Prim { position: Vec3::Z, ..boxed(&world, world[one].agent, &[]) };
        world.region().scene.receive_object(Object::linked(root, vec![child]));
    }
    world.run(12.0);
    assert!(world.control(0).status.load().trouble.is_none());
    assert!(world.region().scripts.count() > 300);
}
