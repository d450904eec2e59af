//! How long the event loop rests, so that it wakes once for many datagrams. Regions take most of
//! them only at their next frame anyway, and under light traffic waking is most of the loop's cost.

use std::time::Duration;

const SHORT: Duration = Duration::from_millis(8);
const LONG: Duration = Duration::from_millis(16);
/// With more than this since the last rest, another could overflow a socket's buffer.
const MOST_FOR_A_REST: usize = 192;
const MOST_FOR_A_LONG_REST: usize = 48;

#[derive(Default)]
pub(super) struct Rest {
    has_just_rested: bool,
    /// Only what gathers during a rest tells how heavy the traffic is.
    gathered: usize,
}

impl Rest {
    /// The loop has run out of work after reading so many datagrams.
    pub fn after(&mut self, datagrams: usize) -> Option<Duration> {
        if self.has_just_rested {
            self.gathered = datagrams;
        }
        self.has_just_rested = (1..=MOST_FOR_A_REST).contains(&datagrams);
        let is_light = self.gathered.max(datagrams) <= MOST_FOR_A_LONG_REST;
        self.has_just_rested.then_some(if is_light { LONG } else { SHORT })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_datagrams_right_after_a_flood_do_not_pass_for_light_traffic() {
        let mut rest = Rest::default();
        let rests = [0, 20, 300, 3, 100, 20].map(|datagrams| rest.after(datagrams));
        assert_eq!(rests, [None, Some(LONG), None, Some(SHORT), Some(SHORT), Some(LONG)]);
    }
}
