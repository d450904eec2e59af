//! The prim mesher: a profile swept along a path, in the unit box, as viewers draw it.

use crate::protocol::mesh::Triangles;
use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};
use region_format::PrimShape;
use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

/// Viewers draw a circle with this many sides from close by.
pub const FULL_DETAIL: u8 = 24;
const MIN_CUT: f32 = 0.01;
/// Places along a profile or path that are closer than this are one.
const SAME_PLACE: f32 = 1e-4;

const HOLE_CIRCLE: u8 = 0x10;
const HOLE_SQUARE: u8 = 0x20;
const HOLE_TRIANGLE: u8 = 0x30;
const PROFILE_EQUAL_TRIANGLE: u8 = 3;

/// Tori, tubes, rings and spheres, as against boxes, cylinders and prisms.
pub fn is_round(shape: &PrimShape) -> bool {
    matches!(shape.path_curve & 0xf0, PrimShape::PATH_CIRCLE | 0x30)
}

/// Cuts, slices and hollows are counted in 50,000ths.
fn share(wire: u16) -> f32 {
    (f32::from(wire) / 50_000.0).min(1.0)
}

/// The part of a profile or path that a cut leaves.
pub fn span(begin: u16, end: u16) -> (f32, f32) {
    let begin = share(begin).min(1.0 - MIN_CUT);
    (begin, (1.0 - share(end)).max(begin + MIN_CUT))
}

fn percent(wire: i8, limit: f32) -> f32 {
    (f32::from(wire) / 100.0).clamp(-limit, limit)
}

/// Both ends of a span, and every corner within it of polygons with these numbers of sides.
fn stops((begin, end): (f32, f32), sides: &[u32]) -> Vec<f32> {
    let corners = sides.iter().flat_map(|&count| (1..count).map(move |n| n as f32 / count as f32));
    let within = corners.filter(|&at| at > begin + SAME_PLACE && at < end - SAME_PLACE);
    let mut stops: Vec<f32> = within.chain([begin, end]).collect();
    stops.sort_by(f32::total_cmp);
    stops.dedup_by(|a, b| *a - *b < SAME_PLACE);
    stops
}

/// A regular polygon, or half of one.
#[derive(Clone, Copy)]
struct Polygon {
    sides: u32,
    /// In turns.
    first_corner: f32,
    arc: f32,
}

impl Polygon {
    fn at(self, along: f32) -> Vec2 {
        // Viewers let a polygon of few sides fill more of its box.
        let radius = match (self.sides as f32 / self.arc) as u32 {
            4 => FRAC_1_SQRT_2,
            6 => 0.525,
            _ => 0.5,
        };
        let count = self.sides as f32;
        let corner = |n: f32| Vec2::from_angle(TAU * (self.first_corner + self.arc * n / count));
        let side = (along * count).floor();
        corner(side).lerp(corner(side + 1.0), along * count - side) * radius
    }
}

/// The cross-section: a band between two outlines, point for point. Without a hole, the inner one
/// is the centre.
struct Profile {
    outer: Vec<Vec2>,
    inner: Vec<Vec2>,
    hollow: bool,
    /// It does not come round to where it began.
    open: bool,
    convex: bool,
}

