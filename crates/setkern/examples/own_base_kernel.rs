//! A base kernel of your own: hues, which lie on a circle, so that 359° is close to 1°.
//!
//! `cargo run --release -p setkern --example own_base_kernel`

use std::error::Error;

use setkern::prelude::*;

/// The von Mises kernel between two angles in degrees. It is positive definite.
fn hue_kernel(f: &[f64], g: &[f64]) -> f64 {
    (8.0 * ((f[0] - g[0]).to_radians().cos() - 1.0)).exp()
}

fn row_of(hues: [f32; 3]) -> Result<Constellation, Box<dyn Error>> {
    let points = (0..3).map(|i| Keypoint::new(f64::from(i), 0.0)).collect();
    Ok(Constellation::new(points, hues.to_vec(), 1)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let sets =
        [row_of([2.0, 5.0, 8.0])?, row_of([352.0, 355.0, 358.0])?, row_of([57.0, 60.0, 63.0])?];
    let raw = || Sum::builder().descriptor_norm(DescriptorNorm::None);
    let gaussian = raw().beta(800.0).build()?.fit(&sets)?.gram(&sets)?.normalized();
    let own = raw().base(Base::custom(hue_kernel)).build()?.fit(&sets)?.gram(&sets)?.normalized();

    println!("reds near 5° against  reds near 355°  yellows");
    for (name, gram) in [("Gaussian", &gaussian), ("von Mises", &own)] {
        println!("{name:<20} {:15.3} {:8.3}", gram[(0, 1)], gram[(0, 2)]);
    }
    assert!(gaussian[(0, 1)] < gaussian[(0, 2)]);
    assert!(own[(0, 1)] > 0.8 && own[(0, 2)] < 0.1);
    assert!(own.definiteness()?.is_positive_definite());
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
