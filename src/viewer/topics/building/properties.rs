//! The edit window's tabs: what a prim looks like, what it is called, and whose it is.

use super::selection::{describe, describe_physics};
use super::{attempt, shape_in};
use crate::protocol::messages::*;
use crate::protocol::object_update::with_extra_param;
use crate::protocol::texture_entry;
use crate::scene::building::{Behaviour, BuildError};
use crate::scene::{Right, Scene, Whose};
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{
    AgentId, LocalId, PermissionMask, PhysicsShapeType, Prim, PrimFlags, PrimPhysics,
};

/// Nine faces that differ in everything take under 600.
const MAX_TEXTURE_ENTRY_BYTES: usize = 1024;
/// Viewers have given this bit a new meaning.
const INCLUDE_IN_SEARCH: PrimFlags = PrimFlags::JOINT_WHEEL;

type Edited = Result<(), BuildError>;

pub fn register(handlers: &mut Handlers) {
    handlers.on(|region, agent, ObjectImage { object_data, .. }| {
        modify(region, agent, object_data, |it| it.object_local_id, set_image)
    });
    handlers.on(|region, agent, ObjectExtraParams { object_data, .. }| {
        modify(region, agent, object_data, |it| it.object_local_id, set_extra_param)
    });
    handlers.on(|region, agent, ObjectMaterial { object_data, .. }| {
        let edits = object_data.iter().map(|it| (it.object_local_id, it.material));
        set(region, agent, edits, |prim, material| prim.material = material)
    });
    handlers.on(|region, agent, ObjectClickAction { object_data, .. }| {
        let edits = object_data.iter().map(|it| (it.object_local_id, it.click_action));
        set(region, agent, edits, |prim, action| prim.click_action = action)
    });
    handlers.on(|region, agent, ObjectName { object_data, .. }| {
        let edits = object_data.into_iter().map(|it| (it.local_id, it.name));
        set(region, agent, edits, |prim, name| prim.name = one_line(&name))
    });
    handlers.on(|region, agent, ObjectDescription { object_data, .. }| {
        let edits = object_data.into_iter().map(|it| (it.local_id, it.description));
        set(region, agent, edits, |prim, text| prim.description = one_line(&text))
    });
    handlers.on(|region, agent, ObjectCategory { object_data, .. }| {
        let edits = object_data.iter().map(|it| (it.local_id, it.category));
        set(region, agent, edits, |prim, it| prim.sale.get_or_insert_default().category = it)
    });
    handlers.on(|region, agent, ObjectIncludeInSearch { object_data, .. }| {
        let edits = object_data.iter().map(|it| (it.object_local_id, it.include_in_search));
        set(region, agent, edits, |prim, on| prim.flags.set(INCLUDE_IN_SEARCH, on))
    });
    handlers.on(set_shapes);
    handlers.on(set_flags);
    handlers.on(set_sales);
    handlers.on(set_permissions);
    handlers.on(set_group);
    handlers.on(set_owner);
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Whatever comes of the edit, the window is told how things now stand.
fn attempt_and_describe(
    region: &mut Region,
    agent: AgentId,
    prims: &[LocalId],
    edit: impl FnOnce(&mut Scene) -> Edited,
) -> Handled {
    let handled = attempt(region, agent, prims, edit);
    describe(region, agent, prims);
    handled
}

/// For a property that may have any value.
fn set<T>(
    region: &mut Region,
    agent: AgentId,
    edits: impl Iterator<Item = (LocalId, T)>,
    apply: fn(&mut Prim, T),
) -> Handled {
    let edits: Vec<_> = edits.collect();
    let prims: Vec<_> = edits.iter().map(|(prim, _)| *prim).collect();
    attempt_and_describe(region, agent, &prims, |scene| {
        scene.edit_prims(agent, Right::Modify, edits, |_, object, link, value| {
            apply(&mut object.prims_mut()[link], value);
            Ok(())
        })
    })
}

fn modify<B>(
    region: &mut Region,
    agent: AgentId,
    blocks: Vec<B>,
    prim_of: fn(&B) -> LocalId,
    apply: fn(&mut Prim, B) -> Edited,
) -> Handled {
    let prims: Vec<_> = blocks.iter().map(prim_of).collect();
    attempt(region, agent, &prims, |scene| {
        let edits = prims.iter().copied().zip(blocks);
        scene.edit_prims(agent, Right::Modify, edits, |_, object, link, block| {
            apply(&mut object.prims_mut()[link], block)
        })
    })
}

fn set_image(prim: &mut Prim, asked: object_image::ObjectData) -> Edited {
    let entry = asked.texture_entry;
    if entry.len() > MAX_TEXTURE_ENTRY_BYTES || texture_entry::textures(&entry).is_none() {
        return Err(BuildError::Invalid("Those texture settings are damaged or too long."));
    }
    (prim.texture_entry, prim.media_url) = (entry, asked.media_url);
    Ok(())
}

fn set_extra_param(prim: &mut Prim, asked: object_extra_params::ObjectData) -> Edited {
    let data = asked.param_in_use.then_some(&asked.param_data[..]);
    let cause = "That feature is unknown or damaged, or the prim has no room for more.";
    prim.extra_params = with_extra_param(&prim.extra_params, asked.param_type, data)
        .ok_or(BuildError::Invalid(cause))?;
    Ok(())
}

fn set_shapes(region: &mut Region, agent: AgentId, request: ObjectShape) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    let edits = request.object_data.iter().map(|it| (it.object_local_id, shape_in!(it)));
    attempt(region, agent, &prims, |scene| scene.set_shapes(agent, edits))
}

