//! The contract can fail: each kernel here breaks one promise, and is caught at it.

use serde::{Deserialize, Serialize};
use setkern_geometry::Constellation;
use setkern_kernels::{Error, FittedKernel, Observer, Scratch, SetKernel};

use crate::contract::{Claim, contract};

/// A Gaussian on the sets' mean x, with a flaw.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Flaw {
    None,
    Asymmetric,
    Indefinite,
    OrderDependent,
    Deaf,
}

impl SetKernel<Constellation> for Flaw {
    type Fitted = Self;

    fn fit_observed(&self, _: &[Constellation], observer: &dyn Observer) -> Result<Self, Error> {
        observer.start("fitting", 1);
        observer.advance(1);
        if observer.cancelled() && *self != Self::Deaf { Err(Error::Cancelled) } else { Ok(*self) }
    }
}

impl FittedKernel<Constellation> for Flaw {
    type Prepared = f64;

    fn prepare(&self, set: &Constellation, _: &mut Scratch) -> Result<f64, Error> {
        let seen = if *self == Self::OrderDependent { set.len().min(1) } else { set.len() };
        Ok(set.keypoints()[..seen].iter().map(|point| point.x / 50.0 / seen as f64).sum())
    }

    fn compare(&self, a: &f64, b: &f64, _: &mut Scratch) -> Result<f64, Error> {
        Ok(match self {
            Self::Asymmetric if a < b => 0.9 * (-(a - b).powi(2)).exp(),
            Self::Indefinite => (-(a - b).powi(4)).exp(),
            _ => (-(a - b).powi(2)).exp(),
        })
    }
}

#[test]
fn without_a_flaw_it_passes() {
    contract(Flaw::None, Claim::Semidefinite);
}

#[test]
#[should_panic(expected = "symmetry")]
fn an_asymmetric_kernel_is_caught() {
    contract(Flaw::Asymmetric, Claim::Semidefinite);
}

#[test]
#[should_panic(expected = "Indefinite")]
fn an_indefinite_kernel_is_caught() {
    contract(Flaw::Indefinite, Claim::Semidefinite);
}

#[test]
#[should_panic(expected = "point order")]
fn a_kernel_that_reads_the_order_of_points_is_caught() {
    contract(Flaw::OrderDependent, Claim::Semidefinite);
}

#[test]
#[should_panic(expected = "cancelling the fit")]
fn a_kernel_that_is_deaf_to_cancelling_is_caught() {
    contract(Flaw::Deaf, Claim::Semidefinite);
}
