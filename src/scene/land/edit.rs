//! Changing a parcel's properties and lists, and acting against those who are on it.

use crate::scene::{GroupPowers, Scene};
use region_format::{AccessEntry, AccessFlags, AgentId, Parcel, ParcelFlags as Flags};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Viewers hold no more in either list.
pub const MAX_LIST_ENTRIES: usize = 300;
/// Messages carry these texts with a length of one byte, and viewers allow no more.
const MAX_TEXT_BYTES: usize = 255;
const FREEZE: Duration = Duration::from_secs(30);

/// Those on a list, each with the time at which their entry expires, or 0 for never.
pub type People = BTreeMap<AgentId, i32>;

/// Why land was left as it was, in words for the person who asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LandError {
    #[error("That parcel is no longer there.")]
    Gone,
    #[error("You are not allowed to {0}.")]
    NotAllowed(&'static str),
    #[error("There is no money on this grid, so the price must be 0.")]
    NotFree,
    #[error("A parcel's list holds {MAX_LIST_ENTRIES} people at most.")]
    ListFull,
    #[error("A parcel's texts and addresses may be {MAX_TEXT_BYTES} bytes long at most.")]
    TextTooLong,
    #[error("This region can hold {0} parcels at most.")]
    TooManyParcels(usize),
    #[error("{0}")]
    Rule(&'static str),
}

pub(super) fn require(holds: bool, otherwise: LandError) -> Result<(), LandError> {
    holds.then_some(()).ok_or(otherwise)
}

/// The properties that one power governs.
struct Field {
    power: GroupPowers,
    action: &'static str,
    flags: Flags,
    differs: fn(&Parcel, &Parcel) -> bool,
}

macro_rules! fields {
    ($($power:ident, $action:literal, [$($flag:ident)*], [$($field:ident)*];)*) => {
        [$(Field {
            power: GroupPowers::$power,
            action: $action,
            flags: Flags::empty()$(.union(Flags::$flag))*,
            differs: |_old, _new| false $(|| _old.$field != _new.$field)*,
        }),*]
    };
}

const FIELDS: [Field; 10] = fields! {
    LAND_CHANGE_IDENTITY, "rename or describe this parcel", [], [name description snapshot];
    LAND_OPTIONS, "change this parcel's options",
        [ALLOW_FLY ALLOW_LANDMARK ALLOW_DAMAGE CREATE_OBJECTS CREATE_GROUP_OBJECTS
            RESTRICT_PUSH_OBJECT ALLOW_OTHER_SCRIPTS ALLOW_GROUP_SCRIPTS ALLOW_ALL_OBJECT_ENTRY
            ALLOW_GROUP_OBJECT_ENTRY],
        [see_avatars any_avatar_sounds group_avatar_sounds auto_return_minutes];
    LAND_EDIT, "change who may shape this parcel's ground", [ALLOW_TERRAFORM], [];
    LAND_SET_SALE_INFO, "change this parcel's sale or group",
        [FOR_SALE ALLOW_DEED_TO_GROUP CONTRIBUTE_WITH_DEED SELL_PARCEL_OBJECTS],
        [sale_price authorized_buyer group];
    LAND_FIND_PLACES, "change this parcel's listing",
        [SHOW_DIRECTORY ALLOW_PUBLISH MATURE_PUBLISH], [category];
    LAND_SET_LANDING_POINT, "change this parcel's landing point",
        [], [landing_type landing_point landing_look_at];
    LAND_CHANGE_MEDIA, "change this parcel's sound and media",
        [SOUND_LOCAL ALLOW_VOICE_CHAT USE_ESTATE_VOICE_CHANNEL], [music_url media];
    LAND_MANAGE_PASSES, "change this parcel's passes", [USE_PASS_LIST], [pass_hours pass_price];
    LAND_MANAGE_ALLOWED, "change who may enter this parcel",
        [USE_ACCESS_GROUP USE_ACCESS_LIST DENY_ANONYMOUS DENY_AGE_UNVERIFIED], [];
    LAND_MANAGE_BANNED, "change this parcel's bans", [USE_BAN_LIST], [];
};

impl Scene {
    /// The entries of a parcel's list that have not expired.
    pub fn listed<'a>(
        &self,
        parcel: &'a Parcel,
        list: AccessFlags,
    ) -> impl Iterator<Item = &'a AccessEntry> + use<'a> {
        let now = self.calendar.unix_time();
        let holds = move |entry: &AccessEntry| entry.expires == 0 || entry.expires > now;
        parcel.access.iter().filter(move |entry| entry.flags.contains(list) && holds(entry))
    }

    /// Puts a parcel in the place of the one with its local id. It checks nobody's right.
    pub fn set_parcel(&mut self, parcel: Parcel) {
        let mut parcels = self.land.parcels().to_vec();
        let old = parcels.iter_mut().find(|old| old.local_id == parcel.local_id);
        if let Some(old) = old.filter(|old| **old != parcel) {
            *old = parcel;
            self.set_parcels(parcels);
        }
    }

    /// The parcel, if the person has any of these powers over it.
    pub fn parcel_under(
        &self,
        agent: AgentId,
        local_id: i32,
        powers: GroupPowers,
        action: &'static str,
    ) -> Result<&Parcel, LandError> {
        let parcel = self.land.parcel(local_id).ok_or(LandError::Gone)?;
        require(self.land_powers(agent, parcel).intersects(powers), LandError::NotAllowed(action))?;
        Ok(parcel)
    }

    /// Applies `edit` if the person has the right to every property that it changes.
    pub fn edit_parcel(
        &mut self,
        agent: AgentId,
        local_id: i32,
        edit: impl FnOnce(&mut Parcel),
    ) -> Result<(), LandError> {
        let old = self.land.parcel(local_id).ok_or(LandError::Gone)?;
        let (powers, mut new) = (self.land_powers(agent, old), old.clone());
        edit(&mut new);
        let mut editable = FIELDS.iter().fold(Flags::empty(), |all, field| all | field.flags);
        // Viewers turn the ban list on with every change to the access settings.
        editable.set(Flags::USE_BAN_LIST, powers.contains(GroupPowers::LAND_MANAGE_BANNED));
        new.flags = (old.flags - editable) | (new.flags & editable);
        for field in FIELDS.iter().filter(|field| !powers.contains(field.power)) {
            let changed = (old.flags ^ new.flags).intersects(field.flags);
            require(!changed && !(field.differs)(old, &new), LandError::NotAllowed(field.action))?;
        }
        self.check_terms(agent, old, &new)?;
        self.revise_parcel(new)
    }

    /// As [`set_parcel`](Self::set_parcel), if its new values are sound.
    pub fn revise_parcel(&mut self, new: Parcel) -> Result<(), LandError> {
        check_values(self.land.parcel(new.local_id).ok_or(LandError::Gone)?, &new)?;
        self.set_parcel(new);
        Ok(())
    }

    fn check_terms(&self, agent: AgentId, old: &Parcel, new: &Parcel) -> Result<(), LandError> {
        let offer = |flag, price: fn(&Parcel) -> i32| {
            let [old, new] = [old, new].map(|p| p.flags.contains(flag).then(|| price(p)));
            new.filter(|_| new != old)
        };
        let sale = offer(Flags::FOR_SALE, |parcel| parcel.sale_price);
        let pass = offer(Flags::USE_PASS_LIST, |parcel| parcel.pass_price);
        require([sale, pass].into_iter().flatten().all(|price| price == 0), LandError::NotFree)?;
        let may_sell = self.settings.allow_land_resell || self.manages_estate(agent);
        require(sale.is_none() || may_sell, LandError::NotAllowed("resell land in this region"))?;
        let with_objects = (new.flags - old.flags).contains(Flags::SELL_PARCEL_OBJECTS);
        require(!with_objects, LandError::Rule("Objects cannot be sold with the land."))?;
        if new.group != old.group {
            require(!old.group_owned, LandError::Rule("This parcel belongs to its group."))?;
            let person = self.presences.get(agent);
            let is_member = person.is_some_and(|person| person.standing.is_in(new.group));
            let refusal = LandError::Rule("You are not a member of that group.");
            require(new.group.is_nil() || is_member || self.is_god(agent), refusal)?;
        }
        Ok(())
    }

    /// Replaces the access list or the ban list.
    pub fn set_parcel_list(
        &mut self,
        agent: AgentId,
        local_id: i32,
        list: AccessFlags,
        people: People,
    ) -> Result<(), LandError> {
        let (power, action) = match list {
            AccessFlags::BAN => (GroupPowers::LAND_MANAGE_BANNED, "change this parcel's bans"),
            _ => (GroupPowers::LAND_MANAGE_ALLOWED, "change this parcel's access list"),
        };
        let parcel = self.parcel_under(agent, local_id, power, action)?;
        self.set_parcel(with_list(parcel, list, people)?);
        Ok(())
    }

    pub fn take_pass(&mut self, agent: AgentId, local_id: i32) -> Result<(), LandError> {
        let parcel = self.land.parcel(local_id).ok_or(LandError::Gone)?;
        let seconds = (parcel.pass_hours * 3600.0) as i32;
        let offered = parcel.flags.contains(Flags::USE_PASS_LIST) && seconds > 0;
        require(offered, LandError::Rule("This parcel gives no passes."))?;
        require(parcel.pass_price == 0, LandError::NotFree)?;
        let is_banned = self.people_on(parcel, AccessFlags::BAN).contains_key(&agent);
        require(!is_banned, LandError::Rule("You are banned from this parcel."))?;
        let until = self.calendar.unix_time().saturating_add(seconds);
        let mut people = self.people_on(parcel, AccessFlags::ACCESS);
        extend_entry(&mut people, agent, until);
        self.set_parcel(with_list(parcel, AccessFlags::ACCESS, people)?);
        Ok(())
    }

    /// Moves someone off the parcel that they are on. False if no other land here is open to them.
    pub fn eject(&mut self, agent: AgentId, target: AgentId, ban: bool) -> Result<bool, LandError> {
        let parcel = self.parcel_policed_by(agent, target)?;
        if ban {
            let mut people = self.people_on(parcel, AccessFlags::BAN);
            people.insert(target, 0);
            self.set_parcel_list(agent, parcel.local_id, AccessFlags::BAN, people)?;
        }
        Ok(self.move_off_parcel(target))
    }

    /// False if no other land here is open to them.
    pub fn move_off_parcel(&mut self, agent: AgentId) -> bool {
        let outside = self.presences.get(agent).and_then(|person| {
            let here = self.land.at(person.position()).local_id;
            self.nearest_on(person.position(), |other| {
                other.local_id != here && self.barrier(agent, &person.standing, other).is_none()
            })
        });
        let place = outside.and_then(|outside| self.room_to_stand(agent, outside));
        place.and_then(|place| self.place_avatar(agent, place)).is_some()
    }

    /// Holds someone still for half a minute from `since`, or with `None` lets them go.
    pub fn freeze(
        &mut self,
        agent: AgentId,
        target: AgentId,
        since: Option<Instant>,
    ) -> Result<(), LandError> {
        self.parcel_policed_by(agent, target)?;
        self.hold(target, since);
        Ok(())
    }

    /// A freeze, or the end of one, that has been allowed already.
    pub fn hold(&mut self, target: AgentId, since: Option<Instant>) {
        if let Some(avatar) = self.presences.avatar_mut(target) {
            avatar.held_until = since.map(|since| since + FREEZE);
        }
    }

    fn parcel_policed_by(&self, agent: AgentId, target: AgentId) -> Result<&Parcel, LandError> {
        let person = self.presences.get(target).and_then(|it| Some((it, it.avatar()?)));
        let (person, avatar) = person.ok_or(LandError::Rule("That person is not here."))?;
        let action = "eject or freeze people on that parcel";
        let parcel = self.parcel_under(agent, avatar.parcel, GroupPowers::LAND_ADMIN, action)?;
        let is_exempt = self.is_above_parcel_rules(target, &person.standing, parcel);
        require(!is_exempt, LandError::Rule("That person runs the parcel or the estate."))?;
        Ok(parcel)
    }

    pub fn people_on(&self, parcel: &Parcel, list: AccessFlags) -> People {
        self.listed(parcel, list).map(|entry| (entry.agent, entry.expires)).collect()
    }
}

