//! A viewer's control of its own circuit.

use crate::net::Circuit;
use crate::protocol::messages::*;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Farewell, Handled, Region};
use region_format::AgentId;

pub fn register(handlers: &mut Handlers) {
    handlers.on(|region, agent, request: AgentThrottle| {
        adjust(region, agent, |circuit| circuit.set_throttles(&request.throttle.throttles))
    });
    handlers
        .on(|region, agent, _: AgentPause| adjust(region, agent, |circuit| circuit.pause(true)));
    handlers
        .on(|region, agent, _: AgentResume| adjust(region, agent, |circuit| circuit.pause(false)));
    handlers.on(|region, agent, _: LogoutRequest| log_out(region, agent));
    handlers.on(|region, agent, _: CloseCircuit| log_out(region, agent));
}

fn adjust(region: &mut Region, agent: AgentId, change: impl FnOnce(&mut Circuit)) -> Handled {
    if let Some(viewer) = region.viewers.get_mut(agent) {
        change(&mut viewer.circuit);
    }
    Ok(())
}

fn log_out(region: &mut Region, agent: AgentId) -> Handled {
    tracing::info!(name = ?region.session(agent)?.name.to_string(), "logged out");
    region.remove_viewer(agent, Farewell::Logout, || ());
    Ok(())
}
