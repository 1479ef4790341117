//! Finding one item in another.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::geometry::{MapKind, Placement};
use setkern::kernels::Correspondence;
use setkern::pipeline::Locator;

use crate::batch::Batch;
use crate::failure::refusal;
use crate::options;
use crate::watch::Watch;

/// The kind of map, its rows, the outline, the error and the evidence.
type Found = (&'static str, [[f64; 3]; 3], [[f64; 2]; 4], f64, f64);
/// The two points, the score, and where each point lies.
type Kept = (usize, usize, f64, [f64; 2], [f64; 2]);

fn map_kind(name: &str) -> PyResult<MapKind> {
    MapKind::ALL.iter().copied().find(|kind| kind.name() == name).ok_or_else(|| {
        let names = Vec::from_iter(MapKind::ALL.iter().map(|kind| kind.name())).join(", ");
        refusal(format!("map must be one of {names}, not '{name}'"))
    })
}

/// Where the one item of `a` lies in that of `b`, if anywhere, and the links that say so.
#[pyfunction]
pub fn locate(
    options: &Bound<'_, PyDict>,
    a: &Batch,
    b: &Batch,
    map: Option<&str>,
    max_error: Option<f64>,
    watch: Watch,
) -> PyResult<(Option<Found>, Vec<Kept>)> {
    let locator = Locator::new(options::from_dict(options)?)
        .with_map(map.map(map_kind).transpose()?)
        .with_max_error(max_error);
    let [a, b] = [a, b].map(|batch| batch.0.clone());
    let location =
        watch.run(options.py(), move |run| Ok(locator.locate(a.corpus()?, b.corpus()?, run)?))?;
    let found = |found: &Placement| {
        let outline = found.outline.map(|corner| [corner.x, corner.y]);
        (
            found.kind.name(),
            found.transform.transpose().into(),
            outline,
            found.error,
            found.evidence,
        )
    };
    let kept = |link: &Correspondence| {
        let from = location.points[0].keypoints()[link.from];
        let to = location.points[1].keypoints()[link.to];
        (link.from, link.to, link.value, [from.x, from.y], [to.x, to.y])
    };
    Ok((location.placement.as_ref().map(found), location.links.iter().map(kept).collect()))
}
