//! Numbers, vectors and colours.

use super::super::convert::truncate;
use super::super::fault::Fault;
use super::super::operators::component;
use super::super::value::Type;
use super::{Arguments, Outcome, Pure, ok};
use glam::DVec3;
use rand::RngExt;

/// What OpenSimulator reports, whatever its real limit.
const REPORTED_MEMORY_LIMIT: i32 = 65_536;

pub fn find(name: &str) -> Option<Pure> {
    Some(match name {
        "llAbs" => |a| ok(a.integer(0).wrapping_abs()),
        "llFabs" => |a| ok(a.float(0).abs()),
        "llFloor" => |a| ok(truncate(a.float(0).floor())),
        "llCeil" => |a| ok(truncate(a.float(0).ceil())),
        "llRound" => |a| ok(truncate(a.float(0).round())),
        "llSqrt" => |a| ok(a.float(0).sqrt()),
        "llPow" => |a| ok(a.float(0).powf(a.float(1))),
        "llLog" => |a| ok(a.float(0).ln()),
        "llLog10" => |a| ok(a.float(0).log10()),
        "llSin" => |a| ok(a.float(0).sin()),
        "llCos" => |a| ok(a.float(0).cos()),
        "llTan" => |a| ok(a.float(0).tan()),
        "llAsin" => |a| ok(a.float(0).asin()),
        "llAcos" => |a| ok(a.float(0).acos()),
        "llAtan2" => |a| ok(a.float(0).atan2(a.float(1))),
        "llFrand" => |a| ok(a.random().random::<f64>() * a.float(0)),
        "llModPow" => modular_power,
        "llVecMag" => |a| ok(a.vector(0).length()),
        "llVecDist" => |a| ok(a.vector(0).distance(a.vector(1))),
        "llVecNorm" => |a| ok(unit(a.vector(0))),
        "llLinear2sRGB" => |a| ok(a.vector(0).as_vec3().map(to_srgb).as_dvec3()),
        "llsRGB2Linear" => |a| ok(a.vector(0).as_vec3().map(to_linear).as_dvec3()),
        "llGetMemoryLimit" | "llGetSPMaxMemory" => |_| ok(REPORTED_MEMORY_LIMIT),
        // The answer says whether the limit was changed, and it never is.
        "llSetMemoryLimit" => |_| ok(false),
        "osMin" => |a| {
            ok(if a.float(0) < a.float(1) || a.float(0).is_nan() { a.float(0) } else { a.float(1) })
        },
        "osMax" => |a| {
            ok(if a.float(0) > a.float(1) || a.float(0).is_nan() { a.float(0) } else { a.float(1) })
        },
        "osRound" => |a| {
            let (number, scale) = (a.float(0), 10f64.powi(a.integer(1).clamp(0, 15)));
            ok(if number.abs() < 1e16 { (number * scale).round() / scale } else { number })
        },
        "osVecMagSquare" => |a| ok(a.vector(0).length_squared()),
        "osVecDistSquare" => |a| ok(a.vector(0).distance_squared(a.vector(1))),
        "osAngleBetween" => {
            |a| ok(a.vector(0).cross(a.vector(1)).length().atan2(a.vector(0).dot(a.vector(1))))
        }
        "osApproxEquals" => nearly_equal,
        "osIsNotValidNumber" => |a| {
            ok(match a.float(0) {
                f64::NEG_INFINITY => 2,
                f64::INFINITY => 3,
                number => number.is_nan().into(),
            })
        },
        _ => return None,
    })
}

pub fn unit(vector: DVec3) -> DVec3 {
    if vector.length_squared() > f32::from_bits(1).into() {
        vector * vector.length_recip()
    } else {
        DVec3::ZERO
    }
}

fn modular_power(a: &Arguments) -> Outcome {
    let (base, exponent, modulus) =
        (i64::from(a.integer(0)), a.integer(1), i64::from(a.integer(2)));
    if modulus == 0 {
        return Err(Fault::DivisionByZero);
    } else if exponent < 0 {
        return ok(((base as f64).powi(exponent) as i64).wrapping_rem(modulus) as i32);
    }
    let bits = (0..i32::BITS).rev().map(|bit| exponent >> bit & 1 == 1);
    let power = bits
        .fold(1, |power, is_set| power * power % modulus * if is_set { base } else { 1 } % modulus);
    ok(power as i32)
}

fn nearly_equal(a: &Arguments) -> Outcome {
    let margin = if a.len() == 3 { a.float(2).abs() } else { 1e-6 };
    let part = |index, axis| {
        if a.kind(index) == Type::Float { a.float(index) } else { component(a.value(index), axis) }
    };
    ok(!(0..4).any(|axis| {
        part(0, axis) > part(1, axis) + margin || part(0, axis) < part(1, axis) - margin
    }))
}

fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

fn to_linear(srgb: f32) -> f32 {
    if srgb < 0.040_45 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}
