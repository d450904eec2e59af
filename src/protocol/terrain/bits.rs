//! The viewer's bit strings: bytes fill from the top, and a wide value goes low byte first.

use crate::protocol::DecodeError;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Bits {
    bytes: Vec<u8>,
    /// How many low bits of the last byte are still unused.
    spare: u32,
}

impl Bits {
    pub fn len(&self) -> usize {
        self.bytes.len() * 8 - self.spare as usize
    }

    pub fn push(&mut self, mut value: u32, mut width: u32) {
        while width > 8 {
            self.push_top(value as u8, 8);
            value >>= 8;
            width -= 8;
        }
        self.push_top((value << (8 - width)) as u8, width);
    }

    pub fn append(&mut self, other: &Self) {
        if let Some((&last, whole)) = other.bytes.split_last() {
            whole.iter().for_each(|&byte| self.push_top(byte, 8));
            self.push_top(last, 8 - other.spare);
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Appends the top `width` bits of a byte whose other bits are zero.
    fn push_top(&mut self, byte: u8, width: u32) {
        let [first, second] = (u16::from(byte) << self.spare).to_be_bytes();
        if let Some(last) = self.bytes.last_mut() {
            *last |= first;
        }
        if width > self.spare {
            self.bytes.push(second);
            self.spare += 8;
        }
        self.spare -= width;
    }
}

pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn read(&mut self, width: u32) -> Result<u32, DecodeError> {
        if self.position + width as usize > self.bytes.len() * 8 {
            return Err(DecodeError::Truncated);
        }
        let mut value = 0;
        for shift in (0..width).step_by(8) {
            let count = (width - shift).min(8);
            let byte = |ahead| self.bytes.get(self.position / 8 + ahead).copied().unwrap_or(0);
            let window = u16::from_be_bytes([byte(0), byte(1)]) << (self.position % 8);
            value |= u32::from(window >> (16 - count)) << shift;
            self.position += count as usize;
        }
        Ok(value)
    }
}
