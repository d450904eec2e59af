//! Offers of a teleport. As on OpenSimulator's grids, an offer's id is the place that it leads to,
//! so any simulator can honour it and none has to remember it.

use super::teleport::{Target, fail, teleport};
use crate::protocol::messages::{StartLure, TeleportLureRequest};
use crate::scene::GOD_LEVEL;
use crate::services::{Dialog, GridPoint, InstantMessage, Refusal, Services, TeleportFlags};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::messaging::{Delivery, compose, deliver, spend_allowance};
use crate::viewer::{Handled, Region};
use glam::{U16Vec3, Vec3};
use region_format::AgentId;

/// The guest arrives this far above their host.
const HEADROOM: Vec3 = Vec3::new(0.0, 0.0, 2.0);

pub fn register(handlers: &mut Handlers) {
    handlers.on(offer);
    handlers.on(accept);
}

fn offer(region: &mut Region, agent: AgentId, request: StartLure) -> Handled {
    let host = region.scene.presences.get(agent).filter(|host| host.avatar().is_some());
    let host = host.ok_or_else(|| Refusal("You are not in this region.".into()))?;
    let U16Vec3 { x, y, z } = (host.position() + HEADROOM).as_u16vec3();
    let place = GridPoint { handle: region.local.info.handle, x, y };
    // An estate's owner is a god there alone, and an offer reaches the whole grid.
    let is_god = region.scene.is_god(agent) && host.standing.account_level >= GOD_LEVEL.into();
    let message = InstantMessage {
        id: place.to_lure_id(z),
        text: request.info.message,
        ..compose(region, agent, Dialog::TELEPORT_OFFERED, AgentId::NIL)?
    };
    let guests = request.target_data;
    guests.iter().try_for_each(|_| spend_allowance(region, agent))?;
    for to in guests.into_iter().map(|guest| guest.target_id) {
        invite(region, agent, InstantMessage { to, ..message.clone() }, is_god)?;
    }
    Ok(())
}

/// Asks someone to make an offer.
pub fn request_offer(region: &mut Region, agent: AgentId, message: InstantMessage) -> Handled {
    invite(region, agent, InstantMessage { bucket: Vec::new(), ..message }, false)
}

/// A viewer obeys a god's summons without asking its user, so other gods get a plain offer.
fn invite(region: &Region, agent: AgentId, mut message: InstantMessage, is_god: bool) -> Handled {
    let simulator = region.simulator.clone();
    let send = move |services: &Services| {
        if is_god
            && services.accounts.by_id(message.to)?.is_some_and(|it| it.level < GOD_LEVEL.into())
        {
            message.dialog = Dialog::SUMMONS;
        }
        match deliver(&simulator, message)? {
            Delivery::Sent => Ok(()),
            _ => Err(Refusal("They are offline, so that was not sent.".into())),
        }
    };
    region.with_services(agent, send, |_, ()| Ok(()))
}

/// The flags are the viewer's word, and so can only take away its own right to cancel.
fn accept(region: &mut Region, agent: AgentId, request: TeleportLureRequest) -> Handled {
    let Some((GridPoint { handle, x, y }, z)) = GridPoint::from_lure_id(request.info.lure_id)
    else {
        fail(region, agent, "That offer leads nowhere.".into(), None);
        return Ok(());
    };
    let claimed = TeleportFlags::from_bits_truncate(request.info.teleport_flags);
    let flags = if claimed.contains(TeleportFlags::VIA_GODLIKE_LURE) {
        TeleportFlags::VIA_GODLIKE_LURE | TeleportFlags::DISABLE_CANCEL
    } else {
        TeleportFlags::VIA_LURE
    };
    let position = U16Vec3::new(x, y, z).as_vec3();
    teleport(region, agent, Target::Cell { handle, position, look_at: Vec3::ZERO }, flags)
}
