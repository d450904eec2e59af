//! What scripts say.

use super::listens::{Earshot, Speech, hear};
use super::outcome::mistake;
use super::{Acting, Arguments, Library, Stop};
use crate::net::Payload;
use crate::protocol::messages::{ChatFromSimulator, chat_from_simulator::ChatData};
use crate::services::{Dialog, InstantMessage, unix_time};
use crate::viewer::allowance::{Allowance, Rate};
use crate::viewer::scripting::background::{self, Errand};
use crate::viewer::topics::chat::{
    FULLY_AUDIBLE, MAX_LINE_BYTES, PUBLIC_CHANNEL, SAY, SHOUT, WHISPER,
};
use crate::viewer::topics::messaging::deliver;
use region_format::{AgentId, PrimId};
use std::collections::HashMap;
use std::time::Duration;
use uuid::Uuid;

const DEBUG: u8 = 6;
const TO_OWNER: u8 = 8;
const DIRECT: u8 = 9;
const FROM_OBJECT: u8 = 2;
const DEBUG_CHANNEL: i32 = i32::MAX;

/// What people are shown: of one script, and of all the scripts of one owner.
const LINES: Rate = Rate { burst: 100, each: Duration::from_millis(100) };
const OWNERS_LINES: Rate = Rate { burst: 1000, each: Duration::from_millis(10) };
/// What only other scripts hear.
pub(super) const SIGNALS: Rate = Rate { burst: 500, each: Duration::from_millis(5) };
const COMPLAINTS: Rate = Rate { burst: 5, each: Duration::from_secs(5) };
/// In the machine's units, for each person who may be in range.
pub(super) const COST_PER_PERSON: i64 = 30;

#[derive(Default)]
struct OwnersLines(HashMap<AgentId, Allowance>);

pub(super) fn register(library: &mut Library) {
    library.act("llWhisper", |me, given| say(me, given, WHISPER));
    library.act("llSay", |me, given| say(me, given, SAY));
    library.act("llShout", |me, given| say(me, given, SHOUT));
    library.act("llRegionSay", say_to_region);
    library.act("llRegionSayTo", say_to);
    library.act("llInstantMessage", send_message);
    library.act("llOwnerSay", |me, given| {
        let owner = me.prim().owner;
        spend_line(me).map(|()| tell(me, owner, TO_OWNER, given.short_text(0, MAX_LINE_BYTES)))
    });
}

fn owner_has_line(me: &mut Acting) -> bool {
    let (owner, now) = (me.prim().owner, me.region.now);
    me.shared::<OwnersLines>().0.entry(owner).or_default().take(now, OWNERS_LINES)
}

/// To be asked before anything is shown to people.
pub(super) fn spend_line(me: &mut Acting) -> Result<(), Stop> {
    me.throttle("chat", LINES)?;
    if owner_has_line(me) { Ok(()) } else { Err(me.slow_down("chat", LINES.each)) }
}

fn line(me: &Acting, chat_type: u8, text: &str) -> Payload {
    let chat_data = ChatData {
        from_name: me.prim().name.clone(),
        source_id: me.prim().id.0,
        owner_id: me.prim().owner,
        source_type: FROM_OBJECT,
        chat_type,
        audible: FULLY_AUDIBLE,
        position: me.region.scene.pose_for_scripts(me.place).0,
        message: text.into(),
    };
    Payload::new(&ChatFromSimulator { chat_data })
}

fn tell(me: &mut Acting, agent: AgentId, chat_type: u8, text: &str) {
    let line = line(me, chat_type, text);
    me.region.viewers.send_payload(agent, &line);
}

/// Goes to the owner's window of script errors, if they are here.
pub(in crate::viewer::scripting) fn complain(me: &mut Acting, text: &str) {
    if !me.allows("complaints", COMPLAINTS) || !owner_has_line(me) {
        return;
    }
    let script = me.read().item().map(|it| it.name.clone()).unwrap_or_default();
    tracing::debug!(prim = %me.prim().id, ?script, ?text, "a script's error");
    let (owner, text) = (me.prim().owner, format!("{script}: {text}"));
    tell(me, owner, DEBUG, &text[..text.floor_char_boundary(MAX_LINE_BYTES)]);
}

