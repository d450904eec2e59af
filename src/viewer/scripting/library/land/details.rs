//! A parcel's details by their `PARCEL_DETAILS_` numbers, and its borders.

use super::rights::{self, is_manager, may};
use super::{Acting, Library, Stop, bounded_list, parcel_at, parcels};
use crate::scene::land::{Area, LandError};
use crate::scene::{GroupPowers, Scene, endangers_scripts};
use crate::script::Value;
use crate::viewer::scripting::context::Arguments;
use crate::viewer::scripting::library::chat::complain;
use crate::viewer::scripting::library::outcome::{IntoValue, list, mistake};
use crate::viewer::scripting::library::rules::Rules;
use region_format::{AgentId, GroupId, Parcel, ParcelId};

pub(super) fn register(library: &mut Library) {
    library.act("llGetParcelDetails", |me, given| {
        let land = me.region.scene.land().clone();
        let at = given.vector(0);
        details(me, given, parcel_at(&me.region.scene, at).map(|_| land.at(at)))
    });
    library.act("osGetParcelDetails", |me, given| {
        let (land, id) = (me.region.scene.land().clone(), given.key::<ParcelId>(0));
        details(me, given, land.parcels().iter().find(|it| it.id == id && !id.is_nil()))
    });
    library.act("osGetParcelDwell", |me, given| {
        parcel_at(&me.region.scene, given.vector(0)).map_or(0, |parcel| dwell(me, parcel))
    });
    library.act("osSetParcelDetails", set_details);
    library.act("osParcelSetDetails", set_details);
    library.act("osParcelSubdivide", |me, given| reshape(me, given, Scene::divide_parcel));
    library.act("osParcelJoin", |me, given| reshape(me, given, Scene::join_parcels));
}

fn dwell(me: &Acting, parcel: &Parcel) -> i32 {
    me.region.local.visitors.load().dwell.of(parcel.local_id) as i32
}

/// OpenSimulator's answer to any failure is a list of one zero.
fn details(me: &mut Acting, given: Arguments, parcel: Option<&Parcel>) -> Result<Vec<Value>, Stop> {
    let Some(parcel) = parcel else { return Ok(list![0]) };
    let (mut counted, mut centre, mut values) = (None, None, Vec::new());
    for asked in bounded_list(given, 1)? {
        let number = if let Value::Integer(number) = asked { *number } else { -1 };
        let mut counts = |me: &mut Acting| {
            *counted.get_or_insert_with(|| parcels::counts(&mut me.read(), parcel))
        };
        me.spent += 50 + me.region.scene.land().parcels().len() as i64;
        values.push(match number {
            0 => parcel.name.clone().into_value(),
            1 => parcel.description.clone().into_value(),
            2 => parcel.owner.into_value(),
            3 => parcel.group.into_value(),
            4 => (me.region.scene.land().extent(parcel).square_metres as usize).into_value(),
            5 => parcel.id.0.into_value(),
            6 => parcel.see_avatars.into_value(),
            7 => (counts(me).capacity as usize).into_value(),
            8 => {
                let held = counts(me);
                ((held.owner + held.group + held.other) as usize).into_value()
            }
            9 => parcel.landing_point.into_value(),
            10 => parcel.landing_look_at.into_value(),
            11 => i32::from(parcel.landing_type).into_value(),
            12 => (parcel.flags.bits() as i32).into_value(),
            13 => endangers_scripts(parcel, me.prim().group).into_value(),
            64 => dwell(me, parcel).into_value(),
            65 => parcel.claim_date.into_value(),
            66 => {
                let centre = centre.get_or_insert_with(|| {
                    me.spent += 8 * parcel.bitmap.len() as i64;
                    me.region.scene.land().centre(parcel)
                });
                centre.extend(0.0).into_value()
            }
            _ => {
                complain(me, &format!("{}: there is no detail {asked}", given.function.name));
                return Ok(list![0]);
            }
        });
    }
    Ok(values)
}

fn set_details(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some(old) = parcel_at(&me.region.scene, given.vector(0)).cloned() else {
        return mistake("there is no land at that place");
    };
    if !may(me, &old, GroupPowers::LAND_OPTIONS | GroupPowers::LAND_CHANGE_IDENTITY)? {
        return mistake("the script's owner may not change that parcel");
    }
    let (mut new, mut rules) = (old.clone(), Rules(bounded_list(given, 1)?));
    while let Some(rule) = rules.number()? {
        let values = rules.values(rule, if (0..=3).contains(&rule) { "s" } else { "i" })?;
        let value = given.with(&values);
        let key = uuid::Uuid::try_parse(value.text(0));
        match (rule, key) {
            (0, _) => new.name = value.text(0).into(),
            (1, _) => new.description = value.text(0).into(),
            (2 | 10, _) if !is_manager(me) => {
                return mistake("only a manager's script may set an owner or a claim date");
            }
            (2, Ok(owner)) if owner != new.owner.0 => {
                new.owner = AgentId(owner).non_nil().unwrap_or(me.region.scene.estate_owner());
                (new.group, new.group_owned) = (GroupId::NIL, false);
            }
            (3, Ok(group)) => new.group = GroupId(group),
            (2 | 3, _) => {}
            (6, _) => new.see_avatars = value.integer(0) != 0,
            (7, _) => new.any_avatar_sounds = value.integer(0) != 0,
            (8, _) => new.group_avatar_sounds = value.integer(0) != 0,
            (10, _) if value.integer(0) == 0 => {
                new.claim_date = me.region.scene.since_1970().as_secs() as i32;
            }
            (10, _) => new.claim_date = value.integer(0),
            _ => return mistake(format!("detail {rule} cannot be set")),
        }
    }
    let options = |it: &Parcel| (it.see_avatars, it.any_avatar_sounds, it.group_avatar_sounds);
    let is_renamed = new.name != old.name || new.description != old.description;
    if is_renamed && !may(me, &old, GroupPowers::LAND_CHANGE_IDENTITY)? {
        return mistake("the script's owner may not rename or describe that parcel");
    } else if options(&new) != options(&old) && !may(me, &old, GroupPowers::LAND_OPTIONS)? {
        return mistake("the script's owner may not change that parcel's options");
    }
    if new.group != old.group {
        if new.group_owned || old.owner != me.prim().owner && !is_manager(me) {
            return mistake("the script's owner may not change that parcel's group");
        } else if !new.group.is_nil() && rights::powers_in(me, new.owner, new.group)?.is_none() {
            return mistake("the parcel's owner is not a member of that group");
        }
    }
    rights::store_parcel(me, new)
}

/// As in OpenSimulator, what cannot be done passes in silence.
fn reshape(
    me: &mut Acting,
    given: Arguments,
    reshape: fn(&mut Scene, AgentId, Area) -> Result<(), LandError>,
) -> Result<(), Stop> {
    let (one, other, owner) = (given.vector(0), given.vector(1), me.prim().owner);
    let (low, high) = (one.min(other), one.max(other));
    if let Some(area) = me.region.scene.land().area([low.x, low.y, high.x, high.y]) {
        rights::spend_on_parcels(me)?;
        let _ = reshape(&mut me.region.scene, owner, area);
    }
    Ok(())
}
