//! Whom and what each person has blocked.

use super::ServiceResult;
use region_format::AgentId;
use uuid::Uuid;

/// A viewer's own limit.
pub const MAX_MUTES: u32 = 1_000;

/// An entry is known by its id or, if that is nil, by its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mute {
    pub id: Uuid,
    pub name: String,
    /// A name, person, object or group, by the viewer's numbers.
    pub kind: i32,
    /// Each bit lets something through: text, voice, particles, sounds.
    pub exceptions: u32,
}

const LETS_TEXT_THROUGH: u32 = 1;

pub trait Mutes: Send + Sync {
    /// Ordered by id, and then by name.
    fn of(&self, agent: AgentId) -> ServiceResult<Vec<Mute>>;

    /// Adds or changes an entry. Refused past the limit.
    fn set(&self, agent: AgentId, mute: &Mute) -> ServiceResult<()>;

    fn remove(&self, agent: AgentId, id: Uuid, name: &str) -> ServiceResult<()>;

    fn blocks_text(&self, agent: AgentId, sender: AgentId) -> ServiceResult<bool> {
        let blocks = |mute: &Mute| mute.id == sender.0 && mute.exceptions & LETS_TEXT_THROUGH == 0;
        Ok(!sender.is_nil() && self.of(agent)?.iter().any(blocks))
    }
}
