//! Places and rotations that a script is told of its object's being at, or not being at.

use super::super::outcome::IntoValue;
use super::super::{Acting, Ending, Library};
use crate::scene::PrimPlace;
use crate::script::Event;
use crate::viewer::Region;
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::kept::Kept;
use crate::viewer::scripting::{ScriptId, Scripts};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// For one script, of both kinds. Past it the oldest goes, as in OpenSimulator.
const MAX_TARGETS: usize = 8;
/// OpenSimulator's frame, less a little so that ours are not just missed.
const PERIOD: Duration = Duration::from_millis(85);
/// A millisecond or two, if each has all its targets.
const SCRIPTS_PER_FRAME: usize = 500;
/// For a hit and for a miss.
const OF_PLACES: [&str; 2] = ["at_target", "not_at_target"];
const OF_ROTATIONS: [&str; 2] = ["at_rot_target", "not_at_rot_target"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Targets {
    last_handle: i32,
    open: Vec<Target>,
}

impl Kept for Targets {
    const NAME: &'static str = "targets";
}

#[derive(Serialize, Deserialize)]
struct Target {
    handle: i32,
    aim: Aim,
    /// In metres or radians.
    within: f32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Aim {
    /// With the corner of the region that it was given in, so it stays put over a crossing.
    Place {
        position: Vec3,
        corner: Vec3,
    },
    Rotation(Quat),
}

/// The scripts that have targets.
#[derive(Default)]
struct Aiming {
    scripts: BTreeSet<ScriptId>,
    /// When the last round began.
    checked_at: Option<Instant>,
    /// Where a round that did not fit in a frame goes on.
    next: Option<ScriptId>,
}

pub(super) fn register(library: &mut Library) {
    library.raises([OF_PLACES, OF_ROTATIONS].as_flattened());
    library.act("llTarget", |me, given| {
        let aim = Aim::Place { position: given.vector(0), corner: corner_of(me.region) };
        add(me, aim, given.float(1).abs())
    });
    library
        .act("llRotTarget", |me, given| add(me, Aim::Rotation(given.rotation(0)), given.float(1)));
    for (name, is_place) in [("llTargetRemove", true), ("llRotTargetRemove", false)] {
        library.act(name, move |me, given| {
            let is_meant = |it: &Target| {
                it.handle == given.integer(0) && matches!(it.aim, Aim::Place { .. }) == is_place
            };
            change(&mut me.region.scripts, me.id, |open| open.retain(|it| !is_meant(it)));
        });
    }
    library.starts.push(|me| change(&mut me.region.scripts, me.id, |_| ()));
    library.endings.push(|region, id, _: Ending| change(&mut region.scripts, id, Vec::clear));
    library.frames.push(check_all);
}

fn corner_of(region: &Region) -> Vec3 {
    let (west, south) = region.local.info.handle.metres();
    Vec3::new(west as f32, south as f32, 0.0)
}

fn add(me: &mut Acting, aim: Aim, within: f32) -> i32 {
    let targets = me.own().kept.get::<Targets>();
    targets.last_handle = targets.last_handle.wrapping_add(1).max(1);
    let handle = targets.last_handle;
    change(&mut me.region.scripts, me.id, |open| open.push(Target { handle, aim, within }));
    handle
}

/// Every change to a script's targets goes through here.
fn change(scripts: &mut Scripts, id: ScriptId, change: impl FnOnce(&mut Vec<Target>)) {
    let targets = scripts.instances.get_mut(&id).and_then(|it| it.own.kept.find::<Targets>());
    let Some(Targets { open, .. }) = targets else { return };
    change(open);
    open.drain(..open.len().saturating_sub(MAX_TARGETS));
    let aiming = &mut scripts.shared.get::<Aiming>().scripts;
    _ = if open.is_empty() { aiming.remove(&id) } else { aiming.insert(id) };
}

fn check_all(region: &mut Region) {
    let (now, Aiming { scripts, checked_at, next }) = (region.now, region.scripts.shared.get());
    if next.is_none() {
        if scripts.is_empty() || checked_at.is_some_and(|at| now < at + PERIOD) {
            return;
        }
        *checked_at = Some(now);
    }
    let mut rest = scripts.range(next.unwrap_or(ScriptId(0))..).copied();
    let turn: Vec<_> = rest.by_ref().take(SCRIPTS_PER_FRAME).collect();
    *next = rest.next();
    for id in turn {
        news(region, id).into_iter().flatten().for_each(|event| post(region, id, event));
    }
}

/// None of a kind that the script has yet to get to, so that what it hears is never stale.
fn news(region: &mut Region, id: ScriptId) -> Option<Vec<Event>> {
    let (here, instance) = (corner_of(region), region.scripts.instances.get_mut(&id)?);
    let machine = instance.machine()?;
    let is_wanted = |name: &&str| instance.handles(name) && machine.queued(name) == 0;
    let [mut of_places, mut of_rotations] =
        [OF_PLACES, OF_ROTATIONS].map(|names| names.map(|name| Some(name).filter(is_wanted)));
    let root = PrimPlace { link: 0, ..instance.own.place(&region.scene)? };
    let (at, facing) = region.scene.pose_for_scripts(root);
    let mut events = Vec::new();
    for &Target { handle, aim, within } in &instance.own.kept.find::<Targets>()?.open {
        let (error, [hit, miss], aim, present) = match aim {
            Aim::Place { position, corner } => {
                let place = position + (corner - here);
                (place.distance(at), &mut of_places, place.into_value(), at.into_value())
            }
            Aim::Rotation(aim) => {
                let turn = aim.conjugate() * facing;
                let angle = 2.0 * turn.xyz().length().atan2(turn.w.abs());
                (angle, &mut of_rotations, aim.into_value(), facing.into_value())
            }
        };
        events.extend(if error <= within {
            hit.map(|name| event(name, [handle.into(), aim, present]))
        } else {
            miss.take().map(|name| event(name, []))
        });
    }
    Some(events)
}
