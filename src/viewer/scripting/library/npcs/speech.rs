//! What NPCs say. It comes from an avatar, and counts against the script that directs it.

use super::direct;
use crate::viewer::scripting::context::{Acting, Arguments};
use crate::viewer::scripting::library::chat::{COST_PER_PERSON, SIGNALS, spend_line};
use crate::viewer::scripting::library::listens::{Earshot, Speech, hear};
use crate::viewer::scripting::library::{Library, Stop};
use crate::viewer::topics::chat::{self, MAX_LINE_BYTES, PUBLIC_CHANNEL, SAY, SHOUT, WHISPER};
use region_format::{AgentId, PrimId};

pub(super) fn register(library: &mut Library) {
    for (name, loudness) in [("osNpcWhisper", WHISPER), ("osNpcSay", SAY), ("osNpcShout", SHOUT)] {
        direct(library, name, move |me, npc, given| say(me, npc, given, loudness));
    }
    direct(library, "osNpcSayTo", say_to);
}

fn spend(me: &mut Acting, channel: i32) -> Result<(), Stop> {
    if channel == PUBLIC_CHANNEL {
        spend_line(me)
    } else {
        me.throttle("chat on channels", SIGNALS)
    }
}

fn say(me: &mut Acting, npc: AgentId, given: Arguments, loudness: u8) -> Result<(), Stop> {
    let (channel, text) = match given.values.len() {
        2 => (PUBLIC_CHANNEL, given.text(1).trim()),
        _ => (given.integer(1), given.text(2).trim()),
    };
    if channel != PUBLIC_CHANNEL || !text.is_empty() {
        spend(me, channel)?;
        me.spent += COST_PER_PERSON * me.region.scene.presences.count() as i64;
        me.spent += chat::utter(me.region, npc, loudness, channel, text);
    }
    Ok(())
}

/// To a prim, to a person on the public channel, or to what they wear on any other.
fn say_to(me: &mut Acting, npc: AgentId, given: Arguments) -> Result<(), Stop> {
    let (agent, channel) = (given.key::<AgentId>(1), given.integer(2));
    let text = given.short_text(3, MAX_LINE_BYTES);
    spend(me, channel)?;
    let scene = &me.region.scene;
    let Some(speaker) = scene.presences.get(npc) else { return Ok(()) };
    if channel == PUBLIC_CHANNEL && scene.presences.avatar(agent).is_some() {
        me.region.viewers.send_payload(agent, &chat::line(speaker, SAY, text));
        return Ok(());
    }
    let (name, prim) = (speaker.name(), scene.objects().find(PrimId(agent.0)));
    let earshot = Earshot::Where(&|scene, place| {
        prim == Some(place)
            || scene.objects().wearing(place.object).is_some_and(|it| it.wearer == agent)
    });
    me.spent += hear(me.region, &Speech { channel, name: &name, speaker: npc.0, text }, earshot);
    Ok(())
}
