//! The child agents of one avatar: which should exist, and when they hear where it is.

use super::{Neighbours, Shunned, distance_to};
use crate::services::{CallError, CapsPath, ChildSeed, RegionInfo, Viewpoint};
use region_format::{RegionHandle, RegionId};
use std::time::{Duration, Instant};

/// However short the draw distance, regions this near are joined: a shout carries that far.
pub const MIN_REACH: f32 = 100.0;
/// The neighbours are looked over after this much movement. A child agent is kept until its region
/// is this much beyond reach, so that pacing about opens and closes nothing.
const SURVEY_METRES: f32 = 32.0;
const REPORT_METRES: f32 = 10.0;
/// One who has stopped is reported if this far from where they last were, so that chat is judged
/// by where they really stand.
const REST_METRES: f32 = 0.5;
const REPORT_GAP: Duration = Duration::from_secs(2);
/// A child agent that hears nothing for long closes itself.
const REMINDER_GAP: Duration = Duration::from_secs(20);
/// Longer than any call that concerns a child agent takes to fail.
const CALL_PATIENCE: Duration = Duration::from_secs(65);

pub struct Child {
    pub region: RegionInfo,
    pub caps_path: CapsPath,
    /// Its region has accepted it, and the viewer has been told.
    pub is_open: bool,
    /// When the call that is under way is given up. There is one at a time, so the latest wins.
    busy_until: Option<Instant>,
    is_behind: bool,
}

impl Child {
    fn open(region: &RegionInfo, caps_path: &CapsPath) -> Self {
        let (region, caps_path) = (region.clone(), caps_path.clone());
        Self { region, caps_path, is_open: true, busy_until: None, is_behind: true }
    }
}

pub enum Order {
    Open(RegionInfo, CapsPath),
    Report(RegionInfo),
    Close(RegionInfo),
    /// One that was handed on, in a region that is no neighbour.
    CloseAt(RegionHandle),
}

#[derive(Default)]
pub struct Children {
    all: Vec<Child>,
    /// Handed on by the last region, and not yet matched with neighbours.
    inherited: Vec<ChildSeed>,
    shunned: Shunned,
    /// Until then none is opened or closed.
    pub is_settled: bool,
    surveyed: Option<(Viewpoint, u32)>,
    reported: Option<(Viewpoint, Instant)>,
}

