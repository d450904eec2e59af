//! Cutting, searching and changing strings.

use super::super::convert::character;
use super::super::fault::{Fault, room_for};
use super::super::value::units;
use super::{Arguments, Outcome, Pure, from_end, ok, picked, within};
use std::ops::Range;
use std::time::{Duration, UNIX_EPOCH};
use uuid::Uuid;

pub fn find(name: &str) -> Option<Pure> {
    Some(match name {
        "llStringLength" => |a| ok(a.value(0).text().units() as i32),
        "llGetSubString" => |a| {
            let text = a.indexed_text(0);
            ok(picked(a.integer(1), a.integer(2), text.units())
                .map(|range| text.part(range))
                .concat())
        },
        "llDeleteSubString" => delete,
        "llInsertString" => |a| {
            let text = a.text(0);
            let mut place = text.offset(within(from_end(a.integer(1), text.units()), text.units()));
            // Counting from the end into the middle of a character goes before it.
            if a.integer(1) < 0
                && units(&text[..place]) as i64 > from_end(a.integer(1), text.units()).max(0)
            {
                place = text.floor_char_boundary(place - 1);
            }
            ok([&text[..place], a.text(2), &text[place..]].concat())
        },
        "llSubStringIndex" => |a| {
            let text = a.text(0);
            ok(text
                .find(&**a.text(1))
                .filter(|_| !text.is_empty())
                .map_or(-1, |offset| units(&text[..offset]) as i32))
        },
        "llToUpper" => |a| ok(recase(a.text(0), char::to_uppercase)),
        "llToLower" => |a| ok(recase(a.text(0), char::to_lowercase)),
        "llStringTrim" => |a| {
            let text: &str = a.text(0);
            ok(match a.integer(1) {
                1 => text.trim_start(),
                2 => text.trim_end(),
                3 => text.trim(),
                _ => text,
            })
        },
        "llChar" => {
            |a| ok(if a.integer(0) == 0 { String::new() } else { character(a.integer(0)).into() })
        }
        "llOrd" => |a| {
            let text = a.indexed_text(0);
            let index = usize::try_from(from_end(a.integer(1), text.units()))
                .ok()
                .filter(|index| *index < text.units());
            ok(index
                .and_then(|index| text[..text.offset(index + 1)].chars().next_back())
                .map_or(0, |found| found as i32))
        },
        "llHash" => |a| {
            ok(a.text(0)
                .chars()
                .fold(0i32, |hash, next| hash.wrapping_mul(65_599).wrapping_add(next as i32)))
        },
        "llGenerateKey" => |_| ok(Uuid::new_v4().to_string()),
        "osIsUUID" => |a| ok(is_key(a.text(0))),
        "osUnixTimeToTimestamp" => |a| {
            let seconds =
                u64::try_from(a.integer(0)).map_err(|_| Fault::other("the time is before 1970"))?;
            let time = humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds));
            ok(time.to_string().replace('Z', ".0000000Z"))
        },
        "osStringSubString" => |a| {
            let is_none = a.len() == 3 && a.integer(2) <= 0;
            ok(if is_none { "" } else { a.indexed_text(0).part(window(a, 1)) })
        },
        "osStringRemove" => |a| {
            let (text, cut) = (a.text(0), window(a, 1));
            ok(if cut.start == text.units() {
                String::new()
            } else {
                [text.part(0..cut.start), text.part(cut.end..text.units())].concat()
            })
        },
        "osStringStartsWith" => {
            |a| ok(search(a, searched(a), |text, sought| text.starts_with(sought).then_some(0)) == 0)
        }
        "osStringEndsWith" => {
            |a| ok(search(a, searched(a), |text, sought| text.ends_with(sought).then_some(0)) == 0)
        }
        "osStringIndexOf" => |a| ok(search(a, searched(a), |text, sought| text.find(sought))),
        "osStringLastIndexOf" => |a| {
            // OpenSimulator counts back from the offset, and fails if that passes the start.
            let ahead = searched(a);
            let back = (ahead.start + 1)
                .checked_sub(ahead.len())
                .filter(|_| a.len() == 5 && !ahead.is_empty());
            ok(search(
                a,
                back.map_or(ahead.clone(), |start| start..ahead.start + 1),
                |text, sought| text.rfind(sought),
            ))
        },
        "osStringReplace" => |a| {
            let (text, old, new) = (a.text(0), &**a.text(1), a.text(2));
            if old.is_empty() {
                return ok("");
            }
            room_for(text.matches(old).count().saturating_mul(new.len()))?;
            ok(text.replace(old, new))
        },
        "osFormatString" => format,
        _ => return None,
    })
}

