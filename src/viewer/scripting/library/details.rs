//! What scripts may learn of any prim or avatar in the region.

use super::outcome::{IntoValue, list};
use super::{Acting, Arguments, Library, Reading, Stop};
use crate::physics::{KILOGRAMS, avatar_mass, object_mass};
use crate::protocol::object_update::{EXTENDED_MESH, extra_param};
use crate::scene::{Avatar, MAX_ATTACHMENTS, ObjectSlot, Presence, PrimPlace};
use crate::script::Value;
use crate::viewer::Region;
use crate::viewer::scripting::context::link_number;
use glam::{Mat3, Vec3};
use region_format::{AgentId, Object, PhysicsShapeType, Prim, PrimFlags, PrimId};
use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};
use uuid::Uuid;

/// The `OBJECT_` constants.
mod detail {
    macro_rules! numbered {
        ($number:expr, $name:ident $(, $rest:ident)*) => {
            pub const $name: i32 = $number;
            numbered!($number + 1 $(, $rest)*);
        };
        ($number:expr) => {};
    }

    numbered! {
        1, NAME, DESC, POS, ROT, VELOCITY, OWNER, GROUP, CREATOR, RUNNING_SCRIPT_COUNT,
        TOTAL_SCRIPT_COUNT, SCRIPT_MEMORY, SCRIPT_TIME, PRIM_EQUIVALENCE, SERVER_COST,
        STREAMING_COST, PHYSICS_COST, CHARACTER_TIME, ROOT, ATTACHED_POINT, PATHFINDING_TYPE,
        PHYSICS, PHANTOM, TEMP_ON_REZ, RENDER_WEIGHT, HOVER_HEIGHT, BODY_SHAPE_TYPE, LAST_OWNER_ID,
        CLICK_ACTION, OMEGA, PRIM_COUNT, TOTAL_INVENTORY_COUNT, REZZER_KEY, GROUP_TAG,
        TEMP_ATTACHED, ATTACHED_SLOTS_AVAILABLE, CREATION_TIME, SELECT_COUNT, SIT_COUNT,
        ANIMATED_COUNT, ANIMATED_SLOTS_AVAILABLE, ACCOUNT_LEVEL, MATERIAL, MASS, TEXT, REZ_TIME,
        LINK_NUMBER, SCALE, TEXT_COLOR, TEXT_ALPHA
    }
}
use detail::*;

const UNKNOWN: i32 = -1;
/// What OpenSimulator counts for each running script, and meters are made for.
const NOMINAL_SCRIPT_BYTES: usize = 16_384;
const MAX_ANIMATED_ATTACHMENTS: usize = 2;
const FLESH: i32 = 4;
/// The place among an avatar's visual parameters of the one that makes it male.
const MALE: usize = 31;
/// In the machine's units, for each prim, script or person that is looked at.
const COST_PER_THING: i64 = 10;

pub(super) fn register(library: &mut Library) {
    library.act("llGetObjectDetails", details);
    library.read("llGetBoundingBox", |me, given| {
        let (low, high) = bounds(me, given.key(0)).unwrap_or_default();
        list![low, high]
    });
    library.read("llGetObjectMass", |me, given| {
        let objects = me.scene.objects();
        if let Some(object) = objects.slot_of_id(given.key(0)).and_then(|slot| objects.get(slot)) {
            me.spent += object.prims().len() as i64 * COST_PER_THING;
            return object_mass(object);
        }
        me.scene.presences.get(given.key(0)).map_or(0.0, person_mass)
    });
    library.read("llGetGeometricCenter", |me, _| me.object.geometric_centre());
}

fn person_mass(person: &Presence) -> f32 {
    person.avatar().map_or(1.0, |avatar| avatar_mass(avatar.height))
}

fn avatar_size(person: &Presence) -> Vec3 {
    Vec3::new(0.45, 0.6, person.look.height + 0.2)
}

/// In the frame of the root. An attachment counts as its wearer, and sitters are left out.
fn bounds(me: &mut Reading, key: Uuid) -> Option<(Vec3, Vec3)> {
    let (objects, slot) = (me.scene.objects(), me.scene.objects().slot_of_id(PrimId(key)));
    let worn = slot.and_then(|slot| objects.wearing(slot));
    if let Some(person) = me.scene.presences.get(worn.map_or(AgentId(key), |it| it.wearer)) {
        return Some((avatar_size(person) / -2.0, avatar_size(person) / 2.0));
    }
    let (root, children) = objects.get(slot?)?.prims().split_first()?;
    me.spent += children.len() as i64 * COST_PER_THING;
    Some(children.iter().fold((root.scale / -2.0, root.scale / 2.0), |(low, high), prim| {
        let reach = Mat3::from_quat(prim.rotation).abs() * prim.scale / 2.0;
        (low.min(prim.position - reach), high.max(prim.position + reach))
    }))
}

