//! The region that a script is in: its facts and figures, its notices and its restarts.

use super::rights::{self, is_manager};
use super::{Acting, Library, Stop, refused};
use crate::script::Value;
use crate::viewer::restart;
use crate::viewer::scripting::context::Arguments;
use crate::viewer::scripting::library::chat::spend_line;
use crate::viewer::topics::handshake::{PRODUCT, region_flags};
use crate::viewer::topics::stats::{Stat, figure};
use glam::Vec3;

const VERSION: &str = concat!("Heartland ", env!("CARGO_PKG_VERSION"));
/// Scripts tell by these which library and which dialect they have.
pub(super) const PLATFORM: &str = "OpenSim";
const DIALECT: &str = "YEngine";
const PHYSICS_ENGINE: &str = "Rapier";
/// An alert's text has a length of one byte, and ends in a zero.
const MAX_NOTICE_BYTES: usize = 254;
/// A shorter delay cancels a restart.
const LEAST_RESTART_SECONDS: f32 = 15.0;

/// Each with its `SIM_STAT_` number, if it has one, and its `STATS_` index. The rest are 0.
const STATS: [(Stat, Option<i32>, usize); 17] = [
    (Stat::TimeDilation, None, 0),
    (Stat::FrameRate, None, 1),
    (Stat::PhysicsFrameRate, Some(1), 2),
    (Stat::AgentUpdates, Some(2), 3),
    (Stat::Agents, Some(10), 4),
    (Stat::ChildAgents, Some(11), 5),
    (Stat::Prims, None, 6),
    (Stat::FrameMs, Some(3), 8),
    (Stat::NetMs, Some(4), 9),
    (Stat::PhysicsMs, Some(6), 10),
    (Stat::OtherMs, Some(5), 12),
    (Stat::PacketsIn, Some(13), 13),
    (Stat::PacketsOut, Some(14), 14),
    (Stat::AgentMs, Some(7), 16),
    (Stat::Scripts, Some(12), 19),
    (Stat::SpareMs, Some(22), 21),
    (Stat::ScriptMs, Some(9), 37),
];
const STATS_NPCS: usize = 47;
const STATS_LENGTH: usize = 48;

pub(super) fn register(library: &mut Library) {
    library.read("llGetRegionName", |me, _| me.info.name.clone());
    library.read("llGetRegionCorner", |me, _| super::grid::corner(me.info));
    library.read("llGetRegionAgentCount", |me, _| me.scene.presences.roots().count());
    library.read("llGetRegionFlags", |me, _| region_flags(me.scene) as i32);
    library
        .read("osGetRegionSize", |me, _| Vec3::new(1.0, 1.0, 0.0) * me.info.size.metres() as f32);
    library.read("llGetSimulatorHostname", |me, _| me.settings.public_host().to_owned());
    library.read("osGetSimulatorVersion", |_, _| VERSION);
    library.read("osGetScriptEngineName", |_, _| DIALECT);
    library.read("osGetPhysicsEngineName", |_, _| PHYSICS_ENGINE);
    library.read("osGetPhysicsEngineType", |_, _| PHYSICS_ENGINE);
    library.act("llGetEnv", fact);
    library.act("llGetRegionFPS", |me, _| figure(me.region, Stat::FrameRate));
    library.act("llGetRegionTimeDilation", |me, _| figure(me.region, Stat::TimeDilation));
    library.act("llGetSimStats", |me, given| {
        let found = STATS.iter().find(|(_, number, _)| *number == Some(given.integer(0)));
        found.map_or(0.0, |&(stat, ..)| figure(me.region, stat))
    });
    library.act("osGetRegionStats", |me, _| {
        let mut all = vec![Value::Float(0.0); STATS_LENGTH];
        for (stat, _, index) in STATS {
            all[index] = f64::from(figure(me.region, stat)).into();
        }
        all[STATS_NPCS] = (me.region.scene.presences.npcs().len() as f64).into();
        me.spent += 500 + 10 * me.region.scene.presences.count() as i64;
        all
    });
    library.act("osGetSimulatorMemory", |me, given| memory(me, given, 1024.0));
    library.act("osGetSimulatorMemoryKB", |me, given| memory(me, given, 1.0));
    library.act("osRegionNotice", notice);
    library.act("osRegionRestart", restart);
}

fn fact(me: &mut Acting, given: Arguments) -> String {
    let region = &*me.region;
    let (scene, settings) = (&region.scene, &region.simulator.settings);
    let started = u64::from(region.local.started);
    match given.short_text(0, 64).to_lowercase().as_str() {
        "agent_limit" => region.agent_limit().to_string(),
        "dynamic_pathfinding" | "region_idle" => "0".into(),
        "estate_id" => scene.estate().id.to_string(),
        "estate_name" => scene.estate().name.clone(),
        "frame_number" => region.meter.frame_number.to_string(),
        "region_cpu_ratio" => "1".into(),
        "region_product_name" => PRODUCT.into(),
        "region_product_sku" | "sim_channel" => PLATFORM.into(),
        "region_start_time" => started.to_string(),
        "region_up_time" => scene.since_1970().as_secs().saturating_sub(started).to_string(),
        "sim_version" => VERSION.into(),
        "simulator_hostname" => settings.public_host().into(),
        "region_max_prims" => scene.max_prims().to_string(),
        "region_object_bonus" => scene.settings().object_bonus.to_string(),
        "whisper_range" => settings.whisper_distance.to_string(),
        "chat_range" => settings.say_distance.to_string(),
        "shout_range" => settings.shout_distance.to_string(),
        _ => String::new(),
    }
}

/// Of the whole process.
fn memory(me: &mut Acting, given: Arguments, per_kibibyte: f64) -> Result<(), Stop> {
    let resident = |_: &_| crate::profiler::process_status("VmRSS:").unwrap_or_default();
    Err(me.wait_for(given.function, resident, move |_, size| (size * per_kibibyte) as i32))
}

fn notice(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    if !is_manager(me) {
        return Ok(());
    } else if given.values.len() == 1 {
        rights::spend_as_manager(me)?;
        me.region.alert_everyone(given.short_text(0, MAX_NOTICE_BYTES));
    } else if me.region.scene.presences.avatar(given.key(0)).is_some() {
        spend_line(me)?;
        me.region.alert(given.key(0), given.short_text(1, MAX_NOTICE_BYTES));
    }
    Ok(())
}

fn restart(me: &mut Acting, given: Arguments) -> Result<bool, Stop> {
    if !is_manager(me) {
        return Ok(false);
    }
    rights::spend_as_manager(me)?;
    let (owner, text) = (me.prim().owner, given.short_text(1, MAX_NOTICE_BYTES));
    if given.float(0) >= LEAST_RESTART_SECONDS {
        restart::ask(me.region, owner, given.float(0) as i64).map_err(refused)?;
        if !text.is_empty() {
            me.region.alert_everyone(text);
        }
    } else if me.region.countdown.is_some() {
        restart::ask(me.region, owner, restart::CANCEL).map_err(refused)?;
    }
    Ok(true)
}
