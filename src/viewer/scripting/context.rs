//! What a library function is given: its arguments, its script's prim, and the world around that.

use super::background::{self, Errand};
use super::instance::Own;
use super::kept::Shared;
use super::library::{Outcome, Stop};
use super::{ScriptId, calls, turns};
use crate::physics::unit;
use crate::scene::building::BuildError;
use crate::scene::{PrimPlace, Scene};
use crate::script::table::Function;
use crate::script::{Call, List, Value};
use crate::services::{RegionInfo, Services};
use crate::settings::Settings;
use crate::viewer::Region;
use crate::viewer::allowance::{Allowance, Rate};
use glam::{Quat, Vec3};
use region_format::{AssetId, AssetType, Object, Prim, PrimId, ScriptNote, TaskItem};
use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};
use uuid::Uuid;

pub const LINK_SET: i32 = -1;
const LINK_ALL_OTHERS: i32 = -2;
pub const LINK_ALL_CHILDREN: i32 = -3;
pub const LINK_THIS: i32 = -4;

/// In the machine's units: an edit copies its object, which is then compared, looked at and encoded.
const EDIT_COST: i64 = 1_000;
const EDIT_COST_PER_PRIM: i64 = 400;
const EDIT_COST_PER_ITEM: i64 = 150;
/// A script that goes on too fast is slowed, and its owner is told this often.
const THROTTLE_NEWS: Rate = Rate { burst: 1, each: Duration::from_secs(300) };

pub fn cost_of_copy(object: &Object) -> i64 {
    let cost = |it: &Prim| EDIT_COST_PER_PRIM + EDIT_COST_PER_ITEM * it.inventory.len() as i64;
    EDIT_COST + object.prims().iter().map(cost).sum::<i64>()
}

/// Each accessor gives the blank value for an argument that is missing or of another type.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub values: &'a [Value],
    /// What came with the event that is being handled.
    pub detected: &'a List,
    pub function: &'static Function,
}

impl<'a> Arguments<'a> {
    pub(super) fn of(call: &Call<'a>) -> Self {
        Self { values: call.arguments, detected: call.detected, function: call.function }
    }

    /// Leaves out the first few, so that `llSetLinkColor` can share `llSetColor`'s code.
    pub fn after(self, count: usize) -> Self {
        Self { values: self.values.get(count..).unwrap_or_default(), ..self }
    }

    fn get(self, index: usize) -> &'a Value {
        static BLANK: Value = Value::Integer(0);
        self.values.get(index).unwrap_or(&BLANK)
    }

    pub fn integer(self, index: usize) -> i32 {
        self.get(index).integer()
    }

    /// Always finite.
    pub fn float(self, index: usize) -> f32 {
        Some(self.get(index).float() as f32).filter(|it| it.is_finite()).unwrap_or_default()
    }

    pub fn text(self, index: usize) -> &'a str {
        self.get(index).text()
    }

    /// At most so many bytes of it.
    pub fn short_text(self, index: usize, bytes: usize) -> &'a str {
        let text = self.text(index);
        &text[..text.floor_char_boundary(bytes)]
    }

    /// Nil if it is no key.
    pub fn key<T: From<Uuid>>(self, index: usize) -> T {
        Uuid::try_parse(self.text(index)).unwrap_or_default().into()
    }

    /// Always finite.
    pub fn vector(self, index: usize) -> Vec3 {
        Some(self.get(index).vector().as_vec3()).filter(|it| it.is_finite()).unwrap_or_default()
    }

    /// Always of unit length.
    pub fn rotation(self, index: usize) -> Quat {
        unit(self.get(index).rotation().as_quat())
    }

    pub fn list(self, index: usize) -> &'a [Value] {
        self.get(index).list()
    }
}

/// The number that scripts know the prim of this index by.
pub fn link_number(prims: &[Prim], index: usize) -> i32 {
    if prims.len() > 1 { index as i32 + 1 } else { 0 }
}

/// The prim that holds the script, as it was when the call began or was last edited by it.
#[derive(Clone)]
pub struct Host {
    pub place: PrimPlace,
    pub object: Arc<Object>,
}

impl Host {
    fn of(scene: &Scene, own: &Own) -> Option<Self> {
        let place = own.place(scene)?;
        Some(Self { place, object: scene.objects().get(place.object)?.clone() })
    }

    /// Any prim of the region.
    pub fn named(scene: &Scene, prim: PrimId) -> Option<Self> {
        let place = scene.objects().find(prim)?;
        Some(Self { place, object: scene.objects().get(place.object)?.clone() })
    }

    /// For functions that take one link, and so no `LINK_` constant that may stand for several.
    pub fn one_link(&self, number: i32) -> Option<usize> {
        (number >= 0 || number == LINK_THIS).then(|| self.links(number).pop())?
    }

