//! Regions' settings, land and objects, put together as an archive's would be.

use super::prims::{self, ELSEWHERE};
use super::row::Row;
use super::source::{Source, Store, Table, Unwanted};
use super::terrain;
use crate::host::config::RegionConfig;
use anyhow::{Result, ensure};
use region_format::oar::Archive;
use region_format::*;
use std::collections::HashMap;

const SETTINGS: Table = Store::REGIONS.table("regionsettings", "regionuuid");
const ENVIRONMENTS: Table = Store::REGIONS.table("regionenvironment", "region_id");
const SPAWN_POINTS: Table = Store::REGIONS.table("spawn_points", "regionid");
const TERRAIN: Table = Store::REGIONS.table("terrain", "regionuuid");
const LAND: Table = Store::REGIONS.table("land", "uuid");
const ACCESS: Table = Store::REGIONS.table("landaccesslist", "landuuid");

/// What a region has until a manager chooses a limit.
const UNCHOSEN_AGENT_LIMIT: u32 = 40;
/// In the order of `RegionSettings`.
const CORNERS: [&str; 4] = ["sw", "nw", "se", "ne"];

pub struct Region<'a> {
    pub config: &'a RegionConfig,
    pub archive: Archive,
    /// When it was changed, and the notecard. Heartland has one for each estate.
    pub covenant: (u32, AssetId),
    terrain_revision: Option<i64>,
}

struct Regions<'a>(Vec<Region<'a>>);

impl<'a> Regions<'a> {
    fn get(&mut self, id: RegionId) -> Result<&mut Region<'a>> {
        Ok(self.0.iter_mut().find(|region| region.config.id == id).ok_or(ELSEWHERE)?)
    }

    fn settings(&mut self, id: RegionId) -> Result<&mut RegionSettings> {
        Ok(self.get(id)?.archive.settings.get_or_insert_default())
    }
}

pub fn read<'a>(source: &mut Source, configs: &'a [RegionConfig]) -> Result<Vec<Region<'a>>> {
    let empty = |config| {
        let (archive, covenant, terrain_revision) = Default::default();
        Region { config, archive, covenant, terrain_revision }
    };
    let mut regions = Regions(configs.iter().map(empty).collect());
    read_settings(source, &mut regions)?;
    read_land(source, &mut regions)?;
    for (region, object) in prims::read(source, |id| configs.iter().any(|it| it.id == id))? {
        regions.get(region)?.archive.add_object(object);
    }
    Ok(regions.0)
}

fn read_settings(source: &mut Source, regions: &mut Regions) -> Result<()> {
    source.each(SETTINGS, |row, _| {
        let region = regions.get(row.id("regionuuid")?)?;
        region.covenant = (row.get("covenant_datetime"), row.get("covenant"));
        region.archive.settings = Some(settings(row));
        Ok(())
    })?;
    source.each(ENVIRONMENTS, |row, report| {
        let (id, text) = (row.id("region_id")?, row.get::<String>("llsd_settings"));
        let name = &regions.get(id)?.config.name;
        if !text.is_empty() && !text.contains("day_cycle") {
            let warning = "its sky is WindLight's, which is kept for exports but not shown";
            report.warnings.add(format_args!("region {name:?}: {warning}"));
        }
        regions.settings(id)?.environment = text;
        Ok(())
    })?;
    source.each(SPAWN_POINTS, |row, _| {
        let [yaw, pitch, distance] = ["yaw", "pitch", "distance"].map(|column| row.get(column));
        let points = &mut regions.settings(row.id("regionid")?)?.spawn_points;
        points.push(SpawnPoint { yaw, pitch, distance });
        Ok(())
    })?;
    Ok(())
}

fn read_land(source: &mut Source, regions: &mut Regions) -> Result<()> {
    source.each(TERRAIN, |row, _| {
        let (region, revision) = (regions.get(row.id("regionuuid")?)?, row.get("revision"));
        let is_newest = region.terrain_revision < Some(revision);
        ensure!(is_newest, Unwanted("their region has a later revision"));
        let (width, heights) = terrain::decode(revision, &row.get::<Vec<u8>>("heightfield"))?;
        region.archive.set_terrain(width, heights, region.config.size);
        region.terrain_revision = Some(revision);
        Ok(())
    })?;
    let mut places = HashMap::<ParcelId, _>::new();
    source.each(LAND, |row, _| {
        let (region, id) = (regions.get(row.id("regionuuid")?)?, row.id("uuid")?);
        let place = (region.config.id, region.archive.parcels.len());
        let added = region.archive.add_parcel(Parcel { id, ..parcel(row) }, region.config.size);
        ensure!(added.is_ok(), "its bitmap does not fit the region {:?}", region.config.name);
        places.insert(id, place);
        Ok(())
    })?;
    source.each(ACCESS, |row, _| {
        let place = places.get(&row.id("landuuid")?);
        let &(region, place) = place.ok_or(Unwanted("their parcel is not carried over"))?;
        let flags = AccessFlags::from_bits_retain(row.get("flags"));
        let entry =
            AccessEntry { agent: row.id("accessuuid")?, expires: row.get("expires"), flags };
        regions.get(region)?.archive.parcels[place].access.push(entry);
        Ok(())
    })?;
    Ok(())
}

