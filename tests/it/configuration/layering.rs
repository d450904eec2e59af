//! The order in which an installation's files count, and the references between their keys.

use super::{assert_has, install, read};
use heartland::host::opensim::Installation;

fn text<'a>(installation: &'a Installation, key: &str) -> Option<&'a str> {
    installation.value("A", key).map(|value| value.text.as_str())
}

fn warnings(installation: &Installation) -> String {
    installation.warnings().iter().map(|warning| format!("{warning}\n")).collect()
}

#[test]
fn includes_win_over_opensim_ini_and_the_config_folder_over_all() {
    let root = install(&[
        ("OpenSimDefaults.ini", "[A]\na=0\nb=0\n[Modules]\nInclude-m = addons/*/config/*.ini"),
        ("OpenSim.ini", "[A]\nb=1\nc=1\nd=1\n[Z]\nInclude-z = Config-Include\\ONE.ini"),
        ("addons/x/config/x.ini", "[A]\nc=2\nd=2"),
        ("addons/x/config/x.ini.example", "[A]\nc=9"),
        ("config-include/one.ini", "[A]\nInclude-n = C:\\OS\\bin\\two.ini\nd=3\ne=3"),
        ("two.ini", "[A]\ne=4\nf=4\nInclude-back = ./config-include/../OpenSim.ini"),
        ("config/last.INI", "[A]\n\nf=5"),
    ]);
    for folder in ["", "bin"] {
        let installation = Installation::read(&root.path().join(folder)).unwrap();
        let values = ["a", "b", "c", "d", "e", "f"].map(|key| text(&installation, key).unwrap());
        assert_eq!(values, ["0", "1", "2", "3", "4", "5"]);
        let last = installation.value("a", "F").unwrap();
        assert_eq!((&last.file, last.line), (&installation.bin().join("config/last.INI"), 3));
        assert_eq!(warnings(&installation), "");
    }
}

#[test]
fn within_a_file_the_first_key_and_the_last_section_count() {
    let installation = read(&[("OpenSim.ini", "[A]\nx=1\ny=1\n[B]\n[A]\nx=2\nx=3")]).unwrap();
    assert_eq!([text(&installation, "x"), text(&installation, "y")], [Some("2"), None]);
    assert_has(
        &warnings(&installation),
        &["line 1: [A] comes again", "line 7: \"x\" is set twice"],
    );
}

#[test]
fn references_take_the_last_values_and_listed_variables() {
    let own = "[Const]\nHost = old\nUrl = http://${Host}\n[Environment]\nCARGO_PKG_NAME = ''
        NO_SUCH_VARIABLE = x\n[A]\nurl = ${Const|Url}:1\nenv = ${Environment|CARGO_PKG_NAME}
        unset = <${Environment|NO_SUCH_VARIABLE}>\nunlisted = ${Environment|PATH}\nring = ${A|ring}";
    let installation =
        read(&[("OpenSim.ini", own), ("config/a.ini", "[Const]\nHost=new")]).unwrap();
    let values = ["url", "env", "unset", "unlisted"].map(|key| text(&installation, key).unwrap());
    assert_eq!(values, ["http://new:1", "heartland", "<>", "${Environment|PATH}"]);
    let expected = ["NO_SUCH_VARIABLE\" is not set", "line 11: \"unlisted\"", "refers to itself"];
    assert_has(&warnings(&installation), &expected);
}

#[test]
fn includes_that_are_missing_or_on_the_web_are_warnings() {
    let own =
        "[A]\nInclude-a = gone.ini\nInclude-b = http://me:hunter2@127.0.0.1:1/x\nInclude-c = *.no";
    let warnings = warnings(&read(&[("OpenSim.ini", own), ("OpenSimDefaults.ini", "")]).unwrap());
    assert_has(&warnings, &["line 2: the included file \"gone.ini\"", "line 3", "not fetched"]);
    assert!(warnings.lines().count() == 2 && !warnings.contains("hunter2"), "{warnings}");
}

#[test]
fn what_cannot_move_is_refused_with_its_cause() {
    let keys: String = (0..=20_000).map(|number| format!("k{number}=\n")).collect();
    for (own, cause) in [
        ("[Startup]\nCombineContiguousRegions = True", &["line 2", "mega-region", "varregion"][..]),
        ("[Startup]\nregion_info_source = web", &["line 2", "Regions.ini"]),
        ("[GridService]\nNetworkConnector = x", &["GridServerURI"]),
        ("[A]\nx\n[B", &["OpenSim.ini, line 2", "OpenSim.ini, line 3"]),
        (&format!("[A]\n{keys}"), &["over 20000 keys"]),
    ] {
        assert_has(&read(&[("OpenSim.ini", own)]).unwrap_err(), cause);
    }
    assert_has(&read(&[("OpenSimDefaults.ini", "")]).unwrap_err(), &["never set up"]);
    assert_has(&read(&[("other", "")]).unwrap_err(), &["not an OpenSimulator folder"]);
}
