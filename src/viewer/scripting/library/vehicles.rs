//! The parameters of vehicles. As in OpenSimulator, one that is unknown is ignored, and so is any
//! that comes before the type.

use super::{Acting, Library};
use crate::physics::vehicle::of_kind;
use glam::Vec3;
use region_format::xml::{Motor, Vehicle};

const REFERENCE_FRAME: i32 = 44;
/// In the machine's units: for any call, and for one that writes XML in a copy of the object.
const COST: i64 = 300;
const STORING_COST: i64 = 5_000;
const STORING_COST_PER_PRIM: i64 = 400;

pub(super) fn register(library: &mut Library) {
    library.act("llSetVehicleType", |me, given| set(me, of_kind(given.integer(0))));
    library.act("llSetVehicleFlags", |me, given| tune(me, |it| it.flags |= given.integer(0)));
    library.act("llRemoveVehicleFlags", |me, given| tune(me, |it| it.flags &= !given.integer(0)));
    library.act("llSetVehicleFloatParam", |me, given| {
        let (parameter, value) = (given.integer(0), given.float(1));
        tune(me, |it| match number(it, parameter) {
            Some(number) => *number = value,
            None => set_vector(it, parameter, Vec3::splat(value)),
        });
    });
    library.act("llSetVehicleVectorParam", |me, given| {
        tune(me, |it| set_vector(it, given.integer(0), given.vector(1)));
    });
    library.act("llSetVehicleRotationParam", |me, given| {
        if given.integer(0) == REFERENCE_FRAME {
            tune(me, |it| it.reference_frame = given.rotation(1));
        }
    });
}

fn set(me: &mut Acting, vehicle: Option<Vehicle>) {
    me.spent += COST;
    if me.region.scene.set_vehicle(me.place.object, vehicle) {
        me.spent += STORING_COST + STORING_COST_PER_PRIM * me.object.prims().len() as i64;
    }
}

fn tune(me: &mut Acting, change: impl FnOnce(&mut Vehicle)) {
    if let Some(mut vehicle) = me.region.scene.vehicle(me.place.object) {
        change(&mut vehicle);
        set(me, Some(vehicle));
    }
}

/// By its `VEHICLE_` constant.
fn number(vehicle: &mut Vehicle, parameter: i32) -> Option<&mut f32> {
    Some(match parameter {
        24 => &mut vehicle.hover_height,
        25 => &mut vehicle.hover.efficiency,
        26 => &mut vehicle.hover.timescale,
        27 => &mut vehicle.buoyancy,
        28 => &mut vehicle.linear_deflection.efficiency,
        29 => &mut vehicle.linear_deflection.timescale,
        30 => &mut vehicle.linear_motor.timescale,
        31 => &mut vehicle.linear_motor.decay,
        32 => &mut vehicle.angular_deflection.efficiency,
        33 => &mut vehicle.angular_deflection.timescale,
        34 => &mut vehicle.angular_motor.timescale,
        35 => &mut vehicle.angular_motor.decay,
        36 => &mut vehicle.vertical_attraction.efficiency,
        37 => &mut vehicle.vertical_attraction.timescale,
        38 => &mut vehicle.banking.efficiency,
        39 => &mut vehicle.banking_mix,
        40 => &mut vehicle.banking.timescale,
        _ => return None,
    })
}

fn set_vector(vehicle: &mut Vehicle, parameter: i32, value: Vec3) {
    let start = |motor: &mut Motor| (motor.direction, motor.strength) = (value, 1.0);
    match parameter {
        16 => vehicle.linear_friction = value,
        17 => vehicle.angular_friction = value,
        18 => start(&mut vehicle.linear_motor),
        19 => start(&mut vehicle.angular_motor),
        20 => vehicle.motor_offset = value,
        _ => {}
    }
}
