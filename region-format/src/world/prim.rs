//! One prim, with every field that an archive gives it.

use crate::{AgentId, AssetId, GroupId, LocalId, PrimId};
use crate::{HoverText, PrimExtras, PrimPhysics, PrimSound, Sale, SitTarget, TaskItem};
use crate::{Permissions, PhysicsShapeType, PrimFlags, PrimShape};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// What few prims use is boxed, and `None` stands for that group's `Default`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prim {
    pub id: PrimId,
    pub local_id: LocalId,
    pub name: String,
    pub description: String,
    pub creator: AgentId,
    /// Home grid and name of a creator from another grid.
    pub creator_data: String,
    pub owner: AgentId,
    pub last_owner: AgentId,
    pub rezzer: AgentId,
    pub group: GroupId,
    /// Seconds since 1970.
    pub creation_date: i32,
    pub permissions: Permissions,
    pub flags: PrimFlags,
    /// A root's is in the region; a child's is in its root's frame, as on the wire.
    pub position: Vec3,
    /// A root's is in the region; a child's is in its root's frame, as on the wire.
    pub rotation: Quat,
    pub scale: Vec3,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub shape: PrimShape,
    /// Wire bytes.
    pub texture_entry: Vec<u8>,
    /// Wire bytes: a count, then flexible, light, sculpt, mesh and other blocks.
    pub extra_params: Vec<u8>,
    /// Wire bytes; empty for none.
    pub texture_animation: Vec<u8>,
    /// Wire bytes; empty for none.
    pub particles: Vec<u8>,
    pub media_url: String,
    pub material: u8,
    pub click_action: u8,
    pub physics_shape_type: PhysicsShapeType,
    pub inventory: Vec<TaskItem>,
    pub inventory_serial: u32,
    /// May hold a colour with no text.
    pub hover_text: Option<Box<HoverText>>,
    pub sound: Option<Box<PrimSound>>,
    pub sit_target: Option<Box<SitTarget>>,
    pub sale: Option<Box<Sale>>,
    pub physics: Option<Box<PrimPhysics>>,
    pub extras: Option<Box<PrimExtras>>,
}

impl Prim {
    pub const MATERIAL_WOOD: u8 = 3;
    pub const PLYWOOD: AssetId = AssetId::from_u128(0x89556747_24cb_43ed_920b_47caed15465f);

    /// A plywood box with a fresh id, made and owned by `owner`.
    pub fn new_box(local_id: LocalId, owner: AgentId, position: Vec3, scale: Vec3) -> Self {
        Self {
            id: PrimId::random(),
            local_id,
            creator: owner,
            owner,
            last_owner: owner,
            position,
            scale,
            ..Self::default()
        }
    }

    /// A texture entry with one texture on every face: white, untiled and unshifted.
    pub fn plain_texture_entry(texture: AssetId) -> Vec<u8> {
        let (one, zero) = (1f32.to_le_bytes(), [0; 16]);
        // Texture, inverted colour, two repeats, two offsets, rotation, bump, media, glow and
        // material. A zero between two ends the list of faces that differ, which is empty.
        let defaults: [&[u8]; 11] = [
            texture.0.as_bytes(),
            &zero[..4],
            &one,
            &one,
            &zero[..2],
            &zero[..2],
            &zero[..2],
            &zero[..1],
            &zero[..1],
            &zero[..1],
            &zero,
        ];
        defaults.join(&0)
    }
}

impl Default for Prim {
    /// A half-metre plywood box with no id and no owner.
    fn default() -> Self {
        Self {
            id: PrimId::NIL,
            local_id: LocalId::default(),
            name: "Object".into(),
            description: String::new(),
            creator: AgentId::NIL,
            creator_data: String::new(),
            owner: AgentId::NIL,
            last_owner: AgentId::NIL,
            rezzer: AgentId::NIL,
            group: GroupId::NIL,
            creation_date: 0,
            permissions: Permissions::default(),
            flags: PrimFlags::empty(),
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: Vec3::splat(0.5),
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            shape: PrimShape::BOX,
            texture_entry: Self::plain_texture_entry(Self::PLYWOOD),
            extra_params: vec![0],
            texture_animation: Vec::new(),
            particles: Vec::new(),
            media_url: String::new(),
            material: Self::MATERIAL_WOOD,
            click_action: 0,
            physics_shape_type: PhysicsShapeType::Prim,
            inventory: Vec::new(),
            inventory_serial: 0,
            hover_text: None,
            sound: None,
            sit_target: None,
            sale: None,
            physics: None,
            extras: None,
        }
    }
}

// With its strings and its texture entry, a million prims have to fit in a gigabyte.
const _: () = assert!(size_of::<Prim>() <= 512);
