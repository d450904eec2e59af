//! What scripts hear.

use super::chat::complain;
use super::listen_patterns::{MATCHING, MAX_COMPILED_BYTES, Pattern};
use super::{Acting, Arguments, Ending, Library, Stop};
use crate::scene::{PrimPlace, Scene};
use crate::viewer::Region;
use crate::viewer::allowance::Allowance;
use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::kept::Kept;
use crate::viewer::scripting::{ScriptId, Scripts};
use crate::viewer::topics::chat::MAX_LINE_BYTES;
use glam::Vec3;
use region_format::AgentId;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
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

    fn bytes(&self) -> usize {
        let bytes = |it: &Listen| {
            let patterns = it.is_pattern.iter().filter(|it| **it).count() * MAX_COMPILED_BYTES;
            size_of::<Listen>() + it.name.len() + it.text.len() + patterns
        };
        self.open.iter().map(bytes).sum()
    }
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
    /// Whether the name, and the text, is a regular expression.
    #[serde(default)]
    is_pattern: [bool; 2],
    #[serde(skip)]
    patterns: [Option<Box<Pattern>>; 2],
}

#[derive(Default)]
struct Channels {
    /// Who has a listen on each channel.
    channels: BTreeSet<(i32, ScriptId)>,
    /// What is left to each owner of [`MATCHING`].
    allowances: HashMap<AgentId, Allowance>,
}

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
    library.act("osListenRegex", |me, given| {
        if Uuid::try_parse(given.text(2)).is_ok() { listen(me, given) } else { Ok(-1) }
    });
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
    library.starts.push(|me| {
        change(&mut me.region.scripts, me.id, |open| open.truncate(MAX_LISTENS));
    });
    library.endings.push(|region, id, _: Ending| change(&mut region.scripts, id, Vec::clear));
}

/// Every change to which channels a script listens on goes through here.
fn change(scripts: &mut Scripts, id: ScriptId, change: impl FnOnce(&mut Vec<Listen>)) {
    let listens = scripts.instances.get_mut(&id).and_then(|it| it.own.kept.find::<Listens>());
    let Some(Listens { open, .. }) = listens else { return };
    let Channels { channels, .. } = scripts.shared.get();
    open.iter().for_each(|listen| _ = channels.remove(&(listen.channel, id)));
    change(open);
    channels.extend(open.iter().map(|listen| (listen.channel, id)));
}

fn listen(me: &mut Acting, given: Arguments) -> Result<i32, Stop> {
    let [name, text] = [1, 3].map(|index| given.short_text(index, MAX_LINE_BYTES).to_owned());
    let (channel, speaker) = (given.integer(0), given.key(2));
    let is_pattern = [1, 2].map(|bit| given.integer(4) & bit != 0);
    let listens = me.own().kept.get::<Listens>();
    let is_same = |it: &&mut Listen| {
        (it.channel, it.speaker, &it.name, &it.text) == (channel, speaker, &name, &text)
            && it.is_pattern == is_pattern
    };
    if let Some(same) = listens.open.iter_mut().find(is_same) {
        same.is_on = true;
        return Ok(same.handle);
    } else if listens.open.len() >= MAX_LISTENS {
        return Err(Stop::Fail(format!("a script may have {MAX_LISTENS} listens")));
    }
    let handle = listens.last_handle.max(0).checked_add(1).unwrap_or(1);
    listens.last_handle = handle;
    let patterns = Default::default();
    let mut listen =
        Listen { handle, channel, name, speaker, text, is_on: true, is_pattern, patterns };
    me.spent += Pattern::COST * is_pattern.iter().filter(|it| **it).count() as i64;
    if let Err(cause) = listen.compile() {
        complain(me, &format!("{}: {cause}", given.function.name));
        return Ok(-1);
    }
    change(&mut me.region.scripts, me.id, |open| open.push(listen));
    Ok(handle)
}

impl Listen {
    fn compile(&mut self) -> Result<(), regex_lite::Error> {
        for (index, source) in [&self.name, &self.text].into_iter().enumerate() {
            if self.is_pattern[index] {
                let source = &source[..source.floor_char_boundary(MAX_LINE_BYTES)];
                self.patterns[index] = Some(Box::new(Pattern::new(source)?));
            }
        }
        Ok(())
    }

    /// `afford` is asked for the steps that a regular expression may take.
    fn matches(&mut self, speech: &Speech, afford: &mut impl FnMut(u32) -> bool) -> bool {
        let is_wanted = self.speaker.is_nil() || self.speaker == speech.speaker;
        if !self.is_on || self.channel != speech.channel || !is_wanted {
            return false;
        }
        // A stored listen's patterns are compiled at their first use, so that a start costs little.
        let is_ready = self.patterns.each_ref().map(Option::is_some) == self.is_pattern
            || (afford(2 * Pattern::COST as u32) && self.compile().is_ok());
        if !is_ready {
            return false;
        }
        let mut fits = |index: usize, wanted: &str, said: &str| match &self.patterns[index] {
            Some(pattern) => afford(pattern.steps(said)) && pattern.is_in(said),
            None => wanted.is_empty() || wanted == said,
        };
        fits(0, &self.name, speech.name) && fits(1, &self.text, speech.text)
    }
}

/// No prim hears itself. Gives what it has cost, in the machine's units.
pub fn hear(region: &mut Region, speech: &Speech, earshot: Earshot) -> i64 {
    let Region { scripts, scene, now, .. } = &mut *region;
    let Channels { channels, allowances } = scripts.shared.get();
    let (channel, mut cost, mut missed) = (speech.channel, 0, None);
    let hears = |id: &ScriptId| {
        cost += COST_PER_LISTENER;
        let Some(own) = scripts.instances.get_mut(id).map(|it| &mut it.own) else { return false };
        let is_near = |place: &PrimPlace| match earshot {
            Earshot::Within(range, of) => scene.pose_for_scripts(*place).0.distance(of) <= range,
            Earshot::Where(is_near) => is_near(scene, *place),
        };
        let prim = own.place(scene).filter(is_near).and_then(|place| scene.objects().prim(place));
        let Some(prim) = prim.filter(|prim| prim.id.0 != speech.speaker) else { return false };
        let mut afford = |steps: u32| {
            let is_allowed =
                allowances.entry(prim.owner).or_default().take_many(*now, MATCHING, steps);
            if is_allowed {
                cost += i64::from(steps);
            } else {
                missed = Some(*id);
            }
            is_allowed
        };
        own.kept.get::<Listens>().open.iter_mut().any(|listen| listen.matches(speech, &mut afford))
    };
    let listeners = channels.range((channel, ScriptId(0))..=(channel, ScriptId(u64::MAX)));
    let listeners: Vec<_> = listeners.map(|&(_, id)| id).filter(hears).collect();
    if !listeners.is_empty() {
        let Speech { name, speaker, text, .. } = *speech;
        let heard =
            event("listen", [channel.into(), name.into(), speaker.to_string().into(), text.into()]);
        listeners.into_iter().for_each(|id| post(region, id, heard.clone()));
    }
    if let Some(mut me) = missed.and_then(|id| Acting::of(region, id)) {
        complain(&mut me, "too much matching of patterns, so a line was missed");
    }
    cost
}
