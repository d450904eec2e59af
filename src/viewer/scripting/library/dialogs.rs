//! Menus, text boxes and web addresses that scripts show to people.

use super::chat::spend_line;
use super::listens::{Earshot, Speech, hear};
use super::outcome::mistake;
use super::{Acting, Arguments, Library, Stop};
use crate::protocol::messages::*;
use crate::services::{Refusal, Services};
use crate::viewer::topics::chat::{self, PUBLIC_CHANNEL, SAY};
use crate::viewer::{Handled, Region};
use region_format::{AgentId, PrimId};
use std::collections::{HashMap, VecDeque};

const MAX_BUTTONS: usize = 12;
const MAX_MESSAGE_BYTES: usize = 512;
/// Twelve of them and a message still fit in a packet.
const MAX_LABEL_BYTES: usize = 48;
const MAX_URL_BYTES: usize = 254;
/// A viewer shows a dialog with this one button as a text box.
const TEXT_BOX: &str = "!!llTextBox!!";

/// Of each person. An older dialog is answered as if by a shout.
const MAX_REMEMBERED: usize = 32;

/// The prims that have lately asked each person, with their channels.
#[derive(Default)]
struct Asked(HashMap<AgentId, VecDeque<(PrimId, i32)>>);

pub(super) fn register(library: &mut Library) {
    library.act("llDialog", |me, given| {
        if given.list(2).len() > MAX_BUTTONS {
            return mistake(format!("at most {MAX_BUTTONS} buttons can be shown"));
        }
        let mut labels: Vec<_> = given.list(2).iter().map(ToString::to_string).collect();
        if labels.iter().any(String::is_empty) {
            return mistake("a button's label cannot be empty");
        }
        labels.iter_mut().for_each(|it| it.truncate(it.floor_char_boundary(MAX_LABEL_BYTES)));
        labels.extend(labels.is_empty().then(|| "Ok".into()));
        show(me, given, labels, given.integer(3))
    });
    library.act("llTextBox", |me, given| show(me, given, vec![TEXT_BOX.into()], given.integer(2)));
    library.act("llLoadURL", load_url);
}

/// Calls `then` with the first and last name of the script's owner, which may have to be looked up.
pub(super) fn with_owner_name(
    me: &mut Acting,
    given: Arguments,
    then: impl FnOnce(&mut Acting, (String, String)) + Send + 'static,
) -> Result<(), Stop> {
    let owner = me.prim().owner;
    let present = me.region.scene.presences.get(owner);
    if let Some(name) = present.map(|it| (it.first_name.clone(), it.last_name.clone())) {
        then(me, name);
        return Ok(());
    }
    let look_up = move |services: &Services| match services.accounts.by_id(owner) {
        Ok(Some(account)) => (account.name.first().into(), account.name.last().into()),
        _ => ("Unknown".into(), "Owner".into()),
    };
    Err(me.wait_for(given.function, look_up, then))
}

fn show(me: &mut Acting, given: Arguments, labels: Vec<String>, channel: i32) -> Result<(), Stop> {
    let (agent, message) =
        (given.key::<AgentId>(0), given.short_text(1, MAX_MESSAGE_BYTES).to_owned());
    if agent.is_nil() {
        return mistake("its first argument must be a person's key");
    }
    spend_line(me)?;
    with_owner_name(me, given, move |me, (first_name, last_name)| {
        let question = (me.prim().id, channel);
        let (presences, Asked(all)) = (&me.region.scene.presences, me.region.scripts.shared.get());
        if presences.get(agent).is_some() {
            if !all.contains_key(&agent) {
                all.retain(|known, _| presences.get(*known).is_some());
            }
            let asked = all.entry(agent).or_default();
            asked.truncate(MAX_REMEMBERED - 1);
            asked.push_front(question);
        }
        let prim = me.prim();
        let dialog = ScriptDialog {
            data: script_dialog::Data {
                object_id: prim.id,
                first_name,
                last_name,
                object_name: prim.name.clone(),
                message,
                chat_channel: channel,
                ..Default::default()
            },
            buttons: labels
                .into_iter()
                .map(|button_label| script_dialog::Buttons { button_label })
                .collect(),
            owner_data: vec![script_dialog::OwnerData { owner_id: prim.owner }],
        };
        me.region.viewers.send(agent, &dialog);
    })
}

fn load_url(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (url, prim) = (given.text(2).trim(), me.prim());
    let scheme = url.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    if !matches!(scheme.as_deref(), Some("http" | "https")) || url.len() > MAX_URL_BYTES {
        return mistake(format!(
            "it takes an http or https address of up to {MAX_URL_BYTES} bytes"
        ));
    }
    let data = load_url::Data {
        object_name: prim.name.clone(),
        object_id: prim.id,
        owner_id: prim.owner,
        owner_is_group: prim.owner.0 == prim.group.0,
        message: given.short_text(1, MAX_URL_BYTES).into(),
        url: url.into(),
    };
    spend_line(me).map(|()| me.region.viewers.send(given.key(0), &LoadURL { data }))
}

/// The person says the label. The object that asked hears it at any distance.
pub fn answer_dialog(region: &mut Region, agent: AgentId, reply: ScriptDialogReply) -> Handled {
    let script_dialog_reply::Data { object_id, chat_channel: channel, button_label, .. } =
        reply.data;
    if channel == PUBLIC_CHANNEL {
        let chat_data = chat_from_viewer::ChatData { message: button_label, r#type: SAY, channel };
        return chat::speak(
            region,
            agent,
            ChatFromViewer { agent_data: reply.agent_data, chat_data },
        );
    }
    let person = region.scene.presences.get(agent).zip(region.viewers.get_mut(agent));
    let Some((person, viewer)) = person else { return Ok(()) };
    if !viewer.chat_allowance.take(region.now, chat::LINES) {
        return Err(Refusal("You are answering too fast, so that answer was not sent.".into()));
    }
    let (name, position) = (person.name(), person.position());
    let asked = region.scripts.shared.get::<Asked>().0.get(&agent);
    let has_asked = asked.is_some_and(|asked| asked.contains(&(object_id, channel)));
    let asker = region.scene.objects().slot_of_id(object_id).filter(|_| has_asked);
    let range = region.simulator.settings.shout_distance;
    let earshot = Earshot::Where(&|scene, place| {
        asker == Some(place.object) || scene.pose_for_scripts(place).0.distance(position) <= range
    });
    hear(region, &Speech { channel, name: &name, speaker: agent.0, text: &button_label }, earshot);
    Ok(())
}
