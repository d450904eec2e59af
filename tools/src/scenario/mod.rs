//! Scenario files: which bots go where, what they do, for how long, and what counts as passing.

mod numbers;
#[cfg(test)]
mod tests;

use crate::report::{Figure, Limit};
use anyhow::{Context, Result, ensure};
pub use numbers::{UpTo, Whole};
use region_format::RegionSize;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use toml::Spanned;

pub const MAX_BOTS: u32 = 10_000;
pub const MAX_PRIMS: u32 = 1_000_000;
/// Each bot's journal grows with the measured time, and counts it in 32 bits of microseconds.
pub const MAX_SECONDS: u32 = 3600;
const MAX_REGIONS: u32 = 1024;
const MAX_FILE_BYTES: u64 = 1 << 20;
const COPIES_IN_A_ROW: u32 = 8;
/// Further than a viewer sees.
const CELLS_BETWEEN_COPIES: u32 = 4;
pub const CELL_METRES: u32 = RegionSize::STANDARD.metres();

type Metres = UpTo<4096>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// That of the file.
    #[serde(skip)]
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default = "first_seed")]
    pub seed: u64,
    #[serde(default)]
    pub ramp: Ramp,
    pub duration_seconds: Whole<1, MAX_SECONDS>,
    /// Ends the measured time early.
    pub until_crossings: Option<Whole<1, 10_000_000>>,
    #[serde(default)]
    pub network: Network,
    pub regions: Vec<Regions>,
    pub groups: Vec<Group>,
    #[serde(default)]
    pub thresholds: BTreeMap<Figure, Limit>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Ramp {
    /// How long the server is watched before the first login.
    pub idle_seconds: Whole<0, MAX_SECONDS>,
    pub logins_per_second: Whole<1, 1000>,
    /// How long after the last login to wait for the whole scene before measuring regardless.
    pub scene_wait_seconds: Whole<0, MAX_SECONDS>,
}

impl Default for Ramp {
    fn default() -> Self {
        Self { idle_seconds: Whole(0), logins_per_second: Whole(5), scene_wait_seconds: Whole(180) }
    }
}

/// What happens to each datagram, in each direction.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Network {
    pub loss_percent: UpTo<100>,
    pub delay_ms: Whole<0, 5000>,
}

/// One region, or numbered copies of it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Regions {
    name: Spanned<String>,
    copies: Option<Whole<1, MAX_REGIONS>>,
    #[serde(default = "standard_size")]
    size: RegionSize,
    #[serde(default)]
    prims: Whole<0, MAX_PRIMS>,
    #[serde(default)]
    endless_scripts: Whole<0, MAX_PRIMS>,
    location: Option<[Whole<0, 1_000_000>; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub name: String,
    pub size: RegionSize,
    pub prims: usize,
    pub endless_scripts: usize,
    /// In cells of the grid.
    pub location: Option<[u32; 2]>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub bots: Whole<1, MAX_BOTS>,
    region: Option<Spanned<String>>,
    pub behaviours: Mix,
    /// The middle of the region unless given.
    pub centre: Option<[Metres; 2]>,
    /// How far each bot's own centre may lie from that, east or west and north or south.
    #[serde(default)]
    pub spread: [Metres; 2],
    /// Half the side of the square that a bot keeps to.
    #[serde(default = "plaza_reach")]
    pub reach: Metres,
    #[serde(default = "over_the_plaza")]
    pub height: Metres,
    #[serde(default = "usual_draw_distance")]
    pub draw_distance: Metres,
    /// How many prims make the whole scene: all of the region's unless given.
    pub scene_prims: Option<Whole<0, MAX_PRIMS>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    Walk,
    Fly,
    Chat,
    Teleport,
    Cross,
    Sit,
    Build,
    Wear,
    FetchTexture,
    FetchInventory,
    Relog,
}

/// Behaviours with their weights. Never empty.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "BTreeMap<Behaviour, Whole<0, 1000>>")]
pub struct Mix(pub Vec<(Behaviour, u32)>);

impl TryFrom<BTreeMap<Behaviour, Whole<0, 1000>>> for Mix {
    type Error = &'static str;

