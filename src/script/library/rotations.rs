//! Rotations. Scripts pass ones of any length, and rely on OpenSimulator's signs and edge cases,
//! so most of glam's own conversions do not serve.

use super::super::value::{Type, rotation};
use super::maths::unit;
use super::{Arguments, Outcome, Pure, ok};
use glam::{DMat3, DQuat, DVec3, DVec4};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

pub fn find(name: &str) -> Option<Pure> {
    Some(match name {
        "llEuler2Rot" => |a| {
            let angles = a.vector(0);
            ok(DQuat::from_rotation_x(angles.x)
                * DQuat::from_rotation_y(angles.y)
                * DQuat::from_rotation_z(angles.z))
        },
        "llRot2Euler" => |a| ok(euler_angles(a.rotation(0))),
        "llRot2Fwd" => |a| ok(axes(a).x_axis),
        "llRot2Left" => |a| ok(axes(a).y_axis),
        "llRot2Up" => |a| ok(axes(a).z_axis),
        "llAxes2Rot" => |a| ok(from_axes(a.vector(0), a.vector(1), a.vector(2))),
        "llAxisAngle2Rot" => |a| ok(about(a.vector(0), a.float(1))),
        "llRot2Axis" => |a| {
            let turn = normalised(a.rotation(0));
            let sine = (1.0 - turn.w * turn.w).sqrt();
            ok(if sine < 1e-8 {
                DVec3::ZERO
            } else {
                turn.xyz() / if turn.w < 0.0 { -sine } else { sine }
            })
        },
        "llRot2Angle" => |a| {
            let angle = 2.0 * normalised(a.rotation(0)).w.acos();
            ok(if angle > PI { TAU - angle } else { angle })
        },
        "llAngleBetween" => |a| {
            let (from, to) = (a.rotation(0), a.rotation(1));
            let squared_cosine =
                from.dot(to).powi(2) / (from.length_squared() * to.length_squared());
            ok(if squared_cosine < 1.0 { (2.0 * squared_cosine - 1.0).acos() } else { 0.0 })
        },
        "llRotBetween" => |a| ok(between(a.vector(0), a.vector(1))),
        "osSlerp" => interpolate,
        _ => return None,
    })
}

fn normalised(turn: DQuat) -> DQuat {
    DVec4::from(turn).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

fn axes(a: &Arguments) -> DMat3 {
    DMat3::from_quat(normalised(a.rotation(0)))
}

fn about(axis: DVec3, angle: f64) -> DQuat {
    let (sine, cosine) = (angle / 2.0).sin_cos();
    rotation((unit(axis) * sine).extend(cosine).to_array())
}

fn euler_angles(turn: DQuat) -> DVec3 {
    let [x, y, z, s] = turn.to_array();
    let half_sine = (x * z + y * s) / turn.length_squared();
    if half_sine.abs() > 0.49999 {
        // At a pole the first and last turns are about one axis, and the last takes it all.
        let side = half_sine.signum();
        return DVec3::new(0.0, side * FRAC_PI_2, side * 2.0 * x.atan2(s));
    }
    DVec3::new(
        (2.0 * (x * s - z * y)).atan2(s * s + z * z - x * x - y * y),
        (2.0 * half_sine).asin(),
        (2.0 * (z * s - x * y)).atan2(s * s + x * x - z * z - y * y),
    )
}

/// Solves for the largest part first, which comes out positive.
fn from_axes(forward: DVec3, left: DVec3, up: DVec3) -> DQuat {
    let (x, y, z) = (forward.x, left.y, up.z);
    let (xs, ys, zs) = (left.z - up.y, up.x - forward.z, forward.y - left.x);
    let (xy, xz, yz) = (forward.y + left.x, up.x + forward.z, left.z + up.y);
    let (products, largest) = if x + y + z >= 0.0 {
        ([xs, ys, zs, 1.0 + x + y + z], 3)
    } else if x > y.max(z) {
        ([1.0 + x - y - z, xy, xz, xs], 0)
    } else if y >= z {
        ([xy, 1.0 + y - z - x, yz, ys], 1)
    } else {
        ([xz, yz, 1.0 + z - x - y, zs], 2)
    };
    rotation(products.map(|product| product * 0.5 / products[largest].sqrt()))
}

fn between(from: DVec3, to: DVec3) -> DQuat {
    const TINY: f64 = 1e-12;
    const PARALLEL: f64 = 0.99999;
    let is_null = from.length_squared() < TINY || to.length_squared() < TINY;
    let (from, to) = (unit(from), unit(to));
    let cosine = from.dot(to);
    if is_null || cosine > PARALLEL {
        DQuat::IDENTITY
    } else if cosine < -PARALLEL {
        let across = DVec3::X - from * from.x;
        DQuat::from_vec4(if across.length_squared() < TINY { DVec3::Z } else { across }.extend(0.0))
    } else {
        about(from.cross(to), cosine.acos())
    }
}

fn interpolate(a: &Arguments) -> Outcome {
    let amount = a.float(2).clamp(0.0, 1.0);
    let along_arc = |from: DVec4, to: DVec4, straight_from: f64| {
        if from.dot(to) >= straight_from {
            return from.lerp(to, amount);
        }
        let angle = from.dot(to).acos();
        (from * (angle * (1.0 - amount)).sin() + to * (angle * amount).sin()) / angle.sin()
    };
    if a.kind(0) == Type::Vector {
        return ok(along_arc(a.vector(0).extend(0.0), a.vector(1).extend(0.0), 0.999).truncate());
    }
    let [from, to] = [0, 1].map(|index| DVec4::from(normalised(a.rotation(index))));
    ok(rotation(along_arc(if from.dot(to) < 0.0 { -from } else { from }, to, 0.9995).to_array()))
}
