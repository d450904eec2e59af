//! Objects that cross borders, and those that may not.

mod doubts;
mod moving;
mod refusals;
mod riders;

use crate::harness::{GROUND, Guest, Plan, World};
use glam::{Quat, Vec3, vec3};
use heartland::protocol::messages::*;
use heartland::services::{Call, CallError, Outcome, RegionInfo, Reply, Shipment, Simulation};
use heartland::transfer::Gateway;
use parking_lot::Mutex;
use region_format::*;
use std::sync::Arc;
use uuid::Uuid;

const CRATE: PrimId = PrimId::from_u128(1);
const START: Vec3 = vec3(250.0, 100.0, GROUND + 0.5);
/// In Beta, at 4 m from the border.
const BEYOND: Vec3 = vec3(260.0, START.y, START.z);

/// What becomes of each `CreateObject`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Fault {
    #[default]
    None,
    Down,
    CallLost,
    AnswerLost,
}

#[derive(Clone, Default)]
struct Line {
    fault: Arc<Mutex<Fault>>,
    shipments: Arc<Mutex<Vec<Shipment>>>,
}

impl Gateway for Line {
    fn dispatch(
        &self,
        simulation: &dyn Simulation,
        (from, to): (&RegionInfo, &RegionInfo),
        call: Call,
        reply: Reply,
    ) {
        let Call::CreateObject(shipment) = &call else {
            return simulation.call(from, to, call, reply);
        };
        self.shipments.lock().push(shipment.clone());
        let fault = *self.fault.lock();
        match fault {
            Fault::None => simulation.call(from, to, call, reply),
            Fault::Down => reply.send(Err(CallError::Undelivered("it is down".into()))),
            Fault::CallLost => {}
            Fault::AnswerLost => simulation.call(from, to, call, Reply::unwanted()),
        }
    }
}

/// Test Two stands in Alpha beside a crate of theirs, on the land of Test One.
struct Dock {
    world: World,
    mover: Guest,
    line: Line,
}

fn two_regions() -> Plan {
    Plan::alpha(256).region("Beta", [1001, 1000], 256)
}

fn a_crate(owner: AgentId) -> Object {
    Object::new(Prim { id: CRATE, ..Prim::new_box(LocalId(1), owner, START, Vec3::ONE) })
}

impl Dock {
    fn new() -> Self {
        Self::of(two_regions())
    }

    fn of(plan: Plan) -> Self {
        let (mut world, line) = (plan.start(), Line::default());
        world.wiring.simulator.gateway.store(Arc::new(Box::new(line.clone())));
        let mover = world.enter("Test Two", 247.0, 103.0);
        let object = a_crate(world[mover].agent);
        world.region().scene.receive_object(object);
        world.run(1.0);
        Self { world, mover, line }
    }

    fn fail(&self, fault: Fault) {
        *self.line.fault.lock() = fault;
    }

    fn calls(&self) -> usize {
        self.line.shipments.lock().len()
    }

    /// In Alpha.
    fn local_id(&mut self) -> LocalId {
        found(&mut self.world, 0).expect("it is gone").root().local_id
    }

    fn change(&mut self, edit: impl FnOnce(&mut Object)) {
        let scene = &mut self.world.region().scene;
        scene.edit_object(scene.objects().slot_of_id(CRATE).unwrap(), edit).unwrap();
    }

    /// Makes it a body that slides east at 10 m/s.
    fn shove(&mut self) {
        self.change(|object| {
            let root = object.root_mut();
            (root.flags, root.velocity) = (PrimFlags::PHYSICS, Vec3::X * 10.0);
        });
    }

    fn begin_move(&mut self, position: Vec3) {
        let object_data =
            vec![object_position::ObjectData { object_local_id: self.local_id(), position }];
        let agent_data = self.world[self.mover].agent_data();
        self.world[self.mover].send(&ObjectPosition { agent_data, object_data });
    }

    fn move_to(&mut self, position: Vec3) {
        self.begin_move(position);
        self.world.run(0.4);
    }

    fn drag_to(&mut self, grab_position: Vec3) {
        let agent_data = self.world[self.mover].agent_data();
        let mut update = ObjectGrabUpdate { agent_data, ..Default::default() };
        (update.object_data.object_id, update.object_data.grab_position) = (CRATE, grab_position);
        self.world[self.mover].send(&update);
        self.world.run(0.1);
    }

    fn alerts(&self) -> Vec<String> {
        let alerts = self.world[self.mover].all::<AlertMessage>();
        alerts.into_iter().map(|it| it.alert_data.message).collect()
    }

    #[track_caller]
    fn assert_told(&self, words: &str) {
        assert!(self.alerts().last().is_some_and(|it| it.contains(words)), "{:?}", self.alerts());
    }
}

fn found(world: &mut World, region: usize) -> Option<Arc<Object>> {
    let objects = world.region_at(region).scene.objects();
    objects.table().present(objects.slot_of_id(CRATE)?)
}

/// How many objects Alpha and Beta hold.
fn census(world: &mut World) -> [usize; 2] {
    [0, 1].map(|region| world.region_at(region).scene.objects().count())
}

fn is_settled(world: &mut World) -> bool {
    !world.region().scene.crossings().values().any(|it| it.is_departure())
}

/// Calls a region as another simulator would.
fn ship(world: &mut World, region: usize, shipment: Shipment) -> Outcome {
    let (answer, answered) = crossbeam::channel::bounded(1);
    let reply = Reply::new(move |outcome| answer.send(outcome).unwrap());
    let to = world.config.regions[region].id;
    world.wiring.simulator.receive(to, Call::CreateObject(shipment), reply);
    world.until("an answer", |_| !answered.is_empty());
    answered.recv().unwrap()
}

fn ticketed(object: Object) -> Shipment {
    Shipment { object: Arc::new(object), ticket: Some(Uuid::new_v4()) }
}

fn set_entry(world: &mut World, is_allowed: bool) {
    let scene = &mut world.region_at(1).scene;
    let mut parcels = scene.land().parcels().to_vec();
    parcels[0].flags.set(ParcelFlags::ALLOW_ALL_OBJECT_ENTRY, is_allowed);
    scene.set_parcels(parcels);
}

fn ban(world: &mut World, agent: AgentId) {
    let scene = &mut world.region_at(1).scene;
    scene.set_estate(Estate { banned: [agent].into(), ..scene.estate().clone() });
}
