//! Terrain for viewers: all of it, the nearest first.

use super::eye::Eye;
use super::outlet::{Cargo, Outlet};
use crate::net::{Category, MAX_PAYLOAD, Payload, Transmit};
use crate::protocol::terrain::{LayerWriter, PATCH_SIDE, Patch};
use glam::Vec3;
use region_format::Terrain;
use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

const TILE_SIDE: u32 = Terrain::TILE_SIDE;
const PATCHES_ACROSS: u32 = TILE_SIDE / PATCH_SIDE;
const PATCHES_IN_TILE: usize = (PATCHES_ACROSS * PATCHES_ACROSS) as usize;
/// A bit for each patch of a tile.
type PatchSet = u16;

pub struct EncodedGround {
    terrain: Terrain,
    /// A tile is encoded when the first viewer comes to it.
    tiles: Vec<OnceLock<Box<[Patch; PATCHES_IN_TILE]>>>,
    /// The patches that changed in this frame, by tile.
    changed: Vec<(u16, PatchSet)>,
}

impl EncodedGround {
    pub fn new(terrain: &Terrain) -> Self {
        let tiles = terrain.tiles().iter().map(|_| OnceLock::new()).collect();
        Self { terrain: terrain.clone(), tiles, changed: Vec::new() }
    }

    pub fn update(&mut self, terrain: &Terrain) {
        self.changed.clear();
        let pairs = (0..).zip(self.terrain.tiles().iter().zip(terrain.tiles()));
        for (tile, (old, new)) in pairs.filter(|(_, (old, new))| !Arc::ptr_eq(old, new)) {
            let differing = (0..).zip(old.iter().zip(new.iter())).filter(|(_, (a, b))| a != b);
            let patches = differing.fold(0, |patches, (at, _): (u32, _)| {
                let (x, y) = (at % TILE_SIDE / PATCH_SIDE, at / TILE_SIDE / PATCH_SIDE);
                patches | 1 << (y * PATCHES_ACROSS + x)
            });
            self.tiles[usize::from(tile)].take();
            self.changed.push((tile, patches));
        }
        if !self.changed.is_empty() {
            self.terrain = terrain.clone();
        }
    }

    /// In tiles from the south-west.
    fn place(&self, tile: u16) -> (u32, u32) {
        let across = self.terrain.tiles_across();
        (u32::from(tile) % across, u32::from(tile) / across)
    }

    fn patches(&self, tile: u16) -> &[Patch; PATCHES_IN_TILE] {
        let (west, south) = self.place(tile);
        let encode = |index: usize| {
            let x = west * PATCHES_ACROSS + index as u32 % PATCHES_ACROSS;
            Patch::encode(&self.terrain, x, south * PATCHES_ACROSS + index as u32 / PATCHES_ACROSS)
        };
        self.tiles[usize::from(tile)].get_or_init(|| Box::new(std::array::from_fn(encode)))
    }
}

/// The terrain that one viewer still lacks.
pub struct SeenGround {
    missing: Vec<PatchSet>,
    /// The tiles with missing patches; the next is the last.
    queue: Vec<u16>,
    sorted_for: Option<Eye>,
}

impl SeenGround {
    pub fn new(ground: &EncodedGround) -> Self {
        let count = ground.tiles.len();
        let queue = (0..).take(count).collect();
        Self { missing: vec![PatchSet::MAX; count], queue, sorted_for: None }
    }

    pub fn notice(&mut self, ground: &EncodedGround) {
        for &(tile, patches) in &ground.changed {
            self.repeat(tile, patches);
        }
    }

    pub fn repeat(&mut self, tile: u16, patches: PatchSet) {
        let missing = &mut self.missing[usize::from(tile)];
        if *missing == 0 && patches != 0 {
            self.queue.push(tile);
        }
        *missing |= patches;
    }

    pub fn send(&mut self, ground: &EncodedGround, eye: &Eye, outlet: &mut Outlet<impl Transmit>) {
        let moved = |from: Eye| eye.reach_beyond(&from) > TILE_SIDE as f32;
        if self.queue.len() > 1 && self.sorted_for.is_none_or(moved) {
            self.sorted_for = Some(*eye);
            self.queue.sort_by_cached_key(|&tile| {
                let (x, y) = ground.place(tile);
                let centre = (Vec3::new(x as f32, y as f32, 0.0) + 0.5) * TILE_SIDE as f32;
                Reverse(eye.distance(centre.with_z(eye.body.z)) as u32)
            });
        }
        while !self.queue.is_empty() && outlet.budget(Category::Land) > 0 {
            // The message's number takes one byte.
            let mut layer = LayerWriter::new(ground.terrain.size(), MAX_PAYLOAD - 1);
            let mut cargo = Vec::new();
            while let Some(&tile) = self.queue.last() {
                let missing = &mut self.missing[usize::from(tile)];
                let patch = missing.trailing_zeros() as u8;
                if !layer.push(&ground.patches(tile)[usize::from(patch)]) {
                    break;
                }
                cargo.push(Cargo::Patch(tile, patch));
                *missing &= !(1 << patch);
                self.queue.pop_if(|_| *missing == 0);
            }
            outlet.send(Category::Land, &Payload::new(&layer.finish()), cargo);
        }
    }
}
