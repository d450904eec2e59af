//! A table whose entries keep their index, so that other modules can keep parallel arrays.

use crate::profiler::Profiled;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Entries below which splitting a pass across threads costs more than it saves.
pub const PARALLEL_GRAIN: usize = 16;
/// The same, where an entry costs well under a microsecond.
pub const LIGHT_GRAIN: usize = 256;

pub struct Slots<T> {
    entries: Vec<Option<T>>,
    /// Lowest first, which keeps the parallel arrays short.
    free: BinaryHeap<Reverse<usize>>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), free: BinaryHeap::new() }
    }
}

impl<T> Slots<T> {
    pub fn insert(&mut self, value: T) -> usize {
        let slot = self.free.pop().map_or(self.entries.len(), |Reverse(slot)| slot);
        if slot == self.entries.len() {
            self.entries.push(None);
        }
        self.entries[slot] = Some(value);
        slot
    }

    pub fn remove(&mut self, slot: usize) -> Option<T> {
        let value = self.entries.get_mut(slot)?.take()?;
        self.free.push(Reverse(slot));
        Some(value)
    }

    pub fn get(&self, slot: usize) -> Option<&T> {
        self.entries.get(slot)?.as_ref()
    }

    pub fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.entries.get_mut(slot)?.as_mut()
    }

    /// Every slot in order, the empty ones too.
    pub fn as_slice(&self) -> &[Option<T>] {
        &self.entries
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().flatten()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().flatten()
    }

    pub fn par_values_mut(&mut self, grain: usize) -> impl ParallelIterator<Item = &mut T>
    where
        T: Send,
    {
        self.entries.par_iter_mut().with_min_len(grain).profiled().filter_map(Option::as_mut)
    }
}
