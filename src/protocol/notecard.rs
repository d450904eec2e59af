//! A notecard's asset: a list of embedded items, and then its text.

use region_format::oar::NOTECARD_SHADOW as SHADOW;
use region_format::{AgentId, AssetId, ItemId, PermissionMask};
use std::collections::HashMap;
use uuid::Uuid;

/// Far more than a viewer's editor takes.
const MAX_EMBEDDED: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Embedded {
    pub id: ItemId,
    pub asset: AssetId,
    /// As viewers spell it, such as `lsltext`.
    pub asset_type: String,
    pub name: String,
    pub description: String,
    pub creator: AgentId,
    pub base: PermissionMask,
    pub next_owner: PermissionMask,
    pub flags: u32,
}

pub fn with_text(text: &str) -> String {
    let head = "Linden text version 2\n{\nLLEmbeddedItems version 1\n{\ncount 0\n}\n";
    format!("{head}Text length {}\n{text}}}\n", text.len())
}

/// Empty if it is not a notecard.
pub fn text(asset: &[u8]) -> String {
    let asset = String::from_utf8_lossy(asset);
    let stated = asset.split_once("\nText length").and_then(|(_, rest)| rest.split_once('\n'));
    let (length, rest) = stated.unwrap_or_default();
    rest[..rest.floor_char_boundary(length.trim().parse().unwrap_or(0))].into()
}

/// `None` if it is not a notecard.
pub fn embedded(asset: &[u8]) -> Option<Vec<Embedded>> {
    let asset = String::from_utf8_lossy(asset);
    let (head, _) = asset.strip_prefix("Linden text version")?.split_once("\nText length")?;
    let records = head.split("\n\tinv_item").skip(1);
    records
        .enumerate()
        .map(|(index, record)| item(record).filter(|_| index < MAX_EMBEDDED))
        .collect()
}

fn item(record: &str) -> Option<Embedded> {
    let lines = record.lines().filter_map(|line| line.trim_start().split_once('\t'));
    let fields: HashMap<_, _> = lines.collect();
    let id = |key| Uuid::try_parse(fields.get(key)?).ok();
    let hex = |key| u32::from_str_radix(fields.get(key)?, 16).ok();
    let text = |key| Some(fields.get(key)?.trim_end_matches('|').to_owned());
    let shadowed = || Some(Uuid::from_u128(id("shadow_id")?.as_u128() ^ SHADOW));
    Some(Embedded {
        id: id("item_id")?.into(),
        asset: id("asset_id").or_else(shadowed)?.into(),
        asset_type: text("type")?,
        name: text("name")?,
        description: text("desc").unwrap_or_default(),
        creator: id("creator_id")?.into(),
        base: PermissionMask::from_bits_retain(hex("base_mask")?),
        next_owner: PermissionMask::from_bits_retain(hex("next_owner_mask")?),
        flags: hex("flags").unwrap_or(0),
    })
}
