//! The `changed` event.

use super::agenda::{event, post_to_object};
use super::following::follow;
use crate::protocol::object_update::{RENDER_MATERIAL, extra_param, sculpt_of};
use crate::protocol::texture_entry::{Property, TextureEntry};
use crate::scene::is_physical;
use crate::scene::locomotion::Gait;
use crate::script::Event;
use crate::viewer::Region;
use region_format::{AgentId, Object, Prim, PrimShape};
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    /// As the `CHANGED_` constants.
    #[derive(Clone, Copy)]
    pub struct Changed: i32 {
        const INVENTORY = 1;
        const COLOR = 2;
        const SHAPE = 4;
        const SCALE = 8;
        const TEXTURE = 16;
        const LINK = 32;
        const ALLOWED_DROP = 64;
        const OWNER = 128;
        const REGION = 256;
        const TELEPORT = 512;
        const REGION_START = 1024;
        const MEDIA = 2048;
        const RENDER_MATERIAL = 4096;
        const ANIMATION = 16384;
        const POSITION = 32768;
    }
}

pub fn changed(what: Changed) -> Event {
    event("changed", [what.bits().into()])
}

/// What has become of a prim, which each side gives as an object and an index.
pub fn between((before, was): (&Object, usize), (after, is): (&Object, usize)) -> Changed {
    let mut what = Changed::empty();
    let Some((old, new)) = before.prims().get(was).zip(after.prims().get(is)) else { return what };
    let linkset = |object: &Object| (object.id(), object.prims().len());
    let form = |shape| PrimShape { state: 0, ..shape };
    what.set(Changed::LINK, linkset(before) != linkset(after));
    let has_moved = before.position() != after.position() || old.position != new.position;
    what.set(Changed::POSITION, has_moved && what.is_empty() && !is_physical(after));
    what.set(Changed::OWNER, old.owner != new.owner);
    // A change of hands raises the serial too.
    if old.inventory_serial != new.inventory_serial && old.owner == new.owner {
        what |= if is_drop(old, new, after.root()) {
            Changed::ALLOWED_DROP
        } else {
            Changed::INVENTORY
        };
    }
    let [was_sculpted, is_sculpted] = [old, new].map(|it| sculpt_of(&it.extra_params));
    what.set(Changed::SHAPE, form(old.shape) != form(new.shape) || was_sculpted != is_sculpted);
    what.set(Changed::MEDIA, old.media_url != new.media_url);
    let [had, has] = [old, new].map(|it| extra_param(&it.extra_params, RENDER_MATERIAL));
    what.set(Changed::RENDER_MATERIAL, had != has);
    what.set(Changed::SCALE, old.scale != new.scale);
    if old.texture_entry != new.texture_entry {
        use Property::*;
        let [old, new] =
            [old, new].map(|it| TextureEntry::read(&it.texture_entry).unwrap_or_default());
        let differs = |property| old.differs_in(&new, property);
        what.set(Changed::COLOR, differs(InvertedColour));
        let mapping =
            [Texture, RepeatsU, RepeatsV, OffsetU, OffsetV, Rotation, Surface, Glow, Material];
        // A face with media is marked there.
        let is_remapped = differs(Mapping) && !what.contains(Changed::MEDIA);
        what.set(Changed::TEXTURE, is_remapped || mapping.into_iter().any(differs));
    }
    what
}

/// Whether the newest item has just come from somebody else, into an object that invites that.
fn is_drop(old: &Prim, new: &Prim, root: &Prim) -> bool {
    let foreign = new.inventory.last().filter(|item| item.owner_changed);
    root.extras.as_ref().is_some_and(|extras| extras.allowed_drop)
        && foreign.is_some_and(|item| old.inventory.iter().all(|known| known.id != item.id))
}

pub fn teleported(region: &mut Region, agent: AgentId) {
    follow(region);
    tell_attachments(region, agent, Changed::TELEPORT);
}

/// In the last frame, of those who wear anything.
#[derive(Default)]
struct Gaits(FxHashMap<AgentId, Gait>);

pub(super) fn tell_of_gaits(region: &mut Region) {
    let (scene, Gaits(before)) = (&region.scene, region.scripts.shared.get());
    let wearers = scene.presences.roots().filter(|(it, _)| !scene.attachments(it.agent).is_empty());
    let now: Vec<_> = wearers.map(|(it, avatar)| (it.agent, avatar.animations.gait())).collect();
    let is_new = |(agent, gait): &&(AgentId, Gait)| before.get(agent).is_some_and(|it| it != gait);
    let agents: Vec<_> = now.iter().filter(is_new).map(|(agent, _)| *agent).collect();
    before.clear();
    before.extend(now);
    agents.into_iter().for_each(|agent| tell_attachments(region, agent, Changed::ANIMATION));
}

fn tell_attachments(region: &mut Region, agent: AgentId, what: Changed) {
    let slots: Vec<_> = region.scene.attachments(agent).iter().map(|worn| worn.slot).collect();
    slots.into_iter().for_each(|slot| post_to_object(region, slot, &changed(what)));
}
