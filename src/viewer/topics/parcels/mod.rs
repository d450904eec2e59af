//! Parcels: asking about them, changing them, and keeping people off them.

mod access;
mod changes;
mod objects;
mod places;
mod properties;
mod upkeep;

pub use places::parcel_id;
pub use upkeep::{Upkeep, on_frame};

use super::parcel_info;
use crate::scene::land::LandError;
use crate::services::Refusal;
use crate::viewer::allowance::{Allowance, Rate};
use crate::viewer::caps::Capability;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;
use std::time::Duration;

pub const CAPABILITIES: [Capability; 2] = [properties::UPDATE, places::REMOTE_PARCEL_REQUEST];

/// What a request costs, which decides how often one person may make it.
#[derive(Clone, Copy)]
pub(super) enum Effort {
    /// Of one parcel or one part of the map. A viewer asks of each region on its map at once.
    Lookup,
    /// It rebuilds the region's land, or looks at every object or every region.
    Heavy,
}

/// What one person has under way.
#[derive(Default)]
pub struct LandRequests {
    allowances: [Allowance; 2],
    lists: [access::IncomingList; 2],
}

pub fn register(handlers: &mut Handlers) {
    access::register(handlers);
    changes::register(handlers);
    objects::register(handlers);
    places::register(handlers);
    properties::register(handlers);
}

impl From<LandError> for Refusal {
    fn from(error: LandError) -> Self {
        Self(error.to_string())
    }
}

pub(super) fn spend(region: &mut Region, agent: AgentId, effort: Effort) -> Handled {
    let rate = match effort {
        Effort::Lookup => Rate { burst: 500, each: Duration::from_millis(20) },
        Effort::Heavy => Rate { burst: 40, each: Duration::from_millis(500) },
    };
    let viewer = region.viewers.get_mut(agent);
    let allowed =
        viewer.is_some_and(|it| it.land.allowances[effort as usize].take(region.now, rate));
    allowed.then_some(()).ok_or_else(|| Refusal("You are asking about land too fast.".into()))
}

/// Brings the person's About Land window up to date, after a change or in place of a refused one.
fn show_selected(region: &Region, agent: AgentId, local_id: i32) {
    let (scene, asked) = (&region.scene, parcel_info::Asked::SELECTED);
    if let (Ok(session), Some(parcel)) = (region.session(agent), scene.land().parcel(local_id)) {
        parcel_info::tell(&session.events, scene, parcel, asked);
    }
}

/// Makes a change to one parcel, and shows the person how it now stands.
fn change(
    region: &mut Region,
    agent: AgentId,
    local_id: i32,
    change: impl FnOnce(&mut crate::scene::Scene) -> Result<(), LandError>,
) -> Handled {
    spend(region, agent, Effort::Heavy)?;
    let result = change(&mut region.scene);
    show_selected(region, agent, local_id);
    Ok(result?)
}
