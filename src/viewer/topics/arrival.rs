//! From a viewer's first datagram until it is being sent the scene.

use super::{Entrance, handshake, travel};
use crate::interest::Interest;
use crate::protocol::messages::agent_movement_complete::{Data, SimData};
use crate::protocol::messages::*;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Stage, unix_time};
use region_format::AgentId;

const CACHE_IS_EMPTY: u32 = 0x02;

pub fn register(handlers: &mut Handlers) {
    handlers.on(open_circuit);
    handlers.on(take_handshake_reply);
    handlers.on(|region, agent, _: CompleteAgentMovement| {
        travel::knock(region, agent);
        Ok(())
    });
}

fn open_circuit(region: &mut Region, agent: AgentId, _: UseCircuitCode) -> Handled {
    let Some(viewer) = region.viewers.get_mut(agent) else { return Ok(()) };
    if let Stage::Expected = viewer.stage {
        viewer.stage = Stage::Greeted;
        let greeting = handshake::message(region, agent);
        region.viewers.send_urgent(agent, &greeting);
        travel::on_circuit(region, agent);
    }
    Ok(())
}

fn take_handshake_reply(
    region: &mut Region,
    agent: AgentId,
    reply: RegionHandshakeReply,
) -> Handled {
    let Some(viewer) = region.viewers.get_mut(agent) else { return Ok(()) };
    if let Stage::Greeted = viewer.stage {
        // Viewers with a cache always set some flag. A client that sets none may not know probes.
        let flags = reply.region_info.flags;
        viewer.stage = Stage::Ready { has_cache: flags != 0 && flags & CACHE_IS_EMPTY == 0 };
        begin_watching(region, agent);
    }
    Ok(())
}

/// Tells a viewer that its avatar is now here.
pub fn confirm(region: &mut Region, agent: AgentId, entrance: Entrance) {
    let Some(viewer) = region.viewers.get(agent) else { return };
    let session_id = viewer.session.id;
    if entrance == Entrance::Teleport && matches!(viewer.stage, Stage::Watching(_)) {
        let greeting = handshake::message(region, agent);
        region.viewers.send_urgent(agent, &greeting);
    }
    let (Some(avatar), info) = (region.scene.presences.avatar(agent), &region.local.info) else {
        return;
    };
    let reply = AgentMovementComplete {
        agent_data: AgentData { agent_id: agent, session_id },
        data: Data {
            position: avatar.position(),
            look_at: avatar.look_at(),
            region_handle: info.handle,
            timestamp: unix_time(),
        },
        sim_data: SimData { channel_version: format!("Heartland {}", env!("CARGO_PKG_VERSION")) },
    };
    region.viewers.send_urgent(agent, &reply);
    begin_watching(region, agent);
}

/// The handshake's reply and the completed movement come in either order, and both are needed,
/// except by one who only looks in.
pub fn begin_watching(region: &mut Region, agent: AgentId) {
    if let Some(viewer) = region.viewers.get_mut(agent)
        && (viewer.journey.only_looks_in() || region.scene.presences.avatar(agent).is_some())
        && let Stage::Ready { has_cache } = viewer.stage
    {
        viewer.stage =
            Stage::Watching(Box::new(Interest::new(&region.catalogue, region.now, has_cache)));
    }
}
