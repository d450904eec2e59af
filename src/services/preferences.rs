//! The few viewer preferences that regions act on.

use super::ServiceResult;
use region_format::{AgentId, PermissionMask};

#[derive(Clone, Debug, PartialEq)]
pub struct Preferences {
    /// The highest rating that they want to see: 0 general, 1 moderate, 2 adult.
    pub maturity: u8,
    pub hover_height: f32,
    pub language: String,
    pub language_is_public: bool,
    // What the objects that they make allow.
    pub everyone_may: PermissionMask,
    pub group_may: PermissionMask,
    pub next_owner_may: PermissionMask,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            maturity: 1,
            hover_height: 0.0,
            language: "en-us".into(),
            language_is_public: true,
            everyone_may: PermissionMask::empty(),
            group_may: PermissionMask::empty(),
            next_owner_may: PermissionMask::MOVE | PermissionMask::TRANSFER,
        }
    }
}

impl Preferences {
    /// How OpenSimulator writes each maturity.
    pub const RATINGS: [&str; 3] = ["PG", "M", "A"];

    pub fn maturity_of(rating: &str) -> u8 {
        let place = Self::RATINGS.iter().position(|known| *known == rating);
        place.map_or(Self::default().maturity, |place| place as u8)
    }
}

pub trait AgentPreferences: Send + Sync {
    /// The defaults for someone who has set none.
    fn get(&self, agent: AgentId) -> ServiceResult<Preferences>;

    fn set(&self, agent: AgentId, preferences: &Preferences) -> ServiceResult<()>;
}
