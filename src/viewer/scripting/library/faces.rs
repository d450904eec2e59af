//! The colours and textures of a prim's faces.

use super::shapes::side_count;
use super::{Library, Reading};
use crate::protocol::texture_entry::{FACES, Property, TextureEntry};
use crate::viewer::scripting::context::Host;
use glam::Vec3;
use region_format::{AssetId, AssetType, Prim};
use std::f32::consts::TAU;
use uuid::Uuid;

pub const ALL_SIDES: i32 = -1;
const OFFSET_STEPS: f32 = 32_767.0;
const TURN_STEPS: f32 = 32_768.0;

pub(super) fn register(library: &mut Library) {
    library.act_on_links(["llSetColor", "llSetLinkColor"], |me, link, given| {
        me.edit_links(link, |prim| paint(prim, given.integer(1), |it| it.colour(given.vector(0))));
    });
    library.act_on_links(["llSetAlpha", "llSetLinkAlpha"], |me, link, given| {
        me.edit_links(link, |prim| paint(prim, given.integer(1), |it| it.alpha(given.float(0))));
    });
    library.act_on_links(["llSetTexture", "llSetLinkTexture"], |me, link, given| {
        let texture = texture_named(me, given.text(0));
        me.edit_links(link, |prim| paint(prim, given.integer(1), |it| it.texture(texture)));
    });
    library.act("llScaleTexture", |me, given| {
        me.edit(|prim| {
            paint(prim, given.integer(2), |it| it.repeats(given.float(0), given.float(1)))
        });
    });
    library.act("llOffsetTexture", |me, given| {
        me.edit(|prim| {
            paint(prim, given.integer(2), |it| it.offset(given.float(0), given.float(1)))
        });
    });
    library.act("llRotateTexture", |me, given| {
        me.edit(|prim| paint(prim, given.integer(1), |it| it.rotation(given.float(0))));
    });
    library.read("llGetNumberOfSides", |me, _| i32::from(side_count(me.prim())));
    library.read("llGetLinkNumberOfSides", |me, given| {
        i32::from(me.linked_prim(given.integer(0)).map_or(0, side_count))
    });
    library.read("llGetColor", |me, given| mean_colour(me.prim(), given.integer(0)));
    library.read("osGetLinkColor", |me, given| {
        me.linked_prim(given.integer(0)).map_or(Vec3::ZERO, |it| mean_colour(it, given.integer(1)))
    });
    library.read("llGetAlpha", |me, given| {
        each(me.prim(), given.integer(0), Face::alpha).iter().fold(0.0f32, |sum, alpha| sum + alpha)
    });
    library.read("llGetTexture", |me, given| {
        name_of(me.prim(), first(me, given.integer(0), Face::texture))
    });
    library.read("llGetTextureScale", |me, given| {
        each_or_hidden(me.prim(), given.integer(0).max(0), Face::repeats).pop().unwrap_or_default()
    });
    library.read("llGetTextureOffset", |me, given| first(me, given.integer(0), Face::offset));
    library.read("llGetTextureRot", |me, given| first(me, given.integer(0), Face::rotation));
}

fn mean_colour(prim: &Prim, face: i32) -> Vec3 {
    let colours = each(prim, face, Face::colour);
    colours.iter().sum::<Vec3>() / colours.len().max(1) as f32
}

pub fn texture_named(host: &Host, name: &str) -> Option<AssetId> {
    host.asset(name, AssetType::TEXTURE).and_then(AssetId::non_nil)
}

/// That of the item in the prim that has this asset, or else its key.
pub fn name_of(prim: &Prim, asset: AssetId) -> String {
    let item = prim.inventory.iter().find(|item| item.asset == asset);
    item.map_or_else(|| asset.to_string(), |item| item.name.clone())
}

/// From 0 to 1, as a byte. It is rounded down as in OpenSimulator, but what was read and printed
/// gives the same byte again.
pub fn level(share: f32) -> u8 {
    (share * 255.0 + 1e-3) as u8
}

fn entry_of(prim: &Prim) -> TextureEntry {
    TextureEntry::read(&prim.texture_entry).unwrap_or_else(|| TextureEntry::plain(Prim::PLYWOOD))
}

/// Changes one face, or all.
pub struct Brush(TextureEntry, Option<u8>);

/// A face that the prim does not have is passed over.
pub fn paint(prim: &mut Prim, face: i32, strokes: impl FnOnce(&mut Brush)) {
    let one = u8::try_from(face).ok().filter(|&face| face < side_count(prim));
    if one.is_some() || face == ALL_SIDES {
        let mut brush = Brush(entry_of(prim), one);
        strokes(&mut brush);
        prim.texture_entry = brush.0.to_bytes();
    }
}

