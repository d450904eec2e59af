//! A region's frames.

use super::slow_frames::{SlowFrame, slow_after};
use crate::profiler::{Frame, Phase, Recorder};
use crate::scene::Revision;
use crate::viewer::census::Taker;
use crate::viewer::{FrameCost, Inbox, Published, Region, on_frame, scripting};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How much of the reported speed comes from the latest frame.
const SPEED_SMOOTHING: f32 = 0.2;
/// A late frame covers more of the world's time, up to that of the lowest frame rate.
const LONGEST_STEP: Duration = Duration::from_nanos(1_000_000_000 / 11);
/// A region that only its scripts want has frames no closer together than this.
const DOZING_PERIOD: Duration = Duration::from_secs(1);

pub struct Heartbeat {
    pub region: Region,
    pub next_frame: Instant,
    pub recorder: Recorder,
    period: Duration,
    /// While it dozes, the next frame is then instead.
    dozes_until: Option<Instant>,
    /// The share of real time that frames are keeping up with.
    speed: f32,
    published: Revision,
    census: Taker,
}

impl Heartbeat {
    pub fn new(region: Region) -> Self {
        let period = Duration::from_secs(1) / region.simulator.settings.frames_per_second;
        let published = region.scene.revision();
        region.local.published.store(Arc::new(Published::Live(region.scene.view().into())));
        let (recorder, census) = (Recorder::default(), Taker::new(&region));
        let next_frame = region.now;
        Self {
            next_frame,
            region,
            recorder,
            period,
            dozes_until: None,
            speed: 1.0,
            published,
            census,
        }
    }

    pub fn due(&self) -> Instant {
        self.dozes_until.unwrap_or(self.next_frame)
    }

    /// Leaves out the frames before that moment. With none, frames go on at their usual rate.
    pub fn doze(&mut self, until: Option<Instant>) {
        if self.dozes_until.is_some() && until.is_none() {
            self.next_frame = self.next_frame.max(self.region.now);
        }
        self.dozes_until = until.map(|at| at.max(self.next_frame + (DOZING_PERIOD - self.period)));
    }

    /// Runs a frame if one is due. Otherwise it only answers those who are waiting.
    pub fn turn(&mut self, now: Instant, inbox: &Inbox) -> Option<(Frame, Option<SlowFrame>)> {
        self.region.now = now;
        if now < self.due() {
            self.recorder.time(Phase::BetweenFrames, || {
                self.region.drain(inbox);
                self.region.serve_hurried();
            });
            return None;
        }
        if self.dozes_until.is_some() {
            self.next_frame = now;
        }
        let step = self.keep_time(now);
        Some(self.frame(now, step, inbox))
    }

    fn frame(&mut self, now: Instant, step: Duration, inbox: &Inbox) -> (Frame, Option<SlowFrame>) {
        let (region, seconds) = (&mut self.region, step.as_secs_f32());
        let timer = self.recorder.clone();
        timer.time(Phase::Inbox, || region.drain(inbox));
        timer.time(Phase::Presences, || region.remove_lost_viewers());
        timer.time(Phase::Presences, || on_frame(region));
        timer.time(Phase::Presences, || region.scene.update_presences(now));
        timer.time(Phase::Scripts, || scripting::run(region, self.period));
        timer.time(Phase::Physics, || region.step_physics(seconds));
        timer.time(Phase::Encode, || {
            region.catalogue.update(&mut region.scene, seconds, self.speed)
        });
        timer.time(Phase::Cull, || region.serve_viewers());
        timer.time(Phase::Publish, || self.publish());
        timer.time(Phase::Publish, || self.census.follow(&self.region, &timer));
        let (frame, longest) = timer.finish();
        let time = |phase| Duration::from_nanos(frame.phase(phase));
        self.region.count_frame(FrameCost {
            total: Duration::from_nanos(frame.total),
            network: time(Phase::Inbox) + time(Phase::Cull),
            physics: time(Phase::Physics),
            scripts: time(Phase::Scripts),
            agents: time(Phase::Presences),
        });
        let is_slow = Duration::from_nanos(frame.cost()) > slow_after(self.period);
        let slow = is_slow.then(|| SlowFrame::explain(&frame, longest, &self.region));
        (frame, slow)
    }

    /// Gives the time that this frame covers. One that is a little late is made up for, and a later
    /// one takes a longer step. Time beyond that is given up: the world runs slow, as viewers are told.
    fn keep_time(&mut self, now: Instant) -> Duration {
        let owed = now.saturating_duration_since(self.next_frame).max(self.period);
        self.next_frame += owed;
        let step = owed.min(LONGEST_STEP);
        self.speed += (step.div_duration_f32(owed) - self.speed) * SPEED_SMOOTHING;
        step
    }

    pub fn publish(&mut self) {
        let Region { scene, local, .. } = &self.region;
        if std::mem::replace(&mut self.published, scene.revision()) != scene.revision() {
            local.published.store(Arc::new(Published::Live(scene.view().into())));
        }
    }
}
