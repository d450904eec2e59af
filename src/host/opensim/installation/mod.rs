//! An OpenSimulator installation's configuration, as OpenSimulator itself would see it.

mod layers;
mod paths;

pub(super) use paths::matches;

use crate::host::config::{Described, RegionConfig, examine_regions, ini, list_region_files};
use crate::settings::{Finding, Findings, Place, Settings};
use anyhow::{Context, Result, bail, ensure};
use layers::Layers;
use std::fmt;
use std::path::{Path, PathBuf};

/// The files that come with OpenSimulator and that it tells operators to leave alone.
const STOCK_FILES: &str = "OpenSimDefaults.ini Standalone.ini StandaloneHypergrid.ini Grid.ini \
    GridHypergrid.ini osslDefaultEnable.ini SQLiteStandalone.ini";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Standalone,
    /// Its accounts, inventories and assets are a ROBUST server's.
    Grid,
}

/// A key's last value, with its references replaced.
#[derive(Clone)]
pub struct Value {
    pub section: String,
    pub key: String,
    /// It may be a password.
    pub text: String,
    pub file: PathBuf,
    pub line: usize,
    /// It is not just what came with OpenSimulator.
    pub(super) is_own: bool,
}

impl Value {
    fn new(section: &str, entry: &ini::Entry) -> Self {
        let file = entry.place.file.file_name().unwrap_or_default();
        Self {
            section: section.into(),
            key: entry.key.into(),
            text: entry.value.into(),
            file: entry.place.file.into(),
            line: entry.place.line.unwrap_or_default(),
            is_own: !STOCK_FILES.split(' ').any(|stock| file.eq_ignore_ascii_case(stock)),
        }
    }

    pub fn place(&self) -> Place<'_> {
        Place { file: &self.file, line: Some(self.line) }
    }

    /// For what is not free text: less any comment after `#`.
    pub fn bare(&self) -> &str {
        ini::without_remark(&self.text)
    }

    pub(super) fn is_include(&self) -> bool {
        matches("Include-*", &self.key)
    }

    pub fn switch(&self) -> Option<bool> {
        match self.bare().to_lowercase().as_str() {
            "true" | "on" | "yes" => Some(true),
            "false" | "off" | "no" => Some(false),
            _ => None,
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "[{}] {} ({})", self.section, self.key, self.place())
    }
}

pub struct Installation {
    bin: PathBuf,
    layers: Layers,
}

impl fmt::Debug for Installation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the installation in {}", self.bin.display())
    }
}

impl Installation {
    /// `folder` is the one that holds `OpenSim.ini`, or the one above it.
    pub fn read(folder: &Path) -> Result<Self> {
        let bin = find_bin(folder)?;
        let [defaults, own] =
            ["OpenSimDefaults.ini", "OpenSim.ini"].map(|it| paths::resolve(&bin, it));
        let first = [&defaults, &own].into_iter().filter(|file| file.is_file()).cloned().collect();
        let overrides = paths::glob(&bin, "config/*.ini")?;
        ensure!(
            own.is_file() || !overrides.is_empty(),
            "{} has no OpenSim.ini, so this installation was never set up",
            bin.display()
        );
        let mut layers = Layers::read(&bin, first)?;
        layers.cover_with(Layers::read(&bin, overrides)?);
        layers.take_environment();
        layers.expand();
        if !defaults.is_file() {
            let fix = "only the other files' settings are carried over";
            layers
                .findings
                .warnings
                .insert(0, Place::whole(&defaults).warning("the file is missing", fix));
        }
        let installation = Self { bin, layers };
        installation.refuse_what_cannot_move()?;
        Ok(installation)
    }

    /// The folder that holds `OpenSim.ini`, from which its paths are taken. It is a full path.
    pub fn bin(&self) -> &Path {
        &self.bin
    }

    /// Names match in any letter case. An empty value counts as none.
    pub fn value(&self, section: &str, key: &str) -> Option<&Value> {
        self.layers.get(section, key).filter(|value| !value.text.is_empty())
    }

