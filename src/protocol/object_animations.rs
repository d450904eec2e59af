//! The animations that a prim plays, as it stores them and as viewers are told.
//!
//! OpenSimulator's form is a count, then an asset, a length and a name for each. After that, where
//! it does not look, come the last sequence number and that of each.

use super::field::take;
use super::messages::{ObjectAnimation, object_animation};
use region_format::{AssetId, Prim};

/// Their message fits in one packet.
pub const MAX_PLAYING: usize = 50;
const MAX_NAME_BYTES: usize = 63;

#[derive(PartialEq)]
pub struct Playing {
    pub asset: AssetId,
    pub name: String,
    /// A viewer begins an animation again when this changes.
    sequence: u16,
}

#[derive(PartialEq)]
pub struct Playlist {
    pub playing: Vec<Playing>,
    last_sequence: u16,
}

fn stored(prim: &Prim) -> &[u8] {
    prim.extras.as_ref().map_or(&[], |extras| &extras.animations)
}

/// Whether it plays any or once did, in which case a viewer may still show them.
pub fn has_played(prim: &Prim) -> bool {
    !stored(prim).is_empty()
}

impl Playlist {
    /// Those before any damage.
    pub fn of(prim: &Prim) -> Self {
        let rest = &mut stored(prim);
        let count = take::<u16>(rest).unwrap_or(0);
        let next = || {
            let (asset, length) = (take(rest).ok()?, take::<u8>(rest).ok()?);
            let name = String::from_utf8_lossy(rest.split_off(..usize::from(length))?).into_owned();
            Some(Playing { asset, name, sequence: 0 })
        };
        let mut playing: Vec<_> =
            std::iter::from_fn(next).take(MAX_PLAYING.min(count.into())).collect();
        let last_sequence = take(rest).unwrap_or(0);
        playing.iter_mut().for_each(|it| it.sequence = take(rest).unwrap_or(0));
        Self { playing, last_sequence }
    }

    /// Whether it is playing now. One that was already goes on undisturbed.
    pub fn start(&mut self, asset: AssetId, name: &str) -> bool {
        let is_playing = self.playing.iter().any(|it| it.asset == asset);
        if is_playing || self.playing.len() >= MAX_PLAYING {
            return is_playing;
        }
        self.last_sequence = self.last_sequence.wrapping_add(1);
        self.playing.push(Playing { asset, name: name.into(), sequence: self.last_sequence });
        true
    }

    pub fn put_in(&self, prim: &mut Prim) {
        let mut bytes = Vec::from((self.playing.len() as u16).to_le_bytes());
        for Playing { asset, name, .. } in &self.playing {
            let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
            bytes.extend([&asset.0.as_bytes()[..], &[name.len() as u8], name.as_bytes()].concat());
        }
        bytes.extend(self.last_sequence.to_le_bytes());
        bytes.extend(self.playing.iter().flat_map(|it| it.sequence.to_le_bytes()));
        prim.extras.get_or_insert_default().animations = bytes;
    }
}

pub fn message(prim: &Prim) -> ObjectAnimation {
    let block = |it: Playing| object_animation::AnimationList {
        anim_id: it.asset,
        anim_sequence_id: i32::from(it.sequence) + 1,
    };
    ObjectAnimation {
        sender: object_animation::Sender { id: prim.id },
        animation_list: Playlist::of(prim).playing.into_iter().map(block).collect(),
    }
}
