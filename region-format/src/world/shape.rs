//! The parameters that give a prim its form.

use serde::{Deserialize, Serialize};

/// A profile swept along a path, each number in the integer form that it has on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PrimShape {
    pub pcode: u8,
    /// The species of a tree or grass; the point of an attachment.
    pub state: u8,
    pub path_curve: u8,
    /// The profile in the low four bits, the hollow's shape in the high four.
    pub profile_curve: u8,
    pub path_begin: u16,
    pub path_end: u16,
    pub path_scale_x: u8,
    pub path_scale_y: u8,
    pub path_shear_x: u8,
    pub path_shear_y: u8,
    pub path_twist: i8,
    pub path_twist_begin: i8,
    pub path_radius_offset: i8,
    pub path_taper_x: i8,
    pub path_taper_y: i8,
    pub path_revolutions: u8,
    pub path_skew: i8,
    pub profile_begin: u16,
    pub profile_end: u16,
    pub profile_hollow: u16,
}

impl PrimShape {
    pub const PCODE_PRIM: u8 = 9;
    pub const PCODE_GRASS: u8 = 95;
    pub const PCODE_NEW_TREE: u8 = 111;
    pub const PCODE_TREE: u8 = 255;

    pub const PATH_LINE: u8 = 0x10;
    pub const PATH_CIRCLE: u8 = 0x20;
    pub const PATH_FLEXIBLE: u8 = 0x80;

    pub const PROFILE_CIRCLE: u8 = 0;
    pub const PROFILE_SQUARE: u8 = 1;
    pub const PROFILE_HALF_CIRCLE: u8 = 5;

    pub const BOX: Self = Self {
        pcode: Self::PCODE_PRIM,
        state: 0,
        path_curve: Self::PATH_LINE,
        profile_curve: Self::PROFILE_SQUARE,
        path_begin: 0,
        path_end: 0,
        path_scale_x: 100,
        path_scale_y: 100,
        path_shear_x: 0,
        path_shear_y: 0,
        path_twist: 0,
        path_twist_begin: 0,
        path_radius_offset: 0,
        path_taper_x: 0,
        path_taper_y: 0,
        path_revolutions: 0,
        path_skew: 0,
        profile_begin: 0,
        profile_end: 0,
        profile_hollow: 0,
    };
    pub const CYLINDER: Self = Self { profile_curve: Self::PROFILE_CIRCLE, ..Self::BOX };
    pub const SPHERE: Self = Self {
        path_curve: Self::PATH_CIRCLE,
        profile_curve: Self::PROFILE_HALF_CIRCLE,
        ..Self::BOX
    };

    /// Trees and grass are drawn by the viewer from their species, and nothing collides with them.
    pub fn is_foliage(&self) -> bool {
        matches!(self.pcode, Self::PCODE_GRASS | Self::PCODE_NEW_TREE | Self::PCODE_TREE)
    }
}

impl Default for PrimShape {
    fn default() -> Self {
        Self::BOX
    }
}

/// What a prim collides as. The discriminants are the wire's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum PhysicsShapeType {
    #[default]
    Prim = 0,
    None = 1,
    Convex = 2,
}
