//! What scripts may do to people who have not been asked.

use crate::scene::{Scene, Standing};
use glam::Vec3;
use region_format::{AgentId, ParcelFlags, Prim};

impl Scene {
    /// Of one who is absent, only whether they own the estate is known.
    pub fn has_god_rights(&self, agent: AgentId) -> bool {
        let (absent, person) = (Standing::default(), self.presences.get(agent));
        self.god_rights(agent, person.map_or(&absent, |it| &it.standing)) > 0
    }

    pub fn owns_land_at(&self, by: &Prim, at: Vec3) -> bool {
        self.land.at(at).owner == by.owner
    }

    /// Its owner owns that land or runs the estate, or it is in the group that owns the land.
    pub fn may_teleport_from(&self, by: &Prim, at: Vec3) -> bool {
        let parcel = self.land.at(at);
        parcel.owner == by.owner
            || by.group.non_nil().is_some_and(|group| group.0 == parcel.owner.0)
            || self.manages_estate(by.owner)
    }

    /// A god is sent home only by their own objects.
    pub fn may_send_home(&self, by: &Prim, agent: AgentId) -> bool {
        self.presences.avatar(agent).is_some_and(|it| self.owns_land_at(by, it.position()))
            && self.may_turn_out(by, agent)
    }

    pub fn may_turn_out(&self, by: &Prim, agent: AgentId) -> bool {
        by.owner == agent || !self.has_god_rights(agent)
    }

    /// It spares those whom the parcel's owner could not eject by hand.
    pub fn may_eject(&self, by: &Prim, agent: AgentId) -> bool {
        self.presences.get(agent).filter(|it| it.avatar().is_some()).is_some_and(|person| {
            let parcel = self.land.at(person.position());
            parcel.owner == by.owner && !self.is_above_parcel_rules(agent, &person.standing, parcel)
        })
    }

    pub fn allows_damage_at(&self, at: Vec3) -> bool {
        self.settings.allow_damage || self.land.at(at).flags.contains(ParcelFlags::ALLOW_DAMAGE)
    }
}
