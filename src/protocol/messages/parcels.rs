//! Parcels: their outlines, properties, access lists and sale.

messages! {
    ParcelOverlay in parcel_overlay = Low(196), ZERO_CODED {
        one parcel_data: ParcelData { sequence_id: i32, data: Vec<u8> as Long };
    }

    ParcelPropertiesRequest in parcel_properties_request = Medium(11), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData {
            sequence_id: i32, west: f32, south: f32, east: f32, north: f32, snap_selection: bool,
        };
    }

    ParcelPropertiesRequestByID in parcel_properties_request_by_id = Low(197), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData { sequence_id: i32, local_id: i32 };
    }

    ParcelPropertiesUpdate in parcel_properties_update = Low(198), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData {
            local_id: i32, flags: u32, parcel_flags: u32, sale_price: i32, name: String as Short,
            desc: String as Short, music_url: String as Short, media_url: String as Short,
            media_id: AssetId, media_auto_scale: u8, group_id: GroupId, pass_price: i32,
            pass_hours: f32, category: u8, auth_buyer_id: AgentId, snapshot_id: AssetId,
            user_location: Vec3, user_look_at: Vec3, landing_type: u8,
        };
    }

    ParcelMediaCommandMessage in parcel_media_command_message = Low(419), PLAIN {
        one command_block: CommandBlock { flags: u32, command: u32, time: f32 };
    }

    ParcelMediaUpdate in parcel_media_update = Low(420), PLAIN {
        one data_block: DataBlock {
            media_url: String as Short, media_id: AssetId, media_auto_scale: u8,
        };
        one data_block_extended: DataBlockExtended {
            media_type: String as Short, media_desc: String as Short, media_width: i32,
            media_height: i32, media_loop: u8,
        };
    }

    ParcelInfoRequest in parcel_info_request = Low(54), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { parcel_id: ParcelId };
    }

    ParcelInfoReply in parcel_info_reply = Low(55), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        one data: Data {
            parcel_id: ParcelId, owner_id: AgentId, name: String as Short, desc: String as Short,
            actual_area: i32, billable_area: i32, flags: u8, global_x: f32, global_y: f32,
            global_z: f32, sim_name: String as Short, snapshot_id: AssetId, dwell: f32,
            sale_price: i32, auction_id: i32,
        };
    }

    ParcelDwellRequest in parcel_dwell_request = Low(218), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { local_id: i32, parcel_id: ParcelId };
    }

    ParcelDwellReply in parcel_dwell_reply = Low(219), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one data: Data { local_id: i32, parcel_id: ParcelId, dwell: f32 };
    }

    ParcelAccessListRequest in parcel_access_list_request = Low(215), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { sequence_id: i32, flags: u32, local_id: i32 };
    }

    ParcelAccessListReply in parcel_access_list_reply = Low(216), ZERO_CODED {
        one data: Data { agent_id: AgentId, sequence_id: i32, flags: u32, local_id: i32 };
        many list: List { id: AgentId, time: i32, flags: u32 };
    }

    ParcelAccessListUpdate in parcel_access_list_update = Low(217), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data {
            flags: u32, local_id: i32, transaction_id: Uuid, sequence_id: i32, sections: i32,
        };
        many list: List { id: AgentId, time: i32, flags: u32 };
    }

    ParcelDivide in parcel_divide = Low(211), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData { west: f32, south: f32, east: f32, north: f32 };
    }

    ParcelJoin in parcel_join = Low(210), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData { west: f32, south: f32, east: f32, north: f32 };
    }

    ParcelBuy in parcel_buy = Low(213), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data {
            group_id: GroupId, is_group_owned: bool, remove_contribution: bool, local_id: i32,
            r#final: bool,
        };
        one parcel_data: ParcelData { price: i32, area: i32 };
    }

    ParcelBuyPass in parcel_buy_pass = Low(206), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData { local_id: i32 };
    }

    ParcelRelease in parcel_release = Low(212), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { local_id: i32 };
    }

    ParcelReclaim in parcel_reclaim = Low(208), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { local_id: i32 };
    }

    ParcelDeedToGroup in parcel_deed_to_group = Low(207), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { group_id: GroupId, local_id: i32 };
    }

    ParcelGodForceOwner in parcel_god_force_owner = Low(214), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { owner_id: AgentId, local_id: i32 };
    }

    ParcelObjectOwnersRequest in parcel_object_owners_request = Low(56), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData { local_id: i32 };
    }

    ParcelSelectObjects in parcel_select_objects = Low(202), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData { local_id: i32, return_type: u32 };
        many return_ids: ReturnIDs { return_id: Uuid };
    }

    ParcelReturnObjects in parcel_return_objects = Low(199), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData { local_id: i32, return_type: u32 };
        many task_ids: TaskIDs { task_id: PrimId };
        many owner_ids: OwnerIDs { owner_id: AgentId };
    }

    ParcelSetOtherCleanTime in parcel_set_other_clean_time = Low(200), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one parcel_data: ParcelData { local_id: i32, other_clean_time: i32 };
    }
}
