//! The arrays of a keypoint `.npz`, and the sets, graphs or molecules that they describe.

use std::ops::Range;
use std::path::{Path, PathBuf};

use setkern_geometry::{Constellation, Keypoint, LabelledGraph, Molecule, TextLabels};

use crate::{Error, KeypointFormat, limits};

/// All the sets of one file, with consistent shapes. Their values are checked set by set.
pub(crate) struct KeypointArrays {
    pub(super) path: PathBuf,
    pub(super) offsets: Vec<usize>,
    /// Columns of `xy`.
    pub(super) axes: usize,
    pub(super) xy: Vec<f64>,
    pub(super) angle: Option<Vec<f64>>,
    pub(super) scale: Option<Vec<f64>>,
    pub(super) image_size: Option<Vec<f64>>,
    pub(super) descriptors: Vec<f32>,
    pub(super) dim: usize,
    pub(crate) features: Option<String>,
    /// The keypoint text that the sets were read from.
    pub(crate) format: Option<KeypointFormat>,
}

impl KeypointArrays {
    pub(crate) fn are_in_space(&self) -> bool {
        self.axes == 3
    }

    /// A set's rows, and its place for messages.
    fn rows(&self, index: usize, name: &str) -> Result<(Range<usize>, String), Error> {
        let rows = self.offsets[index]..self.offsets[index + 1];
        let place = place_of(&self.path, index, name);
        limits::check(&place, "points in a set", rows.len() as u64, limits::POINTS_PER_SET)?;
        Ok((rows, place))
    }

    fn descriptors_of(&self, rows: &Range<usize>) -> Vec<f32> {
        self.descriptors[rows.start * self.dim..rows.end * self.dim].to_vec()
    }

    pub(crate) fn set(&self, index: usize, name: &str) -> Result<Constellation, Error> {
        let (rows, place) = self.rows(index, name)?;
        let keypoint = |p: usize| {
            let point = Keypoint::new(self.xy[2 * p], self.xy[2 * p + 1]);
            let point = self.angle.as_ref().map_or(point, |angle| point.with_angle(angle[p]));
            self.scale.as_ref().map_or(point, |scale| point.with_scale(scale[p]))
        };
        let descriptors = self.descriptors_of(&rows);
        let set = Constellation::new(rows.map(keypoint).collect(), descriptors, self.dim);
        let set =
            match self.image_size.as_ref().map(|sizes| [sizes[2 * index], sizes[2 * index + 1]]) {
                None | Some([0.0, 0.0]) => set,
                Some([width, height]) => set.and_then(|set| set.with_image_size(width, height)),
            };
        set.map_err(|cause| Error::invalid(place, cause))
    }

    pub(crate) fn molecule(&self, index: usize, name: &str) -> Result<Molecule, Error> {
        let (rows, place) = self.rows(index, name)?;
        let descriptors = self.descriptors_of(&rows);
        let positions = self.xy.as_chunks::<3>().0[rows].iter().map(|&at| at.into()).collect();
        Molecule::from_descriptors(positions, descriptors, self.dim)
            .map_err(|cause| Error::invalid(place, cause))
    }

    pub(crate) fn graph(
        &self,
        edges: &EdgeArrays,
        index: usize,
        name: &str,
    ) -> Result<LabelledGraph, Error> {
        let (rows, place) = self.rows(index, name)?;
        let own = &edges.by_set[index];
        limits::check(&place, "edges", own.len() as u64, limits::EDGES_PER_GRAPH)?;
        let local = |&edge: &usize| {
            let [from, to] = edges.ends[edge];
            if [from, to].iter().all(|end| (rows.start as f64..rows.end as f64).contains(end)) {
                return Ok([from, to].map(|end| (end as usize - rows.start) as u32));
            }
            let cause = format!(
                "row {edge} of `edges` joins points {} and {}, but the set has the {} \
                 points from {} on; an edge joins two rows of `descriptors` in one set",
                from as i64,
                to as i64,
                rows.len(),
                rows.start
            );
            Err(Error::invalid(&place, cause))
        };
        let ends = own.iter().map(local).collect::<Result<_, _>>()?;
        let build = || {
            let positions = self.xy.as_chunks::<2>().0[rows.clone()].iter().map(|&at| at.into());
            let graph = LabelledGraph::new(rows.len(), ends)?
                .with_attributes(self.descriptors_of(&rows), self.dim)?
                .with_positions(positions.collect())?;
            match &edges.labels {
                Some(labels) => graph.with_edge_labels(own.iter().map(|&edge| labels.get(edge))),
                None => Ok(graph),
            }
        };
        build().map_err(|cause| Error::invalid(&place, cause))
    }
}

pub(super) fn place_of(path: &Path, index: usize, name: &str) -> String {
    match name == index.to_string() {
        true => format!("{}, set {index}", path.display()),
        false => format!("{}, set {index} ({name})", path.display()),
    }
}

/// The edges of all sets, as rows of the whole file. They are checked graph by graph.
pub(crate) struct EdgeArrays {
    ends: Vec<[f64; 2]>,
    labels: Option<TextLabels>,
    /// For each set, the edges that start in it.
    by_set: Vec<Vec<usize>>,
}

impl EdgeArrays {
    pub(super) fn new(
        arrays: &KeypointArrays,
        ends: Vec<[f64; 2]>,
        labels: Option<Vec<String>>,
        warnings: &mut Vec<String>,
    ) -> Self {
        let borders = &arrays.offsets[1..arrays.offsets.len() - 1];
        let mut by_set = vec![Vec::new(); borders.len() + 1];
        for (edge, &[from, _]) in ends.iter().enumerate() {
            by_set[borders.partition_point(|&start| start as f64 <= from)].push(edge);
        }
        if by_set.len() > 2 && !ends.is_empty() && by_set[0].len() == ends.len() {
            warnings.push(format!(
                "{}: all edges lie in the first set; `edges` must count the rows of the whole \
                 file, not those of each set",
                arrays.path.display()
            ));
        }
        Self { ends, labels: labels.map(TextLabels::from_iter), by_set }
    }
}
