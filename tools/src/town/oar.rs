//! Writes a town as an OAR of version 0.8, with no more fields than an importer needs.

use super::{House, Prim, Solid};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use region_format::RegionSize;
use std::io::{self, Write};
use uuid::{Uuid, uuid};

const PLYWOOD: Uuid = uuid!("89556747-24cb-43ed-920b-47caed15465f");
/// Nobody's account, so that an import gives the town to the estate's owner.
const BUILDER: Uuid = uuid!("70776e00-0000-4000-8000-000000000001");
const ALL_PERMISSIONS: i32 = i32::MAX;

/// `heights` go row by row from the south-west corner.
pub fn write(
    out: impl Write,
    size: RegionSize,
    heights: impl Iterator<Item = f32>,
    houses: impl Iterator<Item = House>,
) -> io::Result<()> {
    let mut archive = tar::Builder::new(GzEncoder::new(out, Compression::new(3)));
    let mut add = |path: &str, bytes: &[u8]| {
        let mut header = tar::Header::new_ustar();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_mode(0o644);
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, path, bytes)
    };
    add("archive.xml", control_file(size.metres()).as_bytes())?;
    add("terrains/town.r32", &heights.flat_map(f32::to_le_bytes).collect::<Vec<_>>())?;
    for (number, house) in houses.enumerate() {
        let name = format!("house{number}");
        add(&format!("objects/{name}.xml"), linkset(&name, &house).as_bytes())?;
    }
    archive.into_inner()?.finish()?.flush()
}

fn element(name: &str, content: impl std::fmt::Display) -> String {
    format!("<{name}>{content}</{name}>")
}

fn control_file(side: u32) -> String {
    let region =
        element("is_megaregion", "False") + &element("size_in_meters", format!("{side},{side}"));
    let content = element("assets_included", "False") + &element("region_info", region);
    format!(
        r#"<?xml version="1.0"?><archive major_version="0" minor_version="8">{content}</archive>"#
    )
}

fn linkset(name: &str, house: &House) -> String {
    let mut parts = (1..).zip(&house.prims).map(|(link, prim)| part(name, house, link, prim));
    let root = parts.next().unwrap_or_default();
    element("SceneObjectGroup", root + &element("OtherParts", parts.collect::<String>()))
}

fn part(name: &str, house: &House, link: u32, prim: &Prim) -> String {
    let id = |name, id| element(name, element("UUID", id));
    let fields = [
        id("UUID", prim.id),
        ["CreatorID", "OwnerID", "LastOwnerID"].map(|name| id(name, BUILDER)).concat(),
        element("Name", name),
        element("Material", 3),
        element("LinkNum", link),
        vector("GroupPosition", &house.position.to_array()),
        vector("OffsetPosition", &prim.offset.to_array()),
        vector("RotationOffset", &prim.rotation.to_array()),
        element("Shape", shape(prim)),
        vector("Scale", &prim.scale.to_array()),
        ["BaseMask", "OwnerMask", "NextOwnerMask"]
            .map(|mask| element(mask, ALL_PERMISSIONS))
            .concat(),
        element("Flags", "None"),
    ];
    element("SceneObjectPart", fields.concat())
}

fn vector(name: &str, values: &[f32]) -> String {
    let axes = ["X", "Y", "Z", "W"].iter().zip(values);
    element(
        name,
        axes.map(|(axis, value)| element(axis, format!("{value:.4}"))).collect::<String>(),
    )
}

fn shape(prim: &Prim) -> String {
    const LINE: u8 = 16;
    const CIRCLE: u8 = 32;
    let (profile, profile_name, path, path_scale_y) = match prim.solid {
        Solid::Box => (1, "Square", LINE, 100),
        Solid::Cylinder => (0, "Circle", LINE, 100),
        Solid::Prism => (3, "EquilateralTriangle", LINE, 100),
        Solid::Sphere => (5, "HalfCircle", CIRCLE, 100),
        Solid::Torus => (0, "Circle", CIRCLE, 175),
    };
    let fields = [
        element("ProfileCurve", profile),
        element("TextureEntry", BASE64_STANDARD.encode(tinted_plywood(prim.colour))),
        element("ExtraParams", BASE64_STANDARD.encode([0])),
        element("PathCurve", path),
        element("PathScaleX", 100),
        element("PathScaleY", path_scale_y),
        element("PCode", 9),
        element("ProfileShape", profile_name),
        element("HollowShape", "Same"),
    ];
    fields.concat()
}

/// A texture entry: each property's value for all faces, with a zero to say that none differs.
fn tinted_plywood([red, green, blue]: [u8; 3]) -> Vec<u8> {
    let (colour, repeats) = ([red, green, blue, 0], 1_f32.to_le_bytes());
    let mut properties: Vec<&[u8]> = vec![PLYWOOD.as_bytes(), &colour, &repeats, &repeats];
    // Two offsets, rotation, bump, media, glow and material.
    properties.extend([2, 2, 2, 1, 1, 1, 16].map(|length| &[0; 16][..length]));
    properties.join(&0)
}
