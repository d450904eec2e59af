//! Keeping a person's standing, title and viewer in step with their groups.

use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::messages::{AgentDataUpdate, AgentDataUpdateRequest, agent_data_update};
use crate::scene::{GroupMembership, Standing};
use crate::services::{Membership, ServiceResult, Services};
use crate::viewer::allowance::Allowance;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Simulator};
use region_format::AgentId;
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

#[derive(Default)]
pub struct GroupState {
    /// The newest reading that has been applied.
    reading: u64,
    pub(super) changes: Allowance,
}

/// A person's groups at one time. Readings by several workers can reach a region in any order.
struct Reading {
    /// Drawn before the groups are read, so a higher one has missed no change that a lower one
    /// was taken for.
    number: u64,
    memberships: Vec<Membership>,
}

impl Reading {
    fn take(services: &Services, agent: AgentId) -> ServiceResult<Self> {
        static LAST: AtomicU64 = AtomicU64::new(0);
        let number = LAST.fetch_add(1, SeqCst) + 1;
        Ok(Self { number, memberships: services.groups.memberships(agent)? })
    }
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(|region, agent, _: AgentDataUpdateRequest| refresh(region, agent));
}

/// Makes these a standing's groups.
pub fn count_in(standing: &mut Standing, memberships: &[Membership]) {
    let joined = |it: &Membership| GroupMembership { id: it.group, powers: it.powers };
    standing.groups = memberships.iter().map(joined).collect();
    standing.active_group = memberships.iter().find(|it| it.active).map(|it| it.group);
}

/// Reads the groups of a person in this region, and tells their viewer.
pub fn refresh(region: &mut Region, agent: AgentId) -> Handled {
    let read = move |services: &Services| Ok(Reading::take(services, agent)?);
    region.with_services(agent, read, move |region, reading| {
        apply(region, agent, reading);
        Ok(())
    })
}

/// For worker threads only. Brings these people up to date in every region that has them.
pub fn announce(simulator: &Simulator, people: Vec<AgentId>) {
    let people = FxHashSet::from_iter(people);
    for session in simulator.sessions.of(|agent| people.contains(&agent)) {
        let agent = session.agent;
        match Reading::take(&simulator.services, agent) {
            Ok(new) => _ = session.region.mailbox.post(move |region| apply(region, agent, new)),
            Err(error) => tracing::error!(%agent, "cannot read their groups: {error}"),
        }
    }
}

fn apply(region: &mut Region, agent: AgentId, Reading { number, memberships }: Reading) {
    let viewer = region.viewers.get_mut(agent).filter(|viewer| viewer.groups.reading < number);
    let Some((viewer, presence)) = viewer.zip(region.scene.presences.get_mut(agent)) else {
        return;
    };
    viewer.groups.reading = number;
    let before = std::mem::take(&mut presence.standing.groups);
    count_in(&mut presence.standing, &memberships);

    // The viewer hears of itself from the region where its avatar is.
    let active = memberships.iter().find(|membership| membership.active);
    let Some(avatar) = presence.avatar_mut() else { return };
    avatar.title = active.map(|active| active.title.clone()).unwrap_or_default();
    let agent_data = agent_data_update::AgentData {
        agent_id: agent,
        group_title: avatar.title.clone(),
        first_name: presence.first_name.clone(),
        last_name: presence.last_name.clone(),
        active_group_id: presence.standing.active_group.unwrap_or_default(),
        group_powers: active.map_or(0, |active| active.powers.bits()),
        group_name: active.map(|active| active.name.clone()).unwrap_or_default(),
    };
    // A list adds to what a viewer has, and takes nothing away.
    for left in before.iter().filter(|group| !presence.standing.is_in(group.id)) {
        let dropped = llsd_map! { "AgentID" => agent, "GroupID" => left.id };
        viewer.session.events.push("AgentDropGroup", llsd_map! { "AgentData" => [dropped] });
    }
    viewer.session.events.push("AgentGroupDataUpdate", group_list(agent, &memberships));
    region.viewers.send(agent, &AgentDataUpdate { agent_data });
}

fn group_list(agent: AgentId, memberships: &[Membership]) -> Llsd {
    let groups = memberships.iter().map(|it| {
        llsd_map! {
            "GroupID" => it.group, "GroupName" => &it.name, "GroupInsigniaID" => it.insignia,
            "GroupPowers" => Llsd::u64(it.powers.bits()), "Contribution" => 0,
            "AcceptNotices" => it.preferences.accepts_notices,
        }
    });
    let listed =
        |it: &Membership| llsd_map! { "ListInProfile" => it.preferences.listed_in_profile };
    llsd_map! {
        "AgentData" => [llsd_map! { "AgentID" => agent }],
        "GroupData" => Llsd::from_iter(groups),
        "NewGroupData" => Llsd::from_iter(memberships.iter().map(listed)),
    }
}
