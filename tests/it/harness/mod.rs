//! The shipped regions, services and routes on a virtual clock and network, with viewers to visit.
//!
//! Workers are real threads, but the clock stands still until they are idle, so a test gives the
//! same result on any machine.

mod picture;
mod plan;
mod viewer;
mod visit;
mod wire;

pub use picture::Picture;
pub use plan::Plan;
pub use viewer::TestViewer;
pub use visit::llsd_of;

use crossbeam::channel::Receiver;
use heartland::host::config::Config;
use heartland::host::{Next, RegionControl, Runner, Task, Wiring};
use heartland::net::http::{Handler, Request, Responder, Response};
use heartland::net::{DatagramSink, Inbound};
use heartland::services::Services;
use heartland::viewer::{Region, Wire};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use region_format::{RegionContent, RegionStore};
use std::net::SocketAddr;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};
use wire::VirtualWire;

pub const PASSWORD: &str = "test-password";
pub const GROUND: f32 = 21.0;
/// Half a frame, so that some datagrams arrive between frames.
const TICK: Duration = Duration::from_nanos(1_000_000_000 / 44);

/// One of a world's viewers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guest(usize);

pub struct World {
    pub now: Instant,
    /// The share of datagrams lost in each direction.
    pub loss: f64,
    pub config: Config,
    pub wiring: Wiring,
    regions: Vec<Hosted>,
    viewers: Vec<TestViewer>,
    random: StdRng,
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
    fn start(config: Config, services: Services, folder: Arc<tempfile::TempDir>) -> Self {
        let (now, wiring) = (Instant::now(), Wiring::new(&config, services, config.port).unwrap());
        let host = |region: &heartland::host::config::RegionConfig| {
            let woken = Arc::new(AtomicBool::new(false));
            let wire = Arc::new(VirtualWire::new(region.bind.port()));
            let wake = woken.clone();
            let bind = |_| Ok(wire.clone() as Arc<dyn Wire>);
            let (runner, control) =
                wiring.open_region(region, now, move || wake.store(true, SeqCst), bind).unwrap();
            Hosted { runner, control: Some(control), wire, woken, next: Next::WhenWoken }
        };
        let regions = config.regions.iter().map(host).collect();
        let random = StdRng::seed_from_u64(1);
        let viewers = Vec::new();
        let mut world = Self { now, loss: 0.0, config, wiring, regions, viewers, random, folder };
        let are_settled = world.wiring.simulator.settle_handovers();
        world.until("the handovers to be settled", |_| are_settled());
        world.wiring.simulator.set_logins_open(true);
        world
    }

    /// Shuts the regions down in good order.
    pub fn stop(&mut self) {
        let controls = self.regions.iter_mut().filter_map(|region| region.control.take());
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
        Self::start(self.config, services, self.folder)
    }

    /// The first region as it would come back if the process died now.
    pub fn on_disk(&self) -> RegionContent {
        let store = RegionStore::open(self.config.folder.region_dir(self.config.regions[0].id));
        store.unwrap().latest().unwrap().unwrap().load().unwrap()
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
        self.regions[index].runner.region().expect("the region failed to wake")
    }

    pub fn control(&self, index: usize) -> &RegionControl {
        self.regions[index].control.as_ref().expect("the region has been stopped")
    }

    /// For a test that gives the regions their turns itself.
    pub fn take_runners(&mut self) -> Vec<Runner> {
        let runner = |region: Hosted| {
            // Dropping a region's control would stop it.
            std::mem::forget(region.control);
            region.runner
        };
        self.regions.drain(..).map(runner).collect()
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
        let answer = self.begin_http(request);
        self.settle();
        self.until("an HTTP answer", |_| !answer.is_empty());
        answer.recv().unwrap()
    }

    pub fn begin_http(&self, request: Request) -> Receiver<Response> {
        begin_http(&self.wiring, request)
    }

    pub fn tick(&mut self) {
        self.now += TICK;
        for index in 0..self.viewers.len() {
            for (port, bytes) in self.viewers[index].speak(self.now, &self.wiring) {
                if !self.random.random_bool(self.loss) {
                    self.deliver(self.viewers[index].address, port, bytes);
                }
            }
        }
        self.settle();
        for region in &self.regions {
            for (to, bytes) in region.wire.take_sent() {
                let viewer = self.viewers.iter_mut().find(|viewer| viewer.address == to);
                if let Some(viewer) = viewer.filter(|_| !self.random.random_bool(self.loss)) {
                    viewer.hear(self.now, region.wire.port(), &bytes);
                }
            }
        }
    }

    /// Hands a region a datagram as the event loop would, if the sender has been let in.
    pub fn deliver(&self, from: SocketAddr, port: u16, bytes: Vec<u8>) {
        let Some(region) = self.regions.iter().find(|region| region.wire.port() == port) else {
            return;
        };
        if let Some((code, urgent)) = region.wire.admit(self.now, from, &bytes) {
            let inbound = Inbound { code, from, at: self.now, urgent, bytes };
            region.runner.local().mailbox.deliver(inbound);
        }
    }

    /// Gives regions their turns until neither they nor the workers have more to do at this moment.
    fn settle(&mut self) {
        let watchdog = Instant::now() + Duration::from_secs(120);
        // One pool's job may start another's, so it takes two quiet rounds to be sure.
        let mut quiet_rounds = 0;
        while quiet_rounds < 2 {
            assert!(Instant::now() < watchdog, "the workers never came to rest");
            let mut quiet = self.wiring.workers_are_idle();
            if !quiet {
                std::thread::sleep(Duration::from_micros(100));
            }
            for region in self.regions.iter_mut().filter(|region| region.next != Next::Never) {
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

fn begin_http(wiring: &Wiring, request: Request) -> Receiver<Response> {
    let (responder, answer) = Responder::detached();
    if request.body.len() > wiring.router.body_limit(&request.method, &request.path) {
        responder.respond(Response::new(413));
    } else {
        wiring.router.handle(request, responder);
    }
    answer
}

pub fn post(url: &str, body: impl Into<Vec<u8>>) -> Request {
    Request { body: body.into(), ..Request::new("POST", url) }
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
