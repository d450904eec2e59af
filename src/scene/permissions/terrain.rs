//! Who may shape the ground, and how far.

use crate::scene::{GroupPowers, Scene};
use region_format::{AgentId, Parcel, ParcelFlags};

impl Scene {
    pub fn may_terraform(&self, agent: AgentId, parcel: &Parcel) -> bool {
        let parcel_allows = parcel.flags.contains(ParcelFlags::ALLOW_TERRAFORM)
            || self.land_powers(agent, parcel).contains(GroupPowers::LAND_ALLOW_EDIT_LAND);
        self.manages_estate(agent) || parcel_allows && !self.settings.block_terraform
    }

    /// How far below and above the baked ground they may go, in metres. The first is negative.
    pub fn terraform_limits(&self, agent: AgentId) -> [f32; 2] {
        if self.is_god(agent) {
            return [f32::NEG_INFINITY, f32::INFINITY];
        }
        [self.settings.terrain_lower_limit, self.settings.terrain_raise_limit]
    }
}
