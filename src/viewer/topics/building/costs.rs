//! The land impact and the physics values that the edit window shows.

use crate::protocol::llsd::{Llsd, llsd_map};
use crate::services::Refusal;
use crate::viewer::caps::{Answer, Call, Capability, bad_request, llsd_response};
use region_format::{Object, Prim, PrimId};

/// Viewers ask about a few hundred at a time.
const MAX_ASKED: usize = 2048;

pub const CAPABILITIES: [Capability; 2] = [
    Capability::new("GetObjectCost", |call| answer(call, |object, _| cost_of(object))),
    Capability::new("GetObjectPhysicsData", |call| answer(call, |_, prim| physics_of(prim))),
];

/// A map from each id that is here to its row.
fn answer(call: &Call, row: fn(&Object, &Prim) -> Llsd) -> Answer {
    let asked = call.llsd()?;
    let ids: Vec<_> =
        asked["object_ids"].as_array().iter().map(|it| PrimId(it.as_uuid())).collect();
    if ids.len() > MAX_ASKED {
        return Err(bad_request(format!("At most {MAX_ASKED} prims can be asked about at once.")));
    }
    let found = call.session.region.mailbox.ask(move |region| {
        let objects = region.scene.objects();
        let places = ids.into_iter().filter_map(|id| objects.find(id));
        places.filter_map(|it| Some((objects.get(it.object)?.clone(), it.link))).collect::<Vec<_>>()
    });
    let rows = found.map_err(Refusal::from)?.into_iter().map(|(object, link)| {
        let prim = &object.prims()[link];
        (prim.id.to_string(), row(&object, prim))
    });
    Ok(llsd_response(&Llsd::Map(rows.collect())))
}

/// Every prim counts as one, as it does on its parcel.
fn cost_of(object: &Object) -> Llsd {
    let prims = object.prims().len() as f32;
    llsd_map! {
        "resource_cost" => 1.0, "linked_set_resource_cost" => prims,
        "physics_cost" => 1.0, "linked_set_physics_cost" => prims,
        "resource_limiting_type" => "legacy",
    }
}

pub fn physics_of(prim: &Prim) -> Llsd {
    let values = prim.physics.as_deref().cloned().unwrap_or_default();
    llsd_map! {
        "LocalID" => prim.local_id.0 as i32, "PhysicsShapeType" => prim.physics_shape_type as u8,
        "Density" => values.density, "Friction" => values.friction,
        "Restitution" => values.restitution, "GravityMultiplier" => values.gravity_multiplier,
    }
}
