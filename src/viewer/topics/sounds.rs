//! Sounds that people play, from a gesture or from their inventory.

use crate::net::Payload;
use crate::protocol::messages::{SoundTrigger, sound_trigger::SoundData};
use crate::services::Refusal;
use crate::viewer::allowance::Rate;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use std::time::Duration;
use uuid::Uuid;

const RANGE_METRES: f32 = 100.0;
const SOUNDS: Rate = Rate { burst: 40, each: Duration::from_millis(250) };

pub fn register(handlers: &mut Handlers) {
    handlers.on(play);
}

/// Only the sound and its gain are taken from the viewer: it comes from them, where they are.
fn play(region: &mut Region, agent: AgentId, request: SoundTrigger) -> Handled {
    let player = region
        .scene
        .presences
        .get(agent)
        .filter(|it| it.avatar().is_some())
        .zip(region.viewers.get_mut(agent));
    let Some((player, viewer)) = player else { return Ok(()) };
    let position = player.position();
    // The rest of their gesture goes on, so a quiet parcel is not worth a message.
    if !region.scene.may_play_sounds(agent, position) {
        return Ok(());
    }
    if !viewer.sound_allowance.take(region.now, SOUNDS) {
        return Err(Refusal("You are playing sounds too fast, so that one was not heard.".into()));
    }
    let sound_data = SoundData {
        sound_id: request.sound_data.sound_id,
        owner_id: agent,
        object_id: agent.0,
        parent_id: Uuid::nil(),
        handle: region.local.info.handle,
        position,
        gain: request.sound_data.gain.clamp(0.0, 1.0),
    };
    let sound = Payload::new(&SoundTrigger { sound_data });
    let listeners = region.scene.presences.iter().filter(|it| it.perceives(player));
    for listener in listeners.filter(|it| it.position().distance(position) <= RANGE_METRES) {
        if let Some(viewer) = region.viewers.get_mut(listener.agent) {
            viewer.send_if_room(&sound);
        }
    }
    Ok(())
}
