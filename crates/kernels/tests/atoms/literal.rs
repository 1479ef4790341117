//! The kernel from its definition, with no harmonics: by the addition theorem, a sum over m is
//! (2l + 1) times Legendre's polynomial of the angle between two neighbours.

use setkern_geometry::Molecule;

use crate::samples::{assert_alike, described, gram, molecule, one_hot};

/// The reach in ångströms, shells, degree, fade and weight.
type Scale = (f64, usize, usize, i32, f64);
const SCALES: [Scale; 3] = [(2.0, 8, 3, 1, 1.0), (3.0, 7, 4, 2, 0.3), (5.0, 6, 2, 3, 0.005)];

fn legendre(l: usize, t: f64) -> f64 {
    let s = t * t;
    [1.0, t, 1.5 * s - 0.5, t * (2.5 * s - 1.5), (35.0 * s * s - 30.0 * s + 3.0) / 8.0][l]
}

fn unit_spectrum(molecule: &Molecule, atom: usize, scale: Scale) -> Vec<f64> {
    let (reach, shells, degree, fade, _) = scale;
    let offset = |j: usize| (molecule.positions()[j] - molecule.positions()[atom]) / reach;
    let weights = |j: usize| {
        let x = offset(j).norm().min(1.0);
        let envelope = (1.0 - 3.0 * x * x + 2.0 * x.powi(3)).powi(fade);
        let shell = |n| (-0.5 * ((shells as f64 * x * x - n as f64) / 0.7).powi(2)).exp();
        let times = if j == atom { 3.0 } else { 1.0 };
        let of_channel =
            |&f: &f32| (0..shells).map(move |n| times * f64::from(f) * envelope * shell(n));
        molecule.descriptor(j).iter().flat_map(of_channel).collect::<Vec<f64>>()
    };
    let side = shells * molecule.dim();
    let mut spectrum = vec![0.0; (degree + 1) * side * side];
    for (j, k) in (0..molecule.len()).flat_map(|j| (0..molecule.len()).map(move |k| (j, k))) {
        let [u, v] = [j, k].map(|j| offset(j) / offset(j).norm().hypot(0.05));
        let lengths = u.norm() * v.norm();
        let cosine = if lengths > 0.0 { u.dot(&v) / lengths } else { 0.0 };
        let [a, b] = [j, k].map(weights);
        for (l, matrix) in spectrum.chunks_mut(side * side).enumerate() {
            let angular = (2 * l + 1) as f64 * lengths.powi(l as i32) * legendre(l, cosine);
            let damped = angular * (-((l * (l + 1)) as f64) / 10.0).exp();
            (0..side * side).for_each(|at| matrix[at] += damped * a[at / side] * b[at % side]);
        }
    }
    let length = spectrum.iter().map(|p| p * p).sum::<f64>().sqrt();
    spectrum.iter().map(|p| p / length).collect()
}

fn value(s: &Molecule, t: &Molecule) -> f64 {
    let mut total = 0.0;
    for scale in SCALES {
        let [p, q] =
            [s, t].map(|m| Vec::from_iter((0..m.len()).map(|i| unit_spectrum(m, i, scale))));
        for (x, y) in (0..s.len()).flat_map(|x| (0..t.len()).map(move |y| (x, y))) {
            let channels = s.descriptor(x).iter().zip(t.descriptor(y));
            let centres: f64 = channels.map(|(&f, &g)| f64::from(f) * f64::from(g)).sum();
            total += scale.4 * centres * p[x].iter().zip(&q[y]).map(|(p, q)| p * q).sum::<f64>();
        }
    }
    total
}

fn molecules() -> [Molecule; 4] {
    let doubled = molecule(4, 5, 3).select(&[0, 1, 2, 3, 4, 0, 3]).unwrap();
    [molecule(1, 1, 3), molecule(2, 6, 2), molecule(3, 14, 3), doubled]
}

#[test]
fn elements_and_one_hot_rows_agree_with_the_definition() {
    let rows = molecules().map(|molecule| one_hot(&molecule, 4));
    let found = gram(&molecules());
    assert_alike(&found, |i, j| value(&rows[i], &rows[j]));
    assert_eq!(found, gram(&rows));
    assert_eq!(found, gram(&molecules().map(|molecule| one_hot(&molecule, 500))));
}

#[test]
fn signed_rows_agree_with_the_definition() {
    let rows =
        molecules().map(|m| described(&m, 3, |point, k| ((1 + point * 7 + k * k) as f32).sin()));
    assert_alike(&gram(&rows), |i, j| value(&rows[i], &rows[j]));
}

#[test]
fn long_rows_of_low_rank_lose_nothing_by_projection() {
    let short = |point: usize, k: usize| ((1 + point * 5 + k) as f32).cos();
    let rows = molecules().map(|m| described(&m, 2, short));
    // Each value is spread over 256 columns, which keeps the rows' dot products.
    let long = molecules().map(|m| described(&m, 512, |point, k| short(point, k % 2) / 16.0));
    assert_alike(&gram(&long), |i, j| value(&rows[i], &rows[j]));
}
