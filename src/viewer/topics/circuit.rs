//! A viewer's control of its own circuit.

use crate::net::Circuit;
use crate::protocol::messages::*;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Farewell, Handled, Region, Session};
use region_format::AgentId;

pub fn register(handlers: &mut Handlers) {
    handlers.on(|region, agent, request: AgentThrottle| {
        if let Some(viewer) = region.viewers.get_mut(agent) {
            viewer.circuit.set_throttles(&request.throttle.throttles);
            super::travel::heed_throttles(&mut viewer.journey, &request.throttle.throttles);
        }
        Ok(())
    });
    handlers
        .on(|region, agent, _: AgentPause| adjust(region, agent, |circuit| circuit.pause(true)));
    handlers
        .on(|region, agent, _: AgentResume| adjust(region, agent, |circuit| circuit.pause(false)));
    handlers.on(|region, agent, _: LogoutRequest| log_out(region, agent));
    handlers.on(close);
}

fn adjust(region: &mut Region, agent: AgentId, change: impl FnOnce(&mut Circuit)) -> Handled {
    if let Some(viewer) = region.viewers.get_mut(agent) {
        change(&mut viewer.circuit);
    }
    Ok(())
}

/// A viewer also closes the circuits of regions that it has left behind.
fn close(region: &mut Region, agent: AgentId, _: CloseCircuit) -> Handled {
    let holds_the_login = region.viewers.get(agent).is_some_and(|it| it.journey.holds_the_login());
    if holds_the_login && !super::travel::is_sent_on(region, agent) {
        return log_out(region, agent);
    }
    region.remove_viewer(agent, Farewell::Disable, || ());
    Ok(())
}

fn log_out(region: &mut Region, agent: AgentId) -> Handled {
    let Session { id, name, .. } = &**region.session(agent)?;
    tracing::info!(name = name.to_string(), "logged out");
    // A viewer that has not yet heard of its arrival asks the region that it has left.
    let root = region.simulator.sessions.root_of(agent).filter(|root| root.id == *id);
    if let Some(root) = root.filter(|root| root.region.info.id != region.local.info.id) {
        let id = *id;
        root.region.mailbox.notify(move |region| {
            if region.session(agent).is_ok_and(|session| session.id == id) {
                region.remove_viewer(agent, Farewell::Logout, || ());
            }
        });
    }
    region.remove_viewer(agent, Farewell::Logout, || ());
    Ok(())
}
