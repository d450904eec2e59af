//! Balances, prices, purchases and group accounts.

messages! {
    EconomyDataRequest in economy_data_request = Low(24), PLAIN {}

    EconomyData in economy_data = Low(25), ZERO_CODED {
        one info: Info {
            object_capacity: i32, object_count: i32, price_energy_unit: i32,
            price_object_claim: i32, price_public_object_decay: i32,
            price_public_object_delete: i32, price_parcel_claim: i32,
            price_parcel_claim_factor: f32, price_upload: i32, price_rent_light: i32,
            teleport_min_price: i32, teleport_price_exponent: f32, energy_efficiency: f32,
            price_object_rent: f32, price_object_scale_factor: f32, price_parcel_rent: i32,
            price_group_create: i32,
        };
    }

    MoneyBalanceRequest in money_balance_request = Low(313), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one money_data: MoneyData { transaction_id: Uuid };
    }

    MoneyBalanceReply in money_balance_reply = Low(314), ZERO_CODED {
        one money_data: MoneyData {
            agent_id: AgentId, transaction_id: Uuid, transaction_success: bool, money_balance: i32,
            square_meters_credit: i32, square_meters_committed: i32, description: String as Short,
        };
        one transaction_info: TransactionInfo {
            transaction_type: i32, source_id: Uuid, is_source_group: bool, dest_id: Uuid,
            is_dest_group: bool, amount: i32, item_description: String as Short,
        };
    }

    MoneyTransferRequest in money_transfer_request = Low(311), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        one money_data: MoneyData {
            source_id: Uuid, dest_id: Uuid, flags: u8, amount: i32, aggregate_perm_next_owner: u8,
            aggregate_perm_inventory: u8, transaction_type: i32, description: String as Short,
        };
    }

    RequestPayPrice in request_pay_price = Low(161), PLAIN {
        one object_data: ObjectData { object_id: PrimId };
    }

    PayPriceReply in pay_price_reply = Low(162), PLAIN {
        one object_data: ObjectData { object_id: PrimId, default_pay_price: i32 };
        many button_data: ButtonData { pay_button: i32 };
    }

    ObjectBuy in object_buy = Low(102), ZERO_CODED, from agent_data(agent_id, session_id) {
        one agent_data: AgentData {
            agent_id: AgentId, session_id: SessionId, group_id: GroupId, category_id: FolderId,
        };
        many object_data: ObjectData { object_local_id: LocalId, sale_type: u8, sale_price: i32 };
    }

    GroupAccountSummaryRequest in group_account_summary_request = Low(353), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        one money_data: MoneyData { request_id: Uuid, interval_days: i32, current_interval: i32 };
    }

    GroupAccountSummaryReply in group_account_summary_reply = Low(354), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, group_id: GroupId };
        one money_data: MoneyData {
            request_id: Uuid, interval_days: i32, current_interval: i32,
            start_date: String as Short, balance: i32, total_credits: i32, total_debits: i32,
            object_tax_current: i32, light_tax_current: i32, land_tax_current: i32,
            group_tax_current: i32, parcel_dir_fee_current: i32, object_tax_estimate: i32,
            light_tax_estimate: i32, land_tax_estimate: i32, group_tax_estimate: i32,
            parcel_dir_fee_estimate: i32, non_exempt_members: i32, last_tax_date: String as Short,
            tax_date: String as Short,
        };
    }

    GroupAccountDetailsRequest in group_account_details_request = Low(355), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        one money_data: MoneyData { request_id: Uuid, interval_days: i32, current_interval: i32 };
    }

    GroupAccountDetailsReply in group_account_details_reply = Low(356), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, group_id: GroupId };
        one money_data: MoneyData {
            request_id: Uuid, interval_days: i32, current_interval: i32,
            start_date: String as Short,
        };
        many history_data: HistoryData { description: String as Short, amount: i32 };
    }

    GroupAccountTransactionsRequest in group_account_transactions_request = Low(357), ZERO_CODED,
    from agent_data(agent_id, session_id) {
        one agent_data: AgentData { agent_id: AgentId, session_id: SessionId, group_id: GroupId };
        one money_data: MoneyData { request_id: Uuid, interval_days: i32, current_interval: i32 };
    }

    GroupAccountTransactionsReply in group_account_transactions_reply = Low(358), ZERO_CODED {
        one agent_data: AgentData { agent_id: AgentId, group_id: GroupId };
        one money_data: MoneyData {
            request_id: Uuid, interval_days: i32, current_interval: i32,
            start_date: String as Short,
        };
        many history_data: HistoryData {
            time: String as Short, user: String as Short, r#type: i32, item: String as Short,
            amount: i32,
        };
    }
}
