//! Parcels, the ground, the sky and the region that a script is in.

mod access;
mod details;
mod grid;
mod ground;
mod lightshare;
mod media;
mod parcels;
mod region;
mod rights;
mod sky;

pub use rights::{owner_allows, spend};

use super::{Acting, Arguments, Library, Reading, Stop};
use crate::scene::Scene;
use crate::scene::land::LandError;
use crate::script::Value;
use crate::services::Refusal;
use glam::Vec3;
use region_format::Parcel;

/// Of rules, commands or details. There are fewer than 40 of each kind.
const MAX_LIST_LENGTH: usize = 1024;

pub(super) fn register(library: &mut Library) {
    access::register(library);
    details::register(library);
    grid::register(library);
    ground::register(library);
    lightshare::register(library);
    media::register(library);
    parcels::register(library);
    region::register(library);
    sky::register(library);
}

fn here(me: &Reading) -> Vec3 {
    me.scene.pose_for_scripts(me.place).0
}

fn parcel_here<'a>(me: &'a Acting) -> &'a Parcel {
    let scene = &me.region.scene;
    scene.land().at(scene.pose_for_scripts(me.place).0)
}

/// `None` outside the region.
fn parcel_at(scene: &Scene, at: Vec3) -> Option<&Parcel> {
    let side = 0.0..scene.size().metres() as f32;
    (side.contains(&at.x) && side.contains(&at.y)).then(|| scene.land().at(at))
}

fn bounded_list<'a>(given: Arguments<'a>, index: usize) -> Result<&'a [Value], Stop> {
    let list = Some(given.list(index)).filter(|list| list.len() <= MAX_LIST_LENGTH);
    list.ok_or_else(|| Stop::Mistake(format!("its list may hold {MAX_LIST_LENGTH} values")))
}

fn refused(Refusal(reason): Refusal) -> Stop {
    Stop::Mistake(reason)
}

fn land_refused(error: LandError) -> Stop {
    refused(error.into())
}
