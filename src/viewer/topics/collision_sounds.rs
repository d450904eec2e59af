//! The sounds of physical objects hitting things.

use crate::net::{Category, Payload};
use crate::physics::{Collision, Event, Target};
use crate::protocol::messages::{SoundTrigger, sound_trigger::SoundData};
use crate::scene::{ObjectSlot, Objects};
use crate::services::defaults::{GROUND_MATERIAL, collision_sound};
use crate::viewer::Region;
use region_format::{AssetId, Prim};
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};

/// Slower than this, in metres a second, a touch is silent.
const QUIETEST_SPEED: f32 = 0.2;
const LOUDEST_SPEED: f32 = 4.0;
/// How long an object keeps quiet after a sound.
const PAUSE: Duration = Duration::from_millis(300);
/// However much is falling, a person hears only the loudest few of each frame.
const MAX_SOUNDS_PER_FRAME: usize = 2;
const EARSHOT_METRES: f32 = 100.0;
/// A listener with this many messages waiting is spared the sounds.
const MAX_BACKLOG: usize = 32;

const FLESH: u8 = 4;
/// As a prim's collision sound, this means none.
pub const SILENCE: AssetId = AssetId::from_u128(u128::MAX);

/// The objects that have just made a sound, and when.
#[derive(Default)]
pub struct RecentSounds(FxHashMap<ObjectSlot, Instant>);

/// Plays the last step's collisions to those near by.
pub fn play(region: &mut Region) {
    let Region { scene, viewers, recent_sounds: RecentSounds(recent), now, local, .. } = region;
    recent.retain(|_, at| *now < *at + PAUSE);
    let mut sounds = Vec::new();
    for event in scene.physics_events() {
        let Event::Collision(collision) = event else { continue };
        let slot = scene.objects().slot_of(collision.prim);
        let Some(slot) = slot.filter(|slot| !recent.contains_key(slot)) else { continue };
        let heard = sound_of(collision, scene.objects()).zip(scene.objects().get(slot));
        let Some(((sound_id, gain), object)) = heard else { continue };
        recent.insert(slot, *now);
        let (owner_id, id) = (object.root().owner, object.id().0);
        let (handle, position) = (local.info.handle, collision.point);
        let sound_data =
            SoundData { sound_id, owner_id, object_id: id, parent_id: id, handle, position, gain };
        sounds.push((position, gain, Payload::new(&SoundTrigger { sound_data })));
    }
    if sounds.is_empty() {
        return;
    }
    sounds.sort_by(|a, b| b.1.total_cmp(&a.1));
    for presence in scene.presences.iter() {
        let Some(viewer) = viewers.get_mut(presence.agent) else { continue };
        if viewer.interest().is_none()
            || viewer.mutes_collisions
            || viewer.circuit.backlog(Category::Task) > MAX_BACKLOG
        {
            continue;
        }
        let near = sounds.iter().filter(|it| it.0.distance(presence.position()) <= EARSHOT_METRES);
        for (.., payload) in near.take(MAX_SOUNDS_PER_FRAME) {
            viewer.circuit.send_payload_unreliable(Category::Task, payload);
        }
    }
}

/// A sound of either prim's own, or else that of the two materials, with its gain.
fn sound_of(collision: &Collision, objects: &Objects) -> Option<(AssetId, f32)> {
    let find = |id| objects.prim(objects.find_local(id)?);
    let prim = find(collision.prim).filter(|_| collision.speed >= QUIETEST_SPEED)?;
    let (other, other_material) = match collision.other {
        Target::Terrain => (None, GROUND_MATERIAL),
        Target::Avatar(_) => (None, FLESH),
        Target::Prim(id) => find(id).map(|other| (Some(other), material(other)))?,
    };
    let sounds = [Some(prim), other].into_iter().flatten().filter_map(|it| it.sound.as_deref());
    let own = sounds.filter(|it| !it.collision_asset.is_nil());
    match own.min_by_key(|it| it.collision_asset != SILENCE) {
        Some(own) => (own.collision_asset != SILENCE && own.collision_volume > 0.0)
            .then_some((own.collision_asset, own.collision_volume.min(1.0))),
        None => {
            let gain = (collision.speed / LOUDEST_SPEED).powi(2).min(1.0);
            // `osCollisionSound` sets a volume with no sound, to soften the usual one.
            let volume = prim.sound.as_ref().map(|it| it.collision_volume).filter(|it| *it > 0.0);
            let gain = gain * volume.unwrap_or(1.0).min(1.0);
            Some((collision_sound(material(prim), other_material), gain))
        }
    }
}

fn material(prim: &Prim) -> u8 {
    if prim.material < GROUND_MATERIAL { prim.material } else { Prim::MATERIAL_WOOD }
}
