//! Each stage from pixels to SVM, on seeded synthetic input.
//!
//! `cargo bench -p setkern-benches`

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use setkern::features::ScaleSpace;
use setkern::kernels::{Landmarks, Rank};
use setkern::prelude::*;
use setkern::sparse::Plan;
use setkern_benches::constellation;

/// A digit's grid, a face's SIFT and a photo's.
const SIZES: [usize; 3] = [36, 68, 200];

fn rank() -> Rank {
    Rank::for_cdk(&Cdk::default(), 128).unwrap()
}

fn partition(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("partition");
    for points in SIZES.into_iter().chain([2000]) {
        let set = constellation(points, 0);
        group.throughput(Throughput::Elements((points * points) as u64));
        group.bench_function(BenchmarkId::from_parameter(points), |bencher| {
            bencher.iter(|| Partition::default().neighbours_by_cell(&set))
        });
    }
}

fn sparse_product(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sparse product");
    for points in SIZES {
        let [p, q] = [0, 1].map(|seed| {
            Plan::new(constellation(points, seed).adjacency(&Partition::default()).unwrap())
                .unwrap()
        });
        let k = Block::from_fn(points, points, |i, j| 1.0 / (1 + i + j) as f32);
        let (mut out, mut scratch) = Default::default();
        group.throughput(Throughput::Elements((points * points) as u64));
        group.bench_function(BenchmarkId::from_parameter(points), |bencher| {
            bencher.iter(|| p.sandwich(&k, &q, &mut out, &mut scratch).unwrap())
        });
    }
}

/// One pair of prepared sets: the descriptor product, the context and the exponentials.
fn block(criterion: &mut Criterion) {
    fn pair<K: FittedKernel<Constellation>>(
        kernel: K,
        sets: &[Constellation],
    ) -> impl FnMut() -> f64 {
        let mut scratch = Default::default();
        let [a, b] = [0, 1].map(|i| kernel.prepare(&sets[i], &mut scratch).unwrap());
        move || kernel.compare(&a, &b, &mut scratch).unwrap()
    }
    let mut group = criterion.benchmark_group("block");
    group.sample_size(20);
    for points in SIZES.into_iter().chain([2000]) {
        let sets = [0, 1].map(|seed| constellation(points, seed));
        group.throughput(Throughput::Elements((points * points) as u64));
        group.bench_function(BenchmarkId::new("sum", points), |bencher| {
            bencher.iter(pair(Sum::default().fit(&sets).unwrap(), &sets))
        });
        group.bench_function(BenchmarkId::new("cdk", points), |bencher| {
            bencher.iter(pair(Cdk::default().fit(&sets).unwrap(), &sets))
        });
        group.bench_function(BenchmarkId::new("rank 128", points), |bencher| {
            bencher.iter(pair(rank().fit(&sets).unwrap(), &sets))
        });
    }
}

fn gram(criterion: &mut Criterion) {
    let sets: Vec<_> = (0..64).map(|seed| constellation(40 + seed as usize, seed)).collect();
    let kernel = Cdk::default().fit(&sets).unwrap();
    let mut group = criterion.benchmark_group("gram");
    group.sample_size(10).throughput(Throughput::Elements(64 * 65 / 2));
    group.bench_function("cdk, 64 sets", |bencher| bencher.iter(|| kernel.gram(&sets).unwrap()));
    group.bench_function("rank 128 with its fit, 64 sets", |bencher| {
        bencher.iter(|| rank().fit(&sets).unwrap().gram(&sets).unwrap())
    });
}

/// What the rank approximation does before it compares: the fit, and each set's short vectors.
fn shortening(criterion: &mut Criterion) {
    let sets: Vec<_> = (0..128).map(|seed| constellation(68, seed)).collect();
    let mut group = criterion.benchmark_group("rank 128");
    group
        .sample_size(10)
        .bench_function("fit", |bencher| bencher.iter(|| rank().fit(&sets).unwrap()));
    let kernel = rank().fit(&sets).unwrap();
    for points in SIZES {
        let set = constellation(points, 0);
        group.throughput(Throughput::Elements(points as u64));
        group.bench_function(BenchmarkId::new("shorten", points), |bencher| {
            bencher.iter(|| kernel.shorten(&set).unwrap())
        });
    }
}

/// Sets to vectors, with the landmarks compared in `f32` and in 8 bits.
fn embedding(criterion: &mut Criterion) {
    let sets: Vec<_> = (0..96).map(|seed| constellation(36, seed)).collect();
    let floats = Landmarks::for_cdk(&Cdk::default(), 1024).unwrap();
    let bytes = floats.clone().with_rank(128).unwrap();
    let mut group = criterion.benchmark_group("1024 landmarks");
    group.sample_size(10).throughput(Throughput::Elements(sets.len() as u64));
    for (name, landmarks) in [("embed", floats), ("embed at rank 128", bytes)] {
        let embedding = landmarks.fit(&sets).unwrap();
        group.bench_function(name, |bencher| bencher.iter(|| embedding.embed(&sets).unwrap()));
    }
}

/// Ten overlapping clusters in the plane.
fn smo(criterion: &mut Criterion) {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let ids: Vec<i64> = (0..2000).map(|item| item % 10).collect();
    let place =
        |&id: &i64| [id % 4, id / 4].map(|centre| centre as f64 + 1.3 * rng.random::<f64>());
    let places: Vec<[f64; 2]> = ids.iter().map(place).collect();
    let gaussian = |[x, y]: [f64; 2], [u, v]: [f64; 2]| (-(x - u).powi(2) - (y - v).powi(2)).exp();
    let values: Vec<f64> =
        places.iter().flat_map(|&a| places.iter().map(move |&b| gaussian(a, b))).collect();
    let kernel = setkern::eval::Precomputed::new(&values, ids.len()).unwrap();
    let (labels, all) = (Labels::from_ids(&ids), Vec::from_iter(0..ids.len()));
    let mut group = criterion.benchmark_group("smo");
    group.sample_size(10).bench_function("10 classes, 2000 items", |bencher| {
        bencher.iter(|| Svm::default().train(&kernel, &labels, &all).unwrap())
    });
}

/// Enlarged noise, which has about as many keypoints as a photo.
fn sift(criterion: &mut Criterion) {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let noise = Image::from_gray8(54, 36, (0..54 * 36).map(|_| rng.random()).collect()).unwrap();
    let image = noise.resized(384, 256).unwrap();
    let space = ScaleSpace::new(&image);
    let keypoints = space.detect(None);
    let mut group = criterion.benchmark_group("sift");
    group.bench_function("detect", |bencher| bencher.iter(|| ScaleSpace::new(&image).detect(None)));
    group.throughput(Throughput::Elements(keypoints.len() as u64));
    group
        .bench_function("describe", |bencher| bencher.iter(|| space.describe(&keypoints).unwrap()));
}

criterion_group!(stages, partition, sparse_product, block, gram, shortening, embedding, smo, sift);
criterion_main!(stages);
