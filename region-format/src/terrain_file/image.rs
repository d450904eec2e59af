//! Heights as the brightness of a PNG picture, row by row from the north-west.

use super::TerrainError;
use png::{BitDepth, ColorType, DecodingError, Transformations};
use std::io::{Cursor, ErrorKind};

/// The height of white in metres, as OpenSimulator loads it. Black is 0.
pub const WHITE: f32 = 128.0;

impl From<DecodingError> for TerrainError {
    fn from(cause: DecodingError) -> Self {
        match cause {
            DecodingError::IoError(io) if io.kind() == ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::Damaged(cause.to_string()),
        }
    }
}

pub fn read(file: &[u8], side: u32) -> Result<Vec<f32>, TerrainError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND);
    let (width, height) = decoder.read_header_info()?.size();
    if (width, height) != (side, side) {
        return Err(TerrainError::Size { width, height, side });
    }
    let mut reader = decoder.read_info()?;
    // The png crate panics on such a palette.
    if reader.info().palette.as_ref().is_some_and(|palette| palette.len() % 3 != 0) {
        return Err(TerrainError::Damaged("its palette ends within a colour".into()));
    }
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut pixels)?;
    reader.finish()?;

    let sample_bytes = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let samples = frame.color_type.samples();
    let colours = if samples < 3 { 1 } else { 3 };
    let height = |pixel: &[u8]| {
        // An 8-bit sample is repeated, which scales it to 16 bits.
        let level = |sample: &[u8]| u16::from_be_bytes([sample[0], sample[sample_bytes - 1]]);
        let levels = pixel.chunks(sample_bytes).take(colours).map(level);
        let ends = [levels.clone().min(), levels.max()].map(|end| f32::from(end.unwrap_or(0)));
        (ends[0] + ends[1]) / 2.0 / f32::from(u16::MAX) * WHITE
    };
    Ok(pixels.chunks_exact(samples * sample_bytes).map(height).collect())
}

pub fn write(heights: &[f32], side: u32) -> Result<Vec<u8>, TerrainError> {
    let level = |height: &f32| (height / WHITE * f32::from(u16::MAX)).round() as u16;
    let pixels: Vec<_> = heights.iter().map(level).flat_map(u16::to_be_bytes).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(ColorType::Grayscale);
    encoder.set_depth(BitDepth::Sixteen);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&pixels)?;
        writer.finish()
    });
    written.map_err(|cause| TerrainError::Damaged(cause.to_string()))?;
    Ok(file)
}
