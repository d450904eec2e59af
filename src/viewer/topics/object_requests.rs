//! A viewer asking again for objects that it lacks.

use crate::protocol::messages::RequestMultipleObjects;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Viewer};
use region_format::AgentId;

pub fn register(handlers: &mut Handlers) {
    handlers.on(repeat_objects);
}

fn repeat_objects(region: &mut Region, agent: AgentId, request: RequestMultipleObjects) -> Handled {
    if let Some(interest) = region.viewers.get_mut(agent).and_then(Viewer::interest) {
        for wanted in request.object_data {
            interest.supply(&region.scene, wanted.id);
        }
    }
    Ok(())
}
