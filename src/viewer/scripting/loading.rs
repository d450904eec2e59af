//! Fetches, compiles and restores scripts on a worker, and starts them when they come back.

use super::agenda::event;
use super::background::{self, Errand};
use super::changes::{Changed, changed};
use super::context::Acting;
use super::instance::{Activity, Body};
use super::library::{LIBRARY, chat::complain};
use super::storing::{self, Surroundings};
use super::{ScriptId, control, following};
use crate::script::{CompileError, Program, Programs, Script, Value};
use crate::services::ServiceResult;
use crate::viewer::{Region, Simulator};
use parking_lot::Mutex;
use region_format::{Asset, AssetId, AssetType, ScriptNote, TaskItem};
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};
use std::time::Duration;

/// Scripts in one job. The first start while the rest are being compiled.
const BATCH: usize = 64;
/// Past so many, broken sources are no longer logged.
const MAX_LOGGED: usize = 10_000;
const RETRY_AFTER: Duration = Duration::from_secs(30);

/// The programs that are in use anywhere in the process.
#[derive(Default)]
pub struct Compiled {
    by_source: Programs,
    by_asset: Mutex<HashMap<AssetId, Weak<Program>>>,
    logged: Mutex<HashSet<AssetId>>,
}

impl Compiled {
    /// For workers only.
    pub fn compile(&self, asset: &Asset) -> Result<Arc<Program>, CompileError> {
        // Old viewers ended a script with a zero byte.
        let program =
            self.by_source.get(String::from_utf8_lossy(&asset.data).trim_end_matches('\0'))?;
        let mut known = self.by_asset.lock();
        if known.len() == known.capacity() {
            known.retain(|_, program| program.strong_count() > 0);
        }
        known.insert(asset.id, Arc::downgrade(&program));
        Ok(program)
    }
}

enum Loaded {
    Started(Box<(Script, Option<Surroundings>)>),
    Broken(String),
    Unavailable,
}

/// Or why there is none.
fn program(simulator: &Simulator, id: AssetId) -> ServiceResult<Result<Arc<Program>, String>> {
    let known = simulator.programs.by_asset.lock().get(&id).and_then(Weak::upgrade);
    if let Some(known) = known {
        return Ok(Ok(known));
    }
    let source = simulator.services.assets.get(id)?.filter(|it| it.kind == AssetType::LSL_TEXT);
    let Some(source) = source else { return Ok(Err("its source is missing".into())) };
    Ok(simulator.programs.compile(&source).map_err(|error| format!("does not compile: {error}")))
}

/// Tells the operator once for each source. So it does a wearer, who would hear it at every border.
fn report_broken(region: &mut Region, id: ScriptId, cause: String) {
    let Some(item) = item_of(region, id).filter(|_| control::is_running(region, id)) else {
        return;
    };
    let (asset, script) = (item.asset, item.name.clone());
    let Some(mut me) = Acting::of(region, id) else { return };
    let mut logged = me.region.simulator.programs.logged.lock();
    let is_new = logged.len() < MAX_LOGGED && logged.insert(asset);
    if is_new {
        let (object, at) = (&me.object.root().name, me.region.scene.pose_for_scripts(me.place).0);
        let (region, at) = (&me.region.local.info.name, at.as_ivec3());
        tracing::info!(?region, ?object, %at, ?script, ?cause, "a script cannot run");
    }
    drop(logged);
    if is_new || me.region.scene.objects().wearing(me.place.object).is_none() {
        complain(&mut me, &cause);
    }
}

fn prepare(simulator: &Simulator, items: &[TaskItem]) -> Vec<Loaded> {
    let mut programs = HashMap::new();
    let prepare = |item: &TaskItem| {
        let found = programs.entry(item.asset).or_insert_with(|| program(simulator, item.asset));
        let program = match found {
            Ok(Ok(program)) => program,
            Ok(Err(cause)) => return Loaded::Broken(cause.clone()),
            Err(_) => return Loaded::Unavailable,
        };
        let (state, seed) = (item.note(ScriptNote::State), rand::random());
        Loaded::Started(Box::new(match state.and_then(|it| storing::read(it, program, seed)) {
            Some((machine, surroundings)) => (machine, Some(surroundings)),
            None => (Script::new(program.clone(), seed), None),
        }))
    };
    items.iter().map(prepare).collect()
}

