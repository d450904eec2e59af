//! Linking and unlinking. Every prim keeps its place in the world.

use super::draft::{Arrivals, span};
use super::properties::Behaviour;
use super::transform::Frame;
use super::{BuildError, MAX_SPAN};
use crate::scene::permissions::building::may_be_one;
use crate::scene::{Right, Scene};
use glam::Vec3;
use region_format::{AgentId, LinksetData, LocalId, Object, PhysicsShapeType, Prim};
use std::sync::Arc;

pub const MAX_LINKED_PRIMS: usize = 256;

/// Where new prims go among those of the object that keeps its root.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joining {
    Last,
    AfterRoot,
}

impl Scene {
    /// The first object keeps its root and its prims' numbers, and the others follow in order.
    pub fn link(&mut self, agent: AgentId, prims: &[LocalId]) -> Result<(), BuildError> {
        self.link_at(agent, prims, Joining::Last)
    }

    pub fn link_at(
        &mut self,
        agent: AgentId,
        prims: &[LocalId],
        joining: Joining,
    ) -> Result<(), BuildError> {
        let parts = self.unworn_objects(agent, Right::Modify, prims)?;
        let Some(((slot, first), others @ [_, ..])) = parts.split_first() else {
            return Err(BuildError::Invalid("It takes two different objects to make a link."));
        };
        if parts.iter().map(|(_, part)| part.prims().len()).sum::<usize>() > MAX_LINKED_PRIMS {
            return Err(BuildError::TooManyLinks);
        }
        let (mut children, mut arrivals) = (first.prims()[1..].to_vec(), Arrivals::default());
        for (other_slot, other) in others {
            if Behaviour::of(first.root()).temporary {
                // It would go with the root.
                self.require(agent, Right::Own, other)?;
            }
            self.check(*other_slot, other)?;
            self.check_move(agent, other, first.position(), &mut arrivals)?;
            self.may_link_under(agent, first.root(), other)?;
            children.extend(in_region(other).map(|prim| adopted(prim, first.root())));
        }
        if joining == Joining::AfterRoot {
            children.rotate_left(first.prims().len() - 1);
        }
        let mut linked = Object::linked(first.root().clone(), children);
        linked.unknown = first.unknown.clone();
        others.iter().for_each(|(_, other)| LinksetData::merge(&mut linked, other));
        self.check(*slot, first)?;
        may_be_one(&linked)?;
        if Behaviour::of(first.root()).physical {
            self.check_sizes(Some(first), &linked)?;
        }
        if span(&linked) > MAX_SPAN {
            return Err(BuildError::TooFarApart);
        }
        others.iter().for_each(|(other, _)| _ = self.remove_object(*other));
        self.replace_object(*slot, Arc::new(linked))?;
        self.hold_if_selected([*slot]);
        Ok(())
    }

    /// Each of these prims becomes an object. What is left of a linkset stays linked.
    pub fn unlink(&mut self, agent: AgentId, prims: &[LocalId]) -> Result<(), BuildError> {
        let (mut plans, mut arrivals) = (Vec::new(), Arrivals::default());
        for (slot, object) in self.unworn_objects(agent, Right::Modify, prims)? {
            let pieces = split(&object, prims);
            for piece in &pieces {
                self.check(slot, piece)?;
            }
            for piece in &pieces[1..] {
                // Its prims have counted where the old root is.
                let mut counted = piece.clone();
                counted.root_mut().position = object.position();
                self.check_move(agent, &counted, piece.position(), &mut arrivals)?;
            }
            plans.push((slot, pieces));
        }
        for (slot, pieces) in plans.into_iter().filter(|(_, pieces)| pieces.len() > 1) {
            let mut pieces = pieces.into_iter().map(Arc::new);
            pieces.next().map(|kept| self.replace_object(slot, kept)).transpose()?;
            let mut slots: Vec<_> = pieces.map(|piece| self.add_object(piece)).collect();
            slots.push(slot);
            self.hold_if_selected(slots);
        }
        Ok(())
    }
}

/// The prims, each with its pose in the region's frame.
fn in_region(object: &Object) -> impl Iterator<Item = Prim> {
    object.prims().iter().cloned().enumerate().map(|(link, mut prim)| {
        if link > 0 {
            Frame::of(object.root()).release(&mut prim);
        }
        prim
    })
}

/// Takes on what a linkset has in common.
fn follow(prim: &mut Prim, root: &Prim) {
    Behaviour::of(root).give_to(prim);
    prim.group = root.group;
    (prim.permissions.group, prim.permissions.everyone) =
        (root.permissions.group, root.permissions.everyone);
    // Nobody would see that it is on sale until it was unlinked and bought.
    prim.sale.iter_mut().for_each(|sale| sale.kind = 0);
}

fn adopted(mut prim: Prim, root: &Prim) -> Prim {
    Frame::of(root).adopt(&mut prim);
    follow(&mut prim, root);
    if Behaviour::of(root).physical || prim.velocity != Vec3::ZERO {
        (prim.velocity, prim.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
    }
    prim
}

/// The piece with the old root comes first.
fn split(object: &Object, freed: &[LocalId]) -> Vec<Object> {
    let (old_root, is_freed) = (object.root(), |prim: &Prim| freed.contains(&prim.local_id));
    let as_root = |mut prim: Prim| {
        follow(&mut prim, old_root);
        if prim.physics_shape_type == PhysicsShapeType::None {
            prim.physics_shape_type = PhysicsShapeType::Convex;
        }
        prim
    };
    let (loose, kept): (Vec<_>, Vec<_>) = in_region(object).skip(1).partition(is_freed);
    let staying = object.prims()[1..].iter().filter(|prim| !is_freed(old_root) && !is_freed(prim));
    let mut first = Object::linked(old_root.clone(), staying.cloned().collect());
    first.unknown = object.unknown.clone();
    let mut pieces = vec![first];
    let mut orphans = kept.into_iter().filter(|_| is_freed(old_root));
    if let Some(root) = orphans.next().map(as_root) {
        let children = orphans.map(|prim| adopted(prim, &root)).collect();
        pieces.push(Object::linked(root, children));
    }
    pieces.extend(loose.into_iter().map(as_root).map(Object::new));
    pieces
}
