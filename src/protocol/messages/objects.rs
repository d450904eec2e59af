//! What a viewer is told of objects, and how it asks for more.

messages! {
    ObjectUpdate in object_update = High(12), ZERO_CODED {
        one region_data: RegionData { region_handle: RegionHandle, time_dilation: u16 };
        many object_data: ObjectData {
            id: LocalId, state: u8, full_id: Uuid, crc: u32, p_code: u8, material: u8,
            click_action: u8, scale: Vec3, object_data: Vec<u8> as Short, parent_id: LocalId,
            update_flags: u32, path_curve: u8, profile_curve: u8, path_begin: u16, path_end: u16,
            path_scale_x: u8, path_scale_y: u8, path_shear_x: u8, path_shear_y: u8, path_twist: i8,
            path_twist_begin: i8, path_radius_offset: i8, path_taper_x: i8, path_taper_y: i8,
            path_revolutions: u8, path_skew: i8, profile_begin: u16, profile_end: u16,
            profile_hollow: u16, texture_entry: Vec<u8> as Long, texture_anim: Vec<u8> as Short,
            name_value: String as Long, data: Vec<u8> as Long, text: String as Short,
            text_color: [u8; 4], media_url: String as Short, ps_block: Vec<u8> as Short,
            extra_params: Vec<u8> as Short, sound: AssetId, owner_id: AgentId, gain: f32, flags: u8,
            radius: f32, joint_type: u8, joint_pivot: Vec3, joint_axis_or_anchor: Vec3,
        };
    }

    ObjectUpdateCompressed in object_update_compressed = High(13), PLAIN {
        one region_data: RegionData { region_handle: RegionHandle, time_dilation: u16 };
        many object_data: ObjectData { update_flags: u32, data: Vec<u8> as Long };
    }

    ObjectUpdateCached in object_update_cached = High(14), PLAIN {
        one region_data: RegionData { region_handle: RegionHandle, time_dilation: u16 };
        many object_data: ObjectData { id: LocalId, crc: u32, update_flags: u32 };
    }

    ImprovedTerseObjectUpdate in improved_terse_object_update = High(15), PLAIN {
        one region_data: RegionData { region_handle: RegionHandle, time_dilation: u16 };
        many object_data: ObjectData { data: Vec<u8> as Short, texture_entry: Vec<u8> as Long };
    }

    KillObject in kill_object = High(16), PLAIN {
        many object_data: ObjectData { id: LocalId };
    }

    RequestMultipleObjects in request_multiple_objects = Medium(3), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { cache_miss_type: u8, id: LocalId };
    }

    ObjectSelect in object_select = Low(110), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId };
    }

    ObjectDeselect in object_deselect = Low(111), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId };
    }

    ObjectProperties in object_properties = Medium(9), ZERO_CODED {
        many object_data: ObjectData {
            object_id: PrimId, creator_id: AgentId, owner_id: AgentId, group_id: GroupId,
            creation_date: u64, base_mask: u32, owner_mask: u32, group_mask: u32,
            everyone_mask: u32, next_owner_mask: u32, ownership_cost: i32, sale_type: u8,
            sale_price: i32, aggregate_perms: u8, aggregate_perm_textures: u8,
            aggregate_perm_textures_owner: u8, category: u32, inventory_serial: i16,
            item_id: ItemId, folder_id: FolderId, from_task_id: PrimId, last_owner_id: AgentId,
            name: String as Short, description: String as Short, touch_name: String as Short,
            sit_name: String as Short, texture_id: Vec<u8> as Short,
        };
    }

    RequestObjectPropertiesFamily in request_object_properties_family = Medium(5), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one object_data: ObjectData { request_flags: u32, object_id: PrimId };
    }

    ObjectPropertiesFamily in object_properties_family = Medium(10), ZERO_CODED {
        one object_data: ObjectData {
            request_flags: u32, object_id: PrimId, owner_id: AgentId, group_id: GroupId,
            base_mask: u32, owner_mask: u32, group_mask: u32, everyone_mask: u32,
            next_owner_mask: u32, ownership_cost: i32, sale_type: u8, sale_price: i32,
            category: u32, last_owner_id: AgentId, name: String as Short,
            description: String as Short,
        };
    }

    ForceObjectSelect in force_object_select = Low(205), PLAIN {
        one header: Header { reset_list: bool };
        many data: Data { local_id: LocalId };
    }

    AttachedSound in attached_sound = Medium(13), PLAIN {
        one data_block: DataBlock {
            sound_id: AssetId, object_id: PrimId, owner_id: AgentId, gain: f32, flags: u8,
        };
    }

    AttachedSoundGainChange in attached_sound_gain_change = Medium(14), PLAIN {
        one data_block: DataBlock { object_id: PrimId, gain: f32 };
    }

    PreloadSound in preload_sound = Medium(15), PLAIN {
        many data_block: DataBlock { object_id: PrimId, owner_id: AgentId, sound_id: AssetId };
    }

    ObjectAnimation in object_animation = High(30), PLAIN {
        one sender: Sender { id: PrimId };
        many animation_list: AnimationList { anim_id: AssetId, anim_sequence_id: i32 };
    }
}