fn set_flags(region: &mut Region, agent: AgentId, request: ObjectFlagUpdate) -> Handled {
    let (asked, prim) = (&request.agent_data, request.agent_data.object_local_id);
    let behaviour = Behaviour {
        physical: asked.use_physics,
        temporary: asked.is_temporary,
        phantom: asked.is_phantom,
    };
    let physics = request.extra_physics.first().and_then(|extra| {
        let types = [PhysicsShapeType::Prim, PhysicsShapeType::None, PhysicsShapeType::Convex];
        let values = PrimPhysics {
            density: extra.density,
            friction: extra.friction,
            restitution: extra.restitution,
            gravity_multiplier: extra.gravity_multiplier,
            ..PrimPhysics::default()
        };
        // Any other type means that the viewer does not know the values yet.
        Some((*types.get(usize::from(extra.physics_shape_type))?, values))
    });
    let handled =
        attempt(region, agent, &[prim], |it| it.set_behaviour(agent, prim, behaviour, physics));
    if !request.extra_physics.is_empty() {
        describe_physics(region, agent, &[prim]);
    }
    handled
}

fn set_sales(region: &mut Region, agent: AgentId, request: ObjectSaleInfo) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.local_id).collect();
    let edits = request.object_data.iter().map(|it| (it.local_id, (it.sale_type, it.sale_price)));
    attempt_and_describe(region, agent, &prims, |scene| scene.set_sales(agent, edits))
}

fn set_permissions(region: &mut Region, agent: AgentId, request: ObjectPermissions) -> Handled {
    let masks = [Whose::Base, Whose::Owner, Whose::Group, Whose::Everyone, Whose::NextOwner];
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    let edits = request.object_data.iter().flat_map(|it| {
        let named = (0..).zip(masks).filter(|(bit, _): &(u8, _)| it.field >> bit & 1 == 1);
        let bits = PermissionMask::from_bits_retain(it.mask);
        named.map(move |(_, whose)| (it.object_local_id, (whose, bits, it.set != 0)))
    });
    attempt_and_describe(region, agent, &prims, |scene| scene.set_permissions(agent, edits))
}

fn set_group(region: &mut Region, agent: AgentId, request: ObjectGroup) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    let group = request.agent_data.group_id;
    attempt_and_describe(region, agent, &prims, |scene| scene.set_group(agent, &prims, group))
}

fn set_owner(region: &mut Region, agent: AgentId, request: ObjectOwner) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    let (owner, group) = (request.header_data.owner_id, request.header_data.group_id);
    if owner.is_nil() && group.is_nil() {
        return Err(Refusal("An object must have an owner.".into()));
    }
    attempt_and_describe(region, agent, &prims, |scene| match owner.non_nil() {
        Some(owner) => scene.force_owner(agent, &prims, owner),
        None => scene.deed(agent, &prims, group),
    })
}
