//! Reads INI files in the dialect of Nini, the library that OpenSimulator uses.
//!
//! As in Nini, `;` starts a comment anywhere outside quotes, quotes have no escapes, and whatever
//! follows a closing quote or a section's `]` is ignored. Beyond Nini, keys match in any letter
//! case, `#` can start a comment line, and single or typographic quotes work too.

use anyhow::{Context, Result, bail};
use std::fmt;
use std::path::Path;

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    file: &'a Path,
    line: usize,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}", self.file.display(), self.line)
    }
}

#[derive(Debug)]
pub struct Section<'a> {
    pub name: &'a str,
    pub place: Place<'a>,
    entries: Vec<Entry<'a>>,
}

#[derive(Debug)]
struct Entry<'a> {
    key: &'a str,
    value: &'a str,
    place: Place<'a>,
}

impl Section<'_> {
    /// Parses the value of `key`, if it has one. An error says where the value is.
    ///
    /// Not for free text: it takes `#` for the start of a comment, which Nini does not.
    pub fn get<T>(&self, key: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        let set = self.entries.iter().filter(|entry| !entry.value.is_empty());
        let mut found = set.filter(|entry| entry.key.eq_ignore_ascii_case(key));
        let Some(Entry { value, place, .. }) = found.next() else { return Ok(None) };
        if let Some(other) = found.find(|other| other.value != *value) {
            bail!("{}: {key} already has another value, on line {}", other.place, place.line);
        }
        let bare = value.split_once('#').map_or(*value, |(bare, _)| bare.trim_end());
        parse(bare).map(Some).with_context(|| format!("{place}: {key} = {value:?}"))
    }
}

/// `file` only names the text in errors. A section that appears twice is returned twice.
pub fn parse<'a>(file: &'a Path, text: &'a str) -> Result<Vec<Section<'a>>> {
    let mut sections = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let place = Place { file, line };
        // Files that were joined together have byte order marks in the middle.
        let text = text.trim_start_matches('\u{feff}').trim();
        read_line(text, place, &mut sections).with_context(|| place.to_string())?;
    }
    Ok(sections)
}

fn read_line<'a>(text: &'a str, place: Place<'a>, sections: &mut Vec<Section<'a>>) -> Result<()> {
    if text.is_empty() || text.starts_with([';', '#']) {
        return Ok(());
    }
    if let Some(rest) = text.strip_prefix('[') {
        let (name, _) = rest.split_once(']').context("the section's name has no closing ]")?;
        sections.push(Section { name: name.trim(), place, entries: Vec::new() });
        return Ok(());
    }
    let (key, rest) =
        text.split_once('=').context("expected [Name], Key = value, or a comment after ;")?;
    let section = sections.last_mut().context("a [Name] line must come before the first key")?;
    section.entries.push(Entry { key: key.trim(), value: read_value(rest.trim())?.trim(), place });
    Ok(())
}

fn read_value(text: &str) -> Result<&str> {
    for (open, close) in QUOTES {
        match text.strip_prefix(open).map(|rest| rest.split_once(close)) {
            Some(Some((value, _))) => return Ok(value),
            Some(None) if open == '"' => bail!("the value has no closing quote"),
            // To Nini the other marks are plain text, as in 'Tis.
            _ => {}
        }
    }
    Ok(text.split_once(';').map_or(text, |(value, _)| value))
}
