//! Definiteness, invariance, and Proposition 1.

use std::f64::consts::PI;

use proptest::prelude::*;
use rand::seq::SliceRandom;
use setkern_geometry::{Constellation, Keypoint, Partition};
use setkern_kernels::{Base, Distance, FittedKernel, Gram, SetKernel};

use crate::dense::Dense;
use crate::literal::Literal;
use crate::options::{BASES, Kind, Options};
use crate::samples::{assert_close, constellations, rng, seeded};

const CDKS: [Kind; 2] = [Kind::Cdk, Kind::CdkPaper];

prop_compose! {
    fn sets()(seed: u64, sizes in prop::collection::vec(3..14usize, 2..5)) -> Vec<Constellation> {
        constellations(seed, &sizes, 4)
    }
}

prop_compose! {
    fn options()(
        base in prop::sample::select(BASES.to_vec()),
        distance in prop::sample::select(vec![Distance::Squared, Distance::Euclidean]),
        alpha in 0.0..1.5,
        beta in 0.2..2.0,
        iterations in 1..4usize,
        sectors in 1..9usize,
        bands in 1..4usize,
        radius in 0.7..3.0,
    ) -> Options {
        let partition = Partition::new(sectors, bands).unwrap().with_radius(radius).unwrap();
        Options { base, distance, alpha, beta, iterations, partition, ..Options::default() }
    }
}

fn moved(set: &Constellation, shift: [f64; 2], turn: f64, scale: f64) -> Constellation {
    let (sin, cos) = turn.sin_cos();
    let point = |p: &Keypoint| {
        let (x, y) = (scale * (cos * p.x - sin * p.y), scale * (sin * p.x + cos * p.y));
        Keypoint::new(x + shift[0], y + shift[1]).with_angle(p.angle + turn)
    };
    let points = set.keypoints().iter().map(point).collect();
    Constellation::new(points, set.descriptors().to_vec(), set.dim()).unwrap()
}

/// Options with the given ζ on `sets`, starting from the Gaussian as Proposition 1 does.
fn contracting(sets: &[Constellation], options: Options, zeta: f64) -> Option<Options> {
    let unit = Options { base: Base::Gaussian, alpha: 1.0, iterations: 20, ..options };
    let alpha = zeta / Literal::new(sets, &unit).zeta();
    alpha.is_finite().then_some(Options { alpha, ..unit })
}

fn paper_kernel(literal: &Literal, options: Options, sets: &[Constellation]) -> Dense {
    literal.assemble(&options.paper().build().unwrap().fit_f64(sets).unwrap(), sets)
}

