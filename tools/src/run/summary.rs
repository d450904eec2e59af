//! Turns all that was observed in a run into its report.

use super::{Reading, Run, Status, Window, worker};
use crate::measure::{Action, BANDS_METRES, Diary, Spread, Tally, Turns, position_errors};
use crate::report::{Band, Figure, Moment, Report};
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

const MAX_BUSY_PERCENT: f64 = 80.0;
/// Beyond this share of the time, the bots' own delays reach into a 99th percentile.
const MAX_LATE_PERCENT: f64 = 1.0;
const FULL_MACHINE: f64 = 0.9;

pub struct Observed {
    pub began: Instant,
    pub idle: Option<Range<Reading>>,
    pub window: Window,
    pub diaries: Vec<Diary>,
    pub threads: usize,
    pub leftovers: Option<Status>,
    pub timeline: Vec<Moment>,
    pub interrupted: bool,
}

impl Observed {
    pub fn into_report(mut self, run: &Run) -> Report {
        let Range { start, end } = self.window.readings;
        let mut report = Report {
            scenario: run.scenario.name.clone(),
            description: run.scenario.description.clone(),
            server: self.diaries.iter().map(|bot| &bot.server).max().cloned().unwrap_or_default(),
            interrupted: self.interrupted,
            measured: [start, end].map(|reading| (reading.at - self.began).as_secs_f64()),
            timeline: std::mem::take(&mut self.timeline),
            ..Report::new()
        };
        report.set(Figure::ServerReadySeconds, run.ready_seconds);
        self.add_sessions(&mut report);
        self.add_movement(&mut report);
        self.add_actions(&mut report);
        self.add_server(&mut report);
        self.add_own_load(&mut report);
        report.hold_to(&run.scenario.thresholds);
        report
    }

    fn add_sessions(&self, report: &mut Report) {
        let bots = &self.diaries;
        let sum = |of: fn(&Diary) -> usize| bots.iter().map(of).sum::<usize>() as f64;
        report.set(Figure::Bots, bots.len() as f64);
        report.set(Figure::Arrived, sum(|bot| bot.arrival.is_some().into()));
        report.set(Figure::WithoutWholeScene, sum(|bot| bot.whole_scene.is_none().into()));
        report.set(Figure::Logouts, sum(|bot| bot.logouts));
        report.set(Figure::QueueEvents, sum(|bot| bot.events));
        report.set(Figure::Failures, sum(|bot| bot.failures));
        for (cause, count) in bots.iter().flat_map(|bot| &bot.causes) {
            *report.failures.entry(cause.clone()).or_default() += count;
        }
        let requests = bots.iter().filter_map(|bot| bot.requested);
        let ramp = requests.clone().min().zip(requests.max()).map(|(first, last)| last - first);
        report.set(Figure::RampSeconds, ramp.map(|ramp| ramp.as_secs_f64()));

        let (logins, scenes) =
            (bots.iter().map(|it| it.arrival), bots.iter().map(|it| it.whole_scene));
        report.set(Figure::LoginMedianSeconds, median_seconds(logins.clone()));
        report.set(
            Figure::LoginMaxSeconds,
            logins.clone().flatten().max().map(|it| it.as_secs_f64()),
        );
        report.set(Figure::WholeSceneMedianSeconds, median_seconds(scenes.clone()));
        report.add_times("login", spread_of(logins.flatten()));
        report.add_times("whole scene", spread_of(scenes.flatten()));
    }

