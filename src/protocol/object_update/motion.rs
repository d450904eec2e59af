//! Where something is and how it moves, at full precision and in the terse form.

use crate::protocol::DecodeError;
use crate::protocol::field::{Field, Short, canonical, take};
use glam::{Quat, Vec3, Vec4};
use region_format::{LocalId, Prim};

// The largest size of each part in the terse form.
const MAX_VELOCITY: f32 = 128.0;
const MAX_ACCELERATION: f32 = 64.0;
const MAX_SPIN: f32 = 64.0;

const STEPS_FROM_ZERO: f32 = u16::MAX as f32 / 2.0;

/// In the parent's frame if there is a parent. A viewer extrapolates from it until told otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub position: Vec3,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub rotation: Quat,
    /// Radians a second about each axis.
    pub spin: Vec3,
}

impl Motion {
    pub fn of(prim: &Prim) -> Self {
        Self {
            position: prim.position,
            velocity: prim.velocity,
            acceleration: prim.physics.as_ref().map_or(Vec3::ZERO, |physics| physics.acceleration),
            rotation: prim.rotation,
            spin: prim.angular_velocity,
        }
    }

    pub(super) fn write_full(&self, out: &mut Vec<u8>) {
        self.position.put(out);
        self.velocity.put(out);
        self.acceleration.put(out);
        self.rotation.put(out);
        self.spin.put(out);
    }

    pub(super) fn read_full(input: &mut &[u8]) -> Result<Self, DecodeError> {
        Ok(Self {
            position: take(input)?,
            velocity: take(input)?,
            acceleration: take(input)?,
            rotation: take(input)?,
            spin: take(input)?,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Terse {
    pub local_id: LocalId,
    /// Replaces the state that the viewer holds, so it must be that of the last full update.
    pub state: u8,
    /// `Some` for an avatar and only for one: the viewer takes whatever has a plane for an avatar.
    pub foot_plane: Option<Vec4>,
    pub motion: Motion,
}

impl Terse {
    /// Appends a whole `ObjectData` block of `ImprovedTerseObjectUpdate`.
    pub fn write_block(&self, out: &mut Vec<u8>) {
        Short::put_with(out, |out| {
            self.local_id.put(out);
            self.state.put(out);
            self.foot_plane.is_some().put(out);
            if let Some(plane) = self.foot_plane {
                plane.put(out);
            }
            self.motion.position.put(out);
            put_scaled(out, self.motion.velocity.to_array(), MAX_VELOCITY);
            put_scaled(out, self.motion.acceleration.to_array(), MAX_ACCELERATION);
            put_scaled(out, canonical(self.motion.rotation).to_array(), 1.0);
            put_scaled(out, self.motion.spin.to_array(), MAX_SPIN);
        });
        // An empty texture entry leaves the textures as they are.
        out.extend([0, 0]);
    }

    /// Reads a block's `data` field.
    pub fn decode(mut data: &[u8]) -> Result<Self, DecodeError> {
        let input = &mut data;
        Ok(Self {
            local_id: take(input)?,
            state: take(input)?,
            foot_plane: if take(input)? { Some(take(input)?) } else { None },
            motion: Motion {
                position: take(input)?,
                velocity: take_scaled(input, MAX_VELOCITY)?.into(),
                acceleration: take_scaled(input, MAX_ACCELERATION)?.into(),
                rotation: canonical(Quat::from_array(take_scaled(input, 1.0)?)),
                spin: take_scaled(input, MAX_SPIN)?.into(),
            },
        })
    }
}

fn put_scaled<const N: usize>(out: &mut Vec<u8>, values: [f32; N], limit: f32) {
    for value in values {
        let steps = if value.is_nan() { 0.0 } else { value / limit * STEPS_FROM_ZERO };
        // The cast holds a value that is too large at the limit.
        out.extend(((steps + STEPS_FROM_ZERO + 0.5) as u16).to_le_bytes());
    }
}

fn take_scaled<const N: usize>(input: &mut &[u8], limit: f32) -> Result<[f32; N], DecodeError> {
    let mut values = [0.0; N];
    for value in &mut values {
        let steps = f32::from(take::<u16>(input)?) - STEPS_FROM_ZERO;
        // Zero lies between two steps, and viewers read both of them as zero.
        if steps.abs() >= 1.0 {
            *value = steps / STEPS_FROM_ZERO * limit;
        }
    }
    Ok(values)
}