    fn try_from(weights: BTreeMap<Behaviour, Whole<0, 1000>>) -> Result<Self, Self::Error> {
        let weights = weights.into_iter().map(|(behaviour, weight)| (behaviour, weight.0));
        let mix: Vec<_> = weights.filter(|&(_, weight)| weight > 0).collect();
        if mix.is_empty() { Err("give a behaviour, such as { walk = 1 }") } else { Ok(Self(mix)) }
    }
}

fn first_seed() -> u64 {
    1
}

fn standard_size() -> RegionSize {
    RegionSize::STANDARD
}

fn plaza_reach() -> Metres {
    UpTo(32.0)
}

fn over_the_plaza() -> Metres {
    UpTo(26.5)
}

fn usual_draw_distance() -> Metres {
    UpTo(256.0)
}

impl Scenario {
    pub fn load(path: &Path) -> Result<Self> {
        let scenario = Self::parse(&crate::read_text(path, MAX_FILE_BYTES)?);
        let scenario = scenario.with_context(|| format!("{} is not a scenario", path.display()))?;
        Ok(Self { name: path.file_stem().unwrap_or_default().display().to_string(), ..scenario })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let scenario: Self = toml::from_str(text)?;
        let line = |name: &Spanned<String>| text[..name.span().start].matches('\n').count() + 1;
        ensure!(!scenario.regions.is_empty(), "give at least one [[regions]] table");
        ensure!(!scenario.groups.is_empty(), "give at least one [[groups]] table");
        ensure!(scenario.bots() <= MAX_BOTS as usize, "the groups have over {MAX_BOTS} bots");
        let mut names = BTreeSet::new();
        for table in &scenario.regions {
            for Region { name, .. } in table.each() {
                let is_new = names.insert(name.to_lowercase());
                ensure!(is_new, "line {}: a second region is named {name:?}", line(&table.name));
                ensure!(
                    names.len() <= MAX_REGIONS as usize,
                    "there are over {MAX_REGIONS} regions"
                );
            }
        }
        for name in scenario.groups.iter().filter_map(|group| group.region.as_ref()) {
            let is_known = scenario.regions.iter().any(|table| table.is_named(name));
            ensure!(is_known, "line {}: no region is named {:?}", line(name), name.get_ref());
        }
        Ok(scenario)
    }

    pub fn bots(&self) -> usize {
        self.groups.iter().map(|group| group.bots.get()).sum()
    }

    /// Shrinks the groups in proportion, each to one bot at the least.
    pub fn shrink_to(&mut self, bots: u32) {
        let total = self.bots() as u32;
        for group in &mut self.groups {
            group.bots = Whole((group.bots.0 * bots.min(total) / total).max(1));
        }
    }

    pub fn each_region(&self) -> impl Iterator<Item = Region> {
        self.regions.iter().flat_map(Regions::each)
    }

    /// Each bot's group and the region where it logs in. A group is dealt out over its regions.
    pub fn each_bot(&self) -> impl Iterator<Item = (&Group, Region)> {
        self.groups.iter().flat_map(|group| {
            let tables = self.regions.iter();
            let tables = tables.filter(|it| group.region.as_ref().is_none_or(|n| it.is_named(n)));
            let regions: Vec<_> = tables.flat_map(Regions::each).collect();
            regions.into_iter().cycle().take(group.bots.get()).map(move |region| (group, region))
        })
    }
}

impl Regions {
    fn is_named(&self, name: &Spanned<String>) -> bool {
        self.name.get_ref().to_lowercase() == name.get_ref().to_lowercase()
    }

    fn each(&self) -> impl Iterator<Item = Region> {
        let (name, step) = (self.name.get_ref(), self.size.metres() / CELL_METRES);
        let step = step + CELLS_BETWEEN_COPIES;
        (0..self.copies.unwrap_or_default().0).map(move |n| Region {
            name: if self.copies.is_some() { format!("{name}{n}") } else { name.clone() },
            size: self.size,
            prims: self.prims.get(),
            endless_scripts: self.endless_scripts.get(),
            location: self
                .location
                .map(|[x, y]| [x.0 + n % COPIES_IN_A_ROW * step, y.0 + n / COPIES_IN_A_ROW * step]),
        })
    }
}
