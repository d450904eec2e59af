//! The day, the sun and the moon, and replacing an environment.

use super::ground::change_settings;
use super::rights::{self, is_manager, may};
use super::{Acting, Library, Stop, here, parcel_here, refused};
use crate::scene::GroupPowers;
use crate::services::Services;
use crate::settings::Threat;
use crate::viewer::scripting::context::Arguments;
use crate::viewer::scripting::library::chat::spend_line;
use crate::viewer::topics::environment::{self, DEFAULT, Environment};
use crate::viewer::topics::estate::{send_region_info, send_region_info_to_all};
use glam::{Quat, Vec3};
use region_format::{AgentId, AssetId, AssetType, Parcel, RegionSettings};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

/// In the machine's units, for each byte of an environment that is read or written.
const COST_PER_BYTE: i64 = 10;
/// Past it, the region forgets those that it has read.
const MAX_REMEMBERED: usize = 64;
const HOUR: f32 = 3600.0;

const DONE: i32 = 1;
const NO_PARCEL_ENVIRONMENTS: i32 = -1;
const NOT_ALLOWED: i32 = -3;
const NO_SUCH_SETTINGS: i32 = -4;
const UNUSABLE_SETTINGS: i32 = -5;

/// What was last read of the region's text and of parcels', by their local ids.
#[derive(Default)]
struct Remembered(HashMap<Option<i32>, (String, Option<Arc<Environment>>)>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Whose {
    Parcel,
    Region,
}

pub(super) fn register(library: &mut Library) {
    for (whose, region) in [(Whose::Parcel, ""), (Whose::Region, "Region")] {
        let named = |what: &str| format!("llGet{region}{what}");
        library.act(&named("DayLength"), move |me, _| in_force(me, whose).day_length);
        library.act(&named("DayOffset"), move |me, _| in_force(me, whose).day_offset);
        for (body, key) in [("Sun", "sun_rotation"), ("Moon", "moon_rotation")] {
            let [rotation, direction] =
                ["Rotation", "Direction"].map(|it| named(&[body, it].concat()));
            library.act(&rotation, move |me, _| heading(me, whose, key));
            library.act(&direction, move |me, _| heading(me, whose, key) * Vec3::X);
        }
        let name = format!("osGetApparent{region}Time");
        library.act(&name, |me, _| hour(me) * f64::from(HOUR));
        library.act(&(name + "String"), |me, given| clock_face(hour(me), given.integer(0) != 0));
    }
    library.act("osGetCurrentSunHour", |me, _| hour(me));
    library.act("osGetSunParam", sun_parameter);
    library.act("osSunGetParam", sun_parameter);
    // They are for a sun that OpenSimulator no longer has, and do nothing there.
    for name in ["osSetSunParam", "osSunSetParam", "osSetEstateSunSettings"] {
        library.relic(name, || ());
    }
    library.act("osSetRegionSunSettings", |me, given| {
        change_settings(me, |settings| {
            settings.use_estate_sun = given.integer(0) != 0;
            settings.fixed_sun = given.integer(1) != 0;
            settings.sun_position = given.float(2).rem_euclid(24.0) + 6.0;
        })
    });
    library.act("osReplaceRegionEnvironment", |me, given| replace(me, given, Whose::Region));
    library.act("osReplaceParcelEnvironment", |me, given| replace(me, given, Whose::Parcel));
    library.act("osReplaceAgentEnvironment", replace_for_person);
    library.act("osResetEnvironment", reset);
}

/// `None` if the parcel or the region has none of its own.
fn own(me: &mut Acting, whose: Whose) -> Option<Arc<Environment>> {
    let (position, region) = (here(&me.read()), &mut *me.region);
    let parcel = Some(region.scene.land().at(position)).filter(|_| whose == Whose::Parcel);
    let of_parcel = parcel.map(|parcel| environment::text_in_force(&region.scene, parcel));
    let text = of_parcel.unwrap_or(&region.scene.settings().environment);
    if text.is_empty() {
        return None;
    }
    let (key, Remembered(all)) = (parcel.map(|it| it.local_id), region.scripts.shared.get());
    me.spent += text.len() as i64 / 32;
    if let Some((_, known)) = all.get(&key).filter(|(known, _)| known == text) {
        return known.clone();
    } else if all.len() >= MAX_REMEMBERED {
        all.clear();
    }
    me.spent += COST_PER_BYTE * text.len() as i64;
    let read = Environment::read(text).map(Arc::new);
    all.insert(key, (text.into(), read.clone()));
    read
}

pub(super) fn in_force(me: &mut Acting, whose: Whose) -> Arc<Environment> {
    own(me, whose).or_else(|| own(me, Whose::Region)).unwrap_or_else(|| DEFAULT.clone())
}

fn heading(me: &mut Acting, whose: Whose, key: &str) -> Quat {
    let (altitude, altitudes) = (here(&me.read()).z, in_force(me, Whose::Region).altitudes);
    let environment = in_force(me, whose);
    let time = environment.time_of_day(me.region.scene.since_1970());
    let level = altitudes.iter().filter(|from| altitude >= **from).count();
    environment.day.heading(key, level, time)
}

fn hour(me: &mut Acting) -> f64 {
    24.0 * in_force(me, Whose::Region).time_of_day(me.region.scene.since_1970())
}

fn clock_face(hour: f64, has_24_hours: bool) -> String {
    let seconds = (hour * f64::from(HOUR)) as u32;
    let (hour, rest) = (seconds / 3600, format!("{:02}:{:02}", seconds / 60 % 60, seconds % 60));
    match hour {
        _ if has_24_hours => format!("{hour:02}:{rest}"),
        ..12 => format!("{hour}:{rest} AM"),
        12 => format!("12:{rest} PM"),
        _ => format!("{}:{rest} PM", hour - 12),
    }
}

fn sun_parameter(me: &mut Acting, given: Arguments) -> f64 {
    match given.short_text(0, 64).to_lowercase().as_str() {
        "day_length" => in_force(me, Whose::Parcel).day_length.into(),
        "year_length" => 365.0,
        "update_interval" => 0.1,
        "day_time_sun_hour_scale" => 1.0,
        _ => 0.0,
    }
}

/// The number that stands for why the script may not change it, if so.
fn objection(me: &mut Acting, whose: Whose) -> Result<Option<i32>, Stop> {
    let is_allowed = match whose {
        Whose::Region => is_manager(me),
        Whose::Parcel if !environment::parcels_may_override(&me.region.scene) => {
            return Ok(Some(NO_PARCEL_ENVIRONMENTS));
        }
        Whose::Parcel => may(me, &parcel_here(me).clone(), GroupPowers::LAND_ALLOW_ENVIRONMENT)?,
    };
    Ok((!is_allowed).then_some(NOT_ALLOWED))
}

pub(super) fn spend(me: &mut Acting, whose: Whose) -> Result<(), Stop> {
    match whose {
        Whose::Parcel => rights::spend_on_parcels(me),
        Whose::Region => rights::spend_as_manager(me),
    }
}

/// With `None`, it has none of its own any more. The right to it, and the rate, are checked already.
pub(super) fn store(me: &mut Acting, whose: Whose, new: Option<Environment>) -> Result<(), Stop> {
    let text = new.map(next_version).transpose()?.unwrap_or_default();
    me.spent += 2 * COST_PER_BYTE * text.len() as i64;
    store_text(me, whose, text)
}

fn next_version(new: Environment) -> Result<String, Stop> {
    Environment { version: new.version.saturating_add(1), ..new }.to_text().map_err(refused)
}

fn store_text(me: &mut Acting, whose: Whose, environment: String) -> Result<(), Stop> {
    if whose == Whose::Parcel {
        me.spent += rights::cost_of_parcel_change(me);
        let parcel = Parcel { environment, ..parcel_here(me).clone() };
        me.region.scene.set_parcel(parcel);
        return Ok(());
    }
    let settings = RegionSettings { environment, ..me.region.scene.settings().clone() };
    me.region.save_settings(settings, send_region_info_to_all).map_err(refused)
}

fn reset(me: &mut Acting, given: Arguments) -> Result<i32, Stop> {
    let whose = if given.integer(0) > 0 { Whose::Parcel } else { Whose::Region };
    if let Some(objection) = objection(me, whose)? {
        return Ok(objection);
    }
    spend(me, whose)?;
    store(me, whose, None).map(|()| DONE)
}

/// Nil for the empty name.
fn settings_named(me: &Acting, name: &str) -> Option<AssetId> {
    if name.is_empty() { Some(AssetId::NIL) } else { me.asset(name, AssetType::SETTINGS) }
}

/// It has a threat level and numbers for failure of its own.
fn replace_for_person(me: &mut Acting, given: Arguments) -> Result<i32, Stop> {
    const TOO_THREATENING: i32 = -2;
    const BAD_SETTINGS: i32 = -3;
    const NOT_HERE: i32 = -4;
    let agent: AgentId = given.key(0);
    if me.region.simulator.settings.os_threat_level < Threat::Moderate && !is_manager(me) {
        return Ok(TOO_THREATENING);
    } else if me.region.scene.presences.avatar(agent).and(me.region.viewers.get(agent)).is_none() {
        return Ok(NOT_HERE);
    }
    let Some(id) = settings_named(me, given.text(2)) else { return Ok(BAD_SETTINGS) };
    spend_line(me)?;
    let of_region = in_force(me, Whose::Region);
    let compose = move |services: &Services| {
        if id.is_nil() {
            return Ok(None);
        }
        let mut own = Environment::clone(&of_region);
        own.take_day(environment::fetch_day(services, id)?, None)?;
        own.to_text().map(Some)
    };
    Err(me.wait_for(given.function, compose, move |me: &mut Acting, text| {
        let Ok(text) = text else { return BAD_SETTINGS };
        let is_here = me.region.scene.presences.avatar(agent).is_some();
        let Some(viewer) = me.region.viewers.get_mut(agent).filter(|_| is_here) else {
            return NOT_HERE;
        };
        viewer.environment = text;
        send_region_info(me.region, agent);
        DONE
    }))
}

fn replace(me: &mut Acting, given: Arguments, whose: Whose) -> Result<i32, Stop> {
    if let Some(objection) = objection(me, whose)? {
        return Ok(objection);
    }
    let numbers = [2, 3, 4, 5, 6].map(|index| given.float(index));
    let Some(id) = settings_named(me, given.text(1)) else { return Ok(NO_SUCH_SETTINGS) };
    spend(me, whose)?;
    let parcel = parcel_here(me).local_id;
    let basis = texts_in_force(me, whose).map(str::to_owned);
    me.spent += basis.iter().map(String::len).sum::<usize>() as i64 / 8;
    let work = move |services: &Services| (compose(services, &basis, whose, id, numbers), basis);
    Err(me.wait_for(given.function, work, move |me: &mut Acting, (composed, basis)| {
        match composed? {
            // Its right was to the parcel that it has left.
            _ if whose == Whose::Parcel && parcel_here(me).local_id != parcel => Ok(NOT_ALLOWED),
            // It would undo a change that was made meanwhile.
            _ if basis != texts_in_force(me, whose) => Err(Stop::Again(Duration::ZERO)),
            Composed::Text(text) => store_text(me, whose, text).map(|()| DONE),
            Composed::Nothing(status) => Ok(status),
        }
    }))
}

/// The first that can be read counts.
fn texts_in_force<'a>(me: &'a Acting, whose: Whose) -> [&'a str; 2] {
    let scene = &me.region.scene;
    let of_parcel = match whose {
        Whose::Parcel => environment::text_in_force(scene, parcel_here(me)),
        Whose::Region => "",
    };
    [of_parcel, &scene.settings().environment]
}

