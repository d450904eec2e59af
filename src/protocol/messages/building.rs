//! Making and editing objects.

messages! {
    ObjectAdd in object_add = Medium(1), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        one object_data: ObjectData {
            p_code: u8, material: u8, add_flags: u32, path_curve: u8, profile_curve: u8,
            path_begin: u16, path_end: u16, path_scale_x: u8, path_scale_y: u8, path_shear_x: u8,
            path_shear_y: u8, path_twist: i8, path_twist_begin: i8, path_radius_offset: i8,
            path_taper_x: i8, path_taper_y: i8, path_revolutions: u8, path_skew: i8,
            profile_begin: u16, profile_end: u16, profile_hollow: u16, bypass_raycast: u8,
            ray_start: Vec3, ray_end: Vec3, ray_target_id: PrimId, ray_end_is_intersection: u8,
            scale: Vec3, rotation: Quat, state: u8,
        };
    }

    ObjectDelete in object_delete = Low(89), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, force: bool };
        many object_data: ObjectData { object_local_id: LocalId };
    }

    ObjectDuplicate in object_duplicate = Low(90), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        one shared_data: SharedData { offset: Vec3, duplicate_flags: u32 };
        many object_data: ObjectData { object_local_id: LocalId };
    }

    ObjectDuplicateOnRay in object_duplicate_on_ray = Low(91), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, group_id: GroupId, ray_start: Vec3,
            ray_end: Vec3, bypass_raycast: bool, ray_end_is_intersection: bool, copy_centers: bool,
            copy_rotates: bool, ray_target_id: PrimId, duplicate_flags: u32,
        };
        many object_data: ObjectData { object_local_id: LocalId };
    }

    MultipleObjectUpdate in multiple_object_update = Medium(2), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData {
            object_local_id: LocalId, r#type: u8, data: Vec<u8> as Short,
        };
    }

    ObjectPosition in object_position = Medium(4), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId, position: Vec3 };
    }

    ObjectScale in object_scale = Low(92), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId, scale: Vec3 };
    }

    ObjectRotation in object_rotation = Low(93), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId, rotation: Quat };
    }

    ObjectFlagUpdate in object_flag_update = Low(94), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, object_local_id: LocalId, use_physics: bool,
            is_temporary: bool, is_phantom: bool, casts_shadows: bool,
        };
        many extra_physics: ExtraPhysics {
            physics_shape_type: u8, density: f32, friction: f32, restitution: f32,
            gravity_multiplier: f32,
        };
    }

    ObjectClickAction in object_click_action = Low(95), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId, click_action: u8 };
    }

    ObjectImage in object_image = Low(96), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData {
            object_local_id: LocalId, media_url: String as Short, texture_entry: Vec<u8> as Long,
        };
    }

    ObjectMaterial in object_material = Low(97), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId, material: u8 };
    }

    ObjectShape in object_shape = Low(98), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData {
            object_local_id: LocalId, path_curve: u8, profile_curve: u8, path_begin: u16,
            path_end: u16, path_scale_x: u8, path_scale_y: u8, path_shear_x: u8, path_shear_y: u8,
            path_twist: i8, path_twist_begin: i8, path_radius_offset: i8, path_taper_x: i8,
            path_taper_y: i8, path_revolutions: u8, path_skew: i8, profile_begin: u16,
            profile_end: u16, profile_hollow: u16,
        };
    }

    ObjectExtraParams in object_extra_params = Low(99), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData {
            object_local_id: LocalId, param_type: u16, param_in_use: bool, param_size: u32,
            param_data: Vec<u8> as Short,
        };
    }

    ObjectOwner in object_owner = Low(100), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one header_data: HeaderData { r#override: bool, owner_id: AgentId, group_id: GroupId };
        many object_data: ObjectData { object_local_id: LocalId };
    }

    ObjectGroup in object_group = Low(101), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        many object_data: ObjectData { object_local_id: LocalId };
    }

    ObjectPermissions in object_permissions = Low(105), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one header_data: HeaderData { r#override: bool };
        many object_data: ObjectData { object_local_id: LocalId, field: u8, set: u8, mask: u32 };
    }

    ObjectSaleInfo in object_sale_info = Low(106), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { local_id: LocalId, sale_type: u8, sale_price: i32 };
    }

    ObjectName in object_name = Low(107), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { local_id: LocalId, name: String as Short };
    }

    ObjectDescription in object_description = Low(108), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { local_id: LocalId, description: String as Short };
    }

    ObjectCategory in object_category = Low(109), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { local_id: LocalId, category: u32 };
    }

    ObjectIncludeInSearch in object_include_in_search = Low(424), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId, include_in_search: bool };
    }

    ObjectLink in object_link = Low(115), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId };
    }

    ObjectDelink in object_delink = Low(116), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId };
    }

    Undo in undo = Low(75), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        many object_data: ObjectData { object_id: PrimId };
    }

    Redo in redo = Low(76), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        many object_data: ObjectData { object_id: PrimId };
    }
}
