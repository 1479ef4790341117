//! Codebooks, the pyramid's vocabulary and landmarks.

use setkern_geometry::{Constellation, Keypoint};
use setkern_kernels::{
    Cdk, Codebook, DescriptorNorm, Error, FittedKernel, Gram, Landmarks, PointSet, Pyramid,
    SetKernel, Sum,
};

use crate::options::{BASES, KINDS, NORMS, Options};
use crate::samples::{assert_close, constellations};

#[test]
fn a_codebook_gives_the_plain_kernel_on_quantised_descriptors() -> Result<(), Error> {
    let sets = constellations(30, &[20, 0, 35, 9], 6);
    for (base, norm) in BASES.into_iter().zip(NORMS.into_iter().cycle()) {
        let codebook = Codebook::fit(&sets, 18, norm, 5, &())?;
        assert_eq!(codebook.words().len(), 18);
        assert_eq!(codebook.assign(codebook.words())?, Vec::from_iter(0..18));
        let quantize = |set: &Constellation| {
            Ok(set.with_descriptors(codebook.quantize(PointSet::descriptors(set))?, 6)?)
        };
        let quantized = sets.iter().map(quantize).collect::<Result<Vec<_>, Error>>()?;
        let options = Options { base, norm, iterations: 2, ..Options::default() };
        let tabled = [
            options.sum().codebook(18).seed(5).build()?.fit(&sets)?.gram(&sets)?,
            options.best_match().codebook(18).seed(5).build()?.fit(&sets)?.gram(&sets)?,
            options.cdk().codebook(18).seed(5).build()?.fit(&sets)?.gram(&sets)?,
            options.paper().codebook(18).seed(5).build()?.fit(&sets)?.gram(&sets)?,
        ];
        for (kind, gram) in KINDS.into_iter().zip(tabled) {
            let plain = options.gram(kind, &quantized);
            assert_close(gram.values(), plain.values(), 1e-4, (kind, &options));
        }
    }
    Ok(())
}

#[test]
fn the_pyramid_halves_the_weight_of_a_match_at_each_coarser_level() -> Result<(), Error> {
    let set = |values: &[f32]| {
        Constellation::new(vec![Keypoint::new(0.0, 0.0); values.len()], values.to_vec(), 1).unwrap()
    };
    // The bins are {0, 1} and {100, 101}, and then each value alone.
    let pyramid = Pyramid::new(2, 2)?.with_descriptor_norm(DescriptorNorm::None);
    let kernel = pyramid.fit(&[set(&[0.0, 1.0, 100.0, 101.0])])?;
    let value = |a: &[f32], b: &[f32]| kernel.value(&set(a), &set(b)).unwrap();
    assert_eq!([0.0, 1.0, 100.0].map(|other| value(&[0.0], &[other])), [1.0, 0.5, 0.25]);
    assert_eq!(value(&[0.0, 0.0, 0.0], &[0.0, 1.0, 100.0, 101.0]), 1.75);
    assert_eq!(value(&[0.0, 0.0, 101.0], &[0.0, 0.0, 101.0]), 3.0);
    assert_eq!(value(&[0.0], &[]), 0.0);
    Ok(())
}

pub fn relative_error(found: &Gram, exact: &Gram) -> f64 {
    let pairs = found.values().iter().zip(exact.values());
    let squares = |(error, size), (a, b): (&f64, &f64)| (error + (a - b).powi(2), size + b * b);
    let (error, size): (f64, f64) = pairs.fold((0.0, 0.0), squares);
    (error / size).sqrt()
}

/// With 8 values, `cdk`'s lifted points are reduced by PCA; 200 of them span few enough dimensions
/// to lose nothing.
#[test]
fn landmarks_converge_to_the_exact_kernel() -> Result<(), Error> {
    for dim in [4, 8] {
        let sets = constellations(31, &[20; 10], dim);
        let (cdk, sum) = (Cdk::default(), Sum::default());
        let exact = [cdk.fit(&sets)?.gram(&sets)?, sum.fit(&sets)?.gram(&sets)?];
        let mut errors = [f64::INFINITY; 2];
        for count in [5, 25, 200] {
            let both = [Landmarks::for_cdk(&cdk, count)?, Landmarks::for_sum(&sum, count)?];
            for ((landmarks, exact), error) in both.iter().zip(&exact).zip(&mut errors) {
                let next = relative_error(&landmarks.fit(&sets)?.gram(&sets)?, exact);
                assert!(next < *error, "{next} with {count} landmarks, after {error}");
                *error = next;
            }
        }
        assert!(errors.iter().all(|&error| error < 2e-4), "{errors:?}");
    }
    Ok(())
}

#[test]
fn landmarks_on_bytes_converge_up_to_their_rounding() -> Result<(), Error> {
    let sets = constellations(31, &[20; 10], 4);
    let cdk = Cdk::default();
    let exact = cdk.fit(&sets)?.gram(&sets)?;
    let mut error = f64::INFINITY;
    for count in [5, 25, 200] {
        let embedding = Landmarks::for_cdk(&cdk, count)?.with_rank(136)?.fit(&sets)?;
        let next = relative_error(&embedding.gram(&sets)?, &exact);
        assert!(next < error, "{next} with {count} landmarks, after {error}");
        error = next;
    }
    assert!(error < 2e-3, "{error}");
    Ok(())
}