impl Profile {
    fn new(shape: &PrimShape, detail: u32) -> Self {
        let (profile, hole) = (shape.profile_curve & 0x0f, shape.profile_curve & 0xf0);
        let (sides, first_corner, arc) = match profile {
            PrimShape::PROFILE_CIRCLE => (detail, 0.0, 1.0),
            PrimShape::PROFILE_HALF_CIRCLE => (detail / 2, 0.5, 0.5),
            2..=4 => (3, 0.0, 1.0),
            _ => (4, -0.375, 1.0),
        };
        let outline = Polygon { sides, first_corner, arc };
        let hole_sides = match hole {
            HOLE_CIRCLE => (detail as f32 * arc) as u32,
            HOLE_SQUARE => (4.0 * arc) as u32,
            HOLE_TRIANGLE => 3,
            _ => sides,
        };
        let cramped = hole == HOLE_SQUARE
            && matches!(
                profile,
                PrimShape::PROFILE_CIRCLE | PrimShape::PROFILE_HALF_CIRCLE | PROFILE_EQUAL_TRIANGLE
            );
        let hole_size = share(shape.profile_hollow).min(if cramped { 0.7 } else { 0.99 })
            * if sides == 3 { 0.5 } else { 1.0 };
        let (hollow, (begin, end)) =
            (hole_size > 0.0, span(shape.profile_begin, shape.profile_end));
        let stops = stops((begin, end), &[sides, if hollow { hole_sides } else { 0 }]);
        let hole = Polygon { sides: hole_sides, ..outline };
        let turns = (end - begin) * arc;
        Self {
            outer: stops.iter().map(|&along| outline.at(along)).collect(),
            inner: stops.iter().map(|&along| hole.at(along) * hole_size).collect(),
            hollow,
            open: turns < 1.0,
            convex: !hollow && (turns <= 0.5 || turns == 1.0),
        }
    }

    /// Convex outlines that together make it up.
    fn cells(&self) -> Vec<Vec<Vec2>> {
        if self.convex {
            return vec![
                self.outer.iter().copied().chain(self.open.then_some(Vec2::ZERO)).collect(),
            ];
        }
        let strips = self.outer.windows(2).zip(self.inner.windows(2));
        strips
            .map(|(outer, inner)| [outer, &inner[..1 + usize::from(self.hollow)]].concat())
            .collect()
    }
}

/// Where the profile is put at each step of the path.
fn path(shape: &PrimShape, detail: u32) -> Vec<Affine3A> {
    let (begin, end) = span(shape.path_begin, shape.path_end);
    let ratio =
        (2.0 - vec2(shape.path_scale_x.into(), shape.path_scale_y.into()) / 100.0).max(Vec2::ZERO);
    let shear = [shape.path_shear_x, shape.path_shear_y];
    let shear = Vec2::from(shear.map(|wire| percent(wire.cast_signed(), 0.5)));
    let twists = [shape.path_twist_begin, shape.path_twist].map(|wire| percent(wire, 1.0));
    let twist = |along: f32| twists[0] + (twists[1] - twists[0]) * along;
    let twist_steps = ((twists[1] - twists[0]).abs() * (detail as f32 / 2.0 + 0.25)) as u32;
    // A ratio under one narrows the end, and one over it the beginning.
    let narrowing =
        |ratio: Vec2, along| (2.0 - ratio).min(Vec2::ONE).lerp(ratio.min(Vec2::ONE), along);
    let step = |size: Vec2, turn, at| {
        Affine3A::from_scale_rotation_translation(size.extend(1.0), turn, at)
    };

    if !is_round(shape) {
        let steps = twist_steps + 1;
        let stops = (0..=steps).map(|n| begin + (end - begin) * n as f32 / steps as f32);
        let place = |along| {
            let turn = Quat::from_rotation_z(PI * twist(along));
            step(narrowing(ratio, along), turn, (shear * along).extend(along - 0.5))
        };
        return stops.map(place).collect();
    }

    let Coil { hole, taper, revolutions, skew, radius_offset } = Coil::new(shape, ratio);
    let radius = (1.0 - hole.y) / 2.0;
    let radii = [radius * (1.0 + radius_offset.min(0.0)), radius * (1.0 - radius_offset.max(0.0))];
    let place = |along: f32| {
        let angle = TAU * revolutions * along;
        let round = Vec2::from_angle(angle) * (radii[0] + (radii[1] - radii[0]) * along);
        let at =
            vec3(shear.x * round.y + skew * (along - 0.5), round.x + shear.y * round.y, round.y);
        let turn = Quat::from_rotation_x(angle) * Quat::from_rotation_z(TAU * twist(along) - PI);
        step(hole * vec2(1.0 - skew.abs(), 1.0) * narrowing(1.0 - taper, along), turn, at)
    };
    let sides = ((detail + twist_steps) as f32 * revolutions) as u32;
    stops((begin, end), &[sides]).into_iter().map(place).collect()
}

