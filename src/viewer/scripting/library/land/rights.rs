//! What a script's owner may do to land, and how often.

use super::{Acting, Stop, land_refused};
use crate::scene::{GroupMembership, GroupPowers};
use crate::viewer::allowance::{Allowance, Rate};
use crate::viewer::scripting::background::{self, Errand};
use crate::viewer::scripting::library::outcome::mistake;
use region_format::{AgentId, GroupId, Parcel};
use std::collections::HashMap;
use std::time::{Duration, Instant};

const PARCEL_CHANGES: Rate = Rate { burst: 100, each: Duration::from_millis(200) };
/// Everybody's viewer is told of each, and fetches the sky again.
const REGION_CHANGES: Rate = Rate { burst: 40, each: Duration::from_millis(250) };
const GROUPS_KEPT_FOR: Duration = Duration::from_secs(60);
/// Long enough for the scripts that wait for the look-up to learn of it.
const FAILURE_KEPT_FOR: Duration = Duration::from_secs(2);
const LOOK_AGAIN: Duration = Duration::from_millis(50);

/// The groups of people who are not here, each with the time at which it is forgotten.
#[derive(Default)]
struct Absent(HashMap<AgentId, (Instant, Groups)>);

enum Groups {
    Asked,
    Found(Vec<GroupMembership>),
    Failed,
}

#[derive(Default)]
struct Spending(HashMap<(AgentId, &'static str), Allowance>);

/// `None` unless they are a member. The script may have to call again, once that has been looked up.
pub fn powers_in(
    me: &mut Acting,
    agent: AgentId,
    group: GroupId,
) -> Result<Option<GroupPowers>, Stop> {
    if let Some(person) = me.region.scene.presences.get(agent) {
        return Ok(person.standing.powers_in(group));
    }
    let (now, Absent(known)) = (me.region.now, me.shared());
    known.retain(|_, (until, _)| now < *until);
    match known.get(&agent) {
        Some((_, Groups::Found(all))) => {
            return Ok(all.iter().find(|it| it.id == group).map(|it| it.powers));
        }
        Some((_, Groups::Asked)) => return Err(Stop::Again(LOOK_AGAIN)),
        Some((_, Groups::Failed)) => return mistake("the groups service did not answer"),
        None => known.insert(agent, (now + GROUPS_KEPT_FOR, Groups::Asked)),
    };
    background::begin(
        me.region,
        Errand::Request,
        move |simulator| simulator.services.groups.memberships(agent).ok(),
        move |region, found| {
            let entry = match found.flatten() {
                Some(all) => {
                    let all =
                        all.iter().map(|it| GroupMembership { id: it.group, powers: it.powers });
                    (region.now + GROUPS_KEPT_FOR, Groups::Found(all.collect()))
                }
                None => (region.now + FAILURE_KEPT_FOR, Groups::Failed),
            };
            region.scripts.shared.get::<Absent>().0.insert(agent, entry);
        },
    );
    Err(Stop::Again(LOOK_AGAIN))
}

/// Whether the script's owner has any of these powers over the parcel, be they here or not.
pub fn may(me: &mut Acting, parcel: &Parcel, powers: GroupPowers) -> Result<bool, Stop> {
    let owner = me.prim().owner;
    if me.region.scene.land_powers_of_scripts(owner, parcel).intersects(powers) {
        return Ok(true);
    }
    Ok(parcel.group_owned
        && powers_in(me, owner, parcel.group)?.is_some_and(|held| held.intersects(powers)))
}

pub fn is_manager(me: &Acting) -> bool {
    me.region.scene.manages_estate(me.prim().owner)
}

/// As [`Acting::allows`], for all the scripts of one owner together.
pub fn owner_allows(me: &mut Acting, what: &'static str, rate: Rate) -> bool {
    let (owner, now) = (me.prim().owner, me.region.now);
    me.shared::<Spending>().0.entry((owner, what)).or_default().take(now, rate)
}

/// As [`Acting::throttle`], for all the scripts of one owner together.
pub fn spend(me: &mut Acting, what: &'static str, rate: Rate) -> Result<(), Stop> {
    if owner_allows(me, what, rate) { Ok(()) } else { Err(me.slow_down(what, rate.each)) }
}

pub fn spend_on_parcels(me: &mut Acting) -> Result<(), Stop> {
    spend(me, "changing of parcels", PARCEL_CHANGES)?;
    me.spent += cost_of_parcel_change(me);
    Ok(())
}

/// A change rebuilds the region's land, which costs by its cells and by all that its parcels hold.
pub fn cost_of_parcel_change(me: &Acting) -> i64 {
    let land = me.region.scene.land();
    let (cells, parcels) = (i64::from(land.cells_across().pow(2)), land.parcels().len() as i64);
    let held = land.parcels().iter().map(|it| it.environment.len() / 16 + it.access.len());
    cells * (2 + parcels / 8) + 500 * parcels + held.sum::<usize>() as i64
}

/// The right to the change has been checked already.
pub fn store_parcel(me: &mut Acting, parcel: Parcel) -> Result<(), Stop> {
    if me.region.scene.land().parcel(parcel.local_id) == Some(&parcel) {
        return Ok(());
    }
    spend_on_parcels(me)?;
    me.region.scene.revise_parcel(parcel).map_err(land_refused)
}

/// To be asked before anything is done to the whole region or the estate.
pub fn spend_as_manager(me: &mut Acting) -> Result<(), Stop> {
    if !is_manager(me) {
        return mistake("it is for the scripts of the estate's owner and managers");
    }
    spend(me, "changing of the region", REGION_CHANGES)?;
    me.spent += 2_000 * me.region.scene.presences.count() as i64;
    Ok(())
}
