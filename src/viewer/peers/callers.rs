//! Who may call the simulator routes: ROBUST, registered regions' hosts, and `trusted_hosts`.

use crate::services::{RegionInfo, Services, Workers};
use crate::settings::GridSettings;
use parking_lot::Mutex;
use std::collections::{HashMap, HashSet};
use std::io;
use std::net::{IpAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};
use ureq::http::Uri;
use uuid::Uuid;

const THREADS: usize = 4;
/// How long an address that the grid does not know is refused without asking again.
const REFUSAL_MEMORY: Duration = Duration::from_secs(10);
/// Addresses that are being asked about or were lately refused. It bounds what strangers cost.
const MAX_STRANGERS: usize = 64;
/// Requests that wait while their address is asked about.
const MAX_WAITING: usize = 512;
/// The least rest between two listings of the whole grid. A slow one earns ten times what it took.
const LISTING_GAP: Duration = Duration::from_secs(10);
/// After this long, a call has the list made again, so that hosts that have left drop out.
const LISTING_LIFE: Duration = Duration::from_secs(300);
/// How long an enquiry waits for a listing that another has begun.
const LISTING_PATIENCE: Duration = Duration::from_secs(5);

/// Takes the verdict, on any thread.
type Waiter = Box<dyn FnOnce(bool) + Send>;

pub struct Callers {
    services: Services,
    /// Of ROBUST and the trusted hosts. Their addresses may change.
    names: Vec<String>,
    pub workers: Workers,
    state: Mutex<State>,
    /// When the grid may be listed again. It is held during a listing.
    next_listing: Mutex<Instant>,
}

struct State {
    /// With when each was last vouched for.
    known: HashMap<IpAddr, Instant>,
    refused: HashMap<IpAddr, Instant>,
    waiting: HashMap<IpAddr, Vec<Waiter>>,
    review_due: Instant,
}

impl Callers {
    pub fn start(grid: &GridSettings, services: Services) -> io::Result<Arc<Self>> {
        let trusted = grid.trusted_hosts.iter().map(|host| host.name.as_str());
        let names: Vec<_> = grid.robust_hosts().chain(trusted).map(String::from).collect();
        let now = Instant::now();
        let state = Mutex::new(State {
            known: names.iter().flat_map(|name| resolve(name)).map(|it| (it, now)).collect(),
            refused: HashMap::new(),
            waiting: HashMap::new(),
            review_due: now + LISTING_LIFE,
        });
        let workers = Workers::start("callers", THREADS)?;
        Ok(Arc::new(Self { services, names, workers, state, next_listing: Mutex::new(now) }))
    }

    pub fn knows(&self, address: IpAddr) -> bool {
        self.state.lock().known.contains_key(&address)
    }

    /// For addresses that the grid has just given.
    pub fn vouch(&self, addresses: impl IntoIterator<Item = IpAddr>) {
        let now = Instant::now();
        let usable = addresses.into_iter().filter(|address| !address.is_unspecified());
        let found: Vec<_> = usable.map(|address| (address, now)).collect();
        self.state.lock().known.extend(found);
    }

    /// Never waits. `path` may name a region or a person by which the grid knows the caller.
    pub fn check(self: &Arc<Self>, address: IpAddr, path: &str, then: Waiter) {
        let (mut state, now, callers) = (self.state.lock(), Instant::now(), self.clone());
        if state.known.contains_key(&address) {
            if state.review_due <= now {
                state.review_due = now + LISTING_LIFE;
                let _ = self.workers.run(move || callers.list_grid());
            }
            drop(state);
            return then(true);
        }
        state.refused.retain(|_, until| now < *until);
        let State { refused, waiting, .. } = &mut *state;
        let has_room = waiting.values().map(Vec::len).sum::<usize>() < MAX_WAITING;
        if has_room && let Some(waiters) = waiting.get_mut(&address) {
            return waiters.push(then);
        }
        let path = path.to_owned();
        if has_room
            && refused.len() + waiting.len() < MAX_STRANGERS
            && !refused.contains_key(&address)
            && self.workers.run(move || callers.enquire(address, &path)).is_ok()
        {
            waiting.insert(address, vec![then]);
            return;
        }
        drop(state);
        then(false);
    }

    fn enquire(&self, address: IpAddr, path: &str) {
        self.vouch(self.names.iter().flat_map(|name| resolve(name)));
        if !self.knows(address) {
            self.vouch_for(self.region_behind(path).as_slice());
        }
        if !self.knows(address) {
            self.list_grid();
        }
        let mut state = self.state.lock();
        let is_known = state.known.contains_key(&address);
        if !is_known {
            state.refused.insert(address, Instant::now() + REFUSAL_MEMORY);
            tracing::warn!(%address, "refused a call from a host that is not on the grid or in trusted_hosts");
        }
        let waiters = state.waiting.remove(&address);
        drop(state);
        waiters.into_iter().flatten().for_each(|then| then(is_known));
    }

    /// A greeting names its sender. A call about a person comes from where the grid has them.
    fn region_behind(&self, path: &str) -> Option<RegionInfo> {
        let mut parts = path.trim_start_matches('/').split('/');
        let (route, id) = (parts.next()?, Uuid::try_parse(parts.next()?).ok()?);
        let region = match route {
            "region" => id.into(),
            "agent" => self.services.presence.by_agent(id.into()).ok()??.region?,
            _ => return None,
        };
        self.services.grid.by_id(region).ok()?
    }

    /// While the grid does not answer, those who were known stay so.
    fn list_grid(&self) {
        let next = self.next_listing.try_lock_for(LISTING_PATIENCE);
        let began = Instant::now();
        let Some(mut next) = next.filter(|next| **next <= began) else { return };
        if let Ok(regions) = self.services.grid.in_area((0, 0), (u32::MAX, u32::MAX)) {
            self.vouch(self.names.iter().flat_map(|name| resolve(name)));
            self.vouch_for(&regions);
            self.state.lock().known.retain(|_, vouched| began <= *vouched);
        }
        *next = Instant::now() + LISTING_GAP.max(began.elapsed() * 10);
    }

    fn vouch_for(&self, regions: &[RegionInfo]) {
        self.vouch(regions.iter().map(|region| IpAddr::from(*region.udp.ip())));
        let host = |it: &RegionInfo| Some(it.server_uri.parse::<Uri>().ok()?.host()?.to_owned());
        for name in regions.iter().filter_map(host).collect::<HashSet<_>>() {
            self.vouch(resolve(&name));
        }
    }
}

/// It waits. An unknown name has no address.
fn resolve(name: &str) -> Vec<IpAddr> {
    let found = (name.trim_matches(['[', ']']), 0).to_socket_addrs();
    found.into_iter().flatten().map(|address| address.ip().to_canonical()).collect()
}
