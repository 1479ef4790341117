//! Gram matrices from an independent dense evaluation in float64.

use serde::Deserialize;
use setkern_geometry::{Angles, Constellation, Frame, Keypoint, Partition};
use setkern_kernels::{Base, DescriptorNorm, Distance, SetKernel};

use crate::options::{Kind, Options};
use crate::samples::assert_close;

#[derive(Deserialize)]
struct Vectors {
    sets: Vec<Set>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Set {
    xy: Vec<[f64; 2]>,
    angle: Vec<f64>,
    descriptors: Vec<Vec<f32>>,
}

#[derive(Deserialize)]
struct Case {
    options: Given,
    gram: Vec<Vec<f64>>,
    zeta: Option<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    kernel: Kind,
    base: Base,
    alpha: f64,
    beta: f64,
    iterations: usize,
    sectors: usize,
    bands: usize,
    radius: f64,
    angles: Angles,
    frame: Frame,
    distance: Distance,
    descriptor_norm: DescriptorNorm,
}

#[test]
fn every_case_is_met_through_the_fast_path() {
    let Vectors { sets, cases } =
        serde_json::from_str(include_str!("../fixtures/set-kernels.json")).unwrap();
    let dim = sets[0].descriptors[0].len();
    let constellation = |set: &Set| {
        let points = set.xy.iter().zip(&set.angle);
        let points = points.map(|(&[x, y], &angle)| Keypoint::new(x, y).with_angle(angle));
        Constellation::new(points.collect(), set.descriptors.concat(), dim).unwrap()
    };
    let sets: Vec<_> = sets.iter().map(constellation).collect();
    assert_eq!(cases.len(), 28);

    for Case { options: given, gram, zeta } in cases {
        let partition = Partition::new(given.sectors, given.bands).unwrap();
        let partition = partition.with_angles(given.angles).with_frame(given.frame);
        let options = Options {
            base: given.base.clone(),
            alpha: given.alpha,
            beta: given.beta,
            iterations: given.iterations,
            norm: given.descriptor_norm,
            distance: given.distance,
            partition: partition.with_radius(given.radius).unwrap(),
        };
        assert_close(options.gram(given.kernel, &sets).values(), &gram.concat(), 1e-4, &given);
        if let Some(zeta) = zeta {
            let fitted = options.paper().build().unwrap().fit(&sets).unwrap();
            let found = fitted.diagnostics::<f32>(&sets, &()).unwrap().zeta;
            assert_close(&[found], &[zeta], 1e-12, &given);
        }
    }
}
