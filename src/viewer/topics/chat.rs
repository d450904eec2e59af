//! Local chat: whisper, say and shout.

use crate::net::Payload;
use crate::protocol::messages::{ChatFromSimulator, ChatFromViewer, chat_from_simulator::ChatData};
use crate::scene::Presence;
use crate::services::Refusal;
use crate::viewer::allowance::Rate;
use crate::viewer::dispatch::Handlers;
use crate::viewer::scripting::library::listens::{self, Earshot, Speech};
use crate::viewer::{Handled, Region};
use region_format::AgentId;

pub const WHISPER: u8 = 0;
pub const SAY: u8 = 1;
pub const SHOUT: u8 = 2;
const START_TYPING: u8 = 4;
const STOP_TYPING: u8 = 5;

pub const PUBLIC_CHANNEL: i32 = 0;
const FROM_AGENT: u8 = 1;
pub const FULLY_AUDIBLE: u8 = 1;
/// As much as a viewer sends in one line.
pub const MAX_LINE_BYTES: usize = 1023;
/// Room for a pasted page or a long gesture. Unlimited, one speaker could fill every listener's queue.
pub const LINES: Rate = Rate { burst: 100, each: std::time::Duration::from_millis(200) };

pub fn register(handlers: &mut Handlers) {
    handlers.on(speak);
}

pub fn speak(region: &mut Region, agent: AgentId, chat: ChatFromViewer) -> Handled {
    let (chat, is_here) = (chat.chat_data, region.scene.presences.avatar(agent).is_some());
    // The other kinds would pass for an object's or the system's.
    let is_speech = matches!(chat.r#type, WHISPER | SAY | SHOUT | START_TYPING | STOP_TYPING);
    let viewer = region.viewers.get_mut(agent).filter(|_| is_here && is_speech);
    let Some(viewer) = viewer else { return Ok(()) };
    if !viewer.chat_allowance.take(region.now, LINES) {
        return Err(Refusal("You are chatting too fast, so that line was not sent.".into()));
    }
    utter(region, agent, chat.r#type, chat.channel, &chat.message);
    Ok(())
}

/// Has an avatar speak to the people and scripts in range. Gives what the scripts' listens cost.
pub fn utter(region: &mut Region, agent: AgentId, chat_type: u8, channel: i32, text: &str) -> i64 {
    let settings = &region.simulator.settings;
    let range = match chat_type {
        WHISPER => settings.whisper_distance,
        SHOUT => settings.shout_distance,
        _ => settings.say_distance,
    };
    let Some(speaker) = region.scene.presences.get(agent) else { return 0 };
    let (name, position) = (speaker.name(), speaker.position());
    let text = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
    let (line, is_public) = (line(speaker, chat_type, text), channel == PUBLIC_CHANNEL);
    let listeners = region.scene.presences.iter().filter(|it| is_public && it.perceives(speaker));
    for listener in listeners.filter(|listener| listener.position().distance(position) <= range) {
        region.viewers.send_payload(listener.agent, &line);
    }
    if chat_type > SHOUT {
        return 0;
    }
    let speech = Speech { channel, name: &name, speaker: agent.0, text };
    listens::hear(region, &speech, Earshot::Within(range, position))
}

pub fn line(speaker: &Presence, chat_type: u8, text: &str) -> Payload {
    let chat_data = ChatData {
        from_name: speaker.name(),
        source_id: speaker.agent.0,
        owner_id: speaker.agent,
        source_type: FROM_AGENT,
        chat_type,
        audible: FULLY_AUDIBLE,
        position: speaker.position(),
        message: text.into(),
    };
    Payload::new(&ChatFromSimulator { chat_data })
}
