//! The regions that one person should not ask again just yet.

use crate::services::CallError;
use region_format::RegionId;
use std::time::{Duration, Instant};

const AFTER_REFUSAL: Duration = Duration::from_secs(60);
const AFTER_FAILURE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Shunned(Vec<(RegionId, Instant)>);

impl Shunned {
    pub fn add(&mut self, now: Instant, region: RegionId, cause: &CallError) {
        let is_refusal = matches!(cause, CallError::Refused(_));
        self.forgive(region);
        self.0.push((region, now + if is_refusal { AFTER_REFUSAL } else { AFTER_FAILURE }));
    }

    pub fn contains(&self, region: RegionId) -> bool {
        self.0.iter().any(|&(shunned, _)| shunned == region)
    }

    pub fn forgive(&mut self, region: RegionId) {
        self.0.retain(|&(shunned, _)| shunned != region);
    }

    /// Says whether any region's time was up.
    pub fn expire(&mut self, now: Instant) -> bool {
        self.0.extract_if(.., |&mut (_, until)| until <= now).count() > 0
    }
}
