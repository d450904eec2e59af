//! The grid, and its other regions.

use super::region::PLATFORM;
use super::{Acting, Library, Reading, Stop};
use crate::services::{RegionInfo, Services};
use crate::viewer::Simulator;
use crate::viewer::grid_info::GridInfo;
use crate::viewer::scripting::context::Arguments;
use crate::viewer::scripting::library::notecards::answer;
use crate::viewer::scripting::library::outcome::IntoValue;
use crate::viewer::topics::handshake::maturity;
use glam::{UVec2, Vec2, Vec3};
use region_format::AssetId;
use uuid::Uuid;

const POSITION: i32 = 5;
const STATUS: i32 = 6;
const RATING: i32 = 7;
const RELEASE: i32 = 128;
const MAX_NAME_BYTES: usize = 255;

pub(super) fn register(library: &mut Library) {
    library.read("osGetGridName", |me, _| me.settings.grid_name.clone());
    library.read("osGetGridNick", |me, _| grid_info(me).nick);
    library.read("osGetGridLoginURI", |me, _| grid_info(me).login_uri);
    for name in ["osGetGridHomeURI", "osGetGridGatekeeperURI"] {
        library.read(name, |me, _| grid_info(me).login_uri.trim_end_matches('/').to_owned());
    }
    library.read("osGetGridCustom", |me, given| match given.text(0) {
        "platform" => PLATFORM.into(),
        "login" => grid_info(me).login_uri,
        "gridname" => grid_info(me).name,
        "gridnick" => grid_info(me).nick,
        _ => String::new(),
    });
    library.act("osGetMapTexture", |me, _| {
        map_texture(&me.region.simulator.services, &me.region.local.info)
    });
    library.act("osGetRegionMapTexture", map_texture_of_named);
    library.act("llEdgeOfWorld", edge_of_world);
    library.act("llRequestSimulatorData", request_data);
}

fn grid_info(me: &Reading) -> GridInfo {
    let elsewhere = me.settings.grid.as_ref().and_then(|grid| grid.login_url.as_ref());
    let login_uri = elsewhere.map_or_else(|| me.info.server_uri.clone(), |url| format!("{url}/"));
    GridInfo::new(&me.settings.grid_name, &login_uri)
}

pub(super) fn corner(region: &RegionInfo) -> Vec3 {
    UVec2::from(region.handle.metres()).as_vec2().extend(0.0)
}

fn map_texture(services: &Services, region: &RegionInfo) -> AssetId {
    services.grid.listing(region.id).unwrap_or_default().map_texture
}

fn map_texture_of_named(me: &mut Acting, given: Arguments) -> Result<(), Stop> {
    let name = Some(given.short_text(0, MAX_NAME_BYTES).trim()).filter(|name| !name.is_empty());
    let name = name.unwrap_or(&me.region.local.info.name).to_owned();
    let find = move |services: &Services| {
        let found = match Uuid::try_parse(&name) {
            Ok(id) => services.grid.by_id(id.into()),
            Err(_) => services.grid.by_name(&name),
        };
        found.ok().flatten().map_or(AssetId::NIL, |region| map_texture(services, &region))
    };
    Err(me.wait_for(given.function, find, |_, texture| texture))
}

/// Whether there is no region a metre beyond where the line leaves this one.
fn edge_of_world(me: &mut Acting, given: Arguments) -> Result<bool, Stop> {
    let Some(way) = given.vector(1).truncate().try_normalize() else { return Ok(true) };
    let info = &me.region.local.info;
    let side = info.size.metres() as f32;
    let from = given.vector(0).truncate().clamp(Vec2::splat(0.5), Vec2::splat(side - 0.5));
    let bound = Vec2::select(way.cmpgt(Vec2::ZERO), Vec2::splat(side + 1.0), Vec2::NEG_ONE);
    let beyond = from + way * ((bound - from) / way).abs().min_element();
    let neighbours = &me.region.travel.neighbours;
    if neighbours.known().is_some() {
        return Ok(neighbours.at(info.handle, beyond.extend(0.0)).is_none());
    }
    let point = UVec2::from(info.handle.metres()).checked_add_signed(beyond.floor().as_ivec2());
    let find = move |it: &Services| it.grid.by_position(point?.x, point?.y).ok()?;
    Err(me.wait_for(given.function, find, |_, found| found.is_none()))
}

fn request_data(me: &mut Acting, given: Arguments) -> Result<Uuid, Stop> {
    let (name, what) = (given.short_text(0, MAX_NAME_BYTES).to_owned(), given.integer(1));
    if name == me.region.local.info.name {
        let rating = me.region.scene.settings().maturity;
        let data = describe(&me.region.local.info, Some(rating), what);
        return Ok(data.map_or(Uuid::nil(), |data| answer(me, data)));
    }
    let simulator = me.region.simulator.clone();
    let find = move |services: &Services| {
        let region = services.grid.by_name(&name).ok()??;
        describe(&region, rating(&simulator, &region), what)
    };
    let then = |me: &mut Acting, data: Option<String>| answer(me, data.unwrap_or("unknown".into()));
    Err(me.wait_for(given.function, find, then))
}

fn rating(simulator: &Simulator, region: &RegionInfo) -> Option<u8> {
    match simulator.region(region.id) {
        Some(local) => local.settings().ok().map(|settings| settings.maturity),
        None => simulator.services.grid.listing(region.id).map(|it| maturity(it.access)),
    }
}

fn describe(region: &RegionInfo, rating: Option<u8>, what: i32) -> Option<String> {
    let text = match (what, rating) {
        (POSITION, _) => return Some(corner(region).into_value().to_string()),
        (STATUS, _) => "up",
        (RATING, Some(0)) => "PG",
        (RATING, Some(1)) => "MATURE",
        (RATING, Some(_)) => "ADULT",
        (RATING, None) => "UNKNOWN",
        (RELEASE, _) => PLATFORM,
        _ => return None,
    };
    Some(text.into())
}
