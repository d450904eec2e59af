//! The `LandData` and `RegionSettings` documents.

use super::value::{Value, record, triple};
use super::{Element, Notes, XmlError, with_root};
use crate::{AccessEntry, Parcel, PrimId, RegionSettings, SpawnPoint, UnknownElement};

/// The bitmap is as the file has it, for the size of the region that it was saved from.
pub fn parcel(xml: &[u8], notes: &mut Notes<'_>) -> Result<Parcel, XmlError> {
    let mut parcel = Parcel::default();
    with_root(xml, "LandData", |root| parcel.read(root, notes))?;
    Ok(parcel)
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
    "MediaAutoScale" => parcel.media.auto_scale,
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
    "SeeAVs" => parcel.see_avatars,
    "AnyAVSnds" => parcel.any_avatar_sounds,
    "GrpAVSnds" => parcel.group_avatar_sounds,
    "Environment" => parcel.environment,
}
// OpenSimulator always writes a dwell of 0.
derived "Area" | "Dwell",
unknown |element| parcel.unknown.push(element.keep()));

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
}

pub fn settings(xml: &[u8], notes: &mut Notes<'_>) -> Result<RegionSettings, XmlError> {
    let mut settings = RegionSettings::default();
    with_root(xml, "RegionSettings", |root| {
        for group in root.children() {
            match GROUPS.iter().find(|name| **name == group.name()) {
                Some(name) => Group { name, settings: &mut settings }.read(group, notes),
                None => settings.unknown.push(group.keep()),
            }
        }
    })?;
    let defaults = RegionSettings::DEFAULT_TERRAIN_TEXTURES;
    for (texture, default) in settings.terrain_textures.iter_mut().zip(defaults) {
        *texture = texture.non_nil().unwrap_or(default);
    }
    settings.telehub = settings.telehub.and_then(PrimId::non_nil);
    Ok(settings)
}

/// The elements that settings are grouped under. No name is used in two of them.
const GROUPS: [&str; 6] =
    ["General", "GroundTextures", "Terrain", "Telehub", "Environment", "Estate"];

struct Group<'a> {
    name: &'static str,
    settings: &'a mut RegionSettings,
}

record!(Group<'_>, |group| {
    "AllowDamage" => group.settings.allow_damage,
    "AllowLandResell" => group.settings.allow_land_resell,
    "AllowLandJoinDivide" => group.settings.allow_land_join_divide,
    "BlockFly" => group.settings.block_fly,
    "BlockLandShowInSearch" => group.settings.block_show_in_search,
    "BlockTerraform" => group.settings.block_terraform,
    "DisableCollisions" => group.settings.disable_collisions,
    "DisablePhysics" => group.settings.disable_physics,
    "DisableScripts" => group.settings.disable_scripts,
    "MaturityRating" => group.settings.maturity,
    "RestrictPushing" => group.settings.restrict_pushing,
    "ObjectBonus" => group.settings.object_bonus,
    "Texture1" => group.settings.terrain_textures[0],
    "Texture2" => group.settings.terrain_textures[1],
    "Texture3" => group.settings.terrain_textures[2],
    "Texture4" => group.settings.terrain_textures[3],
    "PBR1" => group.settings.terrain_materials[0],
    "PBR2" => group.settings.terrain_materials[1],
    "PBR3" => group.settings.terrain_materials[2],
    "PBR4" => group.settings.terrain_materials[3],
    "ElevationLowSW" => group.settings.terrain_start_heights[0],
    "ElevationLowNW" => group.settings.terrain_start_heights[1],
    "ElevationLowSE" => group.settings.terrain_start_heights[2],
    "ElevationLowNE" => group.settings.terrain_start_heights[3],
    "ElevationHighSW" => group.settings.terrain_height_ranges[0],
    "ElevationHighNW" => group.settings.terrain_height_ranges[1],
    "ElevationHighSE" => group.settings.terrain_height_ranges[2],
    "ElevationHighNE" => group.settings.terrain_height_ranges[3],
    "WaterHeight" => group.settings.water_height,
    "TerrainRaiseLimit" => group.settings.terrain_raise_limit,
    "TerrainLowerLimit" => group.settings.terrain_lower_limit,
    "UseEstateSun" => group.settings.use_estate_sun,
    "FixedSun" => group.settings.fixed_sun,
    "SunPosition" => group.settings.sun_position,
    "TelehubObject" => group.settings.telehub,
    "SpawnPoint" => group.settings.spawn_points,
    "data" => group.settings.environment,
}
unknown |element| {
    let name = format!("{}/{}", group.name, element.name());
    group.settings.unknown.push(UnknownElement { name, ..element.keep() })
});
