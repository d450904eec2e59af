//! Calls between regions: local first, then remote.

use super::{landing, objects, reception};
use crate::services::{Call, CallError, Outcome, Refusal, RegionInfo, Reply};
use crate::services::{ServiceError, ServiceResult, Services, Shipment, Simulation};
use crate::transfer::MIN_REACH;
use crate::viewer::topics::{friends, messaging};
use crate::viewer::{LocalRegion, Papers, Region, Simulator};
use region_format::{AgentId, RegionId};
use std::sync::Arc;

/// Beyond the farthest that anyone may see, so that child agents can be kept a little longer.
const NEIGHBOUR_MARGIN: f32 = 64.0;

impl Region {
    /// Calls another region, and gives the outcome to `then` in this one.
    pub fn call(
        &self,
        to: &RegionInfo,
        call: Call,
        then: impl FnOnce(&mut Self, Outcome) + Send + Sync + 'static,
    ) {
        let mailbox = self.local.mailbox.clone();
        let reply = Reply::new(move |outcome| mailbox.notify(|region| then(region, outcome)));
        self.simulator.send(&self.local.info, to, call, reply);
    }
}

impl Simulation for Simulator {
    fn call(&self, from: &RegionInfo, to: &RegionInfo, call: Call, reply: Reply) {
        match self.remote.get() {
            _ if self.region(to.id).is_some() => self.receive(to.id, call, reply),
            // It might answer, but a viewer could not be sent there.
            _ if to.udp.ip().is_unspecified()
                && matches!(call, Call::QueryAccess(_) | Call::CreateAgent(_)) =>
            {
                reply.send(Err(CallError::Undelivered("its host name is unknown".into())));
            }
            Some(remote) => remote.call(from, to, call, reply),
            None => reply.send(Err(CallError::Undelivered("it is not running".into()))),
        }
    }
}

impl Simulator {
    /// Never waits.
    pub fn send(&self, from: &RegionInfo, to: &RegionInfo, call: Call, reply: Reply) {
        self.gateway.load().dispatch(self, (from, to), call, reply);
    }

    /// Takes a call for one of this process's regions. It never waits, and wakes the region only
    /// if that has something to do.
    pub fn receive(&self, region: RegionId, call: Call, reply: Reply) {
        let Some(local) = self.region(region) else {
            // A refusal would tell the sender that no earlier try had got there either.
            if matches!(call, Call::CreateObject(Shipment { ticket: Some(_), .. })) {
                return reply.send(Err(CallError::Undelivered("it is not running".into())));
            }
            let unknown = Refusal("The destination region is not on that simulator.".into());
            return reply.conclude(Err(unknown));
        };
        let has = |agent: AgentId| self.sessions.in_region(agent, region).is_some();
        let mailbox = &local.mailbox;
        match call {
            Call::QueryAccess(query) if has(query.agent) => {
                mailbox.notify(move |region| reply.send(reception::query(region, &query, None)));
            }
            Call::QueryAccess(query) => {
                let agent = query.agent;
                let gather = move |services: &_| Papers::standing(services, agent);
                self.consult(local, reply, gather, move |region, standing, reply| {
                    reply.send(reception::query(region, &query, Some(standing)));
                });
            }
            Call::CreateAgent(agent) => {
                let here = local.info.clone();
                let earlier = self.sessions.in_region(agent.id, region).map(|session| session.id);
                let gather = move |services: &_| {
                    let papers = Papers::gather(services, &agent, &here)?;
                    Ok(reception::Newcomer { agent, papers, earlier })
                };
                self.consult(local, reply, gather, reception::create);
            }
            Call::UpdateAgent(state) if has(state.agent) => {
                mailbox.notify(|region| landing::take_state(region, state, reply));
            }
            Call::UpdateAgent(_) => reply.conclude(Err(reception::not_expected())),
            Call::UpdatePosition(report) if report.tick.is_none() => {
                // OpenSimulator may send one report for all the regions of a simulator.
                for session in self.sessions.of_one(report.agent) {
                    let report = report.clone();
                    session
                        .region
                        .mailbox
                        .notify(move |region| _ = reception::follow(region, &report));
                }
                reply.conclude(Ok(()));
            }
            Call::UpdatePosition(report) if has(report.agent) => {
                mailbox.notify(move |region| reply.conclude(reception::follow(region, &report)));
            }
            Call::UpdatePosition(_) => reply.conclude(Err(reception::not_expected())),
            Call::ReleaseAgent(agent) if has(agent) => mailbox.notify(move |region| {
                reception::release(region, agent);
                reply.conclude(Ok(()));
            }),
            Call::CloseAgent { agent, session, tick } if has(agent) => {
                mailbox.notify(move |region| {
                    reception::close(region, agent, session, tick);
                    reply.conclude(Ok(()));
                });
            }
            Call::ReleaseAgent(_) | Call::CloseAgent { .. } => reply.conclude(Ok(())),
            Call::Hello(neighbour) => {
                if local.is_awake() {
                    mailbox.notify(|region| reception::greet(region, neighbour));
                }
                reply.conclude(Ok(()));
            }
            Call::CreateObject(shipment) => {
                mailbox.notify(|region| objects::receive(region, shipment, reply));
            }
            Call::Message(message) => reply.conclude(messaging::take(self, *message)),
            Call::Friends(news) => reply.conclude(friends::take(self, news)),
        }
    }

