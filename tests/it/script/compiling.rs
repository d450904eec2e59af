//! Compile errors, the compiler's limits, and the table of names.

use super::*;

fn error(source: &str) -> String {
    compile(source).unwrap_err().to_string()
}

#[test]
fn errors_give_line_column_and_cause() {
    for (statement, wanted) in [
        ("llSey(0, \"é\");", "2:2: there is no function `llSey`; did you mean `llSay`?"),
        ("llSay(\"é\", nothing);", "2:13: `nothing` is not declared"),
        ("llSay(\"a\");", "2:2: `llSay` takes (integer, string), but is given (string)"),
        ("integer i = 1.5;", "2:14: expected integer, but found float; cast it with `(integer)`"),
        ("integer i = 1 integer j;", "2:16: expected `;`, but found `integer`"),
        ("vector v; v + 1;", "2:14: `+` does not apply to vector and integer"),
        (
            "integer\u{a0}i;",
            "2:9: a non-breaking space (U+00A0) stands here; use an ordinary space",
        ),
        ("llSay(0, \"a);", "2:11: this quote is never closed"),
        ("jump away;", "2:7: there is no label `away` in this block or one around it"),
    ] {
        for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
            assert_eq!(
                error(&format!(
                    "{mark}default {{ timer() {{ // note{line_end}\t{statement}{line_end}}} }}"
                )),
                wanted
            );
        }
    }
    assert_eq!(
        error("//YEngine:c#\ndefault {}"),
        "1:1: the first line asks for a language other than LSL"
    );
}

#[test]
fn nesting_of_every_kind_works_up_to_the_limit_and_is_refused_beyond() {
    for (open, middle, close) in [
        ("(", "i", ")"),
        ("- ", "i", ""),
        ("llAbs(", "i", ")"),
        ("[", "i", "]"),
        ("<0, 0, ", "i", " >.x"),
        ("i = ", "i", ""),
        ("i + ", "i", ""),
        ("i ? i : ", "i", ""),
        ("{", "i;", "}"),
        ("while (i) ", "i", ""),
        ("if (i) i++; else ", "i", ""),
    ] {
        let nested = |depth| {
            in_state_entry(&format!(
                "integer i; {}{middle}{};",
                open.repeat(depth),
                close.repeat(depth)
            ))
        };
        let deepest = if close.ends_with(".x") { MAX_NESTING / 2 - 1 } else { MAX_NESTING - 5 };
        assert_eq!(Room::default().run(&mut start(&nested(deepest))), Pause::Idle, "{open}");
        assert!(error(&nested(5 * MAX_NESTING)).contains("more than 1000 deep"), "{open}");
    }
}

#[test]
fn sources_and_programs_have_limits() {
    assert!(error(&" ".repeat(MAX_SOURCE_BYTES + 1)).contains("the source is over"));
    assert!(error(&in_state_entry(&"key k;".repeat(66_000))).contains("over 65535 variables"));
    // Constants that double must not be folded without end.
    let doubling: String = (0..60).map(|n| format!("constant C{} = C{n} + C{n};", n + 1)).collect();
    assert!(
        error(&format!("yoptions; constant C0 = \"x\"; {doubling} default {{}}"))
            .contains("must be a constant")
    );
}

#[test]
fn equal_sources_share_a_program_while_it_is_used() {
    let programs = Programs::default();
    let first = programs.get("default {}").unwrap();
    assert!(Arc::ptr_eq(&first, &programs.get("default {}").unwrap()));
    assert!(!Arc::ptr_eq(&first, &programs.get("default { }").unwrap()));
    assert_eq!(Arc::strong_count(&first), 1);
}
