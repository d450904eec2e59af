//! Groups have no notices or accounts. These answers keep panels from waiting.

use crate::protocol::messages::*;
use crate::services::{InstantMessage, Refusal};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use std::time::SystemTime;

/// Answers a request about accounts with a reply that names it and holds nothing.
macro_rules! empty_account {
    ($request:ident => $reply:ident) => {
        |region, agent, request: $request| {
            let (asked, mut reply) = (request.money_data, $reply::default());
            reply.agent_data.agent_id = agent;
            reply.agent_data.group_id = request.agent_data.group_id;
            reply.money_data.request_id = asked.request_id;
            reply.money_data.interval_days = asked.interval_days;
            reply.money_data.current_interval = asked.current_interval;
            reply.money_data.start_date = today();
            region.viewers.send(agent, &reply);
            Ok(())
        }
    };
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(empty_account!(GroupAccountSummaryRequest => GroupAccountSummaryReply));
    handlers.on(empty_account!(GroupAccountDetailsRequest => GroupAccountDetailsReply));
    handlers.on(empty_account!(GroupAccountTransactionsRequest => GroupAccountTransactionsReply));
    handlers.on(notices);
}

/// As year, month and day.
fn today() -> String {
    format!("{:.10}", humantime::format_rfc3339_seconds(SystemTime::now()).to_string())
}

fn notices(region: &mut Region, agent_id: AgentId, request: GroupNoticesListRequest) -> Handled {
    use group_notices_list_reply::{AgentData, Data};
    let agent_data = AgentData { agent_id, group_id: request.data.group_id };
    // One notice with the nil id is how a viewer knows that there are none.
    region
        .viewers
        .send(agent_id, &GroupNoticesListReply { agent_data, data: vec![Data::default()] });
    Ok(())
}

pub fn refuse_notice(_: &mut Region, _: AgentId, _: InstantMessage) -> Handled {
    Err(Refusal("This world has no group notices, so yours was not sent.".into()))
}
