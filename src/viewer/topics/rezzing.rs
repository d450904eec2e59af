//! Rezzing objects from an inventory, or from inside a prim.

use super::contents;
use super::handover::{Claim, item_from_prim, unpack};
use crate::protocol::messages::{RezObject, RezRestoreToWorld};
use crate::scene::building::Ray;
use crate::scene::{ObjectSlot, Scene};
use crate::services::{Refusal, Services};
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region, Viewer};
use glam::Vec3;
use region_format::{AgentId, Goods, GroupId, ItemId, Object, PermissionMask, PrimId, xml};
use std::sync::Arc;

#[derive(Clone, Copy)]
struct Order {
    agent: AgentId,
    item: ItemId,
    group: GroupId,
    /// With none, the object goes where it was taken from.
    ray: Option<Ray>,
    selected: bool,
}

pub fn register(handlers: &mut Handlers) {
    handlers.on(|region, agent, request: RezObject| {
        let (asked, item) = (request.rez_data, request.inventory_data.item_id);
        let ray = Some(Ray {
            start: asked.ray_start,
            end: asked.ray_end,
            target: asked.ray_target_id,
            bypass: asked.bypass_raycast != 0,
            end_is_intersection: asked.ray_end_is_intersection,
        });
        let order = Order {
            agent,
            item,
            group: request.agent_data.group_id,
            ray,
            selected: asked.rez_selected,
        };
        match asked.from_task_id.non_nil() {
            Some(prim) => order.take_from_prim(region, prim),
            None => order.take_from_inventory(region),
        }
    });
    handlers.on(|region, agent, request: RezRestoreToWorld| {
        let item = request.inventory_data.item_id;
        Order { agent, item, group: GroupId::NIL, ray: None, selected: false }
            .take_from_inventory(region)
    });
}

impl Order {
    fn take_from_inventory(self, region: &mut Region) -> Handled {
        region.allow_copy(self.agent)?;
        let claims = region.simulator.claims.clone();
        let read = move |services: &Services| {
            let (item, claim) = claims.read(services, self.agent, self.item)?;
            Ok((unpack(services, &item, self.agent)?, claim))
        };
        region.with_services(self.agent, read, move |region, (objects, claim)| {
            let objects = self.place(&region.scene, objects)?;
            self.bring(region, objects, claim)
        })
    }

    /// The item and the object are both the region's, so one frame changes both.
    fn take_from_prim(self, region: &mut Region, prim: PrimId) -> Handled {
        let find = move |scene: &Scene| {
            let (inside, rights) = contents::find(scene, self.agent, prim, self.item)?;
            contents::require(rights.may_take, "take", &inside).map(|()| inside)
        };
        region.allow_copy(self.agent)?;
        let item = item_from_prim(&find(&region.scene)?, self.agent);
        let read = move |services: &Services| unpack(services, &item, self.agent);
        region.with_services(self.agent, read, move |region, objects| {
            let (inside, objects) = (find(&region.scene)?, self.place(&region.scene, objects)?);
            if !inside.permissions.owner.contains(PermissionMask::COPY) {
                contents::check_stored(&region.scene, prim)?;
                region.scene.remove_contents(prim, &[self.item])?;
            }
            self.bring(region, objects, None)?;
            contents::show(region, self.agent, prim)
        })
    }

    fn place(self, scene: &Scene, mut objects: Vec<Object>) -> Result<Vec<Object>, Refusal> {
        let (low, high) = xml::bounds(&objects.iter().collect::<Vec<_>>());
        let rest = |ray: Ray, size| {
            scene.place_by_ray(
                ray.start,
                ray.end,
                ray.target,
                ray.bypass,
                ray.end_is_intersection,
                size,
            )
        };
        let shift = match (self.ray, &objects[..]) {
            // Plants are drawn upwards from their position.
            (Some(ray), [plant]) if plant.root().shape.is_foliage() => {
                rest(ray, Vec3::ZERO) - plant.position()
            }
            (Some(ray), _) => rest(ray, high - low) - low.midpoint(high),
            (None, [_]) => Vec3::ZERO,
            (None, _) => {
                return Err(Refusal(
                    "An item of several objects does not keep their last positions.".into(),
                ));
            }
        };
        let prims = objects.iter().map(|object| object.prims().len()).sum();
        scene.check_room_for_contents(&objects)?;
        let group = scene.group_for_new_object(self.agent, self.group);
        for object in &mut objects {
            object.root_mut().position += shift;
            scene.may_rez(self.agent, object.position(), prims)?;
            object.prims_mut().iter_mut().for_each(|prim| prim.group = group);
        }
        Ok(objects)
    }

    fn bring(self, region: &mut Region, objects: Vec<Object>, claim: Option<Claim>) -> Handled {
        let Some(claim) = claim else {
            let slots = objects.into_iter().map(|it| region.scene.receive_object(it)).collect();
            self.select(region, slots);
            return Ok(());
        };
        let goods = Goods::Objects(objects.into_iter().map(Arc::new).collect());
        region.hand_in(self.agent, claim, goods, move |region, outcome| {
            let outcome = outcome.map(|arrived| self.select(region, arrived.objects));
            region.report(self.agent, outcome);
        })
    }

    fn select(self, region: &mut Region, slots: Vec<ObjectSlot>) {
        let interest = region.viewers.get_mut(self.agent).and_then(Viewer::interest);
        if let Some(interest) = interest.filter(|_| self.selected) {
            for object in slots.into_iter().filter_map(|slot| region.scene.objects().get(slot)) {
                interest.select_when_sent(object.root().local_id);
            }
        }
    }
}
