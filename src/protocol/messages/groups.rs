//! Groups, their members and their roles.

messages! {
    UUIDGroupNameRequest in uuid_group_name_request = Low(237), PLAIN {
        many uuid_name_block: UUIDNameBlock { id: GroupId };
    }

    UUIDGroupNameReply in uuid_group_name_reply = Low(238), PLAIN {
        many uuid_name_block: UUIDNameBlock { id: GroupId, group_name: String as Short };
    }

    CreateGroupRequest in create_group_request = Low(339), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData {
            name: String as Short, charter: String as Long, show_in_list: bool,
            insignia_id: AssetId, membership_fee: i32, open_enrollment: bool, allow_publish: bool,
            mature_publish: bool,
        };
    }

    CreateGroupReply in create_group_reply = Low(340), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one reply_data: ReplyData { group_id: GroupId, success: bool, message: String as Short };
    }

    UpdateGroupInfo in update_group_info = Low(341), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData {
            group_id: GroupId, charter: String as Long, show_in_list: bool, insignia_id: AssetId,
            membership_fee: i32, open_enrollment: bool, allow_publish: bool, mature_publish: bool,
        };
    }

    GroupProfileRequest in group_profile_request = Low(351), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData { group_id: GroupId };
    }

    GroupProfileReply in group_profile_reply = Low(352), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        one group_data: GroupData {
            group_id: GroupId, name: String as Short, charter: String as Long, show_in_list: bool,
            member_title: String as Short, powers_mask: u64, insignia_id: AssetId,
            founder_id: AgentId, membership_fee: i32, open_enrollment: bool, money: i32,
            group_membership_count: i32, group_roles_count: i32, allow_publish: bool,
            mature_publish: bool, owner_role: Uuid,
        };
    }

    InviteGroupRequest in invite_group_request = Low(349), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData { group_id: GroupId };
        many invite_data: InviteData { invitee_id: AgentId, role_id: Uuid };
    }

    JoinGroupRequest in join_group_request = Low(343), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData { group_id: GroupId };
    }

    JoinGroupReply in join_group_reply = Low(344), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one group_data: GroupData { group_id: GroupId, success: bool };
    }

    LeaveGroupRequest in leave_group_request = Low(347), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData { group_id: GroupId };
    }

    LeaveGroupReply in leave_group_reply = Low(348), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one group_data: GroupData { group_id: GroupId, success: bool };
    }

    EjectGroupMemberRequest in eject_group_member_request = Low(345), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData { group_id: GroupId };
        many eject_data: EjectData { ejectee_id: AgentId };
    }

    EjectGroupMemberReply in eject_group_member_reply = Low(346), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one group_data: GroupData { group_id: GroupId };
        one eject_data: EjectData { success: bool };
    }

    AgentDropGroup in agent_drop_group = Low(390), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, group_id: GroupId };
    }

    ActivateGroup in activate_group = Low(368), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
    }

    SetGroupAcceptNotices in set_group_accept_notices = Low(370), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { group_id: GroupId, accept_notices: bool };
        one new_data: NewData { list_in_profile: bool };
    }

    GroupMembersRequest in group_members_request = Low(366), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData { group_id: GroupId, request_id: Uuid };
    }

    GroupMembersReply in group_members_reply = Low(367), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        one group_data: GroupData { group_id: GroupId, request_id: Uuid, member_count: i32 };
        many member_data: MemberData {
            agent_id: AgentId, contribution: i32, online_status: String as Short, agent_powers: u64,
            title: String as Short, is_owner: bool,
        };
    }

    GroupRoleDataRequest in group_role_data_request = Low(371), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData { group_id: GroupId, request_id: Uuid };
    }

    GroupRoleDataReply in group_role_data_reply = Low(372), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one group_data: GroupData { group_id: GroupId, request_id: Uuid, role_count: i32 };
        many role_data: RoleData {
            role_id: Uuid, name: String as Short, title: String as Short,
            description: String as Short, powers: u64, members: u32,
        };
    }

    GroupRoleMembersRequest in group_role_members_request = Low(373), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one group_data: GroupData { group_id: GroupId, request_id: Uuid };
    }

    GroupRoleMembersReply in group_role_members_reply = Low(374), PLAIN {
        one agent_data: AgentData {
            agent_id: AgentId, group_id: GroupId, request_id: Uuid, total_pairs: u32,
        };
        many member_data: MemberData { role_id: Uuid, member_id: AgentId };
    }

    GroupRoleUpdate in group_role_update = Low(378), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        many role_data: RoleData {
            role_id: Uuid, name: String as Short, description: String as Short,
            title: String as Short, powers: u64, update_type: u8,
        };
    }

    GroupRoleChanges in group_role_changes = Low(342), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        many role_change: RoleChange { role_id: Uuid, member_id: AgentId, change: u32 };
    }

    GroupTitlesRequest in group_titles_request = Low(375), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, group_id: GroupId, request_id: Uuid,
        };
    }

    GroupTitlesReply in group_titles_reply = Low(376), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, group_id: GroupId, request_id: Uuid };
        many group_data: GroupData { title: String as Short, role_id: Uuid, selected: bool };
    }

    GroupTitleUpdate in group_title_update = Low(377), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, group_id: GroupId, title_role_id: Uuid,
        };
    }

    GroupNoticesListRequest in group_notices_list_request = Low(58), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { group_id: GroupId };
    }

    GroupNoticesListReply in group_notices_list_reply = Low(59), PLAIN {
        one agent_data: AgentData { agent_id: AgentId, group_id: GroupId };
        many data: Data {
            notice_id: Uuid, timestamp: u32, from_name: String as Long, subject: String as Long,
            has_attachment: bool, asset_type: u8,
        };
    }
}
