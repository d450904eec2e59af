//! All that the page shows, in one reply. `page/types.d.ts` is the page's side of it.

use crate::admin::{Call, Reply};
use crate::host::slow_frames::{SlowFrame, slow_after};
use crate::host::status::{Monitor, RegionState, ServerStatus};
use crate::host::timing::{FrameHistory, RECENT_SECONDS};
use crate::profiler::Phase;
use crate::viewer::census::Census;
use anyhow::Result;
use region_format::RegionId;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

#[derive(Serialize)]
struct Live<'a> {
    grid_name: &'a str,
    slow_ms: f64,
    frames_kept: usize,
    status: &'a ServerStatus,
    censuses: HashMap<RegionId, Arc<Census>>,
    selected: Option<Selected>,
}

#[derive(Serialize)]
struct Selected {
    id: RegionId,
    frames: Vec<Bar>,
    slow_frames: Vec<Arc<SlowFrame>>,
}

#[derive(Serialize)]
struct Bar {
    number: u64,
    microseconds: [u64; Phase::ALL.len()],
    slow: Option<Arc<SlowFrame>>,
}

/// `region` names the one whose frames are wanted. Failing that, it takes the most visited.
pub fn answer(call: &Call) -> Result<Reply> {
    let (server, simulator) = (call.server, &call.server.simulator);
    let (status, histories, wanted) = (server.status(), server.histories(), call.query("region"));
    let awake = status.regions.iter().filter(|region| region.state == RegionState::Awake);
    let censuses = awake.filter_map(|it| Some((it.id, simulator.region(it.id)?.census.read()?)));
    let named = status.regions.iter().find(|region| Some(region.id.to_string()) == wanted);
    let selected = named.or_else(|| status.regions.iter().min_by_key(|it| Reverse(it.root_agents)));
    let history = |id| histories.iter().find(|(of, _)| *of == id).map(|(_, history)| &**history);
    let settings = &simulator.settings;
    let live = Live {
        grid_name: &settings.grid_name,
        slow_ms: slow_after(Duration::from_secs(1) / settings.frames_per_second).as_secs_f64()
            * 1e3,
        frames_kept: RECENT_SECONDS * settings.frames_per_second as usize,
        status: &status,
        censuses: censuses.collect(),
        selected: selected.map(|region| Selected::new(region.id, history(region.id))),
    };
    // Not indented, since it is large and no person reads it.
    Ok(Reply::new("application/json", serde_json::to_vec(&live)?))
}

impl Selected {
    /// A region that is stopped has no history.
    fn new(id: RegionId, history: Option<&FrameHistory>) -> Self {
        let frames = history.into_iter().flat_map(|it| it.after(0)).map(|recorded| Bar {
            number: recorded.number,
            microseconds: recorded.frame.phases.map(|nanos| (nanos + 500) / 1000),
            slow: recorded.slow.clone(),
        });
        let slow_frames = history.into_iter().flat_map(FrameHistory::slow_frames).rev();
        Self { id, frames: frames.collect(), slow_frames: slow_frames.collect() }
    }
}
