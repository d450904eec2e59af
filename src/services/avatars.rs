//! What people wear, and how they looked when last seen.

use super::ServiceResult;
use crate::protocol::texture_entry;
use region_format::{AgentId, AssetId, ItemId};
use uuid::Uuid;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Appearance {
    /// The packed texture entry that names the bakes.
    pub textures: Vec<u8>,
    pub visual_params: Vec<u8>,
    pub height: f32,
    /// For each baked texture slot, the viewer's hash of the wearables that it baked there.
    pub bake_keys: Vec<(u8, Uuid)>,
}

/// The texture slots that hold bakes. The last five came with bakes on mesh.
pub const BAKE_SLOTS: [u8; 11] = [8, 9, 10, 11, 19, 20, 40, 41, 42, 43, 44];
/// What viewers put in a slot that has no bake, and in one that is to show nothing.
const UNBAKED: [AssetId; 3] = [
    AssetId::NIL,
    texture_entry::UNBAKED,
    AssetId::from_u128(0x3a367d1c_bef1_6d43_7595_e88c1e3aadb3),
];

impl Appearance {
    /// Each with its slot.
    pub fn bakes(&self) -> impl Iterator<Item = (u8, AssetId)> + use<> {
        let textures = texture_entry::textures(&self.textures).into_iter();
        let slots = textures.flat_map(|all| BAKE_SLOTS.map(|slot| (slot, all[usize::from(slot)])));
        slots.filter(|(_, texture)| !UNBAKED.contains(texture))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Worn {
    /// The wearable type: shape, skin, hair and eyes are 0 to 3, and clothes follow.
    pub kind: u8,
    pub item: ItemId,
    pub asset: AssetId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WornObject {
    pub point: u8,
    pub item: ItemId,
}

pub trait Avatars: Send + Sync {
    fn appearance(&self, agent: AgentId) -> ServiceResult<Option<Appearance>>;

    fn set_appearance(&self, agent: AgentId, appearance: &Appearance) -> ServiceResult<()>;

    fn wearables(&self, agent: AgentId) -> ServiceResult<Vec<Worn>>;

    fn set_wearables(&self, agent: AgentId, wearables: &[Worn]) -> ServiceResult<()>;

    fn attachments(&self, agent: AgentId) -> ServiceResult<Vec<WornObject>>;

    fn set_attachments(&self, agent: AgentId, attachments: &[WornObject]) -> ServiceResult<()>;
}
