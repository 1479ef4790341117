//! The definitions, evaluated slowly in `f64` on the whole point-by-point matrix.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use setkern_geometry::{Angles, Constellation, Frame, Partition, Radius};
use setkern_kernels::{Base, DescriptorNorm, Distance, FittedCdk, PointSet};

use crate::dense::Dense;
use crate::options::{Kind, Options};

/// A cell, two points of one set, and a weight.
pub type Edge = (usize, usize, usize, f64);

fn edges(set: &Constellation, partition: &Partition) -> Vec<Edge> {
    const DELTA: f64 = 1e-6;
    let (points, count) = (set.keypoints(), set.len() as f64);
    let (x, y) = points.iter().fold((0.0, 0.0), |(x, y), p| (x + p.x / count, y + p.y / count));
    let variance: f64 = points.iter().map(|p| (p.x - x).hypot(p.y - y).powi(2) / count).sum();
    let epsilon = match partition.radius() {
        Radius::Relative(radius) => radius * variance.sqrt(),
        Radius::Pixels(radius) => radius,
        other => unreachable!("{other:?}"),
    };
    let (sectors, bands, mut edges) = (partition.sectors(), partition.bands(), Vec::new());
    for (i, p) in points.iter().enumerate() {
        for (j, q) in points.iter().enumerate() {
            let r = (q.x - p.x).hypot(q.y - p.y);
            if r > 0.0 && r <= epsilon * (1.0 + DELTA) {
                let band = ((r / epsilon * bands as f64 + DELTA) as usize).min(bands - 1);
                let ahead = if partition.frame() == Frame::Point { p.angle } else { 0.0 };
                let a = ((q.y - p.y).atan2(q.x - p.x) - ahead).rem_euclid(TAU);
                let sector = if partition.angles() == Angles::Signed {
                    (a / TAU * sectors as f64 + 0.5 + DELTA) as usize % sectors
                } else {
                    ((a.min(TAU - a) / PI * sectors as f64 + DELTA) as usize).min(sectors - 1)
                };
                edges.push((band * sectors + sector, i, j, 1.0));
            }
        }
    }
    edges
}

fn over(f: &[f64], g: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    f.iter().zip(g).map(|(&a, &b)| term(a, b)).sum()
}

fn normalized(raw: &[f32], norm: DescriptorNorm) -> Vec<f64> {
    let v: Vec<f64> = raw.iter().map(|&v| v.into()).collect();
    let (l1, l2) = (over(&v, &v, |a, _| a.abs()), over(&v, &v, |a, b| a * b).sqrt());
    let scale = |&v: &f64| match norm {
        _ if v == 0.0 => 0.0,
        DescriptorNorm::Root => v.signum() * (v.abs() / l1).sqrt(),
        DescriptorNorm::L2 => v / l2,
        DescriptorNorm::L1 => v / l1,
        _ => v,
    };
    v.iter().map(scale).collect()
}

fn correlation(f: &[f64], g: &[f64]) -> f64 {
    if [f, g].iter().any(|v| v.iter().all(|&value| value == v[0])) {
        return 0.0;
    }
    let [p, q] = [f, g].map(|v| v.iter().sum::<f64>() / v.len() as f64);
    let spreads = over(f, f, |a, _| (a - p).powi(2)) * over(g, g, |b, _| (b - q).powi(2));
    over(f, g, |a, b| (a - p) * (b - q)) / spreads.sqrt()
}

pub struct Literal {
    pub options: Options,
    /// Each set's points.
    pub spans: Vec<Range<usize>>,
    pub distance: Dense,
    pub base: Dense,
    cells: Vec<Dense>,
}

impl Literal {
    pub fn new(sets: &[Constellation], options: &Options) -> Self {
        let edges: Vec<_> = sets.iter().map(|set| edges(set, &options.partition)).collect();
        Self::with_edges(sets, &edges, options)
    }

