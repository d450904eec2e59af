//! Ground as viewers get it: squares of 16 m, cosine-transformed and packed into `LayerData`.
//!
//! A layer is a header, patches and an end mark, with no padding between them. A patch is:
//!
//! | Bits | Field |
//! |---|---|
//! | 8 | precision less 2 in the high half, the width of a coefficient less 2 in the low |
//! | 32, 16 | a base height (float) and a range in whole metres |
//! | 10 or 32 | X above Y, counted in patches |
//! | the rest | each coefficient: `0` for zero, `10` for zeros to the end, or `11`, sign, size |
//!
//! A height is `base + range * (0.5 + inverse_dct(coefficients) / 2^precision)`.

mod bits;
mod dct;
#[cfg(test)]
mod tests;

use super::DecodeError;
use super::messages::{LayerData, layer_data};
use bits::{BitReader, Bits};
use dct::{CELLS, SIDE, Square};
use region_format::{RegionSize, Terrain};
use std::array;

/// In metres.
pub const PATCH_SIDE: u32 = SIDE as u32;

const LAND: u8 = b'L';
const LARGE_LAND: u8 = b'M';
/// Viewers overwrite this with a stride of their own.
const STRIDE: u32 = 264;
const END_OF_PATCHES: u32 = 97;
/// The layer's type and length, which precede its bits in the message.
const LAYER_OVERHEAD: usize = 3;

/// At this precision no patch can begin with the end mark.
const PRECISION: u32 = 10;
const MAX_WIDTH: u32 = 17;
/// The range only sets the step in which coefficients are counted. Holding it here keeps steep
/// ground within centimetres, where its true range would let a cliff ripple by metres.
const COARSEST_RANGE: f32 = 4.0;
/// Far beyond any ground, and small enough that the range always fits its field.
const MAX_HEIGHT: f32 = 100_000.0;

fn layer_type(size: RegionSize) -> u8 {
    if size == RegionSize::STANDARD { LAND } else { LARGE_LAND }
}

fn coordinate_width(layer_type: u8) -> u32 {
    if layer_type == LAND { 5 } else { 16 }
}

/// One encoded patch of at most 651 bytes. It serves every viewer until its ground changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patch(Bits);

impl Patch {
    /// `x` and `y` count patches from the south-west. Past the edge they give the last patch,
    /// since a viewer throws away the rest of a layer at a patch that is not in the region.
    pub fn encode(terrain: &Terrain, x: u32, y: u32) -> Self {
        let last = terrain.size().metres() / PATCH_SIDE - 1;
        let (x, y) = (x.min(last), y.min(last));
        let Quantized { base, range, coefficients } = Quantized::of(&heights(terrain, x, y));
        let used = coefficients.iter().rposition(|&value| value != 0).map_or(0, |last| last + 1);
        let coefficients = &coefficients[..used];
        let peak = coefficients.iter().fold(0, |peak, value| peak | value.unsigned_abs());
        let width = (u32::BITS - peak.leading_zeros()).max(2);
        let coordinate_width = coordinate_width(layer_type(terrain.size()));

        let mut bits = Bits::default();
        bits.push((PRECISION - 2) << 4 | (width - 2), 8);
        bits.push(base.to_bits(), 32);
        bits.push(range as u32, 16);
        bits.push(x << coordinate_width | y, 2 * coordinate_width);
        for &value in coefficients {
            if value == 0 {
                bits.push(0, 1);
            } else {
                bits.push(0b110 | u32::from(value < 0), 3);
                bits.push(value.unsigned_abs(), width);
            }
        }
        if used < CELLS {
            bits.push(0b10, 2);
        }
        Self(bits)
    }
}

fn heights(terrain: &Terrain, x: u32, y: u32) -> Square {
    let (west, south, side) = (x * PATCH_SIDE, y * PATCH_SIDE, Terrain::TILE_SIDE);
    let tile = &terrain.tiles()[(south / side * terrain.tiles_across() + west / side) as usize];
    array::from_fn(|row| {
        let row = &tile[((south % side + row as u32) * side + west % side) as usize..][..SIDE];
        array::from_fn(
            |i| if row[i].is_nan() { 0.0 } else { row[i].clamp(-MAX_HEIGHT, MAX_HEIGHT) },
        )
    })
}

struct Quantized {
    base: f32,
    range: f32,
    coefficients: [i32; CELLS],
}

