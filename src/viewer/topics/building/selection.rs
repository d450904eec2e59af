//! Selecting prims, and what a viewer is told about those that it selects or points at.

use super::costs::physics_of;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::messages::*;
use crate::protocol::split;
use crate::scene::Scene;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Viewer};
use region_format::{AgentId, LocalId, Prim};

/// Keeps a reply within one datagram.
const MAX_REPLY_BYTES: usize = 1000;

pub fn register(handlers: &mut Handlers) {
    handlers.on(select);
    handlers.on(deselect);
    handlers.on(describe_family);
}

fn select(region: &mut Region, agent: AgentId, request: ObjectSelect) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    region.scene.select(agent, &prims);
    if let Some(interest) = region.viewers.get_mut(agent).and_then(Viewer::interest) {
        interest.note_selected(&prims);
    }
    describe(region, agent, &prims);
    describe_physics(region, agent, &prims);
    Ok(())
}

fn deselect(region: &mut Region, agent: AgentId, request: ObjectDeselect) -> Handled {
    let prims: Vec<_> = request.object_data.iter().map(|it| it.object_local_id).collect();
    region.scene.deselect(agent, &prims);
    Ok(())
}

fn found<'a>(scene: &'a Scene, prims: &'a [LocalId]) -> impl Iterator<Item = &'a Prim> {
    prims.iter().filter_map(|&id| scene.objects().prim(scene.objects().find_local(id)?))
}

pub fn describe(region: &mut Region, agent: AgentId, prims: &[LocalId]) {
    let blocks = found(&region.scene, prims).map(properties);
    for reply in split(blocks, MAX_REPLY_BYTES, |object_data| ObjectProperties { object_data }) {
        region.viewers.send(agent, &reply);
    }
}

pub fn describe_physics(region: &Region, agent: AgentId, prims: &[LocalId]) {
    let rows: Vec<_> = found(&region.scene, prims).map(physics_of).collect();
    if let (Ok(session), false) = (region.session(agent), rows.is_empty()) {
        let body = llsd_map! { "ObjectData" => Llsd::Array(rows) };
        session.events.push("ObjectPhysicsProperties", body);
    }
}

fn properties(prim: &Prim) -> object_properties::ObjectData {
    let (masks, sale) = (prim.permissions, prim.sale.as_deref().cloned().unwrap_or_default());
    let extras = prim.extras.as_deref();
    // Viewers know a group's object by its having no owner.
    let is_deeded = prim.owner.0 == prim.group.0;
    object_properties::ObjectData {
        object_id: prim.id,
        creator_id: prim.creator,
        owner_id: if is_deeded { AgentId::NIL } else { prim.owner },
        group_id: prim.group,
        creation_date: u64::try_from(prim.creation_date).unwrap_or(0) * 1_000_000,
        base_mask: masks.base.bits(),
        owner_mask: masks.owner.bits(),
        group_mask: masks.group.bits(),
        everyone_mask: masks.everyone.bits(),
        next_owner_mask: masks.next_owner.bits(),
        ownership_cost: sale.ownership_cost,
        sale_type: sale.kind,
        sale_price: sale.price,
        category: sale.category,
        inventory_serial: prim.inventory_serial as i16,
        last_owner_id: prim.last_owner,
        name: prim.name.clone(),
        description: prim.description.clone(),
        touch_name: extras.map(|extras| extras.touch_name.clone()).unwrap_or_default(),
        sit_name: extras.map(|extras| extras.sit_name.clone()).unwrap_or_default(),
        ..Default::default()
    }
}

/// A child is answered for by its root.
fn describe_family(
    region: &mut Region,
    agent: AgentId,
    RequestObjectPropertiesFamily { object_data: asked, .. }: RequestObjectPropertiesFamily,
) -> Handled {
    let objects = region.scene.objects();
    let Some(object) = objects.slot_of_id(asked.object_id).and_then(|slot| objects.get(slot))
    else {
        return Ok(());
    };
    let root = properties(object.root());
    let object_data = object_properties_family::ObjectData {
        request_flags: asked.request_flags,
        object_id: root.object_id,
        owner_id: root.owner_id,
        group_id: root.group_id,
        base_mask: root.base_mask,
        owner_mask: root.owner_mask,
        group_mask: root.group_mask,
        everyone_mask: root.everyone_mask,
        next_owner_mask: root.next_owner_mask,
        ownership_cost: root.ownership_cost,
        sale_type: root.sale_type,
        sale_price: root.sale_price,
        category: root.category,
        last_owner_id: root.last_owner_id,
        name: root.name,
        description: root.description,
    };
    region.viewers.send(agent, &ObjectPropertiesFamily { object_data });
    Ok(())
}
