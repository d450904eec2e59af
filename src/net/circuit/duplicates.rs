//! Which reliable packets have arrived: a sliding window of bits, as in RFC 6479.

use crate::protocol::packet::Sequence;

/// About 8,000 sequence numbers, which is a minute of the busiest viewer's. A power of two, so that
/// the ring stays in step when the numbers wrap.
const WORDS: u32 = 128;

pub(super) struct Duplicates {
    seen: Box<[u64; WORDS as usize]>,
    newest: Option<Sequence>,
}

impl Duplicates {
    pub fn new() -> Self {
        Self { seen: Box::new([0; WORDS as usize]), newest: None }
    }

    /// Records a packet and says whether it had come before. One too old to tell counts as new:
    /// doubling a message does less harm than losing it.
    pub fn is_repeat(&mut self, sequence: Sequence) -> bool {
        let newest = *self.newest.get_or_insert(sequence);
        if sequence.is_after(newest) {
            let words_entered = (newest.0 % 64 + sequence.since(newest)) / 64;
            for step in 1..=words_entered.min(WORDS) {
                self.seen[((newest.0 / 64 + step) % WORDS) as usize] = 0;
            }
            self.newest = Some(sequence);
        } else if newest.since(sequence) > (WORDS - 1) * 64 {
            return false;
        }
        let word = &mut self.seen[(sequence.0 / 64 % WORDS) as usize];
        let bit = 1 << (sequence.0 % 64);
        let repeat = *word & bit != 0;
        *word |= bit;
        repeat
    }
}
