//! Reading, cutting and searching lists, and turning them into text and back.

use super::super::convert::{cast, parse_float};
use super::super::fault::{Fault, room_for};
use super::super::value::{List, Type, Value};
use super::strings::is_key;
use super::{Arguments, Outcome, Pure, from_end, ok, picked, within};

pub fn find(name: &str) -> Option<Pure> {
    Some(match name {
        "llGetListLength" => |a| ok(a.value(0).list().len() as i32),
        "llList2Integer" => |a| item_as(a, Type::Integer),
        "llList2String" => |a| item_as(a, Type::String),
        "llList2Vector" => |a| item_as(a, Type::Vector),
        "llList2Rot" => |a| item_as(a, Type::Rotation),
        "llList2Key" => |a| ok(item(a).map(Value::text).cloned().unwrap_or_default()),
        "llList2Float" => |a| match item(a) {
            Some(Value::String(text)) if is_key(text) => {
                ok(cast(item_as(a, Type::Integer)?, Type::Float))
            }
            Some(Value::String(text)) => ok(leading_float(text).unwrap_or(0.0)),
            _ => item_as(a, Type::Float),
        },
        "llGetListEntryType" => |a| {
            ok(match item(a) {
                Some(Value::String(text)) if is_key(text) => Type::Key as i32 + 1,
                other => other.map_or(0, |item| item.kind() as i32 + 1),
            })
        },
        "osListAsInteger" => |a| exactly(a, Type::Integer),
        "osListAsFloat" => |a| exactly(a, Type::Float),
        "osListAsString" => |a| exactly(a, Type::String),
        "osListAsVector" => |a| exactly(a, Type::Vector),
        "osListAsRotation" => |a| exactly(a, Type::Rotation),
        "llList2List" => |a| {
            let list = a.value(0).list();
            joined(&picked(a.integer(1), a.integer(2), list.len()).map(|range| &list[range]))
        },
        "llDeleteSubList" => |a| {
            let list = a.value(0).list();
            let (start, end) = bounds(a, list.len());
            let (from, to) = (start.min(list.len()), (end + 1).min(list.len()));
            if start <= end {
                joined(&[&list[..from], &list[to..]])
            } else {
                joined(&[&list[to..from]])
            }
        },
        "llListInsertList" => |a| {
            let list = a.value(0).list();
            let (before, after) =
                list.split_at(within(from_end(a.integer(2), list.len()), list.len()));
            joined(&[before, a.list(1), after])
        },
        "llListReplaceList" => replace,
        "llList2ListStrided" | "llList2ListSlice" => strided,
        "osOldList2ListStrided" => strided_as_of_old,
        "llListFindList" => |a| if a.list(0).is_empty() { ok(-1) } else { find_next(a, 0, -1, 0) },
        "llListFindListNext" => |a| find_next(a, 0, -1, a.integer(2)),
        "osListFindListNext" => |a| find_next(a, a.integer(2), a.integer(3), a.integer(4)),
        "llListFindStrided" => |a| match (a.list(0).len(), a.list(1).len()) {
            (0, _) => ok(-1),
            (_, 0) => ok(0),
            _ => ok(matches(a, a.integer(2), a.integer(3), a.integer(4))?
                .first()
                .copied()
                .unwrap_or(-1)),
        },
        "llList2CSV" => |a| dump(a, ", "),
        "llDumpList2String" => |a| dump(a, a.text(1)),
        "llCSV2List" => |a| {
            let mut depth = 0usize;
            let fields = a.text(0).split(|character| {
                depth = (depth + usize::from(character == '<'))
                    .saturating_sub((character == '>').into());
                character == ',' && depth == 0
            });
            ok(fields.map(|field| field.trim().into()).collect::<List>())
        },
        "llParseString2List" => |a| parse(a, false),
        "llParseStringKeepNulls" => |a| parse(a, true),
        _ => return None,
    })
}

fn item<'a>(a: &Arguments<'a>) -> Option<&'a Value> {
    let list = a.value(0).list();
    let item = list.get(usize::try_from(from_end(a.integer(1), list.len())).ok()?)?;
    a.add_work(item.text().len());
    Some(item)
}

fn item_as(a: &Arguments, kind: Type) -> Outcome {
    let item = item(a).inspect(|item| {
        if item.kind() != kind {
            a.add_work(super::cost_of_printing(item) as usize);
        }
    });
    ok(item.map_or(kind.blank(), |item| cast(item.clone(), kind)))
}

fn exactly(a: &Arguments, kind: Type) -> Outcome {
    ok(item(a)
        .filter(|item| a.integer(1) >= 0 && item.kind() == kind)
        .cloned()
        .unwrap_or(kind.blank()))
}

/// Unlike the cast, this stops at the first stray character, and allows commas but no exponent.
fn leading_float(text: &str) -> Option<f64> {
    let text = text.trim_start();
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    unsigned.chars().next().filter(char::is_ascii_digit)?;
    let after_whole =
        unsigned.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == ',');
    let rest = after_whole.strip_prefix('.').map_or(after_whole, |decimals| {
        decimals.trim_start_matches(|digit: char| digit.is_ascii_digit())
    });
    parse_float(&text[..text.len() - rest.len()].replace(',', ""))
}

fn joined(parts: &[&[Value]]) -> Outcome {
    let mut list = List::default();
    parts.iter().for_each(|part| list.extend(part.iter().cloned()));
    ok(list)
}

/// The second and third arguments, of which neither falls before the first item.
fn bounds(a: &Arguments, length: usize) -> (usize, usize) {
    let [start, end] = [1, 2].map(|index| from_end(a.integer(index), length).max(0) as usize);
    (start, end)
}