    fn add_movement(&mut self, report: &mut Report) {
        let Range { start, end } = self.window.readings;
        let (span, seconds) = (start.at..end.at, (end.at - start.at).as_secs_f64());
        let bots = self.diaries.len() as f64;
        let journals = self.diaries.iter_mut().flat_map(|bot| std::mem::take(&mut bot.journals));
        let mut journals: Vec<_> = journals.collect();
        let metres: f64 = journals.iter().map(|stay| stay.metres_walked(&span)).sum();
        let [received, sent] = end.kbit_since(&start);
        report.set(Figure::MeasuredSeconds, seconds);
        report.set(Figure::MeanMetresPerSecond, metres / seconds / bots);
        report.set(Figure::ReceivedKbitPerBot, received / bots);
        report.set(Figure::SentKbitPerBot, sent / bots);

        let turns = Turns::judge(&mut journals, &span);
        let lag = turns.lag.spread();
        report.set(Figure::Pairs, turns.pairs as f64);
        report.set(Figure::MissedPairs, turns.missed() as f64);
        report.set(Figure::MissedPercent, 100.0 * turns.missed() as f64 / turns.pairs as f64);
        report.set(Figure::LagP50Ms, lag.as_ref().map(|lag| lag.p50));
        report.set(Figure::LagP99Ms, lag.as_ref().map(|lag| lag.p99));
        report.set(Figure::LagMaxMs, lag.as_ref().map(|lag| lag.max));
        report.add_times("turn lag", lag);

        for (index, errors) in position_errors(&journals, &span).iter().enumerate() {
            let (from_metres, to_metres) =
                (BANDS_METRES[index], BANDS_METRES.get(index + 1).copied());
            let band = |error_metres| Band { from_metres, to_metres, error_metres };
            report.position_error.extend(errors.spread().map(band));
        }
        let worst = |is_near: bool| {
            let bands = report.position_error.iter().filter(|it| (it.from_metres < 32) == is_near);
            bands.map(|band| band.error_metres.p99).reduce(f64::max)
        };
        let [near, far] = [true, false].map(worst);
        report.set(Figure::NearErrorP99Metres, near);
        report.set(Figure::FarErrorP99Metres, far);
    }

    fn add_actions(&self, report: &mut Report) {
        let mut tallies: BTreeMap<Action, Tally> = BTreeMap::new();
        for &(action, time) in self.diaries.iter().flat_map(|bot| &bot.times) {
            tallies.entry(action).or_default().add_time(time);
        }
        for (action, count, p99) in [
            (Action::Crossing, Figure::Crossings, Figure::CrossingP99Ms),
            (Action::Teleport, Figure::Teleports, Figure::TeleportP99Ms),
        ] {
            let spread = tallies.get(&action).and_then(Tally::spread);
            report.set(count, spread.as_ref().map_or(0.0, |spread| spread.count as f64));
            report.set(p99, spread.map(|spread| spread.p99));
        }
        for (action, tally) in tallies {
            report.add_times(&action.to_string(), tally.spread());
        }
    }

    fn add_server(&self, report: &mut Report) {
        let (Range { start, end }, idle) = (self.window.readings.clone(), self.idle.as_ref());
        report.set(Figure::ServerCores, end.server_cores_since(&start));
        report.set(Figure::ServerResidentMb, end.server_mb());
        report.set(Figure::MemoryGrowthPercent, growth_percent(&report.timeline, report.measured));
        report.set(Figure::IdleCores, idle.and_then(|it| it.end.server_cores_since(&it.start)));
        report.set(Figure::IdleResidentMb, idle.and_then(|idle| idle.end.server_mb()));

        let frames = || self.window.statuses.iter().flat_map(Status::frames);
        report.set(Figure::FramesPerSecond, frames().map(|(rate, _)| rate).reduce(f64::min));
        report.set(Figure::FrameP99Ms, frames().map(|(_, p99)| p99).reduce(f64::max));
        let left = self.leftovers.as_ref();
        report.set(Figure::LeftoverAgents, left.map(Status::agents));
        report.set(Figure::LeftoverSessions, left.and_then(|it| it.sessions).map(f64::from));
        report.set(Figure::LeftoverCircuits, left.and_then(|it| it.circuits).map(f64::from));
    }

