//! `llCastRay`.

use super::outcome::list;
use super::{Acting, Arguments, Library, Stop};
use crate::physics::Piercing;
use crate::scene::{Pierced, Sought};
use crate::script::Value;
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::context::link_number;
use region_format::{Object, PrimFlags};
use std::time::Duration;
use uuid::Uuid;

const REJECT_AGENTS: i32 = 1;
const REJECT_PHYSICAL: i32 = 2;
const REJECT_NONPHYSICAL: i32 = 4;
const REJECT_LAND: i32 = 8;
const REJECT_HOST: i32 = 1 << 29;
const REJECT_HOST_GROUP: i32 = 1 << 30;
const GET_NORMAL: i32 = 1;
const GET_ROOT_KEY: i32 = 2;
const GET_LINK_NUMBER: i32 = 4;

const MAX_HITS: i32 = 16;
const SHORTEST: f32 = 0.001;
/// A script waits for shapes to be built a little at a time, and then makes do without them.
const WAIT: Duration = Duration::from_millis(40);
const WAITS: Rate = Rate { burst: 50, each: Duration::from_millis(200) };
/// The machine's units in one of a ray's.
const COST_PER_WORK: i64 = 40;

#[derive(Default)]
struct Options {
    rejected: i32,
    finds_phantoms: bool,
    data: i32,
    most: usize,
}

pub(super) fn register(library: &mut Library) {
    library.act("llCastRay", cast);
}

fn options(given: &[Value]) -> Result<Options, Stop> {
    let number = |value: Option<&Value>| match value {
        Some(Value::Integer(number)) => Ok(*number),
        Some(Value::Float(number)) => Ok(*number as i32),
        _ => Err(Stop::Fail("its options are pairs of integers".into())),
    };
    let mut options = Options { most: 1, ..Options::default() };
    for pair in given.chunks(2) {
        match (number(pair.first())?, number(pair.get(1))) {
            (0, value) => options.rejected = value?,
            (1, value) => options.finds_phantoms = value? > 0,
            (2, value) => options.data = value?,
            (3, value) => options.most = value?.clamp(1, MAX_HITS) as usize,
            _ => {}
        }
    }
    Ok(options)
}

fn cast(me: &mut Acting, given: Arguments) -> Result<Vec<Value>, Stop> {
    let (start, end) = (given.vector(0), given.vector(1));
    let Options { rejected, finds_phantoms, data, most } = options(given.list(2))?;
    let (host, host_root) = (me.prim().local_id, me.object.root().local_id);
    let prims = |object: &Object, is_phantom: bool, prim| {
        let root = object.root();
        let is_physical = root.flags.contains(PrimFlags::PHYSICS);
        let kind = if is_physical { REJECT_PHYSICAL } else { REJECT_NONPHYSICAL };
        let is_own = rejected & REJECT_HOST != 0 && prim == host
            || rejected & REJECT_HOST_GROUP != 0 && root.local_id == host_root;
        !is_own && if is_phantom { finds_phantoms } else { rejected & kind == 0 }
    };
    let (land, people) = (rejected & REJECT_LAND == 0, rejected & REJECT_AGENTS == 0);
    let mut may_wait = true;
    let mut hits = loop {
        let line = Piercing::new(start, end, most).filter(|_| start.distance(end) >= SHORTEST);
        let Some(mut line) = line else { return Ok(list![0]) };
        let hits = me.region.scene.pierce(&mut line, Sought { land, people, prims, may_wait });
        me.spent += line.work as i64 * COST_PER_WORK;
        if !line.is_incomplete {
            break hits;
        } else if me.allows("waits for shapes", WAITS) {
            return Err(Stop::Again(WAIT));
        }
        may_wait = false;
    };
    hits.sort_by(|one, other| one.1.distance(start).total_cmp(&other.1.distance(start)));
    hits.truncate(most);
    let mut answer = Vec::new();
    for &(what, point, normal) in &hits {
        let (key, number) = match what {
            Pierced::Land => (Uuid::nil(), 0),
            Pierced::Person(agent) => (agent.0, 0),
            Pierced::Prim(place) => {
                let prims =
                    me.region.scene.objects().get(place.object).map_or(&[][..], |it| it.prims());
                let named = prims.get(if data & GET_ROOT_KEY == 0 { place.link } else { 0 });
                (named.map(|prim| prim.id.0).unwrap_or_default(), link_number(prims, place.link))
            }
        };
        answer.extend(list![key, point]);
        answer.extend(list![number].into_iter().filter(|_| data & GET_LINK_NUMBER != 0));
        answer.extend(list![normal].into_iter().filter(|_| data & GET_NORMAL != 0));
    }
    answer.extend(list![hits.len()]);
    Ok(answer)
}
