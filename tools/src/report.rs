//! A run's figures, as text and as JSON, and the verdict on them.

use crate::client::Outcome;
use crate::measure::{Turns, Usage};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::time::{Duration, Instant};

/// A slower crowd is cheaper to serve than the workload intends.
const MIN_METRES_PER_SECOND: f64 = 1.5;

/// What was sampled at the two ends of the measured time.
pub(crate) struct Window {
    pub span: Range<Instant>,
    pub server: Option<(Usage, Usage)>,
    pub bots: Option<(Usage, Usage)>,
    pub bytes_received: u64,
    pub bytes_sent: u64,
    pub longest_pass: Duration,
}

/// Scripts read these names, so they may only be added to. `None` is a figure that was not had.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub bots: usize,
    pub arrived: usize,
    pub got_whole_scene: usize,
    pub logged_out: usize,
    pub ramp_seconds: f64,
    pub login_median_seconds: Option<f64>,
    pub login_max_seconds: Option<f64>,
    pub whole_scene_median_seconds: Option<f64>,
    pub window_seconds: f64,
    pub pairs: u64,
    pub missed_pairs: u64,
    pub missed_percent: Option<f64>,
    pub lag_p50_ms: Option<f64>,
    pub lag_p99_ms: Option<f64>,
    pub lag_max_ms: Option<f64>,
    pub mean_metres_per_second: f64,
    pub received_kbit_per_bot: f64,
    pub sent_kbit_per_bot: f64,
    pub queue_events: usize,
    pub server_cores: Option<f64>,
    pub server_resident_mb: Option<f64>,
    pub bots_cores: Option<f64>,
    pub bots_longest_delay_ms: f64,
    /// How many bots met each cause.
    pub failures: BTreeMap<String, usize>,
    /// Why this was not a run of the workload. Empty if it was.
    pub invalid: Vec<String>,
    pub thresholds_exceeded: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Thresholds {
    /// Fail if the server uses more cores
    #[arg(long, value_name = "CORES", requires = "server_pid")]
    pub max_cores: Option<f64>,
    /// Fail if the 99th percentile of turn lag is longer
    #[arg(long, value_name = "MS")]
    pub max_p99_lag_ms: Option<f64>,
    /// Fail if this share of pairs, or more, is missed
    #[arg(long, value_name = "PERCENT")]
    pub max_missed_percent: Option<f64>,
}

impl Report {
    pub(crate) fn new(mut outcomes: Vec<Outcome>, window: &Window) -> Self {
        let mut journals: Vec<_> =
            outcomes.iter_mut().filter_map(|bot| bot.journal.take()).collect();
        let turns = Turns::judge(&mut journals, &window.span);
        let metres: f64 = journals.iter().map(|bot| bot.metres_walked(&window.span)).sum();
        let window_seconds = (window.span.end - window.span.start).as_secs_f64();
        let bot_seconds = outcomes.len() as f64 * window_seconds;
        let count = |test: fn(&Outcome) -> bool| outcomes.iter().filter(|bot| test(bot)).count();
        let requests = outcomes.iter().filter_map(|bot| bot.requested);
        let ramp = requests.clone().min().zip(requests.max()).map(|(first, last)| last - first);
        let arrivals = outcomes.iter().map(|bot| bot.arrival);
        let cores = |(before, after): (Usage, Usage)| after.cores_since(&before);
        let mut report = Self {
            bots: outcomes.len(),
            arrived: count(|bot| bot.arrival.is_some()),
            got_whole_scene: count(|bot| bot.whole_scene.is_some()),
            logged_out: count(|bot| bot.logged_out),
            ramp_seconds: ramp.unwrap_or_default().as_secs_f64(),
            login_median_seconds: median_seconds(arrivals.clone()),
            login_max_seconds: arrivals.flatten().max().map(|time| time.as_secs_f64()),
            whole_scene_median_seconds: median_seconds(outcomes.iter().map(|bot| bot.whole_scene)),
            window_seconds,
            pairs: turns.pairs,
            missed_pairs: turns.missed(),
            missed_percent: (turns.pairs > 0)
                .then(|| 100.0 * turns.missed() as f64 / turns.pairs as f64),
            lag_p50_ms: turns.lag(0.5).map(millis),
            lag_p99_ms: turns.lag(0.99).map(millis),
            lag_max_ms: turns.lag(1.0).map(millis),
            mean_metres_per_second: metres / bot_seconds,
            received_kbit_per_bot: window.bytes_received as f64 * 8e-3 / bot_seconds,
            sent_kbit_per_bot: window.bytes_sent as f64 * 8e-3 / bot_seconds,
            queue_events: outcomes.iter().map(|bot| bot.events).sum(),
            server_cores: window.server.map(cores),
            server_resident_mb: window.server.map(|(_, end)| end.resident_kib as f64 / 1024.0),
            bots_cores: window.bots.map(cores),
            bots_longest_delay_ms: millis(window.longest_pass),
            failures: failures_by_cause(&outcomes),
            ..Self::default()
        };
        report.invalid = report.departures_from_workload();
        report
    }