/// Indices that are still negative when counted from the end are counted from the end again, and
/// a start before the list loses the new items. Both are OpenSimulator's doing.
fn replace(a: &Arguments) -> Outcome {
    let (list, new) = (a.value(0).list(), &a.list(1)[..]);
    let length = list.len();
    let (start, end) = (from_end(a.integer(2), length), from_end(a.integer(3), length));
    let part = |start: i64, end: i64| {
        let [start, end] =
            [start, end].map(|index| index.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
        picked(start, end, length).map(|range| &list[range])
    };
    if start > end {
        let [first, second] = part(end + 1, start - 1);
        return joined(&[first, second, new]);
    }
    let [first, second] = if end + 1 < length as i64 { part(end + 1, -1) } else { [&[][..]; 2] };
    joined(&[&list[..within(start, length)], if start < 0 { &[] } else { new }, first, second])
}

/// Strides are counted from the start of the list, not from `start`.
fn strided(a: &Arguments) -> Outcome {
    let (list, stride) = (a.value(0).list(), a.integer(3).max(1) as usize);
    let (start, end) =
        Some(bounds(a, list.len())).filter(|(start, end)| start <= end).unwrap_or((0, list.len()));
    let Some(offset) =
        usize::try_from(from_end(a.integer(4), stride)).ok().filter(|offset| *offset < stride)
    else {
        return ok(List::default());
    };
    let items = list.iter().take(end + 1).skip(start.next_multiple_of(stride) + offset);
    ok(items.step_by(stride).cloned().collect::<List>())
}

fn strided_as_of_old(a: &Arguments) -> Outcome {
    let list = a.list(0);
    let [start, end] =
        [1, 2].map(|index| from_end(a.integer(index), list.len()).min(list.len() as i64));
    let stride = a.integer(3).unsigned_abs().max(1) as usize;
    let mut places: Vec<_> = (0..list.len()).collect();
    if a.integer(3) < 0 && start != end {
        places.reverse();
    }
    let is_picked = |place: i64| {
        if start <= end { (start..=end).contains(&place) } else { place <= end || place >= start }
    };
    let places = places.into_iter().step_by(stride).filter(|place| is_picked(*place as i64));
    ok(places.map(|place| list[place].clone()).collect::<List>())
}

/// Where the second list, which is not empty, stands in the first.
fn matches(a: &Arguments, start: i32, end: i32, stride: i32) -> Result<Vec<i32>, Fault> {
    let (list, sought) = (a.list(0), a.list(1));
    // A negative end is the last item of a match, and any other is its first.
    let last = from_end(end, list.len()) - if end < 0 { sought.len() as i64 - 1 } else { 0 };
    let Ok(start) = usize::try_from(from_end(start, list.len())) else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    let windows = list.windows(sought.len()).enumerate().take(within(last + 1, list.len()));
    for (place, window) in windows.skip(start).step_by(stride.max(1) as usize) {
        let equal = window.iter().zip(sought.iter()).take_while(|(item, sought)| item == sought);
        let (count, work) = equal
            .fold((0, 0), |(count, work), (item, _)| (count + 1, work + 4 + item.bytes() / 16));
        a.charge(work)?;
        if count == sought.len() {
            found.push(place as i32);
        }
    }
    Ok(found)
}

fn find_next(a: &Arguments, start: i32, end: i32, instance: i32) -> Outcome {
    let found = match (a.value(0).list().len(), a.value(1).list().len()) {
        (0, 0) => return ok(0),
        (length, 0) => (0..length as i32).collect(),
        _ => matches(a, start, end, 1)?,
    };
    let place = usize::try_from(from_end(instance, found.len())).ok();
    ok(place.and_then(|place| found.get(place)).copied().unwrap_or(-1))
}

fn dump(a: &Arguments, separator: &str) -> Outcome {
    let list = a.printed_list(0);
    room_for(list.len().saturating_sub(1).saturating_mul(separator.len()))?;
    ok(list.iter().map(Value::to_string).collect::<Vec<_>>().join(separator))
}

/// At each place the first separator that fits wins, and failing that the first spacer.
fn parse(a: &Arguments, keeps_empty: bool) -> Outcome {
    let (text, mut list, mut from): (&str, _, _) = (a.text(0), List::default(), 0);
    let marks = [1, 2].into_iter().flat_map(|index| {
        a.printed_list(index).iter().map(move |mark| (mark.to_string(), index == 2))
    });
    let marks: Vec<_> = marks.filter(|(mark, _)| !mark.is_empty()).collect();
    let seek = |mark: &str, from: usize| {
        let found = text[from..].find(mark);
        a.charge(mark.len() + found.unwrap_or(text.len() - from) / 2)
            .map(|()| found.map(|offset| from + offset))
    };
    let mut places = marks.iter().map(|(mark, _)| seek(mark, 0)).collect::<Result<Vec<_>, _>>()?;
    while !text.is_empty() {
        a.charge(32 + marks.len())?;
        for (place, (mark, _)) in places
            .iter_mut()
            .zip(&marks)
            .filter(|(place, _)| place.is_some_and(|place| place < from))
        {
            *place = seek(mark, from)?;
        }
        let next = places
            .iter()
            .zip(&marks)
            .filter_map(|(place, mark)| Some(((*place)?, mark)))
            .min_by_key(|(place, _)| *place);
        let field = &text[from..next.map_or(text.len(), |(place, _)| place)];
        if keeps_empty || !field.is_empty() {
            list.append(field.into());
        }
        let Some((place, (mark, is_spacer))) = next else { break };
        if *is_spacer {
            list.append(mark.as_str().into());
        }
        room_for(list.len() * size_of::<u64>())?;
        from = place + mark.len();
    }
    ok(list)
}
