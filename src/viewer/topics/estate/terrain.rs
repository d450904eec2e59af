//! The Terrain tab. One Apply sends the water, the surfaces, their heights and then a commit.

use super::{Request, announce, not_yet, parse, within};
use crate::services::{Refusal, Services};
use crate::viewer::{Handled, Region};
use region_format::{AssetId, AssetType, RegionSettings};
use std::ops::RangeInclusive;

/// Well beyond what the window offers, in metres.
pub const HEIGHTS: RangeInclusive<f32> = -10_000.0..=10_000.0;
/// There are four surfaces, and four corners.
const SLOTS: usize = 4;

pub(super) fn set_water_and_limits(region: &mut Region, request: &Request) -> Handled {
    let highest = *HEIGHTS.end();
    let settings = RegionSettings {
        water_height: within("water height", request.value(0)?, HEIGHTS)?,
        terrain_raise_limit: within("raise limit", request.value(1)?, 0.0..=highest)?,
        terrain_lower_limit: within("lower limit", request.value(2)?, -highest..=0.0)?,
        ..region.scene.settings().clone()
    };
    region.save_settings(settings, announce)
}

pub(super) fn bake_or_revert(region: &mut Region, request: &Request) -> Handled {
    let baked = &mut *region.local.baked_terrain.lock();
    match request.params.first().map(String::as_str) {
        Some("bake") => *baked = Default::default(),
        Some("revert") => region.scene.revert_terrain(baked),
        _ => return Err(not_yet("swap, upload or download terrain from the viewer")),
    }
    Ok(())
}

/// Each parameter is a slot's number, a space and that slot's value.
fn by_slot<T>(
    request: &Request,
    read: impl Fn(&str) -> Result<T, Refusal>,
) -> Result<[Option<T>; SLOTS], Refusal> {
    let mut slots = [const { None }; SLOTS];
    for param in &request.params {
        let (number, value) = split(param)?;
        let slot = slots.get_mut(parse::<usize>(number)?);
        *slot.ok_or_else(|| Refusal(format!("The terrain has no slot {number}.")))? =
            Some(read(value)?);
    }
    Ok(slots)
}

fn split(text: &str) -> Result<(&str, &str), Refusal> {
    text.trim().split_once(' ').ok_or_else(|| Refusal(format!("{text:?} lacks a value.")))
}

/// A material leaves the slot's texture to viewers that cannot draw it. A texture is for all.
pub(super) fn set_surfaces(region: &mut Region, request: &Request) -> Handled {
    let wanted = by_slot(request, |id| parse(id).map(AssetId))?;
    let before = region.scene.settings();
    let (textures, materials) = (before.terrain_textures, before.terrain_materials);
    let find_kinds = move |services: &Services| {
        let mut surfaces = Vec::new();
        for (slot, id) in wanted.into_iter().enumerate().filter_map(|(n, id)| Some((n, id?))) {
            // What is there already may stay, even if an archive came without it.
            let kind = match () {
                () if id == textures[slot] => Some(AssetType::TEXTURE),
                () if id == materials[slot] => continue,
                () => services.assets.get(id)?.map(|asset| asset.kind),
            };
            let Some(kind @ (AssetType::TEXTURE | AssetType::MATERIAL)) = kind else {
                return Err(Refusal(format!("There is no texture or material {id}.")));
            };
            surfaces.push((slot, id, kind));
        }
        Ok(surfaces)
    };
    region.with_services(request.agent, find_kinds, |region, surfaces| {
        let mut settings = region.scene.settings().clone();
        for (slot, id, kind) in surfaces {
            if kind == AssetType::MATERIAL {
                settings.terrain_materials[slot] = id;
            } else {
                settings.terrain_textures[slot] = id;
                settings.terrain_materials[slot] = AssetId::NIL;
            }
        }
        region.scene.set_settings(settings);
        Ok(())
    })
}

pub(super) fn set_heights(region: &mut Region, request: &Request) -> Handled {
    let height = |text: &str| within("texture height", parse(text)?, HEIGHTS);
    let corners = by_slot(request, |both| {
        let (start, range) = split(both)?;
        Ok((height(start)?, height(range)?))
    })?;
    let mut settings = region.scene.settings().clone();
    for (corner, heights) in corners.into_iter().enumerate() {
        if let Some((start, range)) = heights {
            settings.terrain_start_heights[corner] = start;
            settings.terrain_height_ranges[corner] = range;
        }
    }
    region.scene.set_settings(settings);
    Ok(())
}

pub(super) fn commit(region: &mut Region, request: &Request) -> Handled {
    let agent = request.agent;
    // By way of their lane, so as to come after the surfaces.
    region.with_services(
        agent,
        |_| Ok(()),
        move |region, ()| region.save_settings(region.scene.settings().clone(), announce),
    )
}
