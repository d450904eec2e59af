//! The shipped regions, services and routes on a virtual clock and network, with viewers to visit.
//!
//! Workers are real threads, but the clock stands still until they are idle, so a test gives the
//! same result on any machine.

mod contact;
mod link;
mod live;
mod picture;
mod plan;
mod traffic;
mod viewer;
mod visit;
mod web;
mod wire;

pub use contact::Contact;
pub use link::{Fate, Link, Sent};
pub use live::LiveViewer;
pub use picture::{Picture, Thing};
pub use plan::Plan;
pub use viewer::TestViewer;
pub use visit::llsd_of;
pub use web::post;

use crossbeam::channel::Receiver;
use heartland::host::config::Config;
use heartland::host::{Next, RegionControl, Runner, Task, Wiring};
use heartland::net::http::{Request, Response};
use heartland::services::{RegionInfo, Services};
use heartland::viewer::{Region, Wire};
use rand::{SeedableRng, rngs::StdRng};
use region_format::{RegionContent, RegionStore};
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};
use web::{Process, Reach, Web, begin_http};
use wire::VirtualWire;

pub const PASSWORD: &str = "test-password";
pub const GROUND: f32 = 21.0;

/// One of a world's viewers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guest(usize);

pub struct World {
    pub now: Instant,
    /// The share of datagrams lost in each direction.
    pub loss: f64,
    /// Half a frame, so that some datagrams arrive between frames.
    pub tick_length: Duration,
    /// These two are the first simulator's.
    pub config: Config,
    pub wiring: Arc<Wiring>,
    pub link: Link,
    pub traffic: traffic::Traffic,
    web: Web,
    /// Those that are running, by their number in the plan.
    regions: BTreeMap<usize, Hosted>,
    viewers: Vec<TestViewer>,
    random: StdRng,
    /// A worker is waiting for the first region's journal, which needs the clock to move.
    is_worker_held: bool,
    folder: Arc<tempfile::TempDir>,
}

struct Hosted {
    runner: Runner,
    control: Option<RegionControl>,
    wire: Arc<VirtualWire>,
    woken: Arc<AtomicBool>,
    next: Next,
}

impl Default for World {
    /// One flat region of 256 m, Alpha. Test One owns it; Test Two and Test Three have accounts.
    fn default() -> Self {
        Plan::default().start()
    }
}

impl World {
    fn start(configs: Vec<Config>, services: Services, folder: Arc<tempfile::TempDir>) -> Self {
        let config = configs[0].clone();
        let mut world = Self {
            now: Instant::now(),
            loss: 0.0,
            tick_length: Duration::from_secs(1) / 44,
            is_worker_held: false,
            wiring: Arc::new(Wiring::new(&config, services, config.port).unwrap()),
            config,
            link: Link::default(),
            traffic: Default::default(),
            web: Web(configs.into_iter().map(|config| Process { config, wiring: None }).collect()),
            regions: BTreeMap::new(),
            viewers: Vec::new(),
            random: StdRng::seed_from_u64(1),
            folder,
        };
        world.launch(0, world.wiring.clone());
        (1..world.web.0.len()).for_each(|simulator| world.revive(simulator));
        world
    }

    /// Starts a simulator that was killed, as the server starts.
    pub fn revive(&mut self, simulator: usize) {
        let config = &self.web.0[simulator].config;
        let wiring = Wiring::new(config, self.services().clone(), config.port).unwrap();
        self.launch(simulator, Arc::new(wiring));
    }