    fn departures_from_workload(&self) -> Vec<String> {
        let walked = self.mean_metres_per_second > MIN_METRES_PER_SECOND;
        those_that_hold([
            (!self.failures.is_empty(), "some bots failed".into()),
            (self.got_whole_scene < self.bots, "not all bots got the whole scene".into()),
            (!walked, format!("the mean speed is not over {MIN_METRES_PER_SECOND} m/s")),
            (self.bots > 1 && self.pairs == 0, "no bot was near another's turn".into()),
        ])
    }

    /// A figure that was not had meets no threshold.
    pub fn hold_to(&mut self, thresholds: Thresholds) {
        let check = |name, figure: Option<f64>, limit: Option<f64>, meets: fn(f64, f64) -> bool| {
            let met = limit.is_none_or(|limit| figure.is_some_and(|figure| meets(figure, limit)));
            (!met, format!("{name}: {} against a limit of {}", show(figure, 3), show(limit, 3)))
        };
        let (at_most, under) = (|a, b| a <= b, |a, b| a < b || a == 0.0);
        self.thresholds_exceeded = those_that_hold([
            check("server cores", self.server_cores, thresholds.max_cores, at_most),
            check("p99 lag in ms", self.lag_p99_ms, thresholds.max_p99_lag_ms, at_most),
            check("percent missed", self.missed_percent, thresholds.max_missed_percent, under),
        ]);
    }

    pub fn passed(&self) -> bool {
        self.invalid.is_empty() && self.thresholds_exceeded.is_empty()
    }
}

fn those_that_hold<const N: usize>(complaints: [(bool, String); N]) -> Vec<String> {
    complaints.into_iter().filter_map(|(holds, text)| holds.then_some(text)).collect()
}

fn failures_by_cause(outcomes: &[Outcome]) -> BTreeMap<String, usize> {
    let mut causes = BTreeMap::new();
    for bot in outcomes {
        let undecodable = (bot.undecodable > 0).then(|| "a datagram could not be decoded".into());
        for cause in bot.failure.iter().map(ToString::to_string).chain(undecodable) {
            *causes.entry(cause).or_default() += 1;
        }
    }
    causes
}

