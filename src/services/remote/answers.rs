//! Each call's outcome as an HTTP reply, and back.

use super::json::{self, Fields};
use super::{agent, friends, message};
use crate::protocol::llsd::llsd_map;
use crate::protocol::xmlrpc;
use crate::services::{Agreed, Answer, Call, CallError, Outcome, Version};
use region_format::AgentId;
use serde_json::{Value, json};
use std::net::IpAddr;
use std::time::Duration;

/// Of a peer's words, which a person will be shown.
const MAX_REASON_CHARS: usize = 200;
/// The status for a call that no region has seen, and so none has refused.
const MISDIRECTED: u16 = 421;

/// As much of a call as its reply's form depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The oldest peers offer one version, and read only its name back.
    Query {
        only: Option<Version>,
    },
    CreateAgent,
    UpdateAgent,
    Position {
        has_tick: bool,
    },
    Delete(AgentId),
    CreateObject,
    Hello,
    Message,
    Friends,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Received {
    pub status: u16,
    pub body: Vec<u8>,
    /// Why it was refused, where the body is a bare word. Only Heartland says.
    pub reason: Option<String>,
}

impl Received {
    /// Holds `reason`, escaped as in a form.
    pub const REASON_HEADER: &str = "Heartland-Reason";

    /// For a call that may or may not have been done. OpenSimulator counts it as a failure.
    pub fn in_doubt() -> Self {
        Self { status: 500, body: "false".into(), reason: None }
    }
}

impl Kind {
    pub fn of(call: &Call) -> Self {
        match call {
            Call::QueryAccess(query) => {
                let offered = &query.versions.supported;
                Self::Query { only: Some(*offered.end()).filter(|end| end == offered.start()) }
            }
            Call::CreateAgent(_) => Self::CreateAgent,
            Call::UpdateAgent(_) => Self::UpdateAgent,
            Call::UpdatePosition(report) => Self::Position { has_tick: report.tick.is_some() },
            Call::ReleaseAgent(agent) | Call::CloseAgent { agent, .. } => Self::Delete(*agent),
            Call::CreateObject(_) => Self::CreateObject,
            Call::Hello(_) => Self::Hello,
            Call::Message(_) => Self::Message,
            Call::Friends(_) => Self::Friends,
        }
    }

    /// OpenSimulator's.
    pub fn timeout(self) -> Duration {
        Duration::from_secs(match self {
            Self::UpdateAgent => 200,
            Self::CreateObject => 40,
            Self::Query { .. } | Self::CreateAgent => 30,
            Self::Position { .. } | Self::Delete(_) | Self::Hello | Self::Message => 10,
            Self::Friends => 15,
        })
    }

    pub fn content_type(self) -> &'static str {
        if matches!(self, Self::Message | Self::Friends) { "text/xml" } else { "application/json" }
    }

    pub fn write(self, outcome: Outcome, caller: IpAddr) -> Received {
        let (answer, mut reason) = match outcome {
            // After one failure, OpenSimulator sends this server no position for two minutes.
            _ if self == (Self::Position { has_tick: false }) => (Some(Answer::Done), None),
            Ok(answer) => (Some(answer), None),
            Err(CallError::Refused(reason)) => (None, Some(reason)),
            Err(CallError::Undelivered(_)) => {
                return Received { status: MISDIRECTED, ..Received::in_doubt() };
            }
            Err(CallError::Unanswered(_)) => return Received::in_doubt(),
        };
        let success = answer.is_some();
        let body = match self {
            Self::Query { only } => {
                let Agreed { inbound, outbound } = match answer {
                    Some(Answer::Access(agreed)) => agreed,
                    _ => Agreed { inbound: Version::NEWEST, outbound: Version::NEWEST },
                };
                let reply = json!({
                    "success": success,
                    "reason": reason.take().unwrap_or_default(),
                    "version": format!("SIMULATION/{}", only.map_or(0.0, Version::number)),
                    "negotiated_inbound_version": agent::number(inbound),
                    "negotiated_outbound_version": agent::number(outbound),
                    "features": [],
                });
                reply.to_string()
            }
            Self::CreateAgent => {
                let reply =
                    json!({ "success": success, "reason": reason.take(), "your_ip": caller });
                json::merged([reply]).to_string()
            }
            Self::Hello => {
                json::merged([json!({ "success": success, "reason": reason.take() })]).to_string()
            }
            Self::UpdateAgent | Self::Position { .. } | Self::CreateObject => {
                if success { "True" } else { "False" }.into()
            }
            Self::Delete(agent) => format!("OpenSim agent {agent}"),
            Self::Friends => friends::write_verdict(success),
            Self::Message => xmlrpc::response(&llsd_map! { "success" => message::word(success) }),
        };
        Received { status: 200, body: body.into(), reason }
    }

    /// Only a reply in the right form counts, whether as a yes or as a no.
    pub fn read(self, reply: &Received) -> Outcome {
        let unreadable = || CallError::Unanswered("its reply is unreadable".into());
        let verdict = |is_done: bool, reason: &str| {
            let reason = if reason.is_empty() { "The region refused." } else { reason };
            let refusal = || CallError::Refused(reason.chars().take(MAX_REASON_CHARS).collect());
            is_done.then_some(Answer::Done).ok_or_else(refusal)
        };
        let given = reply.reason.as_deref().unwrap_or_default();
        match reply.status {
            200..300 => {}
            // Turned away at the door.
            403 => return Err(CallError::Undelivered("it takes no calls from this host".into())),
            404 | MISDIRECTED => return Err(CallError::Undelivered("it is not running".into())),
            400 | 405 | 406 | 413 | 415 => {
                let status = reply.status;
                return verdict(false, &format!("The region does not take that (HTTP {status})."));
            }
            status => return Err(CallError::Unanswered(format!("it failed with HTTP {status}"))),
        }
        match self {
            Self::Query { .. } | Self::CreateAgent | Self::Hello => {
                let body = json::parse(&reply.body).map_err(|_| unreadable())?;
                let done = verdict(body.flag("success"), body.text("reason"))?;
                if matches!(self, Self::Query { .. }) { agreed(&body) } else { Ok(done) }
            }
            Self::UpdateAgent | Self::Position { .. } | Self::CreateObject => {
                match &reply.body.trim_ascii().to_ascii_lowercase()[..] {
                    b"true" => Ok(Answer::Done),
                    b"false" => verdict(false, given),
                    _ => Err(unreadable()),
                }
            }
            Self::Delete(_) => Ok(Answer::Done),
            Self::Friends => {
                verdict(friends::read_verdict(&reply.body).ok_or_else(unreadable)?, given)
            }
            Self::Message => {
                let fields = xmlrpc::parse_response(&reply.body).map_err(|_| unreadable())?;
                verdict(fields["success"].as_str() == message::word(true), given)
            }
        }
    }
}

fn agreed(body: &Value) -> Outcome {
    let version = |name| {
        let negotiated = body.real(name).map(Version::from_number);
        negotiated.or_else(|| agent::named_version(body, "version")).filter(|it| it.0 > 0)
    };
    let both = version("negotiated_inbound_version").zip(version("negotiated_outbound_version"));
    let refusal = || CallError::Refused("The destination speaks no protocol that we do.".into());
    let (inbound, outbound) = both.ok_or_else(refusal)?;
    Ok(Answer::Access(Agreed { inbound, outbound }))
}
