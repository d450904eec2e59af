//! What a viewer asks its avatar to do.

use glam::{Quat, Vec2, Vec3};

bitflags::bitflags! {
    /// The control bits of `AgentUpdate`. "At" is the way that the body faces.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ControlFlags: u32 {
        const AT_POS = 1;
        const AT_NEG = 1 << 1;
        const LEFT_POS = 1 << 2;
        const LEFT_NEG = 1 << 3;
        const UP_POS = 1 << 4;
        const UP_NEG = 1 << 5;
        const PITCH_POS = 1 << 6;
        const PITCH_NEG = 1 << 7;
        const YAW_POS = 1 << 8;
        const YAW_NEG = 1 << 9;
        const FAST_AT = 1 << 10;
        const FAST_LEFT = 1 << 11;
        const FAST_UP = 1 << 12;
        const FLY = 1 << 13;
        const STOP = 1 << 14;
        const FINISH_ANIM = 1 << 15;
        const STAND_UP = 1 << 16;
        const SIT_ON_GROUND = 1 << 17;
        const MOUSELOOK = 1 << 18;
        const NUDGE_AT_POS = 1 << 19;
        const NUDGE_AT_NEG = 1 << 20;
        const NUDGE_LEFT_POS = 1 << 21;
        const NUDGE_LEFT_NEG = 1 << 22;
        const NUDGE_UP_POS = 1 << 23;
        const NUDGE_UP_NEG = 1 << 24;
        const TURN_LEFT = 1 << 25;
        const TURN_RIGHT = 1 << 26;
        const AWAY = 1 << 27;
        const LBUTTON_DOWN = 1 << 28;
        const LBUTTON_UP = 1 << 29;
        const ML_LBUTTON_DOWN = 1 << 30;
        const ML_LBUTTON_UP = 1 << 31;
    }
}

impl ControlFlags {
    /// Bits that a viewer may set in a single message. Where several messages arrive in one frame,
    /// these must be gathered from all of them.
    pub const ONE_SHOT: Self = Self::NUDGES.union(Self::FINISH_ANIM);

    pub(super) const FAST: Self = Self::FAST_AT.union(Self::FAST_LEFT).union(Self::FAST_UP);
    /// `AT_POS` to `UP_NEG`.
    pub const MOVES: Self = Self::from_bits_retain(0b11_1111);
    const NUDGE_SHIFT: u32 = Self::NUDGE_AT_POS.bits().trailing_zeros();
    const NUDGES: Self = Self::from_bits_retain(Self::MOVES.bits() << Self::NUDGE_SHIFT);

    /// Whether a key is down that ends an autopilot.
    pub fn takes_over(self) -> bool {
        self.intersects(Self::MOVES | Self::NUDGES | Self::STOP)
    }

    /// The nudge bits, as the moves that they stand for.
    pub fn nudged_moves(self) -> Self {
        Self::from_bits_retain((self & Self::NUDGES).bits() >> Self::NUDGE_SHIFT)
    }

    /// These, and the nudges that stand for any of them.
    pub fn with_nudges(self) -> Self {
        self | Self::from_bits_retain((self & Self::MOVES).bits() << Self::NUDGE_SHIFT)
    }

    /// Forward, left and up: each -1, 0 or 1.
    pub(super) fn direction(self) -> Vec3 {
        let axis = |plus, minus| f32::from(self.contains(plus)) - f32::from(self.contains(minus));
        Vec3::new(
            axis(Self::AT_POS, Self::AT_NEG),
            axis(Self::LEFT_POS, Self::LEFT_NEG),
            axis(Self::UP_POS, Self::UP_NEG),
        )
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    pub flags: ControlFlags,
    /// In mouselook it pitches with the camera, which steers flight.
    pub body_rotation: Quat,
    pub always_run: bool,
}

impl Controls {
    /// The level direction in which the body faces. Its left axis stays level however it is pitched.
    pub fn heading(&self) -> Vec2 {
        -(self.facing() * Vec3::Y).truncate().normalize_or(Vec2::Y).perp()
    }

    /// The body's rotation as a unit quaternion, whatever the viewer sent.
    pub(super) fn facing(&self) -> Quat {
        crate::physics::unit(self.body_rotation)
    }
}
