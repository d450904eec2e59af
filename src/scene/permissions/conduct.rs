//! Where people may fly and make sounds.

use crate::scene::Scene;
use glam::Vec3;
use region_format::AgentId;

impl Scene {
    /// A parcel that forbids flying only stops take-offs, which viewers see to themselves.
    pub fn may_fly(&self, agent: AgentId) -> bool {
        !self.settings.block_fly || self.manages_estate(agent)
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
