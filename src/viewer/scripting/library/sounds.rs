//! The sounds that scripts play.
//!
//! Those who are near are sent a message at once, so that a stop and a start keep their order.
//! A loop is also a property of its prim, which is how everybody else comes to hear it.

use super::{Acting, Arguments, Library, Stop, collisions};
use crate::net::Payload;
use crate::protocol::messages::{
    AttachedSound, AttachedSoundGainChange, PreloadSound, SoundTrigger, attached_sound,
    attached_sound_gain_change, preload_sound, sound_trigger::SoundData,
};
use crate::scene::{Presence, PrimPlace, Scene};
use crate::viewer::Region;
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::context::LINK_THIS;
use crate::viewer::topics::collision_sounds::SILENCE;
use glam::Vec3;
use region_format::{AssetId, AssetType, LocalId, Prim, PrimFlags, PrimSound};
use std::time::Duration;

/// The viewer's flags.
const LOOP: u8 = 1;
const MASTER: u8 = 2;
const SLAVE: u8 = 4;
const QUEUE: u8 = 16;
const STOP: u8 = 32;

/// Of a prim that has no radius of its own.
const RANGE_METRES: f32 = 100.0;
/// One for each prim. Enough for a vehicle that stops and starts its engine's sound in every frame.
const SOUNDS: Rate = Rate { burst: 200, each: Duration::from_millis(10) };
/// Vehicles stop and adjust the sounds of all their prims many times a second.
const PRIMS_PER_LIGHT_CALL: usize = 20;
/// In the machine's units, for each person who may be in range.
const COST_PER_PERSON: i64 = 30;

#[derive(Clone, Copy)]
enum Deed {
    /// With these flags.
    Play(u8),
    Trigger,
    TriggerInBox,
    Preload,
    Stop,
    Adjust,
    SetRadius,
    SetQueueing,
}

/// Each deed, and its functions: for the script's prim, for a link number, and OSSL's for one link.
const FUNCTIONS: [(Deed, [&str; 3]); 12] = [
    (Deed::Play(0), ["llPlaySound", "", "osPlaySound"]),
    (Deed::Play(SLAVE), ["llPlaySoundSlave", "", "osPlaySoundSlave"]),
    (Deed::Play(LOOP), ["llLoopSound", "", "osLoopSound"]),
    (Deed::Play(LOOP | MASTER), ["llLoopSoundMaster", "", "osLoopSoundMaster"]),
    (Deed::Play(LOOP | SLAVE), ["llLoopSoundSlave", "", "osLoopSoundSlave"]),
    (Deed::Trigger, ["llTriggerSound", "", "osTriggerSound"]),
    (Deed::TriggerInBox, ["llTriggerSoundLimited", "", "osTriggerSoundLimited"]),
    (Deed::Preload, ["llPreloadSound", "", "osPreloadSound"]),
    (Deed::Stop, ["llStopSound", "llLinkStopSound", ""]),
    (Deed::Adjust, ["llAdjustSoundVolume", "llLinkAdjustSoundVolume", "osAdjustSoundVolume"]),
    (Deed::SetRadius, ["llSetSoundRadius", "llLinkSetSoundRadius", "osSetSoundRadius"]),
    (Deed::SetQueueing, ["llSetSoundQueueing", "llLinkSetSoundQueueing", ""]),
];

pub(super) fn register(library: &mut Library) {
    for (deed, [own, linked, single]) in FUNCTIONS {
        library.act(own, move |me, given| perform(me, deed, LINK_THIS, None, given));
        if !linked.is_empty() {
            library.act(linked, move |me, given| {
                perform(me, deed, given.integer(0), None, given.after(1))
            });
        }
        if !single.is_empty() {
            library.act(single, move |me, given| perform_on_one(me, deed, given));
        }
    }
    library.act("osStopSound", |me, given| perform(me, Deed::Stop, given.integer(0), None, given));
    library.act("llLinkPlaySound", |me, given| {
        let deed = match given.integer(3) {
            0 => Deed::Play(0),
            1 => Deed::Play(LOOP),
            2 => Deed::Trigger,
            4 => Deed::Play(SLAVE),
            5 => Deed::Play(LOOP | SLAVE),
            _ => return Ok(()),
        };
        perform(me, deed, given.integer(0), None, given.after(1))
    });
    library.act("llCollisionSound", |me, given| set_for_collisions(me, given, SILENCE));
    library.act("osCollisionSound", |me, given| {
        let is_usual = given.text(0).is_empty() && given.float(1) > 0.0;
        set_for_collisions(me, given, if is_usual { AssetId::NIL } else { SILENCE });
    });
}

