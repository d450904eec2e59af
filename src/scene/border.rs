//! Objects that leave for another region. Until it is known whether that has one, it stays here,
//! still and out of everybody's reach.

use super::allowance::{Allowance, Rate};
use super::motion::Conduct;
use super::{ObjectSlot, Scene};
use crate::physics::{BodyState, Event};
use glam::Vec3;
use region_format::{AgentId, Crossing, LocalId, Object, PrimId, RegionId, Ticket};
use rustc_hash::FxHashMap;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

/// Objects that may be leaving at once. Past it the edges are closed.
const MAX_LEAVING: usize = 2048;
/// A body or a drag that was turned back keeps pushing, and is not heeded for this long.
const REST_SECONDS: i32 = 10;
/// For one owner's objects that leave by themselves. Each is written to disk on both sides.
const DEPARTURES: Rate = Rate { burst: 100, each: Duration::from_millis(500) };

/// A region that objects may be sent to.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub region: RegionId,
    /// Its south-west corner, in this region's frame.
    pub corner: Vec3,
    pub side: f32,
}

/// A departure that nobody has been told of yet.
pub struct Outbound {
    pub ticket: Ticket,
    pub mover: Option<AgentId>,
    /// The region was loaded with it, so it may have been sent.
    pub is_resumed: bool,
}

#[derive(Default)]
pub(super) struct Border {
    exits: Vec<Exit>,
    /// Each with the motion that it goes on with if it is turned back.
    leaving: FxHashMap<ObjectSlot, (Ticket, BodyState)>,
    outbound: Vec<Outbound>,
    /// Until when, in seconds since 1970.
    rests: HashMap<PrimId, i32>,
    departures: HashMap<AgentId, Allowance>,
}

impl Scene {
    pub fn set_exits(&mut self, exits: Vec<Exit>) {
        self.border.exits = exits;
    }

    pub(super) fn exit_at(&self, point: Vec3) -> Option<Exit> {
        let holds = |exit: &Exit| {
            let there = point - exit.corner;
            [there.x, there.y].iter().all(|metres| (0.0..exit.side).contains(metres))
        };
        let exit = self.border.exits.iter().copied().find(holds);
        exit.filter(|_| super::building::HEIGHTS.contains(&point.z))
    }

    /// Whether this many more objects could be sent to that point.
    pub(super) fn is_way_out(&self, point: Vec3, objects: usize) -> bool {
        self.border.leaving.len() + objects <= MAX_LEAVING && self.exit_at(point).is_some()
    }

    pub(super) fn is_resting(&self, object: &Object) -> bool {
        self.border.rests.get(&object.id()).is_some_and(|&end| self.calendar.unix_time() < end)
    }

    /// Whether an object that nobody is moving may leave just now. One with a rider always may.
    pub(super) fn spend_departure(&mut self, slot: ObjectSlot) -> bool {
        let owner = self.objects.get(slot).map(|object| object.root().owner);
        let Some((owner, now)) = owner.zip(self.calendar.now()) else { return true };
        self.border.departures.entry(owner).or_default().take(now, DEPARTURES)
            || !self.riders(slot).is_empty()
    }

    pub fn is_leaving(&self, slot: ObjectSlot) -> bool {
        self.border.leaving.contains_key(&slot)
    }

    /// The crossing that the object with this prim is leaving on.
    pub fn ticket_of(&self, prim: PrimId) -> Option<Ticket> {
        self.border.leaving.get(&self.objects.slot_of_id(prim)?).map(|&(ticket, _)| ticket)
    }

    /// Where an object is bound for, and what is to arrive there.
    pub fn departure(&self, ticket: Ticket) -> Option<(RegionId, &Arc<Object>)> {
        match &**self.crossings.get(&ticket)? {
            Crossing::Departure { to, object } => Some((*to, object)),
            Crossing::Receipt { .. } => None,
        }
    }

    /// `None` also if an import or a restore has taken the object away.
    pub fn leaving_on(&self, ticket: Ticket) -> Option<ObjectSlot> {
        let root = self.departure(ticket)?.1.id();
        self.objects.slot_of_id(root).filter(|_| self.ticket_of(root) == Some(ticket))
    }

    /// Changes what is to arrive, which is only for one that has not been sent yet.
    pub fn amend_departure(&mut self, ticket: Ticket, amend: impl FnOnce(&mut Object)) {
        let crossing = self.edit_crossings().get_mut(&ticket).map(Arc::make_mut);
        if let Some(Crossing::Departure { object, .. }) = crossing {
            amend(Arc::make_mut(object));
        }
    }

