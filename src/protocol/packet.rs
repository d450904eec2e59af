//! The framing of a viewer datagram.
//!
//! | Bytes | Field |
//! |---|---|
//! | 1 | [`Flags`] |
//! | 4 | sequence number, big-endian |
//! | 1 | length of the extra header |
//! | any | message number, extra header and blocks; zero-coded together if flagged |
//! | 4 n + 1 | if flagged: n big-endian acks, then n |

use super::{MessageId, zero_code};

pub const HEADER_LEN: usize = 6;
/// The viewer's own packet size, which crosses real networks unfragmented.
pub const MTU: usize = 1200;
/// The size of the viewer's receive buffer, before and after expansion.
pub const MAX_DATAGRAM: usize = 8192;
/// The longest message number and blocks, expanded.
pub const MAX_MESSAGE: usize = MAX_DATAGRAM - HEADER_LEN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("the datagram ends inside its header")]
    ShortHeader,
    #[error("the datagram is longer than {MAX_DATAGRAM} bytes, as sent or expanded")]
    TooLong,
    #[error("the datagram holds fewer acks than it counts")]
    MissingAcks,
    #[error("a run of zeros has no length")]
    UnfinishedRun,
    #[error("the datagram has no valid message number")]
    NoMessage,
    #[error("a ping is cut short")]
    ShortPing,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u8 {
        const ZERO_CODED = 0x80;
        const RELIABLE = 0x40;
        const RESENT = 0x20;
        const ACKS = 0x10;
    }
}

/// A packet's number within one direction of a circuit. It wraps, so it has no total order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sequence(pub u32);

impl Sequence {
    /// Where the viewer wraps. It divides 2^32, so peers that use all 32 bits compare rightly too.
    pub const MODULUS: u32 = 0x0100_0000;

    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1) % Self::MODULUS)
    }

    /// How many steps lead from `earlier` to this.
    pub fn since(self, earlier: Self) -> u32 {
        self.0.wrapping_sub(earlier.0) % Self::MODULUS
    }

    pub fn is_after(self, other: Self) -> bool {
        (1..Self::MODULUS / 2).contains(&self.since(other))
    }
}

/// A received datagram, split into its parts.
#[derive(Clone, Copy, Debug)]
pub struct Packet<'a> {
    pub flags: Flags,
    pub sequence: Sequence,
    extra_len: usize,
    body: &'a [u8],
    acks: &'a [[u8; 4]],
}

impl<'a> Packet<'a> {
    pub fn parse(datagram: &'a [u8]) -> Result<Self, Malformed> {
        if datagram.len() > MAX_DATAGRAM {
            return Err(Malformed::TooLong);
        }
        let (&[flags, sequence @ .., extra_len], mut body) =
            datagram.split_first_chunk::<HEADER_LEN>().ok_or(Malformed::ShortHeader)?;
        let flags = Flags::from_bits_truncate(flags);
        let mut acks: &[u8] = &[];
        if flags.contains(Flags::ACKS) {
            let (&count, rest) = body.split_last().ok_or(Malformed::MissingAcks)?;
            let start = rest.len().checked_sub(4 * usize::from(count));
            (body, acks) = rest.split_at(start.ok_or(Malformed::MissingAcks)?);
        }
        let sequence = Sequence(u32::from_be_bytes(sequence));
        Ok(Self { flags, sequence, extra_len: extra_len.into(), body, acks: acks.as_chunks().0 })
    }

    /// The acks appended to the message.
    pub fn acks(&self) -> impl Iterator<Item = Sequence> + use<'a> {
        self.acks.iter().map(|&ack| Sequence(u32::from_be_bytes(ack)))
    }

    /// The message's number and its blocks, which are expanded into `scratch` if zero-coded.
    pub fn message<'b>(&self, scratch: &'b mut Vec<u8>) -> Result<(MessageId, &'b [u8]), Malformed>
    where
        'a: 'b,
    {
        let mut plain = self.body;
        if self.flags.contains(Flags::ZERO_CODED) {
            zero_code::decode(self.body, MAX_MESSAGE, scratch)?;
            plain = scratch;
        }
        let (id, rest) = MessageId::read(plain).map_err(|_| Malformed::NoMessage)?;
        Ok((id, rest.get(self.extra_len..).ok_or(Malformed::ShortHeader)?))
    }
}

/// Replaces `datagram` with a header, after which the caller writes the message.
pub fn begin(datagram: &mut Vec<u8>, flags: Flags, sequence: Sequence) {
    let [a, b, c, d] = sequence.0.to_be_bytes();
    datagram.clear();
    datagram.extend_from_slice(&[flags.bits(), a, b, c, d, 0]);
}

/// Ends a datagram with as many of `acks` as fit within the [`MTU`], and returns how many did.
pub fn append_acks(datagram: &mut Vec<u8>, acks: &[Sequence]) -> usize {
    let room = MTU.saturating_sub(datagram.len() + 1) / 4;
    let count = acks.len().min(room).min(u8::MAX.into());
    if count > 0
        && let Some(flags) = datagram.first_mut()
    {
        *flags |= Flags::ACKS.bits();
        datagram.extend(acks[..count].iter().flat_map(|ack| ack.0.to_be_bytes()));
        datagram.push(count as u8);
    }
    count
}

#[cfg(test)]
mod tests;
