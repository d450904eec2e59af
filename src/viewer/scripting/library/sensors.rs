//! Sensors.

use super::detected::{ACTIVE, AGENT, Detected, NPC, PASSIVE, SCRIPTED};
use super::{Acting, Arguments, Ending, Library};
use crate::scene::{GOD_LEVEL, ObjectSlot, Presence, PrimPlace, Scene};
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::instance::LONGEST_WAIT;
use crate::viewer::scripting::kept::Kept;
use glam::Vec3;
use region_format::PrimId;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};
use uuid::Uuid;

const SENSOR: &str = "sensor";
const AGENT_BY_USERNAME: i32 = 16;

/// These three are OpenSimulator's.
const MAX_RANGE: f32 = 96.0;
const MAX_DETECTED: usize = 32;
const SHORTEST_PERIOD: Duration = Duration::from_millis(100);
const MAX_NAME_BYTES: usize = 255;

/// In the machine's units.
const COST_PER_CANDIDATE: i64 = 15;
const COST_PER_DETECTED: i64 = 500;
const COST_PER_SWEEP: i64 = 500;
/// For all of a region's repeating sensors. Those that are left go first in the next frame.
const COST_PER_FRAME: i64 = 1_000_000;

/// An empty name or a nil key matches any.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Sensor {
    name: String,
    key: Uuid,
    kinds: i32,
    range: f32,
    arc: f32,
    period: Duration,
}

impl Kept for Sensor {
    const NAME: &'static str = "sensor";
}

/// What repeating sensors have cost in the frame of that moment.
#[derive(Default)]
struct Spent(Option<Instant>, i64);

enum Found<'a> {
    Person(&'a Presence),
    Object(ObjectSlot),
}

pub(super) fn register(library: &mut Library) {
    library.raises(&["sensor", "no_sensor"]);
    library.alarm(SENSOR, ring);
    library.act("llSensor", |me, given| sweep(me, &Sensor::of(given)));
    library.read("llSensorRepeat", |me, given| {
        me.own.alarms.remove(SENSOR);
        if given.float(5) != 0.0 {
            let (sensor, clock) = (Sensor::of(given), me.clock());
            me.own.alarms.insert(SENSOR, clock + sensor.period());
            *me.own.kept.get() = sensor;
        }
    });
    library.read("llSensorRemove", |me, _| _ = me.own.alarms.remove(SENSOR));
    library.endings.push(|region, id, ending| {
        let instance = region.scripts.instances.get_mut(&id);
        if let Some(instance) = instance.filter(|_| ending == Ending::StateChange) {
            instance.own.alarms.remove(SENSOR);
        }
    });
}

fn ring(me: &mut Acting, due: Duration) {
    let (now, clock) = (me.region.now, me.read().clock());
    let spent = me.shared::<Spent>();
    if spent.0 != Some(now) {
        *spent = Spent(Some(now), 0);
    } else if spent.1 > COST_PER_FRAME {
        me.own().alarms.insert(SENSOR, due);
        return;
    }
    let sensor = me.own().kept.get::<Sensor>().clone();
    let next = Some(due + sensor.period()).filter(|next| *next > clock);
    me.own().alarms.insert(SENSOR, next.unwrap_or(clock + sensor.period()));
    sweep(me, &sensor);
    let cost = me.spent;
    me.shared::<Spent>().1 += cost;
}

