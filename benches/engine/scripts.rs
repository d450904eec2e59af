//! How fast scripts compute, and what they cost while they do nothing.

use crate::crowd::Crowd;
use criterion::Criterion;
use glam::{Vec3, vec3};
use heartland::script::table::Function;
use heartland::script::{Call, Notice, Pause, Reply, Script, World, compile};
use region_format::{Asset, AssetId, AssetType, ItemId, LocalId, Object, Prim, TaskItem};
use std::sync::Arc;
use std::time::Duration;

const FIBONACCI: &str =
    "integer fib(integer n) { if (n < 2) return n; return fib(n - 1) + fib(n - 2); }";
const WORK: [(&str, &str); 6] = [
    ("integers", "integer x; for (i = 0; i < 2000000; ++i) x = (x * 31 + i) & 0xFFFFF;"),
    ("floats", "float f; for (i = 0; i < 2000000; ++i) f = f * 0.5 + i / 3.0;"),
    ("calls", "fib(28);"),
    ("vectors", "vector v; for (i = 0; i < 1000000; ++i) v = v * 0.5 + <i, 1, 2>;"),
    (
        "lists",
        "list l; float f; integer x; for (i = 0; i < 5000; ++i) l += i; \
         for (x = 0; x < 100; ++x) for (i = 0; i < 5000; ++i) f += llList2Integer(l, i);",
    ),
    (
        "strings",
        "string s; for (i = 0; i < 200000; ++i) s = llGetSubString(s + (string)i, -20, -1);",
    ),
];

const IDLE_SCRIPTS: usize = 10_000;
const IDLE_SOURCES: usize = 100;
/// Long enough for every script to start, and for its state to be put in its item.
const SETTLING_FRAMES: usize = 1000;
const DOOR: &str = r#"
integer open; vector shut; string name; list friends = ["Ann", "Bob"];
default {
    state_entry() { shut = llGetPos(); name = llGetObjectName(); llListen(-5, "", "", "open"); }
    touch_start(integer n) { open = !open; llSetPos(shut + <open, 0, 0>); }
    listen(integer channel, string who, key id, string text) { llSetPos(shut + <1, 0, 0>); }
}"#;

struct Nowhere;

impl World for Nowhere {
    fn call(&mut self, _: &Call) -> Reply {
        Reply::Unimplemented
    }

    fn permits(&mut self, _: &'static Function) -> bool {
        true
    }

    fn notice(&mut self, _: Notice) {}
}

/// The machine alone, in the slices that a region gives a busy script.
pub fn computing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scripts");
    group.sample_size(10).warm_up_time(Duration::from_millis(300));
    group.sampling_mode(criterion::SamplingMode::Flat).measurement_time(Duration::from_secs(2));
    for (name, work) in WORK {
        let source = format!("{FIBONACCI} default {{ state_entry() {{ integer i; {work} }} }}");
        let program = Arc::new(compile(&source).unwrap());
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let mut script = Script::new(program.clone(), 1);
                let mut pauses =
                    std::iter::repeat_with(|| script.run(&mut Nowhere, 1_000_000).pause);
                assert!(matches!(pauses.find(|it| !matches!(it, Pause::Spent)), Some(Pause::Idle)));
            });
        });
    }
}

/// Whole frames of a region with one walker and 10,000 boxes, without and with a script in each.
pub fn idling(criterion: &mut Criterion) {
    // Both are kept, so that the second cannot use the first's memory.
    let mut towns = Vec::new();
    for (name, scripts) in [("none", 0), ("10000 idle", IDLE_SCRIPTS)] {
        let mut town = None;
        criterion.bench_function(&format!("scripts/frame with {name}"), |bencher| {
            let (crowd, _) = town.get_or_insert_with(|| furnish(scripts));
            bencher.iter_custom(|rounds| {
                Duration::from_nanos((0..rounds).map(|_| crowd.frame().total).sum())
            });
        });
        towns.extend(town);
    }
    if let [(_, bare), (_, scripted)] = &towns[..] {
        // The second may have used what the first had freed, so the truth lies between these.
        let [least, most] = [scripted.saturating_sub(*bare), *scripted].map(|it| it / IDLE_SCRIPTS);
        println!(
            "Resident memory for each idle script, with its item and stored state: {least} bytes, \
             and {most} with its box"
        );
    }
}

/// With the bytes by which the boxes made the process grow.
fn furnish(scripts: usize) -> (Crowd, usize) {
    let mut crowd = Crowd::of(1);
    let (region, before) = (crowd.region(), resident_bytes());
    let owner = region.scene.estate_owner();
    let source = |number| {
        let text = format!("integer variant = {number};{DOOR}");
        let asset = Asset::new(AssetId::random(), AssetType::LSL_TEXT, text.into());
        region.simulator.services.assets.store(&asset).unwrap();
        asset.id
    };
    let sources: Vec<_> = (0..IDLE_SOURCES).map(source).collect();
    for number in 0..IDLE_SCRIPTS {
        let place =
            vec3((number % 100) as f32 * 2.5 + 2.0, (number / 100) as f32 * 2.5 + 2.0, 60.0);
        let mut prim = Prim::new_box(LocalId(1), owner, place, Vec3::ONE);
        let (asset, asset_type) = (sources[number % IDLE_SOURCES], AssetType::LSL_TEXT);
        let (id, name) = (ItemId::random(), "door".into());
        let item = TaskItem { id, name, owner, asset, asset_type, ..TaskItem::default() };
        prim.inventory = Vec::from_iter((number < scripts).then_some(item));
        region.scene.receive_object(Object::new(prim));
    }
    for _ in 0..SETTLING_FRAMES {
        crowd.frame();
        crowd.region().simulator.workers.wait_until_idle();
    }
    let region = crowd.region();
    assert_eq!(
        region
            .scripts
            .top(region.now, usize::MAX, |_| true)
            .iter()
            .filter(|it| it.ms_per_second > 0.0)
            .count(),
        scripts
    );
    (crowd, resident_bytes().saturating_sub(before))
}

fn resident_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.split_whitespace().next().unwrap().parse::<usize>().unwrap() << 10
}
