//! Where a person may make their home.

use crate::scene::{GroupPowers, Scene};
use glam::Vec3;
use region_format::AgentId;

impl Scene {
    /// Those who run the estate may anywhere. Others may on their own land, on their group's if
    /// their role allows it, and on the telehub's parcel.
    pub fn may_set_home(&self, agent: AgentId, position: Vec3) -> bool {
        let Some(presence) = self.presences.get(agent) else { return false };
        let parcel = self.land().at(position);
        let powers = presence.standing.powers_in(parcel.group).unwrap_or_default();
        let telehub = self.settings().telehub.and_then(|id| self.objects().find(id));
        let telehub = telehub.and_then(|place| self.objects().get(place.object));
        self.goes_anywhere(agent, &presence.standing)
            || parcel.owner == agent
            || powers.contains(GroupPowers::LAND_ALLOW_SET_HOME)
            || telehub.is_some_and(|hub| self.land().at(hub.position()).local_id == parcel.local_id)
    }
}
