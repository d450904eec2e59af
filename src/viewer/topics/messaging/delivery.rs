//! Getting an instant message to a person, wherever they are.

use crate::protocol::messages::improved_instant_message::{EstateBlock, MessageBlock};
use crate::protocol::messages::{AgentData, ImprovedInstantMessage};
use crate::services::{InstantMessage, Refusal, Services};
use crate::viewer::{Region, Simulator};
use region_format::SessionId;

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

fn keep(services: &Services, message: &InstantMessage) -> Result<Delivery, Refusal> {
    if !message.dialog.is_kept() {
        return Ok(Delivery::Dropped);
    }
    if services.accounts.by_id(message.to)?.is_none() {
        return Err(Refusal("There is no such person.".into()));
    }
    services.offline_messages.keep(message)?;
    Ok(Delivery::Kept)
}

/// Sends a message to its recipient, who is in this region.
pub fn show(region: &mut Region, message: &InstantMessage) {
    let packet = ImprovedInstantMessage {
        agent_data: AgentData { agent_id: message.from, session_id: SessionId::NIL },
        message_block: MessageBlock {
            from_group: message.from_group,
            to_agent_id: message.to.0,
            parent_estate_id: message.estate,
            region_id: message.region,
            position: message.position,
            offline: 0,
            dialog: message.dialog.0,
            id: message.id,
            timestamp: message.sent,
            from_agent_name: message.from_name.clone(),
            message: message.text.clone(),
            binary_bucket: message.bucket.clone(),
        },
        estate_block: EstateBlock { estate_id: message.estate },
        meta_data: Vec::new(),
    };
    region.viewers.send(message.to, &packet);
}
