//! The running server: sockets, the scheduler and every region, from start-up to shutdown.

use super::config::Config;
use super::membership::log_failure;
use super::publisher::Publisher;
use super::runner::RegionControl;
use super::scheduler::Scheduler;
use super::status::{Monitor, RegionStatus, ServerStatus};
use super::timing::FrameHistory;
use super::wiring::Wiring;
use crate::net::Network;
use crate::net::http::{DEFAULT_BODY_LIMIT, Handler, Request, Responder, Response};
use crate::services::Services;
use crate::viewer::{Router, Simulator, Wire};
use anyhow::{Context, Result};
use arc_swap::ArcSwap;
use region_format::RegionId;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Even on a small machine, a few slow regions must not hold up the rest.
const MIN_HEARTBEAT_THREADS: usize = 4;
/// How long logins wait for what was on its way to or from an inventory when the process died.
const SETTLING_PATIENCE: Duration = Duration::from_secs(30);

pub struct Server {
    wiring: Wiring,
    regions: Vec<RegionControl>,
    scheduler: Scheduler,
    /// On a grid only.
    publisher: Option<Publisher>,
    network: Arc<Network>,
    started: Instant,
}

impl Server {
    /// Opens every port and region. Logins are refused until [`open_logins`](Self::open_logins).
    pub fn start(config: &Config, services: Services) -> Result<Self> {
        let started = Instant::now();
        let network = Arc::new(Network::start().context("cannot start the event loop")?);
        let door = Arc::new(Door::default());
        let http = network
            .listen_http(config.http_bind().into(), door.clone())
            .with_context(|| format!("cannot listen on TCP port {}", config.http_bind()))?;
        let wiring = Wiring::new(config, services, http.port())?;

        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let scheduler = Scheduler::start(cores.max(MIN_HEARTBEAT_THREADS))?;
        let mut regions = Vec::new();
        for region in &config.regions {
            let bind = |mailbox| {
                let socket = network.bind_region(region.bind.into(), Arc::new(mailbox))?;
                Ok(Arc::new(socket) as Arc<dyn Wire>)
            };
            let added = scheduler.add(|waker| {
                let (runner, control) =
                    wiring.open_region(region, started, move || waker.wake(), bind)?;
                regions.push(control);
                anyhow::Ok(runner)
            });
            if added.is_err() {
                for joined in wiring.simulator.regions() {
                    log_failure(&joined, wiring.simulator.services.grid.deregister(joined.info.id));
                }
            }
            added.with_context(|| format!("cannot start region {:?}", region.name))?;
        }
        door.0.get_or_init(|| wiring.router.clone());
        let publisher = config.settings.grid.as_ref().map(|_| wiring.simulator.clone());
        let publisher = publisher.map(Publisher::start).transpose()?;
        Ok(Self { wiring, regions, scheduler, publisher, network, started })
    }

    pub fn login_uri(&self) -> String {
        self.wiring.login_uri.clone()
    }

    pub fn simulator(&self) -> &Arc<Simulator> {
        &self.wiring.simulator
    }

    pub fn open_logins(&self) {
        let (are_settled, began) = (self.wiring.simulator.settle_handovers(), Instant::now());
        while !are_settled() && began.elapsed() < SETTLING_PATIENCE {
            std::thread::sleep(Duration::from_millis(20));
        }
        let simulator = &self.wiring.simulator;
        simulator.set_logins_open(true);
        simulator.regions().iter().for_each(|region| simulator.greet_neighbours(region));
    }

    pub fn monitor(&self) -> Arc<dyn Monitor> {
        let regions = self.regions.iter().map(|it| (it.status.clone(), it.history.clone()));
        Arc::new(Gauges {
            started: self.started,
            network: self.network.clone(),
            simulator: self.wiring.simulator.clone(),
            regions: regions.collect(),
        })
    }

    /// Leaves the grid, sends everyone away, saves what has changed and stops. It goes through all
    /// of that for every region, and then gives the first failure.
    pub fn shutdown(self) -> Result<()> {
        let simulator = &self.wiring.simulator;
        simulator.set_logins_open(false);
        self.publisher.into_iter().for_each(Publisher::stop);
        let stop = |region: RegionControl| {
            let local = region.local.clone();
            log_failure(&local, simulator.services.grid.deregister(local.info.id));
            (region.stop(), local.info.name.clone())
        };
        let stopping: Vec<_> = self.regions.into_iter().map(stop).collect();
        let mut outcome = Ok(());
        for (stopped, name) in stopping {
            let stopped = stopped.recv().context("it never finished").flatten();
            let stopped = stopped.with_context(|| format!("region {name:?} did not stop cleanly"));
            outcome = outcome.and(stopped);
        }
        drop(self.scheduler);
        // The workers may still be recording where people were.
        simulator.workers.wait_until_idle();
        for region in simulator.regions() {
            log_failure(&region, simulator.services.presence.log_out_region(region.info.id));
        }
        self.network.shutdown();
        outcome
    }
}

struct Gauges {
    started: Instant,
    network: Arc<Network>,
    simulator: Arc<Simulator>,
    regions: Vec<(Arc<ArcSwap<RegionStatus>>, Arc<FrameHistory>)>,
}

impl Monitor for Gauges {
    fn status(&self) -> ServerStatus {
        let regions = self.regions.iter().map(|(status, history)| RegionStatus {
            frames: history.summary(),
            ..RegionStatus::clone(&status.load())
        });
        ServerStatus {
            version: env!("CARGO_PKG_VERSION").into(),
            uptime_seconds: self.started.elapsed().as_secs(),
            sessions: self.simulator.sessions.count(),
            circuits: self.network.circuits(),
            network: self.network.stats(),
            regions: regions.collect(),
        }
    }

    fn histories(&self) -> Vec<(RegionId, Arc<FrameHistory>)> {
        self.regions.iter().map(|(status, history)| (status.load().id, history.clone())).collect()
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
