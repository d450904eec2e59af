//! Running an estate, and the powers of gods.

messages! {
    RequestRegionInfo in request_region_info = Low(141), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    RegionInfo in region_info = Low(142), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one region_info: RegionInfo {
            sim_name: String as Short, estate_id: u32, parent_estate_id: u32, region_flags: u32,
            sim_access: u8, max_agents: u8, billable_factor: f32, object_bonus_factor: f32,
            water_height: f32, terrain_raise_limit: f32, terrain_lower_limit: f32,
            price_per_meter: i32, redirect_grid_x: i32, redirect_grid_y: i32, use_estate_sun: bool,
            sun_hour: f32,
        };
        one region_info2: RegionInfo2 {
            product_sku: String as Short, product_name: String as Short, max_agents32: u32,
            hard_max_agents: u32, hard_max_objects: u32,
        };
        many region_info3: RegionInfo3 { region_flags_extended: u64 };
        many region_info5: RegionInfo5 {
            chat_whisper_range: f32, chat_normal_range: f32, chat_shout_range: f32,
            chat_whisper_offset: f32, chat_normal_offset: f32, chat_shout_offset: f32,
            chat_flags: u32,
        };
        many combat_settings: CombatSettings {
            combat_flags: u32, on_death: u8, damage_throttle: f32, regeneration_rate: f32,
            invulnerabily_time: f32, damage_limit: f32,
        };
    }

    EstateOwnerMessage in estate_owner_message = Low(260), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, transaction_id: Uuid,
        };
        one method_data: MethodData { method: String as Short, invoice: Uuid };
        many param_list: ParamList { parameter: Vec<u8> as Short };
    }

    EstateCovenantRequest in estate_covenant_request = Low(203), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    EstateCovenantReply in estate_covenant_reply = Low(204), PLAIN {
        one data: Data {
            covenant_id: AssetId, covenant_timestamp: u32, estate_name: String as Short,
            estate_owner_id: AgentId,
        };
    }

    TelehubInfo in telehub_info = Low(10), PLAIN {
        one telehub_block: TelehubBlock {
            object_id: PrimId, object_name: String as Short, telehub_pos: Vec3, telehub_rot: Quat,
        };
        many spawn_point_block: SpawnPointBlock { spawn_point_pos: Vec3 };
    }

    LandStatRequest in land_stat_request = Low(421), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one request_data: RequestData {
            report_type: u32, request_flags: u32, filter: String as Short, parcel_local_id: i32,
        };
    }

    SimWideDeletes in sim_wide_deletes = Low(129), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data_block: DataBlock { target_id: AgentId, flags: u32 };
    }

    EjectUser in eject_user = Low(167), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { target_id: AgentId, flags: u32 };
    }

    FreezeUser in freeze_user = Low(168), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { target_id: AgentId, flags: u32 };
    }

    RequestGodlikePowers in request_godlike_powers = Low(257), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one request_block: RequestBlock { godlike: bool, token: Uuid };
    }

    GrantGodlikePowers in grant_godlike_powers = Low(258), PLAIN {
        one agent_data: AgentData;
        one grant_data: GrantData { god_level: u8, token: Uuid };
    }

    GodlikeMessage in godlike_message = Low(259), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, transaction_id: Uuid,
        };
        one method_data: MethodData { method: String as Short, invoice: Uuid };
        many param_list: ParamList { parameter: Vec<u8> as Short };
    }

    GodKickUser in god_kick_user = Low(165), PLAIN, from user_info(god_id, god_session_id) {
        one user_info: UserInfo {
            god_id: AgentId, god_session_id: SessionId, agent_id: AgentId, kick_flags: u32,
            reason: String as Long,
        };
    }

    GodUpdateRegionInfo in god_update_region_info = Low(143), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one region_info: RegionInfo {
            sim_name: String as Short, estate_id: u32, parent_estate_id: u32, region_flags: u32,
            billable_factor: f32, price_per_meter: i32, redirect_grid_x: i32, redirect_grid_y: i32,
        };
        many region_info2: RegionInfo2 { region_flags_extended: u64 };
    }
}
