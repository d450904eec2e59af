//! Reads INI files in the dialect of Nini, the library that OpenSimulator uses.
//!
//! As in Nini, `;` starts a comment anywhere outside quotes, quotes have no escapes, and whatever
//! follows a closing quote or a section's `]` is ignored. Beyond Nini, keys match in any letter
//! case, `#` can start a comment line, and single or typographic quotes work too.

use crate::settings::{Finding, Findings, Place};
use anyhow::Result;
use std::path::Path;

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

#[derive(Debug)]
pub struct Section<'a> {
    pub name: &'a str,
    pub place: Place<'a>,
    pub entries: Vec<Entry<'a>>,
}

#[derive(Debug)]
pub struct Entry<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub place: Place<'a>,
}

impl Section<'_> {
    /// Parses the value of `key`, if it has one. `example` is a good value, for the advice.
    ///
    /// Not for free text: see [`without_remark`].
    pub fn get<T>(
        &self,
        key: &str,
        example: &str,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Option<T>, Finding> {
        let set = self.entries.iter().filter(|entry| !entry.value.is_empty());
        let mut found = set.filter(|entry| entry.key.eq_ignore_ascii_case(key));
        let Some(Entry { value, place, .. }) = found.next() else { return Ok(None) };
        if let Some(other) = found.find(|other| other.value != *value) {
            let line = place.line.unwrap_or_default();
            let message = format!("{key} already has another value, on line {line}");
            return Err(other.place.error(message, "keep only one of the two"));
        }
        parse(without_remark(value)).map(Some).map_err(|error| {
            let fix = format!("write it like {key} = {example}");
            place.error(format!("{key} = {value:?}: {error:#}"), fix)
        })
    }
}

/// Takes `#` for the start of a comment, which Nini does not.
pub fn without_remark(value: &str) -> &str {
    value.split_once('#').map_or(value, |(bare, _)| bare.trim_end())
}

/// `file` only names the text in errors. A section that appears twice is returned twice.
pub fn parse<'a>(file: &'a Path, text: &'a str) -> Result<Vec<Section<'a>>> {
    let mut findings = Findings::default();
    let sections = examine(file, text, &mut findings);
    findings.conclude().map(|()| sections)
}

/// The same, but it goes on past faulty lines.
pub fn examine<'a>(file: &'a Path, text: &'a str, findings: &mut Findings) -> Vec<Section<'a>> {
    let mut sections = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        // Files that were joined together have byte order marks in the middle.
        let text = text.trim_start_matches('\u{feff}').trim();
        findings.keep(read_line(text, Place { file, line: Some(line) }, &mut sections));
        if findings.is_full() {
            break;
        }
    }
    sections
}

fn read_line<'a>(
    text: &'a str,
    place: Place<'a>,
    sections: &mut Vec<Section<'a>>,
) -> Result<(), Finding> {
    if text.is_empty() || text.starts_with([';', '#']) {
        return Ok(());
    }
    if text.contains('\0') {
        return Err(place.error("the line is not text", "save the file as UTF-8"));
    }
    if let Some(rest) = text.strip_prefix('[') {
        let name = rest.split_once(']').map(|(name, _)| name);
        // Begun in any case, so that its keys are not taken for the last section's.
        sections.push(Section { name: name.unwrap_or(rest).trim(), place, entries: Vec::new() });
        let unclosed = || place.error("the section's name has no closing ]", "add one");
        return name.map(drop).ok_or_else(unclosed);
    }
    let (key, rest) = text.split_once('=').ok_or_else(|| {
        place.error("expected [Name] or Key = value", "if it is a comment, begin it with ;")
    })?;
    let section = sections.last_mut().ok_or_else(|| {
        place.error("a [Name] line must come before the first key", "add one above")
    })?;
    let value = read_value(rest.trim());
    let value = value.ok_or_else(|| place.error("the value has no closing quote", "add one"))?;
    section.entries.push(Entry { key: key.trim(), value: value.trim(), place });
    Ok(())
}

fn read_value(text: &str) -> Option<&str> {
    for (open, close) in QUOTES {
        match text.strip_prefix(open).map(|rest| rest.split_once(close)) {
            Some(Some((value, _))) => return Some(value),
            Some(None) if open == '"' => return None,
            // To Nini the other marks are plain text, as in 'Tis.
            _ => {}
        }
    }
    Some(text.split_once(';').map_or(text, |(value, _)| value))
}