impl Children {
    pub fn inheriting(seeds: Vec<ChildSeed>) -> Self {
        Self { inherited: seeds, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.inherited.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Child> {
        self.all.iter()
    }

    pub fn get(&self, region: RegionId) -> Option<&Child> {
        self.iter().find(|child| child.region.id == region)
    }

    /// Those that the viewer knows of, for the next region to take over.
    pub fn seeds(&self) -> Vec<ChildSeed> {
        let open = self.iter().filter(|child| child.is_open);
        let seed =
            |it: &Child| ChildSeed { region: it.region.handle, caps_path: it.caps_path.clone() };
        open.map(seed).chain(self.inherited.iter().cloned()).collect()
    }

    /// Matches what was handed on with the neighbours, as soon as they are known.
    pub fn take_over(&mut self, neighbours: &Neighbours) {
        let Self { all, inherited, .. } = self;
        inherited.retain(|seed| {
            let mut known = neighbours.known().into_iter().flatten();
            let Some(region) = known.find(|region| region.handle == seed.region) else {
                return true;
            };
            if all.iter().all(|child| child.region.id != region.id) {
                all.push(Child::open(region, &seed.caps_path));
            }
            false
        });
    }

    /// Once a frame, while the avatar is going nowhere.
    pub fn tend(
        &mut self,
        now: Instant,
        (here, neighbours): (RegionHandle, &Neighbours),
        view: &Viewpoint,
        orders: &mut Vec<Order>,
    ) {
        let Some(known) = neighbours.known() else { return };
        self.take_over(neighbours);
        let is_stuck = |it: &mut Child| it.busy_until.take_if(|until| *until <= now).is_some();
        let lost = self.all.extract_if(.., |child| is_stuck(child) && !child.is_open).count();
        let is_current = self.surveyed.is_some_and(|(then, revision)| {
            revision == neighbours.revision() && !differs(&then, view, SURVEY_METRES)
        });
        if self.is_settled && (self.shunned.expire(now) || lost > 0 || !is_current) {
            self.surveyed = Some((*view, neighbours.revision()));
            self.survey(now, (here, known), view, orders);
        }
        self.report(now, view, orders);
    }

    fn survey(
        &mut self,
        now: Instant,
        (here, known): (RegionHandle, &[RegionInfo]),
        view: &Viewpoint,
        orders: &mut Vec<Order>,
    ) {
        orders.extend(self.inherited.drain(..).map(|seed| Order::CloseAt(seed.region)));
        let gone = self.all.extract_if(.., |child| {
            let is_listed = known.iter().any(|region| region.id == child.region.id);
            child.is_open && !(is_listed && Self::keeps(&child.region, here, view))
        });
        orders.extend(gone.map(|child| Order::Close(child.region)));
        for region in known.iter().filter(|region| beyond_reach(region, here, view) <= 0.0) {
            if self.get(region.id).is_none() && !self.shunned.contains(region.id) {
                let (caps_path, busy_until) = (CapsPath::random(), Some(now + CALL_PATIENCE));
                orders.push(Order::Open(region.clone(), caps_path.clone()));
                let region = region.clone();
                self.all.push(Child {
                    region,
                    caps_path,
                    is_open: false,
                    busy_until,
                    is_behind: true,
                });
            }
        }
    }

    /// Whether one who looks from there, in the frame of `here`, would keep a child in the region.
    pub fn keeps(region: &RegionInfo, here: RegionHandle, view: &Viewpoint) -> bool {
        beyond_reach(region, here, view) <= SURVEY_METRES
    }

    fn report(&mut self, now: Instant, view: &Viewpoint, orders: &mut Vec<Order>) {
        let is_due = self.reported.is_none_or(|(then, at)| {
            let metres =
                if view.velocity == glam::Vec3::ZERO { REST_METRES } else { REPORT_METRES };
            let has_news = differs(&then, view, metres) || then.throttles != view.throttles;
            now >= at + if has_news { REPORT_GAP } else { REMINDER_GAP }
        });
        if is_due {
            self.reported = Some((*view, now));
        }
        for child in &mut self.all {
            child.is_behind |= is_due;
            if child.is_behind && child.is_open && child.busy_until.is_none() {
                (child.is_behind, child.busy_until) = (false, Some(now + CALL_PATIENCE));
                orders.push(Order::Report(child.region.clone()));
            }
        }
    }

    /// Notes that a region has accepted this agent. Says whether the viewer has yet to hear of it.
    pub fn opened(&mut self, region: &RegionInfo, caps_path: &CapsPath) -> bool {
        if self.get(region.id).is_some_and(|it| it.is_open && it.caps_path == *caps_path) {
            return false;
        }
        self.forget(region.id);
        self.all.push(Child::open(region, caps_path));
        true
    }

    pub fn report_ended(&mut self, region: RegionId) {
        let ended = self.all.iter_mut().filter(|child| child.region.id == region && child.is_open);
        ended.for_each(|child| child.busy_until = None);
    }

    /// The agent there is gone, or never was. It is made again when the cause allows.
    pub fn lost(&mut self, now: Instant, region: RegionId, cause: &CallError) {
        self.forget(region);
        self.shunned.add(now, region, cause);
    }

    /// For a region that has lost the agent and may be asked again at once.
    pub fn forget(&mut self, region: RegionId) {
        self.all.retain(|child| child.region.id != region);
        self.shunned.forgive(region);
        self.surveyed = None;
    }

    /// Orders every one closed.
    pub fn close_all(self) -> impl Iterator<Item = Order> {
        let inherited = self.inherited.into_iter().map(|seed| Order::CloseAt(seed.region));
        self.all.into_iter().map(|child| Order::Close(child.region)).chain(inherited)
    }
}

fn beyond_reach(region: &RegionInfo, here: RegionHandle, view: &Viewpoint) -> f32 {
    let [body, camera] = [view.position, view.camera].map(|from| distance_to(region, here, from));
    (body - view.draw_distance.max(MIN_REACH)).min(camera - view.draw_distance)
}

fn differs(then: &Viewpoint, now: &Viewpoint, metres: f32) -> bool {
    then.position.distance(now.position) >= metres
        || then.camera.distance(now.camera) >= metres.max(REPORT_METRES)
        || then.draw_distance != now.draw_distance
}

/// The share of a viewer's bandwidth that a region so many metres away may use.
pub fn throttle_share(metres: f32) -> f32 {
    (1.0 - 0.3 * (metres / 256.0).powi(2)).max(0.2)
}
