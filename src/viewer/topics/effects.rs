//! Viewer effects: where people look and point, and the beams of their hands.
//!
//! Every viewer sends several a second. They are gathered, and each viewer gets one packet of the
//! nearest, so a crowd costs packets by its size and not by the square of it.

use crate::net::Payload;
use crate::protocol::messages::{ViewerEffect, viewer_effect::Effect};
use crate::scene::{Presence, land::Room};
use crate::viewer::allowance::Rate;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use glam::Vec3;
use rayon::prelude::*;
use region_format::AgentId;
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_millis(200);
/// From the avatar to the watcher's camera.
const RANGE_METRES: f32 = 32.0;
const EFFECTS: Rate = Rate { burst: 10, each: Duration::from_millis(50) };
/// The longest that viewers send is 57.
const MAX_DATA_BYTES: usize = 64;
const MAX_IN_PACKET: usize = 10;

#[derive(Default)]
pub struct Gathered {
    effects: Vec<Made>,
    due: Option<Instant>,
}

struct Made {
    place: Vec3,
    room: Room,
    effect: Effect,
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(gather);
}

/// Viewers send these unasked, so one that is dropped is not worth a message.
fn gather(region: &mut Region, agent: AgentId, message: ViewerEffect) -> Handled {
    for effect in message.effect.into_iter().filter(|effect| is_own(effect, agent)) {
        let viewer = region.viewers.get_mut(agent);
        if effect.type_data.len() <= MAX_DATA_BYTES
            && viewer.is_some_and(|it| it.effect_allowance.take(region.now, EFFECTS))
        {
            show(region, effect);
        }
    }
    Ok(())
}

/// Does nothing unless the avatar that makes it is here.
pub fn show(region: &mut Region, effect: Effect) {
    let maker = region.scene.presences.get(effect.agent_id).filter(|it| it.avatar().is_some());
    let Some(maker) = maker else { return };
    region.effects.due.get_or_insert(region.now + PERIOD);
    region.effects.effects.push(Made { place: maker.position(), room: maker.room(), effect });
}

/// The data of every kind begins with the avatar that the effect comes from, if any.
fn is_own(effect: &Effect, agent: AgentId) -> bool {
    let source = effect.type_data.first_chunk().unwrap_or(&[0; 16]);
    effect.agent_id == agent && [agent.0.as_bytes(), &[0; 16]].contains(&source)
}

pub fn relay(region: &mut Region) {
    let Region { now, scene, viewers, effects, .. } = region;
    if effects.due.take_if(|due| due <= now).is_none() {
        return;
    }
    let effects = std::mem::take(&mut effects.effects);
    viewers.par_iter_mut().for_each(|viewer| {
        let Some(watcher) = scene.presences.get(viewer.session.agent) else { return };
        let effect = nearest(&effects, watcher);
        if !effect.is_empty() {
            viewer.send_if_room(&Payload::new(&ViewerEffect { effect, ..Default::default() }));
        }
    });
}

/// In the order in which they were made.
fn nearest(effects: &[Made], watcher: &Presence) -> Vec<Effect> {
    let (mut near, confined_to) = (Vec::new(), watcher.confined_to());
    for (index, Made { place, room, effect }) in effects.iter().enumerate() {
        let squared = place.distance_squared(watcher.camera);
        if squared <= RANGE_METRES * RANGE_METRES
            && effect.agent_id != watcher.agent
            && confined_to.is_none_or(|own| own == *room)
        {
            near.push((squared as u32, index));
        }
    }
    if near.len() > MAX_IN_PACKET {
        near.select_nth_unstable(MAX_IN_PACKET);
        near.truncate(MAX_IN_PACKET);
    }
    near.sort_unstable_by_key(|&(_, index)| index);
    near.into_iter().map(|(_, index)| effects[index].effect.clone()).collect()
}