    pub fn take_outbound(&mut self) -> Vec<Outbound> {
        std::mem::take(&mut self.border.outbound)
    }

    /// `object` is what the one in the slot is to become, at a place beyond that exit.
    pub(super) fn send_out(
        &mut self,
        slot: ObjectSlot,
        mut object: Object,
        exit: Exit,
        mover: Option<AgentId>,
    ) {
        let ticket = Ticket::random();
        Conduct::shift(object.root_mut(), -exit.corner);
        object.root_mut().position -= exit.corner;
        self.pack_motors(slot, &mut object);
        let departure = Crossing::Departure { to: exit.region, object: Arc::new(object) };
        self.edit_crossings().insert(ticket, Arc::new(departure));
        self.detain(slot, ticket);
        self.border.outbound.push(Outbound { ticket, mover, is_resumed: false });
    }

    fn detain(&mut self, slot: ObjectSlot, ticket: Ticket) {
        let motion = self.objects.table().motion(slot).unwrap_or_default();
        self.border.leaving.insert(slot, (ticket, motion));
        self.embody(slot);
    }

    pub(super) fn resume_departures(&mut self) {
        for &ticket in self.crossings.clone().keys() {
            let Some((_, object)) = self.departure(ticket) else { continue };
            if let Some(root) = self.objects.find(object.id()).filter(|place| place.link == 0) {
                self.detain(root.object, ticket);
            }
            self.border.outbound.push(Outbound { ticket, mover: None, is_resumed: true });
        }
    }

    /// After a step of physics.
    pub(super) fn send_out_bodies(&mut self) {
        let at_edge = |event: &Event| match *event {
            Event::ReachedEdge { key, beyond, velocity } => Some((key, beyond, velocity)),
            Event::Collision(_) => None,
        };
        let at_edge: Vec<_> = self.physics.events().iter().filter_map(at_edge).collect();
        for (key, beyond, velocity) in at_edge {
            let slot = ObjectSlot(key);
            let object = self.objects.table().present(slot);
            let Some(object) = object.filter(|it| !self.is_resting(it)) else { continue };
            // In a corner, only one of the two sides may have a neighbour.
            let here = object.position();
            let beyond = beyond.with_z(here.z);
            let ways = [beyond, beyond.with_y(here.y), beyond.with_x(here.x)];
            if ways.iter().all(|&way| self.exit_at(way).is_none()) {
                self.reach_world_edge(slot);
            }
            let way = ways.into_iter().find(|&way| self.is_way_out(way, 1));
            let Some((position, exit)) = way.and_then(|way| Some((way, self.exit_at(way)?))) else {
                continue;
            };
            let mut object = Arc::unwrap_or_clone(object);
            let root = object.root_mut();
            (root.position, root.velocity) = (position, velocity);
            let mover = self.dragger_of(&object);
            if mover.is_some() || self.spend_departure(slot) {
                self.send_out(slot, object, exit, mover);
            }
        }
    }

    fn end_departure(&mut self, ticket: Ticket) -> Option<(ObjectSlot, BodyState)> {
        let slot = self.leaving_on(ticket);
        self.edit_crossings().remove(&ticket);
        slot.and_then(|slot| Some((slot, self.border.leaving.remove(&slot)?.1)))
    }

    /// The destination has the object. Gives the local ids that it had here.
    pub fn complete_departure(&mut self, ticket: Ticket) -> Vec<LocalId> {
        let gone = self.end_departure(ticket).and_then(|(slot, _)| self.remove_object(slot));
        gone.iter().flat_map(|object| object.prims()).map(|prim| prim.local_id).collect()
    }

    /// The object stays, as it was before it was moved out. Gives it.
    pub fn turn_back(&mut self, ticket: Ticket) -> Option<Arc<Object>> {
        let (slot, motion) = self.end_departure(ticket)?;
        self.set_going(slot, motion);
        let (object, now) = (self.objects.get(slot)?.clone(), self.calendar.unix_time());
        self.border.rests.retain(|_, end| now < *end);
        self.border.rests.insert(object.id(), now.saturating_add(REST_SECONDS));
        Some(object)
    }

    /// Lets an object that was kept still go on from where it is, as fast as `motion` says.
    pub fn set_going(&mut self, slot: ObjectSlot, motion: BodyState) {
        self.hold_if_selected([slot]);
        let launched = self.edit_object(slot, |object| {
            let root = object.root_mut();
            (root.velocity, root.angular_velocity) = (motion.velocity, motion.spin);
        });
        if launched.is_ok() {
            self.embody(slot);
        }
    }
}