fn details(me: &mut Acting, given: Arguments) -> Result<Vec<Value>, Stop> {
    let (region, key) = (&*me.region, given.key::<Uuid>(0));
    let person = region.scene.presences.get(AgentId(key));
    let place = region.scene.objects().find(PrimId(key));
    let slots: Vec<_> = match (person, place) {
        (Some(person), _) => {
            region.scene.attachments(person.agent).iter().map(|it| it.slot).collect()
        }
        (_, Some(place)) => vec![place.object],
        _ => return Ok(Vec::new()),
    };
    let one = |code| {
        let own = || match person {
            Some(person) => of_person(region, person, &slots, code),
            None => of_prim(region, place?, code),
        };
        total(region, &slots, code).or_else(own).unwrap_or(UNKNOWN.into())
    };
    // Some are dear, and a list may ask for one any number of times.
    let mut known = BTreeMap::new();
    let answer = given.list(1).iter().map(|code| {
        let code = match code {
            Value::Integer(code) => Some(*code),
            other => other.text().trim().parse().ok(),
        };
        let code = code.ok_or_else(|| Stop::Fail("a detail is named by an integer".into()))?;
        Ok(known.entry(code.clamp(0, TEXT_ALPHA + 1)).or_insert_with(|| one(code)).clone())
    });
    let answer = answer.collect();
    let things = objects(region, &slots).map(|it| it.prims().len()).sum::<usize>();
    me.spent += (things * known.len() + given.list(1).len()) as i64 * COST_PER_THING;
    answer
}

fn objects<'a>(region: &'a Region, slots: &'a [ObjectSlot]) -> impl Iterator<Item = &'a Object> {
    slots.iter().filter_map(|&slot| region.scene.objects().get(slot).map(|it| &**it))
}

fn animated_count(region: &Region, slots: &[ObjectSlot]) -> usize {
    let is_animated = |it: &&Object| extra_param(&it.root().extra_params, EXTENDED_MESH).is_some();
    objects(region, slots).filter(is_animated).count()
}

/// The sums over an object, or over all that an avatar wears.
fn total(region: &Region, slots: &[ObjectSlot], code: i32) -> Option<Value> {
    let prims = objects(region, slots).flat_map(Object::prims);
    let scripts = slots.iter().flat_map(|&slot| region.scripts.in_object(slot));
    let scripts = scripts.filter_map(|id| region.scripts.instances.get(&id));
    Some(match code {
        RUNNING_SCRIPT_COUNT => scripts.filter(|it| it.is_running).count().into_value(),
        TOTAL_SCRIPT_COUNT => scripts.count().into_value(),
        SCRIPT_MEMORY => {
            (scripts.filter(|it| it.is_running).count() * NOMINAL_SCRIPT_BYTES).into_value()
        }
        SCRIPT_TIME => {
            let ms = scripts.fold(0.0, |sum, it| sum + it.cost.ms_per_second(region.now));
            (ms / 1000.0 / region.simulator.settings.frames_per_second as f32).into_value()
        }
        PRIM_COUNT => prims.count().into_value(),
        TOTAL_INVENTORY_COUNT => prims.map(|it| it.inventory.len()).sum::<usize>().into_value(),
        ANIMATED_COUNT => animated_count(region, slots).into_value(),
        SERVER_COST | CHARACTER_TIME | HOVER_HEIGHT => 0.0.into(),
        SELECT_COUNT => 0.into(),
        ACCOUNT_LEVEL => 1.into(),
        _ => return None,
    })
}

fn of_person(region: &Region, person: &Presence, worn: &[ObjectSlot], code: i32) -> Option<Value> {
    let avatar = person.avatar();
    Some(match code {
        NAME => person.name().into(),
        DESC | CREATION_TIME | TEXT | REZ_TIME => "".into(),
        POS => person.position().into_value(),
        ROT => avatar.map(Avatar::rotation).unwrap_or_default().into_value(),
        VELOCITY => avatar.map(Avatar::velocity).unwrap_or_default().into_value(),
        OWNER | REZZER_KEY => person.agent.into_value(),
        GROUP | CREATOR | LAST_OWNER_ID => Uuid::nil().into_value(),
        PRIM_EQUIVALENCE | PATHFINDING_TYPE => 1.into(),
        STREAMING_COST | PHYSICS_COST => 0.0.into(),
        ROOT => {
            let seat = avatar.and_then(Avatar::seat);
            let seat = seat.and_then(|seat| region.scene.objects().get(seat.object()));
            seat.map_or(person.agent.0, |seat| seat.id().0).into_value()
        }
        ATTACHED_POINT | PHYSICS | PHANTOM | TEMP_ON_REZ | CLICK_ACTION | TEMP_ATTACHED
        | SIT_COUNT | LINK_NUMBER => 0.into(),
        RENDER_WEIGHT => (-1).into(),
        BODY_SHAPE_TYPE => {
            f64::from(person.look.visual_params.get(MALE).is_some_and(|&it| it != 0)).into()
        }
        OMEGA | TEXT_COLOR => Vec3::ZERO.into_value(),
        GROUP_TAG => avatar.map_or("", |it| &it.title).into(),
        ATTACHED_SLOTS_AVAILABLE => MAX_ATTACHMENTS.saturating_sub(worn.len()).into_value(),
        ANIMATED_SLOTS_AVAILABLE => {
            MAX_ANIMATED_ATTACHMENTS.saturating_sub(animated_count(region, worn)).into_value()
        }
        MATERIAL => FLESH.into(),
        // OpenSimulator gives kilograms for objects only.
        MASS => person_mass(person).into_value(),
        SCALE => avatar_size(person).into_value(),
        TEXT_ALPHA => 1.0.into(),
        _ => return None,
    })
}

