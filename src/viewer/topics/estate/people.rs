//! Addressing everyone in a region or an estate, and throwing people out.

use super::Request;
use crate::scene::Presence;
use crate::services::{Dialog, InstantMessage, Refusal, Services, TeleportFlags};
use crate::viewer::topics::messaging::{compose, show, spend_allowance};
use crate::viewer::topics::npcs;
use crate::viewer::topics::travel::{Target, teleport};
use crate::viewer::{Farewell, Handled, Region};
use region_format::AgentId;

/// Viewers put the sender's name before the text, where anything could be claimed. It is not read.
fn notice(region: &mut Region, request: &Request) -> Result<InstantMessage, Refusal> {
    let text = request.text(request.params.len().saturating_sub(1))?.into();
    spend_allowance(region, request.agent)?;
    Ok(InstantMessage {
        text,
        ..compose(region, request.agent, Dialog::MESSAGE_BOX, AgentId::NIL)?
    })
}

fn show_to_all(region: &mut Region, mut notice: InstantMessage) {
    let agents: Vec<_> = region.scene.presences.roots().map(|(person, _)| person.agent).collect();
    for agent in agents {
        notice.to = agent;
        show(region, &notice);
    }
}

pub(super) fn tell_region(region: &mut Region, request: &Request) -> Handled {
    notice(region, request).map(|notice| show_to_all(region, notice))
}

pub(super) fn tell_estate(region: &mut Region, request: &Request) -> Handled {
    let notice = notice(region, request)?;
    let (simulator, estate) = (region.simulator.clone(), region.scene.estate().id);
    let spread = move |_: &Services| {
        for awake in simulator.awake_regions() {
            let notice = notice.clone();
            let _ = awake.mailbox.post(move |region| {
                if region.scene.estate().id == estate {
                    show_to_all(region, notice);
                }
            });
        }
        Ok(())
    };
    region.with_services(request.agent, spread, |_, ()| Ok(()))
}

pub(super) fn send_one_home(region: &mut Region, request: &Request) -> Handled {
    let target = AgentId(request.value(1)?);
    let person = region.scene.presences.get(target).filter(|person| person.avatar().is_some());
    let person = person.ok_or_else(|| Refusal("That person is not in this region.".into()))?;
    if !may_send_home(region, request.agent, person) {
        return Err(Refusal(format!("You do not outrank {}.", person.name())));
    }
    if npcs::remove(region, target) { Ok(()) } else { send_home(region, target) }
}

pub(super) fn send_all_home(region: &mut Region, request: &Request) -> Handled {
    let people = region.scene.presences.visitors().map(|(person, _)| person);
    let outranked = people.filter(|person| may_send_home(region, request.agent, person));
    outranked.map(|person| send_home(region, person.agent)).fold(Ok(()), Result::and)
}

fn may_send_home(region: &Region, agent: AgentId, person: &Presence) -> bool {
    let manager = region.scene.presences.get(agent);
    manager.is_some_and(|manager| region.scene.outranks(agent, &manager.standing, person))
}

/// One who lives in this region is not barred from it, and so only goes to that spot.
fn send_home(region: &Region, agent: AgentId) -> Handled {
    const NOTICE: &str = "An estate manager has sent you home.";
    let find = move |services: &Services| Ok(services.grid_users.get(agent).ok());
    region.with_services(agent, find, move |region, user| {
        let is_here = region.scene.presences.avatar(agent).is_some();
        match user.and_then(|user| user.home) {
            Some(home) if is_here && home.region == region.local.info.id => {
                region.alert(agent, NOTICE);
                teleport(region, agent, Target::Place(home), TeleportFlags::VIA_HOME)?;
            }
            _ => super::evict(region, agent, NOTICE.into()),
        }
        Ok(())
    })
}

pub(super) fn kick_from_estate(region: &mut Region, request: &Request) -> Handled {
    let (target, estate) = (AgentId(request.value(0)?), region.scene.estate().id);
    if npcs::remove(region, target) {
        return Ok(());
    }
    let reason = "An estate manager has removed you from the estate.";
    kick(region, request.agent, target, Some(estate), reason.into())
}

/// Logs `target` out of whichever region they are in, if `agent` outranks them there.
pub fn kick(
    region: &Region,
    agent: AgentId,
    target: AgentId,
    only_in_estate: Option<u32>,
    reason: String,
) -> Handled {
    let absent = || Refusal("That person is not here.".into());
    let standing = region.scene.presences.get(agent).ok_or_else(absent)?.standing.clone();
    let simulator = region.simulator.clone();
    let remove = move |there: &mut Region| {
        let scene = &there.scene;
        let in_reach = only_in_estate.is_none_or(|estate| estate == scene.estate().id);
        let person = scene.presences.get(target).filter(|_| in_reach).ok_or_else(absent)?;
        if !scene.outranks(agent, &standing, person) {
            return Err(Refusal(format!("You do not outrank {}.", person.name())));
        }
        there.remove_viewer(target, Farewell::Kick(reason), || ());
        Ok(())
    };
    let find = move |_: &Services| {
        simulator.sessions.root_of(target).ok_or_else(absent)?.region.mailbox.ask(remove)?
    };
    region.with_services(agent, find, |_, ()| Ok(()))
}
