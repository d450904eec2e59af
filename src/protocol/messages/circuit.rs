//! Opening, keeping and closing a circuit, and an agent's stay in a region.

messages! {
    PacketAck in packet_ack = Fixed(0xFB), PLAIN {
        many packets: Packets { id: u32 };
    }

    CloseCircuit in close_circuit = Fixed(0xFD), PLAIN {}

    StartPingCheck in start_ping_check = High(1), PLAIN {
        one ping_id: PingID { ping_id: u8, oldest_unacked: u32 };
    }

    CompletePingCheck in complete_ping_check = High(2), PLAIN {
        one ping_id: PingID { ping_id: u8 };
    }

    UseCircuitCode in use_circuit_code = Low(3), PLAIN, from circuit_code(id, session_id) {
        one circuit_code: CircuitCode {
            code: crate::protocol::CircuitCode, session_id: SessionId, id: AgentId,
        };
    }

    AgentThrottle in agent_throttle = Low(81), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, circuit_code: CircuitCode,
        };
        one throttle: Throttle { gen_counter: u32, throttles: Vec<u8> as Short };
    }

    AgentPause in agent_pause = Low(78), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, serial_num: u32 };
    }

    AgentResume in agent_resume = Low(79), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, serial_num: u32 };
    }

    CompleteAgentMovement in complete_agent_movement = Low(249), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, circuit_code: CircuitCode,
        };
    }

    AgentMovementComplete in agent_movement_complete = Low(250), PLAIN {
        one agent_data: AgentData;
        one data: Data {
            position: Vec3, look_at: Vec3, region_handle: RegionHandle, timestamp: u32,
        };
        one sim_data: SimData { channel_version: String as Long };
    }

    AgentDataUpdateRequest in agent_data_update_request = Low(386), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    AgentDataUpdate in agent_data_update = Low(387), ZERO_CODED {
        one agent_data: AgentData {
            agent_id: AgentId, first_name: String as Short, last_name: String as Short,
            group_title: String as Short, active_group_id: GroupId, group_powers: u64,
            group_name: String as Short,
        };
    }

    LogoutRequest in logout_request = Low(252), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
    }

    LogoutReply in logout_reply = Low(253), ZERO_CODED {
        one agent_data: AgentData;
        many inventory_data: InventoryData { item_id: ItemId };
    }

    KickUser in kick_user = Low(163), PLAIN {
        one target_block: TargetBlock {
            target_ip: [u8; 4] as Network, target_port: u16 as Network,
        };
        one user_info: UserInfo {
            agent_id: AgentId, session_id: SessionId, reason: String as Long,
        };
    }

    DisableSimulator in disable_simulator = Low(152), PLAIN {}
}
