//! The body of a root presence.

use super::animations::Animations;
use super::autopilot::Autopilot;
use super::land::{BanLine, Land, Room};
use super::locomotion::{ControlFlags, Controls, Gait, Locomotion};
use super::{Attached, Seat};
use crate::physics::{AvatarHandle, AvatarState, Drive};
use glam::{Quat, Vec3, Vec4};
use region_format::LocalId;
use std::time::Instant;

bitflags::bitflags! {
    /// What a person is busy with, which other viewers show.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Activity: u8 {
        const TYPING = 0x04;
        const EDITING = 0x10;
    }
}

/// Only one who stands has a body that physics moves.
pub(super) enum Posture {
    Standing(AvatarHandle),
    OnGround,
    Seated(Seat),
}

pub struct Avatar {
    pub local_id: LocalId,
    pub height: f32,
    /// Of their active group.
    pub title: String,
    pub hides_title: bool,
    pub activity: Activity,
    pub animations: Animations,
    /// The local id of the parcel that it is on.
    pub parcel: i32,
    pub room: Room,
    pub ban_line: Option<BanLine>,
    /// A parcel's owner has frozen it.
    pub(super) held_until: Option<Instant>,
    pub controls: Controls,
    /// What a script has multiplied its speeds by.
    pub pace: f32,
    /// Bits that came and went between two frames.
    taps: ControlFlags,
    locomotion: Locomotion,
    pub(super) autopilot: Option<Autopilot>,
    pub(super) posture: Posture,
    pub(super) attachments: Vec<Attached>,
    /// Changes whenever an attachment goes on or comes off.
    pub outfit_revision: u32,
    pub(super) state: AvatarState,
    pub(super) drive: Drive,
}

impl Avatar {
    pub(super) fn new(local_id: LocalId, height: f32, body: AvatarHandle, look_at: Vec3) -> Self {
        let locomotion = Locomotion::default();
        let body_rotation = Quat::from_rotation_z(look_at.truncate().to_angle());
        Self {
            local_id,
            height,
            title: String::new(),
            hides_title: false,
            activity: Activity::empty(),
            animations: Animations::new(locomotion.gait()),
            parcel: 0,
            room: Room::OPEN,
            ban_line: None,
            held_until: None,
            controls: Controls { body_rotation, ..Controls::default() },
            pace: 1.0,
            taps: ControlFlags::empty(),
            locomotion,
            autopilot: None,
            posture: Posture::Standing(body),
            attachments: Vec::new(),
            outfit_revision: 0,
            state: AvatarState::default(),
            drive: Drive::default(),
        }
    }

    /// What its name tag shows above the name.
    pub fn shown_title(&self) -> &str {
        if self.hides_title { "" } else { &self.title }
    }

    pub(super) fn body(&self) -> Option<AvatarHandle> {
        match self.posture {
            Posture::Standing(body) => Some(body),
            _ => None,
        }
    }

    pub fn seat(&self) -> Option<&Seat> {
        match &self.posture {
            Posture::Seated(seat) => Some(seat),
            _ => None,
        }
    }

    /// Ends whatever movement it was making. It goes on facing the same way.
    pub(super) fn take_posture(&mut self, posture: Posture, gait: Gait) {
        self.controls.body_rotation = Quat::from_rotation_z(self.look_at().truncate().to_angle());
        (self.posture, self.autopilot) = (posture, None);
        (self.locomotion, self.drive) = Default::default();
        self.animations.take_up(gait);
    }

    pub(super) fn is_frozen(&self, now: Instant) -> bool {
        self.held_until.is_some_and(|until| now < until)
    }

    /// Its body, unless it is frozen.
    pub(super) fn movable_body(&self, now: Option<Instant>) -> Option<AvatarHandle> {
        self.body().filter(|_| !now.is_some_and(|now| self.is_frozen(now)))
    }

    /// In the region, even on a seat.
    pub fn position(&self) -> Vec3 {
        self.state.position
    }

    pub fn velocity(&self) -> Vec3 {
        self.state.velocity
    }

    pub fn rotation(&self) -> Quat {
        self.seat().map_or(self.controls.body_rotation, |seat| seat.world_rotation)
    }

    /// The level direction in which it faces.
    pub fn look_at(&self) -> Vec3 {
        (self.rotation() * Vec3::X).with_z(0.0).normalize_or(Vec3::X)
    }

    /// The plane under its feet, unless it is in the air.
    pub fn ground(&self) -> Option<Vec4> {
        self.state.ground
    }

    /// Notes which parcel it has come to be on.
    pub(super) fn stand_on(&mut self, land: &Land) {
        let parcel = land.at(self.position());
        (self.parcel, self.room) = (parcel.local_id, Room::of(parcel));
    }

    /// Takes what its viewer is doing now.
    pub fn steer(&mut self, flags: ControlFlags, body_rotation: Quat) {
        self.taps |= flags & ControlFlags::ONE_SHOT;
        self.controls.flags = flags - ControlFlags::ONE_SHOT;
        if let Some(unit) = Vec4::from(body_rotation).try_normalize() {
            self.controls.body_rotation = Quat::from_vec4(unit);
        }
    }

    /// Sets off for a place, until it is there or stuck, or its viewer moves it.
    pub fn go_to(&mut self, now: Instant, target: Vec3) {
        self.autopilot = Some(Autopilot::new(now, target));
    }

    /// Decides how it moves in the coming step, and which animation shows that.
    pub(super) fn think(&mut self, now: Instant) {
        let mut flags = self.controls.flags | std::mem::take(&mut self.taps);
        self.ban_line = None;
        if self.body().is_none() {
            self.autopilot = None;
            return;
        }
        if self.is_frozen(now) {
            flags &= ControlFlags::FLY;
            self.autopilot = None;
        }
        let (own, position) = (Controls { flags, ..self.controls }, self.position());
        let piloted = self.autopilot.as_mut().and_then(|pilot| pilot.steer(now, position, own));
        match piloted {
            Some(piloted) => {
                self.controls.body_rotation = Quat::from_rotation_z(piloted.heading().to_angle());
            }
            None => self.autopilot = None,
        }
        self.drive = self.locomotion.update(now, &piloted.unwrap_or(own), &self.state);
        match &mut self.drive {
            Drive::Walk(along) | Drive::Jump { along, .. } => *along *= self.pace,
            Drive::Fly(velocity) => *velocity *= self.pace,
        }
        self.animations.set_gait(self.locomotion.gait());
    }
}
