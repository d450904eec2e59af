//! The items inside a prim.

use super::building::BuildError;
use super::permissions::item_changes_hands;
use super::{BadEdit, Scene};
use region_format::{ItemId, Object, Prim, PrimId, TaskItem};
use std::collections::HashSet;

/// Items that people may put in one prim. Large furniture holds about a thousand animations.
pub const MAX_CONTENTS: usize = 4096;
/// For all of a region's prims together, since prims that are each full would use up any memory.
const ITEMS_PER_ALLOWED_PRIM: usize = 100;
const MAX_ITEMS_IN_REGION: usize = 4_000_000;
/// Leaves room for a number within the longest name that an inventory takes.
const STEM_BYTES: usize = 240;

impl Scene {
    pub fn check_room_for_contents<'a>(
        &self,
        objects: impl IntoIterator<Item = &'a Object>,
    ) -> Result<(), BuildError> {
        let prims = objects.into_iter().flat_map(Object::prims);
        self.check_room(prims.map(|prim| prim.inventory.len()).sum())
    }

    /// What is worn does not count.
    pub fn check_room_for_items(&self, prim: PrimId, more: usize) -> Result<(), BuildError> {
        let is_worn = self.objects.slot_of_id(prim).is_some_and(|slot| self.is_worn(slot));
        self.check_room(if is_worn { 0 } else { more })
    }

    fn check_room(&self, more: usize) -> Result<(), BuildError> {
        let most = (self.max_prims() as usize * ITEMS_PER_ALLOWED_PRIM).min(MAX_ITEMS_IN_REGION);
        let fits = more == 0 || self.objects.item_count() + more <= most;
        fits.then_some(()).ok_or(BuildError::TooManyItems(most))
    }

    /// Raises the serial, by which viewers know that their list is old.
    fn edit_contents<T>(
        &mut self,
        prim: PrimId,
        edit: impl FnOnce(&mut Prim) -> T,
    ) -> Result<T, BadEdit> {
        let place = self.objects.find(prim).ok_or(BadEdit::Gone)?;
        self.edit_object(place.object, |object| {
            let prim = &mut object.prims_mut()[place.link];
            prim.inventory_serial = prim.inventory_serial.wrapping_add(1);
            edit(prim)
        })
    }

    /// Adds items, or replaces those of the same ids. They pass to the prim's owner, and a name
    /// that is taken gets a number, since scripts find items by name.
    pub fn put_contents(&mut self, prim: PrimId, items: Vec<TaskItem>) -> Result<(), BadEdit> {
        self.edit_contents(prim, |prim| {
            let mut taken: HashSet<_> = prim.inventory.iter().map(|it| it.name.clone()).collect();
            for mut item in items {
                item_changes_hands(&mut item, prim.owner);
                item.group = prim.group;
                let old = prim.inventory.iter_mut().find(|old| old.id == item.id);
                old.iter().for_each(|old| _ = taken.remove(&old.name));
                item.name = free_name(&taken, &item);
                taken.insert(item.name.clone());
                match old {
                    Some(old) => *old = item,
                    None => prim.inventory.push(item),
                }
            }
        })
    }

    pub fn remove_contents(&mut self, prim: PrimId, items: &[ItemId]) -> Result<(), BadEdit> {
        self.edit_contents(prim, |prim| prim.inventory.retain(|item| !items.contains(&item.id)))
    }
}

fn free_name(taken: &HashSet<String>, item: &TaskItem) -> String {
    let stem = &item.name[..item.name.floor_char_boundary(STEM_BYTES)];
    let (mut name, mut number) = (item.name.clone(), 0);
    while taken.contains(name.as_str()) {
        number += 1;
        name = format!("{stem} {number}");
    }
    name
}
