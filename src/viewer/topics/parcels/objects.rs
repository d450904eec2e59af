//! Whose objects are on a parcel, and returning them.

use super::{Effort, spend};
use crate::protocol::MAX_BLOCKS;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::messages::*;
use crate::scene::land::{Holder, LandError};
use crate::scene::{GroupPowers, ObjectSlot, Scene, Taking};
use crate::viewer::dispatch::Handlers;
use crate::viewer::topics::returns;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, Object, Parcel, Shelf};
use std::collections::HashSet;
use std::sync::Arc;

const OWNERS: u32 = 1 << 1;
const GROUPS: u32 = 1 << 2;
const OTHERS: u32 = 1 << 3;
const LISTED: u32 = 1 << 4;
/// Objects that are highlighted at once.
const MAX_HIGHLIGHTED: usize = 16_384;

pub fn register(handlers: &mut Handlers) {
    handlers.on(list_owners);
    handlers.on(highlight);
    handlers.on(send_back);
}

fn inspected(scene: &Scene, agent: AgentId, local_id: i32) -> Result<&Parcel, LandError> {
    let powers = GroupPowers::LAND_RETURN_GROUP_OWNED
        | GroupPowers::LAND_RETURN_GROUP_SET
        | GroupPowers::LAND_RETURN_NON_GROUP;
    scene.parcel_under(agent, local_id, powers, "list the objects on this parcel")
}

fn list_owners(region: &mut Region, agent: AgentId, request: ParcelObjectOwnersRequest) -> Handled {
    spend(region, agent, Effort::Lookup)?;
    let scene = &region.scene;
    let parcel = inspected(scene, agent, request.parcel_data.local_id)?;
    let owners = scene.prims_by_owner(parcel);
    let row = |(owner, count): (AgentId, u32)| {
        llsd_map! {
            "OwnerID" => owner, "Count" => count as i32,
            "IsGroupOwned" => parcel.group.non_nil().is_some_and(|group| group.0 == owner.0),
            "OnlineStatus" => scene.presences.avatar(owner).is_some(),
        }
    };
    let reply = llsd_map! { "Data" => owners.into_iter().map(row).collect::<Llsd>() };
    region.session(agent)?.events.push("ParcelObjectOwnersReply", reply);
    Ok(())
}

/// The objects on a parcel whose holders are of these kinds, or whose owners are listed.
fn chosen<'a>(
    scene: &'a Scene,
    parcel: &'a Parcel,
    kinds: u32,
    listed: HashSet<AgentId>,
) -> impl Iterator<Item = (ObjectSlot, &'a Arc<Object>)> {
    scene.objects().table().iter().filter(move |(_, object)| {
        let root = object.root();
        let holders = match Holder::on(parcel, root.owner, root.group) {
            Holder::Owner => OWNERS,
            Holder::Group => GROUPS,
            Holder::Other => OTHERS,
        };
        scene.land().at(root.position).local_id == parcel.local_id
            && (kinds & holders != 0 || kinds & LISTED != 0 && listed.contains(&root.owner))
    })
}

fn send_back(region: &mut Region, agent: AgentId, request: ParcelReturnObjects) -> Handled {
    spend(region, agent, Effort::Heavy)?;
    let scene = &region.scene;
    let parcel = inspected(scene, agent, request.parcel_data.local_id)?;
    let listed = request.owner_ids.iter().map(|it| it.owner_id).collect();
    let objects = chosen(scene, parcel, request.parcel_data.return_type, listed);
    let objects = objects.filter(|(_, object)| scene.may_take(agent, object, Taking::Return));
    let slots = objects.map(|(slot, _)| slot).collect();
    returns::send_back(region, agent, slots, &Shelf::LostAndFound)
}

fn highlight(region: &mut Region, agent: AgentId, request: ParcelSelectObjects) -> Handled {
    spend(region, agent, Effort::Heavy)?;
    let (scene, kinds) = (&region.scene, request.parcel_data.return_type);
    let parcel = inspected(scene, agent, request.parcel_data.local_id)?;
    let listed = request.return_ids.iter().map(|it| AgentId(it.return_id)).collect();
    let objects = chosen(scene, parcel, kinds, listed);
    let ids = objects.map(|(_, it)| force_object_select::Data { local_id: it.root().local_id });
    let ids: Vec<_> = ids.take(MAX_HIGHLIGHTED).collect();
    for (index, part) in ids.chunks(MAX_BLOCKS).enumerate() {
        let header = force_object_select::Header { reset_list: index == 0 };
        region.viewers.send(agent, &ForceObjectSelect { header, data: part.to_vec() });
    }
    Ok(())
}
