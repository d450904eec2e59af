//! LightShare: the region's environment as one still sky and water, in Windlight's units.

use super::sky::{self, Whose};
use super::{Acting, Library, Stop, bounded_list};
use crate::protocol::llsd::{Llsd, LlsdMap};
use crate::script::Value;
use crate::viewer::scripting::context::Arguments;
use crate::viewer::scripting::library::outcome::{IntoValue, mistake};
use crate::viewer::scripting::library::rules::Rules;
use crate::viewer::topics::environment::{DEFAULT, Day, Environment, Track, rotation};
use Frame::{Haze, Sky, Water};
use glam::{Quat, Vec3};
use std::f32::consts::{PI, TAU};

const FOG_EXPONENT: i32 = 1;
const NORMAL_MAP: i32 = 11;
const MAX_ALTITUDE: i32 = 18;
const EAST_ANGLE: i32 = 21;
const GLOW_FOCUS: i32 = 22;
const GLOW_SIZE: i32 = 23;
const SCROLL_X: i32 = 31;
const SCROLL_Y: i32 = 32;
const SCROLL_Y_LOCK: i32 = 33;
const SCROLL_X_LOCK: i32 = 34;
const CLASSIC_CLOUDS: i32 = 35;
const SUN_POSITION: i32 = 36;
const SCROLL: &str = "cloud_scroll_rate";
const NOON: f64 = 0.5;
/// In the machine's units.
const COST_PER_RULE: i64 = 200;

#[derive(Clone, Copy)]
enum Frame {
    Water,
    Sky,
    /// A map within the sky.
    Haze,
}

/// The rules that are a multiple of one setting: its place and name, how many numbers it has, the
/// type that scripts have it in, and the factor from theirs to ours.
const SCALED: [(i32, Frame, &str, usize, &str, f32); 25] = [
    (0, Water, "water_fog_color", 3, "v", 1.0 / 256.0),
    (2, Water, "underwater_fog_mod", 1, "f", 1.0),
    (3, Water, "normal_scale", 3, "v", 1.0),
    (4, Water, "fresnel_scale", 1, "f", 1.0),
    (5, Water, "fresnel_offset", 1, "f", 1.0),
    (6, Water, "scale_above", 1, "f", 1.0),
    (7, Water, "scale_below", 1, "f", 1.0),
    (8, Water, "blur_multiplier", 1, "f", 1.0),
    (9, Water, "wave2_direction", 2, "v", 1.0),
    (10, Water, "wave1_direction", 2, "v", 1.0),
    (12, Haze, "blue_horizon", 3, "r", 2.0),
    (13, Haze, "haze_horizon", 1, "f", 1.0),
    (14, Haze, "blue_density", 3, "r", 2.0),
    (15, Haze, "haze_density", 1, "f", 1.0),
    (16, Haze, "density_multiplier", 1, "f", 0.001),
    (17, Haze, "distance_multiplier", 1, "f", 1.0),
    (19, Sky, "sunlight_color", 3, "r", 3.0),
    (20, Haze, "ambient", 3, "r", 3.0),
    (24, Sky, "gamma", 1, "f", 1.0),
    (25, Sky, "star_brightness", 1, "f", 250.0),
    (26, Sky, "cloud_color", 3, "r", 1.0),
    (27, Sky, "cloud_pos_density1", 3, "v", 1.0),
    (28, Sky, "cloud_shadow", 1, "f", 1.0),
    (29, Sky, "cloud_scale", 1, "f", 1.0),
    (30, Sky, "cloud_pos_density2", 3, "v", 1.0),
];

pub(super) fn register(library: &mut Library) {
    for prefix in ["ls", "cm"] {
        library.act(&format!("{prefix}GetWindlightScene"), get);
        library.act(&format!("{prefix}SetWindlightScene"), set);
        library.act(&format!("{prefix}ClearWindlightScene"), |me, _| {
            sky::spend(me, Whose::Region).and_then(|()| sky::store(me, Whose::Region, None))
        });
    }
    for name in ["lsSetWindlightSceneTargeted", "cmSetWindlightSceneTargeted"] {
        library.relic(name, || mistake::<i32>("as in OpenSimulator, it is not supported"));
    }
}

