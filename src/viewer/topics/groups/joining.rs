//! Coming into a group and going out of it.

use super::{change, commit, no_reply, pace};
use crate::protocol::messages::*;
use crate::services::{Dialog, GroupChange, InstantMessage, Refusal, RoleId, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::messaging::{compose, deliver, spend_allowance};
use crate::viewer::{Handled, Region, Simulator};
use region_format::{AgentId, GroupId};

/// An invitation's bucket is this fee, and then the role's id.
const NO_FEE: [u8; 4] = [0; 4];

pub fn register(handlers: &mut Handlers) {
    handlers.on(join);
    handlers.on(leave);
    handlers.on(eject);
    handlers.on(invite);
}

fn join(region: &mut Region, agent_id: AgentId, request: JoinGroupRequest) -> Handled {
    use join_group_reply::{AgentData, GroupData};
    let group_id = request.group_data.group_id;
    change(region, agent_id, group_id, vec![GroupChange::Join], move |region, success| {
        let (agent_data, group_data) = (AgentData { agent_id }, GroupData { group_id, success });
        region.viewers.send(agent_id, &JoinGroupReply { agent_data, group_data });
    })
}

fn leave(region: &mut Region, agent_id: AgentId, request: LeaveGroupRequest) -> Handled {
    use leave_group_reply::{AgentData, GroupData};
    let group_id = request.group_data.group_id;
    change(region, agent_id, group_id, vec![GroupChange::Leave], move |region, success| {
        let (agent_data, group_data) = (AgentData { agent_id }, GroupData { group_id, success });
        region.viewers.send(agent_id, &LeaveGroupReply { agent_data, group_data });
    })
}

fn eject(region: &mut Region, agent: AgentId, request: EjectGroupMemberRequest) -> Handled {
    let (group_id, simulator) = (request.group_data.group_id, region.simulator.clone());
    let notice = compose(region, agent, Dialog::TEXT, AgentId::NIL)?;
    let ejectees: Vec<_> = request.eject_data.iter().map(|it| it.ejectee_id).collect();
    let work = move |_: &Services| expel(&simulator, &notice, group_id, &ejectees);
    commit(region, agent, work, move |region, success| {
        let reply = EjectGroupMemberReply {
            agent_data: eject_group_member_reply::AgentData { agent_id: agent },
            group_data: eject_group_member_reply::GroupData { group_id },
            eject_data: eject_group_member_reply::EjectData { success },
        };
        region.viewers.send(agent, &reply);
    })
}

fn invite(region: &mut Region, agent: AgentId, request: InviteGroupRequest) -> Handled {
    let invitees: Vec<_> =
        request.invite_data.iter().map(|it| (it.invitee_id, RoleId(it.role_id))).collect();
    pace(region, agent)?;
    invitees.iter().try_for_each(|_| spend_allowance(region, agent))?;
    let (group, simulator) = (request.group_data.group_id, region.simulator.clone());
    let blank = compose(region, agent, Dialog::GROUP_INVITATION, AgentId::NIL)?;
    let work = move |_: &Services| send_invitations(&simulator, &blank, group, &invitees);
    region.with_services(agent, work, move |region, undelivered: Vec<Refusal>| {
        if let Some(Refusal(reason)) = undelivered.first() {
            let count = undelivered.len();
            region.alert(agent, format!("{count} of your invitations did not arrive. {reason}"));
        }
        Ok(())
    })
}

/// As the sender of `notice`, on a worker. Gives those who were in the group.
pub fn expel(
    simulator: &Simulator,
    notice: &InstantMessage,
    group: GroupId,
    ejectees: &[AgentId],
) -> Result<Vec<AgentId>, Refusal> {
    let groups = &simulator.services.groups;
    let name = groups.name(group)?.unwrap_or_default();
    let changes = ejectees.iter().copied().map(GroupChange::Eject);
    let ejected = groups.change(notice.from, group, changes.collect())?;
    let text = format!("{} has ejected you from the group {name}.", notice.from_name);
    for &to in &ejected {
        // They are out, whether or not there is room to tell them.
        let _ = deliver(simulator, InstantMessage { to, text: text.clone(), ..notice.clone() });
    }
    Ok(ejected)
}

/// As the sender of `blank`, on a worker. Gives why any did not arrive.
pub fn send_invitations(
    simulator: &Simulator,
    blank: &InstantMessage,
    group: GroupId,
    invitees: &[(AgentId, RoleId)],
) -> Result<Vec<Refusal>, Refusal> {
    let (services, agent) = (&simulator.services, blank.from);
    for &(invitee, _) in invitees {
        let account = services.accounts.by_id(invitee)?;
        account.ok_or_else(|| Refusal("There is no such person to invite.".into()))?;
    }
    let name = services.groups.name(group)?.unwrap_or_default();
    let invitations = services.groups.invite(agent, group, invitees)?;
    if invitations.is_empty() {
        return Err(Refusal(format!("They are in {name} already.")));
    }
    let text = format!("{} invites you to the group {name}. Joining is free.", blank.from_name);
    let messages = invitations.iter().map(|invitation| InstantMessage {
        from: AgentId(group.0),
        from_group: true,
        to: invitation.invitee,
        id: invitation.id,
        text: text.clone(),
        bucket: [&NO_FEE[..], invitation.role.0.as_bytes()].concat(),
        ..blank.clone()
    });
    Ok(messages.filter_map(|message| deliver(simulator, message).err()).collect())
}

pub fn answer_invitation(region: &mut Region, agent: AgentId, answer: InstantMessage) -> Handled {
    let work = move |services: &Services| {
        if answer.dialog == Dialog::GROUP_INVITATION_ACCEPTED {
            services.groups.accept(agent, answer.id)?;
            return Ok(vec![agent]);
        }
        services.groups.decline(agent, answer.id)?;
        Ok(Vec::new())
    };
    commit(region, agent, work, no_reply)
}
