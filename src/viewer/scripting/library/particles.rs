//! Particle systems, in the form in which viewers read them.

use super::faces::{level, texture_named};
use super::outcome::mistake;
use super::rules::Rules;
use super::{Acting, Arguments, Library, Stop};
use uuid::Uuid;

/// The source's block and the particle's, and after those the two that old viewers lack.
const SOURCE_BYTES: usize = 68;
const OLD_BYTES: usize = 86;
const GLOW: usize = 86;
const BLEND: usize = 88;
const PART_FLAGS: usize = 68;
const HAS_GLOW: u32 = 0x1_0000;
const HAS_BLEND: u32 = 0x2_0000;
const USUAL_BLEND: [u8; 2] = [7, 9];
/// In the source's flags: the angles are those of `PSYS_SRC_ANGLE_BEGIN` and `_END`.
const NEW_ANGLES: u8 = 2;
/// There are 27 rules, but a list may repeat them.
const MAX_VALUES: usize = 1024;

/// How a rule's value is stored.
#[derive(Clone, Copy)]
enum Field {
    Flags,
    Byte,
    Level,
    Colour,
    /// In one byte, with five bits of fraction.
    Small,
    Size,
    /// In two bytes, with eight bits of fraction.
    Large,
    Vector,
    Texture,
    Key,
}

/// By the `PSYS_` constant, the field and where it is.
fn field(rule: i32) -> Option<(Field, usize)> {
    use Field::*;
    Some(match rule {
        9 => (Byte, 8),
        19 => (Large, 9),
        10 | 22 => (Small, 13),
        11 | 23 => (Small, 14),
        13 => (Large, 15),
        16 => (Large, 17),
        17 => (Large, 19),
        18 => (Large, 21),
        15 => (Byte, 23),
        21 => (Vector, 24),
        8 => (Vector, 30),
        12 => (Texture, 36),
        20 => (Key, 52),
        0 => (Flags, PART_FLAGS),
        7 => (Large, 72),
        1 => (Colour, 74),
        2 => (Level, 77),
        3 => (Colour, 78),
        4 => (Level, 81),
        5 => (Size, 82),
        6 => (Size, 84),
        26 => (Level, GLOW),
        27 => (Level, GLOW + 1),
        24 => (Byte, BLEND),
        25 => (Byte, BLEND + 1),
        _ => return None,
    })
}

pub(super) fn register(library: &mut Library) {
    library.act_on_links(["llParticleSystem", "llLinkParticleSystem"], |me, link, given| {
        let bytes = if given.list(0).is_empty() { Ok(Vec::new()) } else { encode(me, given) };
        bytes.map(|bytes| me.edit_links(link, |prim| prim.particles.clone_from(&bytes)))
    });
}

fn large(value: f32) -> [u8; 2] {
    ((value * 256.0) as u16).to_le_bytes()
}

fn signed(value: f32) -> [u8; 2] {
    (((value + 256.0) * 128.0) as u16).to_le_bytes()
}

/// White particles of a metre, one at a time and ten a second, that live for ten seconds.
fn usual() -> [u8; BLEND + 2] {
    let mut bytes = [0; BLEND + 2];
    // A checksum of zero stands for no system.
    bytes[0] = 1;
    bytes[23] = 1;
    for (at, value) in [(15, 0.1), (19, 1.0), (21, 1.0), (72, 10.0)] {
        bytes[at..at + 2].copy_from_slice(&large(value));
    }
    bytes[24..36].copy_from_slice([signed(0.0); 6].as_flattened());
    bytes[74..82].fill(u8::MAX);
    bytes[82..86].fill(32);
    bytes[BLEND..].copy_from_slice(&USUAL_BLEND);
    bytes
}

fn encode(me: &Acting, given: Arguments) -> Result<Vec<u8>, Stop> {
    if given.list(0).len() > MAX_VALUES {
        return mistake(format!("its list may have {MAX_VALUES} items"));
    }
    let (mut rules, mut bytes) = (Rules(given.list(0)), usual());
    while let Some(rule) = rules.number()? {
        let Some((field, at)) = field(rule) else {
            // OpenSimulator passes over what it does not know.
            rules.0.split_off_first();
            continue;
        };
        let values = rules.values(
            rule,
            match field {
                Field::Flags | Field::Byte => "i",
                Field::Level | Field::Small | Field::Large => "f",
                Field::Colour | Field::Size | Field::Vector => "v",
                Field::Texture | Field::Key => "s",
            },
        )?;
        let (value, small) = (given.with(&values), |value: f32| (value * 32.0) as u8);
        let stored: Vec<u8> = match field {
            Field::Flags => (value.integer(0) & 0xffff).to_le_bytes().into(),
            Field::Byte => vec![value.integer(0).clamp(0, 255) as u8],
            Field::Level => vec![level(value.float(0))],
            Field::Colour => value.vector(0).to_array().map(level).into(),
            Field::Small => vec![small(value.float(0))],
            Field::Size => value.vector(0).truncate().to_array().map(small).into(),
            Field::Large => large(value.float(0)).into(),
            Field::Vector => value.vector(0).to_array().map(signed).concat(),
            Field::Texture => {
                texture_named(me, value.text(0)).unwrap_or_default().0.into_bytes().into()
            }
            Field::Key => value.key::<Uuid>(0).into_bytes().into(),
        };
        bytes[at..at + stored.len()].copy_from_slice(&stored);
        if matches!(rule, 10 | 11 | 22 | 23) {
            bytes[4] = if rule >= 22 { NEW_ANGLES } else { 0 };
        }
    }
    Ok(framed(bytes))
}

/// The old form unless it has glow or blending. The new one gives each block's length first.
fn framed(mut bytes: [u8; BLEND + 2]) -> Vec<u8> {
    if bytes[GLOW..BLEND] == [0, 0] && bytes[BLEND..] == USUAL_BLEND {
        return bytes[..OLD_BYTES].into();
    }
    bytes[PART_FLAGS + 2] = (HAS_GLOW | HAS_BLEND).to_le_bytes()[2];
    let blocks = [&bytes[..SOURCE_BYTES], &bytes[SOURCE_BYTES..]];
    blocks.iter().flat_map(|block| [&(block.len() as u32).to_le_bytes(), *block].concat()).collect()
}
