//! Packed texture entries: for each property, a default and then the faces that differ from it.

use super::field::Field;
use region_format::{AssetId, Prim};

/// An avatar's entry has this many, and a prim's at most as many.
pub const FACES: usize = 45;
/// The slots that an avatar's entry had before bakes on mesh.
pub const CLASSIC_SLOTS: usize = 29;
/// What viewers put in an avatar's slot that has no bake.
pub const UNBAKED: AssetId = AssetId::from_u128(0xc228d1cf_4b5d_4ba8_84f4_899a0796aa97);

/// An avatar's entry, from the textures of its first slots.
pub fn of_avatar(textures: impl IntoIterator<Item = uuid::Uuid>) -> Vec<u8> {
    let mut entry = TextureEntry::plain(UNBAKED);
    for (id, slot) in textures.into_iter().zip(0..FACES as u8) {
        entry.set(Property::Texture, Some(slot), id.as_bytes());
    }
    entry.to_bytes()
}

/// `None` if the entry is cut short or names more faces than a mask can hold.
pub fn textures(mut entry: &[u8]) -> Option<[AssetId; FACES]> {
    let mut faces = [AssetId::take(&mut entry).ok()?; FACES];
    loop {
        let mask = face_mask(&mut entry)?;
        if mask == 0 {
            return Some(faces);
        }
        let texture = AssetId::take(&mut entry).ok()?;
        for (_, face) in (0..).zip(&mut faces).filter(|(bit, _)| mask >> bit & 1 == 1) {
            *face = texture;
        }
    }
}

/// The bytes in a value of each property, in their order.
const WIDTHS: [usize; 11] = [16, 4, 4, 4, 2, 2, 2, 1, 1, 1, 16];

/// Those that the server sets, by their place in the entry.
#[derive(Clone, Copy)]
pub enum Property {
    Texture = 0,
    InvertedColour = 1,
    RepeatsU = 2,
    RepeatsV = 3,
    OffsetU = 4,
    OffsetV = 5,
    Rotation = 6,
    /// Bumpiness, full brightness and shine.
    Surface = 7,
    /// Whether it has media, and how the texture is mapped.
    Mapping = 8,
    Glow = 9,
    Material = 10,
}

/// As wide as the widest, and padded with zeros.
type Value = [u8; 16];

#[derive(Default)]
struct Values {
    default: Value,
    /// Each with the mask of its faces.
    others: Vec<(u64, Value)>,
}

#[derive(Default)]
pub struct TextureEntry([Values; WIDTHS.len()]);

impl TextureEntry {
    pub fn plain(texture: AssetId) -> Self {
        Self::read(&Prim::plain_texture_entry(texture)).unwrap_or_default()
    }

    /// `None` if it is damaged. Old entries end before the glow or the materials.
    pub fn read(mut bytes: &[u8]) -> Option<Self> {
        let mut entry = Self::default();
        for (index, (values, width)) in entry.0.iter_mut().zip(WIDTHS).enumerate() {
            if bytes.is_empty() && index > Property::Surface as usize {
                break;
            }
            values.default = padded(bytes.split_off(..width)?);
            while !bytes.is_empty() {
                match face_mask(&mut bytes)? {
                    0 => break,
                    mask => values.others.push((mask, padded(bytes.split_off(..width)?))),
                }
            }
        }
        Some(entry)
    }

    /// On one face, which is below [`FACES`], or on all.
    pub fn set(&mut self, property: Property, face: Option<u8>, value: &[u8]) {
        let (values, value) = (&mut self.0[property as usize], padded(value));
        let Some(bit) = face.map(|face| 1u64 << face) else {
            *values = Values { default: value, others: Vec::new() };
            return;
        };
        values.others.iter_mut().for_each(|(mask, _)| *mask &= !bit);
        match values.others.iter_mut().find(|(_, other)| *other == value) {
            Some((mask, _)) => *mask |= bit,
            None if value != values.default => values.others.push((bit, value)),
            None => {}
        }
        values.others.retain(|(mask, _)| *mask != 0);
    }

    /// On one face, which is below [`FACES`]. The property's bytes are followed by zeros.
    pub fn get(&self, property: Property, face: u8) -> [u8; 16] {
        let Values { default, others } = &self.0[property as usize];
        others.iter().rfind(|(mask, _)| mask >> face & 1 == 1).map_or(*default, |(_, own)| *own)
    }

    /// Changes the property's bytes on one face, or on each.
    pub fn change(&mut self, property: Property, face: Option<u8>, change: impl Fn(&mut [u8])) {
        let width = WIDTHS[property as usize];
        if let Some(face) = face {
            let mut value = self.get(property, face);
            change(&mut value[..width]);
            return self.set(property, Some(face), &value);
        }
        let Values { default, others } = &mut self.0[property as usize];
        change(&mut default[..width]);
        others.iter_mut().for_each(|(_, value)| change(&mut value[..width]));
        others.retain(|(_, value)| value != default);
    }

    pub fn differs_in(&self, other: &Self, property: Property) -> bool {
        (0..FACES as u8).any(|face| self.get(property, face) != other.get(property, face))
    }

    pub fn materials(&self) -> impl Iterator<Item = AssetId> {
        let Values { default, others } = &self.0[Property::Material as usize];
        let all = others.iter().map(|(_, id)| id).chain([default]);
        all.filter_map(|id| AssetId(uuid::Uuid::from_bytes(*id)).non_nil())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for (values, width) in self.0.iter().zip(WIDTHS) {
            out.extend(&values.default[..width]);
            for (mask, value) in &values.others {
                for group in (0..=mask.ilog2() / 7).rev() {
                    out.push((mask >> (7 * group)) as u8 & 0x7f | u8::from(group > 0) << 7);
                }
                out.extend(&value[..width]);
            }
            out.push(0);
        }
        // Viewers supply the last list's end themselves.
        out.pop();
        out
    }
}

fn padded(bytes: &[u8]) -> Value {
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
}

/// Seven bits to a byte, highest first; the top bit says that more follow.
fn face_mask(entry: &mut &[u8]) -> Option<u64> {
    let mut mask = 0u64;
    loop {
        let byte = *entry.split_off_first()?;
        mask = mask.checked_mul(128)? | u64::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(mask);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faces_up_to_the_last_bake_are_read_and_a_cut_entry_is_not() {
        let faces_8_and_44 = [0x84, 0x80, 0x80, 0x80, 0x80, 0x82, 0x00];
        let entry = [&[1; 16][..], &faces_8_and_44, &[2; 16], &[0]].concat();
        let mut expected = [AssetId(uuid::Uuid::from_bytes([1; 16])); FACES];
        let bake = AssetId(uuid::Uuid::from_bytes([2; 16]));
        (expected[8], expected[44]) = (bake, bake);
        assert_eq!(textures(&entry), Some(expected));
        assert!((0..entry.len()).all(|end| textures(&entry[..end]).is_none()));
        assert_eq!(textures(&[0xff; 64]), None);
    }
}
