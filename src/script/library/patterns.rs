//! Regular expressions. They run in linear time, so back-references and look-around are refused.

use super::super::fault::{Fault, room_for};
use super::super::value::{List, units};
use super::{Arguments, Outcome, Pure, from_end, ok};
use regex_lite::{Captures, Regex, RegexBuilder};

/// The parser takes quadratic time over named groups.
const MAX_PATTERN_BYTES: usize = 8 << 10;
const MAX_COMPILED_BYTES: usize = 64 << 10;
/// Of one byte of text against one part of a pattern, in instructions.
const STEP_COST: usize = 4;

pub fn find(name: &str) -> Option<Pure> {
    Some(match name {
        "llReplaceSubString" => replace_substring,
        "osRegexIsMatch" => |a| match Pattern::new(a) {
            Ok(pattern) => ok(pattern.next(a, 0)?.is_some()),
            Err(_) => {
                a.warn("the pattern is malformed or not supported");
                ok(false)
            }
        },
        "osMatchString" => |a| {
            let Some(start) = start(a, 2) else { return ok(List::default()) };
            let (text, mut list) = (a.text(0), List::default());
            Pattern::new(a)?.each(a, start, usize::MAX, |found| {
                for group in found.iter().flatten() {
                    a.charge(group.len() + if text.is_plain() { 0 } else { group.start() })?;
                    let index =
                        if text.is_plain() { group.start() } else { units(&text[..group.start()]) };
                    list.extend([group.as_str().into(), (index as i32).into()]);
                    room_for(ok(list.clone())?.bytes())?;
                }
                Ok(())
            })?;
            ok(list)
        },
        "osReplaceString" => |a| match start(a, 4) {
            Some(start) => Pattern::new(a)?.replace(
                a,
                start,
                0,
                usize::try_from(a.integer(3)).unwrap_or(usize::MAX),
            ),
            None => ok(a.text(0).clone()),
        },
        _ => return None,
    })
}

/// The byte at which an argument says to start, if that is within the text.
fn start(a: &Arguments, index: usize) -> Option<usize> {
    let text = a.text(0);
    let unit = usize::try_from(from_end(a.integer(index), text.units())).ok()?;
    (unit < text.units()).then(|| text.offset(unit))
}

/// OpenSimulator takes the pattern for a regular expression, and leaves the text alone if it is none.
fn replace_substring(a: &Arguments) -> Outcome {
    let (text, sought, new) = (a.text(0), &**a.text(1), a.text(2));
    let count = if a.integer(3) == 0 { usize::MAX } else { a.integer(3).unsigned_abs() as usize };
    if text.is_empty() || sought.is_empty() {
        return ok(text.clone());
    }
    if !sought.contains(|character| r"\^$.|?*+()[{".contains(character)) && !new.contains('$') {
        let limit = count.saturating_add(1);
        let mut kept: Vec<_> = if a.integer(3) < 0 {
            text.rsplitn(limit, sought).collect()
        } else {
            text.splitn(limit, sought).collect()
        };
        if a.integer(3) < 0 {
            kept.reverse();
        }
        room_for((kept.len() - 1).saturating_mul(new.len()))?;
        return ok(kept.join(new));
    }
    let Ok(pattern) = Pattern::new(a) else { return ok(text.clone()) };
    let mut matches = 0usize;
    if a.integer(3) < 0 {
        pattern.each(a, 0, usize::MAX, |_| {
            matches += 1;
            Ok(())
        })?;
    }
    pattern.replace(a, 0, matches.saturating_sub(count), count)
}

/// The second argument, to be sought in the first.
struct Pattern {
    regex: Regex,
    /// Of one byte of text, at worst.
    cost: usize,
    /// How many bytes a search can look beyond its match, if there is a limit.
    reach: Option<usize>,
}

impl Pattern {
    fn new(a: &Arguments) -> Result<Self, Fault> {
        let source = a.text(1);
        if source.len() > MAX_PATTERN_BYTES {
            return Err(Fault::other(format!("a pattern has at most {MAX_PATTERN_BYTES} bytes")));
        }
        a.charge(2000 + 100 * source.len())?;
        // A counted repeat makes a pattern far larger than its text, so its size is found by trial.
        let mut bytes = 512;
        loop {
            a.charge(bytes)?;
            match RegexBuilder::new(source).size_limit(bytes).build() {
                Ok(regex) => {
                    let cost = STEP_COST * regex.captures_len() * bytes / 64;
                    let repeats = source.trim_end_matches(['*', '+']).contains(['*', '+', '{']);
                    a.charge(cost.saturating_mul(a.value(0).text().len()))?;
                    return Ok(Self { regex, cost, reach: (!repeats).then_some(source.len()) });
                }
                Err(error) if bytes >= MAX_COMPILED_BYTES => {
                    return Err(Fault::other(error.to_string()));
                }
                Err(_) => bytes *= 2,
            }
        }
    }

    /// One pass over the text is paid for already. This pays for what is looked at again.
    fn next<'a>(&self, a: &Arguments<'a>, from: usize) -> Result<Option<Captures<'a>>, Fault> {
        let text: &str = a.value(0).text();
        let again = if from == 0 { 0 } else { self.reach.unwrap_or(text.len() - from) };
        a.charge(self.cost.saturating_mul(again + 1))?;
        Ok(self.regex.captures_at(text, from))
    }

    fn each(
        &self,
        a: &Arguments,
        start: usize,
        count: usize,
        mut visit: impl FnMut(&Captures) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (text, mut from) = (a.value(0).text(), start);
        for _ in 0..count {
            let Some(found) = self.next(a, from)? else { break };
            visit(&found)?;
            let Some(whole) = found.get(0).filter(|whole| whole.start() < text.len()) else {
                break;
            };
            from = text.ceil_char_boundary(whole.end() + usize::from(whole.is_empty()));
        }
        Ok(())
    }

    /// Puts the third argument in place of `count` matches, after passing over `skip`.
    fn replace(&self, a: &Arguments, start: usize, mut skip: usize, count: usize) -> Outcome {
        let (text, mut result, mut copied) = (a.text(0), String::new(), 0);
        self.each(a, start, count.saturating_add(skip), |found| {
            let Some(whole) = found.get(0).filter(|_| skip == 0) else {
                skip = skip.saturating_sub(1);
                return Ok(());
            };
            result.push_str(&text[copied..whole.start()]);
            copied = whole.end();
            expand(found, a.text(2), &mut result)?;
            a.charge(0)
        })?;
        ok(result + &text[copied..])
    }
}

/// .NET's `$1`, `${name}`, `$&` and `$$`. Any other `$` stands for itself.
fn expand(found: &Captures, mut template: &str, result: &mut String) -> Result<(), Fault> {
    const MAX_NAME_BYTES: usize = 32;
    while let Some((before, after)) = template.split_once('$') {
        result.push_str(before);
        let near = &after[..after.floor_char_boundary(MAX_NAME_BYTES)];
        let digits = near.bytes().take_while(u8::is_ascii_digit).count();
        let (name, length) = match near.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some((name, _)) => (name, name.len() + 2),
            None if near.starts_with('&') => ("0", 1),
            None => (&near[..digits], digits),
        };
        let group = match name.parse::<usize>() {
            Ok(index) => {
                (index < found.len()).then(|| found.get(index).map_or("", |group| group.as_str()))
            }
            Err(_) => found.name(name).map(|group| group.as_str()),
        };
        result.push_str(group.unwrap_or("$"));
        template = &after[if group.is_some() { length } else { after.starts_with('$').into() }..];
        room_for(result.len())?;
    }
    result.push_str(template);
    room_for(result.len())
}
