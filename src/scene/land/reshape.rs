//! Changing where parcels end, and whose they are.

use super::Area;
use super::edit::{LandError, require};
use crate::scene::{GroupPowers, Scene};
use region_format::{AgentId, GroupId, Parcel, ParcelFlags, ParcelId};

const MAX_PARCELS: usize = 4096;
/// Each parcel has a bitmap of the whole region, so regions above 1,024 m hold fewer.
const MAX_BITMAP_BYTES: usize = 32 << 20;

impl Scene {
    /// Makes a new parcel of part of one. It keeps the owner, the options and the lists.
    pub fn divide_parcel(&mut self, agent: AgentId, area: Area) -> Result<(), LandError> {
        let [(whole, share)] = self.land.within(area)[..] else {
            return Err(LandError::Rule("Select land of one parcel only to divide it."));
        };
        self.check_reshaping(agent, whole)?;
        let is_part = share < self.land.extent(whole).square_metres;
        require(is_part, LandError::Rule("Select only a part of the parcel to divide it."))?;
        let limit = MAX_PARCELS.min(MAX_BITMAP_BYTES / whole.bitmap.len());
        require(self.land.parcels.len() < limit, LandError::TooManyParcels(limit))?;

        let last_id = self.land.parcels.iter().map(|parcel| parcel.local_id).fold(0, i32::max);
        let blank = Parcel::default();
        let mut part = Parcel {
            id: ParcelId::random(),
            local_id: last_id.checked_add(1).ok_or(LandError::TooManyParcels(limit))?,
            flags: whole.flags - ParcelFlags::SHOW_DIRECTORY - ParcelFlags::FOR_SALE,
            landing_type: blank.landing_type,
            landing_point: blank.landing_point,
            landing_look_at: blank.landing_look_at,
            ..whole.clone()
        };
        part.bitmap.fill(0);
        area.mark(&mut part.bitmap, self.land.across);
        // The last parcel to claim a cell gets it.
        self.set_parcels(self.land.parcels.iter().cloned().chain([part]).collect());
        Ok(())
    }

    /// The largest of the parcels that reach into the area takes in the whole of the others.
    pub fn join_parcels(&mut self, agent: AgentId, area: Area) -> Result<(), LandError> {
        let mut joining: Vec<_> = self.land.within(area).into_iter().map(|(it, _)| it).collect();
        joining.sort_by_cached_key(|parcel| std::cmp::Reverse(parcel.area()));
        let [largest, _, ..] = joining[..] else {
            return Err(LandError::Rule("Select land of two parcels or more to join them."));
        };
        self.check_reshaping(agent, largest)?;
        let one_owner = joining.iter().all(|parcel| parcel.owner == largest.owner);
        require(one_owner, LandError::Rule("Only parcels with the same owner can be joined."))?;

        let mut joined = largest.clone();
        for parcel in &joining {
            joined.bitmap.iter_mut().zip(&parcel.bitmap).for_each(|(ours, theirs)| *ours |= theirs);
        }
        let stays = |parcel: &&Parcel| joining.iter().all(|gone| gone.local_id != parcel.local_id);
        self.set_parcels(self.land.parcels.iter().filter(stays).cloned().chain([joined]).collect());
        Ok(())
    }

    fn check_reshaping(&self, agent: AgentId, parcel: &Parcel) -> Result<(), LandError> {
        let power = GroupPowers::LAND_DIVIDE_JOIN;
        self.parcel_under(agent, parcel.local_id, power, "divide or join this land")?;
        let allowed = self.settings.allow_land_join_divide || self.manages_estate(agent);
        require(allowed, LandError::NotAllowed("divide or join land in this region"))
    }

    /// Gives a parcel up to the estate's owner.
    pub fn release_parcel(&mut self, agent: AgentId, local_id: i32) -> Result<(), LandError> {
        self.parcel_under(agent, local_id, GroupPowers::LAND_RELEASE, "abandon this parcel")?;
        self.convey(local_id, self.estate_owner(), None)
    }

    /// Takes a parcel back for the estate's owner.
    pub fn reclaim_parcel(&mut self, agent: AgentId, local_id: i32) -> Result<(), LandError> {
        require(self.manages_estate(agent), LandError::NotAllowed("reclaim land in this estate"))?;
        self.convey(local_id, self.estate_owner(), None)
    }

    pub fn force_parcel_owner(
        &mut self,
        agent: AgentId,
        local_id: i32,
        owner: AgentId,
    ) -> Result<(), LandError> {
        require(self.is_god(agent), LandError::NotAllowed("give away land without god powers"))?;
        self.convey(local_id, owner.non_nil().unwrap_or(self.estate_owner()), None)
    }

    /// As in OpenSimulator, only the owner may: "allow deed" is on for every new parcel.
    pub fn deed_parcel(
        &mut self,
        agent: AgentId,
        local_id: i32,
        group: GroupId,
    ) -> Result<(), LandError> {
        let parcel = self.land.parcel(local_id).ok_or(LandError::Gone)?;
        let is_set = parcel.group.non_nil() == Some(group) && !parcel.group_owned;
        require(is_set, LandError::Rule("Only land that is set to a group can be deeded to it."))?;
        let willing = parcel.owner == agent || self.is_god(agent);
        require(willing, LandError::NotAllowed("deed this parcel"))?;
        self.convey(local_id, agent, Some(group))
    }

    pub fn buy_parcel(
        &mut self,
        agent: AgentId,
        local_id: i32,
        for_group: Option<GroupId>,
    ) -> Result<(), LandError> {
        let parcel = self.land.parcel(local_id).ok_or(LandError::Gone)?;
        require(
            is_offered_to(parcel, agent),
            LandError::Rule("That parcel is not for sale to you."),
        )?;
        require(parcel.sale_price == 0, LandError::NotFree)?;
        self.convey(local_id, agent, for_group)
    }

    /// Hands a parcel to a person, or through them to a group.
    fn convey(
        &mut self,
        local_id: i32,
        to: AgentId,
        group: Option<GroupId>,
    ) -> Result<(), LandError> {
        if let Some(group) = group.filter(|_| !self.is_god(to)) {
            let powers = self.presences.get(to).and_then(|it| it.standing.powers_in(group));
            let may = powers.unwrap_or_default().contains(GroupPowers::LAND_DEED);
            require(may, LandError::NotAllowed("take land for that group"))?;
        }
        let old = self.land.parcel(local_id).ok_or(LandError::Gone)?;
        let offers = ParcelFlags::FOR_SALE
            | ParcelFlags::FOR_SALE_OBJECTS
            | ParcelFlags::SELL_PARCEL_OBJECTS
            | ParcelFlags::SHOW_DIRECTORY;
        self.set_parcel(Parcel {
            owner: group.map_or(to, |group| AgentId(group.0)),
            group: group.unwrap_or_default(),
            group_owned: group.is_some(),
            flags: old.flags - offers,
            status: 0,
            claim_date: self.calendar.unix_time(),
            sale_price: 0,
            authorized_buyer: AgentId::NIL,
            ..old.clone()
        });
        Ok(())
    }
}

pub fn is_offered_to(parcel: &Parcel, agent: AgentId) -> bool {
    let is_named = parcel.authorized_buyer.non_nil().is_none_or(|buyer| buyer == agent);
    parcel.flags.contains(ParcelFlags::FOR_SALE) && is_named
}
