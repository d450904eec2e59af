//! The region's figures in a viewer's statistics bar.

use super::handshake::region_flags;
use crate::net::Payload;
use crate::protocol::messages::{SimStats, sim_stats};
use crate::viewer::Region;
use std::time::{Duration, Instant};

/// What is shown as the frame rate of a region that keeps up, whatever its real one.
pub const FULL_SPEED: f32 = 55.0;
const PERIOD: Duration = Duration::from_secs(3);

/// The numbers by which viewers know the figures.
#[derive(Clone, Copy, PartialEq)]
pub enum Stat {
    TimeDilation = 0,
    FrameRate = 1,
    PhysicsFrameRate = 2,
    AgentUpdates = 3,
    FrameMs = 4,
    NetMs = 5,
    OtherMs = 6,
    PhysicsMs = 7,
    AgentMs = 8,
    ScriptMs = 10,
    Prims = 11,
    Agents = 13,
    ChildAgents = 14,
    Scripts = 15,
    PacketsIn = 17,
    PacketsOut = 18,
    SpareMs = 32,
}

/// Where the time of one frame, or of several, went.
#[derive(Clone, Copy, Default)]
pub struct FrameCost {
    pub total: Duration,
    pub network: Duration,
    pub physics: Duration,
    pub scripts: Duration,
    pub agents: Duration,
}

/// Sums since the last report.
#[derive(Default)]
pub struct Meter {
    pub agent_updates: u32,
    /// Since the region woke.
    pub frame_number: u64,
    /// As last reported. There are none while nobody is here.
    figures: Vec<(Stat, f32)>,
    since: Option<Instant>,
    frames: u32,
    cost: FrameCost,
    /// In and out, over the circuits that were open at `since`.
    packets: [u64; 2],
}

impl Region {
    /// Counts a finished frame, and reports to everyone when that is due.
    pub fn count_frame(&mut self, cost: FrameCost) {
        let frame_number = self.meter.frame_number + 1;
        if self.scene.presences.count() == 0 {
            // It may be dozing, which is no lack of speed.
            return self.meter = Meter { frame_number, ..Meter::default() };
        }
        let meter = &mut self.meter;
        meter.frame_number = frame_number;
        let Some(since) = meter.since else { return meter.since = Some(self.now) };
        meter.frames += 1;
        meter.cost.total += cost.total;
        meter.cost.network += cost.network;
        meter.cost.physics += cost.physics;
        meter.cost.scripts += cost.scripts;
        meter.cost.agents += cost.agents;
        if self.now < since + PERIOD {
            return;
        }
        let counters = self.viewers.iter().map(|viewer| viewer.circuit.counters());
        let packets = counters
            .fold([0; 2], |sum, it| [sum[0] + it.packets_received, sum[1] + it.packets_sent]);
        let figures = measure(self, self.now - since, packets);
        let since = Some(self.now);
        self.meter = Meter { frame_number, figures, since, packets, ..Meter::default() };
        let report = Payload::new(&report(self));
        for (presence, _) in self.scene.presences.roots() {
            if let Some(viewer) = self.viewers.get_mut(presence.agent) {
                viewer.send_if_room(&report);
            }
        }
    }
}

/// A count as it is now, or a time or rate as it was last reported.
pub fn figure(region: &Region, stat: Stat) -> f32 {
    let (scene, reported) = (&region.scene, region.meter.figures.iter().find(|it| it.0 == stat));
    match (stat, reported) {
        (_, Some(&(_, value))) => value,
        (Stat::Scripts, _) => region.scripts.count() as f32,
        (Stat::Prims, _) => scene.objects().prim_count() as f32,
        (Stat::Agents, _) => scene.presences.visitors().count() as f32,
        (Stat::ChildAgents, _) => {
            (scene.presences.count() - scene.presences.visitors().count()) as f32
        }
        (Stat::TimeDilation, None) => 1.0,
        (Stat::FrameRate | Stat::PhysicsFrameRate, None) => FULL_SPEED,
        (_, None) => 0.0,
    }
}

fn measure(region: &Region, span: Duration, packets: [u64; 2]) -> Vec<(Stat, f32)> {
    let meter = &region.meter;
    let (cost, seconds, frames) = (meter.cost, span.as_secs_f32(), meter.frames as f32);
    let speed = (frames / seconds / region.simulator.settings.frames_per_second as f32).min(1.0);
    let ms = |time: Duration| time.as_secs_f32() * 1000.0 / frames;
    let packet_rate = |way: usize| packets[way].saturating_sub(meter.packets[way]) as f32 / seconds;
    let named = cost.network + cost.physics + cost.agents + cost.scripts;
    vec![
        (Stat::TimeDilation, speed),
        (Stat::FrameRate, speed * FULL_SPEED),
        (Stat::PhysicsFrameRate, speed * FULL_SPEED),
        (Stat::AgentUpdates, meter.agent_updates as f32 / seconds),
        (Stat::FrameMs, ms(span)),
        (Stat::NetMs, ms(cost.network)),
        (Stat::PhysicsMs, ms(cost.physics)),
        (Stat::AgentMs, ms(cost.agents)),
        (Stat::ScriptMs, ms(cost.scripts)),
        (Stat::OtherMs, ms(cost.total.saturating_sub(named))),
        (Stat::SpareMs, ms(span.saturating_sub(cost.total))),
        (Stat::PacketsIn, packet_rate(0)),
        (Stat::PacketsOut, packet_rate(1)),
    ]
}

fn report(region: &Region) -> SimStats {
    let scene = &region.scene;
    let counts = [Stat::Scripts, Stat::Prims, Stat::Agents, Stat::ChildAgents];
    let figures = region.meter.figures.iter().copied();
    let figures = figures.chain(counts.map(|stat| (stat, figure(region, stat))));
    // A viewer takes the region's flags and capacity from each report.
    let (flags, (x, y)) = (region_flags(scene), region.local.info.handle.metres());
    SimStats {
        region: sim_stats::Region {
            region_x: x / 256,
            region_y: y / 256,
            region_flags: flags,
            object_capacity: scene.max_prims(),
        },
        stat: figures
            .map(|(id, stat_value)| sim_stats::Stat { stat_id: id as u32, stat_value })
            .collect(),
        pid_stat: Default::default(),
        region_info: vec![sim_stats::RegionInfo { region_flags_extended: flags.into() }],
    }
}
