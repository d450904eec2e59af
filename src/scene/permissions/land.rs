//! Who may enter a parcel, and who may change it.

use crate::scene::{GroupPowers, Scene, Standing};
use glam::Vec3;
use region_format::{AccessFlags, AgentId, EstateFlags, Parcel, ParcelFlags};

/// What an estate's managers may do on any of its land.
const MANAGERS_POWERS: GroupPowers = GroupPowers::LAND_SET_SALE_INFO
    .union(GroupPowers::LAND_DIVIDE_JOIN)
    .union(GroupPowers::LAND_ADMIN)
    .union(GroupPowers::LAND_ALLOW_ENVIRONMENT)
    .union(GroupPowers::LAND_RETURN_GROUP_OWNED)
    .union(GroupPowers::LAND_RETURN_GROUP_SET)
    .union(GroupPowers::LAND_RETURN_NON_GROUP);
const AT_THE_LANDING_POINT: u8 = 1;

/// Why someone may not be on a parcel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Barrier {
    #[error("You are banned from that parcel.")]
    Banned,
    #[error("That parcel is open only to its group and to those on its access list.")]
    NotInGroup,
    #[error("That parcel is open only to those on its access list.")]
    NotOnList,
}

impl Barrier {
    /// Above the ground, in metres: as high as viewers draw its lines.
    pub fn height(self) -> f32 {
        if self == Self::Banned { 5000.0 } else { 50.0 }
    }
}

impl Scene {
    /// What a person who is here may do with a parcel, named by the group powers that would let them.
    pub fn land_powers(&self, agent: AgentId, parcel: &Parcel) -> GroupPowers {
        if parcel.owner == agent || self.is_god(agent) {
            return GroupPowers::all();
        }
        let person = self.presences.get(agent);
        let as_member = person.and_then(|person| owning_group_powers(&person.standing, parcel));
        let as_manager = self.manages_estate(agent).then_some(MANAGERS_POWERS);
        as_member.unwrap_or_default() | as_manager.unwrap_or_default()
    }

    /// No list, ejection or freezing touches those who run the parcel or the estate.
    pub fn is_above_parcel_rules(&self, agent: AgentId, standing: &Standing, on: &Parcel) -> bool {
        let powers = owning_group_powers(standing, on).unwrap_or_default();
        on.owner == agent
            || powers.contains(GroupPowers::LAND_MANAGE_BANNED)
            || self.goes_anywhere(agent, standing)
    }

    /// What keeps a person off the ground of this parcel.
    pub fn barrier(&self, agent: AgentId, standing: &Standing, parcel: &Parcel) -> Option<Barrier> {
        let lists_count = self.estate.flags.contains(EstateFlags::PARCELS_LIMIT_ACCESS);
        let uses = |flag| lists_count && parcel.flags.contains(flag);
        let is_on = |list| self.listed(parcel, list).any(|entry| entry.agent == agent);
        let by_group = uses(ParcelFlags::USE_ACCESS_GROUP) && !parcel.group.is_nil();
        let barrier = if uses(ParcelFlags::USE_BAN_LIST) && is_on(AccessFlags::BAN) {
            Barrier::Banned
        } else if !uses(ParcelFlags::USE_ACCESS_LIST)
            || (by_group || parcel.group_owned) && standing.is_in(parcel.group)
            || is_on(AccessFlags::ACCESS)
        {
            return None;
        } else if by_group {
            Barrier::NotInGroup
        } else {
            Barrier::NotOnList
        };
        match self.npc(agent) {
            Some(npc) if barrier != Barrier::Banned => self.barrier(npc.maker, standing, parcel),
            _ => (!self.is_above_parcel_rules(agent, standing, parcel)).then_some(barrier),
        }
    }

    /// What keeps a person from this place. It may be high enough to be above the ban lines.
    pub fn barrier_at(&self, agent: AgentId, standing: &Standing, at: Vec3) -> Option<Barrier> {
        let barrier = self.barrier(agent, standing, self.land.at(at))?;
        (at.z < self.terrain.height_at(at.x, at.y) + barrier.height()).then_some(barrier)
    }

    /// Where the parcel at `wanted` makes this person arrive instead, and which way facing, if it
    /// says. As in OpenSimulator, whose older archives have it on every parcel, the landing type
    /// "blocked" stops nobody.
    pub fn landing_point(
        &self,
        agent: AgentId,
        standing: &Standing,
        wanted: Vec3,
    ) -> Option<(Vec3, Option<Vec3>)> {
        let parcel = self.land.at(wanted);
        let routes = parcel.landing_type == AT_THE_LANDING_POINT
            && parcel.landing_point != Vec3::ZERO
            && parcel.landing_point.is_finite()
            && !self.is_above_parcel_rules(agent, standing, parcel);
        routes.then(|| (parcel.landing_point, parcel.landing_look_at.with_z(0.0).try_normalize()))
    }
}

fn owning_group_powers(standing: &Standing, parcel: &Parcel) -> Option<GroupPowers> {
    standing.powers_in(parcel.group).filter(|_| parcel.group_owned)
}