fn signal(me: &mut Acting, channel: i32, text: &str, earshot: Earshot) {
    let object = me.object.clone();
    let prim = &object.prims()[me.place.link];
    let speech = Speech { channel, name: &prim.name, speaker: prim.id.0, text };
    me.spent += hear(me.region, &speech, earshot);
}

fn say(me: &mut Acting, given: Arguments, loudness: u8) -> Result<(), Stop> {
    let (channel, text) = (given.integer(0), given.short_text(1, MAX_LINE_BYTES));
    let settings = &me.region.simulator.settings;
    let range = match loudness {
        WHISPER => settings.whisper_distance,
        SAY => settings.say_distance,
        _ => settings.shout_distance,
    };
    let (position, _) = me.region.scene.pose_for_scripts(me.place);
    if let PUBLIC_CHANNEL | DEBUG_CHANNEL = channel {
        spend_line(me)?;
        let line = line(me, if channel == DEBUG_CHANNEL { DEBUG } else { loudness }, text);
        for person in me.region.scene.presences.iter() {
            me.spent += COST_PER_PERSON;
            if person.position().distance(position) <= range {
                me.region.viewers.send_payload(person.agent, &line);
            }
        }
    } else {
        me.throttle("chat on channels", SIGNALS)?;
    }
    signal(me, channel, text, Earshot::Within(range, position));
    Ok(())
}

fn say_to_region(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    if given.integer(0) == PUBLIC_CHANNEL {
        return mistake("it cannot be used on channel 0");
    }
    me.throttle("chat on channels", SIGNALS)?;
    signal(me, given.integer(0), given.short_text(1, MAX_LINE_BYTES), Earshot::Where(&|_, _| true));
    Ok(())
}

/// To a prim, to a person on the public channel, or to what they wear on any other.
fn say_to(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (target, channel) = (given.key::<Uuid>(0), given.integer(1));
    let (agent, text) = (AgentId(target), given.short_text(2, MAX_LINE_BYTES));
    if channel == PUBLIC_CHANNEL && me.region.scene.presences.avatar(agent).is_some() {
        spend_line(me)?;
        tell(me, agent, DIRECT, text);
    } else if channel != DEBUG_CHANNEL {
        me.throttle("chat on channels", SIGNALS)?;
        let prim = me.region.scene.objects().find(PrimId(target));
        let earshot = Earshot::Where(&|scene, place| {
            prim == Some(place)
                || scene.objects().wearing(place.object).is_some_and(|it| it.wearer == agent)
        });
        signal(me, channel, text, earshot);
    }
    Ok(())
}

/// Reaches the person wherever they are, and waits for them if they are offline.
fn send_message(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some(to) = given.key::<AgentId>(0).non_nil() else {
        return mistake("its first argument must be a person's key");
    };
    spend_line(me)?;
    let (prim, info) = (me.prim(), &me.region.local.info);
    let (position, _) = me.region.scene.pose_for_scripts(me.place);
    let [x, y, z] = position.as_ivec3().to_array();
    let message = InstantMessage {
        dialog: Dialog::OBJECT_TEXT,
        from: prim.owner,
        from_name: prim.name.clone(),
        to,
        id: prim.id.0,
        text: given.short_text(1, MAX_LINE_BYTES).into(),
        // Viewers make a link to the place of it.
        bucket: format!("{}/{x}/{y}/{z}\0", info.name).into(),
        estate: me.region.scene.estate().id,
        region: info.id,
        position,
        sent: unix_time(),
        ..InstantMessage::default()
    };
    background::begin(me.region, Errand::Message, |it| deliver(it, message), |_, _| ());
    Ok(())
}
