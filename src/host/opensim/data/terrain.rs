//! The four layouts in which OpenSimulator has stored a region's heights.

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use region_format::RegionSize;
use std::io::Read;

// Any other revision, often a time, is of the first layout.
const FLOATS: i64 = 22;
const GZIPPED_FLOATS: i64 = 23;
const SCALED_SHORTS: i64 = 27;

const FIRST_SIDE: usize = 256;
/// Early varregions could be twice as wide as today's.
const MAX_SIDE: u32 = 2 * RegionSize::MAX.metres();

/// The length of a row, and the heights row by row from the south-west.
pub fn decode(revision: i64, blob: &[u8]) -> Result<(usize, Vec<f32>)> {
    match revision {
        FLOATS => floats(blob),
        // OpenSimulator leaves the stream without its end, so no more is read than is needed.
        GZIPPED_FLOATS => floats(GzDecoder::new(blob)),
        SCALED_SHORTS => {
            let mut rest = blob;
            let (_format, (width, count)) = (word(&mut rest)?, extent(&mut rest)?);
            let factor = word(&mut rest)? as f32;
            Ok((width, values(rest, count, |it| f32::from(i16::from_le_bytes(it)) / factor)?))
        }
        _ => {
            let count = FIRST_SIDE * FIRST_SIDE;
            let by_column = values(blob, count, |it| f64::from_le_bytes(it) as f32)?;
            let height = |at| by_column[at % FIRST_SIDE * FIRST_SIDE + at / FIRST_SIDE];
            Ok((FIRST_SIDE, (0..count).map(height).collect()))
        }
    }
}

fn floats(mut from: impl Read) -> Result<(usize, Vec<f32>)> {
    let (width, count) = extent(&mut from)?;
    Ok((width, values(from, count, f32::from_le_bytes)?))
}

fn word(from: &mut impl Read) -> Result<u32> {
    let mut bytes = [0; 4];
    from.read_exact(&mut bytes).context("the terrain is damaged")?;
    Ok(u32::from_le_bytes(bytes))
}

/// The width, and the number of heights.
fn extent(from: &mut impl Read) -> Result<(usize, usize)> {
    let (width, depth) = (word(from)?, word(from)?);
    let is_possible = [width, depth].iter().all(|side| (1..=MAX_SIDE).contains(side));
    ensure!(is_possible, "the terrain claims to be {width} m by {depth} m");
    Ok((width as usize, (width * depth) as usize))
}

fn values<const N: usize>(
    from: impl Read,
    count: usize,
    height: impl Fn([u8; N]) -> f32,
) -> Result<Vec<f32>> {
    let mut bytes = Vec::new();
    from.take((count * N) as u64).read_to_end(&mut bytes).context("the terrain is damaged")?;
    ensure!(bytes.len() == count * N, "the terrain is cut short");
    Ok(bytes.as_chunks().0.iter().copied().map(height).collect())
}