    fn launch(&mut self, simulator: usize, wiring: Arc<Wiring>) {
        if self.web.0.len() > 1 {
            assert!(wiring.simulator.remote.set(self.link.socket()).is_ok());
        }
        for (index, region) in self.regions_of(simulator).zip(&self.web.0[simulator].config.regions)
        {
            let woken = Arc::new(AtomicBool::new(false));
            let wire = Arc::new(VirtualWire::new(region.bind.port()));
            let (flag, bind) = (woken.clone(), |_| Ok(wire.clone() as Arc<dyn Wire>));
            let wake = move || flag.store(true, SeqCst);
            let (runner, control) = wiring.open_region(region, self.now, wake, bind).unwrap();
            let (control, next) = (Some(control), Next::WhenWoken);
            self.regions.insert(index, Hosted { runner, control, wire, woken, next });
        }
        assert!(self.web.0[simulator].wiring.replace(wiring.clone()).is_none(), "it is running");
        if simulator == 0 {
            self.wiring = wiring.clone();
        }
        let (simulator, are_settled) = (&wiring.simulator, wiring.simulator.settle_handovers());
        self.until("the handovers to be settled", |_| are_settled());
        simulator.set_logins_open(true);
        simulator.regions().iter().for_each(|region| simulator.greet_neighbours(region));
        self.settle();
    }

    /// Ends a simulator with no warning to anyone, and nothing more saved.
    pub fn kill(&mut self, simulator: usize) {
        self.settle();
        let wiring = self.web.0[simulator].wiring.take().expect("it is dead already");
        self.regions_of(simulator).for_each(|index| _ = self.regions.remove(&index));
        let contacts = self.viewers.iter_mut().flat_map(TestViewer::regions_mut);
        contacts.for_each(|contact| contact.hang_up(&wiring.login_uri));
    }

    pub fn regions_of(&self, simulator: usize) -> std::ops::Range<usize> {
        let count = |process: &Process| process.config.regions.len();
        let first = self.web.0[..simulator].iter().map(count).sum();
        first..first + count(&self.web.0[simulator])
    }

    pub fn simulator(&self, simulator: usize) -> &Arc<heartland::viewer::Simulator> {
        &self.web.0[simulator].wiring.as_ref().expect("it is dead").simulator
    }

    /// Shuts the regions down in good order.
    pub fn stop(&mut self) {
        let controls = self.regions.values_mut().filter_map(|region| region.control.take());
        let stopped: Vec<_> = controls.map(RegionControl::stop).collect();
        self.until("the regions to stop", |_| stopped.iter().all(|stopped| !stopped.is_empty()));
        stopped.iter().for_each(|stopped| stopped.recv().unwrap().unwrap());
    }

    /// Stops, and starts again from the same folder and services, with nobody logged in.
    pub fn restart(mut self) -> Self {
        self.stop();
        self.crash()
    }

    /// Starts again from what is on disk and in the services, as if the process had died now.
    pub fn crash(self) -> Self {
        let services = self.services().clone();
        self.crash_into(services)
    }

    pub fn crash_into(self, services: Services) -> Self {
        let others = self.web.0.into_iter().skip(1).map(|process| process.config);
        Self::start([self.config].into_iter().chain(others).collect(), services, self.folder)
    }

    /// The first region as it would come back if the process died now.
    pub fn on_disk(&self) -> RegionContent {
        self.store(0).latest().unwrap().unwrap().load().unwrap()
    }

    pub fn store(&self, index: usize) -> RegionStore {
        let mut folders = self.web.0.iter().flat_map(|Process { config, .. }| {
            config.regions.iter().map(|region| config.folder.region_dir(region.id))
        });
        RegionStore::open(folders.nth(index).unwrap()).unwrap()
    }

    pub fn region_count(&self) -> usize {
        self.regions_of(self.web.0.len() - 1).end
    }

    pub fn info(&self, index: usize) -> RegionInfo {
        self.control(index).local.info.clone()
    }

    /// Without waking it. `None` if it is asleep or dead.
    pub fn awake(&mut self, index: usize) -> Option<&mut Region> {
        self.regions.get_mut(&index)?.runner.region()
    }

    /// How many circuits the region's port would take datagrams on.
    pub fn invitations(&self, index: usize) -> usize {
        self.regions[&index].wire.invitations()
    }

    pub fn services(&self) -> &Services {
        &self.wiring.simulator.services
    }

