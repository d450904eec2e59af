//! Who is where in a region, and which avatars and objects its frames spend their time on.
//!
//! A region takes it only while somebody reads it, so it costs nothing otherwise.

use super::Region;
use crate::profiler::{Lap, Nanos, Phase, Recorder, Suspect};
use crate::scene::PrimPlace;
use arc_swap::ArcSwapOption;
use region_format::{AgentId, LocalId, PrimId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_secs(1);
/// How long after the last reading a region goes on.
const LINGER: Duration = Duration::from_secs(5);
/// The weight that the past keeps at each census, which makes a mean over about ten seconds.
const FADE: f64 = 0.9;
const OBJECTS_LISTED: usize = 10;
/// Beyond the dearest of this number, an object's past is forgotten at each census.
const OBJECTS_FOLLOWED: usize = 100;

#[derive(Debug, Serialize)]
pub struct Census {
    /// All that have their avatar here.
    pub avatars: Vec<AvatarEntry>,
    /// The dearest first.
    pub objects: Vec<ObjectEntry>,
    #[serde(skip)]
    pub scripts: Vec<ScriptsEntry>,
}

#[derive(Debug, Serialize)]
pub struct AvatarEntry {
    pub id: AgentId,
    pub name: String,
    pub position: [f32; 3],
    /// Handling its viewer's messages, and choosing and sending its updates.
    pub ms_per_second: f64,
}

#[derive(Debug, Serialize)]
pub struct ObjectEntry {
    pub id: PrimId,
    pub name: String,
    pub prims: usize,
    /// Its scripts, encoding it, and its share of physics.
    pub ms_per_second: f64,
}

/// All the scripts of one object.
#[derive(Debug, Serialize, Deserialize)]
pub struct ScriptsEntry {
    pub id: PrimId,
    pub name: String,
    pub position: [f32; 3],
    pub ms_per_second: f64,
    pub memory_bytes: usize,
}

/// Where readers ask for a region's census and find it. They take no lock, and wake no region.
#[derive(Default)]
pub struct Desk {
    is_wanted: AtomicBool,
    latest: ArcSwapOption<Census>,
}

impl Desk {
    /// The first comes about a second after the first call.
    pub fn read(&self) -> Option<Arc<Census>> {
        self.is_wanted.store(true, Ordering::Relaxed);
        self.latest.load_full()
    }
}

/// The region's side of its [`Desk`].
pub struct Taker(Option<Costs>);

/// Sums of time that fade, beside the seconds that they cover, which fade alike.
struct Costs {
    wanted_at: Instant,
    taken_at: Instant,
    seconds: f64,
    avatars: FxHashMap<AgentId, f64>,
    objects: FxHashMap<LocalId, f64>,
    /// Since the last census.
    physics: Nanos,
}

impl Taker {
    pub fn new(region: &Region) -> Self {
        region.local.census.latest.store(None);
        Self(None)
    }

    /// For the end of each frame.
    pub fn follow(&mut self, region: &Region, recorder: &Recorder) {
        let (desk, now) = (&region.local.census, region.now);
        if desk.is_wanted.swap(false, Ordering::Relaxed) {
            self.0.get_or_insert_with(|| Costs::new(now)).wanted_at = now;
        }
        let Some(costs) = &mut self.0 else { return };
        let goes_on = now < costs.wanted_at + LINGER;
        costs.charge(&recorder.take_laps(goes_on), recorder.time_in(Phase::Physics));
        if !goes_on {
            *self = Self::new(region);
        } else if now >= costs.taken_at + PERIOD {
            desk.latest.store(Some(Arc::new(costs.take_census(region))));
        }
    }
}

impl Costs {
    fn new(now: Instant) -> Self {
        let (seconds, avatars, objects, physics) = Default::default();
        Self { wanted_at: now, taken_at: now, seconds, avatars, objects, physics }
    }

    fn charge(&mut self, laps: &[Lap], physics: Nanos) {
        self.physics += physics;
        for lap in laps {
            let sum = match lap.suspect {
                Suspect::Message(agent, _) | Suspect::Serving(agent) => {
                    self.avatars.entry(agent).or_default()
                }
                Suspect::Encoding(root) | Suspect::Script(root) => {
                    self.objects.entry(root).or_default()
                }
                Suspect::Command => continue,
            };
            *sum += lap.time as f64;
        }
    }

    /// The solver does not time its bodies, so each moving prim and avatar counts as one part.
    fn share_out_physics(&mut self, Region { scene, .. }: &Region) {
        let moving: usize = scene.moving_objects().map(|object| object.prims().len()).sum();
        let parts = moving + scene.presences.roots().count();
        let physics = std::mem::take(&mut self.physics) as f64;
        for object in scene.moving_objects() {
            *self.objects.entry(object.root().local_id).or_default() +=
                physics * object.prims().len() as f64 / parts as f64;
        }
    }

    fn take_census(&mut self, region: &Region) -> Census {
        self.share_out_physics(region);
        self.seconds += (region.now - self.taken_at).as_secs_f64();
        self.taken_at = region.now;
        let (presences, objects) = (&region.scene.presences, region.scene.objects());
        let (seconds, object) = (self.seconds, |root| objects.get(objects.slot_of(root)?));
        let rate = |nanos: f64| nanos / 1e6 / seconds;

        let mut dearest: Vec<_> = self.objects.drain().collect();
        dearest.sort_unstable_by(|one, other| other.1.total_cmp(&one.1));
        let dearest = dearest.into_iter().filter_map(|(root, cost)| Some((object(root)?, cost)));
        let dearest: Vec<_> = dearest.take(OBJECTS_FOLLOWED).collect();
        let listed = dearest.iter().take(OBJECTS_LISTED).map(|(object, cost)| ObjectEntry {
            id: object.root().id,
            name: object.root().name.to_string(),
            prims: object.prims().len(),
            ms_per_second: rate(*cost),
        });
        let avatars = presences.roots().map(|(presence, avatar)| AvatarEntry {
            id: presence.agent,
            name: presence.name(),
            position: avatar.position().to_array(),
            ms_per_second: self.avatars.get(&presence.agent).map_or(0.0, |cost| rate(*cost)),
        });
        let census = Census {
            avatars: avatars.collect(),
            objects: listed.collect(),
            scripts: top_scripts(region),
        };

        self.seconds *= FADE;
        self.objects.extend(dearest.iter().map(|(it, cost)| (it.root().local_id, cost * FADE)));
        self.avatars.retain(|agent, _| presences.get(*agent).is_some());
        self.avatars.values_mut().for_each(|cost| *cost *= FADE);
        census
    }
}

fn top_scripts(Region { scripts, scene, now, .. }: &Region) -> Vec<ScriptsEntry> {
    let top = scripts.top(*now, OBJECTS_LISTED, |_| true).into_iter().filter_map(|usage| {
        let root = scene.objects().get(usage.slot)?.root();
        let (position, _) = scene.pose_for_scripts(PrimPlace { object: usage.slot, link: 0 });
        Some(ScriptsEntry {
            id: root.id,
            name: root.name.to_string(),
            position: position.to_array(),
            ms_per_second: usage.ms_per_second.into(),
            memory_bytes: usage.memory_bytes,
        })
    });
    top.collect()
}
