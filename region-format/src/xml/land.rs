//! The `LandData` and `RegionSettings` documents.

use super::value::{Value, record, triple};
use super::{Dialect, Element, Notes, Writer, XmlError, with_root};
use crate::{AccessEntry, Parcel, PrimId, RegionSettings, SpawnPoint, UnknownElement};

/// The bitmap is as the file has it, for the size of the region that it was saved from.
pub fn parcel(xml: &[u8], notes: &mut Notes<'_>) -> Result<Parcel, XmlError> {
    let mut parcel = Parcel::default();
    with_root(xml, "LandData", |root| parcel.read(root, notes))?;
    Ok(parcel)
}

pub fn write_parcel(parcel: &Parcel) -> String {
    let mut out = Writer::new(Dialect::Parcel);
    out.field("LandData", parcel);
    out.finish()
}

record!(Parcel, |parcel| {
    "AuctionID" => parcel.auction_id,
    "AuthBuyerID" => parcel.authorized_buyer,
    "Category" => parcel.category,
    "ClaimDate" => parcel.claim_date,
    "ClaimPrice" => parcel.claim_price,
    "GlobalID" => parcel.id,
    "GroupID" => parcel.group,
    "IsGroupOwned" => parcel.group_owned,
    "Bitmap" => parcel.bitmap,
    "Description" => parcel.description,
    "Flags" => parcel.flags,
    "LandingType" => parcel.landing_type,
    "Name" => parcel.name,
    "Status" => parcel.status,
    "LocalID" => parcel.local_id,
    "MediaAutoScale" => parcel.media.auto_scale => as_digit,
    "MediaID" => parcel.media.texture,
    "MediaURL" => parcel.media.url,
    "MusicURL" => parcel.music_url,
    "MediaType" => parcel.media.mime_type,
    "MediaDesc" => parcel.media.description,
    "MediaH" => parcel.media.height,
    "MediaW" => parcel.media.width,
    "MediaLoop" => parcel.media.looping,
    "ObscureMOAP" => parcel.media.obscure_prim_media,
    "OwnerID" => parcel.owner,
    "ParcelAccessList" => parcel.access,
    "PassHours" => parcel.pass_hours,
    "PassPrice" => parcel.pass_price,
    "SalePrice" => parcel.sale_price,
    "SnapshotID" => parcel.snapshot,
    "UserLocation" => parcel.landing_point,
    "UserLookAt" => parcel.landing_look_at,
    "OtherCleanTime" => parcel.auto_return_minutes,
    "SeeAVs" => parcel.see_avatars => as_digit,
    "AnyAVSnds" => parcel.any_avatar_sounds => as_digit,
    "GrpAVSnds" => parcel.group_avatar_sounds => as_digit,
    "Environment" => parcel.environment => if_set,
}
// OpenSimulator always writes a dwell of 0.
derived "Area" | "Dwell",
unknown |element| parcel.unknown.push(element.keep()),
rest |out| {
    out.plain("Area", parcel.area());
    out.plain("Dwell", 0);
    out.kept(&parcel.unknown);
});

record!(AccessEntry, |entry| {
    "AgentID" => entry.agent,
    "Time" => entry.expires,
    "AccessList" => entry.flags,
}
unknown |_| {});

impl Value for Vec<SpawnPoint> {
    /// Adds one point.
    fn read(&mut self, from: Element<'_>, notes: &mut Notes<'_>) {
        match triple(from.text().trim()) {
            Some([yaw, pitch, distance]) => self.push(SpawnPoint { yaw, pitch, distance }),
            None => notes.ignored(from, from.text(), "three finite numbers"),
        }
    }

    fn write(&self, name: &str, out: &mut Writer) {
        for SpawnPoint { yaw, pitch, distance } in self {
            out.plain(name, format_args!("{yaw},{pitch},{distance}"));
        }
    }
}

/// Implements the settings document from a table for each group of its elements.
macro_rules! groups {
    (|$it:ident| $($group:literal { $($name:literal => $field:expr,)* })*) => {
        fn read_group($it: &mut RegionSettings, group: Element<'_>, notes: &mut Notes<'_>) {
            if ![$($group),*].contains(&group.name()) {
                return $it.unknown.push(group.keep());
            }
            for child in group.children() {
                match child.name() {
                    $($($name => $field.read(child, notes),)*)*
                    name => {
                        let name = format!("{}/{name}", group.name());
                        $it.unknown.push(UnknownElement { name, ..child.keep() });
                    }
                }
            }
        }

        fn write_groups($it: &RegionSettings, out: &mut Writer) {
            $(
                // OpenSimulator fails on an environment that is empty.
                if $group != "Environment" || !$it.environment.is_empty() {
                    out.element($group, |out| {
                        $(out.field($name, &$field);)*
                        out.kept(unknown_in($it, Some($group)));
                    });
                }
            )*
        }
    };
}

