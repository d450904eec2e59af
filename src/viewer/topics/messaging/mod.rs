//! Instant messages, which also carry offers and the answers to them.

mod delivery;

pub use delivery::{Delivery, deliver};

use crate::protocol::messages::ImprovedInstantMessage;
use crate::services::{Dialog, InstantMessage, Refusal};
use crate::viewer::allowance::Rate;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, unix_time};
use region_format::AgentId;
use std::time::Duration;

/// As much as a viewer sends in one message.
const MAX_TEXT_BYTES: usize = 1023;
/// Room for giving a few dozen items at once, or for a pasted page with its typing notices.
const MESSAGES: Rate = Rate { burst: 120, each: Duration::from_millis(250) };

pub fn register(handlers: &mut Handlers) {
    handlers.on(receive);
}

/// Each dialog's handler gets a message whose sender, place and time are the region's own word.
/// Its `to`, `id`, `text` and `bucket` are the viewer's.
fn receive(region: &mut Region, agent: AgentId, sent: ImprovedInstantMessage) -> Handled {
    let mut sent = sent.message_block;
    let dialog = Dialog(sent.dialog);
    let handler: fn(&mut Region, AgentId, InstantMessage) -> Handled = match dialog {
        Dialog::TEXT => converse,
        Dialog::TYPING_STARTED | Dialog::TYPING_STOPPED | Dialog::BUSY_REPLY => converse,
        // The other kinds would pass for an object's, a group's or the system's.
        _ => return Ok(()),
    };
    spend_allowance(region, agent)?;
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
        region: region.local.info.id,
        position: region.scene.presences.get(from).map(|from| from.position()).unwrap_or_default(),
        sent: unix_time(),
        ..InstantMessage::default()
    })
}

fn converse(region: &mut Region, agent: AgentId, message: InstantMessage) -> Handled {
    let simulator = region.simulator.clone();
    region.with_services(
        agent,
        move |_| deliver(&simulator, message),
        move |region, delivery| {
            if delivery == Delivery::Kept {
                region.alert(agent, "They are offline, so your message was saved for them.");
            }
            Ok(())
        },
    )
}
