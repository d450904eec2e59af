//! The colours of prims and of the ground, from the averages of their textures.

use crate::services::Assets;
use glam::{U8Vec4, Vec3, Vec4};
use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};
use region_format::{AssetId, Prim, RegionSettings};
use std::collections::HashMap;
use uuid::Uuid;

const MAX_KNOWN: usize = 65_536;
/// For one drawing of a region. Later drawings read on from there.
const MAX_READ: usize = 2048;
/// Only a texture's coarsest levels are decoded, and one that has none so small is not.
const MAX_PIXELS: u64 = 256 * 256;
/// What lets more light through is not drawn.
const FAINTEST: f32 = 0.2;

/// Sand, grass, mountain and rock, for the default textures and those that cannot be read.
const GROUND: [Vec3; 4] = [
    Vec3::new(0.66, 0.60, 0.42),
    Vec3::new(0.36, 0.52, 0.25),
    Vec3::new(0.45, 0.45, 0.33),
    Vec3::new(0.62, 0.61, 0.59),
];
const UNREAD: Vec4 = Vec4::new(0.7, 0.68, 0.64, 1.0);
const FOLIAGE: Vec3 = Vec3::new(0.17, 0.36, 0.15);

/// Each texture's average colour and opacity, or `None` if it could not be read.
#[derive(Default)]
pub struct Palette(HashMap<AssetId, Option<Vec4>>);

/// The palette during one drawing.
pub struct Colours<'a> {
    palette: &'a mut Palette,
    assets: &'a dyn Assets,
    read: usize,
}

impl Palette {
    /// What was missing may have been stored since.
    pub fn begin<'a>(&'a mut self, assets: &'a dyn Assets) -> Colours<'a> {
        let is_full = self.0.len() > MAX_KNOWN;
        self.0.retain(|_, average| average.is_some() && !is_full);
        Colours { palette: self, assets, read: 0 }
    }
}

impl Colours<'_> {
    pub fn of_ground(&mut self, settings: &RegionSettings) -> [Vec3; 4] {
        std::array::from_fn(|band| {
            let texture = settings.terrain_textures[band];
            let default =
                RegionSettings::DEFAULT_TERRAIN_TEXTURES.iter().position(|it| *it == texture);
            let average = || self.average(texture).map_or(GROUND[band], in_daylight);
            default.map_or_else(average, |default| GROUND[default])
        })
    }

    /// That of its first face, which is the top of a box. `None` if it is as good as invisible.
    pub fn of_prim(&mut self, prim: &Prim) -> Option<Vec3> {
        if prim.shape.is_foliage() {
            return Some(FOLIAGE);
        }
        let mut entry = &prim.texture_entry[..];
        let texture = of_first_face(&mut entry).map(|id| AssetId(Uuid::from_bytes(id)));
        let inverted_tint = U8Vec4::from(of_first_face(&mut entry).unwrap_or_default());
        let average = texture.and_then(|texture| self.average(texture)).unwrap_or(UNREAD);
        let colour = average * (!inverted_tint).as_vec4() / 255.0;
        (colour.w >= FAINTEST).then(|| colour.truncate())
    }

    fn average(&mut self, texture: AssetId) -> Option<Vec4> {
        if self.read < MAX_READ && !self.palette.0.contains_key(&texture) {
            self.read += 1;
            let asset = self.assets.get(texture).ok().flatten();
            self.palette.0.insert(texture, asset.and_then(|asset| average_of(&asset.data)));
        }
        *self.palette.0.get(&texture)?
    }
}

/// Ground textures are made dark, to be lit by the sun.
fn in_daylight(average: Vec4) -> Vec3 {
    average.truncate().powf(0.65)
}

/// Takes one property off a texture entry: its default, then each set of faces that differs with
/// its value, up to an empty set. A set is seven bits a byte, and the last byte holds face 0.
fn of_first_face<const N: usize>(entry: &mut &[u8]) -> Option<[u8; N]> {
    let take = |entry: &mut &[u8]| entry.split_off(..N)?.try_into().ok();
    let mut value = take(entry)?;
    loop {
        let last = entry.iter().position(|byte| byte & 0x80 == 0);
        match last.and_then(|last| entry.split_off(..=last)) {
            None | Some([0]) => return Some(value),
            Some([.., faces]) if faces & 1 == 1 => value = take(entry)?,
            Some(_) => _ = take(entry)?,
        }
    }
}

/// Each pixel counts as much as it is opaque.
fn average_of(jpeg2000: &[u8]) -> Option<Vec4> {
    let settings = DecodeSettings { target_resolution: Some((8, 8)), ..DecodeSettings::default() };
    let image = Image::new(jpeg2000, &settings).ok()?;
    let pixels = u64::from(image.width()) * u64::from(image.height());
    if !(1..=MAX_PIXELS).contains(&pixels) {
        return None;
    }
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).ok()?;
    let bytes = decoded.data_u8().ok()?;
    let weighted = |pixel: &[u8]| {
        let channels = match *pixel {
            [red, green, blue, alpha, ..] => [red, green, blue, alpha],
            [red, green, blue] => [red, green, blue, u8::MAX],
            [grey, alpha] => [grey, grey, grey, alpha],
            _ => [pixel[0], pixel[0], pixel[0], u8::MAX],
        };
        let colour = U8Vec4::from(channels).as_vec4() / 255.0;
        colour.with_w(1.0) * colour.w
    };
    let sum: Vec4 = bytes.chunks(decoded.components().len().max(1)).map(weighted).sum();
    Some((sum / sum.w.max(f32::EPSILON)).with_w(sum.w / pixels as f32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_face_has_the_default_unless_a_set_names_it() {
        let mut entry: &[u8] = &[10, 0b10, 11, 0, 20, 0x81, 0b1, 21, 0b100, 22, 0, 30, 1];
        let values = [(); 3].map(|()| of_first_face::<1>(&mut entry));
        assert_eq!(values, [Some([10]), Some([21]), None]);
    }
}
