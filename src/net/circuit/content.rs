//! What a packet carries. The circuit's own messages are read in place, without allocating.

use crate::protocol::messages::{CompletePingCheck, PacketAck, StartPingCheck};
use crate::protocol::packet::Malformed;
use crate::protocol::{Message, MessageId};

pub(super) enum Content<'a> {
    Acks(&'a [[u8; 4]]),
    Ping(u8),
    PingReply(u8),
    Message(MessageId, &'a [u8]),
}

impl<'a> Content<'a> {
    pub fn read(id: MessageId, blocks: &'a [u8]) -> Result<Self, Malformed> {
        let ping_id = || blocks.first().copied().ok_or(Malformed::ShortPing);
        match id {
            PacketAck::ID => {
                let (&count, acks) = blocks.split_first().unwrap_or((&0, &[]));
                acks.as_chunks().0.get(..count.into()).map(Self::Acks).ok_or(Malformed::MissingAcks)
            }
            StartPingCheck::ID => ping_id().map(Self::Ping),
            CompletePingCheck::ID => ping_id().map(Self::PingReply),
            _ => Ok(Self::Message(id, blocks)),
        }
    }
}
