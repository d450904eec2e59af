//! A linkset: a root prim and the prims linked to it.

use crate::{Prim, PrimId, UnknownElement};
use glam::{Quat, Vec3};
use serde::{Deserialize, Deserializer, Serialize, de};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    #[serde(deserialize_with = "at_least_one")]
    prims: Vec<Prim>,
    /// Such as keyframe motion, linkset data and saved script states.
    pub unknown: Vec<UnknownElement>,
}

fn at_least_one<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Prim>, D::Error> {
    let mut prims = Vec::deserialize(from)?;
    if prims.is_empty() {
        return Err(de::Error::invalid_length(0, &"a root prim"));
    }
    prims.shrink_to_fit();
    Ok(prims)
}

impl Object {
    /// An object of one prim.
    pub fn new(root: Prim) -> Self {
        Self::linked(root, Vec::new())
    }

    /// `children` are in link order, and placed in the root's frame.
    pub fn linked(root: Prim, children: Vec<Prim>) -> Self {
        let mut prims = Vec::with_capacity(1 + children.len());
        prims.push(root);
        prims.extend(children);
        Self { prims, unknown: Vec::new() }
    }

    pub fn root(&self) -> &Prim {
        &self.prims[0]
    }

    pub fn root_mut(&mut self) -> &mut Prim {
        &mut self.prims[0]
    }

    /// The root, then the others in order of link number.
    pub fn prims(&self) -> &[Prim] {
        &self.prims
    }

    pub fn prims_mut(&mut self) -> &mut [Prim] {
        &mut self.prims
    }

    pub fn id(&self) -> PrimId {
        self.root().id
    }

    pub fn position(&self) -> Vec3 {
        self.root().position
    }

    /// Where `prims()[index]` is in the region. Panics, as that does, if there is no such prim.
    pub fn world_pose(&self, index: usize) -> (Vec3, Quat) {
        let (root, prim) = (self.root(), &self.prims[index]);
        if index == 0 {
            (root.position, root.rotation)
        } else {
            (root.position + root.rotation * prim.position, root.rotation * prim.rotation)
        }
    }

    /// The mean of the prims' positions, in the root's frame.
    pub fn geometric_centre(&self) -> Vec3 {
        self.prims[1..].iter().map(|prim| prim.position).sum::<Vec3>() / self.prims.len() as f32
    }

    /// The radius of a sphere about the root's position that holds every prim's box.
    pub fn radius(&self) -> f32 {
        let reach = |prim: &Prim| prim.scale.length() / 2.0;
        let children = self.prims[1..].iter().map(|prim| prim.position.length() + reach(prim));
        children.fold(reach(self.root()), f32::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_turns_with_its_root_and_widens_the_radius() {
        let quarter = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        let root = Prim { position: Vec3::splat(10.0), rotation: quarter, ..Prim::default() };
        let scale = Vec3::new(2.0, 3.0, 6.0);
        let child = Prim { position: Vec3::X * 4.0, scale, ..Prim::default() };
        let object = Object::linked(root, vec![child]);
        assert_eq!(object.world_pose(0), (Vec3::splat(10.0), quarter));
        assert!(object.world_pose(1).0.abs_diff_eq(Vec3::new(10.0, 14.0, 10.0), 1e-5));
        assert_eq!(object.radius(), 7.5);
    }

    #[test]
    fn an_object_without_prims_does_not_decode() {
        assert!(postcard::from_bytes::<Object>(&[0, 0]).is_err());
    }
}
