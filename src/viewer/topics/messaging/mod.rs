//! Instant messages, which also carry offers and the answers to them.

mod delivery;
mod handover;
mod outbox;
mod unoffered;

pub use delivery::{Delivery, check_exists, check_recipient, deliver, take};
pub use handover::{Handover, on_departure, on_frame, show};
pub use outbox::{Outbox, on_close};

use crate::protocol::messages::ImprovedInstantMessage;
use crate::services::{Dialog, InstantMessage, Refusal};
use crate::viewer::allowance::Rate;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, unix_time};
use region_format::AgentId;
use std::time::Duration;
use uuid::Uuid;

/// As much as a viewer sends in one message.
const MAX_TEXT_BYTES: usize = 1023;
/// Over three times what a viewer reads, and little enough to be passed on in one datagram.
const MAX_BUCKET_BYTES: usize = 4096;
/// Room for giving a few dozen items at once, or for a pasted page with its typing notices.
const MESSAGES: Rate = Rate { burst: 120, each: Duration::from_millis(250) };

pub fn register(handlers: &mut Handlers) {
    handlers.on(receive);
    handlers.on(handover::retrieve);
}

/// Each dialog's handler gets a message whose sender, place and time are the region's own word.
/// Its `to`, `id`, `text` and `bucket` are the viewer's.
fn receive(region: &mut Region, agent: AgentId, sent: ImprovedInstantMessage) -> Handled {
    let mut sent = sent.message_block;
    let dialog = Dialog(sent.dialog);
    let handler: fn(&mut Region, AgentId, InstantMessage) -> Handled = match dialog {
        Dialog::TEXT => converse,
        Dialog::TYPING_STARTED | Dialog::TYPING_STOPPED | Dialog::BUSY_REPLY => converse,
        Dialog::INVENTORY_OFFERED => super::inventory::gifts::offer,
        Dialog::INVENTORY_ACCEPTED => pass_on,
        Dialog::OBJECT_INVENTORY_ACCEPTED => super::inventory::gifts::accept_from_object,
        Dialog::INVENTORY_DECLINED | Dialog::OBJECT_INVENTORY_DECLINED => {
            super::inventory::gifts::decline
        }
        Dialog::FRIENDSHIP_OFFERED => super::friends::offer,
        Dialog::GROUP_CHAT_START | Dialog::CONFERENCE_START => unoffered::start_session,
        Dialog::SESSION_TEXT => unoffered::speak_in_session,
        Dialog::TELEPORT_REQUEST => super::travel::request_offer,
        Dialog::TELEPORT_ACCEPTED | Dialog::TELEPORT_DECLINED => pass_on,
        Dialog::GROUP_INVITATION_ACCEPTED | Dialog::GROUP_INVITATION_DECLINED => {
            super::groups::answer_invitation
        }
        Dialog::GROUP_NOTICE => super::groups::refuse_notice,
        // The other kinds would pass for an object's, a group's or the system's.
        _ => return Ok(()),
    };
    spend_allowance(region, agent)?;
    if sent.binary_bucket.len() > MAX_BUCKET_BYTES {
        return Err(Refusal("That message is too large to send.".into()));
    }
    sent.message.truncate(sent.message.floor_char_boundary(MAX_TEXT_BYTES));
    let message = InstantMessage {
        id: sent.id,
        text: sent.message,
        bucket: sent.binary_bucket,
        ..compose(region, agent, dialog, AgentId(sent.to_agent_id))?
    };
    handler(region, agent, message)
}

/// For whatever a person does that puts something on another's screen.
pub fn spend_allowance(region: &mut Region, agent: AgentId) -> Handled {
    let viewer = region.viewers.get_mut(agent);
    if viewer.is_some_and(|viewer| viewer.message_allowance.take(region.now, MESSAGES)) {
        return Ok(());
    }
    Err(Refusal("You are sending messages too fast, so that one was not sent.".into()))
}

/// An empty message from a person who is in this region.
pub fn compose(
    region: &Region,
    from: AgentId,
    dialog: Dialog,
    to: AgentId,
) -> Result<InstantMessage, Refusal> {
    Ok(InstantMessage {
        dialog,
        from,
        from_name: region.session(from)?.name.to_string(),
        to,
        estate: region.scene.estate().id,
        region: region.local.info.id,
        position: region.scene.presences.get(from).map(|from| from.position()).unwrap_or_default(),
        sent: unix_time(),
        ..InstantMessage::default()
    })
}

/// Tells the maker of an offer of the answer.
pub fn pass_on(region: &mut Region, agent: AgentId, answer: InstantMessage) -> Handled {
    let simulator = region.simulator.clone();
    let answer = InstantMessage { text: String::new(), bucket: Vec::new(), ..answer };
    region.with_services(agent, move |_| deliver(&simulator, answer), |_, _| Ok(()))
}

fn converse(region: &mut Region, agent: AgentId, message: InstantMessage) -> Handled {
    // A viewer picks the window by the id and titles it by the bucket, so neither is the sender's
    // to choose. This is the id that both viewers work out.
    let other = if message.to == agent { 0 } else { message.to.0.as_u128() };
    let id = Uuid::from_u128(agent.0.as_u128() ^ other);
    let message = InstantMessage { id, bucket: Vec::new(), ..message };
    let simulator = region.simulator.clone();
    region.with_services(
        agent,
        move |_| deliver(&simulator, message),
        move |region, delivery| {
            if delivery == Delivery::Kept {
                region.alert(agent, delivery::SAVED);
            }
            Ok(())
        },
    )
}
