//! Scripts rez objects, and remove those that they have rezzed.
//!
//! The script stays in its call while the asset is fetched. The object then appears in the frame in
//! which an item that cannot be copied goes.

use super::super::floods::{Flood, parts};
use super::super::outcome::mistake;
use super::super::{Acting, Arguments, Library, Outcome, Stop};
use super::rez_rules::Launch;
use super::{check_staying, excuse, is_copyable, remove, required};
use crate::scene::building::BuildError;
use crate::scene::{ObjectSlot, changes_hands};
use crate::services::{Refusal, Services};
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::agenda::{event, post_to_prim};
use crate::viewer::topics::contents::check_stored;
use crate::viewer::topics::handover::packing::{read_objects, renew};
use crate::viewer::topics::handover::{item_from_prim, unpack};
use region_format::{AgentId, AssetId, AssetType, Object, PrimFlags, PrimId, ScriptNote, TaskItem};
use std::time::Duration;

/// From the script's prim, in metres.
const REACH: f32 = 10.0;
const REZZES: Flood =
    Flood { what: "rezzing", rate: Rate { burst: 500, each: Duration::from_millis(20) } };
const PARTS: Flood = Flood {
    what: "rezzing of prims and items",
    rate: Rate { burst: 20_000, each: Duration::from_millis(1) },
};

pub(super) fn register(library: &mut Library) {
    library.raises(&["object_rez"]);
    for (name, at_root) in [("llRezObject", false), ("llRezAtRoot", true)] {
        library.act(name, move |me, given| {
            let launch = Launch {
                position: given.vector(1),
                at_root,
                velocity: given.vector(2),
                rotation: given.rotation(3),
                parameter: given.integer(4),
                extras: None,
            };
            rez(me, given, launch, |_, outcome| outcome.map(drop))
        });
    }
    library.act("llRezObjectWithParams", |me, given| {
        let name = given.function.name;
        let conclude = move |me: &mut Acting, outcome| excuse(me, name, outcome, PrimId::NIL);
        match Launch::from_rules(me, given) {
            Ok(launch) => rez(me, given, launch, conclude),
            Err(stop) => conclude(me, Err(stop)),
        }
    });
    library.act("llGodLikeRezObject", rez_asset);
    library.act("llDerezObject", |me, given| derez(me, given.key(0), given.integer(1) != 0));
    library.act("osDie", |me, given| _ = derez(me, given.key(0), false));
    library.read("osGetRezzingObject", |me, _| {
        let root = me.object.root();
        let is_person = [root.owner, root.last_owner].contains(&root.rezzer)
            || me.scene.presences.get(root.rezzer).is_some();
        if is_person { AgentId::NIL } else { root.rezzer }
    });
}

/// `conclude` is given the new root, or nil for what is passed over in silence.
fn rez<R: Outcome>(
    me: &mut Acting,
    given: Arguments,
    launch: Launch,
    conclude: impl FnOnce(&mut Acting, Result<PrimId, Stop>) -> Result<R, Stop> + Send + 'static,
) -> Result<R, Stop> {
    let (here, _) = me.region.scene.pose_for_scripts(me.place);
    if given.text(0).is_empty() || here.distance(launch.position) > REACH {
        return conclude(me, Ok(PrimId::NIL));
    }
    let inside = match choose(me, given) {
        Ok(inside) => inside,
        Err(stop) => return conclude(me, Err(stop)),
    };
    let owner = me.prim().owner;
    let item = item_from_prim(&inside, owner);
    let fetch = move |services: &Services| unpack(services, &item, owner);
    Err(me.wait_for(given.function, fetch, move |me, objects| {
        let outcome = objects.map_err(Stop::from).and_then(|objects| {
            // Its masks and its owner went into the objects, so they must still hold.
            let terms = |it: &TaskItem| (it.asset, it.owner, it.permissions);
            let now = me.prim().inventory.iter().find(|item| item.id == inside.id);
            if now.map(terms) != Some(terms(&inside)) {
                return Err(Stop::Again(Duration::ZERO));
            }
            bring(me, objects, &launch, Some(&inside).filter(|it| !is_copyable(it)))
        });
        conclude(me, outcome)
    }))
}

