//! `heartland region`

use super::tables::{Output, table};
use super::{note, report};
use crate::admin::AdminClient;
use crate::admin::regions::{Restart, Which};
use crate::host::data_folder::DataFolder;
use crate::host::membership::open_services;
use crate::host::region_edits::{self, Added, NewRegion, Removed};
use crate::host::status::{RegionState, RegionStatus};
use crate::settings::Settings;
use anyhow::{Context, Result};
use std::path::Path;
use std::time::Duration;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every region, with its state and health
    List(Output),
    /// Make an empty region, and start it if the server is running
    Add {
        name: String,
        /// The south-west corner in cells of 256 m [default: east of the default region]
        #[arg(long, value_name = "X,Y", value_parser = location)]
        location: Option<[u32; 2]>,
        /// The side, a multiple of 256 up to 4096 [default: 256]
        #[arg(long, value_name = "METRES")]
        size: Option<u32>,
        /// The UDP port; 0 takes any that is free [default: after the highest in the region files]
        #[arg(long)]
        port: Option<u16>,
    },
    /// Stop a region and take it out of the region files. Its content is kept
    Remove { name: String },
    /// Move a region's people elsewhere, save it and stop it
    Stop { name: String },
    /// Start a region, as its region file now describes it
    Start { name: String },
    /// Stop a region and start it again, as its region file now describes it
    Restart {
        name: String,
        /// Warn the people there, and restart after this long
        #[arg(long = "in", value_name = "SECONDS")]
        in_seconds: Option<u32>,
    },
}

fn location(text: &str) -> Result<[u32; 2]> {
    let cells = text
        .split_once(',')
        .and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    cells.context("expected two whole numbers, such as 1000,1000")
}

pub fn run(command: Command, data: &Path) -> Result<()> {
    let server = AdminClient::new(data);
    let (region, done): (RegionStatus, _) = match command {
        Command::List(output) => return output.print(&list(data)?, |regions| show(regions)),
        Command::Add { name, location, size, port } => {
            return add(&NewRegion { name, location, size, port }, data);
        }
        Command::Remove { name } => return remove(name, data),
        Command::Stop { name } => {
            (server.post("/regions/stop", &Which { name })?, "is stopped".into())
        }
        Command::Start { name } => {
            (server.post("/regions/start", &Which { name })?, "is running".into())
        }
        Command::Restart { name, in_seconds } => {
            let done = match in_seconds {
                None | Some(0) => "has restarted".into(),
                Some(seconds) => format!("will restart in {seconds} s"),
            };
            (server.post("/regions/restart", &Restart { name, in_seconds })?, done)
        }
    };
    report(&format!("{} {done}.", region.name));
    Ok(())
}

fn open(data: &Path) -> Result<(DataFolder, Settings)> {
    let folder = DataFolder::open(data)?;
    let settings = Settings::load(&folder.settings_file())?;
    Ok((folder, settings))
}

/// The server's regions, and then those that are only in the region files.
fn list(data: &Path) -> Result<Vec<RegionStatus>> {
    let running = AdminClient::if_running(data)?.map(|server| server.status()).transpose()?;
    // Beside a running server nothing is made, so root may look too.
    let folder = if running.is_some() { DataFolder::at(data) } else { DataFolder::open(data)? };
    let settings = Settings::load(&folder.settings_file());
    let described = settings.and_then(|settings| region_edits::describe(&folder, &settings, None));
    let described = match described {
        Err(error) if running.is_some() => {
            note(&format!("warning: {error:#}"));
            Vec::new()
        }
        described => described?,
    };
    let mut regions = running.map(|status| status.regions).unwrap_or_default();
    for config in described.iter().map(|it| &it.region) {
        if regions.iter().all(|known| known.id != config.id) {
            regions.push(RegionStatus::stopped(config));
        }
    }
    Ok(regions)
}

fn show(regions: &[RegionStatus]) -> String {
    let row = |region: &RegionStatus| {
        let [x, y] = region.location;
        let if_running = |count: usize| match region.state {
            RegionState::Asleep | RegionState::Waking | RegionState::Awake => count.to_string(),
            _ => "-".into(),
        };
        let saved = match region.backup.age_seconds.map(Duration::from_secs) {
            _ if region.backup.unsaved => "not all".into(),
            Some(age) => {
                let age = humantime::format_duration(age).to_string();
                format!("{} ago", age.split(' ').next().unwrap_or_default())
            }
            None => "-".into(),
        };
        vec![
            region.name.clone(),
            region.state.name().into(),
            region.health.to_string(),
            format!("{x},{y}"),
            region.size.metres().to_string(),
            if_running(region.root_agents),
            if_running(region.prims),
            region.restarts.to_string(),
            saved,
            region.trouble.clone().unwrap_or_default(),
        ]
    };
    let header = "REGION STATE HEALTH LOCATION SIZE PEOPLE PRIMS RESTARTS SAVED TROUBLE";
    table(&header.split(' ').collect::<Vec<_>>(), &[0, 1, 9], regions.iter().map(row))
}

fn add(new: &NewRegion, data: &Path) -> Result<()> {
    let (added, when): (Added, _) = match AdminClient::if_running(data)? {
        Some(server) => (server.post("/regions/add", new)?, "It is running"),
        None => {
            let (folder, settings) = open(data)?;
            let _lock = folder.lock()?;
            // Only a grid can have regions that the files do not know of.
            let asks_grid = settings.grid.is_some() && new.location.is_none();
            let services = asks_grid.then(|| open_services(&folder, &settings)).transpose()?;
            let grid = services.as_ref().map(|services| &*services.grid);
            (region_edits::add(&folder, &settings, new, grid)?.0, "It starts with the server")
        }
    };
    let Added { name, location: [x, y], size, port, file, .. } = added;
    let port = if port == 0 { "any free UDP port".into() } else { format!("UDP port {port}") };
    let (metres, file) = (size.metres(), file.display());
    report(&format!("Added {name} to {file}: {metres} m at {x},{y}, on {port}. {when}."));
    Ok(())
}

fn remove(name: String, data: &Path) -> Result<()> {
    let Removed { name, content, section } = match AdminClient::if_running(data)? {
        Some(server) => server.post("/regions/remove", &Which { name })?,
        None => {
            let (folder, settings) = open(data)?;
            let _lock = folder.lock()?;
            region_edits::remove(&folder, &settings, &name)?
        }
    };
    report(&format!("Removed {name}. Its content stays in {}.", content.display()));
    if let Some(section) = section {
        let files = DataFolder::at(data).region_files();
        let (section, files) = (section.display(), files.display());
        report(&format!("To bring it back, copy {section} into {files} and start it."));
    }
    Ok(())
}