/// Adds a person, or lets their entry last until then. It is never shortened.
pub fn extend_entry(people: &mut People, agent: AgentId, until: i32) {
    let expires = people.entry(agent).or_insert(until);
    *expires = if *expires == 0 || until == 0 { 0 } else { until.max(*expires) };
}

pub fn with_list(parcel: &Parcel, flags: AccessFlags, people: People) -> Result<Parcel, LandError> {
    require(people.len() <= MAX_LIST_ENTRIES, LandError::ListFull)?;
    let mut parcel = parcel.clone();
    if flags == AccessFlags::BAN && !people.is_empty() {
        parcel.flags |= Flags::USE_BAN_LIST;
    }
    parcel.access.retain(|entry| !entry.flags.contains(flags));
    let entries = people.into_iter().map(|(agent, expires)| AccessEntry { agent, expires, flags });
    parcel.access.extend(entries);
    Ok(parcel)
}

/// Only what has changed is checked: an archive may have brought anything.
fn check_values(old: &Parcel, new: &Parcel) -> Result<(), LandError> {
    let [old_texts, new_texts] =
        [old, new].map(|Parcel { name, description, music_url, media, .. }| {
            [name, description, music_url, &media.url, &media.mime_type, &media.description]
        });
    let fits = |(old, new): (&String, &String)| old == new || new.len() <= MAX_TEXT_BYTES;
    require(old_texts.into_iter().zip(new_texts).all(fits), LandError::TextTooLong)?;
    let (point, sound) = (new.landing_point, new.landing_look_at.is_finite());
    let lands_here = point == old.landing_point
        || point == glam::Vec3::ZERO
        || point.is_finite() && new.contains(point.x, point.y);
    require(lands_here && sound, LandError::Rule("The landing point must be on the parcel."))?;
    let times = new.pass_hours.is_finite() && new.pass_hours >= 0.0 && new.auto_return_minutes >= 0;
    require(times, LandError::Rule("A length of time must be zero or more."))
}
