//! From the Current Outfit to wearables, their textures, bakes and `AgentSetAppearance`.

use super::capabilities::exchange;
use super::hearing::PLACEHOLDERS;
use super::{Checked, Firestorm, require};
use crate::harness::{World, post};
use glam::Vec3;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::messages::*;
use region_format::{AssetId, ItemId};
use std::collections::{BTreeMap, HashMap};
use std::str::FromStr;
use uuid::Uuid;

/// Head, upper body, lower body, eyes and hair: what a person with no skirt or tattoos bakes.
const BAKE_SLOTS: [u8; 5] = [8, 9, 10, 11, 20];
const BODY_PARTS: [&str; 4] = ["shape", "skin", "hair", "eyes"];
const HAIR_SLOT: u8 = 4;
const PARAMS: usize = 253;
const QUERY_SERIAL: i32 = 1;

#[derive(Default)]
pub struct Wardrobe {
    pub is_loaded: bool,
    pub is_announced: bool,
    pub uploads: usize,
    /// Every texture that the viewer has fetched or baked.
    pub textures: HashMap<AssetId, Vec<u8>>,
    worn: BTreeMap<ItemId, Wearable>,
    /// The server's answer to the query for cached bakes.
    cached: Option<Vec<AssetId>>,
    bakes: Vec<AssetId>,
}

struct Wearable {
    kind: u8,
    params: BTreeMap<u16, f32>,
    textures: BTreeMap<u8, Uuid>,
}

impl Wearable {
    fn parse(asset: &[u8]) -> Option<Self> {
        let mut lines = str::from_utf8(asset).ok()?.lines();
        let version: u32 = lines.next()?.strip_prefix("LLWearable version ")?.parse().ok()?;
        // The name and the description may be empty lines. No later one counts.
        let mut lines = lines.skip(2).map(str::trim).filter(|line| !line.is_empty());
        for block in ["permissions", "sale_info"] {
            lines.next().filter(|line| line.split_whitespace().eq([block, "0"]))?;
            lines.find(|line| *line == "}")?;
        }
        let kind = lines.next()?.strip_prefix("type ")?.parse().ok()?;
        let (params, textures) =
            (pairs(&mut lines, "parameters ")?, pairs(&mut lines, "textures ")?);
        (version <= 22).then_some(Self { kind, params, textures })
    }
}

fn pairs<'a, K: FromStr + Ord, V: FromStr>(
    lines: &mut impl Iterator<Item = &'a str>,
    heading: &str,
) -> Option<BTreeMap<K, V>> {
    let count: usize = lines.next()?.strip_prefix(heading)?.parse().ok()?;
    let pair = |_| {
        let (key, value) = lines.next()?.split_once(' ')?;
        Some((key.parse().ok()?, value.parse().ok()?))
    };
    (0..count).map(pair).collect()
}

impl Wardrobe {
    pub fn take_cached(&mut self, answer: AgentCachedTextureResponse) -> Checked {
        let slots = answer.wearable_data.iter().map(|it| it.texture_index);
        let fits = answer.agent_data.serial_num == QUERY_SERIAL && slots.eq(BAKE_SLOTS);
        require(fits && self.cached.is_none(), "the cached bakes answer no open query")?;
        self.cached = Some(answer.wearable_data.iter().map(|it| it.texture_id).collect());
        Ok(())
    }

    /// What others should see, in the form of [`Firestorm::sight_of`].
    pub fn look(&self) -> (Vec<Vec<u8>>, Vec<u8>) {
        (self.bakes.iter().take(3).map(|id| self.textures[id].clone()).collect(), self.params())
    }

    fn params(&self) -> Vec<u8> {
        let mut params = vec![0; PARAMS];
        for (id, weight) in self.worn.values().flat_map(|it| &it.params) {
            params[usize::from(*id) % PARAMS] = (weight.abs() * 255.0) as u8;
        }
        params
    }

    /// The same at every login with the same outfit.
    fn key(&self, slot: u8) -> Uuid {
        Uuid::from_u128(self.worn.keys().fold(slot.into(), |key, item| key ^ item.0.as_u128()))
    }
}

impl Firestorm {
    pub fn dress(&mut self, world: &mut World) -> Checked {
        if !self.wardrobe.is_loaded && self.heard.avatars.contains_key(&world[self.guest].agent) {
            self.load_outfit(world)?;
            self.ask_for_bakes(world);
            // Its shape goes out at once, with no textures until they are baked.
            self.announce(world, 1, Vec::new());
            self.wardrobe.is_loaded = true;
        }
        if let Some(cached) = self.wardrobe.cached.clone().filter(|_| !self.wardrobe.is_announced) {
            let mut entry = PLACEHOLDERS[1].0.as_bytes().to_vec();
            for (slot, cached) in BAKE_SLOTS.into_iter().zip(cached) {
                let (id, bake) = match cached.non_nil() {
                    Some(id) => (id, self.texture(world, id)?.ok_or("a cached bake is missing")?),
                    None => self.bake(world, slot)?,
                };
                self.wardrobe.textures.insert(id, bake);
                self.wardrobe.bakes.push(id);
                let groups = (0..=slot / 7).rev().map(|group| {
                    ((1u64 << slot >> (7 * group)) & 0x7f) as u8 | if group > 0 { 0x80 } else { 0 }
                });
                entry.extend(groups.chain(id.0.into_bytes()));
            }
            entry.extend([0; 47]);
            self.announce(world, 2, entry);
            self.wardrobe.is_announced = true;
        }
        Ok(())
    }

