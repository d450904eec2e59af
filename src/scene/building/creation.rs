//! New prims, and copies of objects.

use super::placement::resting_on;
use super::properties::check_shape;
use super::{BuildError, Ray};
use crate::scene::permissions::changes_hands;
use crate::scene::{Right, Scene, narrowed};
use glam::{Quat, Vec3};
use region_format::{
    AgentId, GroupId, ItemId, LocalId, Object, Permissions, Prim, PrimFlags, PrimId, PrimShape,
    ScriptNote,
};
use std::collections::HashMap;
use std::sync::Arc;

/// Viewers ask for a tree at the size of a new box, at which they would draw a seedling.
const TREE_GROWTH: f32 = 8.0;
const EDGE_METRES: f32 = 0.5;

impl Scene {
    /// Of `wanted`, its shape, pose, size, material, group, physics flag and permissions count.
    pub fn add_prim(&mut self, agent: AgentId, wanted: &Prim) -> Result<LocalId, BuildError> {
        let mut prim = Prim {
            rezzer: agent,
            group: self.group_for_new_object(agent, wanted.group),
            creation_date: self.calendar.unix_time(),
            permissions: narrowed(Permissions::default(), wanted.permissions),
            flags: wanted.flags & PrimFlags::PHYSICS,
            rotation: wanted.rotation,
            shape: wanted.shape,
            material: wanted.material,
            ..Prim::new_box(LocalId::default(), agent, wanted.position, wanted.scale)
        };
        if prim.shape.is_foliage() {
            prim.flags = PrimFlags::PHANTOM;
            if prim.shape.pcode != PrimShape::PCODE_GRASS {
                prim.scale *= TREE_GROWTH;
            }
        } else {
            check_shape(&prim.shape)?;
            prim.shape.state = 0;
        }
        let mut object = Object::new(prim);
        self.check_sizes(None, &object)?;
        self.may_rez(agent, object.position(), 1)?;
        let id = self.new_local_id();
        object.root_mut().local_id = id;
        self.add_object(Arc::new(object));
        Ok(id)
    }

    /// Copies the objects that hold these prims, and gives the copies' roots.
    pub fn duplicate(
        &mut self,
        agent: AgentId,
        prims: &[LocalId],
        group: GroupId,
        offset: Vec3,
    ) -> Result<Vec<LocalId>, BuildError> {
        let mut copies = self.copies(agent, prims)?;
        copies.iter_mut().for_each(|copy| copy.root_mut().position += offset);
        self.add_copies(agent, group, copies)
    }

    /// The first copy rests against what the ray points at, and the others keep their places about
    /// it. It can be centred on the target's face, and turned as the target is.
    pub fn duplicate_on_ray(
        &mut self,
        agent: AgentId,
        prims: &[LocalId],
        group: GroupId,
        ray: Ray,
        (centred, turned): (bool, bool),
    ) -> Result<Vec<LocalId>, BuildError> {
        let mut copies = self.copies(agent, prims)?;
        let Some(first) = copies.first().map(Object::root) else { return Ok(Vec::new()) };
        let target = self.objects.find(ray.target).and_then(|it| self.objects.world_pose(it));
        let rotation = target.filter(|_| turned).map_or(first.rotation, |(_, rotation)| rotation);
        let (mut point, normal) = self.surface_at(ray);
        if let Some((centre, _)) = target.filter(|_| centred) {
            point = centre + normal * normal.dot(point - centre);
        }
        let lift = resting_on((Vec3::ZERO, rotation.conjugate() * normal), first.scale);
        let (from, to) = (first.position, point + rotation * lift);
        let turn: Quat = rotation * first.rotation.conjugate();
        for root in copies.iter_mut().map(Object::root_mut) {
            root.position = to + turn * (root.position - from);
            root.rotation = turn * root.rotation;
        }
        self.add_copies(agent, group, copies)
    }

    fn copies(&self, agent: AgentId, prims: &[LocalId]) -> Result<Vec<Object>, BuildError> {
        let originals = self.unworn_objects(agent, Right::Copy, prims)?;
        Ok(originals.into_iter().map(|(_, object)| Arc::unwrap_or_clone(object)).collect())
    }

    fn add_copies(
        &mut self,
        agent: AgentId,
        group: GroupId,
        mut copies: Vec<Object>,
    ) -> Result<Vec<LocalId>, BuildError> {
        // One that lands in a neighbour is made at the edge, where it stays if it is refused.
        let wanted: Vec<_> = copies.iter().map(Object::position).collect();
        let far = self.size().metres() as f32 - EDGE_METRES;
        for root in copies.iter_mut().map(Object::root_mut) {
            if self.is_way_out(root.position, wanted.len()) {
                let inside = root.position.truncate().map(|it| it.clamp(EDGE_METRES, far));
                root.position = inside.extend(root.position.z);
            }
        }
        let (mut by_landowner, mut total) = (HashMap::<AgentId, usize>::new(), 0);
        for copy in &copies {
            let prims = by_landowner.entry(self.land.at(copy.position()).owner).or_default();
            *prims += copy.prims().len();
            total += copy.prims().len();
            self.may_rez(agent, copy.position(), *prims)?;
        }
        if self.objects.prim_count() + total > self.max_prims() as usize {
            return Err(BuildError::Full);
        }
        self.check_room_for_contents(&copies)?;
        let group = self.group_for_new_object(agent, group);
        let add = |(mut copy, wanted): (Object, Vec3)| {
            changes_hands(&mut copy, agent);
            for prim in copy.prims_mut() {
                (prim.id, prim.local_id) = (PrimId::random(), self.new_local_id());
                (prim.rezzer, prim.group, prim.velocity) = (agent, group, Vec3::ZERO);
                for item in &mut prim.inventory {
                    item.old_id = std::mem::replace(&mut item.id, ItemId::random());
                    // A copy's scripts start afresh, as in OpenSimulator.
                    item.set_note(ScriptNote::State, None);
                }
            }
            let root = copy.root().local_id;
            let leaving = self.exit_at(wanted).map(|exit| (copy.clone(), exit));
            let slot = self.add_object(Arc::new(copy));
            if let Some((mut copy, exit)) = leaving {
                copy.root_mut().position = wanted;
                self.send_out(slot, copy, exit, Some(agent));
            }
            root
        };
        Ok(copies.into_iter().zip(wanted).map(add).collect())
    }
}
