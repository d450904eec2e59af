//! A prim's shape as scripts state it.

use super::Arguments;
use super::looks::{float_at, set_extra};
use super::outcome::list;
use super::placement::Draft;
use crate::protocol::object_update::{
    EXTENDED_MESH, FLEXIBLE, SCULPT, extra_param, is_mesh, sculpt_of,
};
use crate::script::Value;
use glam::Vec3;
use region_format::{AssetId, Prim, PrimFlags, PrimShape};

const BOX: i32 = 0;
const PRISM: i32 = 2;
const SPHERE: i32 = 3;
const RING: i32 = 6;
const SCULPTED: i32 = 7;
const TRIANGLE: u8 = 3;
/// The profile of each `PRIM_TYPE_`. Up to the prism the path is a line, and then a circle.
const PROFILES: [u8; 7] = [1, 0, TRIANGLE, 5, 0, 1, TRIANGLE];
const HOLE_BITS: u8 = 0x30;
/// Of cuts and hollows, which leave at least a thousand.
const WHOLE: f32 = 50_000.0;
const SQUARE_HOLE: u8 = 0x20;
/// Of a sculpt type.
const STITCHING_BITS: u8 = 7;
const MESH: u8 = 5;
const ANIMATED: u8 = 32;
const MESH_FACES: u8 = 8;

/// What follows each `PRIM_TYPE_`.
pub fn types_of(kind: i32) -> Option<&'static str> {
    match kind {
        BOX..SPHERE => Some("ivfvvv"),
        SPHERE => Some("ivfvv"),
        SCULPTED => Some("ai"),
        _ => (SPHERE..=RING).contains(&kind).then_some("ivfvvvvvfff"),
    }
}

fn kind_of(shape: &PrimShape) -> i32 {
    let is_round = !matches!(shape.path_curve, PrimShape::PATH_LINE | PrimShape::PATH_FLEXIBLE);
    let fits = |&(kind, profile): &(i32, u8)| {
        profile == shape.profile_curve & 7 && (kind > PRISM) == is_round
    };
    (0..).zip(PROFILES).find(fits).map_or(BOX, |(kind, _)| kind)
}

/// As OpenSimulator counts them. It gives a mesh that it uploads a shape with as many.
pub fn side_count(prim: &Prim) -> u8 {
    let (shape, kind) = (&prim.shape, kind_of(&prim.shape));
    match sculpt_of(&prim.extra_params) {
        Some(_) if !is_mesh(&prim.extra_params) => return 1,
        Some(_) if shape.profile_curve & 0xf0 != HOLE_BITS => return MESH_FACES,
        _ => {}
    }
    let (is_hollow, is_cut) =
        (shape.profile_hollow > 0, (shape.profile_begin, shape.profile_end) != (0, 0));
    let walls: u32 = match shape.profile_curve & 7 {
        PrimShape::PROFILE_SQUARE => 4,
        TRIANGLE => 3,
        _ => 1,
    };
    let cut_away: u32 = [shape.profile_begin, shape.profile_end]
        .map(|cut| u32::from(cut) * walls / 50_000)
        .iter()
        .sum();
    let is_open = (shape.path_begin, shape.path_end, shape.path_skew) != (0, 0, 0)
        || shape.path_twist != shape.path_twist_begin
        || kind > SPHERE
            && (
                shape.path_taper_x,
                shape.path_taper_y,
                shape.path_revolutions,
                shape.path_radius_offset,
            ) != (0, 0, 0, 0);
    let pairs =
        u8::from(kind <= PRISM || is_open) + u8::from(is_cut || kind == SPHERE && is_hollow);
    walls.saturating_sub(cut_away) as u8 + 2 * pairs + u8::from(is_hollow)
}

fn packed_cut(cut: Vec3) -> (u16, u16) {
    let end = cut.y.clamp(0.02, 1.0);
    let begin = cut.x.min(end - 0.02).max(0.0);
    ((begin * WHOLE).round() as u16, ((1.0 - end) * WHOLE).round() as u16)
}

fn cut(begin: u16, end: u16) -> Vec3 {
    Vec3::new(begin.into(), WHOLE - f32::from(end), 0.0) / WHOLE
}