struct Still {
    /// By [`Frame`].
    frames: [LlsdMap; 3],
    /// In turns.
    sun_position: f32,
    east_angle: f32,
}

impl Still {
    /// A day cycle gives its noon. What it leaves to the viewer's defaults comes from ours.
    fn of(environment: &Environment) -> Self {
        let mut frames: [LlsdMap; 3] = Default::default();
        for Environment { day, .. } in [&**DEFAULT, environment] {
            let [water, sky] = [Track::WATER, Track::GROUND].map(|it| day.frame_at(it, NOON));
            for (frame, settings) in frames.iter_mut().zip([water, sky, &sky["legacy_haze"]]) {
                frame.extend(settings.as_map().clone());
            }
        }
        let sun = frames[Sky as usize].get("sun_rotation").map_or(Quat::IDENTITY, rotation);
        let (towards, across) = (sun * Vec3::X, sun * Vec3::Y);
        // Past the zenith it is upside down, and has not turned about.
        let level = towards.truncate() * (sun * Vec3::Z).z.signum();
        let bearing = if level.length() > 0.001 { level } else { -across.truncate().perp() };
        let height = towards.z.atan2(towards.truncate().dot(bearing.normalize_or_zero()));
        let turns =
            |angle: f32| if angle.abs() < 1e-6 { 0.0 } else { (angle / TAU).rem_euclid(1.0) };
        Self { frames, sun_position: turns(height), east_angle: turns(-bearing.to_angle()) }
    }

    fn setting(&mut self, frame: Frame, name: &str) -> &mut Llsd {
        self.frames[frame as usize].entry(name.into()).or_default()
    }

    fn number(&mut self, frame: Frame, name: &str) -> f32 {
        self.setting(frame, name).as_f64() as f32
    }

    fn vector(&mut self, name: &str) -> Vec3 {
        self.setting(Sky, name).as_vec3()
    }

    /// Changes one of the `count` numbers of a setting of the sky.
    fn set_part(&mut self, name: &str, count: usize, index: usize, value: f32) {
        let mut all = self.vector(name);
        all[index] = value;
        *self.setting(Sky, name) = all.to_array().into_iter().take(count).collect();
    }

    fn get(&mut self, rule: i32) -> Option<Value> {
        if let Some(&(_, frame, name, _, kind, factor)) = SCALED.iter().find(|it| it.0 == rule) {
            let vector = self.setting(frame, name).as_vec3() / factor;
            return Some(match kind {
                "f" => (self.number(frame, name) / factor).into_value(),
                "v" => vector.into_value(),
                _ => Quat::from_vec4(vector.extend(1.0)).into_value(),
            });
        }
        Some(match rule {
            FOG_EXPONENT => self.number(Water, "water_fog_density").max(0.001).log2().into_value(),
            NORMAL_MAP => self.setting(Water, "normal_map").as_uuid().into_value(),
            MAX_ALTITUDE => (self.number(Sky, "max_y") as i32).into_value(),
            EAST_ANGLE => self.east_angle.into_value(),
            SUN_POSITION => self.sun_position.into_value(),
            GLOW_FOCUS => (self.vector("glow").z / -5.0).into_value(),
            GLOW_SIZE => (2.0 - self.vector("glow").x / 20.0).into_value(),
            SCROLL_X => self.vector(SCROLL).x.into_value(),
            SCROLL_Y => self.vector(SCROLL).y.into_value(),
            SCROLL_X_LOCK => (self.vector(SCROLL).x == 0.0).into_value(),
            SCROLL_Y_LOCK => (self.vector(SCROLL).y == 0.0).into_value(),
            CLASSIC_CLOUDS => true.into_value(),
            _ => return None,
        })
    }