    fn add_own_load(&self, report: &mut Report) {
        let Range { start, end } = self.window.readings;
        let available = (end.at - start.at) * self.threads as u32;
        let [busy, late] = [end.busy - start.busy, end.late - start.late]
            .map(|time| 100.0 * time.div_duration_f64(available));
        let own = end.bots_cores_since(&start);
        report.set(Figure::BotsCores, own);
        report.set(Figure::BotsBusyPercent, busy);
        report.set(Figure::BotsLongestDelayMs, self.window.longest_pass.as_secs_f64() * 1e3);
        let both = own.zip(end.server_cores_since(&start)).map(|(own, server)| own + server);
        report.warnings = warnings(busy, late, both, super::cores());
    }
}

fn warnings(busy: f64, late: f64, cores_used: Option<f64>, cores: usize) -> Vec<String> {
    let mut warnings = Vec::new();
    if busy > MAX_BUSY_PERCENT || late > MAX_LATE_PERCENT {
        warnings.push(format!(
            "The bots were the bottleneck: busy {busy:.0}% of the time, and over {} ms behind for \
             {late:.1}% of it. The server may be faster than it looks.",
            worker::LATE.as_millis()
        ));
    }
    if let Some(used) = cores_used.filter(|used| *used > FULL_MACHINE * cores as f64) {
        warnings.push(format!(
            "The bots and the server together used {used:.2} of {cores} cores, and so slowed each other."
        ));
    }
    warnings
}

fn spread_of(times: impl Iterator<Item = Duration>) -> Option<Spread> {
    let mut tally = Tally::default();
    times.for_each(|time| tally.add_time(time));
    tally.spread()
}

/// A bot that never got there counts as the slowest.
fn median_seconds(times: impl ExactSizeIterator<Item = Option<Duration>>) -> Option<f64> {
    let middle = times.len() / 2;
    let mut times: Vec<_> = times.flatten().collect();
    times.sort();
    times.get(middle).map(Duration::as_secs_f64)
}

/// From the second quarter of the measured time to the last. The first is for caches to fill.
fn growth_percent(timeline: &[Moment], [start, end]: [f64; 2]) -> f64 {
    let mean = |quarter: f64| {
        let within = |it: &&Moment| (4.0 * (it.seconds - start) / (end - start)).floor() == quarter;
        let sizes = timeline.iter().filter(within).filter_map(|it| it.server_resident_mb);
        sizes.clone().sum::<f64>() / sizes.count() as f64
    };
    100.0 * (mean(3.0) / mean(1.0) - 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bots_that_never_got_there_weigh_on_the_median() {
        let median = |times: [Option<u64>; 3]| {
            median_seconds(times.into_iter().map(|time| time.map(Duration::from_secs)))
        };
        assert_eq!(median([Some(9), None, Some(1)]), Some(9.0));
        assert_eq!(median([None, None, Some(1)]), None);
    }

    #[test]
    fn growth_leaves_out_the_ramp_and_the_first_quarter() {
        let moment = |(second, mb)| Moment {
            seconds: f64::from(second),
            server_resident_mb: Some(mb),
            ..Moment::default()
        };
        let timeline: Vec<_> = (0..).zip([1.0, 50.0, 100.0, 7.0, 125.0, 9.0]).map(moment).collect();
        assert_eq!(growth_percent(&timeline, [0.5, 4.5]), 25.0);
        assert!(growth_percent(&[], [0.5, 4.5]).is_nan());
    }

    #[test]
    fn busy_or_late_bots_and_a_full_machine_are_warned_of() {
        assert!(warnings(79.0, 0.9, Some(1.7), 2).is_empty());
        assert!(warnings(81.0, 0.0, None, 2)[0].contains("bottleneck"));
        assert!(warnings(10.0, 1.1, None, 2)[0].contains("bottleneck"));
        assert!(warnings(10.0, 0.0, Some(1.9), 2)[0].contains("1.90 of 2 cores"));
    }
}
