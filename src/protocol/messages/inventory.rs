//! An account's folders and items.

messages! {
    CreateInventoryFolder in create_inventory_folder = Low(273), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one folder_data: FolderData {
            folder_id: FolderId, parent_id: FolderId, r#type: i8, name: String as Short,
        };
    }

    UpdateInventoryFolder in update_inventory_folder = Low(274), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many folder_data: FolderData {
            folder_id: FolderId, parent_id: FolderId, r#type: i8, name: String as Short,
        };
    }

    MoveInventoryFolder in move_inventory_folder = Low(275), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, stamp: bool };
        many inventory_data: InventoryData { folder_id: FolderId, parent_id: FolderId };
    }

    RemoveInventoryFolder in remove_inventory_folder = Low(276), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many folder_data: FolderData { folder_id: FolderId };
    }

    PurgeInventoryDescendents in purge_inventory_descendents = Low(285), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one inventory_data: InventoryData { folder_id: FolderId };
    }

    FetchInventoryDescendents in fetch_inventory_descendents = Low(277), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one inventory_data: InventoryData {
            folder_id: FolderId, owner_id: AgentId, sort_order: i32, fetch_folders: bool,
            fetch_items: bool,
        };
    }

    InventoryDescendents in inventory_descendents = Low(278), ZERO_CODED {
        one agent_data: AgentData {
            agent_id: AgentId, folder_id: FolderId, owner_id: AgentId, version: i32,
            descendents: i32,
        };
        many folder_data: FolderData {
            folder_id: FolderId, parent_id: FolderId, r#type: i8, name: String as Short,
        };
        many item_data: ItemData {
            item_id: ItemId, folder_id: FolderId, creator_id: AgentId, owner_id: AgentId,
            group_id: GroupId, base_mask: u32, owner_mask: u32, group_mask: u32, everyone_mask: u32,
            next_owner_mask: u32, group_owned: bool, asset_id: AssetId, r#type: i8, inv_type: i8,
            flags: u32, sale_type: u8, sale_price: i32, name: String as Short,
            description: String as Short, creation_date: i32, crc: u32,
        };
    }

    FetchInventory in fetch_inventory = Low(279), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many inventory_data: InventoryData { owner_id: AgentId, item_id: ItemId };
    }

    FetchInventoryReply in fetch_inventory_reply = Low(280), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        many inventory_data: InventoryData {
            item_id: ItemId, folder_id: FolderId, creator_id: AgentId, owner_id: AgentId,
            group_id: GroupId, base_mask: u32, owner_mask: u32, group_mask: u32, everyone_mask: u32,
            next_owner_mask: u32, group_owned: bool, asset_id: AssetId, r#type: i8, inv_type: i8,
            flags: u32, sale_type: u8, sale_price: i32, name: String as Short,
            description: String as Short, creation_date: i32, crc: u32,
        };
    }

    CreateInventoryItem in create_inventory_item = Low(305), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one inventory_block: InventoryBlock {
            callback_id: u32, folder_id: FolderId, transaction_id: Uuid, next_owner_mask: u32,
            r#type: i8, inv_type: i8, wearable_type: u8, name: String as Short,
            description: String as Short,
        };
    }

    LinkInventoryItem in link_inventory_item = Low(426), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one inventory_block: InventoryBlock {
            callback_id: u32, folder_id: FolderId, transaction_id: Uuid, old_item_id: Uuid,
            r#type: i8, inv_type: i8, name: String as Short, description: String as Short,
        };
    }

    UpdateInventoryItem in update_inventory_item = Low(266), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, transaction_id: Uuid,
        };
        many inventory_data: InventoryData {
            item_id: ItemId, folder_id: FolderId, callback_id: u32, creator_id: AgentId,
            owner_id: AgentId, group_id: GroupId, base_mask: u32, owner_mask: u32, group_mask: u32,
            everyone_mask: u32, next_owner_mask: u32, group_owned: bool, transaction_id: Uuid,
            r#type: i8, inv_type: i8, flags: u32, sale_type: u8, sale_price: i32,
            name: String as Short, description: String as Short, creation_date: i32, crc: u32,
        };
    }

    UpdateCreateInventoryItem in update_create_inventory_item = Low(267), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, sim_approved: bool, transaction_id: Uuid };
        many inventory_data: InventoryData {
            item_id: ItemId, folder_id: FolderId, callback_id: u32, creator_id: AgentId,
            owner_id: AgentId, group_id: GroupId, base_mask: u32, owner_mask: u32, group_mask: u32,
            everyone_mask: u32, next_owner_mask: u32, group_owned: bool, asset_id: AssetId,
            r#type: i8, inv_type: i8, flags: u32, sale_type: u8, sale_price: i32,
            name: String as Short, description: String as Short, creation_date: i32, crc: u32,
        };
    }

    MoveInventoryItem in move_inventory_item = Low(268), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, stamp: bool };
        many inventory_data: InventoryData {
            item_id: ItemId, folder_id: FolderId, new_name: String as Short,
        };
    }

    CopyInventoryItem in copy_inventory_item = Low(269), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many inventory_data: InventoryData {
            callback_id: u32, old_agent_id: AgentId, old_item_id: ItemId, new_folder_id: FolderId,
            new_name: String as Short,
        };
    }

    CopyInventoryFromNotecard in copy_inventory_from_notecard = Low(265), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one notecard_data: NotecardData { notecard_item_id: ItemId, object_id: PrimId };
        many inventory_data: InventoryData { item_id: ItemId, folder_id: FolderId };
    }

    RemoveInventoryItem in remove_inventory_item = Low(270), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many inventory_data: InventoryData { item_id: ItemId };
    }

    ChangeInventoryItemFlags in change_inventory_item_flags = Low(271), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many inventory_data: InventoryData { item_id: ItemId, flags: u32 };
    }

    RemoveInventoryObjects in remove_inventory_objects = Low(284), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many folder_data: FolderData { folder_id: FolderId };
        many item_data: ItemData { item_id: ItemId };
    }

    BulkUpdateInventory in bulk_update_inventory = Low(281), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, transaction_id: Uuid };
        many folder_data: FolderData {
            folder_id: FolderId, parent_id: FolderId, r#type: i8, name: String as Short,
        };
        many item_data: ItemData {
            item_id: ItemId, callback_id: u32, folder_id: FolderId, creator_id: AgentId,
            owner_id: AgentId, group_id: GroupId, base_mask: u32, owner_mask: u32, group_mask: u32,
            everyone_mask: u32, next_owner_mask: u32, group_owned: bool, asset_id: AssetId,
            r#type: i8, inv_type: i8, flags: u32, sale_type: u8, sale_price: i32,
            name: String as Short, description: String as Short, creation_date: i32, crc: u32,
        };
    }
}
