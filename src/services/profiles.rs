//! What people tell of themselves, and note about others.

use super::ServiceResult;
use glam::DVec3;
use region_format::{AgentId, AssetId, ParcelId};
use uuid::Uuid;

/// Firestorm's own limit off Second Life.
pub const MAX_PICKS: u32 = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    pub about: About,
    pub interests: Interests,
    /// Only friends may see that they are online.
    pub hides_online: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct About {
    pub text: String,
    pub picture: AssetId,
    pub first_life_text: String,
    pub first_life_picture: AssetId,
    pub url: String,
    pub publish: bool,
    pub mature: bool,
}

/// The masks are the viewer's check boxes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interests {
    pub wants_mask: u32,
    pub wants: String,
    pub skills_mask: u32,
    pub skills: String,
    pub languages: String,
}

/// A favourite place.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    /// Chosen by the viewer, so it is unique only among one person's picks.
    pub id: Uuid,
    pub name: String,
    pub description: String,
    pub picture: AssetId,
    pub parcel: ParcelId,
    /// In metres on the grid.
    pub position: DVec3,
}

pub trait Profiles: Send + Sync {
    /// Blank for one who has never written theirs.
    fn get(&self, agent: AgentId) -> ServiceResult<Profile>;

    fn set_about(&self, agent: AgentId, about: &About) -> ServiceResult<()>;

    fn set_interests(&self, agent: AgentId, interests: &Interests) -> ServiceResult<()>;

    fn set_hides_online(&self, agent: AgentId, hides: bool) -> ServiceResult<()>;

    fn notes(&self, author: AgentId, subject: AgentId) -> ServiceResult<String>;

    fn set_notes(&self, author: AgentId, subject: AgentId, notes: &str) -> ServiceResult<()>;

    /// Oldest first.
    fn picks(&self, agent: AgentId) -> ServiceResult<Vec<Pick>>;

    /// Adds or changes a pick. Refused past the limit.
    fn set_pick(&self, agent: AgentId, pick: &Pick) -> ServiceResult<()>;

    fn remove_pick(&self, agent: AgentId, pick: Uuid) -> ServiceResult<()>;
}
