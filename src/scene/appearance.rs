//! How a person looks to others.

use super::Scene;
use crate::physics::{DEFAULT_AVATAR_HEIGHT, MAX_AVATAR_HEIGHT, MIN_AVATAR_HEIGHT};
use region_format::AgentId;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// The texture entry that names the bakes, as their viewer packed it.
    pub textures: Vec<u8>,
    /// Empty until their viewer has described them.
    pub visual_params: Vec<u8>,
    pub height: f32,
    /// How far above its body the avatar is drawn.
    pub hover: f32,
}

impl Default for Look {
    fn default() -> Self {
        let (textures, visual_params) = Default::default();
        Self { textures, visual_params, height: DEFAULT_AVATAR_HEIGHT, hover: 0.0 }
    }
}

impl Scene {
    /// An avatar whose height changes keeps its feet where they are.
    pub fn set_look(&mut self, agent: AgentId, mut look: Look) {
        look.height = look.height.clamp(MIN_AVATAR_HEIGHT, MAX_AVATAR_HEIGHT);
        let Some(presence) = self.presences.get_mut(agent).filter(|it| *it.look != look) else {
            return;
        };
        if let Some(avatar) = presence.avatar_mut() {
            avatar.height = look.height;
            if let Some(body) = avatar.body() {
                self.physics.resize_avatar(body, look.height);
                avatar.state = self.physics.avatar(body);
            }
        }
        presence.look = Arc::new(look);
    }
}
