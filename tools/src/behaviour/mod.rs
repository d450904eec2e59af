//! What bots do with their avatars: a behaviour drawn by weight, carried out in steps.

mod cross;
mod walk;

pub use walk::LONGEST_LEG;

use crate::Random;
use crate::client::{Land, Viewer};
use crate::scenario::{Behaviour, Group, Region};
use cross::Crossing;
use glam::{Vec2, Vec3, Vec3Swizzles};
use heartland::scene::locomotion::ControlFlags;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use std::collections::VecDeque;
use std::time::{Duration, Instant};
use walk::{WALK_METRES_PER_SECOND, Walker};

/// What a viewer sends while the forward key is held.
const FORWARD: ControlFlags = ControlFlags::AT_POS.union(ControlFlags::FAST_AT);
const FLY_METRES_PER_SECOND: f32 = 14.0;
/// Above where the bot began, and so over a town's roofs.
const FLIGHT_METRES: f32 = 15.0;
const LEGS: u32 = 3;
const BREATH: Duration = Duration::from_secs(1);
const STAY: Duration = Duration::from_secs(3);
const MAX_FALL: Duration = Duration::from_secs(10);
const REST_METRES_PER_SECOND: f32 = 0.5;
const ARMS_LENGTH_METRES: f32 = 2.0;
const EDGE_METRES: f32 = 5.0;

/// How much a run lets its bots do.
#[derive(Clone, Copy, PartialEq)]
pub enum Leeway {
    /// Nothing new but walking, for those that walk.
    WalkOnly,
    /// Anything but logging out.
    Stay,
    Anything,
    /// To finish what would leave something behind, and then to log out.
    Leave,
}

pub struct Pilot<'a> {
    pub group: &'a Group,
    /// Where teleports may go. If there is nowhere, they stay within the region.
    destinations: &'a [Land],
    /// Of this bot's own centre from the group's.
    offset: Vec2,
    random: Random,
    walker: Walker,
    steps: VecDeque<Step>,
    step_began: Option<Instant>,
}

enum Step {
    Roam {
        legs: u32,
        flying: bool,
    },
    Cross(Option<Crossing>),
    Pause(Duration),
    /// Standing still, on the ground.
    Settle,
    Do(Deed),
}

#[derive(Clone, Copy)]
enum Deed {
    Say,
    Teleport,
    Build,
    Lift,
    Delete,
    Sit,
    Stand,
    Wear,
    TakeOff,
    FetchTexture,
    FetchInventory,
    LogOut,
}

impl<'a> Pilot<'a> {
    pub fn new(group: &'a Group, destinations: &'a [Land], seed: u64) -> Self {
        let mut random = Random::seed_from_u64(!seed);
        let offset = group.spread.map(|metres| metres.0 * random.random_range(-1.0..1.0)).into();
        let walker = Walker::new(Vec2::ZERO, group.reach.0, Random::seed_from_u64(seed));
        Self {
            group,
            destinations,
            offset,
            random,
            walker,
            steps: <_>::default(),
            step_began: None,
        }
    }

    pub fn choose_start(&mut self, region: &Region) -> Vec3 {
        self.steps.clear();
        self.step_began = None;
        self.choose_spot(Vec2::splat(region.size.metres() as f32))
    }

    fn choose_spot(&mut self, size: Vec2) -> Vec3 {
        self.centre_in(size);
        within(self.walker.choose_start(), size).extend(self.group.height.0)
    }

    fn centre_in(&mut self, size: Vec2) {
        let centre = self.group.centre.map_or(size / 2.0, |[x, y]| Vec2::new(x.0, y.0));
        self.walker.centre = within(centre + self.offset, size);
    }

    /// Call it before each of the viewer's updates.
    pub fn steer(&mut self, now: Instant, viewer: &mut Viewer, leeway: Leeway) {
        if leeway == Leeway::Leave {
            self.steps.retain(|step| match step {
                Step::Do(deed) => matches!(deed, Deed::Stand | Deed::Delete),
                Step::Cross(_) => viewer.scene().reached_border(now).is_some(),
                _ => false,
            });
            if self.steps.is_empty() && !viewer.is_busy() {
                viewer.log_out(now);
            }
        }
        // One step follows another within an update, so that a walker never stops.
        let mut has_planned = false;
        while viewer.is_present() && !viewer.is_busy() {
            if self.steps.is_empty() && !std::mem::replace(&mut has_planned, true) {
                self.plan(viewer, leeway);
            }
            let Some(mut step) = self.steps.pop_front() else { return };
            let elapsed = now - *self.step_began.get_or_insert(now);
            if !self.take(&mut step, now, elapsed, viewer) {
                return self.steps.push_front(step);
            }
            self.step_began = None;
        }
    }

