//! Moving, looking, sitting and teleporting.

messages! {
    AgentUpdate in agent_update = High(4), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, body_rotation: Quat, head_rotation: Quat,
            state: u8, camera_center: Vec3, camera_at_axis: Vec3, camera_left_axis: Vec3,
            camera_up_axis: Vec3, far: f32, control_flags: u32, flags: u8,
        };
    }

    SetAlwaysRun in set_always_run = Low(88), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, always_run: bool };
    }

    AgentFOV in agent_fov = Low(82), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, circuit_code: CircuitCode,
        };
        one fov_block: FOVBlock { gen_counter: u32, vertical_angle: f32 };
    }

    AgentHeightWidth in agent_height_width = Low(83), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, circuit_code: CircuitCode,
        };
        one height_width_block: HeightWidthBlock { gen_counter: u32, height: u16, width: u16 };
    }

    CameraConstraint in camera_constraint = High(22), ZERO_CODED {
        one camera_collide_plane: CameraCollidePlane { plane: Vec4 };
    }

    AgentRequestSit in agent_request_sit = High(6), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one target_object: TargetObject { target_id: PrimId, offset: Vec3 };
    }

    AgentSit in agent_sit = High(7), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    AvatarSitResponse in avatar_sit_response = High(21), ZERO_CODED {
        one sit_object: SitObject { id: PrimId };
        one sit_transform: SitTransform {
            auto_pilot: bool, sit_position: Vec3, sit_rotation: Quat, camera_eye_offset: Vec3,
            camera_at_offset: Vec3, force_mouselook: bool,
        };
    }

    TeleportRequest in teleport_request = Low(62), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one info: Info { region_id: RegionId, position: Vec3, look_at: Vec3 };
    }

    TeleportLocationRequest in teleport_location_request = Low(63), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one info: Info { region_handle: RegionHandle, position: Vec3, look_at: Vec3 };
    }

    TeleportLandmarkRequest in teleport_landmark_request = Low(65), ZERO_CODED,
    from info(agent_id, session_id) {
        one info: Info { agent_id: AgentId, session_id: SessionId, landmark_id: AssetId };
    }

    TeleportLocal in teleport_local = Low(64), PLAIN {
        one info: Info {
            agent_id: AgentId, location_id: u32, position: Vec3, look_at: Vec3, teleport_flags: u32,
        };
    }

    TeleportStart in teleport_start = Low(73), PLAIN {
        one info: Info { teleport_flags: u32 };
    }

    TeleportProgress in teleport_progress = Low(66), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one info: Info { teleport_flags: u32, message: String as Short };
    }

    TeleportFailed in teleport_failed = Low(74), PLAIN {
        one info: Info { agent_id: AgentId, reason: String as Short };
        many alert_info: AlertInfo { message: String as Short, extra_params: String as Short };
    }

    TeleportCancel in teleport_cancel = Low(72), PLAIN, from info(agent_id, session_id) {
        one info: Info { agent_id: AgentId, session_id: SessionId };
    }

    StartLure in start_lure = Low(70), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one info: Info { lure_type: u8, message: String as Short };
        many target_data: TargetData { target_id: AgentId };
    }

    TeleportLureRequest in teleport_lure_request = Low(71), PLAIN, from info(agent_id, session_id) {
        one info: Info {
            agent_id: AgentId, session_id: SessionId, lure_id: Uuid, teleport_flags: u32,
        };
    }

    SetStartLocationRequest in set_start_location_request = Low(324), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one start_location_data: StartLocationData {
            sim_name: String as Short, location_id: u32, location_pos: Vec3, location_look_at: Vec3,
        };
    }
}
