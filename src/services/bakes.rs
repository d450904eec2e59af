//! The textures that viewers bake from what a person wears.

use super::ServiceResult;
use region_format::{AgentId, AssetId};

/// What is stored here is served by [`Assets::get`](super::Assets::get), until it is dropped.
pub trait Bakes: Send + Sync {
    fn add(&self, agent: AgentId, id: AssetId, data: &[u8]) -> ServiceResult<()>;

    /// Those of the agent's that can be served, newest first.
    fn list(&self, agent: AgentId) -> ServiceResult<Vec<AssetId>>;

    fn remove(&self, agent: AgentId, ids: &[AssetId]) -> ServiceResult<()>;
}
