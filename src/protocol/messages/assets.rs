//! Assets and files sent over the circuit.

messages! {
    TransferRequest in transfer_request = Low(153), ZERO_CODED {
        one transfer_info: TransferInfo {
            transfer_id: Uuid, channel_type: i32, source_type: i32, priority: f32,
            params: Vec<u8> as Long,
        };
    }

    TransferInfo in transfer_info = Low(154), ZERO_CODED {
        one transfer_info: TransferInfo {
            transfer_id: Uuid, channel_type: i32, target_type: i32, status: i32, size: i32,
            params: Vec<u8> as Long,
        };
    }

    TransferPacket in transfer_packet = High(17), PLAIN {
        one transfer_data: TransferData {
            transfer_id: Uuid, channel_type: i32, packet: i32, status: i32, data: Vec<u8> as Long,
        };
    }

    TransferAbort in transfer_abort = Low(155), ZERO_CODED {
        one transfer_info: TransferInfo { transfer_id: Uuid, channel_type: i32 };
    }

    RequestXfer in request_xfer = Low(156), ZERO_CODED {
        one xfer_id: XferID {
            id: u64, filename: String as Short, file_path: u8, delete_on_completion: bool,
            use_big_packets: bool, vfile_id: Uuid, vfile_type: i16,
        };
    }

    SendXferPacket in send_xfer_packet = High(18), PLAIN {
        one xfer_id: XferID { id: u64, packet: u32 };
        one data_packet: DataPacket { data: Vec<u8> as Long };
    }

    ConfirmXferPacket in confirm_xfer_packet = High(19), PLAIN {
        one xfer_id: XferID { id: u64, packet: u32 };
    }

    AbortXfer in abort_xfer = Low(157), PLAIN {
        one xfer_id: XferID { id: u64, result: i32 };
    }

    AssetUploadRequest in asset_upload_request = Low(333), PLAIN {
        one asset_block: AssetBlock {
            transaction_id: Uuid, r#type: i8, tempfile: bool, store_local: bool,
            asset_data: Vec<u8> as Long,
        };
    }

    AssetUploadComplete in asset_upload_complete = Low(334), PLAIN {
        one asset_block: AssetBlock { uuid: AssetId, r#type: i8, success: bool };
    }

    InitiateDownload in initiate_download = Low(403), PLAIN {
        one agent_data: AgentData { agent_id: AgentId };
        one file_data: FileData { sim_filename: String as Short, viewer_filename: String as Short };
    }

    RequestImage in request_image = High(8), PLAIN, from agent_data(agent_id, session_id) {
        one agent_data: AgentData;
        many request_image: RequestImage {
            image: AssetId, discard_level: i8, download_priority: f32, packet: u32, r#type: u8,
        };
    }

    ImageData in image_data = High(9), PLAIN {
        one image_id: ImageID { id: AssetId, codec: u8, size: u32, packets: u16 };
        one image_data: ImageData { data: Vec<u8> as Long };
    }

    ImagePacket in image_packet = High(10), PLAIN {
        one image_id: ImageID { id: AssetId, packet: u16 };
        one image_data: ImageData { data: Vec<u8> as Long };
    }

    ImageNotInDatabase in image_not_in_database = Low(86), PLAIN {
        one image_id: ImageID { id: AssetId };
    }
}
