//! The benchmark scene: small linksets on rolling ground, round a flat and empty plaza.

mod oar;

use crate::Random;
use glam::{Quat, Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use region_format::RegionSize;
use std::f32::consts::TAU;
use std::io::{self, Write};
use uuid::Uuid;

const PRIMS_PER_HOUSE: usize = 5;
// All in metres.
const PLAZA_HEIGHT: f32 = 25.0;
const PLAZA_HALF_SIDE: f32 = 40.0;
/// How far a house's root stays from the plaza and from the region's edge.
const SETBACK: f32 = 4.0;
const HILL_HEIGHT: f32 = 3.0;
/// How far from the plaza the hills reach their full height.
const FOOTHILLS: f32 = 30.0;

/// The same values give the same bytes.
#[derive(Clone, Copy)]
pub struct Town {
    pub size: RegionSize,
    pub prims: usize,
    pub seed: u64,
}

struct House {
    position: Vec3,
    /// The root is first.
    prims: Vec<Prim>,
}

struct Prim {
    id: Uuid,
    solid: Solid,
    offset: Vec3,
    rotation: Quat,
    scale: Vec3,
    colour: [u8; 3],
}

#[derive(Clone, Copy, PartialEq)]
enum Solid {
    Box,
    Cylinder,
    Prism,
    Sphere,
    Torus,
}

impl Town {
    pub fn write_oar(&self, out: impl Write) -> io::Result<()> {
        let side = self.size.metres();
        let spots = (0..side * side).map(|n| Vec2::new((n % side) as f32, (n / side) as f32));
        oar::write(out, self.size, spots.map(|spot| self.ground(spot)), self.houses())
    }

    fn beyond_plaza(&self, spot: Vec2) -> f32 {
        (spot - self.size.metres() as f32 / 2.0).abs().max_element() - PLAZA_HALF_SIDE
    }

    fn ground(&self, spot: Vec2) -> f32 {
        let hills = HILL_HEIGHT * (spot.x / 23.0).sin() * (spot.y / 31.0).cos();
        PLAZA_HEIGHT + hills * (self.beyond_plaza(spot) / FOOTHILLS).clamp(0.0, 1.0)
    }

    /// The last house is smaller if the prims do not divide evenly.
    fn houses(&self) -> impl Iterator<Item = House> {
        let mut random = Random::seed_from_u64(self.seed);
        (0..self.prims).step_by(PRIMS_PER_HOUSE).map(move |built| {
            let plot = self.choose_plot(&mut random);
            let count = PRIMS_PER_HOUSE.min(self.prims - built);
            let mut prims: Vec<_> = (0..count).map(|_| Prim::random(&mut random)).collect();
            prims[0].offset = Vec3::ZERO;
            House { position: plot.extend(self.ground(plot) + 1.0), prims }
        })
    }

    fn choose_plot(&self, random: &mut Random) -> Vec2 {
        let far = self.size.metres() as f32 - SETBACK;
        loop {
            let plot = Vec2::from([(); 2].map(|()| random.random_range(SETBACK..far)));
            if self.beyond_plaza(plot) > SETBACK {
                return plot;
            }
        }
    }
}

impl Prim {
    fn random(random: &mut Random) -> Self {
        let others = [Solid::Cylinder, Solid::Prism, Solid::Sphere, Solid::Torus];
        Self {
            id: uuid::Builder::from_random_bytes(random.random()).into_uuid(),
            solid: others.get(random.random_range(..10_usize)).copied().unwrap_or(Solid::Box),
            offset: [-2.0..2.0, -2.0..2.0, 0.0..4.0].map(|span| random.random_range(span)).into(),
            rotation: Quat::from_rotation_z(random.random_range(0.0..TAU)),
            scale: [(); 3].map(|()| random.random_range(0.3..2.5)).into(),
            colour: random.random(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOWN: Town = Town { size: RegionSize::STANDARD, prims: 15_003, seed: 1 };

    #[test]
    fn every_prim_is_built_and_two_in_five_are_not_boxes() {
        let prims: Vec<_> = TOWN.houses().flat_map(|house| house.prims).collect();
        assert_eq!((TOWN.houses().count(), prims.len()), (3001, 15_003));
        let others = prims.iter().filter(|prim| prim.solid != Solid::Box).count();
        assert!((5800..6200).contains(&others), "{others}");
    }

    #[test]
    fn the_plaza_is_flat_and_empty_and_the_rest_rolls() {
        let from_centre = |house: House| (house.position.truncate() - 128.0).abs().max_element();
        assert!(TOWN.houses().map(from_centre).all(|metres| (44.0..=124.0).contains(&metres)));
        assert_eq!(TOWN.ground(Vec2::new(88.0, 168.0)), 25.0);
        assert!(TOWN.ground(Vec2::new(36.0, 0.0)) > 27.9);
    }

    #[test]
    fn the_seed_decides_the_archive() {
        let archive = |seed| {
            let mut bytes = Vec::new();
            Town { prims: 20, seed, ..TOWN }.write_oar(&mut bytes).unwrap();
            bytes
        };
        assert!(archive(1) == archive(1) && archive(1) != archive(2));
    }
}
