//! The viewer's built-in trees and grass.

use super::noise::{Dice, cell, rough, warp};
use super::{Picture, ramp, rgb};
use glam::{Vec2, Vec3};

const UP: Vec2 = Vec2::NEG_Y;

#[derive(Clone, Copy, PartialEq)]
pub enum Foliage {
    Leaves,
    Blossom,
    Needles,
    Fronds,
    Blades,
}

#[derive(Clone, Copy)]
pub struct Species {
    pub foliage: Foliage,
    pub bark: u32,
    pub leaf: u32,
}

/// Viewers wrap the left half round the trunk and branches, and hang the top right quarter, which
/// grows from the middle of its lower edge, on every twig.
pub fn tree(species: Species) -> Picture {
    let (bark, leaf) = (rgb(species.bark), rgb(species.leaf));
    let picture = Picture::paint(256, |point| {
        if point.x > 0.505 {
            // Clear, but leaf-coloured, so that leaves have no dark fringe from afar.
            return leaf.extend(0.0);
        }
        let round = point * Vec2::new(2.0, 1.0);
        let plate = cell(warp(round, 8, 0.02, 60), [11, 5], 61);
        let light = 0.55 + 0.4 * ramp(0.0, 0.35, plate.to_border) + 0.15 * plate.shade;
        (bark * (light + 0.18 * rough(round, [20, 14], 3, 62))).extend(1.0)
    });
    let mut plant = Plant { picture, dice: Dice(0), bark, leaf };
    let root = Vec2::new(0.75, 0.48);
    match species.foliage {
        Foliage::Blades => plant.blades(root, 0.05, 0.44, 36),
        Foliage::Fronds => plant.fronds(root),
        foliage => plant.bough(root, foliage),
    }
    plant.picture
}

pub fn tuft() -> Picture {
    let leaf = rgb(0x628a34);
    let picture = Picture::paint(256, |_| leaf.extend(0.0));
    let mut plant = Plant { picture, dice: Dice(0), bark: leaf, leaf };
    plant.blades(Vec2::new(0.5, 0.985), 0.28, 0.9, 90);
    plant.picture
}

struct Plant {
    picture: Picture,
    dice: Dice,
    bark: Vec3,
    leaf: Vec3,
}

impl Plant {
    fn green(&mut self) -> Vec3 {
        self.leaf * self.dice.between(0.7, 1.3) * Vec3::new(self.dice.between(0.9, 1.15), 1.0, 1.0)
    }

    fn bough(&mut self, root: Vec2, foliage: Foliage) {
        const TWIGS: usize = 16;
        let top = root + UP * 0.4;
        self.picture.stroke([root, top], [0.005, 0.002], self.bark);
        for twig in 0..TWIGS {
            let height = 0.12 + 0.88 * twig as f32 / TWIGS as f32;
            let side = if twig % 2 == 0 { 1.0 } else { -1.0 };
            let heading = Vec2::from_angle(side * (1.15 - 0.55 * height)).rotate(UP);
            let length = 0.2 * (1.0 - 0.7 * height * height) * self.dice.between(0.8, 1.0);
            let from = root.lerp(top, height);
            self.picture.stroke([from, from + heading * length], [0.003, 0.001], self.bark);
            let count = if foliage == Foliage::Needles { 420.0 } else { 85.0 } * length;
            for _ in 0..count as usize {
                let stalk = from + heading * length * self.dice.between(0.1, 1.0);
                self.sprout(stalk, heading, foliage);
            }
        }
    }

    fn sprout(&mut self, stalk: Vec2, twig: Vec2, foliage: Foliage) {
        let (heading, green) = (self.dice.direction(twig, 1.3), self.green());
        if foliage == Foliage::Needles {
            return self.picture.stroke([stalk, stalk + heading * 0.03], [0.002, 0.001], green);
        }
        let (widest, tip) = (stalk + heading * 0.016, stalk + heading * 0.038);
        self.picture.stroke([widest, stalk], [0.009, 0.001], green);
        self.picture.stroke([widest, tip], [0.009, 0.001], green);
        if foliage == Foliage::Blossom && self.dice.between(0.0, 1.0) < 0.4 {
            self.picture.stroke([widest; 2], [0.01; 2], rgb(0xf4dce2));
            self.picture.stroke([widest; 2], [0.003; 2], rgb(0xe0b040));
        }
    }

    fn fronds(&mut self, root: Vec2) {
        const PAIRS: usize = 26;
        for (lean, length) in [(-0.3, 0.3), (0.3, 0.3), (-0.12, 0.39), (0.12, 0.39), (0.0, 0.42)] {
            let mut from = root;
            for pair in 0..PAIRS {
                let along = pair as f32 / PAIRS as f32;
                let heading = Vec2::from_angle(lean * (1.0 + 2.0 * along)).rotate(UP);
                let to = from + heading * length / PAIRS as f32;
                self.picture.stroke([from, to], [0.002; 2], self.leaf * 1.2);
                for side in [-0.9, 0.9] {
                    let reach = 0.065 * ramp(0.0, 0.35, along) * (1.3 - along);
                    let (tip, green) =
                        (to + Vec2::from_angle(side).rotate(heading) * reach, self.green());
                    self.picture.stroke([to, tip], [0.004, 0.0005], green);
                }
                from = to;
            }
        }
    }

    fn blades(&mut self, root: Vec2, spread: f32, height: f32, count: usize) {
        const JOINTS: usize = 10;
        for _ in 0..count {
            let start = root + Vec2::X * self.dice.between(-spread, spread);
            let (tall, green) = (height * self.dice.between(0.4, 1.0), self.green());
            let bend = self.dice.between(-0.16, 0.16);
            let joint = |index: usize| {
                let along = index as f32 / JOINTS as f32;
                (
                    start + Vec2::new(bend * along * along, -tall * along),
                    0.008 * (1.0 - along * along),
                )
            };
            for index in 0..JOINTS {
                let ((from, wide), (to, narrow)) = (joint(index), joint(index + 1));
                let light = 0.7 + 0.5 * index as f32 / JOINTS as f32;
                self.picture.stroke([from, to], [wide, narrow], green * light);
            }
        }
    }
}
