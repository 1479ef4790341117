//! A pair's value has the same bits however it is come by.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::Serialize;
use serde::de::DeserializeOwned;
use setkern_geometry::LabelledGraph;
use setkern_kernels::{
    Cdk, ContextNorm, Error, FittedKernel, Observer, Pairs, SetKernel, Tile, Wl, WlOa,
};

use crate::samples::{Kind, RICH, encoded, graphs, on_threads};

/// Counts the work, and may cancel at once.
#[derive(Default)]
struct Tally(AtomicU64, bool);

impl Observer for Tally {
    fn advance(&self, units: u64) {
        self.0.fetch_add(units, Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.1
    }
}

/// Enough for several tiles: a run of undirected graphs with rare edge labels, then a mixture.
fn many() -> Vec<LabelledGraph> {
    let sizes = Vec::from_iter((0..230).map(|i| if i == 40 { 210 } else { i * 7 % 19 }));
    let mut many = graphs(1, &sizes, Kind { directed: false, edge_labels: 9, ..RICH });
    many.extend(graphs(2, &sizes[..40], RICH));
    many
}

fn same_bits<S: Sync, K>(kernel: K, sets: &[S])
where
    K: SetKernel<S, Fitted: Serialize + DeserializeOwned + Send> + Sync,
{
    let [(fitted, gram), (other, other_gram)] = [1, 3].map(|threads| {
        on_threads(threads, || {
            let fitted = kernel.fit(sets).unwrap();
            let gram = fitted.gram(sets).unwrap();
            (serde_json::to_string(&fitted).unwrap(), gram)
        })
    });
    assert!(fitted == other && gram == other_gram, "it depends on the threads");
    let fitted: K::Fitted = serde_json::from_str(&fitted).unwrap();
    for (i, j) in (0..sets.len()).flat_map(|i| (0..=i).map(move |j| (i, j))).step_by(41) {
        assert_eq!(fitted.value(&sets[i], &sets[j]).unwrap(), gram[(i, j)], "alone: {i}, {j}");
    }
    assert_eq!(fitted.own_values(sets).unwrap(), gram.own_values());

    for rows in [225..260, 100..101, 100..100] {
        let part = fitted.gram_against(&sets[rows.clone()], &sets[3..90]).unwrap();
        assert_eq!(part, gram.select(&Vec::from_iter(rows), &Vec::from_iter(3..90)));
    }
    let shard = || Pairs::within(sets).only_rows(251..266);
    let mut found = 0;
    let mut store = |tile: Tile<'_>| {
        for (i, row) in tile.rows.zip(tile.values.chunks(tile.columns.len())) {
            for (j, &value) in tile.columns.clone().zip(row) {
                assert!(if j <= i { value == gram[(i, j)] } else { value.is_nan() });
                found += u64::from(j <= i);
            }
        }
        Ok(())
    };
    let tally = Tally::default();
    fitted.tiles(shard(), &mut store, &tally).unwrap();
    assert_eq!([found, tally.0.into_inner()], [shard().count(); 2]);
    let stopped = fitted.gram_observed(Pairs::within(sets), &Tally(0.into(), true));
    assert!(matches!(stopped, Err(Error::Cancelled)));
}

#[test]
fn cdk() {
    let sets = encoded(&many(), 2);
    same_bits(Cdk::for_graphs().build().unwrap(), &sets);
    same_bits(
        Cdk::for_graphs().context_norm(ContextNorm::Point).iterations(1).build().unwrap(),
        &sets,
    );
}

#[test]
fn wl_and_wl_oa() {
    same_bits(Wl::new(3).unwrap(), &many());
    same_bits(WlOa::new(2).unwrap(), &many());
}
