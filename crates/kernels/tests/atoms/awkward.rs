//! Molecules that are odd but valid, and those that are refused.

use setkern_geometry::Molecule;
use setkern_geometry::nalgebra::Point3;
use setkern_kernels::{Error, FittedKernel, SetKernel, Soap};

use crate::samples::{assert_alike, described, gram, molecule, one_hot};

fn at_one_place(symbol: &str, atoms: usize) -> Molecule {
    Molecule::new(vec![Point3::origin(); atoms], vec![symbol.parse().unwrap(); atoms]).unwrap()
}

#[test]
fn empty_lone_and_coincident_atoms_count_as_atoms() {
    let counts = [0, 1, 40];
    let all = gram(&counts.map(|atoms| at_one_place("C", atoms)));
    assert_alike(&all, |i, j| 1.305 * (counts[i] * counts[j]) as f64);
}

#[test]
fn an_unseen_element_is_unlike_all_others() {
    let seen = [molecule(1, 10, 8)];
    let fitted = Soap::default().fit(&seen).unwrap();
    let all = fitted.gram(&[at_one_place("Br", 1), at_one_place("I", 1), seen[0].clone()]).unwrap();
    assert!(all[(0, 0)] > 1.0 && all[(1, 1)] > 1.0);
    assert_eq!([all[(0, 1)], all[(0, 2)], all[(1, 2)]], [0.0; 3]);
}

#[test]
fn rows_of_any_size_give_finite_values() {
    let points = molecule(1, 7, 1);
    let sizes = [0.0, f32::from_bits(1), 1.0, f32::MAX];
    let all = gram(&sizes.map(|size| described(&points, 2, |_, k| size * k as f32)));
    let plain = gram(&[described(&points, 0, |_, _| 0.0)])[(0, 0)];
    assert_alike(&all, |i, j| f64::from(sizes[i]) * f64::from(sizes[j]) * plain);

    let cancelling = described(&at_one_place("X", 2), 1, |point, _| [1.0, -3.0][point]);
    assert!(gram(&[cancelling])[(0, 0)].is_finite());
}

#[test]
fn the_whole_periodic_table_fits() {
    let mut molecules: Vec<Molecule> = (0..40).map(|seed| molecule(seed, 5, 118)).collect();
    assert!(molecules.iter().all(|molecule| Soap::footprint(molecule) < 200_000));
    molecules.push(molecule(40, 60, 118));
    assert!(gram(&molecules).own_values().iter().all(|&own| own > 1.0));
}

#[test]
fn thousands_of_kinds_close_together_are_refused() {
    let crowd = [described(&at_one_place("X", 1000), 1000, |point, k| f32::from(point == k))];
    let error = Soap::default().fit(&crowd).unwrap().gram(&crowd).unwrap_err();
    assert!(error.to_string().starts_with("set 0: it has too many kinds"), "{error}");
}

#[test]
fn other_kinds_of_point_and_bad_cutoffs_are_refused() {
    let atoms = molecule(1, 4, 2);
    let mixed = Soap::default().fit(&[atoms.clone(), one_hot(&atoms, 3)]);
    assert!(matches!(mixed, Err(Error::Set { index: 1, .. })));
    let fitted = Soap::default().fit(&[at_one_place("H", 0), one_hot(&atoms, 3)]).unwrap();
    assert!(fitted.gram(&[one_hot(&atoms, 4)]).is_err());
    assert!(fitted.gram(&[atoms]).is_err());
    for cutoff in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Soap::new(cutoff).is_err());
    }
}
