//! The `packed_appearance` of an avatar that is handed on.

use super::json::{self, Fields, Malformed};
use crate::protocol::texture_entry::{self, CLASSIC_SLOTS};
use crate::services::{AgentState, Appearance, BAKE_SLOTS, Version, Worn};
use serde_json::{Value, json};
use uuid::Uuid;

/// OpenSimulator always sends this many lists of wearables, and indexes them unchecked.
const FEWEST_LISTS: u8 = 15;
/// Later types go in `wrbls8`, later slots only in `te8`, and later bakes in `bc8`.
const CLASSIC_LISTS: usize = 16;
const CLASSIC_BAKES: usize = 6;
/// Viewers know 17 types, and wear 60 layers in all.
const MAX_LISTS: usize = 64;
const MAX_LAYERS: usize = 64;
/// Both must fit one message to a viewer.
const MAX_VISUAL_PARAMS: usize = 255;
const MAX_ENTRY_BYTES: usize = 4096;

pub fn write(state: &AgentState) -> Value {
    let needed = state.wearables.iter().map(|worn| worn.kind.saturating_add(1)).max();
    let most = match state.version.wearable_types() {
        None if state.version < Version::NEWEST => CLASSIC_LISTS as u8,
        types => types.unwrap_or(u8::MAX),
    };
    let list = |kind| {
        let layers = state.wearables.iter().filter(|worn| worn.kind == kind);
        layers.map(|worn| json!({ "item": worn.item, "asset": worn.asset })).collect::<Value>()
    };
    let lists = (0..needed.unwrap_or(0).clamp(FEWEST_LISTS, most)).map(list);
    // A temporary attachment has no item.
    let attached = state.attachments.iter().filter(|it| !it.item.is_nil());
    let outfit = json!({
        "serial": state.unread.get("serial"),
        "aphz": state.hover_height,
        "wearables": lists.clone().take(CLASSIC_LISTS).collect::<Value>(),
        "wrbls8": json::if_any(lists.skip(CLASSIC_LISTS)),
        "attachments":
            attached.map(|it| json!({ "point": it.point, "item": it.item })).collect::<Value>(),
    });
    json::merged(state.appearance.iter().map(|it| look(it, state.version)).chain([outfit]))
}

fn look(appearance: &Appearance, version: Version) -> Value {
    let params = Some(&appearance.visual_params).filter(|params| !params.is_empty());
    let mut look = json!({ "height": appearance.height, "visualparams": params });
    let Some(textures) = texture_entry::textures(&appearance.textures) else { return look };
    let key = |slot| appearance.bake_keys.iter().find(|(it, _)| *it == slot).map(|(_, key)| key);
    let entry = |&slot: &u8| {
        let texture = textures[usize::from(slot)];
        json!({ "textureindex": [0, 0, 0, slot], "cacheid": key(slot), "textureid": texture })
    };
    let (classic, later) = BAKE_SLOTS.split_at(CLASSIC_BAKES);
    if version < Version::NEWEST {
        look["textures"] = json!(textures[..CLASSIC_SLOTS]);
        look["bakedcache"] = classic.iter().map(entry).collect();
    } else {
        look["te8"] = json!(appearance.textures);
        look["bc8"] = later.iter().map(entry).collect();
        // OpenSimulator reads this list twice instead of `bc8`, and drops a later bake with no key.
        let keyed = later.iter().filter(|&&slot| key(slot).is_some());
        look["bakedcache"] = classic.iter().chain(keyed).map(entry).collect();
    }
    look
}

pub fn read_wearables(packed: &Value) -> Result<Vec<Worn>, Malformed> {
    let lists =
        packed.list("wearables", MAX_LISTS)?.iter().chain(packed.list("wrbls8", MAX_LISTS)?);
    let worn = lists.zip(0..).flat_map(|(list, kind)| {
        let layers = list.as_array().into_iter().flatten().take(MAX_LAYERS);
        layers.map(move |it| Worn { kind, item: it.id("item"), asset: it.id("asset") })
    });
    Ok(worn.filter(|worn| !worn.item.is_nil()).collect())
}

pub fn read(packed: &Value) -> Result<Option<Appearance>, Malformed> {
    let mut textures = packed.bytes("te8", MAX_ENTRY_BYTES)?;
    let listed = packed.list("textures", texture_entry::FACES)?;
    if textures.is_empty() && !listed.is_empty() {
        let id = |it: &Value| it.as_str().and_then(|id| Uuid::try_parse(id).ok());
        textures = texture_entry::of_avatar(listed.iter().map(|it| id(it).unwrap_or_default()));
    }
    let cached = |name| packed.list(name, texture_entry::FACES);
    let cached = cached("bakedcache")?.iter().chain(cached("bc8")?);
    let slot_of =
        |it: &Value| it.number("textureindex").or_else(|| it.bytes("textureindex", 4).ok()?.pop());
    let key = |slot| {
        let key: Uuid = cached.clone().find(|it| slot_of(it) == Some(slot))?.id("cacheid");
        (!key.is_nil()).then_some((slot, key))
    };
    let appearance = Appearance {
        textures,
        visual_params: packed.bytes("visualparams", MAX_VISUAL_PARAMS)?,
        height: packed.real("height").unwrap_or_default(),
        bake_keys: BAKE_SLOTS.into_iter().filter_map(key).collect(),
    };
    Ok(Some(appearance).filter(|it| !it.textures.is_empty() || !it.visual_params.is_empty()))
}