/// The cut of a straight prim's path, or of a round one's profile.
pub fn slice(Prim { shape, .. }: &Prim) -> Vec3 {
    match kind_of(shape) {
        ..SPHERE => cut(shape.path_begin, shape.path_end),
        _ => cut(shape.profile_begin, shape.profile_end),
    }
}

pub fn set_slice(Prim { shape, .. }: &mut Prim, ends: Vec3) {
    let ends = packed_cut(Vec3::new(ends.x.min(ends.y), ends.x.max(ends.y), 0.0));
    match kind_of(shape) {
        ..SPHERE => (shape.path_begin, shape.path_end) = ends,
        _ => (shape.profile_begin, shape.profile_end) = ends,
    }
}

fn hundredths(value: f32, most: f32) -> i8 {
    (value.clamp(-most, most) * 100.0).round() as i8
}

/// A script can neither make a mesh, whose asset it could so take without leave, nor sculpt one.
/// It can switch a mesh's animation on and off.
fn set_sculpt(prim: &mut Prim, map: AssetId, kind: u8) {
    match (kind & STITCHING_BITS, is_mesh(&prim.extra_params)) {
        (MESH, true) => {
            set_extra(
                prim,
                EXTENDED_MESH,
                (kind & ANIMATED != 0).then(|| 1u32.to_le_bytes().into()),
            );
        }
        (..MESH, false) if !map.is_nil() => {
            set_extra(prim, SCULPT, Some([&map.0.as_bytes()[..], &[kind & !ANIMATED]].concat()));
            prim.shape = PrimShape {
                state: prim.shape.state,
                path_curve: PrimShape::PATH_CIRCLE,
                path_scale_y: 150,
                ..PrimShape::CYLINDER
            };
        }
        _ => {}
    }
}

pub fn set_type(prim: &mut Prim, kind: i32, given: Arguments) {
    let (state, was_flexible) =
        (prim.shape.state, prim.shape.path_curve == PrimShape::PATH_FLEXIBLE);
    let Some(&profile) = usize::try_from(kind).ok().and_then(|kind| PROFILES.get(kind)) else {
        return set_sculpt(prim, given.key(0), given.integer(1) as u8);
    };
    let hole = u8::try_from(given.integer(0)).ok().filter(|it| it & !HOLE_BITS == 0).unwrap_or(0);
    // A larger square would break through the walls.
    let widest =
        if hole == SQUARE_HOLE && profile != PrimShape::PROFILE_SQUARE { 0.7 } else { 0.99 };
    let (cut, twist) = (packed_cut(given.vector(1)), given.vector(3));
    let mut shape = PrimShape {
        state,
        profile_curve: profile | hole,
        profile_hollow: (given.float(2).clamp(0.0, widest) * WHOLE).round() as u16,
        path_twist_begin: hundredths(twist.x, 1.0),
        path_twist: hundredths(twist.y, 1.0),
        ..PrimShape::BOX
    };
    if kind != SPHERE {
        let (size, shear) = (given.vector(4), given.vector(5));
        let most = if kind <= PRISM { [2.0, 2.0] } else { [1.0, 0.5] };
        let least = if kind <= PRISM { 0.0 } else { 0.01 };
        shape.path_scale_x = (200.0 - size.x.clamp(least, most[0]) * 100.0).round() as u8;
        shape.path_scale_y = (200.0 - size.y.clamp(least, most[1]) * 100.0).round() as u8;
        [shape.path_shear_x, shape.path_shear_y] =
            [shear.x, shear.y].map(|it| hundredths(it, 0.5) as u8);
    }
    if kind <= PRISM {
        (shape.profile_begin, shape.profile_end) = cut;
        shape.path_curve =
            if was_flexible { PrimShape::PATH_FLEXIBLE } else { PrimShape::PATH_LINE };
    } else {
        (shape.path_curve, (shape.path_begin, shape.path_end)) = (PrimShape::PATH_CIRCLE, cut);
        (shape.profile_begin, shape.profile_end) =
            packed_cut(given.vector(if kind == SPHERE { 4 } else { 6 }));
        [shape.path_taper_x, shape.path_taper_y] =
            [given.vector(7).x, given.vector(7).y].map(|it| hundredths(it, 1.0));
        shape.path_revolutions = ((given.float(8).clamp(1.0, 4.0) - 1.0) / 0.015).round() as u8;
        shape.path_radius_offset = hundredths(given.float(9).max(0.0), 1.0);
        shape.path_skew = hundredths(given.float(10), 0.95);
        set_extra(prim, FLEXIBLE, None);
    }
    prim.shape = shape;
    set_extra(prim, SCULPT, None);
}

