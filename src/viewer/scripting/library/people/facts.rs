//! Who is in the region, how they look and what they are doing.

use super::names::find;
use crate::scene::locomotion::{ControlFlags, Gait};
use crate::scene::{Activity, Avatar, Presence};
use crate::script::Value;
use crate::services::{AvatarName, Preferences, Services};
use crate::viewer::scripting::library::outcome::{IntoValue, list};
use crate::viewer::scripting::library::{Acting, Arguments, Library, Reading, Stop};
use glam::Vec3;
use region_format::{AgentId, AssetId};

/// As the `AGENT_LIST_` constants.
const ON_PARCEL: i32 = 1;
const ON_OWNERS_LAND: i32 = 2;
const IN_REGION: i32 = 4;
const WITHOUT_NPCS: i32 = 0x400_0000;

/// Viewers play it while their person is not to be disturbed.
const BUSY: AssetId = AssetId::from_u128(0xefcf670c_2d18_8128_973a_034ebc806b67);
/// Every avatar's depth and width.
const GIRTH: Vec3 = Vec3::new(0.45, 0.6, 0.0);
/// In the machine's units, for each person in a list.
const COST_PER_PERSON: i64 = 100;
const FASTEST_PACE: f32 = 16.0;
const OWNERS_FASTEST_PACE: f32 = 4.0;

const MALE_INDEX: usize = 31;
/// Each one's number and name, and its place among those that a viewer sends.
const VISUAL_PARAMS: [(&str, &str, usize); 14] = [
    ("33", "height", 25),
    ("38", "torso_length", 30),
    ("80", "male", MALE_INDEX),
    ("198", "heel_height", 77),
    ("503", "platform_height", 78),
    ("616", "shoe_height", 95),
    ("675", "hand_size", 117),
    ("682", "head_size", 120),
    ("692", "leg_length", 125),
    ("693", "arm_length", 126),
    ("756", "neck_length", 148),
    ("814", "waist_height", 179),
    ("842", "hip_length", 201),
    ("11001", "hover", 252),
];

pub(super) fn register(library: &mut Library) {
    library.read("llGetAgentInfo", |me, given| {
        let person = me.scene.presences.get(given.key(0));
        person.and_then(|it| Some(doings(me, it, it.avatar()?))).unwrap_or(0)
    });
    library.read("llGetAgentSize", |me, given| {
        me.scene.presences.avatar(given.key(0)).map_or(Vec3::ZERO, |it| GIRTH.with_z(it.height))
    });
    library.read("llGetAgentList", agent_list);
    library.read("osGetAgents", |me, _| {
        everyone(me).map(|person| person.name().into()).collect::<Vec<Value>>()
    });
    library.read("osGetAvatarList", |me, _| {
        let owner = me.prim().owner;
        let others = everyone(me).filter(|person| person.agent != owner);
        others.flat_map(|it| list![it.agent, it.position(), it.name()]).collect::<Vec<_>>()
    });
    library.read("osAvatarType", avatar_type);
    library.read("llGetVisualParams", visual_params);
    library.read("osGetGender", |me, given| {
        let person = me.scene.presences.get(given.key(0)).filter(|it| it.avatar().is_some());
        match person.and_then(|it| it.look.visual_params.get(MALE_INDEX)) {
            None => "unknown",
            Some(128..) => "male",
            Some(_) => "female",
        }
    });
    library.act("llGetAgentLanguage", language);
    library.act("osGetAgentIP", |me, given| {
        let is_allowed = me.region.scene.has_god_rights(me.prim().owner);
        let viewer = me.region.viewers.get(given.key(0)).filter(|_| is_allowed);
        viewer.and_then(|it| Some(it.address?.ip().to_string())).unwrap_or_default()
    });
    library.act("osSetSpeed", |me, given| set_pace(me, given.key(0), given.float(1)));
    library.act("osSetOwnerSpeed", |me, given| {
        let owner = me.prim().owner;
        set_pace(me, owner, given.float(0).min(OWNERS_FASTEST_PACE));
    });
}

/// Those whose avatar is here.
pub(super) fn everyone<'a>(me: &mut Reading<'a>) -> impl Iterator<Item = &'a Presence> + use<'a> {
    me.spent += COST_PER_PERSON * me.scene.presences.count() as i64;
    me.scene.presences.roots().map(|(person, _)| person)
}

