//! A region's greeting, ground, clock and statistics.

messages! {
    RegionHandshake in region_handshake = Low(148), ZERO_CODED {
        one region_info: RegionInfo {
            region_flags: u32, sim_access: u8, sim_name: String as Short, sim_owner: AgentId,
            is_estate_manager: bool, water_height: f32, billable_factor: f32, cache_id: Uuid,
            terrain_base0: AssetId, terrain_base1: AssetId, terrain_base2: AssetId,
            terrain_base3: AssetId, terrain_detail0: AssetId, terrain_detail1: AssetId,
            terrain_detail2: AssetId, terrain_detail3: AssetId, terrain_start_height00: f32,
            terrain_start_height01: f32, terrain_start_height10: f32, terrain_start_height11: f32,
            terrain_height_range00: f32, terrain_height_range01: f32, terrain_height_range10: f32,
            terrain_height_range11: f32,
        };
        one region_info2: RegionInfo2 { region_id: RegionId };
        one region_info3: RegionInfo3 {
            cpu_class_id: i32, cpu_ratio: i32, colo_name: String as Short,
            product_sku: String as Short, product_name: String as Short,
        };
        many region_info4: RegionInfo4 { region_flags_extended: u64, region_protocols: u64 };
    }

    RegionHandshakeReply in region_handshake_reply = Low(149), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one region_info: RegionInfo { flags: u32 };
    }

    LayerData in layer_data = High(11), PLAIN {
        one layer_id: LayerID { r#type: u8 };
        one layer_data: LayerData { data: Vec<u8> as Long };
    }

    ModifyLand in modify_land = Low(124), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one modify_block: ModifyBlock { action: u8, brush_size: u8, seconds: f32, height: f32 };
        many parcel_data: ParcelData {
            local_id: i32, west: f32, south: f32, east: f32, north: f32,
        };
        many modify_block_extended: ModifyBlockExtended { brush_size: f32 };
    }

    UndoLand in undo_land = Low(77), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    SimulatorViewerTimeMessage in simulator_viewer_time_message = Low(150), PLAIN {
        one time_info: TimeInfo {
            usec_since_start: u64, sec_per_day: u32, sec_per_year: u32, sun_direction: Vec3,
            sun_phase: f32, sun_ang_velocity: Vec3,
        };
    }

    SimStats in sim_stats = Low(140), PLAIN {
        one region: Region {
            region_x: u32, region_y: u32, region_flags: u32, object_capacity: u32,
        };
        many stat: Stat { stat_id: u32, stat_value: f32 };
        one pid_stat: PidStat { pid: i32 };
        many region_info: RegionInfo { region_flags_extended: u64 };
    }

    CoarseLocationUpdate in coarse_location_update = Medium(6), PLAIN {
        many location: Location { x: u8, y: u8, z: u8 };
        one index: Index { you: i16, prey: i16 };
        many agent_data: AgentData { agent_id: AgentId };
    }

    HealthMessage in health_message = Low(138), ZERO_CODED {
        one health_data: HealthData { health: f32 };
    }
}