    pub fn linked_prim(&self, number: i32) -> Option<&Prim> {
        self.object.prims().get(self.one_link(number)?)
    }

    /// For where it is now, ask [`Scene::pose_for_scripts`].
    pub fn prim(&self) -> &Prim {
        &self.object.prims()[self.place.link]
    }

    pub fn root_place(&self) -> PrimPlace {
        PrimPlace { link: 0, ..self.place }
    }

    pub fn link_number(&self, index: usize) -> i32 {
        link_number(self.object.prims(), index)
    }

    /// The indices of the prims that a link number or a `LINK_` constant stands for.
    pub fn links(&self, number: i32) -> Vec<usize> {
        let (all, own) = (0..self.object.prims().len(), self.place.link);
        match number {
            LINK_SET => all.collect(),
            LINK_ALL_OTHERS => all.filter(|&index| index != own).collect(),
            LINK_ALL_CHILDREN => all.skip(1).collect(),
            LINK_THIS => vec![own],
            0 => vec![0],
            _ => {
                all.skip(usize::try_from(number).map_or(usize::MAX, |it| it - 1)).take(1).collect()
            }
        }
    }

    pub fn item_named(&self, name: &str) -> Option<&TaskItem> {
        self.prim().inventory.iter().find(|item| item.name == name)
    }

    /// By the name of an item in the prim, or else by its key.
    pub fn asset(&self, name: &str, kind: AssetType) -> Option<AssetId> {
        let item = self.item_named(name).filter(|item| item.asset_type == kind);
        item.map(|item| item.asset).or_else(|| Uuid::try_parse(name).ok().map(AssetId))
    }
}

/// The part of a region that any thread may read.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub now: Instant,
    pub scene: &'a Scene,
    info: &'a RegionInfo,
    settings: &'a Settings,
    shared: &'a Shared,
}

impl<'a> Setting<'a> {
    pub fn of(Region { now, scene, local, simulator, scripts, .. }: &'a Region) -> Self {
        let (info, settings) = (&local.info, &simulator.settings);
        Self { now: *now, scene, info, settings, shared: &scripts.shared }
    }
}

/// For a function that changes nothing but its own script, and so may run beside others.
pub struct Reading<'a> {
    host: Host,
    pub own: &'a mut Own,
    pub now: Instant,
    pub scene: &'a Scene,
    pub info: &'a RegionInfo,
    pub settings: &'a Settings,
    pub shared: &'a Shared,
    /// As [`Acting::spent`].
    pub spent: i64,
}

impl<'a> Reading<'a> {
    /// The script's own.
    pub fn item(&self) -> Option<&TaskItem> {
        self.prim().inventory.iter().find(|item| item.id == self.own.item)
    }

    pub(super) fn new(setting: Setting<'a>, own: &'a mut Own) -> Option<Self> {
        let Setting { now, scene, info, settings, shared } = setting;
        Some(Self {
            host: Host::of(scene, own)?,
            own,
            now,
            scene,
            info,
            settings,
            shared,
            spent: 0,
        })
    }

    pub fn clock(&self) -> Duration {
        self.own.clock(self.now)
    }
}

pub type Afterwards = Box<dyn FnOnce(&mut Region)>;

/// For a function that changes the region or sends something. It must not wait.
pub struct Acting<'a> {
    host: Host,
    pub region: &'a mut Region,
    pub id: ScriptId,
    /// Replaces the delay that the table gives the function.
    pub delay: Option<Duration>,
    /// In the machine's units. A function adds what it does that takes over a microsecond.
    pub spent: i64,
    pub(super) afterwards: Option<Afterwards>,
}

impl<'a> Acting<'a> {
    /// `None` if the script has gone.
    pub fn of(region: &'a mut Region, id: ScriptId) -> Option<Self> {
        let host = Host::of(&region.scene, &region.scripts.instances.get(&id)?.own)?;
        Some(Self { host, region, id, delay: None, spent: 0, afterwards: None })
    }

    pub fn own(&mut self) -> &mut Own {
        self.read().own
    }

