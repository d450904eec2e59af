//! The sounds of collisions.
//!
//! Each file is a quarter of a second of Ogg Vorbis, mono at 44.1 kHz as viewers require: three
//! sine waves at 1, 1/2 and 1/3 strength that die away together.

use region_format::AssetId;

/// Stands for the terrain among the prims' materials, which come before it.
pub const GROUND_MATERIAL: u8 = 7;
const GLASS: u8 = 2;
const FLESH: u8 = 4;
const RUBBER: u8 = 6;

/// 90, 140 and 230 Hz.
const THUD: &[u8] = include_bytes!("thud.ogg");
/// 310, 520 and 870 Hz.
const KNOCK: &[u8] = include_bytes!("knock.ogg");
/// 1,250, 2,110 and 3,400 Hz.
const CLINK: &[u8] = include_bytes!("clink.ogg");

/// OpenSimulator's ids, which its grids serve and Firestorm knows for collision sounds. Two digits
/// name the materials, the lower first; the ground sounds the same under all of them.
pub fn collision_sound(one: u8, other: u8) -> AssetId {
    let (first, second) =
        if other == GROUND_MATERIAL { (other, 0) } else { (one.min(other), one.max(other)) };
    let digits = u128::from(first) << 32 | u128::from(second) << 20;
    AssetId::from_u128(0xbe7295c0_a158_11e1_b3dd_0800200c9a66 | digits)
}

/// Every id that [`collision_sound`] gives, with its sound.
pub(super) fn all() -> impl Iterator<Item = (AssetId, &'static [u8])> {
    let pairs = (0..GROUND_MATERIAL).flat_map(|high| (0..=high).map(move |low| (low, high)));
    pairs.chain([(0, GROUND_MATERIAL)]).map(|(low, high)| {
        let sound = match (low, high) {
            (FLESH, _) | (_, FLESH | RUBBER | GROUND_MATERIAL) => THUD,
            (_, 1..=GLASS) => CLINK,
            _ => KNOCK,
        };
        (collision_sound(low, high), sound)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_materials_has_a_sound_that_viewers_can_play() {
        assert_eq!(collision_sound(3, 1).to_string(), "be7295c0-a158-11e1-b3dd-0801203c9a66");
        for one in 0..GROUND_MATERIAL {
            for other in 0..=GROUND_MATERIAL {
                let sound = super::super::asset(collision_sound(one, other)).unwrap().unwrap();
                // The first Vorbis header: its version, one channel, and the rate.
                assert_eq!(sound.data[28..44], *b"\x01vorbis\0\0\0\0\x01\x44\xac\0\0");
            }
        }
    }
}