    pub fn with_edges(sets: &[impl PointSet], edges: &[Vec<Edge>], options: &Options) -> Self {
        let (mut raw, mut spans) = (Vec::new(), Vec::new());
        for set in sets {
            spans.push(raw.len()..raw.len() + set.descriptors().len());
            raw.extend(set.descriptors().rows());
        }
        let n = raw.len();
        let [f, h] = [options.norm, DescriptorNorm::L1]
            .map(|norm| raw.iter().map(|raw| normalized(raw, norm)).collect::<Vec<_>>());
        let distance = Dense::from_fn(n, |x, y| {
            let squared = over(&f[x], &f[y], |a, b| (a - b).powi(2));
            if options.distance == Distance::Squared { squared } else { squared.sqrt() }
        });
        let harmonic = |a: f64, b: f64| if a + b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 };
        let base = Dense::from_fn(n, |x, y| match &options.base {
            Base::Linear => over(&f[x], &f[y], |a, b| a * b),
            Base::Poly => (over(&f[x], &f[y], |a, b| a * b) + 1.0).powi(2),
            Base::Gaussian => (-distance[(x, y)] / options.beta).exp(),
            Base::Ncc => (-(1.0 - correlation(&f[x], &f[y])) / options.beta).exp(),
            Base::Hi => over(&h[x], &h[y], f64::min),
            Base::Chi2 => over(&h[x], &h[y], harmonic),
            Base::Custom(kernel) => kernel.value(&f[x], &f[y]),
            other => unreachable!("{other:?}"),
        });
        let count = edges.iter().flatten().map(|edge| edge.0 + 1).max().unwrap_or(0);
        let mut cells = vec![distance.map(|_| 0.0); count];
        for (span, edges) in spans.iter().zip(edges) {
            for &(cell, from, to, weight) in edges {
                cells[cell].values[(span.start + from) * n + span.start + to] += weight;
            }
        }
        Self { options: options.clone(), spans, distance, base, cells }
    }

    /// C(K) = Σ_c P_c K P_c′ + P_c′ K P_c.
    pub fn context(&self, k: &Dense) -> Dense {
        let terms = self.cells.iter().flat_map(|p| [p.around(k), p.transposed().around(k)]);
        terms.fold(k.map(|_| 0.0), |sum, term| sum.zip(&term, |a, b| a + b))
    }

    fn update(&self, kind: Kind, k: &Dense) -> Dense {
        let (c, Options { alpha, beta, .. }) = (self.context(k), &self.options);
        if kind == Kind::CdkPaper {
            return self.distance.zip(&c, |d, c| (-d / beta + alpha / beta * c).exp()).normalized();
        }
        let unit = Dense::from_fn(k.size, |x, y| match (c[(x, x)] == 0.0, c[(y, y)] == 0.0) {
            (false, false) => c[(x, y)] / (c[(x, x)] * c[(y, y)]).sqrt(),
            (true, true) => 1.0,
            _ => 0.0,
        });
        self.distance.zip(&unit, |d, c| (-d / beta - alpha / beta * (1.0 - c)).exp())
    }

    /// K⁽⁰⁾, K⁽¹⁾, … up to the chosen number of iterations.
    pub fn iterates(&self, kind: Kind) -> Vec<Dense> {
        let mut all =
            vec![if kind == Kind::CdkPaper { self.base.normalized() } else { self.base.clone() }];
        if matches!(kind, Kind::Cdk | Kind::CdkPaper) {
            for t in 0..self.options.iterations {
                all.push(self.update(kind, &all[t]));
            }
        }
        all
    }

    pub fn residuals(&self, kind: Kind) -> Vec<f64> {
        self.iterates(kind).windows(2).map(|k| k[1].gap(&k[0]) / k[1].norm()).collect()
    }

    /// The Gram matrix that the point kernel `k` gives.
    pub fn gram(&self, kind: Kind, k: &Dense) -> Vec<f64> {
        let mean_best = |p: &Range<usize>, q: &Range<usize>| {
            let best = |x| q.clone().map(|y| k[(x, y)]).fold(f64::MIN, f64::max);
            p.clone().map(best).sum::<f64>() / p.len() as f64
        };
        let value = |p: &Range<usize>, q: &Range<usize>| match kind {
            Kind::Match if p.is_empty() || q.is_empty() => 0.0,
            Kind::Match => (mean_best(p, q) + mean_best(q, p)) / 2.0,
            _ => k.part(p, q).iter().sum(),
        };
        self.spans.iter().flat_map(|p| self.spans.iter().map(|q| value(p, q))).collect()
    }

    /// Equation 3.
    pub fn energy(&self, k: &Dense) -> f64 {
        let trace = |a: &Dense, b: &Dense| over(&a.values, &b.values, |a, b| a * b);
        let context: f64 = self.cells.iter().map(|p| trace(k, &p.around(k))).sum();
        let logarithm = k.map(|k| if k > 0.0 { k.ln() } else { 0.0 });
        trace(k, &self.distance) + self.options.beta * trace(k, &logarithm)
            - self.options.alpha * context
    }

    /// ζ as Proposition 1 has it: (α/β) Σ_c ‖P u P′ + P′ u P‖_∞.
    pub fn zeta(&self) -> f64 {
        let ones = self.base.map(|_| 1.0);
        let largest = |p: &Dense| {
            let sum = p.around(&ones).zip(&p.transposed().around(&ones), |a, b| a + b);
            sum.values.into_iter().fold(0.0, f64::max)
        };
        self.options.alpha / self.options.beta * self.cells.iter().map(largest).sum::<f64>()
    }

    /// The fast kernel's `f64` blocks, put together.
    pub fn assemble(&self, kernel: &FittedCdk, sets: &[impl PointSet]) -> Dense {
        let mut values = Vec::new();
        for (a, span) in sets.iter().zip(&self.spans) {
            let blocks: Vec<_> = sets.iter().map(|b| kernel.block::<f64>(a, b).unwrap()).collect();
            for i in 0..span.len() {
                values.extend(blocks.iter().flat_map(|block| block.row(i)));
            }
        }
        Dense { size: self.base.size, values }
    }
}
