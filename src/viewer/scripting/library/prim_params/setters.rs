//! What each rule does to a prim.

use super::super::faces::{level, paint};
use super::super::identity::{MAX_DESCRIPTION_BYTES, MAX_NAME_BYTES};
use super::super::placement::Draft;
use super::super::seats::set_target;
use super::super::{forces, looks, pbr_faces, shapes};
use super::*;
use crate::protocol::texture_entry::Property;
use glam::{Quat, Vec3};
use region_format::{AssetId, PhysicsShapeType, PrimFlags};

pub type Setter = fn(&mut Draft, Arguments);

/// The types of a rule's values, and what it does with them. An `a` is given as an asset's key.
pub fn setter(rule: i32) -> Option<(&'static str, Setter)> {
    Some(match rule {
        MATERIAL => ("i", |draft, it| {
            if let material @ 0..=7 = it.integer(0) {
                draft.prim().material = material as u8;
            }
        }),
        PHYSICS => ("i", |draft, it| draft.switch(PrimFlags::PHYSICS, it.integer(0) == 1)),
        TEMP_ON_REZ => {
            ("i", |draft, it| draft.switch(PrimFlags::TEMPORARY_ON_REZ, it.integer(0) == 1))
        }
        PHANTOM => ("i", |draft, it| draft.switch(PrimFlags::PHANTOM, it.integer(0) == 1)),
        POSITION | POS_LOCAL => ("v", |draft, it| draft.place(it.vector(0))),
        SIZE => ("v", |draft, it| draft.resize(it.vector(0))),
        ROTATION => ("r", |draft, it| draft.turn(it.rotation(0))),
        ROT_LOCAL => ("r", |draft, it| draft.turn_locally(it.rotation(0))),
        OMEGA => ("vff", |draft, it| draft.spin(it.vector(0), it.float(1), it.float(2))),
        TYPE => ("i", |draft, it| shapes::set_type(draft.prim(), it.integer(0), it.after(1))),
        FLEXIBLE => ("iiffffv", |draft, it| shapes::set_flexible(draft, it)),
        SLICE => ("v", |draft, it| shapes::set_slice(draft.prim(), it.vector(0))),
        PROJECTOR => ("afff", |draft, it| looks::set_projector(draft.prim(), it)),
        REFLECTION_PROBE => ("iffi", |draft, it| looks::set_probe(draft.prim(), it)),
        SIT_TARGET => ("ivr", |draft, it| match (it.integer(0), it.vector(1), it.rotation(2)) {
            (0, ..) => set_target(draft.prim(), Vec3::ZERO, Quat::IDENTITY),
            // That would stand for no target.
            (1, position, rotation) if position == Vec3::ZERO && rotation == Quat::IDENTITY => {
                set_target(draft.prim(), Vec3::Z * 1e-5, Quat::IDENTITY)
            }
            (1, position, rotation) => set_target(draft.prim(), position, rotation),
            _ => {}
        }),
        PHYSICS_MATERIAL => ("iffff", |draft, it| {
            // `llSetPhysicsMaterial` takes the four numbers in the opposite order.
            let values = [0, 4, 3, 2, 1].map(|index| it.values[index].clone());
            forces::set_material(draft.prim(), it.with(&values));
        }),
        POINT_LIGHT => ("ivfff", |draft, it| looks::set_light(draft.prim(), it)),
        TEXT => ("svf", |draft, it| looks::set_text(draft.prim(), it)),
        NAME => ("s", |draft, it| draft.prim().name = it.short_text(0, MAX_NAME_BYTES).into()),
        DESC => ("s", |draft, it| {
            draft.prim().description = it.short_text(0, MAX_DESCRIPTION_BYTES).into()
        }),
        PHYSICS_SHAPE_TYPE => ("i", |draft, it| {
            draft.prim().physics_shape_type = match it.integer(0) {
                0 => PhysicsShapeType::Prim,
                1 if draft.link > 0 => PhysicsShapeType::None,
                2 => PhysicsShapeType::Convex,
                _ => return,
            };
        }),
        _ => return face_setter(rule),
    })
}

fn face_setter(rule: i32) -> Option<(&'static str, Setter)> {
    Some(match rule {
        TEXTURE => ("iavvf", |draft, it| {
            let texture = it.key::<AssetId>(1).non_nil();
            paint(draft.prim(), it.integer(0), |brush| {
                brush.texture(texture);
                brush.repeats(it.vector(2).x, it.vector(2).y);
                brush.offset(it.vector(3).x, it.vector(3).y);
                brush.rotation(it.float(4));
            });
        }),
        COLOR => ("ivf", |draft, it| {
            paint(draft.prim(), it.integer(0), |brush| {
                brush.colour(it.vector(1));
                brush.alpha(it.float(2));
            });
        }),
        BUMP_SHINY => ("iii", |draft, it| {
            paint(draft.prim(), it.integer(0), |brush| {
                let shine = Some(it.integer(1)).filter(|shine| (0..=3).contains(shine));
                brush.bits(Property::Surface, SHINE_BITS, shine.unwrap_or(0) << 6);
                brush.bits(Property::Surface, BUMP_BITS, it.integer(2));
            });
        }),
        FULLBRIGHT => ("ii", |draft, it| {
            let bits = -i32::from(it.integer(1) != 0);
            paint(draft.prim(), it.integer(0), |brush| {
                brush.bits(Property::Surface, FULLBRIGHT_BIT, bits)
            });
        }),
        TEXGEN => ("ii", |draft, it| {
            let bits = i32::from(it.integer(1) == 1) << 1;
            paint(draft.prim(), it.integer(0), |brush| {
                brush.bits(Property::Mapping, TEXGEN_BITS, bits)
            });
        }),
        GLOW => ("if", |draft, it| {
            let bits = level(it.float(1)).into();
            paint(draft.prim(), it.integer(0), |brush| brush.bits(Property::Glow, u8::MAX, bits));
        }),
        RENDER_MATERIAL => {
            ("ia", |draft, it| pbr_faces::put(draft.prim(), it.integer(0), it.key(1)))
        }
        _ => return None,
    })
}