enum Composed {
    Text(String),
    /// With the number that the script is given.
    Nothing(i32),
}

/// For a worker. Numbers that are out of their range leave what there is.
fn compose(
    services: &Services,
    basis: &[String; 2],
    whose: Whose,
    settings: AssetId,
    [length, offset, altitudes @ ..]: [f32; 5],
) -> Result<Composed, Stop> {
    let day = settings.non_nil().map(|id| environment::fetch_day(services, id));
    let Ok(day) = day.transpose() else { return Ok(Composed::Nothing(NO_SUCH_SETTINGS)) };
    let before = basis.iter().find_map(|text| Environment::read(text));
    let before = before.unwrap_or_else(|| Environment::clone(&DEFAULT));
    let mut new = before.clone();
    if day.is_some_and(|day| new.take_day(day, None).is_err()) {
        return Ok(Composed::Nothing(UNUSABLE_SETTINGS));
    }
    if whose == Whose::Region {
        if (4.0..=168.0).contains(&length) {
            new.day_length = (length * HOUR) as i32;
        }
        if (-11.5..=11.5).contains(&offset) {
            new.day_offset =
                (if offset > 0.0 { offset * HOUR } else { (offset + 24.0) * HOUR }) as i32;
        }
        let asked = new.altitudes.iter_mut().zip(altitudes);
        asked.filter(|(_, to)| *to > 0.0 && *to < 4000.0).for_each(|(altitude, to)| *altitude = to);
        new.altitudes.sort_by(f32::total_cmp);
    }
    if new == before { Ok(Composed::Nothing(DONE)) } else { next_version(new).map(Composed::Text) }
}
