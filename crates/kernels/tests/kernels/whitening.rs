//! Whitening against its definition.

use faer::{Mat, Side};
use setkern_geometry::Constellation;
use setkern_kernels::{DescriptorNorm, Descriptors, Error, PointSet, Whitening};

use crate::contract::on_threads;
use crate::refusals::says;
use crate::samples::{assert_within, constellations, redescribed};

fn matrix(values: &[f32], dim: usize) -> Mat<f64> {
    Mat::from_fn(values.len() / dim, dim, |i, k| f64::from(values[i * dim + k]))
}

fn unit_rows(m: &Mat<f64>) -> Mat<f64> {
    Mat::from_fn(m.nrows(), m.ncols(), |i, k| m[(i, k)] / m.row(i).norm_l2())
}

/// The inner products of the rows, which no choice of signs for the directions changes.
fn products(m: &Mat<f64>) -> Vec<f64> {
    (m * m.transpose()).row_iter().flat_map(|row| row.iter().copied()).collect()
}

/// Of 200 values, only some directions are searched.
#[test]
fn it_follows_its_definition() -> Result<(), Error> {
    for dim in [3, 50, 200] {
        let set = constellations(80, &[300], dim).remove(0);
        let fading = set.descriptors().iter().enumerate().map(|(at, v)| v / (4 + at % dim) as f32);
        let set = set.with_descriptors(fading.map(|v| v + 0.01).collect(), dim)?;
        let whitening = Whitening::fit(&[&set], DescriptorNorm::L2, 0)?;
        let kept = dim.min(32);
        assert_eq!(whitening.dim(), kept);

        let f = unit_rows(&matrix(set.descriptors(), dim));
        let centred = Mat::from_fn(300, dim, |i, k| f[(i, k)] - f.col(k).sum() / 300.0);
        let eigen = (centred.transpose() * &centred).self_adjoint_eigen(Side::Lower).unwrap();
        let axes = Mat::from_fn(dim, kept, |i, k| {
            eigen.U()[(i, dim - 1 - k)] / eigen.S()[dim - 1 - k].powf(0.25)
        });
        let found = matrix(&whitening.apply(PointSet::descriptors(&set))?, kept);
        assert_within(&products(&found), &products(&unit_rows(&(centred * axes))), 0.0, 1e-3, dim);
    }
    Ok(())
}

#[test]
fn it_has_the_same_bits_alone_in_a_batch_after_serde_and_on_any_threads() -> Result<(), Error> {
    let sets = constellations(81, &[30, 0, 45], 40);
    let fit = |threads| on_threads(threads, || Whitening::fit(&sets, DescriptorNorm::Root, 3));
    let restored: Whitening =
        serde_json::from_str(&serde_json::to_string(&fit(3)?).unwrap()).unwrap();
    let descriptors = PointSet::descriptors(&sets[2]);
    let batch = fit(1)?.apply(descriptors)?;
    assert_eq!(batch.len(), 45 * 32);
    for (raw, white) in descriptors.rows().zip(batch.chunks(32)) {
        assert_eq!(restored.apply(Descriptors::new(raw, 40))?, white);
    }
    Ok(())
}

#[test]
fn it_keeps_only_the_directions_in_which_the_sample_varies() -> Result<(), Error> {
    let fit = |sets: &[Constellation]| Whitening::fit(sets, DescriptorNorm::Root, 0);
    assert_eq!(fit(&constellations(82, &[2, 0, 3], 64))?.dim(), 4);
    let varied = constellations(82, &[6], 8);
    for constant in [0.0, 0.3] {
        let flat = fit(&[redescribed(&varied[0], |_, _| constant)])?;
        assert_eq!(flat.apply(PointSet::descriptors(&varied[0]))?, [0.0; 6]);
    }
    let whitening = fit(&varied)?;
    assert_eq!(whitening.apply(Descriptors::new(&[], 0))?, [0.0; 0]);
    says(whitening.apply(Descriptors::new(&[1.0; 3], 3)), "expected 8 values in a descriptor");
    says(whitening.apply(Descriptors::new(&[f32::NAN; 8], 8)), "point 0 is NaN");
    says(fit(&constellations(82, &[0], 8)), "no described points");
    Ok(())
}
