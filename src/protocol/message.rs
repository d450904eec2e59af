//! What every message of the viewer's UDP protocol has: a number, a body and perhaps a sender.

use region_format::{AgentId, SessionId};
use std::mem;

/// A list's count is one byte.
pub const MAX_BLOCKS: usize = u8::MAX as usize;

/// The number by which a viewer names its circuits. Given out at login.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CircuitCode(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the message ends too early")]
    Truncated,
    #[error("a number is infinite or NaN")]
    NotFinite,
    #[error("the {0} is not valid")]
    Invalid(&'static str),
}

/// A message's number. The more frequent a message, the fewer bytes its number takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MessageId {
    High(u8),
    Medium(u8),
    Low(u16),
    /// The last byte of `0xFFFFFFnn`.
    Fixed(u8),
}

impl MessageId {
    pub fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::High(number) => out.push(number),
            Self::Medium(number) => out.extend([0xFF, number]),
            Self::Low(number) => out.extend((0xFFFF_0000 | u32::from(number)).to_be_bytes()),
            Self::Fixed(number) => out.extend([0xFF, 0xFF, 0xFF, number]),
        }
    }

    /// Returns the number and the body that follows it.
    pub fn read(bytes: &[u8]) -> Result<(Self, &[u8]), DecodeError> {
        match bytes {
            [0xFF, 0xFF, 0xFF, number, body @ ..] => Ok((Self::Fixed(*number), body)),
            [0xFF, 0xFF, high, low, body @ ..] => {
                Ok((Self::Low(u16::from_be_bytes([*high, *low])), body))
            }
            [] | [0xFF] | [0xFF, 0xFF, ..] => Err(DecodeError::Truncated),
            [0xFF, number, body @ ..] => Ok((Self::Medium(*number), body)),
            [number, body @ ..] => Ok((Self::High(*number), body)),
        }
    }
}

pub trait Message: Sized {
    const ID: MessageId;
    const NAME: &'static str;
    /// Whether the message is worth zero-coding. A receiver goes by the packet's flag alone.
    const ZERO_CODED: bool;

    /// Appends the blocks, without the number and without zero-coding.
    ///
    /// What the wire cannot hold is left off: a list ends after [`MAX_BLOCKS`] entries, and text
    /// or bytes at the most their length prefix can count. [`split`] sends a long list whole.
    fn encode(&self, out: &mut Vec<u8>);

    /// Viewers differ in how many blocks they know, so lists missing from the end are empty and
    /// bytes after the last block are ignored. Every float in the result is finite.
    fn decode(body: &[u8]) -> Result<Self, DecodeError>;

    /// Who a viewer says it is in this message. Never somebody whom the message is about.
    fn claimed_agent(&self) -> Option<AgentId> {
        None
    }

    /// The session by which a viewer vouches for this message.
    fn claimed_session(&self) -> Option<SessionId> {
        None
    }
}

/// One group of fields within a message.
pub trait Block: Sized {
    fn write(&self, out: &mut Vec<u8>);
    fn read(input: &mut &[u8]) -> Result<Self, DecodeError>;
}

/// Spreads `blocks`, in order, over as few messages as have bodies of at most `max_body` bytes.
///
/// `wrap` builds a message around one share. A block too large for the limit gets a message to
/// itself, and no blocks make no messages.
pub fn split<B: Block, M: Message>(
    blocks: impl IntoIterator<Item = B>,
    max_body: usize,
    wrap: impl Fn(Vec<B>) -> M,
) -> Vec<M> {
    let mut body = Vec::new();
    wrap(Vec::new()).encode(&mut body);
    let overhead = body.len();
    let mut messages = Vec::new();
    let mut share = Vec::new();
    for block in blocks {
        let start = body.len();
        block.write(&mut body);
        if !share.is_empty() && (body.len() > max_body || share.len() == MAX_BLOCKS) {
            messages.push(wrap(mem::take(&mut share)));
            body.drain(overhead..start);
        }
        share.push(block);
    }
    if !share.is_empty() {
        messages.push(wrap(share));
    }
    messages
}