impl Brush {
    fn put(&mut self, property: Property, at: usize, bytes: &[u8]) {
        self.0.change(property, self.1, |value| value[at..][..bytes.len()].copy_from_slice(bytes));
    }

    /// Of a property of one byte, the bits in `mask`.
    pub fn bits(&mut self, property: Property, mask: u8, bits: i32) {
        self.0.change(property, self.1, |value| value[0] = value[0] & !mask | bits as u8 & mask);
    }

    pub fn colour(&mut self, colour: Vec3) {
        self.put(Property::InvertedColour, 0, &colour.to_array().map(|part| !level(part)));
    }

    pub fn alpha(&mut self, alpha: f32) {
        self.put(Property::InvertedColour, 3, &[!level(alpha)]);
    }

    pub fn texture(&mut self, texture: Option<AssetId>) {
        texture.into_iter().for_each(|id| self.put(Property::Texture, 0, id.0.as_bytes()));
    }

    pub fn material(&mut self, material: AssetId) {
        self.put(Property::Material, 0, material.0.as_bytes());
    }

    pub fn repeats(&mut self, u: f32, v: f32) {
        self.put(Property::RepeatsU, 0, &u.to_le_bytes());
        self.put(Property::RepeatsV, 0, &v.to_le_bytes());
    }

    pub fn offset(&mut self, u: f32, v: f32) {
        for (property, offset) in [(Property::OffsetU, u), (Property::OffsetV, v)] {
            self.put(
                property,
                0,
                &((offset.clamp(-1.0, 1.0) * OFFSET_STEPS).round() as i16).to_le_bytes(),
            );
        }
    }

    pub fn rotation(&mut self, radians: f32) {
        self.put(
            Property::Rotation,
            0,
            &((radians % TAU / TAU * TURN_STEPS).round() as i16).to_le_bytes(),
        );
    }
}

pub struct Face(TextureEntry, u8);

/// One face, each face or, for one that the prim does not have, none.
pub fn numbers(prim: &Prim, face: i32) -> impl Iterator<Item = u8> {
    (0..side_count(prim)).filter(move |&it| face == ALL_SIDES || face == i32::from(it))
}

pub fn each<T>(prim: &Prim, face: i32, read: impl Fn(&Face) -> T) -> Vec<T> {
    let mut cursor = Face(entry_of(prim), 0);
    let read_one = |face| {
        cursor.1 = face;
        read(&cursor)
    };
    numbers(prim, face).map(read_one).collect()
}

/// Like [`each`], but also reads a face that the prim's shape does not show.
pub fn each_or_hidden<T>(prim: &Prim, face: i32, read: impl Fn(&Face) -> T) -> Vec<T> {
    match u8::try_from(face) {
        Ok(face) if usize::from(face) < FACES => vec![read(&Face(entry_of(prim), face))],
        _ => each(prim, face, read),
    }
}

fn first<T: Default>(me: &Reading, face: i32, read: fn(&Face) -> T) -> T {
    each(me.prim(), face, read).into_iter().next().unwrap_or_default()
}

impl Face {
    pub fn bytes<const N: usize>(&self, property: Property) -> [u8; N] {
        let value = self.0.get(property, self.1);
        std::array::from_fn(|at| value[at])
    }

    pub fn colour(&self) -> Vec3 {
        Vec3::from_array(
            self.bytes(Property::InvertedColour).map(|part: u8| f32::from(!part) / 255.0),
        )
    }

    pub fn alpha(&self) -> f32 {
        f32::from(!self.bytes::<4>(Property::InvertedColour)[3]) / 255.0
    }

    pub fn texture(&self) -> AssetId {
        Uuid::from_bytes(self.bytes(Property::Texture)).into()
    }

    pub fn material(&self) -> AssetId {
        Uuid::from_bytes(self.bytes(Property::Material)).into()
    }

    pub fn repeats(&self) -> Vec3 {
        let [u, v] =
            [Property::RepeatsU, Property::RepeatsV].map(|it| f32::from_le_bytes(self.bytes(it)));
        Vec3::new(u, v, 0.0)
    }

    pub fn offset(&self) -> Vec3 {
        let [u, v] =
            [Property::OffsetU, Property::OffsetV].map(|it| i16::from_le_bytes(self.bytes(it)));
        Vec3::new(u.into(), v.into(), 0.0) / OFFSET_STEPS
    }

    pub fn rotation(&self) -> f32 {
        f32::from(i16::from_le_bytes(self.bytes(Property::Rotation))) / TURN_STEPS * TAU
    }
}