    /// Asks the services on a worker, and then goes on in the region.
    fn consult<T: Send + 'static>(
        &self,
        local: Arc<LocalRegion>,
        reply: Reply,
        gather: impl FnOnce(&Services) -> ServiceResult<T> + Send + 'static,
        then: impl FnOnce(&mut Region, T, Reply) + Send + 'static,
    ) {
        let services = self.services.clone();
        // With the workers full, the dropped reply tells the caller.
        let _ = self.workers.run(move || match gather(&services) {
            Ok(found) => local.mailbox.notify(|region| then(region, found, reply)),
            Err(ServiceError::Refused(reason)) => reply.conclude(Err(Refusal(reason))),
            // A refusal would be remembered for a minute, and the grid may be back in a moment.
            Err(fault) => reply.send(Err(CallError::Undelivered(Refusal::from(fault).0))),
        });
    }

    /// The regions that can be seen from one of ours. It waits for the grid.
    fn neighbours_of(&self, here: &RegionInfo) -> Option<Vec<RegionInfo>> {
        let reach = (self.settings.max_draw_distance.max(MIN_REACH) + NEIGHBOUR_MARGIN) as u32;
        let ((west, south), span) = (here.handle.metres(), here.size.metres() + reach);
        let low = (west.saturating_sub(reach), south.saturating_sub(reach));
        let high = (west.saturating_add(span), south.saturating_add(span));
        let found = self.services.grid.in_area(low, high);
        let mut found = found
            .inspect_err(|error| {
                tracing::warn!(region = here.name, "cannot list neighbours: {error}")
            })
            .ok()?;
        found.retain(|region| region.id != here.id);
        found.sort_by_key(|region| region.handle.0);
        Some(found)
    }

    /// Tells a region's neighbours that it is up, so that the people in them come to see it.
    pub fn greet_neighbours(self: &Arc<Self>, local: &LocalRegion) {
        let (simulator, here) = (self.clone(), local.info.clone());
        // Without a greeting they find it within half a minute.
        let _ = self.workers.run(move || {
            for neighbour in simulator.neighbours_of(&here).unwrap_or_default() {
                simulator.send(&here, &neighbour, Call::Hello(here.clone()), Reply::unwanted());
            }
        });
    }
}

pub fn refresh_neighbours(region: &mut Region) {
    // The answer could wake a region that has fallen asleep meanwhile.
    let may_sleep = region.is_deserted() && region.travel.neighbours.known().is_some();
    if may_sleep || !region.travel.neighbours.begin_asking(region.now) {
        return;
    }
    let (simulator, local) = (region.simulator.clone(), region.local.clone());
    let asked = region.simulator.workers.run(move || {
        let found = simulator.neighbours_of(&local.info);
        if local.is_awake() {
            let _ = local.mailbox.post(|region| region.travel.neighbours.learn(region.now, found));
        }
    });
    if asked.is_err() {
        region.travel.neighbours.learn(region.now, None);
    }
}