/// What shapes a round path, within the limits that viewers impose as they read it.
struct Coil {
    hole: Vec2,
    taper: Vec2,
    revolutions: f32,
    skew: f32,
    radius_offset: f32,
}

impl Coil {
    fn new(shape: &PrimShape, ratio: Vec2) -> Self {
        let sphere = shape.profile_curve & 0x0f == PrimShape::PROFILE_HALF_CIRCLE;
        let hole = if sphere { ratio } else { ratio.clamp(Vec2::splat(0.01), vec2(1.0, 0.5)) };
        let taper = vec2(percent(shape.path_taper_x, 1.0), percent(shape.path_taper_y, 1.0));
        let revolutions = (1.0 + f32::from(shape.path_revolutions) * 0.015).min(4.0);
        // The turns of a coil may not run into each other.
        let least_skew =
            if revolutions > 1.0 { 1.0 - 1.0 / (revolutions * hole.x + 1.0) } else { 0.0 };
        let skew = percent(shape.path_skew, 0.95);
        let offset = percent(shape.path_radius_offset, 1.0);
        let helping_taper = if offset * taper.y < 0.0 { 0.0 } else { taper.y.abs() };
        let most_offset =
            if sphere { 0.0 } else { 1.0 - hole.y * (1.0 - helping_taper) / (1.0 - hole.y) };
        Self {
            hole,
            taper,
            revolutions,
            skew: skew.abs().max(least_skew).copysign(skew),
            radius_offset: offset.abs().min(most_offset).copysign(offset),
        }
    }
}

pub struct Sweep {
    profile: Profile,
    path: Vec<Affine3A>,
}

impl Sweep {
    /// `detail` is the number of sides of a circle, a multiple of four from twelve up.
    pub fn new(shape: &PrimShape, detail: u8) -> Self {
        Self { profile: Profile::new(shape, detail.into()), path: path(shape, detail.into()) }
    }

    /// Its path is one straight step, so that a few convex cells are exactly it.
    pub fn is_straight(&self) -> bool {
        self.path.len() == 2
    }

    /// Point clouds whose hulls together make it up.
    pub fn cells(&self) -> Vec<Vec<Vec3>> {
        let outlines = self.profile.cells();
        let steps = self.path.windows(2);
        steps.flat_map(|ends| outlines.iter().map(|outline| carry(outline, ends))).collect()
    }

    pub fn surface(&self) -> Triangles {
        let Profile { outer, inner, hollow, open, .. } = &self.profile;
        let mut surface = Triangles::default();
        let mut wall = |line: &[Vec2]| add_sheet(&mut surface, carry(line, &self.path), line.len());
        wall(outer);
        if *hollow {
            wall(&inner.iter().rev().copied().collect::<Vec<_>>());
        }
        if *open {
            wall(&[inner[0], outer[0]]);
            wall(&[outer[outer.len() - 1], inner[inner.len() - 1]]);
        }
        let (first, last) = (&self.path[..1], &self.path[self.path.len() - 1..]);
        if !first[0].abs_diff_eq(last[0], SAME_PLACE) {
            add_sheet(&mut surface, carry(&[&inner[..], outer].concat(), first), outer.len());
            add_sheet(&mut surface, carry(&[&outer[..], inner].concat(), last), outer.len());
        }
        surface
    }
}

/// The points at each of these steps of a path.
fn carry(points: &[Vec2], steps: &[Affine3A]) -> Vec<Vec3> {
    let at =
        |&step: &Affine3A| points.iter().map(move |point| step.transform_point3(point.extend(0.0)));
    steps.iter().flat_map(at).collect()
}

/// Adds a grid of points, given row by row, as two triangles for each of its squares.
pub fn add_sheet(surface: &mut Triangles, grid: Vec<Vec3>, width: usize) {
    let (first, width) = (surface.points.len() as u32, width as u32);
    for row in 1..grid.len() as u32 / width {
        for corner in (1..width).map(|column| first + row * width + column) {
            let (below, behind) = (corner - width, corner - 1);
            surface.corners.extend([[below - 1, below, behind], [below, corner, behind]]);
        }
    }
    surface.points.extend(grid);
}
