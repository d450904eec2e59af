//! Animations that a viewer starts and stops: gestures, typing, away, and its own overrider's.

use crate::protocol::messages::AgentAnimation;
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;

pub fn register(handlers: &mut Handlers) {
    handlers.on(animate);
}

fn animate(region: &mut Region, agent: AgentId, request: AgentAnimation) -> Handled {
    let Some(avatar) = region.scene.presences.avatar_mut(agent) else { return Ok(()) };
    let mut animations = avatar.animations.clone();
    for change in request.animation_list {
        match (change.anim_id.non_nil(), change.start_anim) {
            (Some(id), true) => animations.start(id).map_err(|full| Refusal(full.to_string()))?,
            (Some(id), false) => animations.stop(id),
            // The menu's "Stop Avatar Animations".
            (None, false) => animations.stop_all(),
            (None, true) => {}
        }
    }
    avatar.animations = animations;
    Ok(())
}
