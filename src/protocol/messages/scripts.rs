//! What scripts ask of people, and people of scripts.

messages! {
    ScriptReset in script_reset = Low(246), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one script: Script { object_id: PrimId, item_id: ItemId };
    }

    ScriptControlChange in script_control_change = Low(189), PLAIN {
        many data: Data { take_controls: bool, controls: u32, pass_to_agent: bool };
    }

    ForceScriptControlRelease in force_script_control_release = Low(192), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    SetFollowCamProperties in set_follow_cam_properties = Low(159), PLAIN {
        one object_data: ObjectData { object_id: PrimId };
        many camera_property: CameraProperty { r#type: i32, value: f32 };
    }

    ClearFollowCamProperties in clear_follow_cam_properties = Low(160), PLAIN {
        one object_data: ObjectData { object_id: PrimId };
    }

    ScriptDialog in script_dialog = Low(190), ZERO_CODED {
        one data: Data {
            object_id: PrimId, first_name: String as Short, last_name: String as Short,
            object_name: String as Short, message: String as Long, chat_channel: i32,
            image_id: AssetId,
        };
        many buttons: Buttons { button_label: String as Short };
        many owner_data: OwnerData { owner_id: AgentId };
    }

    ScriptDialogReply in script_dialog_reply = Low(191), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data {
            object_id: PrimId, chat_channel: i32, button_index: i32, button_label: String as Short,
        };
    }

    LoadURL in load_url = Low(194), PLAIN {
        one data: Data {
            object_name: String as Short, object_id: PrimId, owner_id: AgentId,
            owner_is_group: bool, message: String as Short, url: String as Short,
        };
    }

    ScriptTeleportRequest in script_teleport_request = Low(195), PLAIN {
        one data: Data {
            object_name: String as Short, sim_name: String as Short, sim_position: Vec3,
            look_at: Vec3,
        };
        many options: Options { flags: u32 };
    }

    RevokePermissions in revoke_permissions = Low(193), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { object_id: PrimId, object_permissions: u32 };
    }

    ScriptQuestion in script_question = Low(188), PLAIN {
        one data: Data {
            task_id: PrimId, item_id: ItemId, object_name: String as Short,
            object_owner: String as Short, questions: i32,
        };
        late experience: Experience { experience_id: Uuid };
    }

    ScriptAnswerYes in script_answer_yes = Low(132), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one data: Data { task_id: PrimId, item_id: ItemId, questions: i32 };
    }
}
