//! Offline messages on the grid, or here if it does not keep them.

use super::endpoint::{Endpoint, Repeat};
use super::record::{Form, Record};
use super::refuse;
use crate::protocol::xml::Element;
use crate::services::{Dialog, InstantMessage, OfflineMessages, ServiceResult, WaitingId};
use region_format::AgentId;
use std::sync::Arc;

/// Names a message that is held nowhere.
const UNKEPT: WaitingId = WaitingId(-1);

pub struct Remote {
    pub endpoint: Endpoint,
    pub local: Arc<dyn OfflineMessages>,
}

impl OfflineMessages for Remote {
    fn keep(&self, message: &InstantMessage) -> ServiceResult<()> {
        let bucket: String = message.bucket.iter().map(|byte| format!("{byte:02X}")).collect();
        let form = Form::new("STORE")
            .with("BinaryBucket", bucket)
            .with("Dialog", message.dialog.0)
            .with("FromAgentID", message.from)
            .with("FromAgentName", &message.from_name)
            .with("FromGroup", message.from_group)
            .with("SessionID", message.id)
            .with("Message", &message.text)
            .with("Offline", 1)
            .with("EstateID", message.estate)
            .with_vector("Position", message.position)
            .with("RegionID", message.region)
            .with("Timestamp", message.sent)
            .with("ToAgentID", message.to);
        match self.endpoint.call_if_offered(&form, Repeat::Never)? {
            None => self.local.keep(message),
            Some(reply) if reply.is_success() => Ok(()),
            Some(reply) => {
                refuse(format!("The grid did not keep the message. {}", reply.text("REASON")))
            }
        }
    }

    /// The grid deletes what it hands over, so they wait here until the viewer has them.
    fn waiting(&self, recipient: AgentId) -> ServiceResult<Vec<(WaitingId, InstantMessage)>> {
        let form = Form::new("GET").with("PrincipalID", recipient);
        let reply = self.endpoint.call_if_offered(&form, Repeat::Harmless)?.unwrap_or_default();
        let mut unkept: Vec<_> = reply.list("RESULT").map(|it| (UNKEPT, message(it))).collect();
        unkept.retain(|(_, message)| self.local.keep(message).is_err());
        Ok(self.local.waiting(recipient)?.into_iter().chain(unkept).collect())
    }

    fn discard(&self, recipient: AgentId, messages: &[WaitingId]) -> ServiceResult<()> {
        self.local.discard(recipient, messages)
    }
}

fn message(record: &Element) -> InstantMessage {
    // Pairs of digits, with spaces and line ends between them.
    let digits: Vec<_> =
        record.text("BinaryBucket").chars().filter_map(|it| it.to_digit(16)).collect();
    InstantMessage {
        dialog: Dialog(record.number("Dialog")),
        from: record.id("FromAgentID"),
        from_name: record.text("FromAgentName").into(),
        from_group: record.flag("FromGroup"),
        to: record.id("ToAgentID"),
        id: record.id("SessionID"),
        text: record.text("Message").into(),
        bucket: digits.as_chunks().0.iter().map(|[high, low]| (high << 4 | low) as u8).collect(),
        estate: record.number("EstateID"),
        region: record.id("RegionID"),
        position: record.vector("Position"),
        sent: record.number("Timestamp"),
    }
}