    fn plan(&mut self, viewer: &mut Viewer, leeway: Leeway) {
        use {Deed::*, Step::*};
        let allowed = |&(behaviour, weight): &(Behaviour, u32)| match (leeway, behaviour) {
            (Leeway::Leave, _) | (Leeway::Stay, Behaviour::Relog) => 0,
            (Leeway::WalkOnly, _) if behaviour != Behaviour::Walk => 0,
            _ => weight,
        };
        viewer.keys = ControlFlags::empty();
        let chosen = self.group.behaviours.0.choose_weighted(&mut self.random, allowed);
        let Ok(&(behaviour, _)) = chosen else { return };
        self.steps.extend(match behaviour {
            Behaviour::Walk => vec![Roam { legs: LEGS, flying: false }],
            Behaviour::Fly => vec![Roam { legs: LEGS, flying: true }],
            Behaviour::Cross => vec![Cross(None)],
            Behaviour::Chat => vec![Do(Say), Pause(BREATH)],
            Behaviour::Teleport => vec![Do(Teleport), Pause(STAY)],
            Behaviour::Sit => vec![Settle, Do(Build), Do(Sit), Pause(STAY), Do(Stand), Do(Delete)],
            Behaviour::Build => vec![Settle, Do(Build), Do(Lift), Pause(STAY), Do(Delete)],
            Behaviour::Wear if viewer.scene().worn.is_some() => vec![Do(TakeOff), Pause(BREATH)],
            Behaviour::Wear => vec![Settle, Do(Build), Do(Wear), Pause(BREATH)],
            Behaviour::FetchTexture => vec![Pause(BREATH), Do(FetchTexture)],
            Behaviour::FetchInventory => vec![Pause(BREATH), Do(FetchInventory)],
            Behaviour::Relog => vec![Pause(BREATH), Do(LogOut)],
        });
    }

    /// Says whether the step is over.
    fn take(
        &mut self,
        step: &mut Step,
        now: Instant,
        elapsed: Duration,
        viewer: &mut Viewer,
    ) -> bool {
        viewer.keys = ControlFlags::empty();
        match step {
            Step::Roam { legs, flying } => self.roam(now, viewer, legs, *flying),
            Step::Cross(crossing) => cross::steer(crossing, now, elapsed, viewer, self.ceiling()),
            Step::Pause(time) => elapsed >= *time,
            Step::Settle => {
                let speed = viewer.scene().own_fix().map_or(0.0, |fix| fix.velocity.length());
                elapsed >= MAX_FALL || elapsed >= BREATH && speed < REST_METRES_PER_SECOND
            }
            Step::Do(deed) => {
                self.act(*deed, now, viewer);
                true
            }
        }
    }

    fn ceiling(&self) -> f32 {
        self.group.height.0 + FLIGHT_METRES
    }

    fn roam(&mut self, now: Instant, viewer: &mut Viewer, legs: &mut u32, flying: bool) -> bool {
        let position = viewer.position(now);
        if self.walker.is_due(now) {
            let journal = viewer.scene().journal.as_mut();
            journal.into_iter().for_each(|journal| journal.end_leg(now));
            let Some(left) = legs.checked_sub(1) else { return true };
            *legs = left;
            self.centre_in(viewer.land().size);
            let speed = if flying { FLY_METRES_PER_SECOND } else { WALK_METRES_PER_SECOND };
            self.walker.turn(now, position.xy(), speed);
            viewer.heading = self.walker.heading();
            viewer.scene().forget_border();
            if let Some(journal) = &mut viewer.scene().journal {
                journal.turned(now, self.walker.heading());
            }
        }
        viewer.keys = if flying { flight(position, self.ceiling()) } else { FORWARD };
        false
    }

    fn act(&mut self, deed: Deed, now: Instant, viewer: &mut Viewer) {
        match deed {
            Deed::Say => viewer.say(now, format!("Hello, number {}.", self.random.random::<u16>())),
            Deed::Teleport => {
                let land = self.destinations.choose(&mut self.random).copied();
                let land = land.unwrap_or(viewer.land());
                viewer.teleport(now, land.handle, self.choose_spot(land.size));
            }
            Deed::Build => {
                let here = viewer.position(now);
                let ahead = here.xy() + Vec2::from_angle(viewer.heading) * ARMS_LENGTH_METRES;
                let size = [(); 3].map(|()| self.random.random_range(0.3..0.7)).into();
                viewer.build(now, within(ahead, viewer.land().size).extend(here.z), size);
            }
            Deed::Lift => viewer.lift_box(),
            Deed::Delete => viewer.delete_box(now),
            Deed::Sit => viewer.sit_on_box(now),
            Deed::Stand => viewer.stand_up(now),
            Deed::Wear => viewer.wear_box(now),
            Deed::TakeOff => viewer.take_off(now),
            Deed::FetchTexture => viewer.fetch_texture(now, &mut self.random),
            Deed::FetchInventory => viewer.fetch_inventory(now, &mut self.random),
            Deed::LogOut => viewer.log_out(now),
        }
    }
}

fn within(spot: Vec2, size: Vec2) -> Vec2 {
    spot.max(Vec2::splat(EDGE_METRES)).min(size - EDGE_METRES)
}

/// Climbs to `height`, and then flies forward.
fn flight(position: Vec3, height: f32) -> ControlFlags {
    let climb = ControlFlags::UP_POS | ControlFlags::FAST_UP;
    ControlFlags::FLY | if position.z < height { climb } else { FORWARD }
}
