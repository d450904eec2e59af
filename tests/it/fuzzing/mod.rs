//! Runs the fuzzer's targets on their seeds, and leaves the seeds where `tests/fuzz/run` finds them.

mod files;
#[path = "../../fuzz/targets/mod.rs"]
mod targets;
mod wire;

use std::fs;
use std::path::Path;

type Seeds = Vec<Vec<u8>>;

/// One input of these parts.
macro_rules! seed {
    ($($part:expr),* $(,)?) => {
        [$(AsRef::<[u8]>::as_ref(&$part)),*].join(crate::fuzzing::targets::SEAM)
    };
}
use seed;

fn numbered(number: u8, rest: impl AsRef<[u8]>) -> Vec<u8> {
    [&[number], rest.as_ref()].concat()
}

/// The seeds that the target does not take.
fn refused(name: &str, seeds: &Seeds) -> Vec<String> {
    let target = targets::named(name).unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("seeds").join(name);
    fs::create_dir_all(&folder).unwrap();
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
    }
    let refused = seeds.iter().filter(|seed| !target(seed));
    let refused =
        refused.map(|seed| seed[..seed.len().min(80)].escape_ascii().to_string()).collect();
    targets::live::clear_stage();
    refused
}

macro_rules! all_are_taken {
    ($($from:ident::$name:ident),*) => {$(
        #[test]
        fn $name() {
            assert_eq!(refused(stringify!($name), &$from::$name()), [""; 0]);
        }
    )*};
}

all_are_taken!(wire::assets, wire::capabilities, wire::datagrams, wire::http, wire::llsd);
all_are_taken!(wire::peers, wire::robust, wire::shapes, wire::xmlrpc);
all_are_taken!(files::archives, files::configuration, files::objects, files::snapshots);
all_are_taken!(files::script_data, files::scripts, files::terrain);

#[test]
fn messages() {
    let seeds = wire::messages();
    // Half of all messages are for viewers, and many of the rest have no answer.
    let answered = seeds.len() - refused("messages", &seeds).len();
    assert!(answered > 80, "{answered}");
}

#[test]
fn no_format_follows_nesting_to_the_end_of_the_stack() {
    let nested = |start: &str, end: &str| start.repeat(20_000) + &end.repeat(20_000);
    let inside = |root: &str| format!("<{root}>{}</{root}>", nested("<a>", "</a>"));
    let (json, object) = (nested("[", "]"), inside("SceneObjectGroup"));
    let inputs = [
        ("archives", seed![format!("archive.xml\n{}", inside("archive"))]),
        ("archives", seed!["archive.xml\n<archive/>", format!("objects/a.xml\n{object}")]),
        (
            "archives",
            seed!["archive.xml\n<archive/>", format!("inventory/{}\n", "a/".repeat(2000))],
        ),
        ("configuration", numbered(0, seed!["", format!("grid_name = {json}")])),
        ("configuration", numbered(1, inside("Nini"))),
        ("llsd", seed![json]),
        ("llsd", seed![nested("[\0\0\0\x01", "]")]),
        ("llsd", seed![inside("llsd")]),
        ("objects", seed![object]),
        ("peers", seed!["POST", "/object/a/", "", json]),
        ("robust", numbered(0, inside("ServerResponse"))),
        ("robust", numbered(24, format!("{{\"result\":{json}}}"))),
        ("xmlrpc", seed![inside("methodCall")]),
    ];
    for (name, input) in inputs {
        assert!(!targets::named(name).unwrap()(&input), "{name}");
    }
}

#[test]
fn documents_of_countless_tiny_values_are_refused() {
    use heartland::protocol::{llsd, llsd::Llsd, xml};
    let notation = format!("[{}]", "!".repeat(llsd::MAX_VALUES));
    assert!(matches!(Llsd::from_notation(notation.as_bytes()), Err(llsd::LlsdError::TooMany)));
    let document = "<a>".to_owned() + &"<a/>".repeat(xml::MAX_ELEMENTS);
    assert!(matches!(xml::Element::parse(document.as_bytes(), 2), Err(xml::XmlError::TooMany)));
}

#[test]
fn a_png_whose_palette_ends_within_a_colour_is_refused() {
    let reads = |palette| targets::files::terrain(&numbered(5, files::png(8, 3, palette)));
    assert_eq!(["abcdef", "abcde", "abcd"].map(reads), [true, false, false]);
}

#[test]
fn a_database_column_is_kept_as_xml_only_if_it_is_one_whole_element() {
    let kept = |xml: &str| {
        let object = heartland::host::opensim::decode_prim(&[("vehicle", xml.as_bytes())]);
        let extras = object.root().extras.clone().unwrap_or_default();
        extras.unknown.iter().map(|element| element.xml.to_string()).collect::<String>()
    };
    assert_eq!(kept("<?xml version='1.0'?> <Vehicle/>"), "<Vehicle/>");
    assert_eq!(["<Vehicle/></a>", "<Vehicle/><", "<Name/>"].map(kept), [""; 3]);
}
