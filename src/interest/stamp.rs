//! Frame numbers, by which "has this viewer seen that change?" is one comparison.

/// The frame in which something changed or was sent. It lasts 550 days at 90 frames a second, and
/// starts again whenever a region wakes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(u32);

impl Stamp {
    /// Older than every change: the viewer has nothing.
    pub const NEVER: Self = Self(0);

    /// Newer than every change: the viewer is to be told of none.
    pub const ALWAYS: Self = Self(u32::MAX);

    /// The frame in which a region wakes.
    pub const FIRST: Self = Self(1);

    pub fn number(self) -> u32 {
        self.0
    }

    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    /// A deadline, for ordering what waits to be sent.
    pub fn plus_frames(self, frames: f32) -> Self {
        Self(self.0.saturating_add(frames as u32))
    }
}
