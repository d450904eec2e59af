//! Chat, instant messages, alerts, mute lists and the generic messages.

messages! {
    ChatFromViewer in chat_from_viewer = Low(80), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one chat_data: ChatData { message: String as Long, r#type: u8, channel: i32 };
    }

    ChatFromSimulator in chat_from_simulator = Low(139), PLAIN {
        one chat_data: ChatData {
            from_name: String as Short, source_id: Uuid, owner_id: AgentId, source_type: u8,
            chat_type: u8, audible: u8, position: Vec3, message: String as Long,
        };
    }

    ImprovedInstantMessage in improved_instant_message = Low(254), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one message_block: MessageBlock {
            from_group: bool, to_agent_id: Uuid, parent_estate_id: u32, region_id: RegionId,
            position: Vec3, offline: u8, dialog: u8, id: Uuid, timestamp: u32,
            from_agent_name: String as Short, message: String as Long,
            binary_bucket: Vec<u8> as Long,
        };
        late estate_block: EstateBlock { estate_id: u32 };
        many meta_data: MetaData { data: Vec<u8> as Long };
    }

    RetrieveInstantMessages in retrieve_instant_messages = Low(255), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    AlertMessage in alert_message = Low(134), PLAIN {
        one alert_data: AlertData { message: String as Short };
        many alert_info: AlertInfo { message: String as Short, extra_params: String as Short };
        many agent_info: AgentInfo { agent_id: AgentId };
    }

    AgentAlertMessage in agent_alert_message = Low(135), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one alert_data: AlertData { modal: bool, message: String as Short };
    }

    GenericMessage in generic_message = Low(261), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, transaction_id: Uuid,
        };
        one method_data: MethodData { method: String as Short, invoice: Uuid };
        many param_list: ParamList { parameter: String as Short };
    }

    GenericStreamingMessage in generic_streaming_message = High(31), PLAIN {
        one method_data: MethodData { method: u16 };
        one data_block: DataBlock { data: Vec<u8> as Long };
    }

    LargeGenericMessage in large_generic_message = Low(430), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, transaction_id: Uuid,
        };
        one method_data: MethodData { method: String as Short, invoice: Uuid };
        many param_list: ParamList { parameter: String as Long };
    }

    MuteListRequest in mute_list_request = Low(262), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one mute_data: MuteData { mute_crc: u32 };
    }

    MuteListUpdate in mute_list_update = Low(318), PLAIN {
        one mute_data: MuteData { agent_id: AgentId, filename: String as Short };
    }

    UseCachedMuteList in use_cached_mute_list = Low(319), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
    }

    UpdateMuteListEntry in update_mute_list_entry = Low(263), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one mute_data: MuteData {
            mute_id: Uuid, mute_name: String as Short, mute_type: i32, mute_flags: u32,
        };
    }

    RemoveMuteListEntry in remove_mute_list_entry = Low(264), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one mute_data: MuteData { mute_id: Uuid, mute_name: String as Short };
    }
}
