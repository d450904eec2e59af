//! The benchmark scene: small linksets on rolling ground, round a flat and empty plaza.

use crate::Random;
use anyhow::{Context, Result};
use glam::{Quat, Vec2, Vec3};
use heartland::protocol::texture_entry::{Property, TextureEntry};
use rand::{RngExt, SeedableRng};
use region_format::oar::{Listing, Packer};
use region_format::{
    AgentId, Asset, AssetId, AssetType, LocalId, Object, Prim, PrimShape, TaskItem,
};
use region_format::{InventoryType, RegionContent, RegionId, RegionSize, Terrain};
use std::f32::consts::TAU;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

/// Nobody's account, so that an import gives the town to the estate's owner.
const BUILDER: AgentId = AgentId::from_u128(0x70776e00_0000_4000_8000_000000000001);
const PRISM: PrimShape = PrimShape { profile_curve: 3, ..PrimShape::BOX };
const TORUS: PrimShape =
    PrimShape { path_curve: PrimShape::PATH_CIRCLE, path_scale_y: 175, ..PrimShape::CYLINDER };
const PRIMS_PER_HOUSE: usize = 5;
const LOOP_ASSET: AssetId = AssetId::from_u128(0x70776e00_0000_4000_8000_000000000002);
const ENDLESS_LOOP: &str = "default { state_entry() { integer n; while (TRUE) ++n; } }";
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
    /// So many of its prims have a script that never stops computing.
    pub endless_scripts: usize,
    pub seed: u64,
}

impl Town {
    pub fn save(&self, path: &Path) -> Result<()> {
        let written = File::create(path).and_then(|file| self.write_oar(BufWriter::new(file)));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn write_oar(&self, out: impl Write) -> io::Result<()> {
        let content = RegionContent {
            terrain: Terrain::from_fn(self.size, |x, y| self.ground(Vec2::new(x as f32, y as f32))),
            objects: self.scripted_houses().map(Arc::new).collect(),
            // An import makes one of its own.
            parcels: Vec::new(),
            ..RegionContent::new(self.size, BUILDER)
        };
        let region = Listing { id: RegionId::NIL, name: "town", location: [0; 2], size: self.size };
        // Every server has the only textures that it uses.
        let script = || Asset::new(LOOP_ASSET, AssetType::LSL_TEXT, ENDLESS_LOOP.into());
        let fetch = |id| Ok((id == LOOP_ASSET).then(script));
        Packer::one_region(out, 0, &region, &content)?.finish(fetch, |_, _| {}).map(drop)
    }

    fn scripted_houses(&self) -> impl Iterator<Item = Object> {
        let mut scripts = 0..self.endless_scripts;
        self.houses().map(move |mut house| {
            for (prim, _) in house.prims_mut().iter_mut().zip(&mut scripts) {
                prim.inventory.push(TaskItem {
                    id: prim.id.0.into(),
                    name: "loop".into(),
                    owner: BUILDER,
                    asset: LOOP_ASSET,
                    asset_type: AssetType::LSL_TEXT,
                    inventory_type: InventoryType::LSL,
                    ..TaskItem::default()
                });
            }
            house
        })
    }

    fn beyond_plaza(&self, spot: Vec2) -> f32 {
        (spot - self.size.metres() as f32 / 2.0).abs().max_element() - PLAZA_HALF_SIDE
    }

    fn ground(&self, spot: Vec2) -> f32 {
        let hills = HILL_HEIGHT * (spot.x / 23.0).sin() * (spot.y / 31.0).cos();
        PLAZA_HEIGHT + hills * (self.beyond_plaza(spot) / FOOTHILLS).clamp(0.0, 1.0)
    }

    /// The last house is smaller if the prims do not divide evenly.
    fn houses(&self) -> impl Iterator<Item = Object> {
        let mut random = Random::seed_from_u64(self.seed);
        (0..self.prims).step_by(PRIMS_PER_HOUSE).map(move |built| {
            let plot = self.choose_plot(&mut random);
            let count = PRIMS_PER_HOUSE.min(self.prims - built);
            let name = format!("house{}", built / PRIMS_PER_HOUSE);
            let position = plot.extend(self.ground(plot) + 1.0);
            let root = Prim { position, ..random_prim(&name, &mut random) };
            Object::linked(root, (1..count).map(|_| random_prim(&name, &mut random)).collect())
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

fn random_prim(name: &str, random: &mut Random) -> Prim {
    let others = [PrimShape::CYLINDER, PRISM, PrimShape::SPHERE, TORUS];
    Prim {
        id: uuid::Builder::from_random_bytes(random.random()).into_uuid().into(),
        name: name.to_owned(),
        shape: others.get(random.random_range(..10_usize)).copied().unwrap_or(PrimShape::BOX),
        position: [-2.0..2.0, -2.0..2.0, 0.0..4.0].map(|span| random.random_range(span)).into(),
        rotation: Quat::from_rotation_z(random.random_range(0.0..TAU)),
        scale: [(); 3].map(|()| random.random_range(0.3..2.5)).into(),
        texture_entry: tinted_plywood(random.random()),
        ..Prim::new_box(LocalId::default(), BUILDER, Vec3::ZERO, Vec3::ONE)
    }
}

fn tinted_plywood([red, green, blue]: [u8; 3]) -> Vec<u8> {
    let mut entry = TextureEntry::plain(Prim::PLYWOOD);
    entry.set(Property::InvertedColour, None, &[red, green, blue, 0]);
    entry.to_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOWN: Town =
        Town { size: RegionSize::STANDARD, prims: 15_003, endless_scripts: 12, seed: 1 };

    #[test]
    fn every_prim_is_built_and_two_in_five_are_not_boxes() {
        let prims: Vec<_> = TOWN.houses().flat_map(|house| house.prims().to_vec()).collect();
        assert_eq!((TOWN.houses().count(), prims.len()), (3001, 15_003));
        let others = prims.iter().filter(|prim| prim.shape != PrimShape::BOX).count();
        assert!((5800..6200).contains(&others), "{others}");
    }

    #[test]
    fn as_many_prims_as_asked_hold_a_script() {
        let prims = TOWN.scripted_houses().flat_map(|house| house.prims().to_vec());
        assert_eq!(prims.map(|prim| prim.inventory.len()).sum::<usize>(), 12);
    }

    #[test]
    fn the_plaza_is_flat_and_empty_and_the_rest_rolls() {
        let from_centre = |house: Object| (house.position().truncate() - 128.0).abs().max_element();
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
