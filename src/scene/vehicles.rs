//! Vehicles. Their parameters are stored in their root prims, and their motors are not, except on
//! the way over a border.

use super::bodies::is_physical;
use super::building::Keep;
use super::{ObjectSlot, Scene};
use crate::physics::vehicle::{Engine, VehicleFlags, limited, of_kind};
use glam::Vec3;
use region_format::xml::Vehicle;
use region_format::{Object, PrimFlags};

impl Scene {
    fn engine(&mut self, slot: ObjectSlot) -> Option<&mut Engine> {
        let root = self.objects.get(slot)?.id();
        self.physics.motor::<Engine>(slot.0).filter(|engine| engine.root == root)
    }

    /// With its motors as they now are.
    pub fn vehicle(&mut self, slot: ObjectSlot) -> Option<Vehicle> {
        let running = self.engine(slot).map(|engine| engine.vehicle());
        running.or_else(|| stored(self.objects.get(slot)?).map(switched_off))
    }

    /// `None` makes it an ordinary object. Says whether the object had to be copied, which a change
    /// of the motors alone does not need.
    pub fn set_vehicle(&mut self, slot: ObjectSlot, vehicle: Option<Vehicle>) -> bool {
        let (before, vehicle) = (self.vehicle(slot), vehicle.map(limited));
        self.run(slot, vehicle);
        let lasting = vehicle.map(switched_off);
        if lasting == before.map(switched_off) {
            return false;
        }
        let store = |object: &mut Object| Vehicle::store(lasting.as_ref(), object.root_mut());
        self.annotate(slot, Keep::Later, store);
        let is_decoupled = |vehicle: Option<Vehicle>| {
            vehicle.is_some_and(|it| VehicleFlags::of(&it).contains(VehicleFlags::CAMERA_DECOUPLED))
        };
        if is_decoupled(before) != is_decoupled(vehicle) {
            // One that has just set off across a border has missed the change anyway.
            let _ = self.edit_by_script(slot, |prims| {
                prims[0].flags.set(PrimFlags::CAMERA_DECOUPLED, is_decoupled(vehicle));
            });
        }
        true
    }

    pub fn cut_motors(&mut self, slot: ObjectSlot) {
        self.engine(slot)
            .into_iter()
            .for_each(|engine| engine.tune(switched_off(engine.vehicle())));
    }

    /// Says where a vehicle's driver looks in mouselook. It holds for one step.
    pub fn aim_vehicle(&mut self, slot: ObjectSlot, gaze: Vec3) {
        self.engine(slot).into_iter().for_each(|engine| engine.gaze = Some(gaze));
    }

    fn run(&mut self, slot: ObjectSlot, vehicle: Option<Vehicle>) {
        let root = self
            .objects
            .get(slot)
            .filter(|_| self.objects.wearing(slot).is_none())
            .map(|object| object.id());
        match (self.engine(slot), root.zip(vehicle)) {
            (Some(engine), Some((_, vehicle))) => engine.tune(vehicle),
            (None, Some((root, vehicle))) => {
                self.physics.set_motor(slot.0, Some(Box::new(Engine::new(root, vehicle))));
            }
            (_, None) => {
                if self.physics.motor::<Engine>(slot.0).is_some() {
                    self.physics.set_motor(slot.0, None);
                }
            }
        }
    }

    /// For an object that has come or been edited. Its motors go on, unless it is no longer physical.
    pub(super) fn follow_vehicle(&mut self, slot: ObjectSlot, object: &Object) {
        let mut vehicle = stored(object).map(switched_off);
        let running = self.engine(slot).filter(|_| is_physical(object)).map(|it| it.vehicle());
        if let Some(running) = running.filter(|&it| Some(switched_off(it)) == vehicle) {
            vehicle = Some(running);
        }
        self.run(slot, vehicle);
    }

    /// Writes a vehicle's motors in the copy that is to cross a border.
    pub(super) fn pack_motors(&mut self, slot: ObjectSlot, copy: &mut Object) {
        if let Some(vehicle) = self.engine(slot).map(|engine| engine.vehicle()) {
            Vehicle::store(Some(&vehicle), copy.root_mut());
        }
    }

    /// For an object that has just crossed a border. Later copies of it start with their motors off.
    pub fn unpack_motors(&mut self, slot: ObjectSlot) {
        let Some(vehicle) = self.objects.get(slot).and_then(|object| stored(object)) else {
            return;
        };
        self.run(slot, Some(vehicle));
        let lasting = switched_off(vehicle);
        self.annotate(slot, Keep::Later, |object| {
            Vehicle::store(Some(&lasting), object.root_mut())
        });
    }
}

fn stored(object: &Object) -> Option<Vehicle> {
    Vehicle::of(object.root(), of_kind).map(limited)
}

fn switched_off(mut vehicle: Vehicle) -> Vehicle {
    // In mouselook the angular motor's direction is a setting.
    if !VehicleFlags::of(&vehicle).intersects(VehicleFlags::MOUSELOOK) {
        vehicle.angular_motor.direction = Vec3::ZERO;
    }
    vehicle.linear_motor.direction = Vec3::ZERO;
    (vehicle.linear_motor.strength, vehicle.angular_motor.strength) = (0.0, 0.0);
    vehicle
}
