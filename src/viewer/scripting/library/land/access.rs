//! The lists of who may enter a parcel or the estate.

use super::rights::{self, is_manager, may};
use super::{Acting, Library, Stop, land_refused, parcel_here};
use crate::scene::land::{People, extend_entry};
use crate::scene::{EstateList, GOD_LEVEL, GroupPowers};
use crate::services::{Refusal, Services};
use crate::viewer::scripting::context::Arguments;
use crate::viewer::topics::estate;
use region_format::{AccessFlags, AgentId, Estate};
use uuid::Uuid;

/// Each has an `ESTATE_ACCESS_` number for adding, and the next for removing.
const ESTATE_LISTS: [EstateList; 3] = [EstateList::Allowed, EstateList::Groups, EstateList::Banned];

pub(super) fn register(library: &mut Library) {
    for (list, [adding, removing, resetting]) in [
        (AccessFlags::BAN, ["llAddToLandBanList", "llRemoveFromLandBanList", "llResetLandBanList"]),
        (
            AccessFlags::ACCESS,
            ["llAddToLandPassList", "llRemoveFromLandPassList", "llResetLandPassList"],
        ),
    ] {
        library.act(adding, move |me, given| add(me, given, list));
        library.act(removing, move |me, given| {
            change(me, list, |people| _ = people.remove(&given.key::<AgentId>(0)))
        });
        library.act(resetting, move |me, _| change(me, list, People::clear));
    }
    library.act("llManageEstateAccess", manage_estate);
}

fn add(me: &mut Acting, given: Arguments, list: AccessFlags) -> Result<(), Stop> {
    let Some(agent) = given.key::<AgentId>(0).non_nil() else { return Ok(()) };
    let (hours, now) = (given.float(1), me.region.scene.since_1970().as_secs_f64());
    let expires = if hours == 0.0 { 0 } else { ((now + f64::from(hours) * 3600.0) as i32).max(1) };
    change(me, list, |people| extend_entry(people, agent, expires))
}

/// On land that is not the owner's to change, it passes in silence.
fn change(me: &mut Acting, list: AccessFlags, edit: impl FnOnce(&mut People)) -> Result<(), Stop> {
    let powers = match list {
        AccessFlags::BAN => GroupPowers::LAND_MANAGE_BANNED,
        _ => GroupPowers::LAND_MANAGE_ALLOWED,
    };
    let parcel = parcel_here(me).clone();
    let before = me.region.scene.people_on(&parcel, list);
    me.spent += 30 * before.len() as i64 + parcel.bitmap.len() as i64 / 16;
    let mut people = before.clone();
    edit(&mut people);
    if people == before || !may(me, &parcel, powers)? {
        return Ok(());
    }
    let changed = crate::scene::land::with_list(&parcel, list, people).map_err(land_refused)?;
    rights::store_parcel(me, changed)
}

/// The script stays in the call until the change is stored.
fn manage_estate(me: &mut Acting, given: Arguments) -> Result<bool, Stop> {
    let action = usize::try_from(given.integer(0)).unwrap_or(usize::MAX);
    let (id, is_adding) = (given.key::<Uuid>(1), action % 2 == 0);
    let Some(&list) = ESTATE_LISTS.get(action / 2).filter(|_| is_manager(me) && !id.is_nil())
    else {
        return Ok(false);
    };
    rights::spend_as_manager(me)?;
    let officer = me.region.scene.officer(me.prim().owner);
    let edit = move |services: &Services, estate: &mut Estate| {
        let is_possible = match list {
            _ if !is_adding => list.members(estate).contains(&id),
            EstateList::Groups => services.groups.name(id.into())?.is_some(),
            _ => (services.accounts.by_id(id.into())?)
                .is_some_and(|it| list != EstateList::Banned || it.level < i32::from(GOD_LEVEL)),
        };
        let change = if is_adding { EstateList::add } else { EstateList::remove };
        let is_done = is_possible && change(list, estate, id, officer).is_ok();
        is_done.then_some(()).ok_or_else(|| Refusal("The list stays as it is.".into()))
    };
    let (simulator, here) = (me.region.simulator.clone(), me.region.local.info.id);
    let work = move |_: &Services| estate::store_change(&simulator, here, officer, edit).is_ok();
    Err(me.wait_for(given.function, work, |_, is_done| is_done))
}
