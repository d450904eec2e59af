//! The `Shape` element of a prim.

use super::extra_params::Features;
use super::value::{parsed, record};
use super::{Notes, Writer};
use crate::warnings::quoted;
use crate::{Prim, PrimExtras, PrimShape, UnknownElement};
use glam::Vec3;
use std::mem::take;

#[derive(Default)]
pub struct Shape {
    /// Older files have it here as well as on the part.
    pub scale: Option<Vec3>,
    form: PrimShape,
    profile: Profile,
    hollow: Hollow,
    texture_entry: Vec<u8>,
    extra_params: Vec<u8>,
    features: Features,
    last_attach_point: u8,
    media: String,
    material_overrides: Vec<u8>,
    unknown: Vec<UnknownElement>,
}

record!(Shape, |shape| {
    "ProfileCurve" => shape.form.profile_curve,
    "TextureEntry" => shape.texture_entry,
    "ExtraParams" => shape.extra_params,
    "PathBegin" => shape.form.path_begin,
    "PathCurve" => shape.form.path_curve,
    "PathEnd" => shape.form.path_end,
    "PathRadiusOffset" => shape.form.path_radius_offset,
    "PathRevolutions" => shape.form.path_revolutions,
    "PathScaleX" => shape.form.path_scale_x,
    "PathScaleY" => shape.form.path_scale_y,
    "PathShearX" => shape.form.path_shear_x,
    "PathShearY" => shape.form.path_shear_y,
    "PathSkew" => shape.form.path_skew,
    "PathTaperX" => shape.form.path_taper_x,
    "PathTaperY" => shape.form.path_taper_y,
    "PathTwist" => shape.form.path_twist,
    "PathTwistBegin" => shape.form.path_twist_begin,
    "PCode" => shape.form.pcode,
    "ProfileBegin" => shape.form.profile_begin,
    "ProfileEnd" => shape.form.profile_end,
    "ProfileHollow" => shape.form.profile_hollow,
    "Scale" => shape.scale,
    "State" => shape.form.state,
    "LastAttachPoint" => shape.last_attach_point,
    "ProfileShape" => shape.profile,
    "HollowShape" => shape.hollow,
    "SculptTexture" => shape.features.sculpt_asset,
    "SculptType" => shape.features.sculpt_type,
    "FlexiSoftness" => shape.features.softness,
    "FlexiTension" => shape.features.tension,
    "FlexiDrag" => shape.features.drag,
    "FlexiGravity" => shape.features.gravity,
    "FlexiWind" => shape.features.wind,
    "FlexiForceX" => shape.features.force[0],
    "FlexiForceY" => shape.features.force[1],
    "FlexiForceZ" => shape.features.force[2],
    "LightColorR" => shape.features.color[0],
    "LightColorG" => shape.features.color[1],
    "LightColorB" => shape.features.color[2],
    "LightRadius" => shape.features.radius,
    "LightCutoff" => shape.features.cutoff,
    "LightFalloff" => shape.features.falloff,
    "LightIntensity" => shape.features.intensity,
    "FlexiEntry" => shape.features.flexible,
    "LightEntry" => shape.features.light,
    "SculptEntry" => shape.features.sculpted,
    "Media" => shape.media => if_set,
    "MatOvrd" => shape.material_overrides => if_set,
}
// A copy of the sculpt's asset, and a constant 1.
derived "SculptData" | "LightColorA",
unknown |element| shape.unknown.push(element.keep()),
rest |out| {
    out.plain("LightColorA", 1);
    out.kept(&shape.unknown);
});

/// The low half of `ProfileCurve` by name, which wins over the number.
#[derive(Default)]
struct Profile(Option<u8>);

/// The same for the high half.
#[derive(Default)]
struct Hollow(Option<u8>);

const PROFILES: [&str; 6] =
    ["Circle", "Square", "IsometricTriangle", "EquilateralTriangle", "RightTriangle", "HalfCircle"];
const HOLLOWS: [&str; 4] = ["Same", "Circle", "Square", "Triangle"];

/// The value, counting in `step`s, of the one among `names` that `text` names or numbers.
fn choice(text: &str, names: &[&str], step: usize) -> Option<u8> {
    let mut choices = (0..=u8::MAX).step_by(step).zip(names);
    let found =
        choices.find(|(value, name)| name.eq_ignore_ascii_case(text) || text.parse() == Ok(*value));
    found.map(|(value, _)| value)
}

fn write_choice(out: &mut Writer, name: &str, names: &[&str], index: Option<u8>) {
    if let Some(choice) = index.and_then(|index| names.get(usize::from(index))) {
        out.plain(name, choice);
    }
}

parsed! {
    Profile, "a profile", |text| Some(Profile(Some(choice(text, &PROFILES, 1)?))),
        |out, name, profile| write_choice(out, name, &PROFILES, profile.0);
    Hollow, "a hollow's shape", |text| Some(Hollow(Some(choice(text, &HOLLOWS, 16)?))),
        |out, name, hollow| write_choice(out, name, &HOLLOWS, hollow.0.map(|value| value / 16));
}

impl Shape {
    pub fn take_from(prim: &mut Prim, extras: &mut PrimExtras) -> Self {
        Self {
            scale: None,
            form: prim.shape,
            profile: Profile(Some(prim.shape.profile_curve & 0x0f)),
            hollow: Hollow(Some(prim.shape.profile_curve & 0xf0)),
            texture_entry: take(&mut prim.texture_entry),
            features: Features::of(&prim.extra_params),
            extra_params: take(&mut prim.extra_params),
            last_attach_point: extras.last_attach_point,
            media: take(&mut extras.face_media),
            material_overrides: take(&mut extras.material_overrides),
            unknown: take(&mut extras.unknown_shape),
        }
    }

    pub fn move_into(self, prim: &mut Prim, extras: &mut PrimExtras, notes: &mut Notes<'_>) {
        let curve = self.form.profile_curve;
        let profile_curve =
            self.profile.0.unwrap_or(curve & 0x0f) | self.hollow.0.unwrap_or(curve & 0xf0);
        prim.shape = PrimShape { profile_curve, ..self.form };
        if !self.texture_entry.is_empty() {
            prim.texture_entry = self.texture_entry;
        }
        let (extra_params, whole) = self.features.merged_with(&self.extra_params);
        prim.extra_params = extra_params;
        if !whole {
            notes.add(format_args!("the ExtraParams of {} are cut short", quoted(&prim.name)));
        }
        extras.last_attach_point = self.last_attach_point;
        extras.face_media = self.media;
        extras.material_overrides = self.material_overrides;
        extras.unknown_shape = self.unknown;
    }
}