fn choose(me: &mut Acting, given: Arguments) -> Result<TaskItem, Stop> {
    let item = required(me.prim(), given, 0)?.clone();
    if item.asset_type != AssetType::OBJECT {
        return mistake(format!("{:?} is not an object", item.name));
    }
    throttle(me).map(|()| item)
}

/// Any object whose asset's key is known, as the god's own.
fn rez_asset(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (owner, asset) = (me.prim().owner, given.key::<AssetId>(0));
    if !me.region.scene.is_god(owner) {
        return mistake("its owner must be here, with a god's powers");
    }
    throttle(me)?;
    let launch = Launch { position: given.vector(1), at_root: true, ..Launch::default() };
    let fetch = move |services: &Services| -> Result<_, Refusal> {
        let mut objects = read_objects(services, asset, "that object")?;
        objects.iter_mut().for_each(|object| changes_hands(object, owner));
        renew(&mut objects, owner);
        Ok(objects)
    };
    Err(me.wait_for(given.function, fetch, move |me, objects| {
        bring(me, objects?, &launch, None).map(drop)
    }))
}

/// Nothing is fetched that would only have to wait for its parts.
fn throttle(me: &mut Acting) -> Result<(), Stop> {
    PARTS.check(me)?;
    REZZES.throttle(me, 1)
}

/// `used_up` is the item that goes as they come.
fn bring(
    me: &mut Acting,
    mut objects: Vec<Object>,
    launch: &Launch,
    used_up: Option<&TaskItem>,
) -> Result<PrimId, Stop> {
    check_staying(me)?;
    let (rezzer, group) = (me.prim().id, me.object.root().group);
    launch.place(&mut objects);
    let prims = objects.iter().map(|object| object.prims().len()).sum();
    for object in &objects {
        match me.region.scene.may_script_rez(me.object.root(), object.position(), prims) {
            // A gun that is fired at the region's edge has made no mistake.
            Err(BuildError::Outside) => return Ok(PrimId::NIL),
            allowed => allowed.map_err(Refusal::from)?,
        }
    }
    me.region.scene.check_room_for_contents(&objects).map_err(Refusal::from)?;
    let scripts: usize = objects.iter().map(|object| object.scripts().count()).sum();
    let crowding = me.region.scripts.scales.held.crowding(me.prim().owner);
    if let Some((whose, _)) = crowding.filter(|_| scripts > 0) {
        return Err(Stop::Mistake(format!("{whose} scripts hold all the memory that they may")));
    }
    PARTS.throttle(me, objects.iter().map(parts).sum())?;
    if let Some(item) = used_up {
        check_stored(&me.region.scene, rezzer)?;
        remove(me, rezzer, item)?;
    }
    let (parameter, first) = (launch.parameter.to_string(), objects.first().map(Object::id));
    for mut object in objects {
        for prim in object.prims_mut() {
            (prim.rezzer, prim.group) = (AgentId(rezzer.0), group);
            let scripts = prim.inventory.iter_mut().filter(|item| item.is_script());
            scripts.for_each(|script| script.set_note(ScriptNote::Rezzed, Some(&parameter)));
        }
        let (id, place) = (object.id(), me.place);
        let slot = me.region.scene.receive_object(object);
        launch.set_off(me.region, slot, used_up.is_none());
        post_to_prim(me.region, place, &event("object_rez", [id.to_string().into()]));
    }
    Ok(first.unwrap_or_default())
}

/// Removes another object that this one has rezzed, or makes it temporary.
fn derez(me: &mut Acting, root: PrimId, is_gentle: bool) -> bool {
    let Some(slot) = rezzed_here(me, root) else { return false };
    if is_gentle {
        let lapse = |object: &mut Object| {
            object.prims_mut().iter_mut().for_each(|it| it.flags |= PrimFlags::TEMPORARY_ON_REZ);
        };
        return me.region.scene.edit_object(slot, lapse).is_ok();
    }
    me.afterwards(move |region| _ = region.scene.remove_object(slot));
    true
}

fn rezzed_here(me: &Acting, id: PrimId) -> Option<ObjectSlot> {
    let scene = &me.region.scene;
    let slot = scene.objects().slot_of_id(id).filter(|&slot| slot != me.place.object)?;
    scene.may_derez(&me.object, slot).then_some(slot)
}