    pub fn read(&mut self) -> Reading<'_> {
        let Region { now, scene, local, simulator, scripts, .. } = &mut *self.region;
        let instance = scripts.instances.get_mut(&self.id);
        let own = &mut instance.expect("what removes a script is done afterwards").own;
        let (info, settings, shared) = (&local.info, &simulator.settings, &scripts.shared);
        Reading { host: self.host.clone(), own, now: *now, scene, info, settings, shared, spent: 0 }
    }

    /// A topic's state for the whole region.
    pub fn shared<T: Default + Send + Sync + 'static>(&mut self) -> &mut T {
        self.region.scripts.shared.get()
    }

    /// For a script that is being started: whether it has come out of an inventory.
    pub fn is_just_rezzed(&mut self) -> bool {
        self.read().item().is_some_and(|it| it.note(ScriptNote::Rezzed).is_some())
    }

    /// For a change that copies the script's object.
    pub fn pay_for_copy(&mut self) {
        self.spent += cost_of_copy(&self.object);
    }

    /// Changes the prims of the script's object, within the limits of building.
    pub fn try_edit(&mut self, edit: impl FnOnce(&mut [Prim])) -> Result<(), BuildError> {
        self.pay_for_copy();
        let (scene, slot) = (&mut self.region.scene, self.host.place.object);
        scene.edit_by_script(slot, edit)?;
        self.host.object = scene.objects().get(slot).unwrap_or(&self.host.object).clone();
        Ok(())
    }

    /// Changes each prim of a link number. As scripts expect, what is refused passes in silence.
    pub fn edit_links(&mut self, number: i32, mut edit: impl FnMut(&mut Prim)) {
        let links = self.links(number);
        let _ = self.try_edit(|prims| links.into_iter().for_each(|link| edit(&mut prims[link])));
    }

    pub fn edit(&mut self, edit: impl FnMut(&mut Prim)) {
        self.edit_links(LINK_THIS, edit);
    }

    /// Does something as if the script were in another prim.
    pub fn visit<T>(&mut self, host: Host, work: impl FnOnce(&mut Acting) -> T) -> T {
        let home = std::mem::replace(&mut self.host, host);
        let result = work(self);
        let object = self.region.scene.objects().get(home.place.object).cloned();
        self.host = Host { object: object.unwrap_or(home.object), place: home.place };
        result
    }

    /// Ends the script's turn with this call, and then does that. It is for whatever stores, resets
    /// or removes scripts, which cannot be done to one in the middle of its turn.
    pub fn afterwards(&mut self, then: impl FnOnce(&mut Region) + 'static) {
        self.afterwards = Some(Box::new(then));
    }

    /// Whether the script may do one more of this kind of thing just now.
    pub fn allows(&mut self, what: &'static str, rate: Rate) -> bool {
        self.allows_many(what, rate, 1)
    }

    /// All or none. More than a burst count as one burst.
    pub fn allows_many(&mut self, what: &'static str, rate: Rate, count: usize) -> bool {
        let Reading { own, now, .. } = self.read();
        let index = own.allowances.iter().position(|(name, _)| *name == what);
        let index = index.unwrap_or_else(|| {
            own.allowances.push((what, Allowance::default()));
            own.allowances.len() - 1
        });
        own.allowances[index].1.take_many(now, rate, count.min(rate.burst as usize) as u32)
    }

    /// To be asked before anything is changed. Past the rate, the script sleeps and calls again.
    pub fn throttle(&mut self, what: &'static str, rate: Rate) -> Result<(), Stop> {
        if self.allows(what, rate) { Ok(()) } else { Err(self.slow_down(what, rate.each)) }
    }

    pub fn slow_down(&mut self, what: &str, wait: Duration) -> Stop {
        if self.allows("news of throttles", THROTTLE_NEWS) {
            self.own().warning = Some(format!("too much {what}, so it is being slowed down"));
        }
        Stop::Again(wait)
    }

    /// The script stays in its call while `work` runs on a worker, and `then` gives the result.
    /// If the script moves or the region restarts meanwhile, the call is made again. So it is if
    /// `then` gives [`Stop::Again`].
    pub fn wait_for<T: Send + 'static, R: Outcome>(
        &mut self,
        function: &'static Function,
        work: impl FnOnce(&Services) -> T + Send + 'static,
        then: impl FnOnce(&mut Acting, T) -> R + Send + 'static,
    ) -> Stop {
        let id = self.id;
        let life_of = move |region: &Region| region.scripts.instances.get(&id).map(|it| it.life);
        let life = life_of(self.region);
        let work = move |simulator: &crate::viewer::Simulator| work(&simulator.services);
        background::begin(self.region, Errand::Request, work, move |region, value| {
            let is_same = life_of(region) == life;
            let Some(mut me) = Acting::of(region, id).filter(|_| is_same) else { return };
            let busy = || Err(Stop::Mistake("the server is too busy".into()));
            let outcome = value.map_or_else(busy, |value| then(&mut me, value).into_result());
            me.region.scripts.background.spent += me.spent;
            if let Err(Stop::Again(delay)) = outcome {
                return turns::repeat(region, id, delay);
            }
            let reply = calls::reply(outcome, me.delay, function, me.own());
            let afterwards = me.afterwards.take();
            turns::answer(region, id, reply);
            afterwards.into_iter().for_each(|then| then(region));
        });
        Stop::Waiting
    }
}

impl Deref for Reading<'_> {
    type Target = Host;

    fn deref(&self) -> &Host {
        &self.host
    }
}

impl Deref for Acting<'_> {
    type Target = Host;

    fn deref(&self) -> &Host {
        &self.host
    }
}
