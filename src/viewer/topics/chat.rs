//! Local chat: whisper, say and shout.

use crate::net::Payload;
use crate::protocol::messages::{ChatFromSimulator, ChatFromViewer, chat_from_simulator::ChatData};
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
    let (mut chat, settings) = (chat.chat_data, &region.simulator.settings);
    let range = match chat.r#type {
        WHISPER => settings.whisper_distance,
        SAY | START_TYPING | STOP_TYPING => settings.say_distance,
        SHOUT => settings.shout_distance,
        // The other kinds would pass for an object's or the system's.
        _ => return Ok(()),
    };
    let speaker = region.scene.presences.get(agent).filter(|speaker| speaker.avatar().is_some());
    let Some((speaker, viewer)) = speaker.zip(region.viewers.get_mut(agent)) else { return Ok(()) };
    if !viewer.chat_allowance.take(region.now, LINES) {
        return Err(Refusal("You are chatting too fast, so that line was not sent.".into()));
    }

    let position = speaker.position();
    chat.message.truncate(chat.message.floor_char_boundary(MAX_LINE_BYTES));
    let (name, text) = (speaker.name(), chat.message.clone());
    let chat_data = ChatData {
        from_name: name.clone(),
        source_id: agent.0,
        owner_id: agent,
        source_type: FROM_AGENT,
        chat_type: chat.r#type,
        audible: FULLY_AUDIBLE,
        position,
        message: chat.message,
    };
    let line = Payload::new(&ChatFromSimulator { chat_data });
    let is_public = chat.channel == PUBLIC_CHANNEL;
    let listeners = region.scene.presences.iter().filter(|it| is_public && it.perceives(speaker));
    for listener in listeners.filter(|listener| listener.position().distance(position) <= range) {
        region.viewers.send_payload(listener.agent, &line);
    }
    if chat.r#type <= SHOUT {
        let speech = Speech { channel: chat.channel, name: &name, speaker: agent.0, text: &text };
        listens::hear(region, &speech, Earshot::Within(range, position));
    }
    Ok(())
}
