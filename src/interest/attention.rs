//! Which avatars one viewer looks at in a frame, so that a crowd does not cost its size squared.
//!
//! The nearest are looked at in every frame, and the rest in turn.

use std::ops::Range;

/// Up to this many are all looked at in every frame.
const FEW: usize = 160;
const LEAST_SWEEP: usize = 64;
/// In a larger crowd, nobody waits longer than this for their turn.
const MOST_SWEEP_FRAMES: usize = 11;
/// The circle's radius is adjusted so that it holds about this many.
const CIRCLE: Range<usize> = 40..56;
const RADIUS_METRES: Range<f32> = 1.0..128.0;
const RADIUS_STEP: f32 = 1.02;

pub struct Attention {
    circle: Vec<u32>,
    in_circle: Vec<bool>,
    radius: f32,
    next: usize,
}

impl Default for Attention {
    fn default() -> Self {
        Self { circle: Vec::new(), in_circle: Vec::new(), radius: 8.0, next: 0 }
    }
}

impl Attention {
    /// Calls `look` once for each slot whose turn it is, and says whether that was all of them.
    /// `is_within` says whether an avatar is no further than so many metres.
    pub fn pass(
        &mut self,
        slots: usize,
        is_within: impl Fn(u32, f32) -> bool,
        mut look: impl FnMut(u32),
    ) -> bool {
        if slots <= FEW {
            (0..slots as u32).for_each(look);
            return true;
        }
        let Self { circle, in_circle, radius, next } = self;
        in_circle.resize(slots, false);
        circle.iter().copied().for_each(&mut look);
        let turn = *next..slots.min(*next + slots.div_ceil(MOST_SWEEP_FRAMES).max(LEAST_SWEEP));
        *next = turn.end % slots;
        for slot in turn {
            if !in_circle[slot] {
                look(slot as u32);
                in_circle[slot] = is_within(slot as u32, *radius);
                circle.extend(in_circle[slot].then_some(slot as u32));
            }
        }
        let left = circle.extract_if(.., |slot| !is_within(*slot, *radius));
        left.for_each(|slot| in_circle[slot as usize] = false);
        if !CIRCLE.contains(&circle.len()) {
            let step = if circle.len() < CIRCLE.start { RADIUS_STEP } else { RADIUS_STEP.recip() };
            *radius = (*radius * step).clamp(RADIUS_METRES.start, RADIUS_METRES.end);
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_are_looked_at_in_every_frame_and_nobody_starves() {
        let (mut attention, slots) = (Attention::default(), 2000);
        let metres = |slot: u32| (slot * 7 % 2000) as f32 / 10.0;
        let mut last_look = vec![0; slots];
        for frame in 1..=300 {
            let mut looks = 0;
            attention.pass(
                slots,
                |slot, radius| metres(slot) <= radius,
                |slot| {
                    assert_ne!(std::mem::replace(&mut last_look[slot as usize], frame), frame);
                    looks += 1;
                },
            );
            assert!(looks < slots / 6);
            assert!(last_look.iter().all(|&then| frame - then <= MOST_SWEEP_FRAMES));
            let mut nearest = (0..slots).filter(|&slot| metres(slot as u32) < 3.0);
            assert!(frame <= MOST_SWEEP_FRAMES || nearest.all(|slot| last_look[slot] == frame));
        }
    }
}
