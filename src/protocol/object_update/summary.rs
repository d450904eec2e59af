//! As much of a full or compressed update as a client needs to keep track of a scene.

use super::{Motion, has};
use crate::protocol::DecodeError;
use crate::protocol::field::take;
use crate::protocol::messages::object_update::ObjectData;
use glam::{Vec3, Vec4};
use region_format::LocalId;
use uuid::Uuid;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub local_id: LocalId,
    /// A prim's id, or an avatar's.
    pub full_id: Uuid,
    pub parent: Option<LocalId>,
    pub pcode: u8,
    pub scale: Vec3,
    pub motion: Motion,
}

impl Summary {
    pub fn of_full(block: &ObjectData) -> Result<Self, DecodeError> {
        let mut motion = &block.object_data[..];
        match motion.len() {
            60 => {}
            76 => _ = take::<Vec4>(&mut motion)?,
            _ => return Err(DecodeError::Invalid("size of the motion data")),
        }
        Ok(Self {
            local_id: block.id,
            full_id: block.full_id,
            parent: Some(block.parent_id).filter(|parent| parent.0 != 0),
            pcode: block.p_code,
            scale: block.scale,
            motion: Motion::read_full(&mut motion)?,
        })
    }

    /// Reads the start of a compressed block's `data` field.
    pub fn of_compressed(mut data: &[u8]) -> Result<Self, DecodeError> {
        let input = &mut data;
        let (full_id, local_id, pcode) = (take(input)?, take(input)?, take(input)?);
        let _state_crc_material_click: [u8; 7] = take(input)?;
        let (scale, position, rotation) = (take(input)?, take(input)?, take(input)?);
        let (parts, _owner): (u32, Uuid) = (take(input)?, take(input)?);
        let spin = if parts & has::SPIN != 0 { take(input)? } else { Vec3::ZERO };
        let parent = if parts & has::PARENT != 0 { Some(take(input)?) } else { None };
        let motion = Motion { position, rotation, spin, ..Motion::default() };
        Ok(Self { local_id, full_id, parent, pcode, scale, motion })
    }
}
