//! Making, copying, linking and unlinking objects.

use super::selection::describe;
use super::shape_in;
use crate::protocol::messages::*;
use crate::scene::building::Ray;
use crate::services::Refusal;
use crate::viewer::allowance::Rate;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Viewer};
use glam::Vec3;
use region_format::{AgentId, LocalId, Permissions, Prim, PrimFlags, PrimShape};
use std::collections::BTreeSet;
use std::time::Duration;

/// A request costs one, and one more for each `PRIMS_PER_UNIT` that it makes.
const CREATION: Rate = Rate { burst: 200, each: Duration::from_millis(100) };
const PRIMS_PER_UNIT: usize = 64;

pub fn register(handlers: &mut Handlers) {
    handlers.on(add);
    handlers.on(duplicate);
    handlers.on(duplicate_on_ray);
    handlers.on(link);
    handlers.on(unlink);
}

/// Pays for a request that copies the objects which hold these prims.
fn spend(region: &mut Region, agent: AgentId, originals: &[LocalId]) -> Handled {
    let objects = region.scene.objects();
    let slots: BTreeSet<_> = originals.iter().filter_map(|&id| objects.slot_of(id)).collect();
    let prims: usize = slots.iter().filter_map(|&it| Some(objects.get(it)?.prims().len())).sum();
    let now = region.now;
    let paid = region.viewers.get_mut(agent).is_some_and(|viewer| {
        (0..=prims / PRIMS_PER_UNIT).all(|_| viewer.build_allowance.take(now, CREATION))
    });
    let refusal = || Refusal("You are making prims too quickly, or too many at once.".into());
    paid.then_some(()).ok_or_else(refusal)
}

fn show_selected(region: &mut Region, agent: AgentId, roots: &[LocalId], flags: u32) {
    if flags & PrimFlags::CREATE_SELECTED.bits() != 0
        && let Some(interest) = region.viewers.get_mut(agent).and_then(Viewer::interest)
    {
        roots.iter().for_each(|&root| interest.select_when_sent(root));
    }
}

fn add(region: &mut Region, agent: AgentId, request: ObjectAdd) -> Handled {
    spend(region, agent, &[])?;
    let Some(viewer) = region.viewers.get(agent) else { return Ok(()) };
    let (asked, preferences) = (request.object_data, &viewer.preferences);
    let shape = PrimShape { pcode: asked.p_code, state: asked.state, ..shape_in!(asked) };
    let position = region.scene.place_by_ray(
        asked.ray_start,
        asked.ray_end,
        asked.ray_target_id,
        asked.bypass_raycast != 0,
        asked.ray_end_is_intersection != 0,
        // Plants are drawn upwards from their position.
        if shape.is_foliage() { Vec3::ZERO } else { asked.scale },
    );
    let wanted = Prim {
        shape,
        position,
        rotation: asked.rotation,
        scale: asked.scale,
        material: asked.material,
        flags: PrimFlags::from_bits_retain(asked.add_flags),
        group: request.agent_data.group_id,
        permissions: Permissions {
            group: preferences.group_may,
            everyone: preferences.everyone_may,
            next_owner: preferences.next_owner_may,
            ..Permissions::default()
        },
        ..Prim::default()
    };
    let root = region.scene.add_prim(agent, &wanted)?;
    show_selected(region, agent, &[root], PrimFlags::CREATE_SELECTED.bits());
    Ok(())
}

fn duplicate(region: &mut Region, agent: AgentId, request: ObjectDuplicate) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    spend(region, agent, &prims)?;
    let (group, shared) = (request.agent_data.group_id, request.shared_data);
    let roots = region.scene.duplicate(agent, &prims, group, shared.offset)?;
    show_selected(region, agent, &roots, shared.duplicate_flags);
    Ok(())
}

fn duplicate_on_ray(region: &mut Region, agent: AgentId, request: ObjectDuplicateOnRay) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    spend(region, agent, &prims)?;
    let asked = request.agent_data;
    let ray = Ray {
        start: asked.ray_start,
        end: asked.ray_end,
        target: asked.ray_target_id,
        bypass: asked.bypass_raycast,
        end_is_intersection: asked.ray_end_is_intersection,
    };
    let alignment = (asked.copy_centers, asked.copy_rotates);
    let roots = region.scene.duplicate_on_ray(agent, &prims, asked.group_id, ray, alignment)?;
    show_selected(region, agent, &roots, asked.duplicate_flags);
    Ok(())
}

fn link(region: &mut Region, agent: AgentId, request: ObjectLink) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    region.scene.link(agent, &prims)?;
    describe(region, agent, &prims);
    Ok(())
}

fn unlink(region: &mut Region, agent: AgentId, request: ObjectDelink) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    region.scene.unlink(agent, &prims)?;
    describe(region, agent, &prims);
    Ok(())
}
