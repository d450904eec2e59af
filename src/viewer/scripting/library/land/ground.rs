//! The ground, the water and the wind.

use super::rights::{self, spend_as_manager};
use super::{Acting, Library, Reading, Stop, here, refused};
use crate::scene::terraform::{Action, Dab, Reach, Strokes};
use crate::viewer::allowance::Rate;
use crate::viewer::scripting::context::Arguments;
use crate::viewer::scripting::library::outcome::mistake;
use crate::viewer::topics::estate::{HEIGHTS, announce, within};
use crate::viewer::topics::terraform::ACTIONS;
use glam::{UVec2, Vec2, Vec3};
use region_format::{AssetId, AssetType, RegionSettings};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

const DABS: Rate = Rate { burst: 200, each: Duration::from_millis(20) };
/// A standard region's worth at once.
const POINTS: Rate = Rate { burst: 65_536, each: Duration::from_millis(1) };
/// In the machine's units: a change copies one tile's heights, and the list of all tiles.
const TILE_COST: i64 = 2_000;
const COST_PER_TILE: i64 = 20;
/// OpenSimulator's usual wind: at random in each square of 16 m, and new every 150 of its frames.
const WIND_MODEL: &str = "SimpleRandomWind";
const GUST_METRES: f32 = 16.0;
const GUST_SECONDS: u64 = 14;

struct Wind {
    strength: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self { strength: 1.0 }
    }
}

pub(super) fn register(library: &mut Library) {
    library.read("llWater", |me, _| me.scene.settings().water_height);
    library.read("llGround", |me, given| {
        let place = here(me) + given.vector(0);
        me.scene.terrain().height_at(place.x, place.y)
    });
    library.read("llGroundNormal", normal);
    library.read("llGroundSlope", slope);
    library.read("llGroundContour", |me, given| slope(me, given).truncate().perp().extend(0.0));
    library.act("llModifyLand", modify);
    for name in ["osGetTerrainHeight", "osTerrainGetHeight"] {
        library
            .read(name, |me, given| point(me, given).map(|at| me.scene.terrain().get(at.x, at.y)));
    }
    library.act("osSetTerrainHeight", set_height);
    library.act("osTerrainSetHeight", set_height);
    // Viewers and physics follow each change already.
    library.read("osTerrainFlush", |_, _| ());
    library.act("osSetRegionWaterHeight", set_water);
    library.act("osSetTerrainTexture", set_texture);
    library.act("osSetTerrainTextures", set_textures);
    library.act("osSetTerrainTextureHeight", set_texture_heights);

    library.read("llWind", wind);
    library.read("osWindActiveModelPluginName", |_, _| WIND_MODEL);
    library.read("osGetWindParam", |me, given| match (given.text(0), given.text(1)) {
        (WIND_MODEL, "strength") => Ok(wind_strength(me)),
        _ => Err(Stop::Fail(format!("the wind's only parameter is {WIND_MODEL}'s strength"))),
    });
    library.act("osSetWindParam", |me, given| {
        spend_as_manager(me).map(|()| {
            if (given.text(0), given.text(1)) == (WIND_MODEL, "strength") {
                me.shared::<Wind>().strength = given.float(2);
            }
        })
    });
}

fn normal(me: &mut Reading, given: Arguments) -> Vec3 {
    let (terrain, at) = (me.scene.terrain(), (here(me) + given.vector(0)).truncate().as_uvec2());
    let UVec2 { x, y } = at.min(UVec2::splat(me.scene.size().metres()));
    let drop = |east, north| terrain.get(x, y) - terrain.get(x + east, y + north);
    Vec3::new(drop(1, 0), drop(0, 1), 1.0).normalize_or(Vec3::Z)
}

/// Straight downhill.
fn slope(me: &mut Reading, given: Arguments) -> Vec3 {
    let normal = normal(me, given);
    normal.with_z(0.0 - normal.truncate().length_squared() / normal.z).normalize_or_zero()
}

fn point(me: &Reading, given: Arguments) -> Result<UVec2, Stop> {
    let inside = |index| {
        u32::try_from(given.integer(index)).ok().filter(|it| *it < me.scene.size().metres())
    };
    let at = inside(0).zip(inside(1)).map(UVec2::from);
    at.ok_or_else(|| Stop::Fail("that point is outside the region".into()))
}

/// False if none of the ground there is the owner's to shape.
fn shape(me: &mut Acting, dab: Dab) -> bool {
    me.spent += TILE_COST + COST_PER_TILE * me.region.scene.terrain().tiles().len() as i64;
    let (owner, region) = (me.prim().owner, &mut *me.region);
    let baked = &mut *region.local.baked_terrain.lock();
    region.scene.terraform(region.now, owner, dab, (baked, &mut Strokes::default())).is_ok()
}

