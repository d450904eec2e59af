//! Where people may fly, make sounds and be pushed.

use crate::scene::Scene;
use glam::Vec3;
use region_format::{AgentId, ParcelFlags, Prim};

impl Scene {
    /// A parcel that forbids flying only stops take-offs, which viewers see to themselves.
    pub fn may_fly(&self, agent: AgentId) -> bool {
        !self.settings.block_fly || self.manages_estate(agent)
    }

    /// Where pushing is restricted, only the land's own objects may push others than their owner.
    pub fn may_push(&self, pusher: &Prim, person: AgentId) -> bool {
        let Some(avatar) = self.presences.avatar(person) else { return false };
        let parcel = self.land.at(avatar.position());
        let is_restricted = self.settings.restrict_pushing
            || parcel.flags.contains(ParcelFlags::RESTRICT_PUSH_OBJECT);
        let is_allowed = !is_restricted || pusher.owner == parcel.owner;
        pusher.owner == person || is_allowed && !self.is_god(person)
    }

    pub fn may_play_sounds(&self, agent: AgentId, position: Vec3) -> bool {
        let parcel = self.land.at(position);
        let in_group =
            || self.presences.get(agent).is_some_and(|it| it.standing.is_in(parcel.group));
        parcel.any_avatar_sounds
            || parcel.owner == agent
            || parcel.group_avatar_sounds && in_group()
    }
}
