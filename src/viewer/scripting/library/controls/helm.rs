//! What a region knows of one viewer's keys and camera, for the scripts that may ask.

use crate::physics::unit;
use crate::protocol::messages::agent_update::AgentData;
use crate::scene::locomotion::ControlFlags;
use crate::services::Controller;
use glam::{Mat3, Quat, Vec3};
use std::time::{Duration, Instant};

const BUTTONS: ControlFlags = ControlFlags::LBUTTON_DOWN.union(ControlFlags::ML_LBUTTON_DOWN);
const BUTTONS_UP: ControlFlags = ControlFlags::LBUTTON_UP.union(ControlFlags::ML_LBUTTON_UP);
/// The `CONTROL_` constants have the same bits.
pub const TAKEABLE: ControlFlags =
    ControlFlags::MOVES.union(ControlFlags::YAW_POS).union(ControlFlags::YAW_NEG).union(BUTTONS);
/// For the scripts that came with an avatar to be loaded, and claim its keys again.
const HANDING_OVER: Duration = Duration::from_secs(5);

/// The keys that scripts have, all told.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Taken {
    /// These no longer move the avatar.
    pub withheld: ControlFlags,
    pub passed_on: ControlFlags,
}

pub struct Helm {
    held: ControlFlags,
    /// Since scripts were last told, even if they are up again.
    pressed: ControlFlags,
    /// As the viewer has it.
    pub(super) taken: Taken,
    /// `taken` is what the last region said, and is believed until then.
    pub(super) inherited_until: Option<Instant>,
    pub(super) is_in_mouselook: bool,
    /// The camera's axes, as they came: ahead, left and up.
    axes: Mat3,
    /// From top to bottom, in radians.
    pub(super) field_of_view: f32,
    /// Width over height.
    pub(super) aspect: f32,
}

impl Default for Helm {
    fn default() -> Self {
        Self {
            held: ControlFlags::empty(),
            pressed: ControlFlags::empty(),
            taken: Taken::default(),
            inherited_until: None,
            is_in_mouselook: false,
            axes: Mat3::IDENTITY,
            field_of_view: 1.04,
            aspect: 4.0 / 3.0,
        }
    }
}

impl Helm {
    pub fn note(&mut self, update: &AgentData) {
        let flags = ControlFlags::from_bits_retain(update.control_flags);
        // A viewer tells of a mouse button only as it goes down and as it comes up.
        let buttons = if flags.intersects(BUTTONS_UP) { ControlFlags::empty() } else { BUTTONS };
        self.held = flags & (TAKEABLE - BUTTONS) | (self.held | flags) & buttons;
        self.pressed |= flags & TAKEABLE | flags.nudged_moves();
        self.is_in_mouselook = flags.contains(ControlFlags::MOUSELOOK);
        self.axes =
            Mat3::from_cols(update.camera_at_axis, update.camera_left_axis, update.camera_up_axis);
    }

    /// The keys that are left for the avatar.
    pub fn unclaimed(&self, keys: ControlFlags) -> ControlFlags {
        keys - self.taken.withheld.with_nudges()
    }

    pub fn held(&self) -> ControlFlags {
        self.held
    }

    /// What is down, or has been since the last call.
    pub(super) fn take_level(&mut self) -> ControlFlags {
        self.held | std::mem::take(&mut self.pressed)
    }

    /// Drops the taps and clicks that were made while no script was listening.
    pub(super) fn forget_taps(&mut self) {
        (self.held, self.pressed) = (self.held - BUTTONS, ControlFlags::empty());
    }

    /// A viewer keeps what was taken from it when it goes to another region.
    pub fn arrive(&mut self, now: Instant, held: ControlFlags, controllers: &[Controller]) {
        let withheld = controllers.iter().fold(0, |all, it| all | it.withheld);
        let withheld = ControlFlags::from_bits_retain(withheld) & TAKEABLE;
        self.taken = Taken { withheld, ..Taken::default() };
        self.inherited_until = (!controllers.is_empty()).then_some(now + HANDING_OVER);
        self.held = held & TAKEABLE;
        self.forget_taps();
    }

    /// Whether the viewer has lost keys to scripts that have not turned up here.
    pub fn is_orphaned(&self, now: Instant) -> bool {
        self.inherited_until.is_some_and(|until| until <= now)
    }

    /// Of unit length, whatever the viewer sent.
    pub(super) fn rotation(&self) -> Quat {
        let ahead = self.axes.x_axis.normalize_or(Vec3::X);
        let left = self.axes.y_axis.reject_from_normalized(ahead).try_normalize();
        let Some(left) = left.filter(|left| left.dot(ahead).abs() < 0.01) else {
            return Quat::from_rotation_arc(Vec3::X, ahead);
        };
        unit(Quat::from_mat3(&Mat3::from_cols(ahead, left, ahead.cross(left))))
    }
}
