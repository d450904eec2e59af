//! Lays an installation's INI files over one another, in the order of OpenSimulator's loader.

use super::{Value, paths};
use crate::host::config::ini;
use crate::settings::{Finding, Findings, read_text};
use anyhow::{Context, Result, ensure};
use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

// A fresh installation has 8 files, 200 KB and 700 keys.
const MAX_FILES: usize = 1000;
const MAX_TOTAL_BYTES: usize = 32 << 20;
const MAX_KEYS: usize = 20_000;
/// In one value, nested ones included. It ends a cycle.
const MAX_REFERENCES: usize = 64;
const MAX_EXPANDED_BYTES: usize = 4096;

/// Keys in the order in which they first appeared, each with its last value.
#[derive(Default)]
pub struct Layers {
    pub values: Vec<Value>,
    /// By section and key, in lower case.
    index: HashMap<(String, String), usize>,
    /// The order in which they first appeared.
    sections: HashMap<String, usize>,
    bytes: usize,
    pub findings: Findings,
}

impl Layers {
    /// Each file's includes are read after all the files that were already waiting, and so win
    /// over it. A file is read once, which ends a cycle.
    pub fn read(bin: &Path, first: Vec<PathBuf>) -> Result<Self> {
        let (mut layers, mut seen) = (Self::default(), HashSet::new());
        let mut waiting = VecDeque::from(first);
        while let Some(file) = waiting.pop_front() {
            let real = file.canonicalize();
            if seen.insert(real.with_context(|| format!("cannot read {}", file.display()))?) {
                for include in layers.lay(&file)? {
                    waiting.extend(layers.follow(bin, &include)?);
                    let count = seen.len() + waiting.len();
                    ensure!(count <= MAX_FILES, "{}: over {MAX_FILES} includes", include.place());
                }
            }
        }
        Ok(layers)
    }

    pub fn get(&self, section: &str, key: &str) -> Option<&Value> {
        self.values.get(*self.index.get(&(section.to_lowercase(), key.to_lowercase()))?)
    }

    pub fn cover_with(&mut self, upper: Self) {
        upper.findings.warnings.into_iter().for_each(|warning| self.findings.add(warning));
        upper.values.into_iter().for_each(|value| _ = self.set(value));
    }

    fn set(&mut self, mut value: Value) -> usize {
        let name = (value.section.to_lowercase(), value.key.to_lowercase());
        let at = *self.index.entry(name).or_insert(self.values.len());
        match self.values.get_mut(at) {
            Some(lower) => {
                value.is_own &= lower.is_own || lower.text != value.text;
                *lower = value;
            }
            None => self.values.push(value),
        }
        at
    }

    /// Gives the file's includes, in the order of the sections and keys of all files so far.
    fn lay(&mut self, file: &Path) -> Result<Vec<Value>> {
        let text = read_text(file)?;
        self.bytes += text.len();
        let (name, most) = (file.display(), MAX_TOTAL_BYTES >> 20);
        ensure!(self.bytes <= MAX_TOTAL_BYTES, "{name}: the INI files have over {most} MiB in all");
        let (mut includes, mut taken) = (Vec::new(), HashMap::new());
        let sections = ini::parse(file, &text)?;
        let last: HashMap<_, _> =
            sections.iter().map(|it| (it.name.to_lowercase(), it.place.line)).collect();
        for section in &sections {
            // Of a section that one file has twice, Nini keeps the last; of a key, the first.
            if last.get(&section.name.to_lowercase()) != Some(&section.place.line) {
                let message = format!("[{}] comes again in this file", section.name);
                self.findings.add(section.place.warning(message, "only the last one's keys count"));
                continue;
            }
            let count = self.sections.len();
            let rank = *self.sections.entry(section.name.to_lowercase()).or_insert(count);
            for entry in &section.entries {
                let first = *taken.entry((rank, entry.key.to_lowercase())).or_insert(entry.value);
                if first != entry.value {
                    let message = format!("{:?} is set twice in this section", entry.key);
                    self.findings.add(entry.place.warning(message, "the first value counts"));
                    continue;
                }
                let value = Value::new(section.name, entry);
                let (is_include, at) = (value.is_include(), self.set(value));
                ensure!(self.values.len() <= MAX_KEYS, "{}: over {MAX_KEYS} keys", entry.place);
                if is_include {
                    includes.push((rank, at));
                }
            }
        }
        includes.sort_unstable();
        includes.dedup();
        Ok(includes.iter().filter_map(|(_, at)| self.values.get(*at).cloned()).collect())
    }

    fn follow(&mut self, bin: &Path, include: &Value) -> Result<Vec<PathBuf>> {
        let (place, text) = (include.place(), include.bare());
        if paths::matches("http://*", text) || paths::matches("https://*", text) {
            // An address may hold a password.
            let message = format!("{:?} is a web address, which is not fetched", include.key);
            let fix = "to carry its settings over, put them in an .ini file in config/";
            self.findings.add(place.warning(message, fix));
            return Ok(Vec::new());
        }
        let files = paths::glob(bin, text).with_context(|| place.to_string())?;
        if files.is_empty() && !text.is_empty() && !text.contains(['*', '?']) {
            let message = format!("the included file {text:?} is missing");
            self.findings.add(place.warning(message, "OpenSimulator goes on without it too"));
        }
        Ok(files)
    }

    /// Only the variables that `[Environment]` lists are taken.
    pub fn take_environment(&mut self) {
        let listed = |value: &&mut Value| value.section.eq_ignore_ascii_case("Environment");
        for value in self.values.iter_mut().filter(listed) {
            value.text = std::env::var(&value.key).unwrap_or_else(|_| {
                let message = format!("the environment variable {:?} is not set", value.key);
                self.findings.add(value.place().warning(message, "set it as for OpenSimulator"));
                String::new()
            });
        }
    }

    /// Replaces each `${Section|Key}` and `${Key}`. A value that cannot be completed stays as it is.
    pub fn expand(&mut self) {
        let expanded: Vec<_> = self.values.iter().map(|value| self.expansion(value)).collect();
        for (value, expanded) in self.values.iter_mut().zip(expanded) {
            match expanded {
                Ok(text) => value.text = text,
                Err(warning) => self.findings.add(warning),
            }
        }
    }

    fn expansion(&self, value: &Value) -> Result<String, Finding> {
        let mut budget = MAX_REFERENCES;
        self.complete(value, &mut budget).map_err(|cause| {
            value
                .place()
                .warning(format!("{:?} {cause}", value.key), "its value is taken as it is written")
        })
    }

    fn complete(&self, value: &Value, budget: &mut usize) -> Result<String, String> {
        let (mut done, mut rest) = (String::new(), value.text.as_str());
        while let Some((before, reference)) = rest.split_once("${")
            && let Some((name, after)) = reference.split_once('}')
        {
            *budget = budget.checked_sub(1).ok_or("refers to itself, or to too many others")?;
            let found = match name.split_once('|') {
                Some((section, key)) => self
                    .get(section.trim(), key.trim())
                    .ok_or_else(|| format!("refers to {name:?}, which is not set")),
                // This may be no reference at all, but part of a password.
                None => self.get(&value.section, name.trim()).ok_or("has an unknown ${…}".into()),
            };
            done += before;
            done += &self.complete(found?, budget)?;
            if done.len() > MAX_EXPANDED_BYTES {
                return Err(format!("grows past {MAX_EXPANDED_BYTES} bytes"));
            }
            rest = after;
        }
        Ok(done + rest)
    }
}
