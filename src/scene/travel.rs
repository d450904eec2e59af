//! Avatars that leave for another region, and those that go on here from one.

use super::locomotion::Controls;
use super::{Role, Scene};
use crate::physics::Drive;
use glam::{Vec2, Vec3};
use region_format::{AgentId, LocalId};

/// How far ahead an avatar's way is projected: one of OpenSimulator's frames.
const LOOK_AHEAD_SECONDS: f32 = 0.09;
/// A little more than physics keeps an avatar from the edge.
const AT_EDGE_METRES: f32 = 0.32;
/// One who drifts outwards more slowly is not leaving.
const LEAVING_SPEED: f32 = 0.1;

impl Scene {
    /// Those on foot or in flight who are about to pass an edge: each with the point beyond it that
    /// they make for, and their velocity.
    pub fn heading_out(&self) -> impl Iterator<Item = (AgentId, Vec3, Vec3)> {
        let side = self.size().metres() as f32;
        self.presences.roots().filter_map(move |(presence, avatar)| {
            avatar.body()?;
            // Up against the edge, physics has taken their speed away.
            let wish = match avatar.drive {
                Drive::Walk(along) | Drive::Jump { along, .. } => along,
                Drive::Fly(velocity) => velocity.truncate(),
            };
            let actual = avatar.velocity();
            let velocity = if wish == Vec2::ZERO { actual } else { wish.extend(actual.z) };
            let ahead = avatar.position() + velocity.with_z(0.0) * LOOK_AHEAD_SECONDS;
            let past_edge = |metres: f32, speed: f32| match () {
                () if speed < -LEAVING_SPEED && metres < AT_EDGE_METRES => Some(metres.min(-0.01)),
                () if speed > LEAVING_SPEED && metres > side - AT_EDGE_METRES => {
                    Some(metres.max(side + 0.01))
                }
                () => None,
            };
            let (x, y) = (past_edge(ahead.x, velocity.x), past_edge(ahead.y, velocity.y));
            let within = |metres: f32| metres.clamp(0.0, side - 0.01);
            let beyond =
                Vec3::new(x.unwrap_or(within(ahead.x)), y.unwrap_or(within(ahead.y)), ahead.z);
            x.or(y).map(|_| (presence.agent, beyond, velocity))
        })
    }

    /// Takes away a root's body and attachments, and gives the local ids that they had.
    pub fn make_child(&mut self, agent: AgentId, position: Vec3) -> Vec<LocalId> {
        let Some(avatar) = self.presences.avatar(agent) else { return Vec::new() };
        let worn = avatar.attachments.iter().filter_map(|worn| self.objects.get(worn.slot));
        let prims = worn.flat_map(|object| object.prims()).map(|prim| prim.local_id);
        let (ids, look_at) = (prims.chain([avatar.local_id]).collect(), avatar.look_at());
        self.disembody(agent);
        if let Some(presence) = self.presences.get_mut(agent) {
            (presence.role, presence.camera) = (Role::Child { position, look_at }, position);
        }
        ids
    }

    /// Gives an avatar that has just come the keys that it held and the speed that it had.
    pub fn go_on_moving(&mut self, agent: AgentId, controls: Controls, velocity: Vec3) {
        let Some(avatar) = self.presences.avatar_mut(agent) else { return };
        avatar.steer(controls.flags, controls.body_rotation);
        avatar.controls.always_run = controls.always_run;
        if let Some(body) = avatar.body() {
            self.physics.launch_avatar(body, velocity);
            avatar.state = self.physics.avatar(body);
        }
    }
}
