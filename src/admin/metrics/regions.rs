//! The metrics of each region.

use super::{Labels, Output, seconds};
use crate::host::status::{RegionState, RegionStatus};
use crate::host::timing::{COST_BOUNDS_MS, Totals};
use crate::profiler::Phase;
use prometheus_client::encoding::NoLabelSet;
use prometheus_client::metrics::MetricType::{self, Counter, Gauge, Histogram};
use region_format::RegionId;
use std::collections::HashMap;
use std::fmt;

/// Its name after `heartland_region_`, its help, and its value if the region has one.
type Metric = (&'static str, &'static str, fn(&RegionStatus) -> Option<u64>);

const GAUGES: &[Metric] = &[
    ("health", "From 0 to 5; 4 and 5 are healthy.", |it| Some(it.health.into())),
    ("awake", "1 while it runs frames.", |it| Some((it.state == RegionState::Awake).into())),
    ("stopped", "1 if a person stopped it.", |it| Some((it.state == RegionState::Stopped).into())),
    ("stalled_seconds", "Of a stall that goes on.", |it| Some(it.stalled_seconds.unwrap_or(0))),
    ("root_agents", "Avatars in the region.", |it| Some(it.root_agents as u64)),
    ("child_agents", "Viewers that look in from outside.", |it| Some(it.child_agents as u64)),
    ("objects", "Linksets.", |it| Some(it.objects as u64)),
    ("prims", "Prims in all linksets.", |it| Some(it.prims as u64)),
    ("backup_age_seconds", "Since it was last written to disk.", |it| it.backup.age_seconds),
    ("unsaved", "1 while some change is not yet on disk.", |it| Some(it.backup.unsaved.into())),
];

const COUNTERS: &[Metric] = &[
    ("restarts", "After failures.", |it| Some(it.restarts.into())),
    ("slow_frames", "Frames that took over half their period.", |it| Some(it.frames.slow)),
    ("malformed_messages", "From viewers.", |it| Some(it.malformed_messages)),
    ("teleport_attempts", "To other regions.", |it| Some(it.travel.teleport_attempts)),
    ("teleport_cancels", "Cancelled in time.", |it| Some(it.travel.teleport_cancels)),
    ("teleport_aborts", "Ended by a logout.", |it| Some(it.travel.teleport_aborts)),
    ("teleport_failures", "Never arrived.", |it| Some(it.travel.teleport_failures)),
    ("crossings", "Avatars that left over a border.", |it| Some(it.travel.crossings)),
    ("crossing_failures", "Never arrived.", |it| Some(it.travel.crossing_failures)),
];

pub fn write(
    out: &mut Output,
    regions: &[RegionStatus],
    totals: &HashMap<RegionId, Totals>,
) -> fmt::Result {
    write_each(out, regions, Gauge, GAUGES)?;
    write_each(out, regions, Counter, COUNTERS)?;
    let timed = || regions.iter().filter_map(|region| Some((region, totals.get(&region.id)?)));

    let phases = timed().flat_map(|(region, totals)| {
        Phase::ALL.iter().zip(totals.phases).map(move |(phase, time)| {
            ([labels(region), vec![("phase", phase.name())]].concat(), seconds(time))
        })
    });
    out.family(Counter, "heartland_region_phase_seconds", "Frame time, by phase.", phases)?;

    let (name, help) = ("heartland_region_frame_seconds", "Frames, with the turns before them.");
    let mut family = out.0.encode_descriptor(name, help, None, Histogram)?;
    timed().try_for_each(|(region, totals)| {
        let bounds = COST_BOUNDS_MS.iter().map(|&ms| ms as f64 / 1e3).chain([f64::INFINITY]);
        let buckets: Vec<_> = bounds.zip(totals.frames_by_cost).collect();
        let (sum, count) = (seconds(totals.cost), totals.frames_by_cost.iter().sum());
        let labels = labels(region);
        family.encode_family(&labels)?.encode_histogram::<NoLabelSet>(sum, count, &buckets, None)
    })
}

fn write_each(
    out: &mut Output,
    regions: &[RegionStatus],
    kind: MetricType,
    metrics: &[Metric],
) -> fmt::Result {
    metrics.iter().try_for_each(|(name, help, value)| {
        let samples = regions.iter().filter_map(|it| Some((labels(it), value(it)? as f64)));
        out.family(kind, &format!("heartland_region_{name}"), help, samples)
    })
}

fn labels(region: &RegionStatus) -> Labels<'_> {
    vec![("region", &region.name)]
}