fn item_of(region: &Region, id: ScriptId) -> Option<&TaskItem> {
    let own = &region.scripts.instances.get(&id)?.own;
    let prim = region.scene.objects().prim(own.place(&region.scene)?)?;
    prim.inventory.iter().find(|item| item.id == own.item)
}

pub fn load(region: &mut Region, scripts: Vec<ScriptId>, with_region: bool) {
    for batch in scripts.chunks(BATCH) {
        let found = batch.iter().filter_map(|&id| Some((id, item_of(region, id)?.clone())));
        let (ids, items): (Vec<_>, Vec<_>) = found.unzip();
        for &id in &ids {
            region.scripts.instances.entry(id).and_modify(|it| it.body = Body::Loading);
        }
        let work = move |simulator: &Simulator| prepare(simulator, &items);
        background::begin(region, Errand::Loading, work, move |region, loaded| {
            let mut loaded = loaded.into_iter().flatten();
            let mut places = Vec::new();
            for id in ids {
                start(region, id, loaded.next().unwrap_or(Loaded::Unavailable), with_region);
                places.extend(region.scripts.instances.get(&id).map(|it| it.own.place.object));
                region.scripts.review(id);
            }
            places.dedup();
            places.into_iter().for_each(|slot| following::show_flags(region, slot));
        });
    }
}

fn start(region: &mut Region, id: ScriptId, loaded: Loaded, with_region: bool) {
    let rezzed = item_of(region, id).and_then(|item| item.note(ScriptNote::Rezzed));
    let rezzed = rezzed.map(|parameter| parameter.parse().unwrap_or(0));
    let Some(instance) = region.scripts.instances.get_mut(&id) else { return };
    let (machine, surroundings) = match loaded {
        Loaded::Started(started) => *started,
        Loaded::Broken(cause) => {
            (instance.body, instance.held) = (Body::Broken, Vec::new());
            return report_broken(region, id, cause);
        }
        Loaded::Unavailable => {
            return instance.body = Body::Unavailable(instance.own.clock(region.now) + RETRY_AFTER);
        }
    };
    let (slot, later) = (instance.own.place.object, std::mem::take(&mut instance.held));
    instance.own.clock = (Duration::ZERO, region.now);
    instance.embody(machine);
    let mut changes = Changed::empty();
    if let Some(surroundings) = surroundings {
        changes.set(Changed::OWNER, surroundings.owner != instance.owner);
        changes
            .set(Changed::REGION, surroundings.region != region.local.info.id && rezzed.is_none());
        instance.activity = surroundings.asleep_until.map_or(Activity::Idle, Activity::Asleep);
        surroundings.give_to(&mut instance.own, region.now);
    } else {
        instance.is_dirty = true;
    }
    let was_here = rezzed.is_none() && !changes.contains(Changed::REGION);
    changes.set(Changed::REGION_START, with_region && was_here);
    instance.own.start_parameter = rezzed.unwrap_or(instance.own.start_parameter);
    instance.is_dirty |= rezzed.is_some() || changes.intersects(Changed::OWNER | Changed::REGION);

    let wearer = rezzed.and(region.scene.objects().wearing(slot)).map(|worn| worn.wearer);
    let news = [
        rezzed.map(|parameter| event("on_rez", [Value::Integer(parameter)])),
        wearer.map(|wearer| event("attach", [wearer.to_string().into()])),
        (!changes.is_empty()).then(|| changed(changes)),
    ];
    if instance.is_running {
        news.into_iter().flatten().chain(later).for_each(|event| instance.post(event));
    }
    storing::plan(region, id);
    for hook in &LIBRARY.starts {
        Acting::of(region, id).iter_mut().for_each(hook);
    }
}