/// OSSL's functions take one prim, and look for the sound there before they do in the script's.
fn perform_on_one(me: &mut Acting, deed: Deed, given: Arguments) -> Result<(), Stop> {
    let (number, name) = (given.integer(0), given.text(1));
    let link = me.links(number).pop().filter(|_| number >= 0 || number == LINK_THIS);
    let Some(link) = link else { return Ok(()) };
    let mut items = me.object.prims()[link].inventory.iter();
    let item = items.find(|item| item.name == name && item.asset_type == AssetType::SOUND);
    let sound = item.map(|item| item.asset);
    perform(me, deed, number, sound, given.after(1))
}

fn perform(
    me: &mut Acting,
    deed: Deed,
    number: i32,
    sound: Option<AssetId>,
    given: Arguments,
) -> Result<(), Stop> {
    let sound = sound.or_else(|| me.asset(given.text(0), AssetType::SOUND)).unwrap_or_default();
    let gain = given.float(1).clamp(0.0, 1.0);
    match deed {
        Deed::SetRadius => change(me, number, |it| it.radius = given.float(0).max(0.0)),
        Deed::SetQueueing => change(me, number, |it| it.queueing = given.integer(0) == 1),
        Deed::Play(_) | Deed::Trigger | Deed::TriggerInBox | Deed::Preload if sound.is_nil() => {
            me.delay = Some(Duration::ZERO);
        }
        _ => {
            let links = me.links(number);
            let is_light = matches!(deed, Deed::Stop | Deed::Adjust);
            let count = links.len().div_ceil(if is_light { PRIMS_PER_LIGHT_CALL } else { 1 });
            if !me.allows_many("sound", SOUNDS, count) {
                return Err(me.slow_down("sound", SOUNDS.each));
            }
            for link in links {
                me.spent += me.region.scene.presences.by_slot().len() as i64 * COST_PER_PERSON;
                send(me.region, PrimPlace { link, ..me.place }, deed, (sound, gain), given);
            }
        }
    }
    match deed {
        Deed::Play(flags) if flags & LOOP != 0 && !sound.is_nil() => change(me, number, |it| {
            (it.asset, it.gain, it.flags, it.radius) =
                (sound, gain, flags | queued(it), radius(it));
        }),
        Deed::Play(_) if sound.is_nil() => {}
        Deed::Play(_) | Deed::Stop => {
            change(me, number, |it| (it.asset, it.gain, it.flags) = Default::default());
        }
        _ => {}
    }
    Ok(())
}

/// For a prim that has just been rezzed. Viewers have yet to hear of it, so a sound that does not
/// loop is not attached.
pub(super) fn start_with(
    region: &mut Region,
    place: PrimPlace,
    sound: (AssetId, f32),
    loops: bool,
) {
    if !loops {
        return trigger(region, place, sound, Audience::All);
    }
    let _ = region.scene.edit_by_script(place.object, |prims| {
        let it = prims[place.link].sound.get_or_insert_default();
        (it.asset, it.gain, it.flags, it.radius) = (sound.0, sound.1, LOOP, radius(it));
    });
}

/// Spares the object an edit if nothing would change.
fn change(me: &mut Acting, number: i32, edit: impl Fn(&mut PrimSound)) {
    let edited = |prim: &Prim| {
        let mut sound = settings(prim);
        edit(&mut sound);
        (sound != PrimSound::default()).then(|| Box::new(sound))
    };
    let prims = me.object.prims();
    if me.links(number).into_iter().any(|link| edited(&prims[link]) != prims[link].sound) {
        me.edit_links(number, |prim| prim.sound = edited(prim));
    }
}

fn settings(prim: &Prim) -> PrimSound {
    prim.sound.as_deref().cloned().unwrap_or_default()
}

fn queued(sound: &PrimSound) -> u8 {
    if sound.queueing { QUEUE } else { 0 }
}

fn radius(sound: &PrimSound) -> f32 {
    if sound.radius > 0.0 { sound.radius } else { RANGE_METRES }
}

