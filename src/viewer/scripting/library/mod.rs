//! The functions that need a region, a file for each topic.

mod animations;
mod animesh;
pub mod chat;
mod collisions;
mod contents;
pub mod controls;
mod coverage;
mod details;
mod detected;
mod dialogs;
mod face_media;
mod faces;
mod floods;
pub mod forces;
mod identity;
mod land;
mod linking;
mod links;
mod linkset_data;
mod listen_patterns;
pub mod listens;
mod looks;
mod material_maps;
mod notecards;
mod npcs;
mod outcome;
pub mod outside;
pub mod pacing;
mod particles;
mod pbr_faces;
mod people;
pub mod permissions;
mod placement;
mod prim_params;
mod rays;
mod relics;
mod rules;
mod running;
mod seats;
mod sensors;
mod shapes;
mod sounds;
mod time;
pub mod touch;
mod vehicles;

pub use coverage::coverage;
pub use dialogs::answer_dialog;
pub use outcome::{Outcome, Stop};
pub use people::on_frame;
pub use seats::note_rider;

use super::ScriptId;
use super::context::{Acting, Arguments, Reading};
use crate::script::Value;
use crate::script::table::{self, Function};
use crate::viewer::Region;
use std::sync::LazyLock;
use std::time::Duration;

pub(super) static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library::default();
    library.functions.resize_with(table::functions().len(), || None);
    library.raises(&["state_entry", "state_exit", "on_rez", "attach", "changed"]);
    library.frames.push(super::changes::tell_of_gaits);
    animations::register(&mut library);
    chat::register(&mut library);
    collisions::register(&mut library);
    contents::register(&mut library);
    controls::register(&mut library);
    details::register(&mut library);
    detected::register(&mut library);
    dialogs::register(&mut library);
    animesh::register(&mut library);
    face_media::register(&mut library);
    faces::register(&mut library);
    forces::register(&mut library);
    linking::register(&mut library);
    pacing::register(&mut library);
    pbr_faces::register(&mut library);
    relics::register(&mut library);
    identity::register(&mut library);
    land::register(&mut library);
    links::register(&mut library);
    linkset_data::register(&mut library);
    listens::register(&mut library);
    looks::register(&mut library);
    notecards::register(&mut library);
    outside::register(&mut library);
    npcs::register(&mut library);
    particles::register(&mut library);
    people::register(&mut library);
    permissions::register(&mut library);
    placement::register(&mut library);
    prim_params::register(&mut library);
    rays::register(&mut library);
    running::register(&mut library);
    seats::register(&mut library);
    sensors::register(&mut library);
    sounds::register(&mut library);
    time::register(&mut library);
    touch::register(&mut library);
    vehicles::register(&mut library);
    library
});

/// Why a script is to let go of what it holds in the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    StateChange,
    /// What it keeps, and its alarms, are dropped after the hooks have run.
    Reset,
    /// Its prim may have gone. If it goes on elsewhere, its state has been taken already.
    Removal,
}

type Answer = Result<Option<Value>, Stop>;
type Read = dyn Fn(&mut Reading, Arguments) -> Answer + Send + Sync;
type Act = dyn Fn(&mut Acting, Arguments) -> Answer + Send + Sync;
/// Is given the time, on the script's clock, for which it was set.
type Alarm = fn(&mut Acting, Duration);

#[derive(Clone)]
pub(super) enum Implementation {
    Read(std::sync::Arc<Read>),
    Act(std::sync::Arc<Act>),
    /// The second is for when the first gives [`Stop::Again`].
    Either(std::sync::Arc<Read>, std::sync::Arc<Act>),
}

