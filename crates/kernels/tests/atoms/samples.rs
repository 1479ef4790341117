//! Seeded molecules.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern_geometry::nalgebra::Point3;
use setkern_geometry::{Element, Molecule};
use setkern_kernels::{FittedKernel, Gram, SetKernel, Soap};

/// Atoms with numbers from 1 to `elements`, about as close together as in a real molecule.
pub fn molecule(seed: u64, atoms: usize, elements: u8) -> Molecule {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let side = 1.7 * (atoms as f64).cbrt();
    let position = |_| Point3::from([(); 3].map(|()| side * rng.random::<f64>()));
    let positions = (0..atoms).map(position).collect();
    let element = |_| Element::from_number(rng.random_range(1..=elements)).unwrap();
    Molecule::new(positions, (0..atoms).map(element).collect()).unwrap()
}

/// The same points, with `value(point, k)` as their descriptors.
pub fn described(molecule: &Molecule, dim: usize, value: impl Fn(usize, usize) -> f32) -> Molecule {
    let descriptors = (0..molecule.len() * dim).map(|at| value(at / dim, at % dim)).collect();
    Molecule::from_descriptors(molecule.positions().to_vec(), descriptors, dim).unwrap()
}

pub fn one_hot(molecule: &Molecule, dim: usize) -> Molecule {
    let elements = molecule.elements().unwrap();
    described(molecule, dim, |point, k| f32::from(usize::from(elements[point].number()) == k))
}

pub fn gram(molecules: &[Molecule]) -> Gram {
    Soap::default().fit(molecules).unwrap().gram(molecules).unwrap()
}

/// The tolerance allows for the rounding of the vectors.
pub fn assert_alike(found: &Gram, expected: impl Fn(usize, usize) -> f64) {
    for (i, j) in (0..found.rows()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let tolerance = 1e-7 * (found[(i, i)] * found[(j, j)]).sqrt();
        let expected = expected(i, j);
        assert!(
            (found[(i, j)] - expected).abs() <= tolerance,
            "{} is not {expected}",
            found[(i, j)]
        );
    }
}
