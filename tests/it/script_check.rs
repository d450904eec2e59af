//! `heartland script check`, through the real binary.

use crate::binary::World;
use serde_json::{Value, json};
use std::fs;

#[test]
fn it_succeeds_only_if_every_file_compiles() {
    let (world, folder) = (World::default(), tempfile::tempdir().unwrap());
    let utf16 = "\u{feff}default {}\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bad = "default {\n  timer() { llSey(0, \"\"); }\n}";
    for (name, bytes) in
        [("good.lsl", "default {}".into()), ("wide.lsl", utf16), ("bad.lsl", Vec::from(bad))]
    {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let check = |arguments: &[&str]| {
        let mut command = world.command(&["script", "check"]);
        let output = command.args(arguments).current_dir(folder.path()).output().unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(check(&["good.lsl", "wide.lsl"]), (true, "2 of 2 compiled.\n".into()));

    let message = "there is no function `llSey`; did you mean `llSay`?";
    let (succeeded, text) = check(&["bad.lsl", "good.lsl", "missing.lsl"]);
    assert!(
        !succeeded
            && text.starts_with(&format!("bad.lsl:2:13: {message}\nmissing.lsl: No such file")),
        "{text}"
    );

    let (succeeded, text) = check(&["--json", "good.lsl", "bad.lsl"]);
    let wanted = json!([
        { "file": "good.lsl", "error": null },
        { "file": "bad.lsl", "error": { "line": 2, "column": 13, "message": message } },
    ]);
    assert_eq!((succeeded, serde_json::from_str::<Value>(&text).unwrap()), (false, wanted));
}
