//! Reads `heartland.toml`, and goes on past each fault to find the others.
//!
//! No finding quotes a line, since it may hold a password.

use super::finding::MAX_FINDINGS;
use super::keys::{Keys, dotted};
use super::{Findings, Place, Settings, Url, read_text};
use serde::Deserialize;
use std::collections::HashMap;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

/// Far more than every key with a long comment. It bounds the cost of reading past faults.
const MAX_BYTES: usize = 256 << 10;

pub struct SettingsFile<'a> {
    /// With the default in the place of each faulty value.
    pub settings: Settings,
    path: &'a Path,
    /// By the key's dotted name.
    lines: HashMap<String, usize>,
}

impl<'a> SettingsFile<'a> {
    pub fn examine(path: &'a Path, findings: &mut Findings) -> Self {
        let mut file = Self { settings: Settings::default(), path, lines: HashMap::new() };
        // A dangling link is an error, not an absent file.
        if !path.exists() && !path.is_symlink() {
            return file;
        }
        let whole = Place::whole(path);
        match read_text(path) {
            Ok(text) if text.len() <= MAX_BYTES => file.read(&text, findings),
            Ok(_) => findings.add(whole.error(
                format!("it is larger than {} KiB", MAX_BYTES >> 10),
                "keep only settings in it",
            )),
            Err(error) => findings.add(whole.error(error, "make it a readable file, or remove it")),
        }
        file.compare_keys(findings);
        file
    }

    /// The line of a key, by its dotted name, or else the whole file.
    pub fn place(&self, key: &str) -> Place<'a> {
        Place { file: self.path, line: self.lines.get(key).copied() }
    }

    fn read(&mut self, text: &str, findings: &mut Findings) {
        let breaks = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut reading = Reading { breaks, faulty: HashMap::new(), lines: &mut self.lines };
        let (mut document, faults) = DeTable::parse_recoverable(text);
        reading.note_lines(document.get_ref(), "");
        if let Ok(settings) = toml::from_str(text) {
            self.settings = settings;
            return;
        }
        let source: Vec<_> = text.lines().collect();
        for fault in faults {
            let line = reading.line(fault.span().unwrap_or_default().start);
            let typed = source.get(line - 1).copied().unwrap_or_default();
            reading.fault(
                line,
                format!("not TOML: {}", fault.message()),
                syntax_fix(fault.message(), typed).into(),
            );
        }
        reading.drop_unknown(document.get_mut(), "", &Keys::of_settings());
        // Each round takes out one known key, so there are few.
        while let Err(fault) =
            Settings::deserialize(Deserializer::from(document.clone())).map(|it| self.settings = it)
        {
            let at = fault.span().unwrap_or_default().start;
            let key = remove_at(document.get_mut(), "", at);
            reading.refused(key.as_deref().unwrap_or_default(), at, fault.message());
            if key.is_none() {
                break;
            }
        }
        let mut faulty = Vec::from_iter(reading.faulty);
        faulty.sort();
        for (line, (message, fix)) in faulty {
            findings.add(Place { file: self.path, line: Some(line) }.error(message, fix));
        }
    }

    fn compare_keys(&self, findings: &mut Findings) {
        let Settings { port, admin_port, public_address, public_url, grid, .. } = &self.settings;
        // By their lines, so that a key that is there but faulty is not also missed.
        let has = |key| self.lines.contains_key(key);
        if port == admin_port && *port != 0 {
            let place = self.place(if has("admin_port") { "admin_port" } else { "port" });
            findings.add(place.error(format!("port and admin_port are both {port}"), "change one"));
        }
        if has("grid.user") != has("grid.password") && grid.is_some() {
            let place = self.place(if has("grid.user") { "grid.user" } else { "grid.password" });
            findings.add(place.error("[grid] needs both user and password", "add the other"));
        }
        let mut warn = |key, message, fix| findings.add(self.place(key).warning(message, fix));
        if has("proxy_address") && !has("public_url") {
            warn("proxy_address", "proxy_address does nothing by itself", "set public_url too");
        }
        if public_address.ip.is_loopback() {
            let is_afar = |url: &Url| url.host() != "localhost" && !url.host().starts_with("127.");
            if public_url.as_ref().is_some_and(is_afar) {
                let message = "others could log in, but not reach the regions, which use no proxy";
                warn("public_url", message, "set public_address too");
            }
            if grid.as_ref().is_some_and(|grid| is_afar(&grid.private_url)) {
                let message = "the grid would be told to find this server on loopback";
                warn("grid.private_url", message, "set public_address");
            }
        }
    }
}

