//! A region's frames.

use super::timing::{FrameTimer, FrameTimes, Phase};
use crate::scene::Revision;
use crate::viewer::{FrameCost, Inbox, Published, Region, on_frame};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How much of the reported speed comes from the latest frame.
const SPEED_SMOOTHING: f32 = 0.2;

pub struct Heartbeat {
    pub region: Region,
    pub next_frame: Instant,
    period: Duration,
    /// The share of real time that frames are keeping up with.
    speed: f32,
    published: Revision,
}

impl Heartbeat {
    pub fn new(region: Region) -> Self {
        let period = Duration::from_secs(1) / region.simulator.settings.frames_per_second;
        let published = region.scene.revision();
        region.local.published.store(Arc::new(Published::Live(region.scene.view())));
        Self { next_frame: region.now, region, period, speed: 1.0, published }
    }

    /// Runs a frame if one is due. Otherwise it only answers those who are waiting.
    pub fn turn(&mut self, now: Instant, inbox: &Inbox) -> Option<FrameTimes> {
        self.region.now = now;
        if now < self.next_frame {
            self.region.drain(inbox);
            self.region.serve_hurried();
            return None;
        }
        self.keep_time(now);
        Some(self.frame(now, inbox))
    }

    fn frame(&mut self, now: Instant, inbox: &Inbox) -> FrameTimes {
        let (region, seconds) = (&mut self.region, self.period.as_secs_f32());
        let mut timer = FrameTimer::start();
        timer.time(Phase::Inbox, || region.drain(inbox));
        timer.time(Phase::Presences, || region.remove_lost_viewers());
        timer.time(Phase::Presences, || on_frame(region));
        timer.time(Phase::Presences, || region.scene.update_presences(now));
        timer.time(Phase::Physics, || region.step_physics(seconds));
        timer.time(Phase::Encode, || {
            region.catalogue.update(&mut region.scene, seconds, self.speed)
        });
        timer.time(Phase::Cull, || region.serve_viewers());
        timer.time(Phase::Publish, || self.publish());
        let times = timer.finish();
        self.region.count_frame(FrameCost {
            total: times.total,
            network: times.phase(Phase::Inbox) + times.phase(Phase::Cull),
            physics: times.phase(Phase::Physics),
            agents: times.phase(Phase::Presences),
        });
        times
    }

    /// A frame that is a little late is made up for. Time beyond that is given up, and the world
    /// runs slow, as viewers are told.
    fn keep_time(&mut self, now: Instant) {
        let lost = now.saturating_duration_since(self.next_frame + self.period);
        self.next_frame += self.period + lost;
        let speed = self.period.div_duration_f32(self.period + lost);
        self.speed += (speed - self.speed) * SPEED_SMOOTHING;
    }

    pub fn publish(&mut self) {
        let Region { scene, local, .. } = &self.region;
        if std::mem::replace(&mut self.published, scene.revision()) != scene.revision() {
            local.published.store(Arc::new(Published::Live(scene.view())));
        }
    }
}
