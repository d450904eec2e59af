//! Folds a shape's flexible, light and sculpt elements into the wire bytes that they restate.

use crate::AssetId;

const FLEXIBLE: u16 = 0x10;
const LIGHT: u16 = 0x20;
const SCULPT: u16 = 0x30;
/// A sculpt block under another number.
const MESH: u16 = 0x60;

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
    /// `wire` with a block added or removed where a switch says otherwise, as in OpenSimulator;
    /// and whether all of its blocks were whole. One that is not is left out.
    pub fn merged_with(&self, wire: &[u8]) -> (Vec<u8>, bool) {
        let (&count, mut rest) = wire.split_first().unwrap_or((&0, &[]));
        let mut blocks: Vec<_> = (0..count).map_while(|_| take_block(&mut rest)).collect();
        let whole = blocks.len() == usize::from(count);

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

fn take_block(bytes: &mut &[u8]) -> Option<(u16, Vec<u8>)> {
    let (kind, rest) = bytes.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (data, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    Some((u16::from_le_bytes(*kind), data.to_vec()))
}
