//! Ten thousand transfers among real regions, while everything that can go wrong does.
//!
//! `HEARTLAND_SEED` chooses other errands and faults, and `HEARTLAND_TRANSFERS` another length.
//! Ids and the order of worker threads are not seeded, so two runs of one seed drift apart.

mod errands;
mod faults;
mod verdict;

use super::crossings::cart;
use super::*;
use crate::harness::PASSWORD;
use heartland::services::{Password, RegionInfo};
use heartland::transfer::offset_between;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use region_format::PrimId;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

const PEOPLE: u32 = 24;
const CARTS: u32 = 24;
/// The first so many people each ride the cart of their number.
const RIDERS: u32 = 4;
const SIMULATORS: usize = 3;

/// How often each thing has happened.
#[derive(Clone, Default)]
struct Ledger(Rc<RefCell<BTreeMap<&'static str, u64>>>);

impl Ledger {
    fn add(&self, what: &'static str, times: u64) {
        *self.0.borrow_mut().entry(what).or_default() += times;
    }

    fn count(&self, what: &str) -> u64 {
        self.0.borrow().get(what).copied().unwrap_or_default()
    }
}

/// Only those that were completed count.
const TRANSFERS: [&str; 5] =
    ["near teleports", "far teleports", "crossings", "seated crossings", "object crossings"];
const MISHAPS: [&str; 13] = [
    "calls lost",
    "answers lost",
    "calls delayed",
    "calls undelivered",
    "calls refused",
    "datagrams lost",
    "datagrams delayed",
    "simulators closed",
    "simulators killed",
    "logins after a death",
    "teleports cancelled",
    "teleports failed",
    "crossings failed",
];

struct Person {
    name: String,
    guest: Guest,
    cart: Option<PrimId>,
    was_in: RegionHandle,
    is_teleporting: bool,
    next_errand: Instant,
    cancel_at: Option<Instant>,
    /// When they last had exactly one avatar.
    was_single: Instant,
}

struct Storm {
    world: World,
    map: Vec<RegionInfo>,
    random: StdRng,
    ledger: Ledger,
    people: Vec<Person>,
    /// Where each cart was last seen at rest, and when it is pushed next.
    carts: BTreeMap<PrimId, (usize, Instant)>,
    outage: Option<faults::Outage>,
    next_outage: Instant,
}

impl Storm {
    fn gather(seed: u64) -> Self {
        let mut plan = Plan::alpha(256)
            .region("Beta", [1001, 1000], 256)
            .region("Far", FAR, 256)
            .simulator()
            .region("Gamma", [1000, 1001], 256)
            .region("Delta", [1001, 1001], 256)
            .simulator()
            .region("Wide", [1002, 1000], 512)
            .region("Farther", [1011, 1010], 256);
        plan.settings.frames_per_second = 11;
        let mut world = plan.start();
        world.tick_length = Duration::from_secs(1) / 11;
        let mut storm = Self {
            map: (0..world.region_count()).map(|index| world.info(index)).collect(),
            random: StdRng::seed_from_u64(seed),
            ledger: Ledger::default(),
            people: Vec::new(),
            carts: BTreeMap::new(),
            outage: None,
            next_outage: world.now + Duration::from_secs(20),
            world,
        };
        let names: Vec<_> = (1..=PEOPLE).map(|number| format!("Walker Number{number}")).collect();
        let accounts: Vec<_> = names.iter().map(|name| name.parse().unwrap()).collect();
        storm
            .world
            .services()
            .accounts
            .create(&accounts, &Password::new(PASSWORD).unwrap())
            .unwrap();
        for (number, name) in (1..).zip(names) {
            let cart = (number <= RIDERS).then(|| PrimId::from_u128(number.into()));
            let person = storm.log_in(name, cart);
            storm.people.push(person);
        }
        let owner = storm.world[storm.people[0].guest].agent;
        for number in 1..=CARTS {
            let (region, spot) = storm.any_spot();
            let mut cart = cart(number + 1_000_000, spot);
            let root = std::sync::Arc::make_mut(&mut cart).root_mut();
            (root.id, root.owner) = (PrimId::from_u128(number.into()), owner);
            storm.carts.insert(cart.id(), (region, storm.world.now));
            storm.world.region_at(region).scene.add_object(cart);
        }
        storm.world.run(2.0);
        storm
    }

    fn log_in(&mut self, name: String, cart: Option<PrimId>) -> Person {
        let mut spots = std::iter::repeat_with(|| self.random.random_range(0..self.map.len()));
        let out = self.outage.as_ref().map_or(0..0, |it| self.world.regions_of(it.simulator));
        let region = spots.find(|region| !out.contains(region)).unwrap();
        let spot = self.spot_in(region);
        let start = format!("uri:{}&{}&{}&0", self.map[region].name, spot.x, spot.y);
        let guest = self.world.log_in(&name, &start);
        let viewer = &mut self.world[guest];
        (viewer.is_light, viewer.draw_distance) = (true, 32.0);
        viewer.update_period = Duration::from_millis(150);
        self.world.arrive(guest);
        let (was_in, now) = (self.world[guest].handle, self.world.now);
        let (is_teleporting, cancel_at) = Default::default();
        Person {
            name,
            guest,
            cart,
            was_in,
            is_teleporting,
            next_errand: now,
            cancel_at,
            was_single: now,
        }
    }

    fn after(&mut self, seconds: std::ops::Range<f32>) -> Instant {
        self.world.now + Duration::from_secs_f32(self.random.random_range(seconds))
    }

    fn index_of(&self, handle: RegionHandle) -> usize {
        self.map.iter().position(|region| region.handle == handle).unwrap()
    }

    fn transfers(&self) -> u64 {
        TRANSFERS.iter().map(|kind| self.ledger.count(kind)).sum()
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("it must be a whole number"))
}

#[test]
fn ten_thousand_transfers_with_faults_end_with_one_avatar_each_and_every_object_once() {
    let (seed, wanted) = (setting("HEARTLAND_SEED", 1), setting("HEARTLAND_TRANSFERS", 10_000));
    // Frames this small take less time than handing them to other threads.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| weather(seed, wanted));
}

fn weather(seed: u64, wanted: u64) {
    let mut storm = Storm::gather(seed);
    let began = storm.world.now;
    storm.begin_faults();
    while storm.transfers() < wanted {
        assert!(storm.world.now < began + Duration::from_secs(wanted), "{:?}", storm.ledger.0);
        storm.run_errands();
        storm.push_carts();
        storm.world.tick();
        storm.keep_watch();
        storm.break_simulators();
    }
    storm.end_faults();
    println!("seed {seed}, {:?}: {:#?}", storm.world.now - began, storm.ledger.0.borrow());
    storm.judge();
    for kind in TRANSFERS {
        assert!(storm.ledger.count(kind) >= wanted / 200, "too few {kind}");
    }
    for kind in MISHAPS {
        assert!(storm.ledger.count(kind) > 0, "no {kind}");
    }
}