struct Reading<'a> {
    /// Where each line ends.
    breaks: Vec<usize>,
    /// Each line's first fault, with its fix. Any others mostly follow from it.
    faulty: HashMap<usize, (String, String)>,
    lines: &'a mut HashMap<String, usize>,
}

impl Reading<'_> {
    fn line(&self, at: usize) -> usize {
        1 + self.breaks.partition_point(|end| *end < at)
    }

    fn fault(&mut self, line: usize, message: String, fix: String) {
        self.faulty.entry(line).or_insert((message, fix));
    }

    fn note_lines(&mut self, table: &DeTable, name: &str) {
        for (key, value) in table {
            let full = dotted(name, key.get_ref());
            if let DeValue::Table(inner) = value.get_ref() {
                self.note_lines(inner, &full);
            }
            self.lines.insert(full, self.line(key.span().start));
        }
    }

    fn drop_unknown(&mut self, table: &mut DeTable, name: &str, keys: &Keys) {
        let mut dropped = Vec::new();
        for (spanned, value) in table.iter_mut() {
            let (line, key) = (self.line(spanned.span().start), spanned.get_ref());
            let full = dotted(name, key);
            if !keys.has(name, key) {
                let within = if name.is_empty() { String::new() } else { format!(" in [{name}]") };
                // Advice is costly, and past the limit nobody would read it.
                if self.faulty.len() < MAX_FINDINGS {
                    self.fault(
                        line,
                        format!("unknown key {key:?}{within}"),
                        keys.advice(name, key),
                    );
                }
                dropped.push(spanned.clone());
                continue;
            }
            match value.get_mut() {
                _ if !keys.is_table(&full) => {}
                DeValue::Table(inner) => self.drop_unknown(inner, &full, keys),
                _ => {
                    let fix = format!("write [{full}] on a line of its own, above its keys");
                    self.fault(line, format!("{full} is a table"), fix);
                    dropped.push(spanned.clone());
                }
            }
        }
        dropped.iter().for_each(|key| _ = table.remove(key));
    }

    fn refused(&mut self, key: &str, at: usize, cause: &str) {
        let missing = cause.strip_prefix("missing field ").map(|name| name.trim_matches('`'));
        let (message, fix) = match missing {
            // It was there, and was taken out for a fault of its own.
            Some(name) if self.lines.contains_key(&dotted(key, name)) => return,
            Some(name) => (format!("[{key}] has no {name}"), "add it under this line"),
            None if key.ends_with("password") => (format!("{key} is not text"), "put it in quotes"),
            None => (format!("{key}: {cause}"), value_fix(cause)),
        };
        self.fault(self.line(at), message, fix.into());
    }
}

/// Takes out the innermost entry that lies at a byte of the file, and gives its dotted name.
fn remove_at(table: &mut DeTable, name: &str, at: usize) -> Option<String> {
    let within = table.iter_mut().find_map(|(key, value)| match value.get_mut() {
        DeValue::Table(inner) => remove_at(inner, &dotted(name, key.get_ref()), at),
        _ => None,
    });
    within.or_else(|| {
        let holds = |key: &Spanned<_>, value: &Spanned<_>| {
            key.span().contains(&at) || value.span().contains(&at) || value.span().start == at
        };
        let key = table.iter().find(|(key, value)| holds(key, value))?.0.clone();
        table.remove(&key);
        Some(dotted(name, key.get_ref()))
    })
}

fn value_fix(cause: &str) -> &'static str {
    match cause.rsplit_once("expected ").map(|(_, kind)| kind) {
        Some("a boolean") => "write true or false, unquoted",
        Some("a string") => "put it in quotes",
        Some("a sequence") => "write a list, such as [\"one\", \"two\"]",
        _ => "correct the value, or remove the line",
    }
}

/// Mostly for the habits that INI files and word processors leave.
fn syntax_fix(cause: &str, line: &str) -> &'static str {
    let value = line.split_once('=').map(|(_, value)| value.trim().to_lowercase());
    match value.as_deref() {
        _ if cause.contains("duplicate") => "keep only one of the two",
        _ if line.contains(['“', '”', '‘', '’']) => "use straight quotes",
        _ if line.contains('\0') => "save the file as UTF-8",
        _ if line.contains('\u{a0}') => "replace the no-break space with an ordinary one",
        _ if line.contains(';') => "begin a comment with #, not with ;",
        _ if line.contains('\\') => "put text that has a backslash in 'single quotes'",
        Some("true" | "false" | "yes" | "no" | "on" | "off") => {
            "write true or false, in lower case"
        }
        Some(_) => "put text in \"quotes\", and write numbers like 1234.5",
        None => "write key = value or [table], or begin a comment with #",
    }
}
