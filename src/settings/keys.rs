//! Which keys each table of `heartland.toml` has, and what an unknown one was meant to be.

use super::{Settings, nearest};
use std::collections::BTreeMap;

/// Lower than for region files: the key is wrong for certain, so any lead is welcome.
const LIKENESS: f64 = 0.55;

/// By the table's dotted name, which for the top of the file is empty.
pub struct Keys(BTreeMap<String, Vec<String>>);

impl Keys {
    /// serde lists a table's keys when it refuses one, so no second list can fall out of step.
    pub fn of_settings() -> Self {
        let (mut tables, mut unasked) = (BTreeMap::new(), vec![String::new()]);
        while let Some(table) = unasked.pop() {
            // A key that takes one of several words lists those, however it is asked.
            if !table.is_empty() && choices(&format!("{table} = '?'")).is_some() {
                continue;
            }
            let Some(keys) = choices(&format!("{} = 0", dotted(&table, "'?'"))) else { continue };
            unasked.extend(keys.iter().map(|key| dotted(&table, key)));
            tables.insert(table, keys);
        }
        Self(tables)
    }

    pub fn is_table(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn has(&self, table: &str, key: &str) -> bool {
        self.of(table).any(|known| known == key)
    }

    fn of(&self, table: &str) -> impl Iterator<Item = &str> {
        self.0.get(table).into_iter().flatten().map(String::as_str)
    }

    /// The likely fix for a key that `table` does not have.
    pub fn advice(&self, table: &str, typed: &str) -> String {
        let tables = || [table].into_iter().chain(self.0.keys().map(String::as_str));
        let everywhere = || tables().flat_map(|table| self.of(table));
        let meant = nearest(typed, everywhere(), LIKENESS).or_else(|| {
            let stem = typed.split('_').next()?;
            self.of(table).find(|key| stem.len() > 3 && key.starts_with(stem))
        });
        let home = |key| Some((key, tables().find(|table| self.has(table, key))?));
        let Some((key, home)) = meant.and_then(home) else {
            return format!("the keys here are {}", Vec::from_iter(self.of(table)).join(", "));
        };
        let full = dotted(home, key);
        let place = match home {
            _ if self.is_table(&full) => return format!("did you mean the table [{full}]?"),
            _ if home == table => return format!("did you mean {key}?"),
            "" => "to the top of the file, above the first [table]".to_owned(),
            _ => {
                let homes = Vec::from_iter(tables().filter(|table| self.has(table, key)));
                format!("under [{}]", homes.join("] or ["))
            }
        };
        if key == typed {
            format!("move it {place}")
        } else {
            format!("did you mean {key}? If so, also move it {place}")
        }
    }
}

/// What could stand in the place of a line's `?`, if only certain names can.
fn choices(line: &str) -> Option<Vec<String>> {
    let refusal = toml::from_str::<Settings>(line).err()?;
    let (_, list) = refusal.message().split_once("`?`, expected")?;
    Some(list.split('`').skip(1).step_by(2).map(String::from).collect())
}

pub fn dotted(table: &str, key: &str) -> String {
    if table.is_empty() { key.to_owned() } else { format!("{table}.{key}") }
}
