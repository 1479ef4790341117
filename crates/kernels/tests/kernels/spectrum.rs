//! Verdicts on definiteness, and repairs.

use setkern_kernels::{Error, FittedKernel, Gram, Match, Repair, SetKernel, Verdict};

use crate::samples::{assert_close, assert_within, constellations};

#[test]
fn verdicts_do_not_depend_on_scale() -> Result<(), Error> {
    let cases = [
        (vec![2.0, 1.0, 1.0, 2.0], Verdict::PositiveDefinite, 2, [1.0, 3.0]),
        (vec![1.0, 2.0, 2.0, 4.0], Verdict::PositiveSemidefinite, 1, [0.0, 5.0]),
        (vec![1.0, 2.0, 2.0, 1.0], Verdict::Indefinite, 2, [-1.0, 3.0]),
        (vec![0.0; 4], Verdict::PositiveSemidefinite, 0, [0.0, 0.0]),
        (vec![-1.0, 0.0, 0.0, 0.0], Verdict::Indefinite, 1, [-1.0, 0.0]),
    ];
    for (values, verdict, rank, extremes) in cases {
        for scale in [1e-200, 1e-12, 1.0, 1e200] {
            let found = Gram::from_square(2, values.clone())?.scaled(scale)?.definiteness()?;
            assert_eq!((found.verdict, found.rank), (verdict, rank), "{values:?} times {scale}");
            let found = [found.min_eigenvalue / scale, found.max_eigenvalue / scale];
            assert_within(&found, &extremes, 0.0, 1e-12, scale);
        }
    }
    Ok(())
}

#[test]
fn matrices_that_have_no_verdict_are_refused() {
    let square = |values: [f64; 4]| Gram::from_square(2, values.to_vec());
    assert!(matches!(square([1.0, 2.0, 3.0, 1.0]), Err(Error::Asymmetric { row: 1, .. })));
    assert!(matches!(square([1.0, f64::NAN, 0.0, 1.0]), Err(Error::NotFinite { column: 1, .. })));
    assert!(Gram::from_square(0, Vec::new()).unwrap().definiteness().is_err());
    assert!(square([1.0; 4]).unwrap().select(&[0], &[0, 1]).definiteness().is_err());
}

#[test]
fn a_square_matrix_between_two_batches_has_no_spectrum() -> Result<(), Error> {
    let sets = constellations(41, &[3; 8], 2);
    let kernel = Match::default().fit(&sets)?;
    let between = kernel.gram_against(&sets[..4], &sets[4..])?;
    let refusals = [
        between.definiteness().err(),
        between.eigenvalues().err(),
        between.repaired(Repair::Clip).err(),
        between.repaired(Repair::Shift).err(),
    ];
    assert!(refusals.iter().all(|error| matches!(error, Some(Error::Asymmetric { .. }))));
    assert_eq!(kernel.gram_against(&sets, &sets)?.eigenvalues()?.len(), 8);
    Ok(())
}

#[test]
fn match_is_indefinite_and_both_repairs_mend_it() -> Result<(), Error> {
    let sets = constellations(40, &[3; 30], 2);
    let gram = Match::default().fit(&sets)?.gram(&sets)?;
    let (before, eigenvalues) = (gram.definiteness()?, gram.eigenvalues()?);
    assert_eq!(before.verdict, Verdict::Indefinite);

    let (clip, shift) = (gram.repaired(Repair::Clip)?, gram.repaired(Repair::Shift)?);
    let clipped: Vec<f64> = eigenvalues.iter().map(|value| value.max(0.0)).collect();
    let shifted: Vec<f64> = eigenvalues.iter().map(|value| value - eigenvalues[0]).collect();
    for (repaired, expected) in [(&clip, clipped), (&shift, shifted)] {
        assert_within(&repaired.gram().eigenvalues()?, &expected, 0.0, 1e-12, "eigenvalues");
        assert_eq!(repaired.gram().definiteness()?.verdict, Verdict::PositiveSemidefinite);
    }

    let mut row = gram.row(4).to_vec();
    shift.adapt(&mut row)?;
    assert_eq!(row, gram.row(4));
    clip.adapt(&mut row)?;
    assert_close(&row, clip.gram().row(4), 1e-10, "a training row, adapted");
    Ok(())
}
