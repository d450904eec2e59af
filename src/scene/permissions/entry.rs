//! Which objects may come in from another region.

use crate::scene::Scene;
use crate::scene::bodies::{is_in_range, is_physical};
use crate::scene::building::BuildError;
use region_format::Object;
use std::collections::HashSet;

/// As many as an archive may hold in one linkset.
const MAX_PRIMS: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum NoEntry {
    #[error("It has no owner.")]
    Ownerless,
    #[error("Its owner is banned from that estate.")]
    Banned,
    #[error("Its position, speed or number of prims is out of all range.")]
    OutOfRange,
    #[error("That region allows no side of such a prim to be over {0} m.")]
    TooLarge(f32),
    #[error("That region has a prim with the same id already.")]
    SameId,
    #[error(transparent)]
    Land(#[from] BuildError),
}

impl Scene {
    pub fn may_enter(&self, object: &Object) -> Result<(), NoEntry> {
        let (root, prims) = (object.root(), object.prims());
        if root.owner.is_nil() {
            return Err(NoEntry::Ownerless);
        }
        if self.estate.banned.contains(&root.owner) && !self.manages_estate(root.owner) {
            return Err(NoEntry::Banned);
        }
        if prims.len() > MAX_PRIMS || !prims.iter().all(is_in_range) {
            return Err(NoEntry::OutOfRange);
        }
        // Small prims harm nobody, and vehicles are full of them.
        let (any, physical) = (*self.size_limits.any.end(), *self.size_limits.physical.end());
        let most = if is_physical(object) { any.min(physical) } else { any };
        if prims.iter().any(|prim| prim.scale.abs().max_element() > most) {
            return Err(NoEntry::TooLarge(most));
        }
        let mut ids = HashSet::new();
        if prims.iter().any(|it| self.objects.slot_of_id(it.id).is_some() || !ids.insert(it.id)) {
            return Err(NoEntry::SameId);
        }
        self.check_inside(root.position)?;
        self.may_bring(root.owner, root.group, root.position)?;
        let has_room = self.has_room_for(root.position, prims.len());
        has_room.then_some(()).ok_or(BuildError::Full)?;
        Ok(self.check_room_for_contents([object])?)
    }
}
