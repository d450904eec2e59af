//! Terragen's `.ter`: tagged chunks, then 16-bit heights about a base, from the south-west.

use super::TerrainError;

const MARK: &[u8] = b"TERRAGENTERRAIN ";
const STEPS: f32 = 65_536.0;

pub fn read(file: &[u8], side: u32) -> Result<Vec<f32>, TerrainError> {
    let unmarked = || TerrainError::Damaged("it does not begin with TERRAGENTERRAIN".into());
    let mut rest = file.strip_prefix(MARK).ok_or_else(unmarked)?;
    let (mut width, mut height) = (256, 256);
    let (scale, base) = loop {
        let (&[tag @ .., a, b, c, d], after) =
            rest.split_first_chunk::<8>().ok_or(TerrainError::Truncated)?;
        let number = u32::from(u16::from_le_bytes([a, b]));
        rest = after;
        match &tag {
            b"SIZE" => (width, height) = (number + 1, number + 1),
            b"XPTS" => width = number,
            b"YPTS" => height = number,
            // As in OpenSimulator, a unit is a metre whatever the file's scale.
            b"SCAL" => rest = rest.get(8..).ok_or(TerrainError::Truncated)?,
            b"ALTW" => break ([a, b], [c, d]),
            _ => {}
        }
    };
    // Terragen itself has a point on each of the far edges too.
    if width != height || ![side, side + 1].contains(&width) {
        return Err(TerrainError::Size { width, height, side });
    }
    let signed = |bytes| f32::from(i16::from_le_bytes(bytes));
    let points = rest.as_chunks().0.get(..(width * height) as usize);
    let rows = points.ok_or(TerrainError::Truncated)?.chunks(width as usize).take(side as usize);
    let points = rows.flat_map(|row| &row[..side as usize]);
    Ok(points.map(|&point| signed(base) + signed(point) * signed(scale) / STEPS).collect())
}

pub fn write(heights: &[f32], side: u32, low: f32, high: f32) -> Vec<u8> {
    let base = ((low + high) / 2.0).round();
    let scale = (2.0 * (high - base).max(base - low)).ceil() + 1.0;
    let mut file = MARK.to_vec();
    for (tag, number) in [(b"SIZE", side - 1), (b"XPTS", side), (b"YPTS", side)] {
        file.extend([*tag, number.to_le_bytes()].as_flattened());
    }
    let metre = 1f32.to_le_bytes();
    file.extend([*b"SCAL", metre, metre, metre, *b"ALTW"].as_flattened());
    let points = heights.iter().map(|height| ((height - base) * STEPS / scale).round());
    let numbers = [scale, base].into_iter().chain(points);
    file.extend(numbers.flat_map(|number| (number as i16).to_le_bytes()));
    file.extend(b"EOF ");
    file
}
