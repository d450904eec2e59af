//! What scripts make of a prim that is to be ridden. It is kept among the prim's unknown elements.

use super::value::{Value, record};
use super::{Dialect, Notes, Writer, with_root};
use crate::warnings::Warnings;
use crate::{Prim, UnknownElement};
use glam::{Quat, Vec3};

const VEHICLE: &str = "Vehicle";
/// Ours: OpenSimulator does not store this, and skips the element.
const FORCE_MOUSELOOK: &str = "ForceMouselook";

/// A vehicle's parameters as they are stored, and so not yet within any range. Times are in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vehicle {
    /// A `VEHICLE_TYPE_` constant.
    pub kind: i32,
    pub flags: i32,
    pub linear_motor: Motor,
    pub motor_offset: Vec3,
    pub angular_motor: Motor,
    pub linear_friction: Vec3,
    pub angular_friction: Vec3,
    pub linear_deflection: Effect,
    pub angular_deflection: Effect,
    pub banking: Effect,
    pub banking_mix: f32,
    pub hover: Effect,
    pub hover_height: f32,
    pub buoyancy: f32,
    pub vertical_attraction: Effect,
    pub reference_frame: Quat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motor {
    /// The velocity or spin that it strives for, in the vehicle's frame.
    pub direction: Vec3,
    pub timescale: f32,
    pub decay: f32,
    /// From 1 when it is set to 0 when it has died away. Only a crossing stores it, in an element
    /// that OpenSimulator skips.
    pub strength: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effect {
    pub efficiency: f32,
    pub timescale: f32,
}

record!(Vehicle, |it| {
    "TYPE" => it.kind,
    "FLAGS" => it.flags,
    "LMDIR" => it.linear_motor.direction,
    "LMFTIME" => it.linear_friction,
    "LMDTIME" => it.linear_motor.decay,
    "LMTIME" => it.linear_motor.timescale,
    "LMOFF" => it.motor_offset,
    "AMDIR" => it.angular_motor.direction,
    "AMTIME" => it.angular_motor.timescale,
    "AMDTIME" => it.angular_motor.decay,
    "AMFTIME" => it.angular_friction,
    "ADEFF" => it.angular_deflection.efficiency,
    "ADTIME" => it.angular_deflection.timescale,
    "LDEFF" => it.linear_deflection.efficiency,
    "LDTIME" => it.linear_deflection.timescale,
    "BEFF" => it.banking.efficiency,
    "BMIX" => it.banking_mix,
    "BTIME" => it.banking.timescale,
    "HHEI" => it.hover_height,
    "HEFF" => it.hover.efficiency,
    "HTIME" => it.hover.timescale,
    "VBUO" => it.buoyancy,
    "VAEFF" => it.vertical_attraction.efficiency,
    "VATIME" => it.vertical_attraction.timescale,
    "REF_FRAME" => it.reference_frame,
    "LMLEFT" => it.linear_motor.strength => if_set,
    "AMLEFT" => it.angular_motor.strength => if_set,
} unknown |_| ());

impl Vehicle {
    /// What a root's element lacks, or has in a form that cannot be read, is as in `of_kind`.
    pub fn of(root: &Prim, of_kind: impl FnOnce(i32) -> Option<Self>) -> Option<Self> {
        let read = |element: super::Element<'_>| {
            let notes = &mut Notes { source: VEHICLE, warnings: &mut Warnings::default() };
            let mut kind = 0_i32;
            kind.read(element.child("TYPE")?, notes);
            let mut vehicle = of_kind(kind)?;
            vehicle.read(element, notes);
            // A second `TYPE` may be of no kind.
            Some(Self { kind, ..vehicle })
        };
        with_root(kept(root, VEHICLE)?.xml.as_bytes(), VEHICLE, read).ok()?
    }

    /// `None` makes it an ordinary object.
    pub fn store(vehicle: Option<&Self>, root: &mut Prim) {
        keep(root, VEHICLE, vehicle);
    }
}

/// Whether those who sit on the prim are put in mouselook.
pub fn forces_mouselook(prim: &Prim) -> bool {
    kept(prim, FORCE_MOUSELOOK).is_some()
}

pub fn force_mouselook(prim: &mut Prim, is_forced: bool) {
    keep(prim, FORCE_MOUSELOOK, is_forced.then_some(&true));
}

fn kept<'a>(prim: &'a Prim, name: &str) -> Option<&'a UnknownElement> {
    prim.extras.as_ref()?.unknown.iter().find(|kept| kept.name == name)
}

fn keep(prim: &mut Prim, name: &str, value: Option<&impl Value>) {
    if let Some(extras) = &mut prim.extras {
        extras.unknown.retain(|kept| kept.name != name);
    }
    if let Some(value) = value {
        let mut out = Writer::new(Dialect::Object);
        out.field(name, value);
        let element = UnknownElement { name: name.into(), xml: out.finish().into() };
        prim.extras.get_or_insert_default().unknown.push(element);
    }
}
