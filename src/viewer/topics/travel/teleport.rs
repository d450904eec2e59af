//! Teleports: by the map, a double click, a landmark or an offer, and home.

use super::Going;
use super::trips::{self, Itinerary};
use crate::protocol::messages::*;
use crate::scene::GOD_LEVEL;
use crate::scene::locomotion::ControlFlags;
use crate::services::{Place, Refusal, RegionInfo, Services, TeleportFlags};
use crate::transfer::{Event, Kind, inside, offset_between};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Farewell, Handled, Region};
use glam::Vec3;
use region_format::{AgentId, AssetId, RegionHandle};

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Place(Place),
    /// The handle may be that of any 256 m cell of a region, and the position is from that cell.
    Cell {
        handle: RegionHandle,
        position: Vec3,
        look_at: Vec3,
    },
    Landmark(AssetId),
    Home,
}

/// Where a target has turned out to be. There is no region if its cell is empty.
type Found = Result<Option<(RegionInfo, Place)>, Refusal>;

pub fn register(handlers: &mut Handlers) {
    handlers.on(|region, agent, request: TeleportLocationRequest| {
        let teleport_location_request::Info { region_handle: handle, position, look_at } =
            request.info;
        teleport(
            region,
            agent,
            Target::Cell { handle, position, look_at },
            TeleportFlags::VIA_LOCATION,
        )
    });
    handlers.on(|region, agent, request: TeleportRequest| {
        let teleport_request::Info { region_id, position, look_at } = request.info;
        let target = Target::Place(Place { region: region_id, position, look_at });
        teleport(region, agent, target, TeleportFlags::VIA_LOCATION)
    });
    handlers.on(|region, agent, request: TeleportLandmarkRequest| {
        match request.info.landmark_id.non_nil() {
            Some(landmark) => {
                teleport(region, agent, Target::Landmark(landmark), TeleportFlags::VIA_LANDMARK)
            }
            None => teleport(region, agent, Target::Home, TeleportFlags::VIA_HOME),
        }
    });
    handlers.on(cancel);
}

/// A viewer shows its teleport screen until it has an answer, so a refusal is given as one too.
pub fn teleport(
    region: &mut Region,
    agent: AgentId,
    target: Target,
    flags: TeleportFlags,
) -> Handled {
    if let Err(Refusal(reason)) = locate(region, agent, target, flags, None) {
        fail(region, agent, reason, None);
    }
    Ok(())
}

/// For one who may not stay. If they cannot get home, or live here, they are disconnected.
pub fn send_home(region: &mut Region, agent: AgentId, reason: String) {
    if region.viewers.get(agent).is_some_and(|viewer| viewer.journey.stay.is_some()) {
        region.alert(agent, reason.clone());
    }
    let flags = TeleportFlags::VIA_HOME | TeleportFlags::DISABLE_CANCEL;
    if locate(region, agent, Target::Home, flags, Some(reason.clone())).is_err() {
        region.remove_viewer(agent, Farewell::Kick(reason), || ());
    }
}

fn cancel(region: &mut Region, agent: AgentId, _: TeleportCancel) -> Handled {
    let is_forced = trips::current(region, agent).is_some_and(|trip| trip.plan.or_else.is_some());
    if !is_forced && !region.simulator.settings.travel.disable_teleport_cancel {
        trips::tell(region, agent, Event::Cancel);
        let is_locating = |going| matches!(going, Going::Locating { may_cancel: true, .. });
        if let Some(journey) = region.journey(agent).filter(|journey| is_locating(journey.going)) {
            journey.going = Going::Nowhere;
        }
    }
    Ok(())
}

fn locate(
    region: &mut Region,
    agent: AgentId,
    target: Target,
    flags: TeleportFlags,
    or_else: Option<String>,
) -> Handled {
    let journey =
        region.journey(agent).filter(|journey| journey.stay.is_some()).ok_or_else(not_here)?;
    if journey.is_travelling() {
        return Err(Refusal("You are already on your way somewhere.".into()));
    }
    let here = region.local.info.clone();
    let cell = match target {
        Target::Cell { handle, .. } => Some(handle.metres()),
        _ => None,
    };
    if cell.is_some_and(|cell| region.travel.empty_places.contains(region.now, cell)) {
        return Err(no_region());
    }
    if let Some(place) = target.within(&here) {
        return go(region, agent, (here, place), flags, or_else);
    }

    let going = Going::Locating { id: trips::new_id(region), may_cancel: or_else.is_none() };
    let gateway = region.simulator.gateway.load_full();
    let search = move |services: &Services| -> Found {
        let Some((found, place)) = find(services, agent, target)? else { return Ok(None) };
        Ok(Some((gateway.final_destination(services, found)?, place)))
    };
    region.with_services(
        agent,
        move |services| Ok(search(services)),
        move |region, found| {
            let Some(journey) = region.journey(agent).filter(|journey| journey.going == going)
            else {
                return Ok(());
            };
            journey.going = Going::Nowhere;
            if let (Ok(None), Some(cell)) = (&found, cell) {
                region.travel.empty_places.add(region.now, cell);
            }
            let found = found.and_then(|found| found.ok_or_else(no_region));
            if let Err(Refusal(reason)) =
                found.and_then(|found| go(region, agent, found, flags, or_else.clone()))
            {
                fail(region, agent, reason, or_else);
            }
            Ok(())
        },
    )?;
    region.journey(agent).ok_or_else(not_here)?.going = going;
    Ok(())
}

