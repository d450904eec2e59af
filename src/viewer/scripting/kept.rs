//! Where the library's topics keep their own state: for each script, and for the whole region.

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::{Any, TypeId};

/// A topic's part of a script's state. It is stored as JSON, goes wherever the script does, and is
/// dropped by a reset. It may come from anywhere, and what cannot be read becomes the default.
pub trait Kept: Default + Serialize + DeserializeOwned + Send + 'static {
    /// It is stored under this, for ever.
    const NAME: &'static str;

    /// For what a script can make large.
    fn bytes(&self) -> usize {
        0
    }
}

trait Live: Any + Send {
    fn to_stored(&self) -> Option<(String, String)>;
    fn weight(&self) -> usize;
}

impl<T: Kept> Live for T {
    fn to_stored(&self) -> Option<(String, String)> {
        Some((T::NAME.into(), serde_json::to_string(self).ok()?))
    }

    fn weight(&self) -> usize {
        self.bytes()
    }
}

#[derive(Default)]
pub struct Keeping {
    live: Vec<Box<dyn Live>>,
    /// By name, what no topic has asked for since the script came. A later release's stays here.
    stored: Vec<(String, String)>,
}

impl Keeping {
    pub(super) fn from_stored(stored: Vec<(String, String)>) -> Self {
        Self { live: Vec::new(), stored }
    }

    pub(super) fn to_stored(&self) -> Vec<(String, String)> {
        self.live.iter().filter_map(|it| it.to_stored()).chain(self.stored.clone()).collect()
    }

    pub(super) fn bytes(&self) -> usize {
        let stored = self.stored.iter().map(|(name, json)| name.len() + json.len());
        self.live.iter().map(|it| it.weight()).chain(stored).sum()
    }

    pub fn get<T: Kept>(&mut self) -> &mut T {
        if self.find::<T>().is_none() {
            self.live.push(Box::new(T::default()));
        }
        self.find().expect("it has just been added")
    }

    /// Like [`get`](Self::get), but adds nothing to a script that has no use for it.
    pub fn find<T: Kept>(&mut self) -> Option<&mut T> {
        if let Some(index) = self.stored.iter().position(|(name, _)| name == T::NAME) {
            let (_, json) = self.stored.swap_remove(index);
            self.live.push(Box::new(serde_json::from_str::<T>(&json).unwrap_or_default()));
        }
        self.live.iter_mut().find_map(|it| (&mut **it as &mut dyn Any).downcast_mut())
    }
}

/// One value of each type that a topic asks for. None is stored.
#[derive(Default)]
pub struct Shared(FxHashMap<TypeId, Box<dyn Any + Send + Sync>>);

impl Shared {
    pub fn get<T: Default + Send + Sync + 'static>(&mut self) -> &mut T {
        let entry = self.0.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        entry.downcast_mut().expect("it is filed by its type")
    }

    pub fn find<T: 'static>(&self) -> Option<&T> {
        self.0.get(&TypeId::of::<T>())?.downcast_ref()
    }
}