fn sweep(me: &mut Acting, sensor: &Sensor) {
    let scene = &me.region.scene;
    let worn = scene.objects().wearing(me.place.object);
    let from = if worn.is_some() { me.root_place() } else { me.place };
    let (origin, rotation) = scene.pose_for_scripts(from);
    let (range, ahead) = (sensor.range.min(MAX_RANGE), rotation * Vec3::X);
    let is_in_arc = |at: Vec3| {
        let is_all_round = sensor.arc >= std::f32::consts::PI;
        is_all_round
            || (at - origin).try_normalize().is_none_or(|it| it.angle_between(ahead) <= sensor.arc)
    };
    let (mut found, mut candidates) = (Vec::new(), 0);
    for (person, avatar) in scene.presences.roots().take_while(|_| sensor.seeks_people()) {
        candidates += 1;
        // A sitter is as near as their seat is.
        let seat = avatar.seat().and_then(|it| scene.objects().table().motion(it.object()));
        let to_seat = seat.map_or(f32::MAX, |seat| seat.position.distance(origin));
        let distance = avatar.position().distance(origin).min(to_seat);
        let is_wearer = worn.is_some_and(|worn| worn.wearer == person.agent);
        if distance <= range && !is_wearer && sensor.seeks(person) && is_in_arc(avatar.position()) {
            found.push((distance, Found::Person(person)));
        }
    }
    for slot in sensor.objects_to_try(scene, origin, range) {
        candidates += 2;
        let at = sensor
            .sought_at(scene, slot)
            .filter(|_| me.place != PrimPlace { object: slot, link: 0 });
        let at = at.filter(|&at| at.distance(origin) <= range && is_in_arc(at));
        found.extend(at.map(|at| (at.distance(origin), Found::Object(slot))));
    }
    candidates += 4 * found.len() as i64;
    found.sort_by(|one, other| one.0.total_cmp(&other.0));
    let describe = |(_, found)| match found {
        Found::Person(person) => Some(Detected::person(person, me.prim().group)),
        Found::Object(slot) => Detected::object(scene, slot, me.prim().group),
    };
    let all: Vec<_> = found.into_iter().filter_map(describe).take(MAX_DETECTED).collect();
    me.spent +=
        COST_PER_SWEEP + candidates * COST_PER_CANDIDATE + all.len() as i64 * COST_PER_DETECTED;
    let news = match all.len() as i32 {
        0 => event("no_sensor", []),
        count => event("sensor", [count.into()]).detecting(Detected::list(all)),
    };
    post(me.region, me.id, news);
}

impl Sensor {
    fn of(given: Arguments) -> Self {
        Self {
            name: given.short_text(0, MAX_NAME_BYTES).into(),
            key: given.key(1),
            kinds: given.integer(2),
            range: given.float(3),
            arc: given.float(4),
            period: Duration::try_from_secs_f32(given.float(5).max(0.0)).unwrap_or(LONGEST_WAIT),
        }
    }

    fn period(&self) -> Duration {
        self.period.clamp(SHORTEST_PERIOD, LONGEST_WAIT)
    }

    /// No person is scripted.
    fn seeks_people(&self) -> bool {
        self.kinds & (AGENT | AGENT_BY_USERNAME | NPC) != 0 && self.kinds & SCRIPTED == 0
    }

    /// A key takes the place of a name. Gods are not found while they have their powers.
    fn seeks(&self, person: &Presence) -> bool {
        let is_agent = person.npc.as_ref().is_none_or(|npc| npc.passes_for_person);
        let kinds = self.kinds & if is_agent { AGENT | AGENT_BY_USERNAME } else { NPC };
        if kinds == 0 || person.standing.god_level >= GOD_LEVEL {
            return false;
        } else if !self.key.is_nil() {
            return self.key == person.agent.0;
        }
        let is_named = |separator: char| {
            let (first, last) = self.name.split_once(separator).unwrap_or((&self.name, "Resident"));
            first.eq_ignore_ascii_case(&person.first_name)
                && last.eq_ignore_ascii_case(&person.last_name)
        };
        self.name.is_empty()
            || kinds & (AGENT | NPC) != 0 && is_named(' ')
            || kinds & AGENT_BY_USERNAME != 0 && is_named('.')
    }

    fn objects_to_try(&self, scene: &Scene, origin: Vec3, range: f32) -> Vec<ObjectSlot> {
        let objects = scene.objects();
        if self.kinds & (ACTIVE | PASSIVE | SCRIPTED) == 0 {
            Vec::new()
        } else if self.key.is_nil() {
            scene
                .physics()
                .objects_near(origin, range.max(0.0))
                .into_iter()
                .map(ObjectSlot)
                .collect()
        } else {
            let place = objects.find(PrimId(self.key));
            let root = place.filter(|it| it.link == 0 && objects.wearing(it.object).is_none());
            root.map(|it| it.object).into_iter().collect()
        }
    }

    /// Where an object is, if it is of the name and kind. Only its root's scripts count.
    fn sought_at(&self, scene: &Scene, slot: ObjectSlot) -> Option<Vec3> {
        let (root, motion) =
            (scene.objects().get(slot)?.root(), scene.objects().table().motion(slot)?);
        let kinds = match root.inventory.iter().any(|item| item.is_script()) {
            true => ACTIVE | SCRIPTED,
            false if motion.velocity == Vec3::ZERO => PASSIVE,
            false => ACTIVE,
        };
        let is_named = self.name.is_empty() || self.name == root.name;
        (is_named && self.kinds & kinds != 0).then_some(motion.position)
    }
}
