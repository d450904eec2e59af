//! A real distribution's `OpenSim.ini` and region file, as they are and as Windows saves them.

use crate::material;
use heartland::host::opensim::{Installation, Mode};
use std::fs;

#[test]
fn the_diva_files_are_understood_in_each_form() {
    let windows = |text: &str| format!("\u{feff}{}\r\n", Vec::from_iter(text.lines()).join("\r\n"));
    type Form<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let forms: [Form; 4] = [
        &|text| text.into(),
        &|text| windows(text).into(),
        &|text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        &|text| text.replace(" = ", "=").replace('"', "").into(),
    ];
    for form in forms {
        let bin = tempfile::tempdir().unwrap();
        fs::create_dir(bin.path().join("Regions")).unwrap();
        for (from, to) in [("OpenSim-diva", "OpenSim"), ("Regions-var512", "Regions/Regions")] {
            let text = fs::read_to_string(material(&format!("samples/{from}.ini"))).unwrap();
            fs::write(bin.path().join(format!("{to}.ini")), form(&text)).unwrap();
        }
        let installation = Installation::read(bin.path()).unwrap();
        let private = installation.value("Const", "PrivURL").unwrap();
        assert_eq!((private.text.as_str(), private.line), ("http://127.0.0.1", 66));
        assert_eq!(installation.mode(), Mode::Standalone);
        let lines = Vec::from_iter(installation.warnings().iter().map(|warning| warning.line));
        assert_eq!(lines, [None, Some(1082), Some(1261)]);

        let [region] = &installation.regions().unwrap()[..] else { panic!("one region") };
        assert_eq!((&*region.name, region.location()), ("My World", [5000, 5000]));
        assert_eq!((region.size.metres(), region.bind.to_string()), (512, "0.0.0.0:9000".into()));
        let carried = installation.carry_settings();
        assert_eq!((&*carried.toml, carried.http_port), ("public_address = \"SYSTEMIP\"\n", 9000));
    }
}
