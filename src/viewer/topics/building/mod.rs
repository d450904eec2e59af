//! The viewer's edit window.

mod costs;
mod creating;
mod moving;
mod properties;
mod selection;

pub use costs::CAPABILITIES;

use crate::scene::Scene;
use crate::scene::building::BuildError;
use crate::services::{FriendRights, Refusal, ServiceResult, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Viewer};
use region_format::{AgentId, LocalId};
use std::time::Duration;

const TRUST_PERIOD: Duration = Duration::from_secs(30);

/// The shape in a block of `ObjectAdd` or `ObjectShape`.
macro_rules! shape_in {
    ($block:expr) => {
        shape_in!($block; path_curve profile_curve path_begin path_end path_scale_x path_scale_y
            path_shear_x path_shear_y path_twist path_twist_begin path_radius_offset path_taper_x
            path_taper_y path_revolutions path_skew profile_begin profile_end profile_hollow)
    };
    ($block:expr; $($field:ident)*) => {
        region_format::PrimShape { $($field: $block.$field,)* ..Default::default() }
    };
}
use shape_in;

pub fn register(handlers: &mut Handlers) {
    creating::register(handlers);
    moving::register(handlers);
    properties::register(handlers);
    selection::register(handlers);
}

impl From<BuildError> for Refusal {
    fn from(error: BuildError) -> Self {
        Self(error.to_string())
    }
}

/// A viewer shows an edit before it is answered, so after a refusal it is sent the prims again.
fn attempt(
    region: &mut Region,
    agent: AgentId,
    prims: &[LocalId],
    edit: impl FnOnce(&mut Scene) -> Result<(), BuildError>,
) -> Handled {
    let result = edit(&mut region.scene);
    if result.is_err()
        && let Some(interest) = region.viewers.get_mut(agent).and_then(Viewer::interest)
    {
        prims.iter().for_each(|&prim| interest.repeat(&region.scene, prim));
    }
    Ok(result?)
}

/// Finds out again which friends let a person modify their objects. Until it is known, none does.
pub fn refresh_trust(region: &mut Region, agent: AgentId) {
    if let Some(presence) = region.scene.presences.get_mut(agent) {
        presence.standing.trusted_by.clear();
    }
    let asked = read_trust(region, agent);
    region.report(agent, asked);
}

/// Only the simulator with a person's avatar is told when a friend takes a right back.
pub fn recheck_trust(region: &mut Region) {
    if region.trust_checked_at.is_some_and(|then| region.now < then + TRUST_PERIOD) {
        return;
    }
    region.trust_checked_at = Some(region.now);
    let trusted = region.scene.presences.iter().filter(|it| !it.standing.trusted_by.is_empty());
    for person in trusted.filter(|it| region.simulator.sessions.root_of(it.agent).is_none()) {
        // If their lane is full, the next round does it.
        let _ = read_trust(region, person.agent);
    }
}

/// The friends who let a person modify their objects.
pub fn trusted_by(services: &Services, agent: AgentId) -> ServiceResult<Vec<AgentId>> {
    let friends = services.friends.of(agent)?.into_iter();
    let trusting = friends.filter(|friend| friend.held.contains(FriendRights::MODIFY_OBJECTS));
    Ok(trusting.map(|friend| friend.id).collect())
}

fn read_trust(region: &Region, agent: AgentId) -> Handled {
    let read = move |services: &Services| Ok(trusted_by(services, agent));
    region.with_services(agent, read, move |region, trusting| {
        if let Some(presence) = region.scene.presences.get_mut(agent) {
            presence.standing.trusted_by = trusting.unwrap_or_default();
        }
        Ok(())
    })
}
