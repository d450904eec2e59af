//! Founding, joining and leaving, and the title in the name tag.

use super::*;
use crate::harness::Plan;
use heartland::services::Dialog;
use region_format::{AgentId, GroupPowers};
use uuid::Uuid;

fn title_seen(world: &World, by: Guest, of: Guest) -> String {
    let blocks = world[by].all::<ObjectUpdate>().into_iter().flat_map(|it| it.object_data);
    let block = blocks.rev().find(|block| block.full_id == world[of].agent.0).unwrap();
    let title = block.name_value.lines().find_map(|line| line.strip_prefix("Title STRING RW SV"));
    title.unwrap().trim().into()
}

fn groups_listed(world: &World, guest: Guest) -> usize {
    world[guest].events_named("AgentGroupDataUpdate").last().unwrap()["GroupData"].as_array().len()
}

#[test]
fn v7_v15_v24_v25_a_founder_is_told_of_the_group_at_once_on_request_and_at_each_arrival() {
    let mut world = World::default();
    let (two, three, group) = founder_and_stranger(&mut world, false);
    assert_eq!(world[two].login["max-agent-groups"].as_i32(), 60);
    assert_eq!((groups_listed(&world, two), groups_listed(&world, three)), (1, 0));
    assert!(found(&mut world, three, true).is_nil());
    let refusal = last::<CreateGroupReply>(&world, three).reply_data;
    assert!(!refusal.success && refusal.message.contains("already"));

    let mut world = world.restart();
    let two = world.enter("Test Two", 9.0, 9.0);
    let list = world[two].events_named("AgentGroupDataUpdate")[0];
    let (row, powers) = (&list["GroupData"].as_array()[0], GroupPowers::all().bits());
    assert_eq!(list["AgentData"].as_array()[0]["AgentID"].as_uuid(), world[two].agent.0);
    assert_eq!((row["GroupID"].as_uuid(), row["GroupName"].as_str()), (group.0, "Sailing Club"));
    assert_eq!(row["GroupPowers"].as_binary(), powers.to_be_bytes());

    world[two].messages.clear();
    request!(world, two, AgentDataUpdateRequest {});
    let own = last::<AgentDataUpdate>(&world, two).agent_data;
    assert_eq!((&*own.last_name, &*own.group_title), ("Two", "Owner"));
    assert_eq!((own.active_group_id, own.group_powers), (group, powers));
}

#[test]
fn v45_everyone_sees_the_active_title_unless_it_is_hidden() {
    let mut world = World::default();
    let (two, three, group) = founder_and_stranger(&mut world, true);
    assert_eq!([title_seen(&world, two, two), title_seen(&world, three, two)], ["Owner"; 2]);
    request!(world, two, GroupTitleUpdate { agent_data.group_id: group });
    assert_eq!(title_seen(&world, three, two), "Member");
    for (hidden, title) in [(true, ""), (false, "Member")] {
        world[two].update_flags = u8::from(hidden);
        world.run(0.5);
        assert_eq!(title_seen(&world, three, two), title);
    }
    request!(world, two, ActivateGroup {});
    assert_eq!(title_seen(&world, three, two), "");
    request!(world, two, ActivateGroup { agent_data.group_id: group });
    let latecomer = world.enter("Test One", 30.0, 9.0);
    assert_eq!(title_seen(&world, latecomer, two), "Member");

    request!(world, three, ActivateGroup { agent_data.group_id: group });
    assert_eq!(alert(&world, three), "You are not in that group.");
}

#[test]
fn a_closed_group_takes_a_real_invitation_which_waits_for_the_offline() {
    let mut world = World::default();
    let (two, three, group) = founder_and_stranger(&mut world, false);
    let answer = |world: &mut World, guest: Guest, id: Uuid| {
        request!(world, guest, ImprovedInstantMessage {
            message_block.dialog: Dialog::GROUP_INVITATION_ACCEPTED.0, message_block.id: id,
            message_block.to_agent_id: group.0,
        });
    };
    assert!(!join(&mut world, three, group));
    answer(&mut world, three, Uuid::max());
    assert_eq!(alert(&world, three), "That invitation is no longer valid.");
    let invitee = world[three].agent;
    world[three].log_out();
    world.run(2.0);
    for invitee_id in [AgentId::random(), invitee] {
        let rows = vec![invite_group_request::InviteData { invitee_id, role_id: Uuid::nil() }];
        request!(world, two, InviteGroupRequest { group_data.group_id: group, invite_data: rows });
    }
    assert_eq!(alert(&world, two), "There is no such person to invite.");

    let mut world = world.restart();
    let three = world.enter("Test Three", 9.0, 9.0);
    request!(world, three, RetrieveInstantMessages {});
    let ImprovedInstantMessage { agent_data, message_block: sent, .. } = last(&world, three);
    assert_eq!((agent_data.agent_id.0, sent.from_group, sent.dialog), (group.0, true, 3));
    assert_eq!(sent.binary_bucket, [0; 20]);
    answer(&mut world, three, sent.id);
    assert_eq!(last::<AgentDataUpdate>(&world, three).agent_data.active_group_id, group);
}

#[test]
fn an_ejection_reaches_another_region_and_one_who_has_not_yet_arrived() {
    let mut world = Plan::alpha(256).region("Beta", [1010, 1000], 256).start();
    let (two, three) =
        (world.enter("Test Two", 9.0, 9.0), world.enter_at("Test Three", "uri:Beta&9&9&0"));
    let group = found(&mut world, two, true);
    let counts_as_member = |world: &mut World| {
        let agent = world[three].agent;
        world.region_at(1).scene.presences.get(agent).unwrap().standing.is_in(group)
    };
    assert!(join(&mut world, three, group) && counts_as_member(&mut world));
    assert!(!eject(&mut world, three, two, group));
    assert!(eject(&mut world, two, three, group) && !counts_as_member(&mut world));
    let dropped = &world[three].events_named("AgentDropGroup")[0]["AgentData"].as_array()[0];
    assert_eq!(dropped["GroupID"].as_uuid(), group.0);
    assert!(
        last::<ImprovedInstantMessage>(&world, three).message_block.message.contains("ejected")
    );
    assert_eq!(title_seen(&world, three, three), "");

    assert!(join(&mut world, three, group));
    world[three].log_out();
    world.run(2.0);
    world.log_in("Test Three", "uri:Beta&9&9&0");
    assert!(counts_as_member(&mut world));
    assert!(eject(&mut world, two, three, group) && !counts_as_member(&mut world));
}

#[test]
fn a_member_leaves_but_the_last_owner_does_not() {
    let mut world = World::default();
    let (two, three, group) = founder_and_stranger(&mut world, true);
    assert!(join(&mut world, three, group));
    for (guest, leaves) in [(two, false), (three, true)] {
        request!(world, guest, LeaveGroupRequest { group_data.group_id: group });
        assert_eq!(last::<LeaveGroupReply>(&world, guest).group_data.success, leaves);
        assert_eq!(groups_listed(&world, guest), usize::from(!leaves));
    }
    assert!(alert(&world, two).contains("last owner"));
}
