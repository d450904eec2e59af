//! `heartland profile`

mod summary;
mod trace;

use super::note;
use super::tables::{Output, loop_share, plain};
use crate::admin::AdminClient;
use crate::host::config::find_named;
use crate::host::status::{RegionState, RegionStatus};
use crate::host::timing::Recorded;
use crate::viewer::census::ScriptsEntry;
use anyhow::{Context, Result, bail, ensure};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use summary::Summary;
use tempfile::NamedTempFile;

const MAX_SECONDS: u64 = 600;
/// Far shorter than the ring, so that no frame is missed.
const FETCH_PERIOD: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// The region; not needed if the world has only one
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    /// How long to record
    #[arg(long, value_name = "N", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_SECONDS))]
    seconds: u64,
    /// Where to write the trace, which ui.perfetto.dev opens
    #[arg(long, value_name = "FILE", default_value = "heartland-trace.json")]
    output: PathBuf,
    #[command(flatten)]
    summary: Output,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    let server = AdminClient::new(data);
    let (began, before) = (Instant::now(), server.status()?);
    let region = choose(&before.regions, args.region.as_deref())?;
    // Made first, so that a bad path does not cost a whole recording.
    let cannot_write = || format!("cannot write {}", args.output.display());
    let folder = args.output.parent().unwrap_or(Path::new("."));
    ensure!(!args.output.is_dir(), "{}: it is a folder", cannot_write());
    drop(NamedTempFile::new_in(folder).with_context(cannot_write)?);

    note(&format!("Recording {:?} for {} s", region.name, args.seconds));
    let (frames, scripts) = record(&server, region, began + Duration::from_secs(args.seconds))?;
    let between = began.elapsed();
    let network_loop =
        server.status().ok().map(|it| loop_share(&before.network, &it.network, between));

    let write = || {
        let file = NamedTempFile::new_in(folder)?;
        let mut out = BufWriter::new(file.as_file());
        trace::write(&mut out, &region.name, &frames)?;
        out.flush()?;
        drop(out);
        anyhow::Ok(file.persist(&args.output)?)
    };
    write().with_context(cannot_write)?;
    let summary = Summary::of(region, &frames, &scripts, network_loop);
    args.summary.print(&summary, Summary::describe)?;
    note(&format!("Wrote {}. Open it at https://ui.perfetto.dev", args.output.display()));
    Ok(())
}

fn choose<'a>(regions: &'a [RegionStatus], name: Option<&str>) -> Result<&'a RegionStatus> {
    let region = match (name, regions) {
        (Some(name), _) => find_named(regions, |region| &region.name, name)?,
        (None, [only]) => only,
        (None, _) => bail!("choose a region with --region; `heartland top` lists them"),
    };
    let name = &region.name;
    match region.state {
        RegionState::Awake | RegionState::Waking => Ok(region),
        RegionState::Asleep => {
            bail!("region {name:?} is asleep and runs no frames; it wakes when somebody comes")
        }
        RegionState::Stopped => bail!("region {name:?} is stopped"),
        RegionState::Failed | RegionState::Restarting => {
            bail!("region {name:?} has failed: {}", plain(region.trouble.as_deref().unwrap_or("")))
        }
    }
}

/// Keeps what it has if the server goes, since that may be the very thing to look into.
fn record(
    server: &AdminClient,
    region: &RegionStatus,
    end: Instant,
) -> Result<(Vec<Arc<Recorded>>, Vec<ScriptsEntry>)> {
    let mut frames: Vec<Arc<Recorded>> = Vec::new();
    // A region ranks its scripts only while it is asked to.
    let mut scripts = server.top_scripts(region.id)?;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        std::thread::sleep(left.min(FETCH_PERIOD));
        let last = frames.last().map_or(region.frames.count, |frame| frame.number);
        match server.frames_after(region.id, last) {
            Ok(more) => frames.extend(more),
            Err(error) if frames.is_empty() => return Err(error),
            Err(error) => {
                note(&format!("warning: the recording ends early: {error:#}"));
                break;
            }
        }
        scripts = server.top_scripts(region.id).unwrap_or(scripts);
    }
    let Some(last) = frames.last() else {
        bail!("region {:?} ran no frame in that time: it fell asleep, or is stuck", region.name)
    };
    let missed = (last.number - region.frames.count).saturating_sub(frames.len() as u64);
    if missed > 0 {
        note(&format!("warning: {missed} frames were gone before they could be fetched"));
    }
    Ok((frames, scripts))
}
