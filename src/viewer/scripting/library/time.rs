//! Timers, a script's stopwatch, and the date.

use super::{Acting, Arguments, Library, Reading};
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::instance::LONGEST_WAIT;
use crate::viewer::scripting::kept::Kept;
use serde::{Deserialize, Serialize};
use std::time::{Duration, UNIX_EPOCH};

const TIMER: &str = "timer";
const SHORTEST_PERIOD: Duration = Duration::from_millis(20);
const DAY_SECONDS: f64 = 86_400.0;
/// What `llGetTimeOfDay` counts to, whatever the region's day cycle.
const SHORT_DAY_SECONDS: f64 = 4.0 * 3600.0;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Times {
    timer_period: Duration,
    /// On the script's clock.
    stopwatch_began: Duration,
}

impl Kept for Times {
    const NAME: &'static str = "times";
}

pub(super) fn register(library: &mut Library) {
    library.raises(&["timer"]);
    library.alarm(TIMER, ring);
    library.read("llSetTimerEvent", set_timer);
    library.read("llGetTime", |me, _| stopwatch(me));
    library.read("llResetTime", |me, _| _ = restart_stopwatch(me));
    library.read("llGetAndResetTime", |me, _| restart_stopwatch(me));
    library.read("llGetUnixTime", |me, _| me.scene.since_1970().as_secs() as i32);
    library.read("llGetTimestamp", |me, _| timestamp(me));
    library.read("llGetDate", |me, _| timestamp(me).split('T').take(1).collect::<String>());
    library.read("llGetTimeOfDay", |me, _| me.scene.since_1970().as_secs_f64() % SHORT_DAY_SECONDS);
    for name in ["llGetGMTclock", "llGetWallclock"] {
        library.read(name, |me, _| me.scene.since_1970().as_secs_f64() % DAY_SECONDS);
    }
}

fn set_timer(me: &mut Reading, given: Arguments) {
    if given.float(0) <= 0.0 {
        me.own.alarms.remove(TIMER);
        return;
    }
    let asked = Duration::try_from_secs_f32(given.float(0)).unwrap_or(LONGEST_WAIT);
    let (period, clock) = (asked.clamp(SHORTEST_PERIOD, LONGEST_WAIT), me.clock());
    me.own.kept.get::<Times>().timer_period = period;
    me.own.alarms.insert(TIMER, clock + period);
}

/// A timer keeps its beat although frames come when they do, but does not make up for missed ones.
fn ring(me: &mut Acting, due: Duration) {
    let (id, clock, own) = (me.id, me.read().clock(), me.own());
    let period = own.kept.get::<Times>().timer_period.clamp(SHORTEST_PERIOD, LONGEST_WAIT);
    own.alarms.insert(TIMER, if due + period > clock { due + period } else { clock + period });
    post(me.region, id, event("timer", []));
}

fn stopwatch(me: &mut Reading) -> f64 {
    let began = me.own.kept.find::<Times>().map(|times| times.stopwatch_began);
    me.clock().saturating_sub(began.unwrap_or_default()).as_secs_f64()
}

fn restart_stopwatch(me: &mut Reading) -> f64 {
    let (reading, clock) = (stopwatch(me), me.clock());
    me.own.kept.get::<Times>().stopwatch_began = clock;
    reading
}

/// With seven decimals, as OpenSimulator's.
fn timestamp(me: &Reading) -> String {
    let time = humantime::format_rfc3339_micros(UNIX_EPOCH + me.scene.since_1970());
    time.to_string().replace('Z', "0Z")
}
