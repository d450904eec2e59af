//! The `SceneObjectPart` element: one prim and its inventory.

use super::Notes;
use super::shape::Shape;
use super::value::record;
use crate::warnings::quoted;
use crate::{
    HoverText, LocalId, Object, Prim, PrimExtras, PrimPhysics, PrimSound, Sale, SitTarget, TaskItem,
};
use glam::{Quat, Vec3, Vec4};

/// The bound on a prim's size, its offset from its root, and its speeds. The largest prims in use
/// are this many metres long, and sums of such numbers stay finite.
const MAX_EXTENT: f32 = 65_536.0;
const MIN_SCALE: f32 = 1e-6;

/// A prim as the file has it, with every group unboxed.
#[derive(Default)]
pub struct Part {
    pub link_number: i32,
    parent: LocalId,
    prim: Prim,
    group_position: Vec3,
    offset_position: Vec3,
    scale: Option<Vec3>,
    shape: Shape,
    text: HoverText,
    sound: PrimSound,
    sit: SitTarget,
    sale: Sale,
    physics: PrimPhysics,
    extras: PrimExtras,
}

record!(Part, |part| {
    "AllowedDrop" => part.extras.allowed_drop,
    "CreatorID" => part.prim.creator,
    "CreatorData" => part.prim.creator_data => if_set,
    "InventorySerial" => part.prim.inventory_serial,
    "TaskInventory" => part.prim.inventory => if_set,
    "UUID" => part.prim.id,
    "LocalId" => part.prim.local_id.0,
    "Name" => part.prim.name,
    "Material" => part.prim.material,
    "PassTouches" => part.extras.pass_touches,
    "PassCollisions" => part.extras.pass_collisions,
    "ScriptAccessPin" => part.extras.script_access_pin,
    "GroupPosition" => part.group_position,
    "OffsetPosition" => part.offset_position,
    "RotationOffset" => part.prim.rotation,
    "Velocity" => part.prim.velocity,
    "AngularVelocity" => part.prim.angular_velocity,
    "Acceleration" => part.physics.acceleration,
    "Description" => part.prim.description,
    "Color" => part.text.color,
    "Text" => part.text.text,
    "SitName" => part.extras.sit_name,
    "TouchName" => part.extras.touch_name,
    "LinkNum" => part.link_number,
    "ClickAction" => part.prim.click_action,
    "Shape" => part.shape,
    "Scale" => part.scale,
    "SitTargetOrientation" => part.sit.rotation,
    "SitTargetPosition" => part.sit.position,
    "SitTargetPositionLL" => part.sit.position,
    "SitTargetOrientationLL" => part.sit.rotation,
    "StandTarget" => part.sit.stand_offset => if_set,
    "CreationDate" => part.prim.creation_date,
    "Category" => part.sale.category,
    "SalePrice" => part.sale.price,
    "ObjectSaleType" => part.sale.kind,
    "OwnershipCost" => part.sale.ownership_cost,
    "GroupID" => part.prim.group,
    "OwnerID" => part.prim.owner,
    "LastOwnerID" => part.prim.last_owner,
    "RezzerID" => part.prim.rezzer,
    "BaseMask" => part.prim.permissions.base,
    "OwnerMask" => part.prim.permissions.owner,
    "GroupMask" => part.prim.permissions.group,
    "EveryoneMask" => part.prim.permissions.everyone,
    "NextOwnerMask" => part.prim.permissions.next_owner,
    "Flags" => part.prim.flags,
    "CollisionSound" => part.sound.collision_asset,
    "CollisionSoundVolume" => part.sound.collision_volume,
    "MediaUrl" => part.prim.media_url => if_set,
    "AttachedPos" => part.extras.attached_position,
    "TextureAnimation" => part.prim.texture_animation,
    "ParticleSystem" => part.prim.particles,
    "PayPrice0" => part.sale.pay_prices[0],
    "PayPrice1" => part.sale.pay_prices[1],
    "PayPrice2" => part.sale.pay_prices[2],
    "PayPrice3" => part.sale.pay_prices[3],
    "PayPrice4" => part.sale.pay_prices[4],
    "Buoyancy" => part.physics.buoyancy,
    "Force" => part.physics.force,
    "Torque" => part.physics.torque,
    "VolumeDetectActive" => part.physics.volume_detect,
    "RotationAxisLocks" => part.physics.rotation_axis_locks => if_set,
    "PhysicsShapeType" => part.prim.physics_shape_type,
    "Density" => part.physics.density,
    "Friction" => part.physics.friction,
    "Bounce" => part.physics.restitution,
    "GravityModifier" => part.physics.gravity_multiplier,
    "CameraEyeOffset" => part.sit.camera_eye_offset,
    "CameraAtOffset" => part.sit.camera_at_offset,
    "SoundID" => part.sound.asset,
    "SoundGain" => part.sound.gain,
    "SoundFlags" => part.sound.flags,
    "SoundRadius" => part.sound.radius,
    "SoundQueueing" => part.sound.queueing,
    "SOPAnims" => part.extras.animations => if_set,
    "SitActRange" => part.sit.active_range => if_set,
}
derived "FolderID" | "RegionHandle" | "ParentID",
unknown |element| part.extras.unknown.push(element.keep()),
rest |out| {
    out.field("FolderID", &part.prim.id);
    out.plain("ParentID", part.parent.0);
    out.kept(&part.extras.unknown);
});