    pub(super) fn values(&self) -> &[Value] {
        &self.layers.values
    }

    /// Where a path in a setting leads on this machine, whatever its slashes and letter case.
    pub fn path(&self, text: &str) -> PathBuf {
        paths::resolve(&self.bin, text)
    }

    /// Missing includes and the like. [`carry_settings`](Self::carry_settings) has them in its notes.
    pub fn warnings(&self) -> &[Finding] {
        &self.layers.findings.warnings
    }

    pub fn mode(&self) -> Mode {
        // Before version 0.9.2 the connector's own name told.
        let is_remote = self.has("Modules", "GridServices", "Remote*");
        let is_member = is_remote || self.value("GridService", "NetworkConnector").is_some();
        if is_member { Mode::Grid } else { Mode::Standalone }
    }

    pub fn uses_hypergrid(&self) -> bool {
        self.has("Modules", "EntityTransferModule", "HG*")
    }

    /// Whether a key's value fits a pattern with `*`.
    pub(super) fn has(&self, section: &str, key: &str, pattern: &str) -> bool {
        self.value(section, key).is_some_and(|value| matches(pattern, value.bare()))
    }

    /// In the order in which Heartland would read them. There is at least one.
    pub fn region_files(&self) -> Result<Vec<PathBuf>> {
        let dir = self.value("Startup", "regionload_regionsdir").map_or("Regions", Value::bare);
        let (dir, mut findings) = (self.path(dir), Findings::default());
        let files = list_region_files(&dir, &mut findings);
        findings.conclude().context("cannot read the region files")?;
        ensure!(!files.is_empty(), "{} holds no region file", dir.display());
        Ok(files)
    }

    /// Fails with every error that the region files have.
    pub fn regions(&self) -> Result<Vec<RegionConfig>> {
        let mut findings = Findings::default();
        let regions = self.describe_regions(&mut findings)?;
        findings.conclude()?;
        Ok(regions.into_iter().map(|described| described.region).collect())
    }

    pub(super) fn describe_regions(&self, findings: &mut Findings) -> Result<Vec<Described>> {
        Ok(examine_regions(&self.region_files()?, &Settings::default(), findings))
    }

    fn refuse_what_cannot_move(&self) -> Result<()> {
        if let Some(combine) = self.value("Startup", "CombineContiguousRegions")
            && combine.switch() == Some(true)
        {
            bail!(combine.place().error(
                "CombineContiguousRegions makes a mega-region, which Heartland does not have",
                "in OpenSimulator, `save oar` each of its regions, make one varregion of their \
                 whole size (SizeX and SizeY), `load oar --merge --displacement` each into it, \
                 and turn this setting off",
            ));
        }
        if let Some(source) = self.value("Startup", "region_info_source")
            && source.bare().eq_ignore_ascii_case("web")
        {
            bail!(source.place().error(
                "the regions are described by a web server, which is not asked",
                "describe them in Regions/Regions.ini, and set region_info_source = filesystem",
            ));
        }
        if self.mode() == Mode::Grid {
            let url = self.value("GridService", "GridServerURI").context(
                "the installation is on a grid, but has no GridServerURI in [GridService]; \
                 is config-include/GridCommon.ini missing?",
            )?;
            let fix = "give the address of ROBUST's private port";
            let parsed = url.bare().parse::<crate::settings::Url>();
            parsed.map_err(|error| url.place().error(format!("GridServerURI: {error}"), fix))?;
        }
        Ok(())
    }
}

fn find_bin(folder: &Path) -> Result<PathBuf> {
    let full =
        folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
    let is_bin = |bin: &PathBuf| {
        ["OpenSim.ini", "OpenSimDefaults.ini"].iter().any(|it| paths::resolve(bin, it).is_file())
    };
    [paths::resolve(&full, "bin"), full].into_iter().find(is_bin).with_context(|| {
        format!(
            "{} is not an OpenSimulator folder: it has no OpenSim.ini or bin/OpenSim.ini",
            folder.display()
        )
    })
}
