//! The generated assets that people find in an inventory.

use region_format::{AssetId, AssetType, InventoryType};

/// Viewers cache by id on every grid they visit, so what is ours goes by ids of our own.
const fn own_id(number: u16) -> AssetId {
    AssetId::from_u128(0x9d3f6a52_71c4_4e8b_a6d0_5be27c140000 | number as u128)
}

#[derive(Clone, Copy, Debug)]
pub struct DefaultItem {
    pub name: &'static str,
    pub asset: AssetId,
    pub asset_type: AssetType,
    pub inventory_type: InventoryType,
    /// The low byte of the item's flags: its wearable type, or its type of settings.
    pub subtype: u8,
    /// The name of its folder in the library.
    pub folder: &'static str,
}

const fn texture(name: &'static str, asset: AssetId) -> DefaultItem {
    let (asset_type, inventory_type) = (AssetType::TEXTURE, InventoryType::TEXTURE);
    DefaultItem { name, asset, asset_type, inventory_type, subtype: 0, folder: "Textures" }
}

const fn body_part(name: &'static str, asset: AssetId, subtype: u8) -> DefaultItem {
    let (asset_type, inventory_type) = (AssetType::BODY_PART, InventoryType::WEARABLE);
    DefaultItem { name, asset, asset_type, inventory_type, subtype, folder: "Body Parts" }
}

const fn clothing(name: &'static str, asset: AssetId, subtype: u8) -> DefaultItem {
    let worn = body_part(name, asset, subtype);
    DefaultItem { asset_type: AssetType::CLOTHING, folder: "Clothing", ..worn }
}

const fn settings(name: &'static str, asset: AssetId, subtype: u8) -> DefaultItem {
    let (asset_type, inventory_type) = (AssetType::SETTINGS, InventoryType::SETTINGS);
    DefaultItem { name, asset, asset_type, inventory_type, subtype, folder: "Environments" }
}

/// What a new account wears, in the order of the wearable types.
pub const OUTFIT: [DefaultItem; 6] = [
    body_part("Default Shape", own_id(0x100), 0),
    body_part("Default Skin", own_id(0x101), 1),
    body_part("Default Hair", own_id(0x102), 2),
    body_part("Default Eyes", own_id(0x103), 3),
    clothing("Default Shirt", own_id(0x104), 4),
    clothing("Default Trousers", own_id(0x105), 5),
];

/// From the lowest ground to the highest.
pub const TERRAIN: [DefaultItem; 4] = [
    texture("Dirt", own_id(0x200)),
    texture("Grass", own_id(0x201)),
    texture("Mountain", own_id(0x202)),
    texture("Rock", own_id(0x203)),
];

pub const PLYWOOD: DefaultItem = texture("Plywood", own_id(0x210));
pub const BLANK: DefaultItem = texture("Blank", own_id(0x211));
pub const TRANSPARENT: DefaultItem = texture("Transparent", own_id(0x212));
pub const HAIR_STRANDS: DefaultItem = texture("Hair", own_id(0x213));
pub const IRIS: DefaultItem = texture("Iris", own_id(0x214));
pub const CLOTH: DefaultItem = texture("Cloth", own_id(0x215));
pub const BRICKS: DefaultItem = texture("Bricks", own_id(0x216));
pub const PLANKS: DefaultItem = texture("Planks", own_id(0x217));

pub const DAY: DefaultItem = settings("Day", own_id(0x300), 2);
pub const WATER: DefaultItem = settings("Water", own_id(0x301), 1);
/// Sunrise, midday, sunset and midnight.
pub const SKIES: [DefaultItem; 4] = [
    settings("Sunrise", own_id(0x310), 0),
    settings("Midday", own_id(0x311), 0),
    settings("Sunset", own_id(0x312), 0),
    settings("Midnight", own_id(0x313), 0),
];

/// The content of the library, unless the operator brings another.
pub fn library() -> impl Iterator<Item = DefaultItem> {
    let textures = [PLYWOOD, BLANK, TRANSPARENT, HAIR_STRANDS, IRIS, CLOTH, BRICKS, PLANKS];
    OUTFIT.into_iter().chain(TERRAIN).chain(textures).chain([DAY, WATER]).chain(SKIES)
}
