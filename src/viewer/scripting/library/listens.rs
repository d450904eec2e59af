//! What scripts hear.

use super::{Acting, Arguments, Ending, Library, Stop};
use crate::scene::{PrimPlace, Scene};
use crate::viewer::Region;
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::kept::Kept;
use crate::viewer::scripting::{ScriptId, Scripts};
use crate::viewer::topics::chat::MAX_LINE_BYTES;
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use uuid::Uuid;

/// For one script, as in OpenSimulator.
const MAX_LISTENS: usize = 65;
/// In the machine's units, for each script that listens on the channel.
const COST_PER_LISTENER: i64 = 150;

#[derive(Default, Serialize, Deserialize)]
struct Listens {
    last_handle: i32,
    open: Vec<Listen>,
}

impl Kept for Listens {
    const NAME: &'static str = "listens";
}

/// An empty name or text, or a nil key, matches any.
#[derive(Serialize, Deserialize)]
struct Listen {
    handle: i32,
    channel: i32,
    name: String,
    speaker: Uuid,
    text: String,
    is_on: bool,
}

/// Who has a listen on each channel.
#[derive(Default)]
struct Channels(BTreeSet<(i32, ScriptId)>);

pub struct Speech<'a> {
    pub channel: i32,
    pub name: &'a str,
    pub speaker: Uuid,
    pub text: &'a str,
}

pub enum Earshot<'a> {
    Within(f32, Vec3),
    Where(&'a dyn Fn(&Scene, PrimPlace) -> bool),
}

pub(super) fn register(library: &mut Library) {
    library.raises(&["listen"]);
    library.act("llListen", listen);
    library.act("llListenRemove", |me, given| {
        change(&mut me.region.scripts, me.id, |open| {
            open.retain(|it| it.handle != given.integer(0))
        });
    });
    library.read("llListenControl", |me, given| {
        let open = me.own.kept.find::<Listens>().into_iter().flat_map(|listens| &mut listens.open);
        open.filter(|it| it.handle == given.integer(0))
            .for_each(|it| it.is_on = given.integer(1) != 0);
    });
    library
        .starts
        .push(|me| change(&mut me.region.scripts, me.id, |open| open.truncate(MAX_LISTENS)));
    library.endings.push(|region, id, _: Ending| change(&mut region.scripts, id, Vec::clear));
}

/// Every change to which channels a script listens on goes through here.
fn change(scripts: &mut Scripts, id: ScriptId, change: impl FnOnce(&mut Vec<Listen>)) {
    let listens = scripts.instances.get_mut(&id).and_then(|it| it.own.kept.find::<Listens>());
    let Some(Listens { open, .. }) = listens else { return };
    let Channels(channels) = scripts.shared.get();
    open.iter().for_each(|listen| _ = channels.remove(&(listen.channel, id)));
    change(open);
    channels.extend(open.iter().map(|listen| (listen.channel, id)));
}

fn listen(me: &mut Acting, given: Arguments) -> Result<i32, Stop> {
    let [name, text] = [1, 3].map(|index| given.short_text(index, MAX_LINE_BYTES).to_owned());
    let (channel, speaker) = (given.integer(0), given.key(2));
    let listens = me.own().kept.get::<Listens>();
    let is_same = |it: &&mut Listen| {
        (it.channel, it.speaker, &it.name, &it.text) == (channel, speaker, &name, &text)
    };
    if let Some(same) = listens.open.iter_mut().find(is_same) {
        same.is_on = true;
        return Ok(same.handle);
    } else if listens.open.len() >= MAX_LISTENS {
        return Err(Stop::Fail(format!("a script may have {MAX_LISTENS} listens")));
    }
    let handle = listens.last_handle.max(0).checked_add(1).unwrap_or(1);
    listens.last_handle = handle;
    let listen = Listen { handle, channel, name, speaker, text, is_on: true };
    change(&mut me.region.scripts, me.id, |open| open.push(listen));
    Ok(handle)
}

impl Listen {
    fn matches(&self, speech: &Speech) -> bool {
        (self.is_on && self.channel == speech.channel)
            && (self.name.is_empty() || self.name == speech.name)
            && (self.speaker.is_nil() || self.speaker == speech.speaker)
            && (self.text.is_empty() || self.text == speech.text)
    }
}

/// No prim hears itself. Gives what it has cost, in the machine's units.
pub fn hear(region: &mut Region, speech: &Speech, earshot: Earshot) -> i64 {
    let Region { scripts, scene, .. } = &mut *region;
    let Some(Channels(channels)) = scripts.shared.find() else { return 0 };
    let (channel, mut cost) = (speech.channel, 0);
    let hears = |id: &ScriptId| {
        cost += COST_PER_LISTENER;
        let Some(own) = scripts.instances.get_mut(id).map(|it| &mut it.own) else { return false };
        let is_near = |place: &PrimPlace| match earshot {
            Earshot::Within(range, of) => scene.pose_for_scripts(*place).0.distance(of) <= range,
            Earshot::Where(is_near) => is_near(scene, *place),
        };
        let prim = own.place(scene).filter(is_near).and_then(|place| scene.objects().prim(place));
        prim.is_some_and(|prim| prim.id.0 != speech.speaker)
            && own.kept.get::<Listens>().open.iter().any(|listen| listen.matches(speech))
    };
    let listeners = channels.range((channel, ScriptId(0))..=(channel, ScriptId(u64::MAX)));
    let listeners: Vec<_> = listeners.map(|&(_, id)| id).filter(hears).collect();
    if !listeners.is_empty() {
        let Speech { name, speaker, text, .. } = *speech;
        let heard =
            event("listen", [channel.into(), name.into(), speaker.to_string().into(), text.into()]);
        listeners.into_iter().for_each(|id| post(region, id, heard.clone()));
    }
    cost
}