/// A bot that never got there counts as the slowest.
fn median_seconds(times: impl ExactSizeIterator<Item = Option<Duration>>) -> Option<f64> {
    let middle = times.len() / 2;
    let mut times: Vec<_> = times.flatten().collect();
    times.sort();
    times.get(middle).map(Duration::as_secs_f64)
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn show(figure: Option<f64>, decimals: usize) -> String {
    figure.map_or("n/a".to_owned(), |figure| format!("{figure:.decimals$}"))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bots, arrived, got_whole_scene, logged_out, pairs, missed_pairs, .. } = self;
        let Self { ramp_seconds: ramp, window_seconds: window, .. } = self;
        let Self { received_kbit_per_bot: received, sent_kbit_per_bot: sent, .. } = self;
        let [login, slowest, scene, missed] = [
            self.login_median_seconds,
            self.login_max_seconds,
            self.whole_scene_median_seconds,
            self.missed_percent,
        ]
        .map(|figure| show(figure, 2));
        let [p50, p99, max, memory] =
            [self.lag_p50_ms, self.lag_p99_ms, self.lag_max_ms, self.server_resident_mb]
                .map(|figure| show(figure, 0));
        let [server, own] = [self.server_cores, self.bots_cores].map(|cores| show(cores, 3));
        let delay = self.bots_longest_delay_ms;

        writeln!(f, "Bots         {arrived} of {bots} arrived, {logged_out} logged out")?;
        writeln!(f, "Login        median {login} s, max {slowest} s, spread over {ramp:.1} s")?;
        writeln!(f, "Whole scene  median {scene} s; {got_whole_scene} of {bots} got it")?;
        writeln!(f, "Turn lag     p50 {p50} ms, p99 {p99} ms, max {max} ms")?;
        writeln!(f, "Missed       {missed}%: {missed_pairs} of {pairs} pairs in {window:.1} s")?;
        writeln!(f, "Mean speed   {:.2} m/s", self.mean_metres_per_second)?;
        writeln!(f, "Bandwidth    {received:.1} kbit/s to each bot, {sent:.1} from it")?;
        writeln!(f, "Server       {server} cores, {memory} MB resident")?;
        writeln!(f, "Load tester  {own} cores, longest delay {delay:.0} ms")?;
        for (cause, count) in &self.failures {
            writeln!(f, "Failure      {count} of {bots}: {cause}")?;
        }
        self.invalid.iter().try_for_each(|why| writeln!(f, "INVALID      {why}"))?;
        self.thresholds_exceeded
            .iter()
            .try_for_each(|which| writeln!(f, "EXCEEDED     {which}"))?;
        writeln!(f, "Result       {}", if self.passed() { "passed" } else { "failed" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::Failure;

    fn good() -> Report {
        Report {
            bots: 2,
            got_whole_scene: 2,
            pairs: 10,
            mean_metres_per_second: 3.0,
            server_cores: Some(0.33),
            lag_p99_ms: Some(200.0),
            missed_percent: Some(0.99),
            ..Report::default()
        }
    }

    fn passes(mut report: Report) -> bool {
        report.invalid = report.departures_from_workload();
        let (max_cores, max_p99_lag_ms, max_missed_percent) = (Some(0.33), Some(200.0), Some(1.0));
        report.hold_to(Thresholds { max_cores, max_p99_lag_ms, max_missed_percent });
        report.passed()
    }

    #[test]
    fn any_one_shortfall_or_absent_figure_fails_the_run() {
        assert!(passes(good()));
        for report in [
            Report { server_cores: Some(0.331), ..good() },
            Report { server_cores: None, ..good() },
            Report { lag_p99_ms: Some(200.1), ..good() },
            Report { lag_p99_ms: None, ..good() },
            Report { missed_percent: Some(1.0), ..good() },
            Report { mean_metres_per_second: 1.5, ..good() },
            Report { mean_metres_per_second: f64::NAN, ..good() },
            Report { got_whole_scene: 1, ..good() },
            Report { pairs: 0, ..good() },
            Report { failures: [("any".into(), 1)].into(), ..good() },
        ] {
            assert!(!passes(report.clone()), "{report:?}");
        }
    }

    #[test]
    fn bots_that_never_got_there_weigh_on_the_median() {
        let median = |times: [Option<u64>; 3]| {
            median_seconds(times.into_iter().map(|time| time.map(Duration::from_secs)))
        };
        assert_eq!(median([Some(9), None, Some(1)]), Some(9.0));
        assert_eq!(median([None, None, Some(1)]), None);
    }

    #[test]
    fn failures_are_counted_by_cause() {
        let silent = |undecodable| Outcome {
            failure: Some(Failure::Silence),
            undecodable,
            ..Outcome::default()
        };
        let causes = failures_by_cause(&[silent(0), silent(7), Outcome::default()]);
        assert_eq!(causes.into_values().collect::<Vec<_>>(), [1, 2]);
    }
}
