//! The group window, search and profiles.

use super::*;
use heartland::services::{Dialog, GroupChange};
use region_format::{AgentId, GroupPowers};
use uuid::Uuid;

const ASKED: Uuid = Uuid::from_u128(7);

#[test]
fn lists_add_up_to_their_totals_and_strangers_see_only_who_is_revealed() {
    let mut world = World::default();
    let (two, three, group) = founder_and_stranger(&mut world, true);
    for agent in (1..300).map(AgentId::from_u128) {
        world.services().groups.change(agent, group, vec![GroupChange::Join]).unwrap();
    }
    for (guest, seen, online) in [(two, 300, 1), (three, 1, 0)] {
        request!(world, guest, GroupMembersRequest { group_data.group_id: group, group_data.request_id: ASKED });
        let pages = world[guest].all::<GroupMembersReply>();
        assert!(
            pages
                .iter()
                .all(|it| (it.group_data.request_id, it.group_data.member_count) == (ASKED, seen))
        );
        let rows: Vec<_> = pages.into_iter().flat_map(|page| page.member_data).collect();
        assert_eq!(rows.len() as i32, seen);
        assert_eq!(rows.iter().filter(|row| row.online_status == "Online").count(), online);
    }
    request!(world, two, GroupProfileRequest { group_data.group_id: group });
    let profile = last::<GroupProfileReply>(&world, two).group_data;
    assert_eq!((profile.group_membership_count, profile.group_roles_count), (300, 2));
    request!(world, two, GroupRoleDataRequest { group_data.group_id: group });
    let roles = last::<GroupRoleDataReply>(&world, two);
    let mut sizes: Vec<_> = roles.role_data.iter().map(|it| (&*it.name, it.members)).collect();
    sizes.sort();
    assert_eq!(sizes, [("Everyone", 300), ("Officers", 0), ("Owners", 1)]);
    request!(world, two, GroupRoleMembersRequest { group_data.group_id: group });
    let pairs = last::<GroupRoleMembersReply>(&world, two);
    assert_eq!(
        (pairs.agent_data.total_pairs, pairs.member_data[0].role_id),
        (1, profile.owner_role)
    );
}

#[test]
fn the_profile_and_roles_are_edited_under_their_powers() {
    let mut world = World::default();
    let (two, three, group) = founder_and_stranger(&mut world, true);
    assert!(join(&mut world, three, group));
    for (editor, fee, charter) in [(two, 0, "We sail."), (three, 0, "Mine."), (two, 10, "Pay.")] {
        request!(world, editor, UpdateGroupInfo {
            group_data.group_id: group, group_data.charter: charter.into(), group_data.membership_fee: fee,
        });
        request!(world, three, GroupProfileRequest { group_data.group_id: group });
        assert_eq!(last::<GroupProfileReply>(&world, three).group_data.charter, "We sail.");
    }
    assert!(alert(&world, three).contains("do not let you") && alert(&world, two).contains("fee"));

    let edit = |world: &mut World, update_type, title: &str, powers: GroupPowers| {
        let (name, title, description, powers) =
            ("Crew".into(), title.into(), String::new(), powers.bits());
        let role = group_role_update::RoleData {
            role_id: ASKED,
            name,
            title,
            description,
            powers,
            update_type,
        };
        request!(world, two, GroupRoleUpdate { agent_data.group_id: group, role_data: vec![role] });
    };
    let worn = |world: &World| {
        let own = last::<AgentDataUpdate>(world, three).agent_data;
        (own.group_title, own.group_powers & GroupPowers::LAND_EDIT.bits() != 0)
    };
    edit(&mut world, 4, "Deckhand", GroupPowers::empty());
    let add =
        group_role_changes::RoleChange { role_id: ASKED, member_id: world[three].agent, change: 0 };
    request!(world, two, GroupRoleChanges { agent_data.group_id: group, role_change: vec![add] });
    request!(world, three, GroupTitleUpdate { agent_data.group_id: group, agent_data.title_role_id: ASKED });
    request!(world, three, GroupTitlesRequest { agent_data.group_id: group });
    let titles = last::<GroupTitlesReply>(&world, three).group_data;
    let titles: Vec<_> = titles.iter().map(|it| (&*it.title, it.selected)).collect();
    assert_eq!(titles, [("Member", false), ("Deckhand", true)]);
    edit(&mut world, 3, "Mate", GroupPowers::LAND_EDIT);
    assert_eq!(worn(&world), ("Mate".into(), true));
    edit(&mut world, 5, "", GroupPowers::empty());
    assert_eq!(worn(&world), ("Member".into(), false));
}

#[test]
fn a_group_is_found_by_id_by_name_and_in_profiles_that_list_it() {
    let mut world = World::default();
    let (two, three, group) = founder_and_stranger(&mut world, true);
    let ids = [group, GroupId::random()].map(|id| uuid_group_name_request::UUIDNameBlock { id });
    world[three].send(&UUIDGroupNameRequest { uuid_name_block: ids.into() });
    world.run(0.5);
    let names = last::<UUIDGroupNameReply>(&world, three).uuid_name_block;
    assert_eq!([&names[0].group_name, &names[1].group_name], ["Sailing Club", "(unknown group)"]);
    for (text, count) in [("sail", 1), ("golf", 0)] {
        request!(world, three, DirFindQuery { query_data.query_text: text.into(), query_data.query_flags: 0x10 });
        assert_eq!(last::<DirGroupsReply>(&world, three).query_replies.len(), count);
    }

    let shown = |world: &mut World, to: Guest| {
        request!(world, to, AvatarPropertiesRequest { agent_data.avatar_id: world[two].agent });
        last::<AvatarGroupsReply>(world, to).group_data.len()
    };
    assert_eq!(shown(&mut world, three), 1);
    request!(world, two, SetGroupAcceptNotices { data.group_id: group, data.accept_notices: true });
    assert_eq!((shown(&mut world, three), shown(&mut world, two)), (0, 1));
    let list = *world[two].events_named("AgentGroupDataUpdate").last().unwrap();
    assert!(list["GroupData"].as_array()[0]["AcceptNotices"].as_bool());
    assert!(!list["NewGroupData"].as_array()[0]["ListInProfile"].as_bool());
}

#[test]
fn v24_no_panel_is_left_waiting() {
    let mut world = World::default();
    let (two, _, group) = founder_and_stranger(&mut world, true);
    request!(world, two, GroupNoticesListRequest { data.group_id: group });
    assert!(last::<GroupNoticesListReply>(&world, two).data[0].notice_id.is_nil());
    request!(world, two, GroupAccountSummaryRequest { money_data.request_id: ASKED });
    request!(world, two, GroupAccountDetailsRequest { money_data.request_id: ASKED });
    request!(world, two, GroupAccountTransactionsRequest { money_data.request_id: ASKED });
    assert_eq!(last::<GroupAccountSummaryReply>(&world, two).money_data.request_id, ASKED);
    assert_eq!(last::<GroupAccountDetailsReply>(&world, two).money_data.request_id, ASKED);
    assert_eq!(last::<GroupAccountTransactionsReply>(&world, two).money_data.request_id, ASKED);

    for (dialog, word) in [(Dialog::GROUP_CHAT_START, "chat"), (Dialog::GROUP_NOTICE, "notices")] {
        request!(world, two, ImprovedInstantMessage { message_block.dialog: dialog.0, message_block.id: group.0 });
        assert!(alert(&world, two).contains(word));
    }
    let start = world[two].events_named("ChatterBoxSessionStartReply")[0];
    assert_eq!((start["success"].as_bool(), start["temp_session_id"].as_uuid()), (false, group.0));
}
