//! What one bot knows of the region. Terse and compressed updates, nearly all that it receives,
//! are read in place.

use crate::measure::{Fix, Journal};
use heartland::net::Sequence;
use heartland::protocol::messages::{KillObject, ObjectUpdate, ObjectUpdateCached};
use heartland::protocol::object_update::{Motion, PCODE_AVATAR, Summary, Terse};
use heartland::protocol::{DecodeError, Message};
use region_format::{AgentId, LocalId};
use rustc_hash::FxHashMap;
use std::time::Instant;

/// Avatars, and runs of 64 local ids. Those past it are not remembered.
const MAX_ENTRIES: usize = 1 << 18;
/// The region's handle and time dilation.
const REGION_DATA_BYTES: usize = 10;
const UPDATE_FLAGS_BYTES: usize = 4;

/// When a packet came, and its number.
#[derive(Clone, Copy)]
pub struct Receipt {
    pub at: Instant,
    pub sequence: Sequence,
}

pub struct Scene {
    agent: AgentId,
    own: Option<Own>,
    /// Each other avatar, with the Z of its rotation in the last terse update.
    avatars: FxHashMap<LocalId, Option<f32>>,
    prims: IdSet,
    pub journal: Option<Journal>,
}

struct Own {
    id: LocalId,
    fix: Fix,
    sequence: Sequence,
}

impl Scene {
    pub fn new(agent: AgentId) -> Self {
        Self { agent, own: None, avatars: <_>::default(), prims: IdSet::default(), journal: None }
    }

    pub fn prims(&self) -> usize {
        self.prims.count
    }

    pub fn own_fix(&self) -> Option<Fix> {
        self.own.as_ref().map(|own| own.fix)
    }

    pub fn keep_journal(&mut self, now: Instant) {
        if let Some(own) = &self.own {
            self.journal.get_or_insert_with(|| Journal::open(now, own.id, own.fix));
        }
    }

    pub fn read_terse(&mut self, receipt: Receipt, body: &[u8]) -> Result<(), DecodeError> {
        for_each_block(body, |input| {
            let terse = Terse::decode(take_prefixed::<1>(input)?)?;
            let _textures = take_prefixed::<2>(input)?;
            self.moved(receipt, terse.local_id, &terse.motion);
            Ok(())
        })
    }

    pub fn read_compressed(&mut self, receipt: Receipt, body: &[u8]) -> Result<(), DecodeError> {
        for_each_block(body, |input| {
            take(input, UPDATE_FLAGS_BYTES)?;
            self.add(receipt, &Summary::of_compressed(take_prefixed::<2>(input)?)?);
            Ok(())
        })
    }

    pub fn read_full(&mut self, receipt: Receipt, body: &[u8]) -> Result<(), DecodeError> {
        for block in &ObjectUpdate::decode(body)?.object_data {
            self.add(receipt, &Summary::of_full(block)?);
        }
        Ok(())
    }

    /// Returns the prims to ask for.
    pub fn read_cached(&self, body: &[u8]) -> Result<Vec<LocalId>, DecodeError> {
        let offered = ObjectUpdateCached::decode(body)?.object_data.into_iter();
        Ok(offered.map(|block| block.id).filter(|&id| !self.prims.contains(id)).collect())
    }

    pub fn read_kill(&mut self, body: &[u8]) -> Result<(), DecodeError> {
        for block in KillObject::decode(body)?.object_data {
            self.avatars.remove(&block.id);
            self.prims.remove(block.id);
        }
        Ok(())
    }

    fn add(&mut self, receipt: Receipt, thing: &Summary) {
        let id = thing.local_id;
        if thing.pcode != PCODE_AVATAR {
            self.prims.insert(id);
        } else if thing.full_id == self.agent.0 {
            self.locate_self(receipt, id, &thing.motion);
        } else if self.avatars.len() < MAX_ENTRIES {
            self.avatars.entry(id).or_default();
        }
    }

    /// As in a viewer, a terse update of something unknown is dropped.
    fn moved(&mut self, receipt: Receipt, id: LocalId, motion: &Motion) {
        let [_, _, z, w] = motion.rotation.to_array();
        if self.own.as_ref().is_some_and(|own| own.id == id) {
            self.locate_self(receipt, id, motion);
        } else if let Some(journal) = &mut self.journal
            && let Some(known) = self.avatars.get_mut(&id)
            && known.replace(z) != Some(z)
        {
            journal.saw(receipt.at, id, 2.0 * z.atan2(w));
        }
    }

    fn locate_self(&mut self, Receipt { at, sequence }: Receipt, id: LocalId, motion: &Motion) {
        if self.own.as_ref().is_some_and(|own| own.sequence.is_after(sequence)) {
            return;
        }
        let fix = Fix { at, position: motion.position, velocity: motion.velocity };
        self.own = Some(Own { id, fix, sequence });
        if let Some(journal) = &mut self.journal {
            journal.moved(fix);
        }
    }
}

fn for_each_block(
    mut body: &[u8],
    mut read: impl FnMut(&mut &[u8]) -> Result<(), DecodeError>,
) -> Result<(), DecodeError> {
    take(&mut body, REGION_DATA_BYTES)?;
    let count = body.split_off_first().copied().unwrap_or(0);
    (0..count).try_for_each(|_| read(&mut body))
}

fn take<'a>(input: &mut &'a [u8], length: usize) -> Result<&'a [u8], DecodeError> {
    input.split_off(..length).ok_or(DecodeError::Truncated)
}

fn take_prefixed<'a, const WIDTH: usize>(input: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    let length = take(input, WIDTH)?.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
    take(input, length)
}

/// A bit for each local id. Servers count them up, though not all from the same start.
#[derive(Default)]
struct IdSet {
    words: FxHashMap<u32, u64>,
    count: usize,
}

impl IdSet {
    fn place(id: LocalId) -> (u32, u64) {
        (id.0 / 64, 1 << (id.0 % 64))
    }

    fn contains(&self, id: LocalId) -> bool {
        let (index, bit) = Self::place(id);
        self.words.get(&index).is_some_and(|word| word & bit != 0)
    }

    fn insert(&mut self, id: LocalId) {
        let (index, bit) = Self::place(id);
        if self.words.len() < MAX_ENTRIES {
            let word = self.words.entry(index).or_default();
            self.count += usize::from(*word & bit == 0);
            *word |= bit;
        }
    }

    fn remove(&mut self, id: LocalId) {
        let (index, bit) = Self::place(id);
        if let Some(word) = self.words.get_mut(&index) {
            self.count -= usize::from(*word & bit != 0);
            *word &= !bit;
        }
    }
}
