//! `llMinEventDelay`. As in YEngine, repeating events that come too soon are dropped.

use super::Library;
use crate::script::Event;
use crate::viewer::scripting::changes::Changed;
use crate::viewer::scripting::instance::Instance;
use crate::viewer::scripting::kept::Kept;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

const REPEATING: [&str; 9] = [
    "collision",
    "land_collision",
    "listen",
    "no_sensor",
    "not_at_rot_target",
    "not_at_target",
    "sensor",
    "timer",
    "touch",
];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Pace {
    delay: Duration,
    /// When such an event was last let through, on the script's clock.
    last: Option<Duration>,
}

impl Kept for Pace {
    const NAME: &'static str = "event_delay";
}

pub(super) fn register(library: &mut Library) {
    library.read("llMinEventDelay", |me, given| {
        let delay = Duration::try_from_secs_f32(given.float(0)).unwrap_or_default();
        *me.own.kept.get() = Pace { delay, last: None };
    });
}

pub(in crate::viewer::scripting) fn lets_through(
    instance: &mut Instance,
    event: &Event,
    now: Instant,
) -> bool {
    let Some(&mut Pace { delay, last }) = instance.own.kept.find() else { return true };
    let is_only = |what: Changed| event.arguments() == [what.bits().into()];
    let is_transform =
        event.name() == "changed" && (is_only(Changed::SCALE) || is_only(Changed::POSITION));
    if !(REPEATING.contains(&event.name()) || is_transform) || !instance.handles(event.name()) {
        return true;
    }
    let clock = instance.own.clock(now);
    let is_due = last.and_then(|last| clock.checked_sub(last)).is_none_or(|since| since >= delay);
    if is_due {
        instance.own.kept.get::<Pace>().last = Some(clock);
    }
    is_due
}
