//! What changes a molecule's values, and what does not.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use setkern_geometry::Molecule;
use setkern_geometry::nalgebra::{Isometry3, Point3};
use setkern_kernels::{FittedKernel, SetKernel, Soap};

use crate::samples::{assert_alike, gram, molecule};

fn mapped(molecule: &Molecule, map: impl Fn(&Point3<f64>) -> Point3<f64>) -> Molecule {
    let positions = molecule.positions().iter().map(map).collect();
    Molecule::new(positions, molecule.elements().unwrap().to_vec()).unwrap()
}

fn orders() -> impl Strategy<Value = Vec<usize>> {
    (1..60usize).prop_flat_map(|atoms| Just(Vec::from_iter(0..atoms)).prop_shuffle())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn motions_reflections_and_order_change_nothing(
        seed in 0..1000u64,
        order in orders(),
        shift in prop::array::uniform3(-1e3..1e3),
        turn in prop::array::uniform3(-2.0..2.0),
    ) {
        let original = molecule(seed, order.len(), 4);
        let other = molecule(seed + 1, 12, 4);
        let all = gram(&[
            other,
            original.transformed(&Isometry3::new(shift.into(), turn.into())).unwrap(),
            mapped(&original, |p| Point3::new(p.x, -p.y, p.z)),
            original.select(&order).unwrap(),
            original,
        ]);
        let as_original = |i: usize| if i == 0 { 0 } else { 4 };
        assert_alike(&all, |i, j| all[(as_original(i), as_original(j))]);
    }
}

#[test]
fn the_cutoff_sets_the_unit_of_length() {
    let angstroms = [molecule(1, 9, 3), molecule(2, 15, 3)];
    let picometres = angstroms.each_ref().map(|molecule| mapped(molecule, |p| p * 100.0));
    let fitted = Soap::new(500.0).unwrap().fit(&picometres).unwrap();
    let expected = gram(&angstroms);
    assert_alike(&fitted.gram(&picometres).unwrap(), |i, j| expected[(i, j)]);
}

#[test]
fn parts_beyond_the_cutoff_add_up() {
    let part = molecule(1, 8, 3);
    let far = mapped(&part, |p| Point3::new(p.x + 20.0, p.y, p.z));
    let positions = [part.positions(), far.positions()].concat();
    let both = Molecule::new(positions, part.elements().unwrap().repeat(2)).unwrap();
    let all = gram(&[part, both]);
    assert_alike(&all, |i, j| ((i + 1) * (j + 1)) as f64 * all[(0, 0)]);
}