fn unknown_in<'a>(
    settings: &'a RegionSettings,
    group: Option<&'a str>,
) -> impl Iterator<Item = &'a UnknownElement> {
    let unknown = settings.unknown.iter();
    unknown.filter(move |kept| kept.name.split_once('/').map(|(group, _)| group) == group)
}

pub fn write_settings(settings: &RegionSettings) -> String {
    let mut settings = settings.clone();
    // An archive's limit is kept but not applied. One that a manager has set takes its place.
    if settings.agent_limit > 0 {
        let name = "General/AgentLimit";
        settings.unknown.retain(|kept| kept.name != name);
        let xml = format!("<AgentLimit>{}</AgentLimit>", settings.agent_limit);
        settings.unknown.push(UnknownElement { name: name.into(), xml: xml.into() });
    }
    let mut out = Writer::new(Dialect::Settings);
    out.element("RegionSettings", |out| {
        write_groups(&settings, out);
        out.kept(unknown_in(&settings, None));
    });
    out.finish()
}

pub fn settings(xml: &[u8], notes: &mut Notes<'_>) -> Result<RegionSettings, XmlError> {
    let mut settings = RegionSettings::default();
    with_root(xml, "RegionSettings", |root| {
        root.children().for_each(|group| read_group(&mut settings, group, notes));
    })?;
    let defaults = RegionSettings::DEFAULT_TERRAIN_TEXTURES;
    for (texture, default) in settings.terrain_textures.iter_mut().zip(defaults) {
        *texture = texture.non_nil().unwrap_or(default);
    }
    settings.telehub = settings.telehub.and_then(PrimId::non_nil);
    Ok(settings)
}

groups!(|settings|
    "General" {
        "AllowDamage" => settings.allow_damage,
        "AllowLandResell" => settings.allow_land_resell,
        "AllowLandJoinDivide" => settings.allow_land_join_divide,
        "BlockFly" => settings.block_fly,
        "BlockLandShowInSearch" => settings.block_show_in_search,
        "BlockTerraform" => settings.block_terraform,
        "DisableCollisions" => settings.disable_collisions,
        "DisablePhysics" => settings.disable_physics,
        "DisableScripts" => settings.disable_scripts,
        "MaturityRating" => settings.maturity,
        "RestrictPushing" => settings.restrict_pushing,
        "ObjectBonus" => settings.object_bonus,
    }
    "GroundTextures" {
        "Texture1" => settings.terrain_textures[0],
        "Texture2" => settings.terrain_textures[1],
        "Texture3" => settings.terrain_textures[2],
        "Texture4" => settings.terrain_textures[3],
        "PBR1" => settings.terrain_materials[0],
        "PBR2" => settings.terrain_materials[1],
        "PBR3" => settings.terrain_materials[2],
        "PBR4" => settings.terrain_materials[3],
        "ElevationLowSW" => settings.terrain_start_heights[0],
        "ElevationLowNW" => settings.terrain_start_heights[1],
        "ElevationLowSE" => settings.terrain_start_heights[2],
        "ElevationLowNE" => settings.terrain_start_heights[3],
        "ElevationHighSW" => settings.terrain_height_ranges[0],
        "ElevationHighNW" => settings.terrain_height_ranges[1],
        "ElevationHighSE" => settings.terrain_height_ranges[2],
        "ElevationHighNE" => settings.terrain_height_ranges[3],
    }
    "Terrain" {
        "WaterHeight" => settings.water_height,
        "TerrainRaiseLimit" => settings.terrain_raise_limit,
        "TerrainLowerLimit" => settings.terrain_lower_limit,
        "UseEstateSun" => settings.use_estate_sun,
        "FixedSun" => settings.fixed_sun,
        "SunPosition" => settings.sun_position,
    }
    "Telehub" {
        "TelehubObject" => settings.telehub,
        "SpawnPoint" => settings.spawn_points,
    }
    "Environment" {
        "data" => settings.environment,
    }
    "Estate" {
    }
);