    fn load_outfit(&mut self, world: &mut World) -> Checked {
        for item in self.inventory.outfit()? {
            let kind = if item["type"].as_i32() == 13 { "bodypart" } else { "clothing" };
            let asset =
                self.get(world, &format!("{kind}_id={}", item["asset_id"].as_uuid()), None)?;
            let wearable = Wearable::parse(&asset.body)
                .filter(|it| asset.status == 200 && i32::from(it.kind) == item["flags"].as_i32())
                .ok_or_else(|| format!("it failed to find {}", item["name"].as_str()))?;
            for id in wearable.textures.values().copied().map(AssetId) {
                let texture = self.texture(world, id)?;
                self.wardrobe.textures.extend(texture.map(|data| (id, data)));
            }
            self.wardrobe.worn.insert(item["item_id"].as_uuid().into(), wearable);
        }
        let worn = || self.wardrobe.worn.values();
        for (kind, part) in (0..).zip(BODY_PARTS) {
            require(worn().any(|it| it.kind == kind), &format!("it is a cloud with no {part}"))?;
        }
        let mut strands = worn().filter_map(|it| it.textures.get(&HAIR_SLOT));
        require(strands.any(|id| !PLACEHOLDERS.contains(&AssetId(*id))), "its hair has no texture")
    }

    fn ask_for_bakes(&self, world: &mut World) {
        let agent_data = world[self.guest].agent_data();
        let AgentData { agent_id, session_id } = agent_data;
        let keyed = |texture_index| agent_cached_texture::WearableData {
            id: self.wardrobe.key(texture_index),
            texture_index,
        };
        let query = AgentCachedTexture {
            agent_data: agent_cached_texture::AgentData {
                agent_id,
                session_id,
                serial_num: QUERY_SERIAL,
            },
            wearable_data: BAKE_SLOTS.map(keyed).into(),
        };
        self.send(world, &query);
        let worn = self.wardrobe.worn.iter().map(|(&item_id, it)| {
            agent_is_now_wearing::WearableData { item_id, wearable_type: it.kind }
        });
        self.send(world, &AgentIsNowWearing { agent_data, wearable_data: worn.collect() });
    }

    /// Nothing is drawn: a bake is a worn texture, made unique by a comment in its header.
    fn bake(&mut self, world: &mut World, slot: u8) -> Checked<(AssetId, Vec<u8>)> {
        let worn = self.wardrobe.worn.values().flat_map(|it| it.textures.values());
        let sources = worn.filter_map(|id| self.wardrobe.textures.get(&AssetId(*id)));
        let mut bake = sources.min().ok_or("it has no texture to bake")?.clone();
        let after_size = 4 + usize::from(u16::from_be_bytes([bake[4], bake[5]]));
        let comment =
            [0xff, 0x64, 0, 20, 0, 0].into_iter().chain(self.wardrobe.key(slot).into_bytes());
        bake.splice(after_size..after_size, comment);

        let offer = self.call(world, "UploadBakedTexture", Llsd::Undef)?;
        require(offer["state"].as_str() == "upload", "no upload is offered")?;
        let done = exchange(world, post(offer["uploader"].as_str(), bake.clone()))?;
        let id = AssetId(done["new_asset"].as_uuid());
        require(done["state"].as_str() == "complete" && !id.is_nil(), "a bake was not taken")?;
        self.wardrobe.uploads += 1;
        Ok((id, bake))
    }

    fn announce(&self, world: &mut World, serial_num: u32, texture_entry: Vec<u8>) {
        use agent_set_appearance::{AgentData, ObjectData, VisualParam, WearableData};
        let (viewer, wardrobe) = (&mut world[self.guest], &self.wardrobe);
        let (agent_id, session_id, size) =
            (viewer.agent, viewer.session, Vec3::new(0.45, 0.6, 1.8));
        let keyed = |slot| WearableData { cache_id: wardrobe.key(slot), texture_index: slot };
        let params = wardrobe.params().into_iter().map(|param_value| VisualParam { param_value });
        viewer.send(&AgentSetAppearance {
            agent_data: AgentData { agent_id, session_id, serial_num, size },
            wearable_data: BAKE_SLOTS.map(keyed).into(),
            object_data: ObjectData { texture_entry },
            visual_param: params.collect(),
        });
    }
}
