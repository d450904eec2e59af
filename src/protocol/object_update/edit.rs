//! The packed position, rotation and size with which a viewer asks for an edit.

use crate::protocol::DecodeError;
use crate::protocol::field::take;
use glam::{Quat, Vec3};

/// One block of a `MultipleObjectUpdate`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub position: Option<Vec3>,
    pub rotation: Option<Quat>,
    pub scale: Option<Vec3>,
    pub whole_linkset: bool,
    pub uniform: bool,
}

impl Transform {
    pub fn decode(kind: u8, mut data: &[u8]) -> Result<Self, DecodeError> {
        let has = |bit: u8| kind & bit != 0;
        Ok(Self {
            position: has(1).then(|| take(&mut data)).transpose()?,
            rotation: has(2).then(|| take(&mut data)).transpose()?,
            scale: has(4).then(|| take(&mut data)).transpose()?,
            whole_linkset: has(8),
            uniform: has(0x10),
        })
    }
}
