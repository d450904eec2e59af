//! Every script in the sample archives, against what OpenSimulator 0.9.3.1 said of it.

use crate::material;
use flate2::read::GzDecoder;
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