    fn set(&mut self, given: Arguments) -> Result<(), Stop> {
        let (mut rules, mut locks) = (Rules(bounded_list(given, 0)?), [false; 2]);
        while let Some(rule) = rules.number()? {
            let scaled = SCALED.iter().find(|it| it.0 == rule);
            let types = match rule {
                NORMAL_MAP => "s",
                MAX_ALTITUDE | SCROLL_Y_LOCK | SCROLL_X_LOCK | CLASSIC_CLOUDS => "i",
                0..=SUN_POSITION => scaled.map_or("f", |it| it.4),
                _ => return mistake(format!("there is no rule {rule}")),
            };
            let values = rules.values(rule, types)?;
            let (value, number) = (given.with(&values), given.with(&values).float(0));
            if let Some(&(_, frame, name, count, kind, factor)) = scaled {
                let colour = || values[0].rotation().xyz().as_vec3();
                let vector = if kind == "r" { colour() } else { value.vector(0) };
                let scale = |it: f32| Some(it * factor).filter(|it| it.is_finite()).unwrap_or(0.0);
                *self.setting(frame, name) = match count {
                    1 => scale(number).into(),
                    _ => vector.to_array().into_iter().take(count).map(scale).collect(),
                };
            }
            let bounded = number.clamp(-100.0, 100.0);
            match rule {
                FOG_EXPONENT => *self.setting(Water, "water_fog_density") = bounded.exp2().into(),
                NORMAL_MAP => *self.setting(Water, "normal_map") = Llsd::Uuid(value.key(0)),
                MAX_ALTITUDE => *self.setting(Sky, "max_y") = f64::from(value.integer(0)).into(),
                EAST_ANGLE => self.east_angle = number.rem_euclid(1.0),
                SUN_POSITION => self.sun_position = number.rem_euclid(1.0),
                GLOW_FOCUS => self.set_part("glow", 3, 2, bounded * -5.0),
                GLOW_SIZE => self.set_part("glow", 3, 0, (2.0 - bounded) * 20.0),
                SCROLL_X => self.set_part(SCROLL, 2, 0, number),
                SCROLL_Y => self.set_part(SCROLL, 2, 1, number),
                SCROLL_X_LOCK => locks[0] = value.integer(0) != 0,
                SCROLL_Y_LOCK => locks[1] = value.integer(0) != 0,
                _ => {}
            }
        }
        (0..2).filter(|&axis| locks[axis]).for_each(|axis| self.set_part(SCROLL, 2, axis, 0.0));
        Ok(())
    }

    fn into_day(self) -> Day {
        let [water, mut sky, haze] = self.frames;
        let sun = Quat::from_rotation_z(-TAU * self.east_angle)
            * Quat::from_rotation_y(-TAU * self.sun_position);
        sky.insert("sun_rotation".into(), sun.into());
        sky.insert("moon_rotation".into(), (sun * Quat::from_rotation_y(-PI)).into());
        sky.insert("legacy_haze".into(), haze.into());
        Day::still("LightShare", water.into(), sky.into())
    }
}

fn get(me: &mut Acting, given: Arguments) -> Result<Vec<Value>, Stop> {
    me.spent += COST_PER_RULE * (50 + bounded_list(given, 0)?.len() as i64);
    let mut still = Still::of(&sky::in_force(me, Whose::Region));
    let (mut rules, mut values) = (Rules(bounded_list(given, 0)?), Vec::new());
    while let Some(rule) = rules.number()? {
        values.extend(still.get(rule).into_iter().flat_map(|value| [rule.into(), value]));
    }
    Ok(values)
}

fn set(me: &mut Acting, given: Arguments) -> Result<bool, Stop> {
    sky::spend(me, Whose::Region)?;
    me.spent += COST_PER_RULE * bounded_list(given, 0)?.len() as i64;
    let mut environment = Environment::clone(&sky::in_force(me, Whose::Region));
    let mut still = Still::of(&environment);
    still.set(given)?;
    environment.day = still.into_day();
    sky::store(me, Whose::Region, Some(environment)).map(|()| true)
}