fn settings(row: &Row) -> RegionSettings {
    let usual = RegionSettings::default();
    let layers = |prefix| [1, 2, 3, 4].map(|n| row.get::<AssetId>(&format!("{prefix}{n}")));
    let corners = |n, usual| CORNERS.map(|at| row.or(&format!("elevation_{n}_{at}"), usual));
    let (textures, agent_limit) = (layers("terrain_texture_"), row.get("agent_limit"));
    RegionSettings {
        allow_damage: row.get("allow_damage"),
        allow_land_resell: row.or("allow_land_resell", usual.allow_land_resell),
        allow_land_join_divide: row.or("allow_land_join_divide", usual.allow_land_join_divide),
        block_fly: row.get("block_fly"),
        block_show_in_search: row.get("block_show_in_search"),
        block_terraform: row.get("block_terraform"),
        disable_collisions: row.get("disable_collisions"),
        disable_physics: row.get("disable_physics"),
        disable_scripts: row.get("disable_scripts"),
        restrict_pushing: row.get("restrict_pushing"),
        maturity: row.get("maturity"),
        agent_limit: if agent_limit == UNCHOSEN_AGENT_LIMIT { 0 } else { agent_limit },
        object_bonus: row.or("object_bonus", usual.object_bonus),
        terrain_textures: std::array::from_fn(|layer| {
            textures[layer].non_nil().unwrap_or(usual.terrain_textures[layer])
        }),
        terrain_materials: layers("terrainpbr"),
        terrain_start_heights: corners(1, usual.terrain_start_heights[0]),
        terrain_height_ranges: corners(2, usual.terrain_height_ranges[0]),
        water_height: row.or("water_height", usual.water_height),
        terrain_raise_limit: row.or("terrain_raise_limit", usual.terrain_raise_limit),
        terrain_lower_limit: row.or("terrain_lower_limit", usual.terrain_lower_limit),
        use_estate_sun: row.or("use_estate_sun", usual.use_estate_sun),
        fixed_sun: row.get("fixed_sun"),
        sun_position: row.get("sun_position"),
        telehub: row.get::<PrimId>("telehubobject").non_nil(),
        ..usual
    }
}

fn parcel(row: &Row) -> Parcel {
    let usual = Parcel::default();
    let media_size: String = row.get("mediasize");
    let mut sides = media_size.split(',').map(|side| side.trim().parse().unwrap_or(0));
    Parcel {
        local_id: row.get("locallandid"),
        name: row.get("name"),
        description: row.get("description|desc"),
        owner: row.get("owneruuid"),
        group: row.get("groupuuid"),
        group_owned: row.get("isgroupowned"),
        flags: row.optional("landflags").map_or(usual.flags, ParcelFlags::from_bits_retain),
        bitmap: row.get("bitmap"),
        category: row.get("category"),
        status: row.get("landstatus"),
        claim_date: row.get("claimdate"),
        claim_price: row.get("claimprice"),
        sale_price: row.get("saleprice"),
        auction_id: row.get("auctionid"),
        authorized_buyer: row.get("authbuyerid"),
        pass_hours: row.get("passhours"),
        pass_price: row.get("passprice"),
        landing_type: row.or("landingtype", usual.landing_type),
        landing_point: row.vector("userlocation"),
        landing_look_at: row.vector("userlookat"),
        snapshot: row.get("snapshotuuid"),
        music_url: row.get("musicurl"),
        media: ParcelMedia {
            url: row.get("mediaurl"),
            texture: row.get("mediatextureuuid"),
            mime_type: row.or("mediatype", usual.media.mime_type.clone()),
            description: row.get("mediadescription"),
            width: sides.next().unwrap_or(0),
            height: sides.next().unwrap_or(0),
            auto_scale: row.get("mediaautoscale"),
            looping: row.get("medialoop"),
            obscure_prim_media: row.get("obscuremedia"),
        },
        auto_return_minutes: row.get("othercleantime"),
        see_avatars: row.or("seeavs", true),
        any_avatar_sounds: row.or("anyavsounds", true),
        group_avatar_sounds: row.or("groupavsounds", true),
        environment: row.get("environment"),
        ..usual
    }
}
