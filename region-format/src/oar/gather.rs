//! Finds the assets that objects, land and other assets refer to.

use crate::xml::{self, extra_params};
use crate::{Asset, AssetId, AssetType, Object, Parcel, Prim, RegionSettings, UnknownElement};
use std::collections::{HashMap, VecDeque};
use uuid::Uuid;

/// Stands for silence in a prim's collision sound.
const NO_SOUND: AssetId = AssetId::from_u128(u128::MAX);
/// A notecard hides the asset of an item that is not free by an exclusive or with this.
pub const NOTECARD_SHADOW: u128 = 0x3c115e51_04f4_523c_9fa6_98aff1034730;
/// The bytes of each field of a texture entry. The two of 16 are the texture and the material.
const FACE_FIELDS: [usize; 11] = [16, 4, 4, 4, 2, 2, 2, 1, 1, 1, 16];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    /// An id in a script or other text, which may as well be a person's.
    Possible,
    Certain,
}

/// Each id is handed out once, so cycles end, and a queue takes the place of recursion.
#[derive(Default)]
pub struct Gatherer {
    seen: HashMap<AssetId, Reference>,
    waiting: VecDeque<AssetId>,
}

impl Gatherer {
    pub fn next(&mut self) -> Option<AssetId> {
        self.waiting.pop_front()
    }

    pub fn found(&self) -> usize {
        self.seen.len()
    }

    pub fn is_certain(&self, id: AssetId) -> bool {
        self.seen.get(&id) == Some(&Reference::Certain)
    }

    pub fn add(&mut self, id: AssetId, reference: Reference) {
        if !id.is_nil() && id != NO_SOUND {
            let known = self.seen.entry(id).or_insert_with(|| {
                self.waiting.push_back(id);
                reference
            });
            *known = reference.max(*known);
        }
    }

    pub fn land(&mut self, settings: &RegionSettings, parcels: &[Parcel]) {
        for id in settings.terrain_textures.into_iter().chain(settings.terrain_materials) {
            self.add(id, Reference::Certain);
        }
        self.text(settings.environment.as_bytes(), Reference::Possible);
        for parcel in parcels {
            self.add(parcel.snapshot, Reference::Certain);
            self.add(parcel.media.texture, Reference::Possible);
            self.text(parcel.environment.as_bytes(), Reference::Possible);
        }
    }

    pub fn object(&mut self, object: &Object) {
        object.prims().iter().for_each(|prim| self.prim(prim));
        self.unknown(&object.unknown);
    }

    pub fn asset(&mut self, asset: &Asset) {
        let text = || String::from_utf8_lossy(&asset.data);
        match asset.kind {
            AssetType::OBJECT => match xml::read_asset(&asset.data) {
                Ok(objects) => objects.iter().for_each(|object| self.object(object)),
                Err(_) => self.text(&asset.data, Reference::Possible),
            },
            AssetType::CLOTHING | AssetType::BODY_PART => {
                if let Some((_, textures)) = text().rsplit_once("\ntextures") {
                    self.text(textures.as_bytes(), Reference::Certain);
                }
            }
            AssetType::GESTURE | AssetType::LEGACY_MATERIAL | AssetType::MATERIAL => {
                self.text(&asset.data, Reference::Certain);
            }
            AssetType::LSL_TEXT | AssetType::SETTINGS => {
                self.text(&asset.data, Reference::Possible)
            }
            AssetType::NOTECARD => {
                self.text(&asset.data, Reference::Possible);
                for after in text().split("shadow_id").skip(1) {
                    if let Some(id) = ids_in(after.as_bytes()).next() {
                        let id = AssetId::from_u128(id.as_u128() ^ NOTECARD_SHADOW);
                        self.add(id, Reference::Possible);
                    }
                }
            }
            _ => {}
        }
    }

    fn prim(&mut self, prim: &Prim) {
        self.faces(&prim.texture_entry);
        for (kind, block) in extra_params::blocks(&prim.extra_params) {
            match kind {
                extra_params::SCULPT | extra_params::MESH | extra_params::PROJECTOR => {
                    self.binary(block, 0);
                }
                // A count, then a face and an id for each.
                extra_params::MATERIALS => {
                    (2..block.len()).step_by(17).for_each(|at| self.binary(block, at));
                }
                _ => {}
            }
        }
        // A particle system that is longer than the first kind's 86 bytes begins with a length.
        self.binary(&prim.particles, if prim.particles.len() > 86 { 40 } else { 36 });
        for id in prim.sound.iter().flat_map(|sound| [sound.asset, sound.collision_asset]) {
            self.add(id, Reference::Certain);
        }
        prim.inventory.iter().for_each(|item| self.add(item.asset, Reference::Certain));
        if let Some(extras) = &prim.extras {
            self.text(&extras.material_overrides, Reference::Possible);
            self.unknown(&extras.unknown);
            // A count, then an id, a length and a name for each.
            let mut at = 2;
            for _ in 0..extras.animations.first_chunk().copied().map_or(0, u16::from_le_bytes) {
                let Some(&length) = extras.animations.get(at + 16) else { break };
                self.binary(&extras.animations, at);
                at += 17 + usize::from(length);
            }
        }
    }

    /// Each field is a default, then masks of faces each with a value, and then an empty mask.
    fn faces(&mut self, mut entry: &[u8]) {
        for bytes in FACE_FIELDS {
            while let Some((value, rest)) = entry.split_at_checked(bytes) {
                self.binary(value, 0);
                let last = rest.iter().position(|byte| byte & 0x80 == 0);
                let Some((mask, rest)) = last.map(|last| rest.split_at(last + 1)) else { return };
                entry = rest;
                if mask.iter().all(|byte| byte & 0x7f == 0) {
                    break;
                }
            }
        }
    }

    /// Old releases kept materials in a prim's dynamic attributes.
    fn unknown(&mut self, elements: &[UnknownElement]) {
        elements.iter().for_each(|kept| self.text(kept.xml.as_bytes(), Reference::Possible));
    }

    fn binary(&mut self, bytes: &[u8], at: usize) {
        if let Some(&id) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
            self.add(Uuid::from_bytes(id).into(), Reference::Certain);
        }
    }

    fn text(&mut self, text: &[u8], reference: Reference) {
        ids_in(text).for_each(|id| self.add(id.into(), reference));
    }
}

fn ids_in(text: &[u8]) -> impl Iterator<Item = Uuid> {
    let hyphenated = text.windows(36).filter(|window| window[8] == b'-');
    hyphenated.filter_map(|window| Uuid::try_parse_ascii(window).ok())
}