/// A mistake in registering panics when the library is first used, and so in every test of it.
#[derive(Default)]
pub(super) struct Library {
    /// By the function's index in the table.
    functions: Vec<Option<Implementation>>,
    events: Vec<&'static str>,
    relics: Vec<&'static str>,
    alarms: Vec<(&'static str, Alarm)>,
    endings: Vec<fn(&mut Region, ScriptId, Ending)>,
    /// For each script that has been loaded, with any state that it came with.
    pub starts: Vec<fn(&mut Acting)>,
    /// Once a frame, if the region has any script.
    pub frames: Vec<fn(&mut Region)>,
}

impl Library {
    /// Every overload of a function that changes nothing but its own script.
    fn read<R: Outcome>(
        &mut self,
        name: &str,
        read: impl Fn(&mut Reading, Arguments) -> R + Send + Sync + 'static,
    ) {
        let read = move |me: &mut Reading, given: Arguments| read(me, given).into_result();
        self.add(name, &Implementation::Read(std::sync::Arc::new(read)));
    }

    /// Every overload of a function that changes the region or sends something.
    fn act<R: Outcome>(
        &mut self,
        name: &str,
        act: impl Fn(&mut Acting, Arguments) -> R + Send + Sync + 'static,
    ) {
        let act = move |me: &mut Acting, given: Arguments| act(me, given).into_result();
        self.add(name, &Implementation::Act(std::sync::Arc::new(act)));
    }

    /// A function that can mostly do without the region, but may have to wait for something.
    fn read_or_act<R: Outcome>(
        &mut self,
        name: &str,
        read: impl Fn(&mut Reading, Arguments) -> R + Send + Sync + 'static,
        act: impl Fn(&mut Acting, Arguments) -> R + Send + Sync + 'static,
    ) {
        let read = move |me: &mut Reading, given: Arguments| read(me, given).into_result();
        let act = move |me: &mut Acting, given: Arguments| act(me, given).into_result();
        self.add(
            name,
            &Implementation::Either(std::sync::Arc::new(read), std::sync::Arc::new(act)),
        );
    }

    /// A function that has no effect in OpenSimulator, and is shown as such on the coverage page.
    fn relic<R: Outcome>(
        &mut self,
        name: &'static str,
        result: impl Fn() -> R + Send + Sync + 'static,
    ) {
        self.read(name, move |_, _| result());
        self.relics.push(name);
    }

    /// A function on the script's own prim, and its twin that takes a link number first.
    fn act_on_links<R: Outcome + 'static>(
        &mut self,
        [own, linked]: [&str; 2],
        act: fn(&mut Acting, i32, Arguments) -> R,
    ) {
        self.act(own, move |me, given| act(me, super::context::LINK_THIS, given));
        self.act(linked, move |me, given| act(me, given.integer(0), given.after(1)));
    }

    fn add(&mut self, name: &str, implementation: &Implementation) {
        assert!(!table::overloads(name).is_empty(), "{name} is not in the table");
        for function in table::overloads(name) {
            let earlier =
                self.functions[usize::from(function.index)].replace(implementation.clone());
            assert!(earlier.is_none() && function.needs_world(), "{name} is implemented twice");
        }
    }

    /// For the coverage page.
    fn raises(&mut self, events: &[&'static str]) {
        assert!(events.iter().all(|name| table::event(name).is_some()), "{events:?}");
        self.events.extend(events);
    }

    /// What is done when a script's alarm of this name rings. The name is stored, and so is for ever.
    fn alarm(&mut self, name: &'static str, ring: Alarm) {
        assert!(self.alarm_named(name).is_none(), "there are two alarms named {name}");
        self.alarms.push((name, ring));
    }

    pub fn implementation(&self, function: &Function) -> Option<&Implementation> {
        self.functions.get(usize::from(function.index))?.as_ref()
    }

    pub fn alarm_named(&self, name: &str) -> Option<(&'static str, Alarm)> {
        self.alarms.iter().copied().find(|(known, _)| *known == name)
    }

    pub fn end(&self, region: &mut Region, id: ScriptId, ending: Ending) {
        self.endings.iter().for_each(|hook| hook(region, id, ending));
    }
}
