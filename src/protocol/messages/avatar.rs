//! How avatars look and sound: wearables, animations, effects and attachments.

messages! {
    AgentSetAppearance in agent_set_appearance = Low(84), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, serial_num: u32, size: Vec3,
        };
        many wearable_data: WearableData { cache_id: Uuid, texture_index: u8 };
        one object_data: ObjectData { texture_entry: Vec<u8> as Long };
        many visual_param: VisualParam { param_value: u8 };
    }

    AvatarAppearance in avatar_appearance = Low(158), ZERO_CODED {
        one sender: Sender { id: AgentId, is_trial: bool };
        one object_data: ObjectData { texture_entry: Vec<u8> as Long };
        many visual_param: VisualParam { param_value: u8 };
        many appearance_data: AppearanceData {
            appearance_version: u8, cof_version: i32, flags: u32,
        };
        many appearance_hover: AppearanceHover { hover_height: Vec3 };
        many attachment_block: AttachmentBlock { id: PrimId, attachment_point: u8 };
    }

    AgentWearablesRequest in agent_wearables_request = Low(381), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    AgentWearablesUpdate in agent_wearables_update = Low(382), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, serial_num: u32 };
        many wearable_data: WearableData { item_id: ItemId, asset_id: AssetId, wearable_type: u8 };
    }

    AgentIsNowWearing in agent_is_now_wearing = Low(383), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many wearable_data: WearableData { item_id: ItemId, wearable_type: u8 };
    }

    AgentCachedTexture in agent_cached_texture = Low(384), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, serial_num: i32 };
        many wearable_data: WearableData { id: Uuid, texture_index: u8 };
    }

    AgentCachedTextureResponse in agent_cached_texture_response = Low(385), PLAIN {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, serial_num: i32 };
        many wearable_data: WearableData {
            texture_id: AssetId, texture_index: u8, host_name: String as Short,
        };
    }

    RebakeAvatarTextures in rebake_avatar_textures = Low(87), PLAIN {
        one texture_data: TextureData { texture_id: AssetId };
    }

    AgentAnimation in agent_animation = High(5), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many animation_list: AnimationList { anim_id: AssetId, start_anim: bool };
        many physical_avatar_event_list: PhysicalAvatarEventList { type_data: Vec<u8> as Short };
    }

    AvatarAnimation in avatar_animation = High(20), PLAIN {
        one sender: Sender { id: AgentId };
        many animation_list: AnimationList { anim_id: AssetId, anim_sequence_id: i32 };
        many animation_source_list: AnimationSourceList { object_id: Uuid };
        many physical_avatar_event_list: PhysicalAvatarEventList { type_data: Vec<u8> as Short };
    }

    ViewerEffect in viewer_effect = Medium(17), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many effect: Effect {
            id: Uuid, agent_id: AgentId, r#type: u8, duration: f32, color: [u8; 4],
            type_data: Vec<u8> as Short,
        };
    }

    SoundTrigger in sound_trigger = High(29), PLAIN {
        one sound_data: SoundData {
            sound_id: AssetId, owner_id: AgentId, object_id: Uuid, parent_id: Uuid,
            handle: RegionHandle, position: Vec3, gain: f32,
        };
    }

    ActivateGestures in activate_gestures = Low(316), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, flags: u32 };
        many data: Data { item_id: ItemId, asset_id: AssetId, gesture_flags: u32 };
    }

    DeactivateGestures in deactivate_gestures = Low(317), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, flags: u32 };
        many data: Data { item_id: ItemId, gesture_flags: u32 };
    }

    ObjectAttach in object_attach = Low(112), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, attachment_point: u8,
        };
        many object_data: ObjectData { object_local_id: LocalId, rotation: Quat };
    }

    ObjectDetach in object_detach = Low(113), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId };
    }

    ObjectDrop in object_drop = Low(114), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many object_data: ObjectData { object_local_id: LocalId };
    }

    RezSingleAttachmentFromInv in rez_single_attachment_from_inv = Low(395), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one object_data: ObjectData {
            item_id: ItemId, owner_id: AgentId, attachment_pt: u8, item_flags: u32, group_mask: u32,
            everyone_mask: u32, next_owner_mask: u32, name: String as Short,
            description: String as Short,
        };
    }

    RezMultipleAttachmentsFromInv in rez_multiple_attachments_from_inv = Low(396), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one header_data: HeaderData {
            compound_msg_id: Uuid, total_objects: u8, first_detach_all: bool,
        };
        many object_data: ObjectData {
            item_id: ItemId, owner_id: AgentId, attachment_pt: u8, item_flags: u32, group_mask: u32,
            everyone_mask: u32, next_owner_mask: u32, name: String as Short,
            description: String as Short,
        };
    }

    DetachAttachmentIntoInv in detach_attachment_into_inv = Low(397), PLAIN,
    from object_data(agent_id) {
        one object_data: ObjectData { agent_id: AgentId, item_id: ItemId };
    }
}
