//! What a prim shows besides its faces: floating text, texture animation, light, and its menu.

use super::faces::level;
use super::outcome::list;
use super::{Arguments, Library};
use crate::protocol::object_update::{LIGHT, extra_param, with_extra_param};
use crate::script::Value;
use glam::Vec3;
use region_format::{HoverText, Prim};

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
    let colour = from_rgba(data.first_chunk().copied().unwrap_or_default());
    [list![!data.is_empty()], colour, list![float_at(data, 4), float_at(data, 12)]].concat()
}
