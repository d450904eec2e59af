//! Numbers that check their range as they are read, so that an error comes with its line.

use serde::Deserialize;
use std::time::Duration;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
pub struct Whole<const MIN: u32, const MAX: u32>(pub u32);

impl<const MIN: u32, const MAX: u32> Default for Whole<MIN, MAX> {
    fn default() -> Self {
        Self(MIN)
    }
}

impl<const MIN: u32, const MAX: u32> TryFrom<i64> for Whole<MIN, MAX> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        let fitting = u32::try_from(number).ok().filter(|number| (MIN..=MAX).contains(number));
        fitting.map(Self).ok_or_else(|| format!("give a number from {MIN} to {MAX}"))
    }
}

impl<const MIN: u32, const MAX: u32> Whole<MIN, MAX> {
    pub fn get(self) -> usize {
        self.0 as usize
    }

    pub fn seconds(self) -> Duration {
        Duration::from_secs(self.0.into())
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "f32")]
pub struct UpTo<const MAX: u32>(pub f32);

impl<const MAX: u32> TryFrom<f32> for UpTo<MAX> {
    type Error = String;

    fn try_from(number: f32) -> Result<Self, String> {
        let fits = (0.0..=MAX as f32).contains(&number);
        fits.then_some(Self(number)).ok_or_else(|| format!("give a number from 0 to {MAX}"))
    }
}
