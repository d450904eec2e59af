//! Every script in the sample archives, against what OpenSimulator 0.9.3.1 said of it.

use crate::harness::Plan;
use crate::material;
use flate2::read::GzDecoder;
use heartland::protocol::messages::{ChatFromSimulator, ObjectGrab, object_grab};
use region_format::{AgentId, PrimFlags};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;

/// An archive holds the scripts of nested objects as assets too, so this finds them all.
#[test]
fn scripts_compile_if_opensimulator_compiles_them() {
    let mut refused = Vec::new();
    for (archive, scripts) in [
        ("samples/hillpeople.oar", 47),
        ("samples/testerparts.iar", 10),
        ("samples/penrose.oar", 1),
        ("wire/oars/alder-256.oar", 2),
        ("wire/oars/birch-512.oar", 2),
    ] {
        let mut tar = tar::Archive::new(GzDecoder::new(File::open(material(archive)).unwrap()));
        let entries = tar.entries().unwrap().map_while(Result::ok);
        let mut found = 0;
        for mut entry in entries.filter(|entry| entry.path_bytes().ends_with(b".lsl")) {
            let mut source = Vec::new();
            entry.read_to_end(&mut source).unwrap();
            let error = heartland::script::compile(&String::from_utf8_lossy(&source)).err();
            refused.extend(error.map(|error| format!("{archive}:{error}")));
            found += 1;
        }
        assert_eq!(found, scripts, "{archive}");
    }
    // OpenSimulator refuses the same call: it is of the JsonStore module, which is off by default.
    assert_eq!(refused.len(), 1, "{refused:?}");
    assert!(
        refused[0].starts_with("samples/penrose.oar:47:22: there is no function `JsonGetValue`")
    );
}

#[test]
fn hillpeoples_scripts_are_touched_and_run_for_five_minutes_without_an_error() {
    let (mut content, assets) = crate::archives::import("samples/hillpeople.oar", 256, 3);
    // They go to Test One, who is then told of their errors.
    for object in &mut content.objects {
        std::sync::Arc::make_mut(object).root_mut().owner = AgentId::NIL;
    }
    let mut world = Plan::alpha(256).content(|it| it.objects = content.objects).start();
    assets.iter().for_each(|asset| _ = world.services().assets.store(asset));
    let one = world.enter("Test One", 128.0, 128.0);
    world.run(5.0);
    assert_eq!(world.region().scripts.count(), 134);

    let objects = world.region().scene.view().to_content().objects;
    let prims = objects.iter().flat_map(|object| object.prims());
    let touchable: Vec<_> = prims.filter(|prim| prim.flags.contains(PrimFlags::TOUCH)).collect();
    assert!(!touchable.is_empty());
    for prim in touchable {
        let object_data = object_grab::ObjectData { local_id: prim.local_id, ..Default::default() };
        let agent_data = world[one].agent_data();
        world[one].send(&ObjectGrab { agent_data, object_data, surface_info: Vec::new() });
    }
    world.run(300.0);
    let lines = world[one].all::<ChatFromSimulator>().into_iter().map(|line| line.chat_data);
    let errors = lines.filter(|line| line.chat_type == 6).map(|line| line.message);
    let faults = errors.filter(|error| !error.ends_with("so it is being slowed down"));
    assert_eq!(BTreeSet::from_iter(faults), BTreeSet::new());
}
