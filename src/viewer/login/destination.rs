//! Where a login may arrive.

use super::request::Start;
use crate::services::{Arrival, Grid, GridUser, Place, RegionInfo, ServiceResult};
use glam::Vec3;

/// Keeps an arrival off the border, where the first step would be a crossing.
const BORDER_METRES: f32 = 0.5;
const MAX_HEIGHT_METRES: f32 = 10_000.0;

pub struct Destination {
    pub region: RegionInfo,
    pub position: Vec3,
    pub look_at: Vec3,
    pub arrival: Arrival,
}

impl Destination {
    /// Without a usable position it is the centre, at a height that the region raises to the ground.
    fn new(region: RegionInfo, position: Option<Vec3>, look_at: Vec3, arrival: Arrival) -> Self {
        let side = region.size.metres() as f32;
        let centre = Vec3::new(side / 2.0, side / 2.0, 0.0);
        let position = position.filter(|position| position.is_finite()).unwrap_or(centre).clamp(
            Vec3::new(BORDER_METRES, BORDER_METRES, 0.0),
            Vec3::new(side - BORDER_METRES, side - BORDER_METRES, MAX_HEIGHT_METRES),
        );
        Self { region, position, look_at: look_at.with_z(0.0).normalize_or(Vec3::X), arrival }
    }
}

/// The places to try, best first.
pub fn candidates(
    grid: &dyn Grid,
    user: &GridUser,
    start: &Start,
) -> ServiceResult<Vec<Destination>> {
    let remembered = match start {
        Start::Last => remembered(grid, user.last, Arrival::Last)?,
        Start::Home => remembered(grid, user.home, Arrival::Home)?,
        Start::Chosen { region, position } => match grid.by_name(region)? {
            // Whoever names a region is told why it refuses, and not put somewhere else.
            Some(region) => {
                return Ok(vec![Destination::new(region, *position, Vec3::X, Arrival::Chosen)]);
            }
            None => None,
        },
    };
    Ok(remembered.into_iter().chain(default(grid)?).collect())
}

/// Where going home would lead.
pub fn home(grid: &dyn Grid, user: &GridUser) -> ServiceResult<Option<Destination>> {
    Ok(candidates(grid, user, &Start::Home)?.into_iter().next())
}

fn remembered(
    grid: &dyn Grid,
    place: Option<Place>,
    arrival: Arrival,
) -> ServiceResult<Option<Destination>> {
    let Some(Place { region, position, look_at }) = place else { return Ok(None) };
    Ok(grid.by_id(region)?.map(|region| Destination::new(region, Some(position), look_at, arrival)))
}

fn default(grid: &dyn Grid) -> ServiceResult<Option<Destination>> {
    let region = grid.default_region()?;
    Ok(region.map(|region| Destination::new(region, None, Vec3::X, Arrival::Default)))
}