fn send(
    region: &mut Region,
    place: PrimPlace,
    deed: Deed,
    (sound_id, gain): (AssetId, f32),
    given: Arguments,
) {
    let Some(prim) = region.scene.objects().prim(place) else { return };
    let (object_id, owner_id, own) = (prim.id, prim.owner, settings(prim));
    let attached = |sound_id, flags| {
        let data_block = attached_sound::DataBlock { sound_id, object_id, owner_id, gain, flags };
        Payload::new(&AttachedSound { data_block })
    };
    let (reach, payload) = match deed {
        Deed::Play(flags) => (radius(&own), attached(sound_id, flags | queued(&own))),
        Deed::Stop => (radius(&own), attached(AssetId::NIL, STOP)),
        Deed::Adjust => {
            let gain = given.float(0).clamp(0.0, 1.0);
            let data_block = attached_sound_gain_change::DataBlock { object_id, gain };
            (f32::INFINITY, Payload::new(&AttachedSoundGainChange { data_block }))
        }
        Deed::Preload => {
            let data_block = vec![preload_sound::DataBlock { object_id, owner_id, sound_id }];
            (2.0 * radius(&own), Payload::new(&PreloadSound { data_block }))
        }
        Deed::Trigger => return trigger(region, place, (sound_id, gain), Audience::All),
        Deed::TriggerInBox => {
            let audience = Audience::Between(given.vector(3), given.vector(2));
            return trigger(region, place, (sound_id, gain), audience);
        }
        Deed::SetRadius | Deed::SetQueueing => return,
    };
    let Region { scene, viewers, .. } = region;
    let (at, worn) = (scene.pose_for_scripts(place).0, scene.objects().wearing(place.object));
    if let Some(worn) = worn.filter(|worn| worn.point.is_hud()) {
        return viewers.get_mut(worn.wearer).into_iter().for_each(|it| it.send_if_room(&payload));
    }
    for person in listeners(scene, place) {
        // A viewer listens from its camera or from its avatar, as its user likes.
        if person.position().distance(at).min(person.camera.distance(at)) <= reach {
            viewers.get_mut(person.agent).into_iter().for_each(|it| it.send_if_room(&payload));
        }
    }
}

/// Those in neighbouring regions too. What is worn is heard only where its wearer would be.
fn listeners(scene: &Scene, place: PrimPlace) -> impl Iterator<Item = &Presence> {
    let wearer =
        scene.objects().wearing(place.object).and_then(|it| scene.presences.get(it.wearer));
    let is_allowed = wearer.is_none_or(|it| scene.may_play_sounds(it.agent, it.position()));
    let all = scene.presences.iter().take_while(move |_| is_allowed);
    all.filter(move |person| wearer.is_none_or(|wearer| person.perceives(wearer)))
}

#[derive(Clone, Copy)]
enum Audience {
    All,
    /// Those in the box of these corners, for whom it fades with distance.
    Between(Vec3, Vec3),
    OfCollisions,
}

/// A sound that stays where it began.
fn trigger(
    region: &mut Region,
    place: PrimPlace,
    (sound_id, gain): (AssetId, f32),
    audience: Audience,
) {
    let Region { scene, viewers, local, .. } = region;
    let Some(object) = scene.objects().get(place.object) else { return };
    let (prim, position) = (&object.prims()[place.link], scene.pose_for_scripts(place).0);
    let (owner_id, object_id, parent_id) = (prim.owner, prim.id.0, object.id().0);
    let at_gain = |gain| {
        let handle = local.info.handle;
        let sound_data =
            SoundData { sound_id, owner_id, object_id, parent_id, handle, position, gain };
        Payload::new(&SoundTrigger { sound_data })
    };
    let (payload, reach) = (at_gain(gain), radius(&settings(prim)));
    for person in listeners(scene, place) {
        let (at, distance) = (person.position(), person.position().distance(position));
        let reach = if let Audience::Between(..) = audience { RANGE_METRES } else { reach };
        let Some(viewer) = (distance <= reach).then(|| viewers.get_mut(person.agent)).flatten()
        else {
            continue;
        };
        match audience {
            Audience::Between(low, high) if at.cmpge(low).all() && at.cmple(high).all() => {
                viewer.send_if_room(&at_gain(gain * (1.0 - distance / RANGE_METRES)));
            }
            Audience::Between(..) => {}
            Audience::OfCollisions if viewer.mutes_collisions => {}
            _ => viewer.send_if_room(&payload),
        }
    }
}

fn set_for_collisions(me: &mut Acting, given: Arguments, otherwise: AssetId) {
    let sound = me.asset(given.text(0), AssetType::SOUND).and_then(AssetId::non_nil);
    let chosen = (sound.unwrap_or(otherwise), given.float(1).clamp(0.0, 1.0));
    change(me, LINK_THIS, |it| (it.collision_asset, it.collision_volume) = chosen);
    if of_collisions(me.prim()).is_some() {
        collisions::watch(me);
    }
}

/// A prim's own collision sound, with its gain.
pub(super) fn of_collisions(prim: &Prim) -> Option<(AssetId, f32)> {
    let own = prim.sound.as_deref().filter(|it| it.collision_volume > 0.0)?;
    let sound = own.collision_asset.non_nil().filter(|&it| it != SILENCE)?;
    Some((sound, own.collision_volume.min(1.0)))
}

/// An avatar has walked into a prim. Physical objects make their sounds without a script's help.
pub(super) fn bump(region: &mut Region, prim: LocalId) -> Option<()> {
    let objects = region.scene.objects();
    let place = objects.find_local(prim).filter(|it| objects.wearing(it.object).is_none())?;
    let is_fixed = !objects.get(place.object)?.root().flags.contains(PrimFlags::PHYSICS);
    let sound = of_collisions(objects.prim(place)?).filter(|_| is_fixed)?;
    trigger(region, place, sound, Audience::OfCollisions);
    Some(())
}
