//! Small tables by local id. Every bot has its own, so their size decides how often the
//! processor's cache is missed.

use region_format::LocalId;
use rustc_hash::FxHashMap;

// Ids past these are not remembered.
const MAX_WORDS: usize = 1 << 18;
const MAX_PAGES: usize = 1 << 14;
const PAGE: u32 = 128;

/// Four bytes for an avatar.
#[derive(Clone, Copy, Default)]
pub struct Avatar {
    pub standing: Standing,
    /// The Z of its rotation in the last terse update, as on the wire.
    pub turned_to: u16,
    pub has_turned: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Standing {
    #[default]
    Unknown,
    Known,
    /// Its position is kept too.
    Followed,
}

/// Avatars in pages of neighbouring ids.
#[derive(Default)]
pub struct Avatars(FxHashMap<u32, Box<[Avatar; PAGE as usize]>>);

impl Avatars {
    pub fn get(&mut self, id: LocalId) -> Option<&mut Avatar> {
        let avatar = &mut self.0.get_mut(&(id.0 / PAGE))?[(id.0 % PAGE) as usize];
        (avatar.standing != Standing::Unknown).then_some(avatar)
    }

    /// Says whether it is new.
    pub fn insert(&mut self, id: LocalId) -> bool {
        let is_new = self.get(id).is_none() && self.0.len() < MAX_PAGES;
        if is_new {
            let page = self.0.entry(id.0 / PAGE).or_insert_with(|| Box::new([<_>::default(); _]));
            page[(id.0 % PAGE) as usize].standing = Standing::Known;
        }
        is_new
    }

    pub fn remove(&mut self, id: LocalId) {
        let Some(avatar) = self.get(id) else { return };
        *avatar = Avatar::default();
        if self.0[&(id.0 / PAGE)].iter().all(|avatar| avatar.standing == Standing::Unknown) {
            self.0.remove(&(id.0 / PAGE));
        }
    }
}

/// A bit for each local id. Servers count them up, though not all from the same start.
#[derive(Default)]
pub struct IdSet {
    words: FxHashMap<u32, u64>,
    pub count: usize,
}

impl IdSet {
    fn place(id: LocalId) -> (u32, u64) {
        (id.0 / 64, 1 << (id.0 % 64))
    }

    pub fn contains(&self, id: LocalId) -> bool {
        let (index, bit) = Self::place(id);
        self.words.get(&index).is_some_and(|word| word & bit != 0)
    }

    pub fn insert(&mut self, id: LocalId) {
        let (index, bit) = Self::place(id);
        if self.words.len() < MAX_WORDS {
            let word = self.words.entry(index).or_default();
            self.count += usize::from(*word & bit == 0);
            *word |= bit;
        }
    }

    pub fn remove(&mut self, id: LocalId) {
        let (index, bit) = Self::place(id);
        if let Some(word) = self.words.get_mut(&index) {
            self.count -= usize::from(*word & bit != 0);
            *word &= !bit;
        }
    }
}
