//! Folds a shape's flexible, light and sculpt elements into the wire bytes that they restate.

use crate::AssetId;
use uuid::Uuid;

const FLEXIBLE: u16 = 0x10;
const LIGHT: u16 = 0x20;
pub const SCULPT: u16 = 0x30;
pub const PROJECTOR: u16 = 0x40;
/// A sculpt block under another number.
pub const MESH: u16 = 0x60;
pub const MATERIALS: u16 = 0x80;

#[derive(Default)]
pub struct Features {
    pub flexible: Option<bool>,
    pub softness: u8,
    pub tension: f32,
    pub drag: f32,
    pub gravity: f32,
    pub wind: f32,
    pub force: [f32; 3],
    pub light: Option<bool>,
    pub color: [f32; 3],
    pub intensity: Option<f32>,
    pub radius: f32,
    pub cutoff: f32,
    pub falloff: f32,
    pub sculpted: Option<bool>,
    pub sculpt_asset: AssetId,
    pub sculpt_type: u8,
}

impl Features {
    /// What `wire` says, with every switch stated.
    pub fn of(wire: &[u8]) -> Self {
        let off = Some(false);
        let mut it = Self { flexible: off, light: off, sculpted: off, ..Self::default() };
        it.intensity = Some(1.0);
        for (kind, data) in blocks(wire) {
            let Some((&head, floats)) = data.split_first_chunk::<4>() else { continue };
            let Some(floats) = floats.as_chunks().0.first_chunk() else { continue };
            let floats =
                floats.map(f32::from_le_bytes).map(|x| if x.is_finite() { x } else { 0.0 });
            match (kind, data.split_first_chunk()) {
                (FLEXIBLE, _) => {
                    let [tension, drag, gravity, wind] = head;
                    it.flexible = Some(true);
                    it.softness = tension >> 7 << 1 | drag >> 7;
                    [it.tension, it.drag, it.wind] =
                        [tension & 0x7f, drag & 0x7f, wind].map(|tenths| f32::from(tenths) / 10.0);
                    it.gravity = (f32::from(gravity) - 100.0) / 10.0;
                    it.force = floats;
                }
                (LIGHT, _) => {
                    let [color @ .., intensity] = head.map(|level| f32::from(level) / 255.0);
                    (it.light, it.color, it.intensity) = (Some(true), color, Some(intensity));
                    [it.radius, it.cutoff, it.falloff] = floats;
                }
                (SCULPT | MESH, Some((&id, &[sculpt_type, ..]))) => {
                    (it.sculpted, it.sculpt_type) = (Some(true), sculpt_type);
                    it.sculpt_asset = Uuid::from_bytes(id).into();
                }
                _ => {}
            }
        }
        it
    }

    /// `wire` with a block added or removed where a switch says otherwise, as in OpenSimulator;
    /// and whether all of its blocks were whole. One that is not is left out.
    pub fn merged_with(&self, wire: &[u8]) -> (Vec<u8>, bool) {
        let mut blocks: Vec<_> = blocks(wire).map(|(kind, data)| (kind, data.to_vec())).collect();
        let whole = blocks.len() == wire.first().copied().map_or(0, usize::from);

        for (kind, switch, encode) in [
            (FLEXIBLE, self.flexible, Self::flexible_block as fn(&Self) -> Vec<u8>),
            (LIGHT, self.light, Self::light_block),
            (SCULPT, self.sculpted, Self::sculpt_block),
        ] {
            let is_it = |block: &(u16, _)| block.0 == kind || (block.0, kind) == (MESH, SCULPT);
            match switch {
                Some(true) if !blocks.iter().any(is_it) => blocks.push((kind, encode(self))),
                Some(false) => blocks.retain(|block| !is_it(block)),
                _ => {}
            }
        }

        blocks.truncate(u8::MAX.into());
        let mut merged = vec![blocks.len() as u8];
        for (kind, data) in blocks {
            merged.extend(kind.to_le_bytes());
            merged.extend((data.len() as u32).to_le_bytes());
            merged.extend(data);
        }
        (merged, whole)
    }

    fn flexible_block(&self) -> Vec<u8> {
        let tenths = |value: f32| (value * 10.0).round() as u8;
        let head = [
            (self.softness & 2) << 6 | tenths(self.tension) & 0x7f,
            (self.softness & 1) << 7 | tenths(self.drag) & 0x7f,
            tenths(self.gravity + 10.0),
            tenths(self.wind),
        ];
        [&head, self.force.map(f32::to_le_bytes).as_flattened()].concat()
    }

    fn light_block(&self) -> Vec<u8> {
        let [red, green, blue] = self.color;
        let levels = [red, green, blue, self.intensity.unwrap_or(1.0)];
        let levels = levels.map(|level| (level * 255.0).round() as u8);
        let reach = [self.radius, self.cutoff, self.falloff].map(f32::to_le_bytes);
        [&levels, reach.as_flattened()].concat()
    }

    fn sculpt_block(&self) -> Vec<u8> {
        [&self.sculpt_asset.0.as_bytes()[..], &[self.sculpt_type]].concat()
    }
}

/// The kind and data of each whole block.
pub fn blocks(wire: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let (&count, mut rest) = wire.split_first().unwrap_or((&0, &[]));
    (0..count).map_while(move |_| take_block(&mut rest))
}

fn take_block<'a>(bytes: &mut &'a [u8]) -> Option<(u16, &'a [u8])> {
    let (kind, rest) = bytes.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (data, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    Some((u16::from_le_bytes(*kind), data))
}