/// The `AGENT_` constants that hold.
fn doings(me: &Reading, person: &Presence, avatar: &Avatar) -> i32 {
    let (keys, gait) = (avatar.controls.flags, avatar.animations.gait());
    let worn = me.scene.attachments(person.agent);
    let mut objects = worn.iter().filter_map(|it| me.scene.objects().get(it.slot));
    let (is_flying, is_walking) =
        (keys.contains(ControlFlags::FLY), matches!(gait, Gait::Walk | Gait::CrouchWalk));
    let is_sitting = matches!(gait, Gait::Sit | Gait::SitOnGround);
    let bits = [
        (0x1, is_flying),
        (0x2, !worn.is_empty()),
        (0x4, objects.any(|object| object.has_scripts())),
        (0x8, keys.contains(ControlFlags::MOUSELOOK)),
        (0x10, is_sitting),
        (0x20, avatar.seat().is_some()),
        (0x40, keys.contains(ControlFlags::AWAY)),
        (0x80, is_walking),
        (0x100, is_flying || !is_walking && !is_sitting && avatar.ground().is_none()),
        (0x200, avatar.activity.contains(Activity::TYPING)),
        (0x400, gait == Gait::Crouch),
        (0x800, avatar.animations.playing().any(|it| it.animation == BUSY)),
        (0x1000, avatar.controls.always_run),
        (0x4000_0000, person.look.visual_params.get(MALE_INDEX).is_some_and(|&it| it > 0)),
    ];
    bits.into_iter().filter(|&(_, holds)| holds).map(|(bit, _)| bit).sum()
}

/// Gods whose powers are on are left out.
fn agent_list(me: &mut Reading, given: Arguments) -> Vec<Value> {
    let (scope, scene) = (given.integer(0) & !WITHOUT_NPCS, me.scene);
    if ![ON_PARCEL, ON_OWNERS_LAND, IN_REGION].contains(&scope) {
        return list!["INVALID_SCOPE"];
    }
    let here = scene.land().at(scene.pose_for_scripts(me.root_place()).0);
    let is_wanted = |person: &&Presence| {
        let there = scene.land().at(person.position());
        let is_in_scope = match scope {
            ON_PARCEL => there.local_id == here.local_id,
            ON_OWNERS_LAND => there.owner == here.owner,
            _ => true,
        };
        let is_shunned = given.integer(0) & WITHOUT_NPCS != 0 && person.is_npc();
        is_in_scope && !is_shunned && !scene.is_god(person.agent)
    };
    everyone(me).filter(is_wanted).map(|person| person.agent.into_value()).collect()
}

fn avatar_type(me: &mut Reading, given: Arguments) -> i32 {
    let agent = match given.values {
        [_] if uuid::Uuid::try_parse(given.text(0)).is_err() => return -1,
        [_] => Some(given.key(0)),
        _ => AvatarName::new(given.text(0), given.text(1)).ok().and_then(|it| find(me, &it)),
    };
    let person = agent.and_then(|it| me.scene.presences.get(it)).filter(|it| it.avatar().is_some());
    person.map_or(0, |person| 1 + i32::from(person.is_npc()))
}

/// As in OpenSimulator they are text, from 0 to 1, and empty for one that is unknown.
fn visual_params(me: &mut Reading, given: Arguments) -> Vec<Value> {
    let Some(person) = me.scene.presences.get(given.key(0)) else { return Vec::new() };
    me.spent += COST_PER_PERSON * given.list(1).len() as i64;
    let value = |asked: &Value| {
        let asked = asked.to_string();
        let row = VISUAL_PARAMS.iter().find(|(number, name, _)| asked == *number || asked == *name);
        let byte = row.and_then(|&(.., index)| person.look.visual_params.get(index));
        let share = byte.map(|&byte| (f64::from(byte) / 255.0 * 1e6).round() / 1e6);
        share.map(|it| it.to_string()).unwrap_or_default().into()
    };
    given.list(1).iter().map(value).collect()
}

fn language(me: &mut Acting, given: Arguments) -> Result<String, Stop> {
    let public = |preferences: Option<Preferences>| {
        preferences.filter(|it| it.language_is_public).unwrap_or_default().language
    };
    let agent: AgentId = given.key(0);
    if let Some(viewer) = me.region.viewers.get(agent) {
        return Ok(public(Some(viewer.preferences.clone())));
    }
    let fetch = move |services: &Services| services.preferences.get(agent).ok();
    super::names::look_up(me, given, fetch, move |_, preferences| public(preferences))
}

fn set_pace(me: &mut Acting, agent: AgentId, pace: f32) {
    if let Some(avatar) = me.region.scene.presences.avatar_mut(agent) {
        avatar.pace = pace.clamp(0.0, FASTEST_PACE);
    }
}
