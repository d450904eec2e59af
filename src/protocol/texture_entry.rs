//! Reads which texture each face of a packed texture entry has.

use super::field::Field;
use region_format::AssetId;

/// An avatar's entry has this many, and a prim's at most as many.
pub const FACES: usize = 45;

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
