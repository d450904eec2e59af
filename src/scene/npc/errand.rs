//! Walks or flies an NPC in a straight line to a place. Unlike a viewer's autopilot it never gives
//! up, and it stops close enough for scripts that wait for an arrival.

use crate::physics::Drive;
use crate::scene::locomotion::ControlFlags;
use crate::scene::{Avatar, Presence, Role, Scene};
use glam::{Quat, Vec2, Vec3};
use region_format::AgentId;

const ARRIVAL_METRES: f32 = 0.15;
/// This near, one that gets no nearer has arrived: something stands on the very spot.
const NEAR_ENOUGH_METRES: f32 = 1.0;
/// The speed that is allowed for each metre that is left.
const APPROACH_RATE: f32 = 3.0;
const EDGE_METRES: f32 = 0.5;
/// Of the lowest target, between the feet and the ground.
const CLEARANCE_METRES: f32 = 0.2;
const FORWARD: ControlFlags = ControlFlags::AT_POS.union(ControlFlags::FAST_AT);

#[derive(Clone, Copy)]
pub struct Manner {
    /// It takes off if the target is well above the ground.
    pub may_fly: bool,
    pub lands: bool,
    pub runs: bool,
}

pub(super) struct Errand {
    target: Vec3,
    lands: bool,
    /// As of the last frame.
    metres_left: f32,
}

impl Errand {
    fn way(&self, avatar: &Avatar) -> Vec3 {
        let way = self.target - avatar.position();
        if avatar.controls.flags.contains(ControlFlags::FLY) { way } else { way.with_z(0.0) }
    }

    /// Holds the keys down. False once it is over.
    fn steer(&mut self, avatar: &mut Avatar) -> bool {
        let way = self.way(avatar);
        let metres = if self.lands { way.truncate().length() } else { way.length() };
        let is_held_up = metres >= std::mem::replace(&mut self.metres_left, metres);
        let is_there = metres < if is_held_up { NEAR_ENOUGH_METRES } else { ARRIVAL_METRES };
        let is_seated = avatar.body().is_none();
        let controls = &mut avatar.controls;
        if is_there || is_seated {
            controls.flags -= FORWARD;
            if self.lands || is_seated {
                controls.flags -= ControlFlags::FLY;
            }
            return false;
        }
        controls.flags |= FORWARD;
        if let Some(heading) = way.truncate().try_normalize() {
            controls.body_rotation = Quat::from_rotation_z(heading.to_angle());
        }
        true
    }

    /// Aims the drive that the keys have given, and slows it near the end.
    fn trim(&self, avatar: &mut Avatar) {
        let way = self.way(avatar);
        let allowed = way * APPROACH_RATE;
        avatar.drive = match avatar.drive {
            Drive::Walk(along) => Drive::Walk(allowed.truncate().clamp_length_max(along.length())),
            Drive::Fly(wish) => Drive::Fly(allowed.clamp_length_max(wish.length())),
            other => other,
        };
    }
}

impl Scene {
    /// One that sits stays where it is.
    pub fn send_npc(&mut self, agent: AgentId, target: Vec3, manner: Manner) {
        let far = Vec2::splat(self.size().metres() as f32 - EDGE_METRES);
        let spot = target.truncate().clamp(Vec2::splat(EDGE_METRES), far);
        let ground = self.terrain.height_at(spot.x, spot.y);
        let Some((errand, avatar)) = self.errand_of(agent).filter(|it| it.1.body().is_some())
        else {
            return;
        };
        let lowest = ground + avatar.height / 2.0 + CLEARANCE_METRES;
        let target = spot.extend(target.z.min(*crate::scene::building::HEIGHTS.end()).max(lowest));
        let is_flying = avatar.controls.flags.contains(ControlFlags::FLY);
        let flies = manner.may_fly && (is_flying || target.z > lowest + avatar.height);
        avatar.controls.flags.set(ControlFlags::FLY, flies);
        avatar.controls.always_run = manner.runs;
        *errand = Some(Errand { target, lands: manner.lands, metres_left: f32::INFINITY });
    }

    /// One that flies goes on hovering.
    pub fn halt_npc(&mut self, agent: AgentId) {
        if let Some((errand, avatar)) = self.errand_of(agent) {
            *errand = None;
            avatar.controls.flags -= FORWARD;
        }
    }

    /// Before avatars think.
    pub(in crate::scene) fn steer_npcs(&mut self) {
        self.for_each_errand(|errand, avatar| _ = errand.take_if(|it| !it.steer(avatar)));
    }

    /// After avatars have thought.
    pub(in crate::scene) fn trim_npcs(&mut self) {
        self.for_each_errand(|errand, avatar| errand.iter().for_each(|it| it.trim(avatar)));
    }

    fn for_each_errand(&mut self, act: impl Fn(&mut Option<Errand>, &mut Avatar)) {
        for index in 0..self.presences.npcs().len() {
            if let Some((errand, avatar)) = self.errand_of(self.presences.npcs()[index]) {
                act(errand, avatar);
            }
        }
    }

    fn errand_of(&mut self, agent: AgentId) -> Option<(&mut Option<Errand>, &mut Avatar)> {
        match self.presences.get_mut(agent)? {
            Presence { npc: Some(npc), role: Role::Root(avatar), .. } => {
                Some((&mut npc.errand, avatar))
            }
            _ => None,
        }
    }
}
