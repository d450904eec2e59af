//! Every fixed object, found by where it is.

use super::shapes::{self, Placed};
use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::partitioning::Bvh;
use rapier3d::data::{Arena, Index};
use region_format::Object;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub(super) struct Entry {
    pub key: u32,
    pub object: Arc<Object>,
    pub pose: Pose,
    pub bounds: Aabb,
    radius: f32,
    /// Only rays can hit it.
    pub phantom: bool,
}

impl Entry {
    pub fn prims(&self) -> impl Iterator<Item = Placed<'_>> {
        shapes::placed(&self.object, self.pose)
    }
}

#[derive(Default)]
pub(super) struct Objects {
    /// The tree wants dense leaf numbers, which keys are not.
    entries: Arena<Entry>,
    by_key: FxHashMap<u32, Index>,
    tree: Bvh,
}

impl Objects {
    /// Adds an object under an unused key and gives its bounds, unless it is nowhere.
    pub fn insert(&mut self, key: u32, object: Arc<Object>, phantom: bool) -> Option<Aabb> {
        let pose = shapes::pose_of(object.root())?;
        let radius = shapes::radius(&object);
        let bounds = Aabb::from_half_extents(pose.translation, Vec3::splat(radius));
        let index = self.entries.insert(Entry { key, object, pose, bounds, radius, phantom });
        self.by_key.insert(key, index);
        self.tree.insert(bounds, index.into_raw_parts().0);
        Some(bounds)
    }

    /// Gives the pose and the bounds that it had.
    pub fn place(&mut self, key: u32, pose: Pose) -> Option<(Pose, Aabb)> {
        let index = *self.by_key.get(&key)?;
        let entry = self.entries.get_mut(index)?;
        let before = (entry.pose, entry.bounds);
        entry.pose = pose;
        entry.bounds = Aabb::from_half_extents(pose.translation, Vec3::splat(entry.radius));
        self.tree.remove(index.into_raw_parts().0);
        self.tree.insert(entry.bounds, index.into_raw_parts().0);
        Some(before)
    }

    pub fn get(&self, key: u32) -> Option<&Entry> {
        self.entries.get(*self.by_key.get(&key)?)
    }

    pub fn remove(&mut self, key: u32) -> Option<Aabb> {
        let index = self.by_key.remove(&key)?;
        self.tree.remove(index.into_raw_parts().0);
        self.entries.remove(index).map(|entry| entry.bounds)
    }

    /// The objects whose bounds pass `test`, which must also pass any box that holds such bounds.
    pub fn matching(&self, test: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = &Entry> {
        let leaves = self.tree.leaves(move |node| test(&node.aabb()));
        leaves.filter_map(|leaf| Some(self.entries.get_unknown_gen(leaf)?.0))
    }
}
