//! The cosine transform between a patch's heights and its coefficients as they are sent.

use std::array;
use std::f32::consts::{FRAC_1_SQRT_2, PI};
use std::sync::LazyLock;

pub(super) const SIDE: usize = 16;
pub(super) const CELLS: usize = SIDE * SIDE;
pub(super) type Square = [[f32; SIDE]; SIDE];

struct Tables {
    /// Orthonormal cosines, a frequency to each row.
    basis: Square,
    transposed: Square,
    /// Row and column of each coefficient: a zigzag from the lowest frequencies to the highest.
    order: [(usize, usize); CELLS],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let cosine = |frequency: usize, at: usize| {
        let angle = ((2 * at + 1) * frequency) as f32 * PI / (2 * SIDE) as f32;
        let wave = if frequency == 0 { FRAC_1_SQRT_2 } else { angle.cos() };
        wave * (2.0 / SIDE as f32).sqrt()
    };
    let mut order = array::from_fn(|cell| (cell / SIDE, cell % SIDE));
    order.sort_by_key(|&(row, column)| {
        (row + column, if (row + column) % 2 == 1 { row } else { column })
    });
    Tables {
        basis: array::from_fn(|row| array::from_fn(|column| cosine(row, column))),
        transposed: array::from_fn(|row| array::from_fn(|column| cosine(column, row))),
        order,
    }
});

/// Works on whole rows, so that the compiler vectorises it.
fn product(left: &Square, right: &Square) -> Square {
    left.map(|factors| {
        let mut sum = [0.0; SIDE];
        for (factor, row) in factors.iter().zip(right) {
            for column in 0..SIDE {
                sum[column] += factor * row[column];
            }
        }
        sum
    })
}

/// Higher frequencies are sent more coarsely.
fn weight(row: usize, column: usize) -> f32 {
    (1 + 2 * (row + column)) as f32
}

pub(super) fn forward(heights: &Square) -> [f32; CELLS] {
    let Tables { basis, transposed, order } = &*TABLES;
    let spectrum = product(&product(basis, heights), transposed);
    order.map(|(row, column)| spectrum[row][column] / weight(row, column))
}

pub(super) fn inverse(coefficients: &[f32; CELLS]) -> Square {
    let Tables { basis, transposed, order } = &*TABLES;
    let mut spectrum = Square::default();
    for (&(row, column), coefficient) in order.iter().zip(coefficients) {
        spectrum[row][column] = coefficient * weight(row, column);
    }
    product(&product(transposed, &spectrum), basis)
}
