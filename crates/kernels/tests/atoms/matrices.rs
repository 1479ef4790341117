//! A pair's value has the same bits however it is asked for.

use std::sync::Arc;

use setkern_geometry::Molecule;
use setkern_kernels::{FittedKernel, FittedSoap, Pairs, SetKernel, Soap, Tile};

use crate::samples::{described, molecule};

/// More than one tile's worth, of many sizes and mixtures.
fn molecules() -> Vec<Arc<Molecule>> {
    (0..290).map(|i| Arc::new(molecule(i, i as usize % 9, 1 + i as u8 % 4))).collect()
}

#[test]
fn batches_shards_and_threads_agree() {
    let molecules = molecules();
    let fitted = Soap::default().fit(&molecules).unwrap();
    let [whole, again] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fitted.gram(&molecules).unwrap())
    });
    assert_eq!(whole, again);
    assert_eq!(fitted.own_values(&molecules).unwrap(), whole.own_values());
    for (i, j) in (0..290).step_by(7).map(|i| (i, i * 31 % 290)) {
        assert_eq!(fitted.value(&molecules[i], &molecules[j]).unwrap(), whole[(i, j)]);
    }
    let rectangle = fitted.gram_against(&molecules[5..7], &molecules).unwrap();
    assert_eq!(rectangle, whole.select(&[5, 6], &Vec::from_iter(0..290)));

    let mut seen = 0;
    let mut check = |tile: Tile<'_>| {
        let places = tile.rows.flat_map(|i| tile.columns.clone().map(move |j| (i, j)));
        for ((i, j), &value) in places.zip(tile.values).filter(|((i, j), _)| j <= i) {
            assert_eq!(value, whole[(i, j)]);
            seen += 1;
        }
        Ok(())
    };
    fitted.tiles(Pairs::within(&molecules).only_rows(251..280), &mut check, &()).unwrap();
    assert_eq!(seen, (252..=280).sum::<usize>());
    assert!(whole.definiteness().unwrap().is_positive_semidefinite());
}

#[test]
fn a_stored_fit_gives_the_same_values() {
    let atoms = [molecule(1, 6, 3), molecule(2, 9, 3)];
    let dense = atoms.each_ref().map(|m| described(m, 20, |point, k| ((point * k) as f32).cos()));
    for molecules in [atoms, dense] {
        let fitted = Soap::new(4.0).unwrap().fit(&molecules).unwrap();
        let stored: FittedSoap =
            serde_json::from_str(&serde_json::to_string(&fitted).unwrap()).unwrap();
        assert_eq!(stored.gram(&molecules).unwrap(), fitted.gram(&molecules).unwrap());
    }
}
