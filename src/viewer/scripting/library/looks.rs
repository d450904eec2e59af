//! What a prim shows besides its faces: floating text, texture animation, light, and its menu.

use super::faces::level;
use super::outcome::list;
use super::{Arguments, Library};
use crate::protocol::object_update::{
    LIGHT, PROJECTOR, REFLECTION_PROBE, extra_param, with_extra_param,
};
use crate::script::Value;
use glam::Vec3;
use region_format::{AssetId, HoverText, Prim};
use uuid::Uuid;

const MAX_TEXT_BYTES: usize = 254;
/// As in OpenSimulator.
const MAX_MENU_CHARACTERS: usize = 9;

pub(super) fn register(library: &mut Library) {
    library.act("llSetText", |me, given| me.edit(|prim| set_text(prim, given)));
    library.act("llSetClickAction", |me, given| {
        me.edit(|it| it.click_action = given.integer(0) as u8)
    });
    library.act("llSetSitText", |me, given| {
        me.edit(|prim| prim.extras.get_or_insert_default().sit_name = menu_text(given));
    });
    library.act("llSetTouchText", |me, given| {
        me.edit(|prim| prim.extras.get_or_insert_default().touch_name = menu_text(given));
    });
    library.act_on_links(["llSetTextureAnim", "llSetLinkTextureAnim"], |me, link, given| {
        // The mode, the face and the frames across and down, then the start, length and rate.
        let mut bytes: Vec<_> = (0..4).map(|index| given.integer(index) as u8).collect();
        bytes.extend((4..7).flat_map(|index| given.float(index).to_le_bytes()));
        bytes.truncate(if given.integer(0) & 1 == 1 { bytes.len() } else { 0 });
        me.edit_links(link, |prim| prim.texture_animation.clone_from(&bytes));
    });
}

fn menu_text(given: Arguments) -> String {
    given.text(0).chars().take(MAX_MENU_CHARACTERS).collect()
}

fn rgba(colour: Vec3, last: f32) -> [u8; 4] {
    colour.extend(last).to_array().map(level)
}

fn from_rgba(bytes: [u8; 4]) -> Vec<Value> {
    let [red, green, blue, last] = bytes.map(|part| f32::from(part) / 255.0);
    list![Vec3::new(red, green, blue), last]
}

pub fn set_text(prim: &mut Prim, given: Arguments) {
    let (text, color) =
        (given.short_text(0, MAX_TEXT_BYTES).into(), rgba(given.vector(1), given.float(2)));
    prim.hover_text = Some(Box::new(HoverText { text, color }));
}

pub fn text(prim: &Prim) -> Vec<Value> {
    let HoverText { text, color } = prim.hover_text.as_deref().cloned().unwrap_or_default();
    [list![text], from_rgba(color)].concat()
}

/// With no data, the prim loses that parameter. One that does not fit is passed over.
pub fn set_extra(prim: &mut Prim, kind: u16, data: Option<Vec<u8>>) {
    if let Some(params) = with_extra_param(&prim.extra_params, kind, data.as_deref()) {
        prim.extra_params = params;
    }
}

/// The float at this offset, or 0.
pub fn float_at(data: &[u8], at: usize) -> f32 {
    data.get(at..).and_then(<[u8]>::first_chunk).map_or(0.0, |bytes| f32::from_le_bytes(*bytes))
}

/// On or off, colour, intensity, radius and fall-off.
pub fn set_light(prim: &mut Prim, given: Arguments) {
    let reach = [given.float(3).clamp(0.1, 20.0), 0.0, given.float(4).clamp(0.01, 2.0)];
    let data = [&rgba(given.vector(1), given.float(2)), reach.map(f32::to_le_bytes).as_flattened()]
        .concat();
    set_extra(prim, LIGHT, (given.integer(0) != 0).then_some(data));
}

pub fn light(prim: &Prim) -> Vec<Value> {
    let data = extra_param(&prim.extra_params, LIGHT).unwrap_or_default();
    let colour = from_rgba(data.first_chunk().copied().unwrap_or([0, 0, 0, u8::MAX]));
    [list![!data.is_empty()], colour, list![float_at(data, 4), float_at(data, 12)]].concat()
}

/// A texture, with no key for off, then the field of view, focus and ambiance.
pub fn set_projector(prim: &mut Prim, given: Arguments) {
    let beam = [
        given.float(1).clamp(0.0, 3.0),
        given.float(2).clamp(-20.0, 20.0),
        given.float(3).clamp(0.0, 1.0),
    ];
    let data = |it: AssetId| [it.0.as_bytes(), beam.map(f32::to_le_bytes).as_flattened()].concat();
    set_extra(prim, PROJECTOR, given.key::<AssetId>(0).non_nil().map(data));
}

pub fn projector(prim: &Prim) -> Vec<Value> {
    let data = extra_param(&prim.extra_params, PROJECTOR).unwrap_or_default();
    let texture = Uuid::from_bytes(data.first_chunk().copied().unwrap_or_default());
    list![texture, float_at(data, 16), float_at(data, 20), float_at(data, 24)]
}

/// On or off, ambiance, near clipping distance and flags.
pub fn set_probe(prim: &mut Prim, given: Arguments) {
    let reach = [given.float(1).clamp(0.0, 100.0), given.float(2).clamp(0.0, 1024.0)];
    let data = [reach.map(f32::to_le_bytes).as_flattened(), &[given.integer(3) as u8]].concat();
    set_extra(prim, REFLECTION_PROBE, (given.integer(0) != 0).then_some(data));
}

/// OpenSimulator gives the flags as a float.
pub fn probe(prim: &Prim) -> Vec<Value> {
    let data = extra_param(&prim.extra_params, REFLECTION_PROBE).unwrap_or_default();
    let flags = f32::from(data.get(8).copied().unwrap_or(0));
    list![!data.is_empty(), float_at(data, 0), float_at(data, 4), flags]
}
