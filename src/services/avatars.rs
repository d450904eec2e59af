//! What people wear, and how they looked when last seen.

use super::ServiceResult;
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
