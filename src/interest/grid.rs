//! A spatial index of objects by their bounding spheres.

use crate::scene::ObjectSlot;
use glam::Vec3;
use region_format::RegionSize;

const CELL_METRES: f32 = 32.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub centre: Vec3,
    pub radius: f32,
}

pub struct Grid {
    side: usize,
    /// By the cell of their centre. One more list at the end holds objects too wide for that.
    cells: Vec<Vec<(ObjectSlot, Bounds)>>,
}

impl Grid {
    pub fn new(size: RegionSize) -> Self {
        let side = (size.metres() as f32 / CELL_METRES) as usize;
        Self { side, cells: vec![Vec::new(); side * side + 1] }
    }

    pub fn insert(&mut self, slot: ObjectSlot, bounds: Bounds) {
        self.home(bounds).push((slot, bounds));
    }

    pub fn remove(&mut self, slot: ObjectSlot, bounds: Bounds) {
        let cell = self.home(bounds);
        if let Some(index) = cell.iter().position(|&(other, _)| other == slot) {
            cell.swap_remove(index);
        }
    }

    /// Every object with a part within `range` of `point`, and some that are a little farther.
    pub fn around(&self, point: Vec3, range: f32) -> impl Iterator<Item = &(ObjectSlot, Bounds)> {
        let reach = range + CELL_METRES;
        let (west, east) = (self.column(point.x - reach), self.column(point.x + reach));
        (self.column(point.y - reach)..=self.column(point.y + reach))
            .flat_map(move |row| &self.cells[row * self.side + west..=row * self.side + east])
            .chain(self.cells.last())
            .flatten()
    }

    fn home(&mut self, Bounds { centre, radius }: Bounds) -> &mut Vec<(ObjectSlot, Bounds)> {
        let index = match radius > CELL_METRES {
            true => self.side * self.side,
            false => self.column(centre.y) * self.side + self.column(centre.x),
        };
        &mut self.cells[index]
    }

    fn column(&self, metres: f32) -> usize {
        ((metres / CELL_METRES) as usize).min(self.side - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    #[test]
    fn nothing_in_range_is_missed() {
        let mut random = StdRng::seed_from_u64(7);
        let mut point = |z| {
            Vec3::new(random.random_range(-100.0..1124.0), random.random_range(-100.0..1124.0), z)
        };
        let objects: Vec<_> = (0..2000u32)
            .map(|n| (ObjectSlot(n), Bounds { centre: point(20.0), radius: (n % 90) as f32 }))
            .collect();
        let mut grid = Grid::new(RegionSize::try_from(1024).unwrap());
        objects.iter().for_each(|&(slot, bounds)| grid.insert(slot, bounds));
        for _ in 0..50 {
            let eye = point(25.0);
            let found: Vec<_> = grid.around(eye, 96.0).collect();
            assert!(found.len() < objects.len());
            let in_range =
                objects.iter().filter(|(_, b)| b.centre.distance(eye) - b.radius <= 96.0);
            assert!(in_range.into_iter().all(|object| found.contains(&object)));
        }
    }
}
