//! Teleports within a region: by the map, a double click, a landmark, or home.

use crate::protocol::messages::*;
use crate::scene::locomotion::ControlFlags;
use crate::services::{Arrival, Place, Refusal, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use glam::Vec3;
use region_format::{AgentId, AssetId};

const VIA_LANDMARK: u32 = 1 << 3;
const VIA_LOCATION: u32 = 1 << 4;
const VIA_HOME: u32 = 1 << 5;
/// Without it a viewer stops flying.
const IS_FLYING: u32 = 1 << 13;

pub fn register(handlers: &mut Handlers) {
    handlers.on(to_location);
    handlers.on(to_landmark);
    handlers.on(|region, agent, request: TeleportRequest| {
        let teleport_request::Info { region_id, position, look_at } = request.info;
        answer(region, agent, Ok(Place { region: region_id, position, look_at }), VIA_LOCATION)
    });
}

/// The handle may be that of any 256 m cell of a region, and the position is from that cell.
fn to_location(region: &mut Region, agent: AgentId, request: TeleportLocationRequest) -> Handled {
    let (info, wanted) = (&region.local.info, request.info);
    let ((x, y), (west, south)) = (wanted.region_handle.metres(), info.handle.metres());
    let place = info.contains(x, y).then(|| Place {
        region: info.id,
        position: wanted.position + Vec3::new((x - west) as f32, (y - south) as f32, 0.0),
        look_at: wanted.look_at,
    });
    answer(region, agent, place.ok_or_else(elsewhere), VIA_LOCATION)
}

/// No landmark means home.
fn to_landmark(region: &mut Region, agent: AgentId, request: TeleportLandmarkRequest) -> Handled {
    let landmark = request.info.landmark_id.non_nil();
    let flags = if landmark.is_some() { VIA_LANDMARK } else { VIA_HOME };
    region.with_services(
        agent,
        move |services| Ok(find_place(services, agent, landmark)),
        move |region, place| answer(region, agent, place, flags),
    )
}

fn find_place(
    services: &Services,
    agent: AgentId,
    landmark: Option<AssetId>,
) -> Result<Place, Refusal> {
    let Some(landmark) = landmark else {
        return services
            .grid_users
            .get(agent)?
            .home
            .ok_or_else(|| Refusal("You have no home.".into()));
    };
    let asset = services.assets.get(landmark)?;
    let place = asset.and_then(|asset| read_landmark(&String::from_utf8_lossy(&asset.data)));
    place.ok_or_else(|| Refusal("That landmark is missing or damaged.".into()))
}

fn read_landmark(text: &str) -> Option<Place> {
    let mut lines = text.strip_prefix("Landmark version 2")?.lines().map(str::trim);
    let region = lines.clone().find_map(|line| line.strip_prefix("region_id"))?.trim();
    let mut numbers = lines.find_map(|line| line.strip_prefix("local_pos"))?.split_whitespace();
    let mut number = || numbers.next()?.parse().ok();
    let position = Vec3::new(number()?, number()?, number()?);
    Some(Place { region: region.parse::<uuid::Uuid>().ok()?.into(), position, look_at: Vec3::ZERO })
}

fn elsewhere() -> Refusal {
    Refusal("This world has no travel between regions. To visit another, log in there.".into())
}

/// A viewer shows its teleport screen until it has one of the two answers.
fn answer(
    region: &mut Region,
    agent: AgentId,
    place: Result<Place, Refusal>,
    flags: u32,
) -> Handled {
    match place.and_then(|place| go(region, agent, place, flags)) {
        Ok(info) => {
            let start = teleport_start::Info { teleport_flags: flags };
            region.viewers.send_urgent(agent, &TeleportStart { info: start });
            region.viewers.send_urgent(agent, &TeleportLocal { info });
        }
        Err(Refusal(reason)) => {
            let info = teleport_failed::Info { agent_id: agent, reason };
            region.viewers.send_urgent(agent, &TeleportFailed { info, alert_info: Vec::new() });
        }
    }
    Ok(())
}

fn go(
    region: &mut Region,
    agent: AgentId,
    place: Place,
    flags: u32,
) -> Result<teleport_local::Info, Refusal> {
    if place.region != region.local.info.id {
        return Err(elsewhere());
    }
    let not_here = || Refusal("You have not arrived yet.".into());
    let presence = region.scene.presences.get(agent).ok_or_else(not_here)?;
    let avatar = presence.avatar().ok_or_else(not_here)?;
    let arrival = if flags == VIA_HOME { Arrival::Home } else { Arrival::Chosen };
    let wanted = region.within_borders(place.position);
    let (position, facing) = region.route(agent, &presence.standing, arrival, wanted)?;
    let look_at = facing.unwrap_or(place.look_at).with_z(0.0).normalize_or(avatar.look_at());
    let flying = if avatar.controls.flags.contains(ControlFlags::FLY) { IS_FLYING } else { 0 };
    let spot = region.scene.physics().free_spot(position, avatar.height);
    let position = region.scene.place_avatar(agent, spot).ok_or_else(not_here)?.position();
    Ok(teleport_local::Info {
        agent_id: agent,
        location_id: 2,
        position,
        look_at,
        teleport_flags: flags | flying,
    })
}
