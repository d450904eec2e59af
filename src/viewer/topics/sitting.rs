//! Sitting down and getting up.
//!
//! As in OpenSimulator, the request itself seats the avatar, so the `AgentSit` that a viewer sends
//! after the reply needs no handler.

use crate::protocol::messages::avatar_sit_response::{SitObject, SitTransform};
use crate::protocol::messages::{AgentRequestSit, AvatarSitResponse};
use crate::scene::Scene;
use crate::scene::locomotion::ControlFlags;
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use glam::Vec3;
use region_format::{AgentId, PrimId};

pub fn register(handlers: &mut Handlers) {
    handlers.on(sit);
}

fn sit(region: &mut Region, agent: AgentId, request: AgentRequestSit) -> Handled {
    let wanted = request.target_object;
    sit_on(region, agent, wanted.target_id, wanted.offset)
}

pub fn sit_on(region: &mut Region, agent: AgentId, prim: PrimId, offset: Vec3) -> Handled {
    let sitting = region.scene.sit(region.now, agent, prim, offset);
    let sitting = sitting.map_err(|cause| Refusal(cause.to_string()))?;
    let reply = AvatarSitResponse {
        sit_object: SitObject { id: sitting.prim },
        sit_transform: SitTransform {
            auto_pilot: true,
            sit_position: sitting.position,
            sit_rotation: sitting.world_rotation,
            camera_eye_offset: sitting.camera_eye,
            camera_at_offset: sitting.camera_at,
            force_mouselook: sitting.forces_mouselook,
        },
    };
    // A viewer sets up its camera when its avatar gets a parent, so this must be there first.
    region.viewers.send_urgent(agent, &reply);
    Ok(())
}

/// These keys may be down in one message alone, so each message counts, even an overtaken one.
pub fn heed_keys(scene: &mut Scene, agent: AgentId, keys: ControlFlags) {
    if keys.contains(ControlFlags::STAND_UP) {
        scene.stand_up(agent);
    } else if keys.contains(ControlFlags::SIT_ON_GROUND) {
        scene.sit_on_ground(agent);
    }
}
