//! Many measurements of one kind, and their percentiles.

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Values are counted in thousandths of their unit.
const STEPS: f64 = 1e3;

#[derive(Clone)]
pub struct Tally(Histogram<u64>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub count: u64,
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
    /// The value at each whole percentile from 1 to 100.
    pub percentiles: Vec<f64>,
}

impl Default for Tally {
    fn default() -> Self {
        Self(Histogram::new_with_max(u32::MAX.into(), 3).expect("the bounds are valid"))
    }
}

impl Tally {
    pub fn add(&mut self, value: f64) {
        self.0.saturating_record((value * STEPS).round() as u64);
    }

    /// In milliseconds.
    pub fn add_time(&mut self, time: Duration) {
        self.add(time.as_secs_f64() * 1e3);
    }

    pub fn count(&self) -> u64 {
        self.0.len()
    }

    /// Values are rounded up, by 0.1% at most.
    pub fn spread(&self) -> Option<Spread> {
        let at = |percent: u8| self.0.value_at_percentile(percent.into()) as f64 / STEPS;
        (!self.0.is_empty()).then(|| Spread {
            count: self.count(),
            p50: at(50),
            p99: at(99),
            max: at(100),
            percentiles: (1..=100).map(at).collect(),
        })
    }
}