record!(TaskItem, |item| {
    "AssetID" => item.asset,
    "BasePermissions" => item.permissions.base,
    "CreationDate" => item.creation_date,
    "CreatorID" => item.creator,
    "CreatorData" => item.creator_data => if_set,
    "Description" => item.description,
    "EveryonePermissions" => item.permissions.everyone,
    "Flags" => item.flags,
    "GroupID" => item.group,
    "GroupPermissions" => item.permissions.group,
    "InvType" => item.inventory_type.0,
    "ItemID" => item.id,
    "OldItemID" => item.old_id,
    "LastOwnerID" => item.last_owner,
    "Name" => item.name,
    "NextPermissions" => item.permissions.next_owner,
    "OwnerID" => item.owner,
    "CurrentPermissions" => item.permissions.owner,
    "PermsGranter" => item.granter,
    "PermsMask" => item.granted,
    "Type" => item.asset_type.0,
    "OwnerChanged" => item.owner_changed,
}
derived "ParentID" | "ParentPartID",
unknown |element| item.unknown.push(element.keep()),
rest |out| {
    let prim = out.prim;
    out.field("ParentID", &prim);
    out.field("ParentPartID", &prim);
    out.kept(&item.unknown);
});

impl Part {
    /// `prim` is at `index` in `object`.
    pub fn of(object: &Object, index: usize, prim: &Prim) -> Self {
        let (is_root, linked) = (index == 0, object.prims().len() > 1);
        let mut prim = prim.clone();
        let mut extras = or_default(prim.extras.take());
        Self {
            link_number: index as i32 + i32::from(linked),
            parent: if is_root { LocalId(0) } else { object.root().local_id },
            group_position: object.position(),
            offset_position: if is_root { Vec3::ZERO } else { prim.position },
            scale: Some(prim.scale),
            shape: Shape::take_from(&mut prim, &mut extras),
            text: or_default(prim.hover_text.take()),
            sound: or_default(prim.sound.take()),
            sit: or_default(prim.sit_target.take()),
            sale: or_default(prim.sale.take()),
            physics: or_default(prim.physics.take()),
            extras,
            prim,
        }
    }

    pub fn into_root(mut self, notes: &mut Notes<'_>) -> Prim {
        self.prim.position = self.group_position;
        self.into_prim(notes)
    }

    pub fn into_child(mut self, notes: &mut Notes<'_>) -> Prim {
        self.prim.position = self.bounded(self.offset_position, -MAX_EXTENT, "offset", notes);
        self.into_prim(notes)
    }

    fn into_prim(mut self, notes: &mut Notes<'_>) -> Prim {
        let scale = self.scale.or(self.shape.scale).unwrap_or(self.prim.scale);
        let mut prim = Prim {
            scale: self.bounded(scale, MIN_SCALE, "scale", notes),
            velocity: self.bounded(self.prim.velocity, -MAX_EXTENT, "velocity", notes),
            angular_velocity: self.bounded(self.prim.angular_velocity, -MAX_EXTENT, "spin", notes),
            ..self.prim
        };
        if !prim.rotation.is_normalized() {
            prim.rotation = Quat::from_vec4(Vec4::from(prim.rotation).normalize_or(Vec4::W));
        }
        self.shape.move_into(&mut prim, &mut self.extras, notes);
        Prim {
            hover_text: unless_default(self.text),
            sound: unless_default(self.sound),
            sit_target: unless_default(self.sit),
            sale: unless_default(self.sale),
            physics: unless_default(self.physics),
            extras: unless_default(self.extras),
            ..prim
        }
    }

    fn bounded(&self, value: Vec3, min: f32, what: &str, notes: &mut Notes<'_>) -> Vec3 {
        let bounded = value.clamp(Vec3::splat(min), Vec3::splat(MAX_EXTENT));
        if bounded != value {
            let name = quoted(&self.prim.name);
            notes.add(format_args!("the {what} of {name} was {value}, and is now {bounded}"));
        }
        bounded
    }
}

fn or_default<T: Default>(group: Option<Box<T>>) -> T {
    group.map(|group| *group).unwrap_or_default()
}

fn unless_default<T: Default + PartialEq>(group: T) -> Option<Box<T>> {
    (group != T::default()).then(|| Box::new(group))
}