    /// The first region, woken if need be.
    pub fn region(&mut self) -> &mut Region {
        self.region_at(0)
    }

    pub fn region_at(&mut self, index: usize) -> &mut Region {
        self.control(index).local.mailbox.post(|_| ()).unwrap();
        self.settle();
        self.awake(index).expect("the region failed to wake")
    }

    pub fn control(&self, index: usize) -> &RegionControl {
        self.regions[&index].control.as_ref().expect("the region has been stopped")
    }

    /// For a test that gives the regions their turns itself.
    pub fn take_runners(&mut self) -> Vec<Runner> {
        let runner = |region: Hosted| {
            // Dropping a region's control would stop it.
            std::mem::forget(region.control);
            region.runner
        };
        std::mem::take(&mut self.regions).into_values().map(runner).collect()
    }

    pub fn run(&mut self, seconds: f32) {
        let end = self.now + Duration::from_secs_f32(seconds);
        while self.now < end {
            self.tick();
        }
    }

    /// Runs until the condition holds, and fails if that takes two minutes of the world's time.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&Self) -> bool) {
        let deadline = self.now + Duration::from_secs(120);
        while !holds(self) {
            assert!(self.now < deadline, "waited in vain for {what}");
            self.tick();
        }
    }

    /// Sends a request to the public port, and waits for the answer.
    pub fn http(&mut self, request: Request) -> Response {
        self.await_answer(&self.begin_http(request))
    }

    /// For a request whose worker waits until its change to the first region is on disk.
    pub fn http_awaiting_disk(&mut self, request: Request) -> Response {
        let answer = self.begin_http(request);
        self.is_worker_held = true;
        self.settle();
        let watchdog = Instant::now() + Duration::from_secs(120);
        while answer.is_empty() {
            assert!(Instant::now() < watchdog, "the change was never answered");
            self.tick();
        }
        self.is_worker_held = false;
        answer.recv().unwrap()
    }

    /// To whichever simulator the URL names.
    pub fn post_to(&mut self, url: &str, body: impl Into<Vec<u8>>) -> Response {
        let answer = self.web.begin(url, || post(url, body)).expect("nothing listens there");
        self.await_answer(&answer)
    }

    fn await_answer(&mut self, answer: &Receiver<Response>) -> Response {
        self.settle();
        self.until("an HTTP answer", |_| !answer.is_empty());
        answer.recv().unwrap()
    }

    pub fn begin_http(&self, request: Request) -> Receiver<Response> {
        begin_http(&self.wiring, request)
    }

    /// Gives regions their turns until neither they nor the workers have more to do at this moment.
    fn settle(&mut self) {
        let watchdog = Instant::now() + Duration::from_secs(120);
        // One pool's job may start another's, so it takes two quiet rounds to be sure.
        let mut quiet_rounds = 0;
        while quiet_rounds < 2 {
            assert!(Instant::now() < watchdog, "the workers never came to rest");
            let mut quiet = self.web.running().all(|wiring| wiring.workers_are_idle());
            if !quiet {
                std::thread::sleep(Duration::from_micros(100));
            }
            quiet |= self.is_worker_held && self.awake(0).is_some_and(|it| it.awaits_durability());
            quiet &= !self.link.carry(self.now, |region| self.web.host_of(region));
            for region in self.regions.values_mut().filter(|region| region.next != Next::Never) {
                let due = matches!(region.next, Next::At(due) if due <= self.now);
                if region.woken.swap(false, SeqCst) || due {
                    region.next = region.runner.turn(self.now);
                    quiet = false;
                }
            }
            quiet_rounds = if quiet { quiet_rounds + 1 } else { 0 };
        }
    }
}

impl Index<Guest> for World {
    type Output = TestViewer;

    fn index(&self, guest: Guest) -> &TestViewer {
        &self.viewers[guest.0]
    }
}

impl IndexMut<Guest> for World {
    fn index_mut(&mut self, guest: Guest) -> &mut TestViewer {
        &mut self.viewers[guest.0]
    }
}
