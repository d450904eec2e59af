//! Publishes each region's health and head count to etcd, under one lease that ends with the server.

mod gateway;

use crate::host::Control;
use crate::settings::EtcdSettings;
use anyhow::Result;
use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded};
use gateway::{Change, Gateway, Lease, MAX_CHANGES};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const ROUND: Duration = Duration::from_secs(1);

type Keys = BTreeMap<String, String>;

/// Takes the keys away when dropped.
pub struct EtcdPublisher {
    running: Option<(Sender<()>, JoinHandle<()>)>,
}

impl EtcdPublisher {
    /// etcd need not be up: a thread of its own keeps trying.
    pub fn start(settings: &EtcdSettings, server: Arc<Control>) -> std::io::Result<Self> {
        let (settings, (stop, stopped)) = (settings.clone(), bounded(0));
        let thread = thread::Builder::new().name("etcd".into());
        let thread = thread.spawn(move || publish(&settings, &server, &stopped))?;
        Ok(Self { running: Some((stop, thread)) })
    }
}

impl Drop for EtcdPublisher {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn publish(settings: &EtcdSettings, server: &Control, stopped: &Receiver<()>) {
    let (mut gateway, mut holding) = (Gateway::new(settings.clone()), None);
    let renew_after = Duration::from_secs(settings.lease_seconds.into()) / 3;
    let mut was_failing = false;
    loop {
        let keys = keys(&settings.prefix, server);
        // A token that has run out, or one member that is down, is no outage.
        let mut attempt = || update(&mut gateway, &mut holding, &keys, renew_after);
        let outcome = attempt().or_else(|_| attempt());
        match (&outcome, was_failing) {
            (Err(error), false) => tracing::warn!("cannot publish to etcd for now: {error:#}"),
            (Ok(()), true) => tracing::info!("publishing to etcd works again"),
            _ => {}
        }
        was_failing = outcome.is_err();
        if stopped.recv_timeout(ROUND) != Err(RecvTimeoutError::Timeout) {
            break;
        }
    }
    if let Some(Holding { lease, .. }) = holding
        && let Err(error) = gateway.revoke(&lease).or_else(|_| gateway.revoke(&lease))
    {
        tracing::warn!("the keys stay in etcd until their lease runs out: {error:#}");
    }
}

/// Named as OpenSimulator's are.
fn keys(prefix: &str, server: &Control) -> Keys {
    let prefix = prefix.trim().trim_end_matches('/');
    let regions = server.vitals().regions.into_iter();
    let keys = regions.flat_map(|region| {
        [("Health", region.health.to_string()), ("RootAgents", region.root_agents.to_string())]
            .map(|(name, value)| (format!("{prefix}/{}/{name}", region.id), value))
    });
    keys.collect()
}

fn update(
    gateway: &mut Gateway,
    holding: &mut Option<Holding>,
    keys: &Keys,
    renew_after: Duration,
) -> Result<()> {
    let now = Instant::now();
    if let Some(held) = holding.as_mut().filter(|held| now >= held.renew_at) {
        match gateway.renew(&held.lease)? {
            true => held.renew_at = now + renew_after,
            false => *holding = None,
        }
    }
    let held = match holding {
        Some(held) => held,
        None => holding.insert(Holding {
            lease: gateway.grant()?,
            renew_at: now + renew_after,
            stored: BTreeMap::new(),
        }),
    };
    for changes in held.changes_to(keys).chunks(MAX_CHANGES) {
        held.stored.extend(changes.iter().map(|(key, _)| (key.clone(), None)));
        // The lease may be what is missing.
        gateway.apply(&held.lease, changes).inspect_err(|_| held.renew_at = now)?;
        for (key, value) in changes {
            match value {
                Some(_) => held.stored.insert(key.clone(), value.clone()),
                None => held.stored.remove(key),
            };
        }
    }
    Ok(())
}

/// A lease, and what is stored under it.
struct Holding {
    lease: Lease,
    renew_at: Instant,
    /// `None` where a call failed, which may or may not have taken effect.
    stored: BTreeMap<String, Option<String>>,
}

impl Holding {
    fn changes_to(&self, keys: &Keys) -> Vec<Change> {
        let stored = |key: &String| self.stored.get(key).and_then(Option::as_ref);
        let changed = keys.iter().filter(|(key, value)| stored(key) != Some(value));
        let gone = self.stored.keys().filter(|key| !keys.contains_key(*key));
        let puts = changed.map(|(key, value)| (key.clone(), Some(value.clone())));
        puts.chain(gone.map(|key| (key.clone(), None))).collect()
    }
}