/// The sizes and strengths are OpenSimulator's.
fn modify(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let action = usize::try_from(given.integer(0)).ok().and_then(|it| ACTIONS.get(it));
    let Some(&action) = action else { return Ok(()) };
    let (size, radius) = match given.integer(1) {
        brush @ 0..=2 => (brush as f32 + 1.0, brush as f32 + 1.0),
        _ => (3.0, 4.0),
    };
    let strength = match action {
        Action::Flatten => 7.29 * size * size,
        Action::Smooth | Action::Revert => 0.06 * size * size,
        Action::Roughen => 0.46 * size * size,
        Action::Raise | Action::Lower => 0.25,
    };
    rights::spend(me, "shaping of land", DABS)?;
    let at = here(&me.read());
    let reach = Reach::Brush { centre: at.truncate(), radius };
    shape(me, Dab { action, reach, strength, level: at.z });
    Ok(())
}

fn set_height(me: &mut Acting, given: Arguments) -> Result<bool, Stop> {
    let at = point(&me.read(), given)?.as_vec2();
    rights::spend(me, "setting of heights", POINTS)?;
    let reach = Reach::Selection { low: at, high: at, parcel: None };
    Ok(shape(me, Dab { action: Action::Flatten, reach, strength: f32::MAX, level: given.float(2) }))
}

pub(super) fn change_settings(
    me: &mut Acting,
    change: impl FnOnce(&mut RegionSettings),
) -> Result<(), Stop> {
    spend_as_manager(me)?;
    let mut settings = me.region.scene.settings().clone();
    change(&mut settings);
    if settings != *me.region.scene.settings() {
        me.region.save_settings(settings, announce).map_err(refused)?;
    }
    Ok(())
}

fn height(given: Arguments, index: usize) -> Result<f32, Stop> {
    within("height", given.float(index), HEIGHTS).map_err(refused)
}

/// One of the four surfaces or corners.
fn slot(given: Arguments) -> Option<usize> {
    usize::try_from(given.integer(0)).ok().filter(|slot| *slot < 4)
}

fn set_water(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let height = height(given, 0)?;
    change_settings(me, |settings| settings.water_height = height)
}

fn set_texture(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some((slot, id)) = slot(given).zip(given.key::<AssetId>(1).non_nil()) else {
        return Ok(());
    };
    change_settings(me, |settings| settings.terrain_textures[slot] = id)
}

/// They are for viewers that draw no PBR terrain (0), for those that do (1), or for both (2).
fn set_textures(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let (names, whom) = (given.list(0), given.integer(1));
    if names.len() != 4 || !(0..=2).contains(&whom) {
        return mistake("it takes a list of four, and a number from 0 to 2");
    }
    let mut ids = Vec::new();
    for (slot, name) in names.iter().map(|it| &**it.text()).enumerate() {
        let material = || me.asset(name, AssetType::MATERIAL).filter(|_| whom == 1);
        match me.asset(name, AssetType::TEXTURE).or_else(material) {
            Some(id) => ids.extend(id.non_nil().map(|id| (slot, id))),
            None if name.is_empty() => {}
            None => return mistake(format!("there is no texture named {name:?}")),
        }
    }
    change_settings(me, |settings| {
        for (slot, id) in ids {
            if whom != 1 {
                settings.terrain_textures[slot] = id;
            }
            if whom != 0 {
                settings.terrain_materials[slot] = id;
            }
        }
    })
}

fn set_texture_heights(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let Some(corner) = slot(given) else { return Ok(()) };
    let (start, range) = (height(given, 1)?, height(given, 2)?);
    change_settings(me, |settings| {
        settings.terrain_start_heights[corner] = start;
        settings.terrain_height_ranges[corner] = range;
    })
}

fn wind_strength(me: &Reading) -> f32 {
    me.shared.find::<Wind>().unwrap_or(&Wind::default()).strength
}

/// A hash of the place and the time stands for dice, so that it costs nothing until it is asked for.
fn wind(me: &mut Reading, given: Arguments) -> Vec3 {
    let square = ((here(me) + given.vector(0)).truncate() / GUST_METRES).as_uvec2();
    let seed = (me.info.id, square.to_array(), me.scene.since_1970().as_secs() / GUST_SECONDS);
    let dice = BuildHasherDefault::<DefaultHasher>::new().hash_one(seed);
    let gust = Vec2::new(f32::from(dice as i16), f32::from((dice >> 16) as i16)) / 32_768.0;
    (gust * wind_strength(me)).extend(0.0)
}