pub fn is_key(text: &str) -> bool {
    let text = text.trim();
    matches!(text.len(), 32 | 36) && Uuid::try_parse(text).is_ok()
}

/// One character for each, so `ß` stays as it is.
fn recase<I: ExactSizeIterator<Item = char>>(text: &str, change: fn(char) -> I) -> String {
    text.chars()
        .map(|old| {
            Some(change(old)).filter(|new| new.len() == 1).and_then(Iterator::last).unwrap_or(old)
        })
        .collect()
}

fn delete(a: &Arguments) -> Outcome {
    let text = a.text(0);
    let length = text.units();
    let (start, end) = (from_end(a.integer(1), length), from_end(a.integer(2), length));
    let (from, to) = (within(start, length), within(end + 1, length));
    if start <= end {
        ok([text.part(0..from), text.part(to..length)].concat())
    } else {
        // OpenSimulator keeps the first character when `end` is 0.
        ok(text.part(if end == 0 { 0 } else { to }..from))
    }
}

/// The units that an offset and the count after it pick. No count means all the rest.
fn window(a: &Arguments, index: usize) -> Range<usize> {
    let length = a.value(0).text().units();
    let (start, count) = (within(a.integer(index).into(), length), a.integer(index + 1));
    start..if count <= 0 { length } else { length.min(start + count as usize) }
}

/// Of five arguments, the third and fourth are a window.
fn searched(a: &Arguments) -> Range<usize> {
    if a.len() == 5 { window(a, 2) } else { 0..usize::MAX }
}

/// The last argument says whether to ignore case.
fn search(a: &Arguments, window: Range<usize>, find: fn(&str, &str) -> Option<usize>) -> i32 {
    let fold = |text: &str| {
        if a.integer(a.len() - 1) == 0 { text.into() } else { recase(text, char::to_uppercase) }
    };
    let (text, sought) = (fold(a.text(0).part(window.clone())), fold(a.text(1)));
    let found = find(&text, &sought).filter(|_| !sought.is_empty());
    found.map_or(-1, |offset| (window.start + units(&text[..offset])) as i32)
}

/// .NET's `{index,width:format}`. The format is ignored, as it is for every LSL type.
fn format(a: &Arguments) -> Outcome {
    let (mut rest, items, mut text): (&str, _, _) = (a.text(0), a.list(1), String::new());
    let malformed =
        || Fault::other("the format is malformed, or names an item that the list lacks");
    while let Some(brace) = rest.find(['{', '}']) {
        text.push_str(&rest[..brace]);
        rest = &rest[brace..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text.push_str(&rest[..1]);
            rest = &rest[2..];
            continue;
        }
        let (field, after) =
            rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).ok_or_else(malformed)?;
        let field = field.split(':').next().unwrap_or(field);
        let (index, width) = field.split_once(',').unwrap_or((field, "0"));
        let item = index
            .trim_end()
            .parse()
            .ok()
            .and_then(|index: usize| items.get(index))
            .ok_or_else(malformed)?;
        let (item, width) =
            (item.to_string(), width.trim().parse::<i16>().map_err(|_| malformed())?);
        let padding = " ".repeat(usize::from(width.unsigned_abs()).saturating_sub(units(&item)));
        text.extend(if width < 0 { [item, padding] } else { [padding, item] });
        a.charge(200)?;
        room_for(text.len())?;
        rest = after;
    }
    ok(text + rest)
}