impl Quantized {
    fn of(heights: &Square) -> Self {
        let cells = heights.as_flattened();
        if cells.iter().all(|&height| height == cells[0]) {
            return Self { base: cells[0] - 0.5, range: 1.0, coefficients: [0; CELLS] };
        }
        let (low, high) =
            cells.iter().fold((f32::MAX, f32::MIN), |(low, high), &h| (low.min(h), high.max(h)));
        // With the mean in the base, the first coefficient is zero and does not widen the others.
        let mean = low + cells.iter().map(|height| height - low).sum::<f32>() / CELLS as f32;
        let exact = dct::forward(&heights.map(|row| row.map(|height| height - mean)));

        let steps = (1 << PRECISION) as f32;
        let peak = exact.iter().fold(0.0, |peak: f32, value| peak.max(value.abs()));
        let range_that_fits = peak * steps / ((1 << MAX_WIDTH) - 2) as f32;
        let range = (high - low).min(COARSEST_RANGE).max(range_that_fits).ceil();
        let per_metre = steps / range;
        let nearest = |value: f32| (value + 0.5_f32.copysign(value)) as i32;
        let coefficients = exact.map(|value| nearest(value * per_metre));
        Self { base: mean - range / 2.0, range, coefficients }
    }
}

/// Fills one `LayerData` message with patches.
pub struct LayerWriter {
    layer_type: u8,
    bits: Bits,
    max_body: usize,
    is_empty: bool,
}

impl LayerWriter {
    /// For patches of a region of this size, in a message body of at most `max_body` bytes.
    pub fn new(size: RegionSize, max_body: usize) -> Self {
        let layer_type = layer_type(size);
        let mut bits = Bits::default();
        bits.push(STRIDE, 16);
        bits.push(PATCH_SIDE, 8);
        bits.push(layer_type.into(), 8);
        Self { layer_type, bits, max_body: max_body.min(u16::MAX.into()), is_empty: true }
    }

    /// Adds the patch if it fits, and says whether it did. The first patch always fits.
    #[must_use]
    pub fn push(&mut self, patch: &Patch) -> bool {
        let with_end_mark = (self.bits.len() + patch.0.len() + 8).div_ceil(8);
        let fits = self.is_empty || LAYER_OVERHEAD + with_end_mark <= self.max_body;
        if fits {
            self.bits.append(&patch.0);
            self.is_empty = false;
        }
        fits
    }

    pub fn finish(mut self) -> LayerData {
        self.bits.push(END_OF_PATCHES, 8);
        LayerData {
            layer_id: layer_data::LayerID { r#type: self.layer_type },
            layer_data: layer_data::LayerData { data: self.bits.into_bytes() },
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DecodedPatch {
    pub x: u32,
    pub y: u32,
    /// Rows from the south, each from the west.
    pub heights: [[f32; SIDE]; SIDE],
}

/// The ground in a layer, as a viewer reads it. Layers of wind, cloud or water hold none.
pub fn decode(layer: &LayerData) -> Result<Vec<DecodedPatch>, DecodeError> {
    let layer_type = layer.layer_id.r#type;
    let mut patches = Vec::new();
    if !matches!(layer_type, LAND | LARGE_LAND) {
        return Ok(patches);
    }
    let mut bits = BitReader::new(&layer.layer_data.data);
    let (_stride, side, _type) = (bits.read(16)?, bits.read(8)?, bits.read(8)?);
    if side != PATCH_SIDE {
        return Err(DecodeError::Invalid("patch size"));
    }
    let coordinate_width = coordinate_width(layer_type);
    loop {
        let widths = bits.read(8)?;
        if widths == END_OF_PATCHES {
            return Ok(patches);
        }
        let base = f32::from_bits(bits.read(32)?);
        if !base.is_finite() {
            return Err(DecodeError::NotFinite);
        }
        let range = bits.read(16)? as f32;
        let place = bits.read(2 * coordinate_width)?;
        let steps = (1 << ((widths >> 4) + 2)) as f32;
        let relief = dct::inverse(&read_coefficients(&mut bits, (widths & 0xF) + 2)?);
        patches.push(DecodedPatch {
            x: place >> coordinate_width,
            y: place % (1 << coordinate_width),
            heights: relief.map(|row| row.map(|value| base + range * (0.5 + value / steps))),
        });
    }
}

fn read_coefficients(bits: &mut BitReader, width: u32) -> Result<[f32; CELLS], DecodeError> {
    let mut coefficients = [0.0; CELLS];
    for coefficient in &mut coefficients {
        if bits.read(1)? == 0 {
            continue;
        }
        if bits.read(1)? == 0 {
            break;
        }
        let sign = if bits.read(1)? == 1 { -1.0 } else { 1.0 };
        *coefficient = sign * bits.read(width)? as f32;
    }
    Ok(coefficients)
}
