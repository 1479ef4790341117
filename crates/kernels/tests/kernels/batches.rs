//! Sweeps, tiles and combinations give what the plain calls give.

use std::ops::Range;

use setkern_geometry::Partition;
use setkern_kernels::{
    Base, Cdk, Error, FittedKernel, Mix, Normalized, Pairs, SetKernel, Sum, Sweep, Tile, TileStore,
};

use crate::options::Options;
use crate::samples::{assert_close, constellations};

#[test]
fn a_sweep_equals_separate_gram_matrices() -> Result<(), Error> {
    let (sets, options) = (constellations(50, &[12, 0, 20, 1, 33], 5), Options::default());
    let mut kernels = vec![options.paper().build()?.fit(&sets)?];
    for (alpha, beta) in [(0.6, 0.2), (0.1, 0.01), (0.0, 1.0), (2.0, 0.3)] {
        for (base, iterations) in
            [(Base::Linear, 1), (Base::Hi, 1), (Base::Gaussian, 1), (Base::Linear, 2)]
        {
            let builder = options.cdk().alpha(alpha).beta(beta).base(base).iterations(iterations);
            kernels.push(builder.build()?.fit(&sets)?);
        }
    }
    let mut sweep = Sweep::default();
    kernels.iter().try_for_each(|kernel| sweep.push(kernel))?;
    let square = sweep.grams(Pairs::within(&sets), &())?;
    let rectangular = sweep.grams(Pairs::between(&sets[..2], &sets), &())?;
    assert_eq!([square.len(), rectangular.len()], [kernels.len(); 2]);
    for ((kernel, square), rectangular) in kernels.iter().zip(square).zip(rectangular) {
        assert_close(square.values(), kernel.gram(&sets)?.values(), 1e-4, kernel);
        let alone = kernel.gram_against(&sets[..2], &sets)?.normalized();
        assert_close(rectangular.normalized().values(), alone.values(), 1e-4, kernel);
    }
    let stranger = options.cdk().partition(Partition::paper()).build()?.fit(&sets)?;
    assert!(!sweep.accepts(&stranger) && sweep.push(&stranger).is_err());
    Ok(())
}

/// Keeps the entries it is given, and wants no tile that starts before column `from`.
struct Store {
    from: usize,
    entries: Vec<(usize, usize, f64)>,
}

impl TileStore for Store {
    fn wants(&self, _: Range<usize>, columns: Range<usize>) -> bool {
        columns.start >= self.from
    }

    fn store(&mut self, tile: Tile<'_>) -> Result<(), Error> {
        let places = tile.rows.flat_map(|i| tile.columns.clone().map(move |j| (i, j)));
        for ((i, j), &value) in places.zip(tile.values) {
            assert_eq!(value.is_nan(), j > i);
            self.entries.extend((j <= i).then_some((i, j, value)));
        }
        Ok(())
    }
}

#[test]
fn shards_cover_the_lower_triangle_once_and_a_store_can_skip() -> Result<(), Error> {
    let sets = constellations(51, &[2; 300], 3);
    let kernel = Sum::default().fit(&sets)?;
    let gram = kernel.gram(&sets)?;
    let stored = |from, shards: &[Range<usize>]| {
        let mut store = Store { from, entries: Vec::new() };
        for rows in shards {
            kernel.tiles(Pairs::within(&sets).only_rows(rows.clone()), &mut store, &()).unwrap();
        }
        store.entries.sort_by_key(|&(i, j, _)| (i, j));
        store.entries
    };
    let lower = (0..300).flat_map(|i| (0..=i).map(move |j| (i, j)));
    let lower: Vec<_> = lower.map(|(i, j)| (i, j, gram[(i, j)])).collect();
    assert!(stored(0, &[0..7, 7..7, 7..290, 290..999]) == lower);

    let rest = stored(1, &[0..0, 0..300]);
    let first = rest.first().expect("300 columns make more than one tile").1;
    assert!(first > 0 && rest.iter().eq(lower.iter().filter(|entry| entry.1 >= first)));

    let mut failing = |_: Tile<'_>| Err(Error::Unsupported("the disk is full"));
    let error = kernel.tiles(Pairs::within(&sets), &mut failing, &()).unwrap_err();
    assert_eq!(error.to_string(), "the disk is full");
    Ok(())
}

#[test]
fn mixing_kernels_equals_mixing_their_matrices() -> Result<(), Error> {
    let sets = constellations(52, &[5, 0, 8, 11], 4);
    let (a, b) = (Cdk::default().fit(&sets)?, Sum::default().fit(&sets)?);
    let (first, second) = (a.gram(&sets)?, b.gram(&sets)?);
    let sum = Mix::sum(0.25, a.clone(), 2.0, b.clone())?.gram(&sets)?;
    assert_eq!(sum, first.clone().scaled(0.25)?.plus(&second.clone().scaled(2.0)?)?);
    let cosines = first.normalized();
    assert_eq!(cosines.row(1), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(Mix::product(Normalized(a), b).gram(&sets)?, cosines.times(&second)?);
    Ok(())
}
