//! `GenericMessage`: requests that are a method's name and some strings.

use super::{friends, movement, profiles};
use crate::protocol::messages::GenericMessage;
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use uuid::Uuid;

pub fn register(handlers: &mut Handlers) {
    handlers.on(call);
}

fn call(region: &mut Region, agent: AgentId, message: GenericMessage) -> Handled {
    let method = message.method_data.method.as_str();
    let id = |index: usize| {
        let id = message.param_list.get(index).and_then(|it| it.parameter.parse::<Uuid>().ok());
        id.ok_or_else(|| Refusal(format!("Your viewer's {method} lacks an id.")))
    };
    match method {
        "autopilot" => movement::autopilot(region, agent, &message.param_list),
        "avatarclassifiedsrequest" => profiles::list_classifieds(region, agent, id(0)?.into()),
        "avatarnotesrequest" => profiles::show_notes(region, agent, id(0)?.into()),
        "avatarpicksrequest" => profiles::list_picks(region, agent, id(0)?.into()),
        "pickinforequest" => profiles::show_pick(region, agent, id(0)?.into(), id(1)?),
        "requestonlinenotification" => friends::tell_if_online(region, agent, id(0)?.into()),
        _ => Ok(()),
    }
}
