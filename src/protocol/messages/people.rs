//! Names, profiles and friends.

messages! {
    UUIDNameRequest in uuid_name_request = Low(235), PLAIN {
        many uuid_name_block: UUIDNameBlock { id: AgentId };
    }

    UUIDNameReply in uuid_name_reply = Low(236), PLAIN {
        many uuid_name_block: UUIDNameBlock {
            id: AgentId, first_name: String as Short, last_name: String as Short,
        };
    }

    AvatarPropertiesRequest in avatar_properties_request = Low(169), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, avatar_id: AgentId };
    }

    AvatarPropertiesReply in avatar_properties_reply = Low(171), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, avatar_id: AgentId };
        one properties_data: PropertiesData {
            image_id: AssetId, fl_image_id: AssetId, partner_id: AgentId,
            about_text: String as Long, fl_about_text: String as Short, born_on: String as Short,
            profile_url: String as Short, charter_member: Vec<u8> as Short, flags: u32,
        };
    }

    AvatarPropertiesUpdate in avatar_properties_update = Low(174), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one properties_data: PropertiesData {
            image_id: AssetId, fl_image_id: AssetId, about_text: String as Long,
            fl_about_text: String as Short, allow_publish: bool, mature_publish: bool,
            profile_url: String as Short,
        };
    }

    AvatarInterestsReply in avatar_interests_reply = Low(172), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, avatar_id: AgentId };
        one properties_data: PropertiesData {
            want_to_mask: u32, want_to_text: String as Short, skills_mask: u32,
            skills_text: String as Short, languages_text: String as Short,
        };
    }

    AvatarInterestsUpdate in avatar_interests_update = Low(175), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one properties_data: PropertiesData {
            want_to_mask: u32, want_to_text: String as Short, skills_mask: u32,
            skills_text: String as Short, languages_text: String as Short,
        };
    }

    AvatarGroupsReply in avatar_groups_reply = Low(173), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, avatar_id: AgentId };
        many group_data: GroupData {
            group_powers: u64, accept_notices: bool, group_title: String as Short,
            group_id: GroupId, group_name: String as Short, group_insignia_id: AssetId,
        };
        one new_group_data: NewGroupData { list_in_profile: bool };
    }

    AvatarNotesReply in avatar_notes_reply = Low(176), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one data: Data { target_id: AgentId, notes: String as Long };
    }

    AvatarNotesUpdate in avatar_notes_update = Low(177), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { target_id: AgentId, notes: String as Long };
    }

    AvatarPicksReply in avatar_picks_reply = Low(178), PLAIN {
        one agent_data: AgentData { agent_id: AgentId, target_id: AgentId };
        many data: Data { pick_id: Uuid, pick_name: String as Short };
    }

    AvatarClassifiedReply in avatar_classified_reply = Low(42), PLAIN {
        one agent_data: AgentData { agent_id: AgentId, target_id: AgentId };
        many data: Data { classified_id: Uuid, name: String as Short };
    }

    ClassifiedInfoUpdate in classified_info_update = Low(45), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data {
            classified_id: Uuid, category: u32, name: String as Short, desc: String as Long,
            parcel_id: ParcelId, parent_estate: u32, snapshot_id: AssetId, pos_global: DVec3,
            classified_flags: u8, price_for_listing: i32,
        };
    }

    PickInfoReply in pick_info_reply = Low(184), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one data: Data {
            pick_id: Uuid, creator_id: AgentId, top_pick: bool, parcel_id: ParcelId,
            name: String as Short, desc: String as Long, snapshot_id: AssetId,
            user: String as Short, original_name: String as Short, sim_name: String as Short,
            pos_global: DVec3, sort_order: i32, enabled: bool,
        };
    }

    PickInfoUpdate in pick_info_update = Low(185), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data {
            pick_id: Uuid, creator_id: AgentId, top_pick: bool, parcel_id: ParcelId,
            name: String as Short, desc: String as Long, snapshot_id: AssetId, pos_global: DVec3,
            sort_order: i32, enabled: bool,
        };
    }

    PickDelete in pick_delete = Low(186), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { pick_id: Uuid };
    }

    UserInfoRequest in user_info_request = Low(399), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    UserInfoReply in user_info_reply = Low(400), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one user_data: UserData {
            im_via_email: bool, directory_visibility: String as Short, email: String as Long,
        };
    }

    UpdateUserInfo in update_user_info = Low(401), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one user_data: UserData { im_via_email: bool, directory_visibility: String as Short };
    }

    AcceptFriendship in accept_friendship = Low(297), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one transaction_block: TransactionBlock { transaction_id: Uuid };
        many folder_data: FolderData { folder_id: FolderId };
    }

    DeclineFriendship in decline_friendship = Low(298), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one transaction_block: TransactionBlock { transaction_id: Uuid };
    }

    TerminateFriendship in terminate_friendship = Low(300), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one ex_block: ExBlock { other_id: AgentId };
    }

    GrantUserRights in grant_user_rights = Low(320), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many rights: Rights { agent_related: AgentId, related_rights: i32 };
    }

    ChangeUserRights in change_user_rights = Low(321), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        many rights: Rights { agent_related: AgentId, related_rights: i32 };
    }

    OnlineNotification in online_notification = Low(322), PLAIN {
        many agent_block: AgentBlock { agent_id: AgentId };
    }

    OfflineNotification in offline_notification = Low(323), PLAIN {
        many agent_block: AgentBlock { agent_id: AgentId };
    }

    TrackAgent in track_agent = Low(130), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one target_data: TargetData { prey_id: AgentId };
    }

    FindAgent in find_agent = Low(256), PLAIN {
        one agent_block: AgentBlock {
            hunter: AgentId, prey: AgentId, space_ip: [u8; 4] as Network,
        };
        many location_block: LocationBlock { global_x: f64, global_y: f64 };
    }
}
