//! Setting home, which is always the place where the avatar stands.

use crate::protocol::llsd::llsd_map;
use crate::protocol::messages::SetStartLocationRequest;
use crate::services::{Place, Refusal, Services};
use crate::viewer::caps::{Answer, Call, Capability, llsd_response};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::AgentId;

/// Only with this does a viewer move the house on its map before the next login.
pub const CAPABILITY: Capability = Capability::new("HomeLocation", set_by_capability);

/// The viewer's number for home among its places to start.
const HOME: u32 = 1;
/// On these very words a viewer takes the picture that it shows while logging in there.
const DONE: &str = "Home position set.";

pub fn register(handlers: &mut Handlers) {
    handlers.on(set_by_message);
}

struct Site {
    place: Place,
    allowed: bool,
}

fn survey(region: &Region, agent: AgentId) -> Result<Site, Refusal> {
    let avatar = region.scene.presences.avatar(agent);
    let avatar = avatar.ok_or_else(|| Refusal("You are not in this region.".into()))?;
    let (position, look_at) = (avatar.position(), avatar.look_at());
    let place = Place { region: region.local.info.id, position, look_at };
    Ok(Site { place, allowed: region.scene.may_set_home(agent, position) })
}

/// One whose home's region is gone may settle anywhere, or they might never have another.
fn settle(services: &Services, agent: AgentId, site: &Site) -> Handled {
    if !site.allowed
        && let Some(home) = services.grid_users.get(agent)?.home
        && services.grid.by_id(home.region)?.is_some()
    {
        return Err(Refusal(
            "You can set home only on land of yours or your group's, or at a telehub.".into(),
        ));
    }
    Ok(services.grid_users.set_home(agent, site.place)?)
}

fn check_is_home(location: u32) -> Handled {
    (location == HOME).then_some(()).ok_or_else(|| Refusal("Only home can be set.".into()))
}

fn set_by_message(
    region: &mut Region,
    agent: AgentId,
    request: SetStartLocationRequest,
) -> Handled {
    check_is_home(request.start_location_data.location_id)?;
    let site = survey(region, agent)?;
    region.with_services(
        agent,
        move |services| settle(services, agent, &site),
        move |region, ()| {
            region.alert(agent, DONE);
            Ok(())
        },
    )
}

fn set_by_capability(call: &Call) -> Answer {
    let (agent, mailbox) = (call.session.agent, &call.session.region.mailbox);
    let location = call.llsd()?["HomeLocation"]["LocationId"].as_i32().cast_unsigned();
    let settled = check_is_home(location).and_then(|()| {
        let site = mailbox.ask(move |region| survey(region, agent))??;
        settle(&call.simulator.services, agent, &site).map(|()| site.place.position)
    });
    // A viewer shows nothing of the answer.
    let news = settled.clone().map_or_else(|Refusal(reason)| reason, |_| DONE.into());
    let _ = mailbox.post(move |region| region.alert(agent, news));
    Ok(llsd_response(&match settled {
        Ok(at) => {
            let at = at.as_dvec3();
            let position = llsd_map! { "X" => at.x, "Y" => at.y, "Z" => at.z };
            llsd_map! { "success" => true, "HomeLocation" => llsd_map! { "LocationPos" => position } }
        }
        Err(_) => llsd_map! { "success" => false },
    }))
}

/// A newcomer's home is where they first arrive.
pub fn on_arrival(region: &mut Region, agent: AgentId) -> Handled {
    let place = survey(region, agent)?.place;
    region.change_services(agent, move |services| match services.grid_users.get(agent)?.home {
        Some(_) => Ok(()),
        None => services.grid_users.set_home(agent, place),
    })
}
