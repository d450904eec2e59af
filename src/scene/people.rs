//! People coming and going, and their part of each frame.

use super::avatar::Posture;
use super::locomotion::Gait;
use super::{Avatar, Presence, Role, Scene};
use glam::Vec3;
use rayon::prelude::*;
use region_format::AgentId;
use std::time::Instant;

impl Scene {
    /// Takes the place of any presence that the agent has here.
    pub fn add_presence(&mut self, presence: Presence) {
        self.remove_presence(presence.agent);
        self.presences.insert(presence);
    }

    /// Gives a child its body, at the nearest free spot. `None` unless the agent was a child.
    pub fn make_root(&mut self, agent: AgentId) -> Option<&Avatar> {
        let Role::Child { position, look_at } = self.presences.get(agent)?.role else {
            return None;
        };
        let height = self.presences.get(agent)?.look.height;
        let spot = self.physics.free_spot(position, height);
        let body = self.physics.add_avatar(spot, height);
        let mut avatar = Avatar::new(self.new_local_id(), height, body, look_at);
        avatar.state = self.physics.avatar(body);
        avatar.stand_on(&self.land);

        let presence = self.presences.get_mut(agent)?;
        presence.camera = spot;
        presence.role = Role::Root(Box::new(avatar));
        presence.avatar()
    }

    /// Puts an avatar at rest, at once, as near to `position` as the edges and the terrain allow.
    /// One who sits gets up. `None` unless the agent is a root.
    pub fn place_avatar(&mut self, agent: AgentId, position: Vec3) -> Option<&Avatar> {
        self.stop_seats_animations(agent, None);
        let avatar = self.presences.avatar_mut(agent)?;
        avatar.autopilot = None;
        let body = avatar.body().unwrap_or_else(|| {
            let body = self.physics.add_avatar(position, avatar.height);
            avatar.take_posture(Posture::Standing(body), Gait::Stand);
            body
        });
        self.physics.place_avatar(body, position);
        avatar.state = self.physics.avatar(body);
        avatar.stand_on(&self.land);
        Some(avatar)
    }

    pub fn remove_presence(&mut self, agent: AgentId) -> Option<Presence> {
        self.stand_up(agent);
        self.disembody(agent);
        self.presences.remove(agent)
    }

    /// Takes an avatar's attachments and body out of the scene.
    pub(super) fn disembody(&mut self, agent: AgentId) {
        while let Some(item) = self.attachments(agent).last().map(|worn| worn.item) {
            self.take_off(agent, item);
        }
        if let Some(body) = self.presences.avatar(agent).and_then(Avatar::body) {
            self.physics.remove_avatar(body);
        }
    }

    /// Turns each avatar's controls into a drive and an animation.
    pub fn update_presences(&mut self, now: Instant) {
        self.calendar.turn(now);
        self.steer_npcs();
        self.presences.par_avatars_mut().for_each(|avatar| avatar.think(now));
        self.trim_npcs();
    }

    pub fn step_physics(&mut self, seconds: f32) {
        let before = self.brake_at_ban_lines();
        for (_, avatar) in self.presences.roots() {
            if let Some(body) = avatar.body() {
                self.physics.drive(body, avatar.drive);
            }
        }
        self.step_bodies(seconds);
        self.unseat_the_seatless();
        let Self { physics, presences, land, objects, .. } = self;
        presences.par_avatars_mut().for_each(|avatar| {
            avatar.state = match &mut avatar.posture {
                Posture::Standing(body) => physics.avatar(*body),
                Posture::OnGround => avatar.state,
                Posture::Seated(seat) => seat.follow(objects).unwrap_or(avatar.state),
            };
            avatar.stand_on(land);
        });
        self.turn_back_trespassers(before);
    }
}
