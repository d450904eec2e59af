//! Touching, rezzing and taking objects, and their contents.

messages! {
    ObjectGrab in object_grab = Low(117), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one object_data: ObjectData { local_id: LocalId, grab_offset: Vec3 };
        many surface_info: SurfaceInfo {
            uv_coord: Vec3, st_coord: Vec3, face_index: i32, position: Vec3, normal: Vec3,
            binormal: Vec3,
        };
    }

    ObjectGrabUpdate in object_grab_update = Low(118), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one object_data: ObjectData {
            object_id: PrimId, grab_offset_initial: Vec3, grab_position: Vec3, time_since_last: u32,
        };
        many surface_info: SurfaceInfo {
            uv_coord: Vec3, st_coord: Vec3, face_index: i32, position: Vec3, normal: Vec3,
            binormal: Vec3,
        };
    }

    ObjectDeGrab in object_de_grab = Low(119), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one object_data: ObjectData { local_id: LocalId };
        many surface_info: SurfaceInfo {
            uv_coord: Vec3, st_coord: Vec3, face_index: i32, position: Vec3, normal: Vec3,
            binormal: Vec3,
        };
    }

    ObjectSpinStart in object_spin_start = Low(120), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one object_data: ObjectData { object_id: PrimId };
    }

    ObjectSpinUpdate in object_spin_update = Low(121), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one object_data: ObjectData { object_id: PrimId, rotation: Quat };
    }

    ObjectSpinStop in object_spin_stop = Low(122), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one object_data: ObjectData { object_id: PrimId };
    }

    RezObject in rez_object = Low(293), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        one rez_data: RezData {
            from_task_id: PrimId, bypass_raycast: u8, ray_start: Vec3, ray_end: Vec3,
            ray_target_id: PrimId, ray_end_is_intersection: bool, rez_selected: bool,
            remove_item: bool, item_flags: u32, group_mask: u32, everyone_mask: u32,
            next_owner_mask: u32,
        };
        one inventory_data: InventoryData {
            item_id: ItemId, folder_id: FolderId, creator_id: AgentId, owner_id: AgentId,
            group_id: GroupId, base_mask: u32, owner_mask: u32, group_mask: u32, everyone_mask: u32,
            next_owner_mask: u32, group_owned: bool, transaction_id: Uuid, r#type: i8, inv_type: i8,
            flags: u32, sale_type: u8, sale_price: i32, name: String as Short,
            description: String as Short, creation_date: i32, crc: u32,
        };
    }

    RezObjectFromNotecard in rez_object_from_notecard = Low(294), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        one rez_data: RezData {
            from_task_id: PrimId, bypass_raycast: u8, ray_start: Vec3, ray_end: Vec3,
            ray_target_id: PrimId, ray_end_is_intersection: bool, rez_selected: bool,
            remove_item: bool, item_flags: u32, group_mask: u32, everyone_mask: u32,
            next_owner_mask: u32,
        };
        one notecard_data: NotecardData { notecard_item_id: ItemId, object_id: PrimId };
        many inventory_data: InventoryData { item_id: ItemId };
    }

    RezRestoreToWorld in rez_restore_to_world = Low(425), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one inventory_data: InventoryData {
            item_id: ItemId, folder_id: FolderId, creator_id: AgentId, owner_id: AgentId,
            group_id: GroupId, base_mask: u32, owner_mask: u32, group_mask: u32, everyone_mask: u32,
            next_owner_mask: u32, group_owned: bool, transaction_id: Uuid, r#type: i8, inv_type: i8,
            flags: u32, sale_type: u8, sale_price: i32, name: String as Short,
            description: String as Short, creation_date: i32, crc: u32,
        };
    }

    DeRezObject in de_rez_object = Low(291), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one agent_block: AgentBlock {
            group_id: GroupId, destination: u8, destination_id: Uuid, transaction_id: Uuid,
            packet_count: u8, packet_number: u8,
        };
        many object_data: ObjectData { object_local_id: LocalId };
    }

    DeRezAck in de_rez_ack = Low(292), PLAIN {
        one transaction_data: TransactionData { transaction_id: Uuid, success: bool };
    }

    RequestTaskInventory in request_task_inventory = Low(289), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one inventory_data: InventoryData { local_id: LocalId };
    }

    ReplyTaskInventory in reply_task_inventory = Low(290), ZERO_CODED {
        one inventory_data: InventoryData {
            task_id: PrimId, serial: i16, filename: String as Short,
        };
    }

    UpdateTaskInventory in update_task_inventory = Low(286), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one update_data: UpdateData { local_id: LocalId, key: u8 };
        one inventory_data: InventoryData {
            item_id: ItemId, folder_id: FolderId, creator_id: AgentId, owner_id: AgentId,
            group_id: GroupId, base_mask: u32, owner_mask: u32, group_mask: u32, everyone_mask: u32,
            next_owner_mask: u32, group_owned: bool, transaction_id: Uuid, r#type: i8, inv_type: i8,
            flags: u32, sale_type: u8, sale_price: i32, name: String as Short,
            description: String as Short, creation_date: i32, crc: u32,
        };
    }

    RemoveTaskInventory in remove_task_inventory = Low(287), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one inventory_data: InventoryData { local_id: LocalId, item_id: ItemId };
    }

    MoveTaskInventory in move_task_inventory = Low(288), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, folder_id: FolderId };
        one inventory_data: InventoryData { local_id: LocalId, item_id: ItemId };
    }

    GetScriptRunning in get_script_running = Low(243), PLAIN {
        one script: Script { object_id: PrimId, item_id: ItemId };
    }

    SetScriptRunning in set_script_running = Low(245), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one script: Script { object_id: PrimId, item_id: ItemId, running: bool };
    }

    RezScript in rez_script = Low(304), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        one update_block: UpdateBlock { object_local_id: LocalId, enabled: bool };
        one inventory_block: InventoryBlock {
            item_id: ItemId, folder_id: FolderId, creator_id: AgentId, owner_id: AgentId,
            group_id: GroupId, base_mask: u32, owner_mask: u32, group_mask: u32, everyone_mask: u32,
            next_owner_mask: u32, group_owned: bool, transaction_id: Uuid, r#type: i8, inv_type: i8,
            flags: u32, sale_type: u8, sale_price: i32, name: String as Short,
            description: String as Short, creation_date: i32, crc: u32,
        };
    }
}
