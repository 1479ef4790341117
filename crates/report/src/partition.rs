//! The sectors and bands around one point.
//!
//! Bands are rings of equal width. With a the direction to a neighbour less the direction ahead,
//! signed sector s holds a/2π · sectors ∈ [s − ½, s + ½), so that sector 0 is centred ahead.
//! Unsigned sector s holds |a|/π · sectors ∈ [s, s + 1), a wedge on each side.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use crate::colour::{Rgb, hue};
use crate::error::{Error, check_index, require};
use crate::markup::{INK, MUTED, Px, Rect, put};
use crate::scene::Point;

/// The context of one point: a disc cut into cells, and the points that fall in them.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Partition {
    /// The index of the point at the centre.
    pub centre: usize,
    /// The radius of the disc, in pixels. It may reach beyond the picture.
    pub radius: f64,
    /// The number of sectors.
    pub sectors: usize,
    /// The number of bands.
    pub bands: usize,
    /// The direction ahead, in radians from +x toward +y: the point's orientation, or 0 if upright.
    pub ahead: f64,
    /// Whether left and right of ahead are different sectors.
    pub signed: bool,
    /// Each neighbour's index and its cell, `sector * bands + band`.
    pub neighbours: Vec<(usize, usize)>,
}

impl Partition {
    /// A signed, upright partition with no neighbours yet.
    pub fn new(centre: usize, radius: f64, sectors: usize, bands: usize) -> Self {
        Self { centre, radius, sectors, bands, ahead: 0.0, signed: true, neighbours: Vec::new() }
    }

    pub(crate) fn check(&self, points: &[Point]) -> Result<(), Error> {
        check_index("the partition's centre", self.centre, points.len())?;
        let located = points[self.centre].is_located() && self.ahead.is_finite();
        require(located, "the partition's centre and direction", "finite")?;
        require(
            (0.0..f64::INFINITY).contains(&self.radius),
            "the partition's radius",
            "finite and not negative",
        )?;
        let cells = self.sectors.saturating_mul(self.bands);
        require((1..=65_536).contains(&cells), "sectors × bands", "from 1 to 65,536")?;
        self.neighbours.iter().try_for_each(|&(point, cell)| {
            check_index("a neighbour", point, points.len())?;
            check_index("a neighbour's cell", cell, cells)
        })
    }

    /// The hue tells the sector and the lightness the band.
    pub(crate) fn colour(&self, cell: usize) -> Rgb {
        let (sector, band) = ((cell / self.bands) as f64, (cell % self.bands) as f64);
        let outward = (band + 0.5) / self.bands as f64;
        hue(sector / self.sectors as f64, 0.22 + 0.56 * outward)
    }

    /// The ranges of angles, from ahead, that make up a sector.
    fn wedges(&self, sector: usize) -> Vec<(f64, f64)> {
        let (s, count) = (sector as f64, self.sectors as f64);
        if self.signed {
            return vec![((s - 0.5) * TAU / count, (s + 0.5) * TAU / count)];
        }
        let (from, to) = (s * PI / count, (s + 1.0) * PI / count);
        if sector == 0 {
            vec![(-to, to)]
        } else if sector + 1 == self.sectors {
            vec![(from, TAU - from)]
        } else {
            vec![(from, to), (-to, -from)]
        }
    }

    fn counts(&self) -> BTreeMap<usize, usize> {
        let mut counts = BTreeMap::new();
        for &(_, cell) in &self.neighbours {
            *counts.entry(cell).or_default() += 1;
        }
        counts
    }

    /// Draws the disc around `(x, y)` on the page, tinting the cells that hold a neighbour.
    pub(crate) fn draw(&self, out: &mut String, (x, y): (f64, f64), zoom: f64) {
        // Renderers lose precision on huge circles, which lie far outside the frame anyway.
        let ring = |band: usize| (self.radius * (band as f64 / self.bands as f64) * zoom).min(2e4);
        let polar = |r: f64, a: f64| {
            (Px(x + r * (self.ahead + a).cos()), Px(y + r * (self.ahead + a).sin()))
        };
        let at = |r: f64, a: f64| {
            let (x, y) = polar(r, a);
            format!("{x} {y}")
        };
        // In short steps, since rounding the ends of a long SVG arc moves its centre visibly.
        let arc = |r: f64, from: f64, to: f64| {
            let turn = format!("A{0} {0} 0 0 {1} ", Px(r), u8::from(to > from));
            let steps = ((to - from).abs().ceil() as u32).max(1);
            let ends =
                (0..=steps).map(|k| at(r, from + (to - from) * f64::from(k) / f64::from(steps)));
            ends.collect::<Vec<_>>().join(&turn)
        };
        for &cell in self.counts().keys() {
            let (inner, outer) = (ring(cell % self.bands), ring(cell % self.bands + 1));
            for (from, to) in self.wedges(cell / self.bands) {
                put!(
                    out,
                    r#"<path d="M{}L{}Z" fill="{}" fill-opacity=".2"/>"#,
                    arc(outer, from, to),
                    arc(inner, to, from),
                    self.colour(cell)
                );
            }
        }

        let rim = ring(self.bands);
        let wedges =
            || (0..self.sectors).flat_map(|s| self.wedges(s).into_iter().map(move |w| (s, w)));
        let mut borders = String::new();
        for band in 1..=self.bands {
            put!(borders, "M{}", arc(ring(band), 0.0, TAU));
        }
        if self.sectors > 1 {
            for (_, (from, _)) in wedges() {
                put!(borders, "M{}L{}", at(0.0, 0.0), at(rim, from));
            }
        }
        put!(
            out,
            r##"<g fill="none"><path d="{borders}" stroke="#fff" stroke-opacity=".6" stroke-width="2.6"/><path d="{borders}" stroke="{INK}" stroke-opacity=".75"/></g>"##
        );
        if self.sectors > 1 && rim * TAU / wedges().count() as f64 >= 16.0 {
            for (sector, (from, to)) in wedges() {
                let (x, y) = polar(rim + 11.0, (from + to) / 2.0);
                put!(
                    out,
                    r##"<circle cx="{x}" cy="{y}" r="8" fill="#fff" fill-opacity=".8"/><text x="{x}" y="{y}" dy=".35em" text-anchor="middle" font-size="11">{sector}</text>"##
                );
            }
        }
    }