pub fn type_of(prim: &Prim) -> Vec<Value> {
    if let Some((map, stitching)) = sculpt_of(&prim.extra_params) {
        let flags = extra_param(&prim.extra_params, EXTENDED_MESH).and_then(<[u8]>::first);
        let animated = if flags.is_some_and(|flags| flags & 1 == 1) { ANIMATED } else { 0 };
        return list![SCULPTED, map, i32::from(stitching & !ANIMATED | animated)];
    }
    let (shape, kind) = (&prim.shape, kind_of(&prim.shape));
    let pair = |x: i8, y: i8| Vec3::new(x.into(), y.into(), 0.0) / 100.0;
    let (profile, path) =
        (cut(shape.profile_begin, shape.profile_end), cut(shape.path_begin, shape.path_end));
    let size = Vec3::new(
        200.0 - f32::from(shape.path_scale_x),
        200.0 - f32::from(shape.path_scale_y),
        0.0,
    ) / 100.0;
    let shear = pair(shape.path_shear_x as i8, shape.path_shear_y as i8);
    let common = list![
        kind,
        i32::from(shape.profile_curve & HOLE_BITS),
        if kind <= PRISM { profile } else { path },
        f32::from(shape.profile_hollow) / WHOLE,
        pair(shape.path_twist_begin, shape.path_twist),
    ];
    let rest = match kind {
        ..SPHERE => list![size, shear],
        SPHERE => list![profile],
        _ => list![
            size,
            shear,
            profile,
            pair(shape.path_taper_x, shape.path_taper_y),
            1.0 + (f64::from(shape.path_revolutions) * 0.015 * 100.0).round() / 100.0,
            f32::from(shape.path_radius_offset) / 100.0,
            f32::from(shape.path_skew) / 100.0,
        ],
    };
    [common, rest].concat()
}

/// On or off, softness, gravity, friction, wind, tension and force. It is for straight prims alone,
/// and makes the object phantom.
pub fn set_flexible(draft: &mut Draft, given: Arguments) {
    let prim = draft.prim();
    if kind_of(&prim.shape) > PRISM {
        return;
    }
    let (is_on, softness) = (given.integer(0) != 0, given.integer(1).clamp(0, 3) as u8);
    let tenths = |value: f32, most: f32| (value.clamp(0.0, most) * 10.01) as u8;
    let mut data = vec![
        (softness & 2) << 6 | tenths(given.float(5), 10.0),
        (softness & 1) << 7 | tenths(given.float(3), 10.0),
        tenths(given.float(2) + 10.0, 20.0),
        tenths(given.float(4), 10.0),
    ];
    data.extend(given.vector(6).to_array().map(f32::to_le_bytes).as_flattened());
    set_extra(prim, FLEXIBLE, is_on.then_some(data));
    prim.shape.path_curve = if is_on { PrimShape::PATH_FLEXIBLE } else { PrimShape::PATH_LINE };
    if is_on {
        draft.switch(PrimFlags::PHANTOM, true);
    }
}

pub fn flexible(prim: &Prim) -> Vec<Value> {
    let data = extra_param(&prim.extra_params, FLEXIBLE).unwrap_or_default();
    let [tension, friction, gravity, wind] = data.first_chunk().copied().unwrap_or([0, 0, 100, 0]);
    let (softness, units) =
        (i32::from(tension >> 6 & 2 | friction >> 7), |it: u8| f32::from(it) / 10.0);
    let force = Vec3::from_array([4, 8, 12].map(|at| float_at(data, at)));
    let (friction, tension) = (units(friction & 0x7f), units(tension & 0x7f));
    list![!data.is_empty(), softness, units(gravity) - 10.0, friction, units(wind), tension, force]
}
