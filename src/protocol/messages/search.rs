//! The world map and the search panels.

messages! {
    MapLayerRequest in map_layer_request = Low(405), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, flags: u32, estate_id: u32, godlike: bool,
        };
    }

    MapLayerReply in map_layer_reply = Low(406), PLAIN {
        one agent_data: AgentData { agent_id: AgentId, flags: u32 };
        many layer_data: LayerData {
            left: u32, right: u32, top: u32, bottom: u32, image_id: AssetId,
        };
    }

    MapBlockRequest in map_block_request = Low(407), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, flags: u32, estate_id: u32, godlike: bool,
        };
        one position_data: PositionData { min_x: u16, max_x: u16, min_y: u16, max_y: u16 };
    }

    MapNameRequest in map_name_request = Low(408), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, flags: u32, estate_id: u32, godlike: bool,
        };
        one name_data: NameData { name: String as Short };
    }

    MapBlockReply in map_block_reply = Low(409), PLAIN {
        one agent_data: AgentData { agent_id: AgentId, flags: u32 };
        many data: Data {
            x: u16, y: u16, name: String as Short, access: u8, region_flags: u32, water_height: u8,
            agents: u8, map_image_id: AssetId,
        };
        many size: Size { size_x: u16, size_y: u16 };
    }

    MapItemRequest in map_item_request = Low(410), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, flags: u32, estate_id: u32, godlike: bool,
        };
        one request_data: RequestData { item_type: u32, region_handle: RegionHandle };
    }

    MapItemReply in map_item_reply = Low(411), PLAIN {
        one agent_data: AgentData { agent_id: AgentId, flags: u32 };
        one request_data: RequestData { item_type: u32 };
        many data: Data {
            x: u32, y: u32, id: Uuid, extra: i32, extra2: i32, name: String as Short,
        };
    }

    RegionHandleRequest in region_handle_request = Low(309), PLAIN {
        one request_block: RequestBlock { region_id: RegionId };
    }

    RegionIDAndHandleReply in region_id_and_handle_reply = Low(310), PLAIN {
        one reply_block: ReplyBlock { region_id: RegionId, region_handle: RegionHandle };
    }

    AvatarPickerRequest in avatar_picker_request = Low(26), PLAIN,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, query_id: Uuid };
        one data: Data { name: String as Short };
    }

    AvatarPickerReply in avatar_picker_reply = Low(28), PLAIN {
        one agent_data: AgentData { agent_id: AgentId, query_id: Uuid };
        many data: Data {
            avatar_id: AgentId, first_name: String as Short, last_name: String as Short,
        };
    }

    DirFindQuery in dir_find_query = Low(31), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one query_data: QueryData {
            query_id: Uuid, query_text: String as Short, query_flags: u32, query_start: i32,
        };
    }

    DirPeopleReply in dir_people_reply = Low(36), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        one query_data: QueryData { query_id: Uuid };
        many query_replies: QueryReplies {
            agent_id: AgentId, first_name: String as Short, last_name: String as Short,
            group: String as Short, online: bool, reputation: i32,
        };
    }

    DirGroupsReply in dir_groups_reply = Low(38), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        one query_data: QueryData { query_id: Uuid };
        many query_replies: QueryReplies {
            group_id: GroupId, group_name: String as Short, members: i32, search_order: f32,
        };
    }

    DirEventsReply in dir_events_reply = Low(37), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        one query_data: QueryData { query_id: Uuid };
        many query_replies: QueryReplies {
            owner_id: AgentId, name: String as Short, event_id: u32, date: String as Short,
            unix_time: u32, event_flags: u32,
        };
        many status_data: StatusData { status: u32 };
    }

    DirPlacesQuery in dir_places_query = Low(33), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one query_data: QueryData {
            query_id: Uuid, query_text: String as Short, query_flags: u32, category: i8,
            sim_name: String as Short, query_start: i32,
        };
    }

    DirPlacesReply in dir_places_reply = Low(35), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        many query_data: QueryData { query_id: Uuid };
        many query_replies: QueryReplies {
            parcel_id: ParcelId, name: String as Short, for_sale: bool, auction: bool, dwell: f32,
        };
        many status_data: StatusData { status: u32 };
    }

    DirLandQuery in dir_land_query = Low(48), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one query_data: QueryData {
            query_id: Uuid, query_flags: u32, search_type: u32, price: i32, area: i32,
            query_start: i32,
        };
    }

    DirLandReply in dir_land_reply = Low(50), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        one query_data: QueryData { query_id: Uuid };
        many query_replies: QueryReplies {
            parcel_id: ParcelId, name: String as Short, auction: bool, for_sale: bool,
            sale_price: i32, actual_area: i32,
        };
    }

    DirClassifiedQuery in dir_classified_query = Low(39), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one query_data: QueryData {
            query_id: Uuid, query_text: String as Short, query_flags: u32, category: u32,
            query_start: i32,
        };
    }

    DirClassifiedReply in dir_classified_reply = Low(41), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId };
        one query_data: QueryData { query_id: Uuid };
        many query_replies: QueryReplies {
            classified_id: Uuid, name: String as Short, classified_flags: u8, creation_date: u32,
            expiration_date: u32, price_for_listing: i32,
        };
        many status_data: StatusData { status: u32 };
    }

    PlacesQuery in places_query = Low(29), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, query_id: Uuid };
        one transaction_data: TransactionData { transaction_id: Uuid };
        one query_data: QueryData {
            query_text: String as Short, query_flags: u32, category: i8, sim_name: String as Short,
        };
    }
}