    /// Marks the centre, with an arrow that points ahead.
    pub(crate) fn draw_centre(&self, out: &mut String, (x, y): (f64, f64)) {
        put!(
            out,
            r##"<g transform="translate({} {}) rotate({})" stroke="#fff" stroke-width="1.2"><path d="M0 -1.8H22V-6L35 0 22 6V1.8H0Z"/><circle r="5"/></g>"##,
            Px(x),
            Px(y),
            Px((self.ahead % TAU).to_degrees())
        );
    }

    /// Draws a table of the cells' colours and counts at the top of `frame`, if it fits in it, and
    /// returns the height used.
    pub(crate) fn draw_legend(&self, out: &mut String, frame: Rect) -> f64 {
        let step = ((frame.width - 56.0) / self.sectors as f64).min(44.0);
        let height = 18.0 * (self.bands + 1) as f64;
        if step < 24.0 || height > frame.height {
            return 0.0;
        }
        let column = |sector: usize| frame.x + 56.0 + step * sector as f64;
        let line = |band: usize| frame.y + 18.0 * (band + 1) as f64;
        put!(
            out,
            r#"<g font-size="11" fill="{MUTED}"><text x="{}" y="{}">sector</text>"#,
            Px(frame.x),
            Px(frame.y + 12.0)
        );
        for band in 0..self.bands {
            put!(
                out,
                r#"<text x="{}" y="{}">band {band}</text>"#,
                Px(frame.x),
                Px(line(band) + 12.0)
            );
        }
        let counts = self.counts();
        for sector in 0..self.sectors {
            let middle = Px(column(sector) + step / 2.0 - 1.0);
            put!(
                out,
                r#"<text x="{middle}" y="{}" text-anchor="middle">{sector}</text>"#,
                Px(frame.y + 12.0)
            );
            for band in 0..self.bands {
                let cell = sector * self.bands + band;
                let (colour, count) = (self.colour(cell), counts.get(&cell).copied().unwrap_or(0));
                let [r, g, b] = colour.0.map(f64::from);
                let ink =
                    if count > 0 && 0.3 * r + 0.6 * g + 0.1 * b < 115.0 { "#fff" } else { INK };
                let opacity = if count > 0 { 1.0 } else { 0.12 };
                let swatch = Rect::new(column(sector), line(band), step - 2.0, 16.0);
                put!(
                    out,
                    r#"<rect {swatch} rx="2" fill="{colour}" fill-opacity="{opacity}"/><text x="{middle}" y="{}" text-anchor="middle" fill="{ink}">{count}</text>"#,
                    Px(line(band) + 12.0)
                );
            }
        }
        out.push_str("</g>");
        height
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_direction_lies_in_the_one_wedge_of_its_sector() {
        for (sectors, signed) in (1..10).flat_map(|n| [(n, true), (n, false)]) {
            let partition = Partition { signed, ..Partition::new(0, 1.0, sectors, 1) };
            for a in (0..628).map(|step| 0.003 + 0.01 * f64::from(step)) {
                let expected = if signed {
                    (a / TAU * sectors as f64 + 0.5) as usize % sectors
                } else {
                    (a.min(TAU - a) / PI * sectors as f64) as usize
                };
                let holds = |&(from, to): &(f64, f64)| (a - from).rem_euclid(TAU) < to - from;
                let found: Vec<_> =
                    (0..sectors).filter(|&s| partition.wedges(s).iter().any(holds)).collect();
                assert_eq!(found, [expected], "{sectors} sectors, signed {signed}, angle {a}");
            }
        }
    }
}
