//! The running server: sockets, the scheduler and every region, from start-up to shutdown.

use super::config::Config;
use super::control::{Control, Stage};
use super::publisher::Publisher;
use super::scheduler::Scheduler;
use super::watchdog::Watchdog;
use super::wiring::Wiring;
use crate::net::Network;
use crate::net::http::{DEFAULT_BODY_LIMIT, Handler, Request, Responder, Response};
use crate::services::Services;
use crate::viewer::Router;
use anyhow::{Context, Result};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Even on a small machine, a few slow regions must not hold up the rest.
const MIN_HEARTBEAT_THREADS: usize = 4;
/// How long logins wait for what was on its way to or from an inventory when the process died.
const SETTLING_PATIENCE: Duration = Duration::from_secs(30);

pub struct Server {
    control: Arc<Control>,
    watchdog: Watchdog,
    /// On a grid only.
    publisher: Option<Publisher>,
}

impl Server {
    /// Opens every port and region. Logins are refused until [`open_logins`](Self::open_logins).
    pub fn start(config: &Config, services: Services) -> Result<Self> {
        let network = Arc::new(Network::start().context("cannot start the event loop")?);
        let door = Arc::new(Door::default());
        let http = network
            .listen_http(config.http_bind().into(), door.clone())
            .with_context(|| format!("cannot listen on TCP port {}", config.http_bind()))?;
        let wiring = Wiring::new(config, services, http.port())?;

        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let scheduler = Scheduler::start(cores.max(MIN_HEARTBEAT_THREADS))?;
        let control = Arc::new(Control::new(wiring, network, scheduler));
        if let Err(error) = config.regions.iter().try_for_each(|region| control.open(region)) {
            control.stage.store(Stage::Stopping);
            let _ = control.end_all_runs();
            return Err(error);
        }
        door.0.get_or_init(|| control.wiring.router.clone());
        let publisher = config.settings.grid.as_ref().map(|_| control.simulator.clone());
        let publisher = publisher.map(Publisher::start).transpose()?;
        Ok(Self { watchdog: Watchdog::start(control.clone())?, control, publisher })
    }

    pub fn login_uri(&self) -> String {
        self.control.wiring.login_uri.clone()
    }

    pub fn open_logins(&self) {
        let simulator = &self.control.simulator;
        let (are_settled, began) = (simulator.settle_handovers(), Instant::now());
        while !are_settled() && began.elapsed() < SETTLING_PATIENCE {
            std::thread::sleep(Duration::from_millis(20));
        }
        simulator.set_logins_open(true);
        self.control.stage.store(Stage::Ready);
        simulator.regions().iter().for_each(|region| simulator.greet_neighbours(region));
    }

    pub fn control(&self) -> &Arc<Control> {
        &self.control
    }

    /// Leaves the grid, sends everyone away, saves what has changed and stops. It goes through all
    /// of that for every region, and then gives the first failure.
    pub fn shutdown(self) -> Result<()> {
        self.control.begin_shutdown();
        self.publisher.into_iter().for_each(Publisher::stop);
        let outcome = self.control.end_all_runs();
        self.watchdog.stop();
        self.control.network.shutdown();
        outcome
    }
}

/// The routes need the port's number, which is known only once something is listening on it.
#[derive(Default)]
struct Door(OnceLock<Arc<Router>>);

impl Handler for Door {
    fn handle(&self, request: Request, responder: Responder) {
        match self.0.get() {
            Some(router) => router.handle(request, responder),
            None => responder.respond(Response::text(503, "The server is starting.")),
        }
    }

    fn body_limit(&self, head: &Request) -> usize {
        self.0.get().map_or(DEFAULT_BODY_LIMIT, |router| router.body_limit(head))
    }
}