impl Target {
    fn within(self, region: &RegionInfo) -> Option<Place> {
        match self {
            Self::Place(place) => (place.region == region.id).then_some(place),
            Self::Cell { handle, position, look_at } => {
                let ((x, y), position) =
                    (handle.metres(), position + offset_between(handle, region.handle));
                region.contains(x, y).then_some(Place { region: region.id, position, look_at })
            }
            Self::Landmark(_) | Self::Home => None,
        }
    }
}

fn find(services: &Services, agent: AgentId, target: Target) -> Found {
    let place = match target {
        Target::Cell { handle, .. } => {
            let (x, y) = handle.metres();
            let region = services.grid.by_position(x, y)?;
            return Ok(region.and_then(|region| Some((region.clone(), target.within(&region)?))));
        }
        Target::Place(place) => place,
        Target::Home => {
            let home = services.grid_users.get(agent)?.home;
            home.ok_or_else(|| Refusal("You have no home.".into()))?
        }
        Target::Landmark(landmark) => {
            let asset = services.assets.get(landmark)?;
            let place =
                asset.and_then(|asset| read_landmark(&String::from_utf8_lossy(&asset.data)));
            place.ok_or_else(|| Refusal("That landmark is missing or damaged.".into()))?
        }
    };
    let region = services.grid.by_id(place.region)?;
    Ok(Some((region.ok_or_else(|| Refusal("That region is not running.".into()))?, place)))
}

pub fn read_landmark(text: &str) -> Option<Place> {
    let mut lines = text.strip_prefix("Landmark version 2")?.lines().map(str::trim);
    let region = lines.clone().find_map(|line| line.strip_prefix("region_id"))?.trim();
    let mut numbers = lines.find_map(|line| line.strip_prefix("local_pos"))?.split_whitespace();
    let mut number = || numbers.next()?.parse().ok();
    let position = Vec3::new(number()?, number()?, number()?);
    Some(Place { region: region.parse::<uuid::Uuid>().ok()?.into(), position, look_at: Vec3::ZERO })
}

fn go(
    region: &mut Region,
    agent: AgentId,
    (to, place): (RegionInfo, Place),
    mut flags: TeleportFlags,
    or_else: Option<String>,
) -> Handled {
    let presence = region.scene.presences.get(agent).ok_or_else(not_here)?;
    let avatar = presence.avatar().ok_or_else(not_here)?;
    flags.set(TeleportFlags::IS_FLYING, avatar.controls.flags.contains(ControlFlags::FLY));
    flags.set(TeleportFlags::GODLIKE, presence.standing.account_level >= GOD_LEVEL.into());
    let look_at = place.look_at.with_z(0.0).normalize_or(avatar.look_at());
    if to.id == region.local.info.id {
        return match or_else {
            Some(reason) => Err(Refusal(reason)),
            None => go_within(region, agent, Place { look_at, ..place }, flags),
        };
    }
    region.simulator.gateway.load().validate(presence, &to)?;
    let position = inside(to.size, place.position);
    let plan = Itinerary {
        kind: Kind::Teleport,
        to,
        position,
        look_at,
        velocity: Vec3::ZERO,
        flags,
        or_else,
    };
    trips::begin(region, agent, plan, None);
    Ok(())
}

fn go_within(region: &mut Region, agent: AgentId, place: Place, flags: TeleportFlags) -> Handled {
    let presence = region.scene.presences.get(agent).ok_or_else(not_here)?;
    let height = presence.avatar().ok_or_else(not_here)?.height;
    let wanted = region.within_borders(place.position);
    let (position, facing) = region.route(agent, &presence.standing, flags.arrival(), wanted)?;
    let look_at = facing.unwrap_or(place.look_at).with_z(0.0).normalize_or(place.look_at);
    let spot = region.scene.physics().free_spot(position, height);
    let position = region.scene.place_avatar(agent, spot).ok_or_else(not_here)?.position();
    announce(region, agent, flags);
    let teleport_flags = flags.bits();
    let info =
        teleport_local::Info { agent_id: agent, location_id: 2, position, look_at, teleport_flags };
    region.viewers.send_urgent(agent, &TeleportLocal { info });
    crate::viewer::scripting::teleported(region, agent);
    Ok(())
}

pub fn announce(region: &mut Region, agent: AgentId, mut flags: TeleportFlags) {
    if region.simulator.settings.travel.disable_teleport_cancel {
        flags |= TeleportFlags::DISABLE_CANCEL;
    }
    let info = teleport_start::Info { teleport_flags: (flags - TeleportFlags::IS_FLYING).bits() };
    region.viewers.send_urgent(agent, &TeleportStart { info });
}

pub fn fail(region: &mut Region, agent: AgentId, mut reason: String, or_else: Option<String>) {
    if let Some(reason) = or_else {
        return region.remove_viewer(agent, Farewell::Kick(reason), || ());
    }
    // All that the message has room for.
    reason.truncate(reason.floor_char_boundary(254));
    let info = teleport_failed::Info { agent_id: agent, reason };
    region.viewers.send_urgent(agent, &TeleportFailed { info, alert_info: Vec::new() });
}

fn not_here() -> Refusal {
    Refusal("You have not arrived yet.".into())
}

fn no_region() -> Refusal {
    Refusal("There is no region at that place.".into())
}
