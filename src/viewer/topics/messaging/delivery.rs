//! Getting an instant message to a person, wherever they are.

use super::handover::show;
use crate::protocol::messages::improved_instant_message::{EstateBlock, MessageBlock};
use crate::protocol::messages::{AgentData, ImprovedInstantMessage};
use crate::services::{InstantMessage, Refusal, ServiceError, ServiceResult, Services};
use crate::viewer::Simulator;
use region_format::{AgentId, SessionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Sent,
    /// The recipient is offline, and gets it at their next login.
    Kept,
    /// The recipient is offline, and it is not of a kind to keep.
    Dropped,
}

/// For worker threads only. A refusal says why the message could not be kept.
pub fn deliver(simulator: &Simulator, message: InstantMessage) -> Result<Delivery, Refusal> {
    let live = message.clone();
    if simulator.with_person(message.to, move |region| show(region, &live)) {
        return Ok(Delivery::Sent);
    }
    keep(&simulator.services, &message)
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
