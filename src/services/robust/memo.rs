//! Answers that are kept for a short while, and for longer when the grid is not answering.

use crate::services::{ServiceError, ServiceResult};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

/// In each of two generations. Well above the people or regions that one server deals with.
const MAX_ENTRIES: usize = 8192;
/// The oldest answer that stands in for one which cannot be had.
const MAX_AGE_IN_OUTAGE: Duration = Duration::from_secs(12 * 3600);

pub struct Memo<K, V> {
    fresh_for: Duration,
    /// The newer first.
    generations: Mutex<[HashMap<K, (Instant, V)>; 2]>,
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn new(seconds: u64) -> Self {
        Self { fresh_for: Duration::from_secs(seconds), generations: Mutex::default() }
    }

    pub fn fresh(&self, key: &K) -> Option<V> {
        self.younger_than(key, self.fresh_for)
    }

    /// What stands in for an answer that cannot be had.
    pub fn last(&self, key: &K) -> Option<V> {
        self.younger_than(key, MAX_AGE_IN_OUTAGE)
    }

    /// `None` is not kept, since what is missing may come at any moment.
    pub fn find(
        &self,
        key: K,
        ask: impl FnOnce() -> ServiceResult<Option<V>>,
    ) -> ServiceResult<Option<V>> {
        if let Some(value) = self.fresh(&key) {
            return Ok(Some(value));
        }
        let answer = ask();
        match &answer {
            Ok(Some(value)) => self.put(key, value.clone()),
            Ok(None) => self.forget(&key),
            Err(ServiceError::Unavailable(_)) => {
                return self.last(&key).map_or(answer, |it| Ok(Some(it)));
            }
            Err(_) => {}
        }
        answer
    }

    pub fn get(&self, key: K, ask: impl FnOnce() -> ServiceResult<V>) -> ServiceResult<V>
    where
        V: Default,
    {
        self.find(key, || ask().map(Some)).map(Option::unwrap_or_default)
    }

    pub fn put(&self, key: K, value: V) {
        let [newer, older] = &mut *self.generations.lock();
        if newer.len() >= MAX_ENTRIES {
            *older = std::mem::take(newer);
        }
        newer.insert(key, (Instant::now(), value));
    }

    pub fn forget(&self, key: &K) {
        self.generations.lock().iter_mut().for_each(|entries| _ = entries.remove(key));
    }

    pub fn forget_those(&self, is_outdated: impl Fn(&K, &V) -> bool) {
        for entries in &mut *self.generations.lock() {
            entries.retain(|key, (_, value)| !is_outdated(key, value));
        }
    }

    fn younger_than(&self, key: &K, age: Duration) -> Option<V> {
        let generations = self.generations.lock();
        let (since, value) = generations.iter().find_map(|entries| entries.get(key))?;
        (since.elapsed() < age).then(|| value.clone())
    }
}
