//! What objects weigh and are made of for scripts, which is known at once since it needs no shape.

use super::contacts::{Substance, within};
use super::shapes;
use glam::Vec3;
use parry3d::math::Pose;
use region_format::{Object, Prim, PrimPhysics, PrimShape};
use std::f32::consts::{FRAC_PI_4, FRAC_PI_6};

/// In a script's unit of mass.
pub const KILOGRAMS: f32 = 100.0;
const LIGHTEST: f32 = 0.0001;
/// The share of its square that an equilateral profile fills.
const TRIANGLE: f32 = 0.324_759_53;
/// Of cuts and hollows on the wire.
const CUT_UNIT: f32 = 2e-5;

/// In scripts' units.
pub fn object_mass(object: &Object) -> f32 {
    shapes::placed(object, Pose::IDENTITY).map(|it| prim_mass(it.prim)).sum::<f32>().max(LIGHTEST)
}

/// In scripts' units. It is that of OpenSimulator's box about an avatar.
pub fn avatar_mass(height: f32) -> f32 {
    3.0 * 0.45 * 0.6 * height
}

/// In the root's frame, with each prim's mass taken to be at its middle.
pub fn rough_centre_of_mass(object: &Object) -> Vec3 {
    let prims = shapes::placed(object, Pose::IDENTITY);
    prims.map(|it| it.pose.translation * prim_mass(it.prim)).sum::<Vec3>() / object_mass(object)
}

/// Its own, or else its material's.
pub fn friction_and_bounce(prim: &Prim) -> (f32, f32) {
    let Substance { friction, restitution, .. } = Substance::of(prim);
    (friction, restitution)
}

fn prim_mass(prim: &Prim) -> f32 {
    let density = prim.physics.as_deref().unwrap_or(&PrimPhysics::default()).density;
    let volume = prim.scale.abs().element_product() * filled_share(&prim.shape);
    within(volume * within(density, 1.0, 22_587.0) / KILOGRAMS, LIGHTEST, 1e15)
}

/// Of its box.
fn filled_share(shape: &PrimShape) -> f32 {
    let is_round = shape.path_curve == PrimShape::PATH_CIRCLE;
    let hollow = (f32::from(shape.profile_hollow) * CUT_UNIT).min(0.99);
    let uncut = |begin: u16, end: u16| 1.0 - (f32::from(begin) + f32::from(end)) * CUT_UNIT;
    let cut = uncut(shape.path_begin, shape.path_end).max(0.0)
        * uncut(shape.profile_begin, shape.profile_end).max(0.0);
    let profile = match shape.profile_curve & 0x0f {
        PrimShape::PROFILE_HALF_CIRCLE => return FRAC_PI_6 * (1.0 - hollow.powi(3)) * cut,
        PrimShape::PROFILE_CIRCLE => FRAC_PI_4,
        PrimShape::PROFILE_SQUARE => 1.0,
        _ => TRIANGLE,
    };
    // A hole of another shape fits inside the profile, as viewers draw it.
    let hole = match (shape.profile_curve >> 4, shape.profile_curve & 0x0f) {
        (1, PrimShape::PROFILE_SQUARE | PrimShape::PROFILE_CIRCLE) => FRAC_PI_4,
        (1, _) => FRAC_PI_4 / 4.0,
        (2, PrimShape::PROFILE_SQUARE) => 1.0,
        (2, _) => 0.5,
        (3, _) => TRIANGLE,
        _ => profile,
    };
    let area = (profile - hole * hollow * hollow).max(profile / 100.0);
    let [x, y] = [shape.path_scale_x, shape.path_scale_y].map(|it| 2.0 - f32::from(it) / 100.0);
    // A ring's profile is `x` by `y` of the whole, and goes round a circle `1 - y` across.
    let (sweep, [a, b]) = if is_round {
        let tapers = [shape.path_taper_x, shape.path_taper_y].map(|it| f32::from(it) / 100.0);
        (4.0 * FRAC_PI_4 * x * y * (1.0 - y), tapers.map(f32::abs))
    } else {
        (1.0, [x, y].map(|it| (1.0 - it).abs()))
    };
    area * sweep * cut * (1.0 - (a + b) / 2.0 + a * b / 3.0)
}