fn of_prim(region: &Region, place: PrimPlace, code: i32) -> Option<Value> {
    let (scene, slot) = (&region.scene, place.object);
    let (object, prim) = (scene.objects().get(slot)?, scene.objects().prim(place)?);
    let (root, motion, worn) =
        (object.root(), scene.objects().table().motion(slot)?, scene.objects().wearing(slot));
    let wearer = worn.and_then(|worn| scene.presences.avatar(worn.wearer));
    let text = || prim.hover_text.as_deref().cloned().unwrap_or_default();
    let colour = || glam::Vec4::from(text().color.map(f32::from)) / 255.0;
    Some(match code {
        NAME => prim.name.clone().into(),
        DESC => prim.description.clone().into(),
        POS => wearer.map_or(scene.pose_for_scripts(place).0, Avatar::position).into_value(),
        ROT => wearer.map_or(scene.pose_for_scripts(place).1, Avatar::rotation).into_value(),
        VELOCITY => wearer.map_or(motion.velocity, Avatar::velocity).into_value(),
        OWNER => prim.owner.into_value(),
        GROUP => prim.group.into_value(),
        CREATOR => prim.creator.into_value(),
        PRIM_EQUIVALENCE => object.prims().len().into_value(),
        STREAMING_COST => 1.0.into(),
        PHYSICS_COST => physics_cost(prim).into_value(),
        ROOT => root.id.into_value(),
        ATTACHED_POINT => worn.map_or(0, |it| i32::from(it.point.number())).into(),
        PATHFINDING_TYPE => (-i32::from(worn.is_some() || prim.shape.is_foliage())).into(),
        PHYSICS => (worn.is_none() && root.flags.contains(PrimFlags::PHYSICS)).into(),
        PHANTOM => (worn.is_none() && root.flags.contains(PrimFlags::PHANTOM)).into(),
        TEMP_ON_REZ => root.flags.contains(PrimFlags::TEMPORARY_ON_REZ).into(),
        RENDER_WEIGHT | ATTACHED_SLOTS_AVAILABLE | ANIMATED_SLOTS_AVAILABLE => 0.into(),
        BODY_SHAPE_TYPE => (-1.0).into(),
        LAST_OWNER_ID => root.last_owner.into_value(),
        CLICK_ACTION => i32::from(prim.click_action).into(),
        OMEGA => if place.link == 0 { motion.spin } else { prim.angular_velocity }.into_value(),
        REZZER_KEY => root.rezzer.into_value(),
        GROUP_TAG => "".into(),
        TEMP_ATTACHED => {
            let worn = worn.and_then(|it| scene.attachment(it.wearer, it.item));
            worn.is_some_and(|it| it.is_temporary).into()
        }
        CREATION_TIME => {
            let since_1970 = Duration::from_secs(root.creation_date.try_into().unwrap_or(0));
            humantime::format_rfc3339_seconds(UNIX_EPOCH + since_1970).to_string().into()
        }
        REZ_TIME => {
            let since_1970 = scene.objects().rez_time(slot);
            humantime::format_rfc3339_micros(UNIX_EPOCH + since_1970).to_string().into()
        }
        SIT_COUNT => scene.riders(slot).len().into_value(),
        MATERIAL => i32::from(prim.material).into(),
        MASS => {
            let mass = wearer.map_or_else(|| object_mass(object), |it| avatar_mass(it.height));
            (mass * KILOGRAMS).into_value()
        }
        TEXT => text().text.into(),
        LINK_NUMBER => link_number(object.prims(), place.link).into_value(),
        SCALE => prim.scale.into_value(),
        TEXT_COLOR => colour().truncate().into_value(),
        TEXT_ALPHA => colour().w.into_value(),
        _ => return None,
    })
}

/// OpenSimulator's figure for a plain shape.
fn physics_cost(prim: &Prim) -> f32 {
    match prim.physics_shape_type {
        PhysicsShapeType::None => 0.0,
        _ if prim.flags.contains(PrimFlags::PHYSICS) => 0.1 + prim.scale.length_squared() / 750.0,
        _ => 0.1,
    }
}
