//! Getting an instant message to a person, wherever they are.

use super::handover::{present, show};
use super::{MAX_BUCKET_BYTES, MAX_TEXT_BYTES};
use crate::protocol::messages::improved_instant_message::{EstateBlock, MessageBlock};
use crate::protocol::messages::{AgentData, ImprovedInstantMessage};
use crate::services::{Dialog, InstantMessage, Refusal, ServiceError, ServiceResult, Services};
use crate::viewer::topics::{inventory::gifts, travel};
use crate::viewer::{Handled, Simulator, Whereabouts};
use region_format::{AgentId, SessionId};

pub(super) const SAVED: &str = "They are offline, so your message was saved for them.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// The recipient is online. If it cannot be got to them after all, it is kept.
    Sent,
    /// The recipient is offline, and gets it at their next login.
    Kept,
    /// The recipient is offline, and it is not of a kind to keep.
    Dropped,
}

/// For worker threads only. A refusal says why the message could not be kept.
pub fn deliver(simulator: &Simulator, message: InstantMessage) -> Result<Delivery, Refusal> {
    let carrier = match simulator.whereabouts(message.to) {
        Ok(Whereabouts::Offline) => None,
        Ok(Whereabouts::Local(there)) => Some(there),
        // The sender's region is awake anyway.
        _ => simulator.region(message.region).or_else(|| simulator.regions().pop()),
    };
    let live = message.clone();
    if carrier.is_some_and(|it| it.mailbox.post(move |region| show(region, &live)).is_ok()) {
        return Ok(Delivery::Sent);
    }
    keep(&simulator.services, &message)
}

/// Takes a message from another simulator, and never waits.
///
/// A child agent will do: its person may have crossed so lately that the sender could not find
/// them, and would store the message. It is sent on from here.
pub fn take(simulator: &Simulator, mut message: InstantMessage) -> Handled {
    let session = simulator.sessions.nearest(message.to);
    let session = session.ok_or_else(|| Refusal("That person is not here.".into()))?;
    if message.bucket.len() > MAX_BUCKET_BYTES {
        return Err(Refusal("That message is too large.".into()));
    }
    message.text.truncate(message.text.floor_char_boundary(MAX_TEXT_BYTES));
    match message.dialog {
        // Sent on, it might find the very login that it was to make way for.
        Dialog::KICK => simulator.sessions.of_one(message.to).iter().for_each(|session| {
            let kick = message.clone();
            session.region.mailbox.notify(move |region| match region.viewers.get(kick.to) {
                Some(_) if travel::is_sent_on(region, kick.to) => show(region, &kick),
                Some(viewer) if viewer.journey.holds_the_login() => present(region, &kick),
                _ => {}
            });
        }),
        Dialog::INVENTORY_OFFERED | Dialog::OBJECT_INVENTORY_OFFERED => {
            let lane = session.lane.clone();
            session.region.mailbox.notify(move |region| {
                let (simulator, here) = (region.simulator.clone(), region.local.clone());
                let offer = message.clone();
                let queued = lane.run(move || {
                    // If this fails, the viewer fetches the gift when it shows the offer.
                    let _ = gifts::reveal(&simulator, &offer);
                    let _ = here.mailbox.post(move |region| show(region, &offer));
                });
                if queued.is_err() {
                    show(region, &message);
                }
            });
        }
        _ => session.region.mailbox.notify(move |region| show(region, &message)),
    }
    Ok(())
}

pub(super) fn keep(services: &Services, message: &InstantMessage) -> Result<Delivery, Refusal> {
    if !message.dialog.is_kept() {
        return Ok(Delivery::Dropped);
    }
    let kept =
        check_recipient(services, message).and_then(|()| services.offline_messages.keep(message));
    kept.map(|()| Delivery::Kept)
        .map_err(|error| Refusal(format!("Your message was not saved. {}", Refusal::from(error))))
}

/// Nothing is stored for one who does not exist, or who has blocked the sender.
pub fn check_recipient(services: &Services, message: &InstantMessage) -> ServiceResult<()> {
    check_exists(services, message.to)?;
    if services.mutes.blocks_text(message.to, message.from)? {
        return Err(ServiceError::Refused("They are not taking messages from you.".into()));
    }
    Ok(())
}

pub fn check_exists(services: &Services, agent: AgentId) -> ServiceResult<()> {
    let account = services.accounts.by_id(agent)?;
    account.map(drop).ok_or_else(|| ServiceError::Refused("There is no such person.".into()))
}

/// A viewer shows the time of a message that `was_stored`.
pub(super) fn packet(message: &InstantMessage, was_stored: bool) -> ImprovedInstantMessage {
    ImprovedInstantMessage {
        agent_data: AgentData { agent_id: message.from, session_id: SessionId::NIL },
        message_block: MessageBlock {
            from_group: message.from_group,
            to_agent_id: message.to.0,
            parent_estate_id: message.estate,
            region_id: message.region,
            position: message.position,
            offline: was_stored.into(),
            dialog: message.dialog.0,
            id: message.id,
            timestamp: message.sent,
            from_agent_name: message.from_name.clone(),
            message: message.text.clone(),
            binary_bucket: message.bucket.clone(),
        },
        estate_block: EstateBlock { estate_id: message.estate },
        meta_data: Vec::new(),
    }
}
