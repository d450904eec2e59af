//! A prim as a simple convex body, and where a ray from straight above meets it.
//!
//! Cuts, hollows and twists are too fine for a map. A mesh is its box; a sculpted prim, a torus
//! and a tree are the ball in theirs.

use crate::protocol::object_update::is_mesh;
use glam::{Affine3A, Mat3, Quat, Vec2, Vec3};
use region_format::{Prim, PrimShape};
use std::f32::consts::TAU;

/// What is smaller each way, in metres, would only be noise.
const SMALLEST: f32 = 0.6;
/// A tree's crown is drawn by viewers to suit the length of its scale.
const CROWN: f32 = 0.6;

pub struct Solid<'a> {
    pub prim: &'a Prim,
    pub colour: Vec3,
    /// The corners of its box in the region.
    pub low: Vec3,
    pub high: Vec3,
    /// From the region to where it fills the unit cube about the origin.
    to_unit: Affine3A,
}

pub enum Form {
    Ball,
    /// It is where `normal · point <= limit` for each.
    Planes(Vec<(Vec3, f32)>),
}

impl<'a> Solid<'a> {
    pub fn new(prim: &'a Prim, (position, rotation): (Vec3, Quat)) -> Option<Self> {
        let is_tree = prim.shape.is_foliage();
        let scale = if is_tree { Vec3::splat(prim.scale.length() * CROWN) } else { prim.scale };
        let axes = Mat3::from_quat(rotation) * Mat3::from_diagonal(scale);
        let reach = axes.abs() * Vec3::splat(0.5);
        let to_unit = Affine3A::from_mat3_translation(axes, position).inverse();
        let shows = reach.truncate().max_element() * 2.0 >= SMALLEST
            && prim.shape.pcode != PrimShape::PCODE_GRASS
            && to_unit.is_finite();
        let (low, high) = (position - reach, position + reach);
        shows.then_some(Self { prim, colour: Vec3::ONE, low, high, to_unit })
    }

    pub fn footprint(&self) -> f32 {
        (self.high - self.low).truncate().element_product()
    }

    pub fn form(&self) -> Form {
        const FIRST_TRIANGLE: u8 = 2;
        const LAST_TRIANGLE: u8 = 4;
        let shape = if is_mesh(&self.prim.extra_params) { PrimShape::BOX } else { self.prim.shape };
        let is_straight =
            matches!(shape.path_curve, PrimShape::PATH_LINE | PrimShape::PATH_FLEXIBLE);
        if shape.is_foliage() || !is_straight {
            return Form::Ball;
        }
        let (sides, apothem, first) = match shape.profile_curve & 0xf {
            PrimShape::PROFILE_SQUARE => (4u8, 0.5, 0.0),
            FIRST_TRIANGLE..=LAST_TRIANGLE => (3, 0.25, TAU / 2.0),
            _ => (16, 0.5, 0.0),
        };
        // On the wire 100 is no taper, 200 a point at the top and 0 a point at the bottom.
        let taper = Vec2::new(shape.path_scale_x.into(), shape.path_scale_y.into()) / 100.0;
        let (bottom, top) = (taper.min(Vec2::ONE), (2.0 - taper).clamp(Vec2::ZERO, Vec2::ONE));
        let shear = [shape.path_shear_x, shape.path_shear_y].map(|it| f32::from(it as i8) / 100.0);
        let side = |index: u8| {
            let out = Vec2::from_angle(first + TAU * f32::from(index) / f32::from(sides));
            let below = (out * bottom).length() * apothem;
            let above = (out * top).length() * apothem + out.dot(shear.into());
            (out.extend(below - above), below.midpoint(above))
        };
        Form::Planes((0..sides).map(side).chain([(Vec3::Z, 0.5), (Vec3::NEG_Z, 0.5)]).collect())
    }

    /// The height of its upper surface over a point, and the way that it faces there.
    pub fn top_at(&self, form: &Form, point: Vec2) -> Option<(f32, Vec3)> {
        let from = self.to_unit.transform_point3(point.extend(self.high.z));
        let down = self.to_unit.transform_vector3(Vec3::NEG_Z);
        let (metres, normal) = match form {
            Form::Ball => enter_ball(from, down)?,
            Form::Planes(planes) => enter_planes(from, down, planes)?,
        };
        Some((self.high.z - metres, self.to_unit.matrix3.transpose() * normal))
    }
}

fn enter_ball(from: Vec3, way: Vec3) -> Option<(f32, Vec3)> {
    let nearest = -from.dot(way) / way.length_squared();
    let inside = 0.25 - (from + way * nearest).length_squared();
    let entry = nearest - (inside / way.length_squared()).sqrt();
    (inside >= 0.0).then(|| (entry, from + way * entry))
}

fn enter_planes(from: Vec3, way: Vec3, planes: &[(Vec3, f32)]) -> Option<(f32, Vec3)> {
    let (mut entry, mut exit) = ((f32::MIN, Vec3::Z), f32::MAX);
    for &(normal, limit) in planes {
        let (room, rate) = (limit - normal.dot(from), normal.dot(way));
        if rate > 0.0 {
            exit = exit.min(room / rate);
        } else if rate < 0.0 && room / rate > entry.0 {
            entry = (room / rate, normal);
        } else if rate == 0.0 && room < 0.0 {
            return None;
        }
    }
    (entry.0 <= exit).then_some(entry)
}
