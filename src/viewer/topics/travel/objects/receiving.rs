//! Takes in the objects that other regions send, and keeps vehicles still for their riders.

use super::sending;
use crate::physics::BodyState;
use crate::scene::ObjectSlot;
use crate::scene::building::HEIGHTS;
use crate::services::{AccessQuery, Refusal, Reply, Shipment};
use crate::viewer::topics::estate;
use crate::viewer::{Handled, Region};
use glam::Vec3;
use region_format::{AgentId, LocalId, Object, Ticket};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The protocol names no riders. They are those for whom access was asked this lately, and this
/// near to where the object arrives.
const ANNOUNCED_FOR: Duration = Duration::from_secs(5);
const ANNOUNCED_WITHIN: f32 = 2.0;
/// Past it a vehicle may set off before its riders have come.
const MAX_ANNOUNCED: usize = 1024;
const RIDER_PATIENCE: Duration = Duration::from_secs(3);
/// The far edges belong to the neighbours.
const EDGE_MARGIN: f32 = 0.01;

pub struct Announced {
    agent: AgentId,
    position: Vec3,
    until: Instant,
}

/// A vehicle that waits for its riders.
pub struct Parked {
    root: LocalId,
    motion: BodyState,
    riders: Vec<AgentId>,
    until: Instant,
}

/// For a query that has been granted.
pub fn note_query(
    region: &mut Region,
    &AccessQuery { agent, position, by_teleport, .. }: &AccessQuery,
) {
    let announced = &mut region.travel.shipping.announced;
    announced.retain(|earlier| earlier.agent != agent);
    if !by_teleport && announced.len() < MAX_ANNOUNCED {
        announced.push(Announced { agent, position, until: region.now + ANNOUNCED_FOR });
    }
}

pub fn receive(region: &mut Region, Shipment { object, ticket }: Shipment, reply: Reply) {
    sending::launch(region);
    let ticket = ticket.map(Ticket::from);
    let earlier = ticket.and_then(|ticket| region.scene.receipt(ticket));
    let verdict = match earlier {
        Some(answer) => answer.map_err(Refusal),
        None => take_in(region, object, ticket),
    };
    // With no room to wait, the dropped reply makes the sender ask again.
    if verdict.is_err() {
        reply.conclude(verdict);
    } else if region.check_room_to_wait().is_ok() {
        region.when_durable(|_| reply.conclude(Ok(())));
    }
}

fn take_in(region: &mut Region, object: Arc<Object>, ticket: Option<Ticket>) -> Handled {
    retire_old_self(region, &object);
    // With no ticket, a repeat can be told from a return only while the object is still here.
    let (scene, stand_in) = (&region.scene, Ticket(object.id().0));
    let is_here = scene.objects().slot_of_id(object.id()).is_some();
    if ticket.is_none() && is_here && scene.receipt(stand_in) == Some(Ok(())) {
        return Ok(());
    }
    let verdict = admit(region, Arc::unwrap_or_clone(object));
    if let Some(ticket) = ticket.or(verdict.is_ok().then_some(stand_in)) {
        region.scene.add_receipt(ticket, verdict.clone().err().map(|Refusal(reason)| reason));
    }
    verdict
}

/// A prim that comes back is proof that it got there, whatever has become of the answer.
fn retire_old_self(region: &mut Region, object: &Object) {
    for prim in object.prims() {
        let Some(ticket) = region.scene.ticket_of(prim.id) else { continue };
        let outgoing = region.travel.shipping.outgoing.get(&ticket);
        if outgoing.is_some_and(|it| it.voyage.may_have_arrived()) {
            sending::complete(region, ticket);
        }
    }
}

fn admit(region: &mut Region, mut object: Object) -> Handled {
    estate::adopt(region);
    region.check_is_open().map_err(|_| Refusal("It is not open just now.".into()))?;
    region.check_room_to_wait()?;
    let (far, root) = (region.scene.size().metres() as f32 - EDGE_MARGIN, object.root_mut());
    if root.position.is_finite() {
        let (low, high) = (Vec3::Z * *HEIGHTS.start(), Vec3::new(far, far, *HEIGHTS.end()));
        root.position = root.position.clamp(low, high);
    }
    region.scene.may_enter(&object).map_err(|cause| Refusal(cause.to_string()))?;

    let (motion, shipping) = (BodyState::of(object.root()), &mut region.travel.shipping);
    let slot = region.scene.receive_object(object);
    region.scene.unpack_motors(slot);
    let is_near = |it: &mut Announced| it.position.distance(motion.position) < ANNOUNCED_WITHIN;
    let riders: Vec<_> = shipping.announced.extract_if(.., is_near).map(|it| it.agent).collect();
    let root = region.scene.objects().get(slot).map(|object| object.root().local_id);
    if let Some(root) = root.filter(|_| !riders.is_empty()) {
        region.scene.hold_object(slot, true);
        shipping.parked.push(Parked { root, motion, riders, until: region.now + RIDER_PATIENCE });
    }
    Ok(())
}

pub fn on_frame(Region { travel, scene, scripts, now, .. }: &mut Region) {
    let has_come = |agent: AgentId| scene.presences.avatar(agent).is_some();
    travel.shipping.announced.retain(|it| *now < it.until && !has_come(it.agent));
    let is_due = |it: &mut Parked| *now >= it.until || it.riders.iter().copied().all(has_come);
    for parked in travel.shipping.parked.extract_if(.., is_due).collect::<Vec<_>>() {
        if let Some(slot) = scene.objects().slot_of(parked.root) {
            if parked.riders.iter().all(|&agent| scene.presences.avatar(agent).is_none()) {
                scene.cut_motors(slot);
            }
            scene.set_going(slot, parked.motion);
            scripts.recheck_parked();
        }
    }
}

/// Its scripts wait too, or they would find their seats empty.
pub fn awaits_riders(region: &Region, slot: ObjectSlot) -> bool {
    let is_it = |it: &Parked| region.scene.objects().slot_of(it.root) == Some(slot);
    region.travel.shipping.parked.iter().any(is_it)
}