/// The range of D + β log K − α C(K), which is zero at a stationary point of equation 3.
fn unevenness(literal: &Literal, k: &Dense) -> f64 {
    let Options { alpha, beta, .. } = literal.options;
    let visual = literal.distance.zip(k, |d, k| d + beta * k.ln());
    let gradient = visual.zip(&literal.context(k), |visual, c| visual - alpha * c).values;
    gradient.iter().fold(f64::MIN, |a, &b| a.max(b))
        - gradient.iter().fold(f64::MAX, |a, &b| a.min(b))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn both_are_positive_semidefinite_on_sets_and_on_points(sets in sets(), options in options()) {
        let literal = Literal::new(&sets, &options);
        let unit = options.cdk().build()?.fit(&sets)?;
        for k in [literal.assemble(&unit, &sets), paper_kernel(&literal, options.clone(), &sets)] {
            let verdict = Gram::from_square(k.size, k.values)?.definiteness_within(1e-12)?;
            prop_assert!(verdict.is_positive_semidefinite(), "{verdict:?}");
        }
        let repeated = [&sets[..], &sets[..1]].concat();
        for kind in CDKS {
            prop_assert!(options.gram(kind, &repeated).definiteness()?.is_positive_semidefinite());
        }
    }

    #[test]
    fn both_ignore_motion_and_order(
        sets in sets(),
        options in options(),
        shift in [-1e3..1e3, -1e3..1e3],
        turn in -PI..PI,
        scale in 0.01..100.0,
        seed: u64,
    ) {
        let mut order: Vec<usize> = (0..sets[0].len()).collect();
        order.shuffle(&mut rng(seed));
        let copies = [
            ("translated", moved(&sets[0], shift, 0.0, 1.0)),
            ("rotated", moved(&sets[0], [0.0; 2], turn, 1.0)),
            ("scaled", moved(&sets[0], [0.0; 2], 0.0, scale)),
            ("reordered", sets[0].select(&order)?),
        ];
        for (change, copy) in copies {
            let changed = [&[copy], &sets[1..]].concat();
            for kind in CDKS {
                let (before, after) = (options.gram(kind, &sets), options.gram(kind, &changed));
                assert_close(after.values(), before.values(), 1e-4, (kind, change));
            }
        }
    }

    #[test]
    fn diagnostics_and_energy_are_the_literal_ones(sets in sets(), options in options()) {
        let literal = Literal::new(&sets, &options);
        let fitted = [options.cdk().build()?.fit(&sets)?, options.paper().build()?.fit_f64(&sets)?];
        for (kind, kernel) in CDKS.into_iter().zip(fitted) {
            let found = kernel.diagnostics::<f64>(&sets, &())?;
            prop_assert_eq!(found.residuals.len(), options.iterations);
            let single = kernel.diagnostics::<f32>(&sets, &())?.residuals;
            for (t, expected) in literal.residuals(kind).into_iter().enumerate() {
                prop_assert!((found.residuals[t] - expected).abs() < 1e-10 * (1.0 + expected));
                prop_assert!((single[t] - expected).abs() < 1e-4 * (1.0 + expected));
            }
            let gaussian = literal.distance.map(|d| (-d / options.beta).exp()).norm();
            let energy = literal.energy(&literal.iterates(kind)[options.iterations]);
            let found = [found.zeta, found.gaussian_norm, kernel.energy(&sets)?];
            assert_close(&found, &[literal.zeta(), gaussian, energy], 1e-9, kind);
        }
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn proposition_1_holds(sets in sets(), options in options(), zeta in 0.05..0.56) {
        let options = contracting(&sets, options, zeta);
        prop_assume!(options.is_some());
        let options = options.unwrap();
        let literal = Literal::new(&sets, &options);
        let fitted = options.paper().build()?.fit_f64(&sets)?;
        let diagnostics = fitted.diagnostics::<f64>(&sets, &())?;
        prop_assert!(diagnostics.condition_4() && diagnostics.condition_5());

        let fixed = literal.assemble(&fitted, &sets);
        prop_assert!((fixed.norm() - 1.0).abs() < 1e-12);
        prop_assert!(unevenness(&literal, &fixed) < 1e-10);
        let context_free = paper_kernel(&literal, Options { alpha: 0.0, ..options.clone() }, &sets);
        prop_assert!(unevenness(&literal, &context_free) > 1e-8);

        let after = |iterations| paper_kernel(&literal, Options { iterations, ..options.clone() }, &sets);
        let (first_gap, least) = (after(0).gap(&fixed), literal.energy(&fixed));
        for t in 0..5 {
            let (k, rate) = (after(t), diagnostics.lipschitz().powi(t as i32));
            prop_assert!(k.gap(&fixed) <= rate * first_gap, "equation 7 at t = {t}");
            prop_assert!(literal.energy(&k) >= least - 1e-13);
        }
        let jittered = Dense::from_fn(fixed.size, |x, y| fixed[(x, y)] * (1.0 + 1e-3 * ((x * y) as f64).sin()));
        for rival in [context_free, jittered.normalized(), fixed.map(|_| 1.0).normalized()] {
            prop_assert!(literal.energy(&rival) > least);
        }
    }
}

#[test]
fn a_tolerance_picks_the_first_iteration_under_it() {
    let sets = constellations(11, &[9, 12, 7], 4);
    let options = Options { alpha: 0.3, iterations: 30, ..Options::default() };
    let literal = Literal::new(&sets, &options);
    for kind in CDKS {
        let residuals = literal.residuals(kind);
        let chosen = |tolerance: f64, cap: usize| {
            let fitted = match kind {
                Kind::Cdk => options.cdk().tolerance(tolerance).iterations(cap).build()?.fit(&sets),
                _ => options.paper().tolerance(tolerance).iterations(cap).build()?.fit(&sets),
            };
            fitted.map(|kernel| (kernel.iterations(), kernel.gram(&sets)))
        };
        for tolerance in [2.0, 0.1, 1e-2, 1e-3, 1e-4] {
            let first = 1 + residuals.iter().position(|&residual| residual <= tolerance).unwrap();
            let (iterations, gram) = chosen(tolerance, 30).unwrap();
            assert_eq!(iterations, first, "{kind:?} at {tolerance}: {residuals:?}");
            let fixed_count = Options { iterations, ..options.clone() }.gram(kind, &sets);
            assert_close(gram.unwrap().values(), fixed_count.values(), 1e-6, kind);
        }
        assert_eq!(chosen(0.0, 2).unwrap().0, 2);
    }
}

#[test]
fn the_error_of_the_diffusion_expansion_falls_at_second_order() {
    let sets = constellations(12, &[8, 10], 4);
    let partition = Partition::new(1, 1).unwrap().with_radius(1.2).unwrap();
    for iterations in 1..=3 {
        // Doubling β halves both D/β and γ.
        let error = |beta: f64| {
            let options = Options { alpha: 2.0, beta, iterations, partition, ..Options::default() };
            let kernel = options.paper().build().unwrap().fit_f64(&sets).unwrap();
            let exact = kernel.block::<f64>(&sets[0], &sets[1]).unwrap();
            let expansion = kernel.diffusion(&sets[0], &sets[1]).unwrap();
            exact.entries().zip(expansion.entries()).map(|(a, b)| (a - b).abs()).sum::<f64>()
        };
        let ratios = [error(50.0) / error(100.0), error(100.0) / error(200.0)];
        assert_close(&ratios, &[4.0; 2], 0.02, iterations);
    }
    let refused = [
        Options::default().paper().build().unwrap().fit(&sets).unwrap(),
        Options::default().cdk().partition(partition).build().unwrap().fit(&sets).unwrap(),
    ];
    assert!(refused.iter().all(|kernel| kernel.diffusion(&sets[0], &sets[1]).is_err()));
}
