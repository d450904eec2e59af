//! The Region/Estate window, whose requests are a method's name and a list of texts.

mod access;
mod changes;
mod eviction;
mod people;
mod region_info;
mod telehub;
mod terrain;
mod top_objects;

pub use access::ESTATE_ACCESS;
pub use changes::{adopt, change_estate, store_change};
pub use eviction::{evict, on_frame};
pub use people::kick;
pub use region_info::{announce, send_region_info, send_region_info_to_all};
pub use terrain::HEIGHTS;

use crate::protocol::messages::estate_owner_message::{AgentData, MethodData, ParamList};
use crate::protocol::messages::land_stat_request::RequestData;
use crate::protocol::messages::{EstateOwnerMessage, GodlikeMessage, LandStatRequest};
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use std::ops::RangeInclusive;
use std::str::FromStr;
use uuid::Uuid;

pub fn register(handlers: &mut Handlers) {
    handlers.on(|region, agent, sent: EstateOwnerMessage| {
        let params = sent.param_list.into_iter().map(|param| param.parameter);
        let (method, invoice) = (sent.method_data.method, sent.method_data.invoice);
        serve(region, &method, Request::new(agent, invoice, params))
    });
    // A viewer in god mode sends the same requests under this name.
    handlers.on(|region, agent, sent: GodlikeMessage| {
        let params = sent.param_list.into_iter().map(|param| param.parameter);
        let (method, invoice) = (sent.method_data.method, sent.method_data.invoice);
        serve(region, &method, Request::new(agent, invoice, params))
    });
    handlers.on(|region, agent, sent: LandStatRequest| {
        top_objects::report(region, agent, &sent.request_data)
    });
    handlers.on(region_info::answer_request);
    handlers.on(access::send_covenant);
}

fn serve(region: &mut Region, method: &str, request: Request) -> Handled {
    if !region.scene.manages_estate(request.agent) {
        // Everybody's viewer asks this when the window opens.
        return if method == "getinfo" {
            access::send_info(region, &request);
            Ok(())
        } else {
            Err(managers_only())
        };
    }
    match method {
        "getinfo" => access::send_info_and_lists(region, &request),
        "estatechangeinfo" => access::change_flags(region, request),
        "estateaccessdelta" => access::change_list(region, request),
        "estatechangecovenantid" => access::change_covenant(region, &request),
        "setregioninfo" => region_info::set_general(region, &request),
        "setregiondebug" => region_info::set_debug(region, &request),
        "setregionterrain" => terrain::set_water_and_limits(region, &request),
        "texturedetail" => terrain::set_surfaces(region, &request),
        "textureheights" => terrain::set_heights(region, &request),
        "texturecommit" => terrain::commit(region, &request),
        "telehub" => telehub::serve(region, &request),
        "kickestate" => people::kick_from_estate(region, &request),
        "simulatormessage" => people::tell_region(region, &request),
        "instantmessage" => people::tell_estate(region, &request),
        "scripts" | "colliders" => {
            let report_type = (method == "colliders").into();
            top_objects::report(
                region,
                request.agent,
                &RequestData { report_type, ..Default::default() },
            )
        }
        "restart" => super::restart::ask(region, request.agent, request.value(0)?),
        "teleporthomeuser" => people::send_one_home(region, &request),
        "teleporthomeallusers" => people::send_all_home(region, &request),
        "estateobjectreturn" => {
            let owner = AgentId(request.value(1)?);
            super::returns::clear_estate(region, request.agent, owner, request.value(0)?)
        }
        "terrain" => terrain::bake_or_revert(region, &request),
        other => Err(Refusal(format!("Heartland does not know the estate request {other:?}."))),
    }
}

pub fn managers_only() -> Refusal {
    Refusal("Only the estate's owner and managers can do that.".into())
}

pub fn not_yet(what: &str) -> Refusal {
    Refusal(format!("Heartland cannot {what} yet."))
}

struct Request {
    agent: AgentId,
    /// A viewer drops an answer that does not repeat it.
    invoice: Uuid,
    params: Vec<String>,
}

impl Request {
    fn new(agent: AgentId, invoice: Uuid, params: impl Iterator<Item = Vec<u8>>) -> Self {
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end_matches('\0').into();
        Self { agent, invoice, params: params.map(text).collect() }
    }

    fn text(&self, index: usize) -> Result<&str, Refusal> {
        let text = self.params.get(index).map(String::as_str);
        text.ok_or_else(|| Refusal(format!("The request lacks its value number {}.", index + 1)))
    }

    fn value<T: FromStr>(&self, index: usize) -> Result<T, Refusal> {
        parse(self.text(index)?)
    }

    fn flag(&self, index: usize) -> Result<bool, Refusal> {
        match self.text(index)?.trim().to_ascii_lowercase().as_str() {
            "y" | "yes" | "t" | "true" | "1" => Ok(true),
            "n" | "no" | "f" | "false" | "0" => Ok(false),
            other => Err(Refusal(format!("{other:?} is neither yes nor no."))),
        }
    }

    fn answer(&self, region: &mut Region, method: &str, params: impl Iterator<Item = Vec<u8>>) {
        let answer = EstateOwnerMessage {
            agent_data: AgentData { agent_id: self.agent, ..AgentData::default() },
            method_data: MethodData { method: method.into(), invoice: self.invoice },
            param_list: params.map(|parameter| ParamList { parameter }).collect(),
        };
        region.viewers.send(self.agent, &answer);
    }
}

fn parse<T: FromStr>(text: &str) -> Result<T, Refusal> {
    text.trim().parse().map_err(|_| Refusal(format!("{text:?} is not a value that fits there.")))
}

pub fn within(what: &str, value: f32, range: RangeInclusive<f32>) -> Result<f32, Refusal> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Refusal(format!("The {what} must be from {} to {}.", range.start(), range.end())))
}
