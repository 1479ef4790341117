//! Sets that are kept for later: a model's support, or one worker's group.
//!
//! `values` has each element's numbers, set after set. `places` has for each constellation its
//! image size (zeros if unknown), then x, y and angle of each point; and for each graph its numbers
//! of cells and edges, then cell, start, end and weight of each edge. Short
//! vectors are all in `words`. Graphs with labels, and molecules, are as [`structures`] says.

use std::sync::Arc;

use setkern_geometry::{Constellation, Keypoint};
use setkern_io::Archive;
use setkern_kernels::{Graph, Histograms, PointSet, ShortSet};

use super::structures::{self, Texts};
use crate::error::{Error, Result};
use crate::items::Set;
use crate::{Corpus, Fit, Run};

/// Items reduced to what a [`Fit`] needs of them: their sets and own values, but no pictures.
#[derive(Debug, Clone)]
pub struct StoredSets {
    /// One for each part of the kernel; never empty.
    pub(crate) parts: Vec<(Vec<Set>, Vec<f64>)>,
}

impl StoredSets {
    /// The items of `corpus`, as `fit` compares them.
    pub fn new(fit: &Fit, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let part = |part: usize| {
            let sets = fit.sets(part, corpus, run)?;
            let own = fit.parts[part].kernel.own_values(&sets);
            Ok((sets, own.map_err(Error::within(corpus.items().names()))?))
        };
        Ok(Self { parts: (0..fit.parts.len()).map(part).collect::<Result<_>>()? })
    }

    /// Number of items.
    pub fn len(&self) -> usize {
        self.parts[0].1.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The given items, in the given order. They share their data.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        if let Some(&index) = indices.iter().find(|&&index| index >= self.len()) {
            return Err(setkern_io::Error::NoSuchItem { index, len: self.len() }.into());
        }
        let parts = self.parts.iter();
        let parts =
            parts.map(|(sets, own)| indices.iter().map(|&i| (sets[i].clone(), own[i])).unzip());
        Ok(Self { parts: parts.collect() })
    }

    /// Adds the sets to `archive`, as tensors named `sets.<part>.<field>`.
    pub fn store(&self, archive: &mut Archive) -> Result<()> {
        let mut layouts = Vec::new();
        for (part, (sets, own)) in self.parts.iter().enumerate() {
            archive.extend(&format!("sets.{part}.own"), own);
            layouts.push(pack(sets, part, archive)?);
        }
        Ok(archive.put("sets", &layouts)?)
    }

    /// The sets that [`store`](Self::store) put in `archive`.
    pub fn load(archive: &Archive) -> Result<Self> {
        let damaged = || Error::from(archive.damaged("its sets are inconsistent"));
        let mut parts = Vec::new();
        for (part, (kind, width)) in archive.get::<Vec<(String, usize)>>("sets")?.iter().enumerate()
        {
            let name = |field: &str| format!("sets.{part}.{field}");
            let values = &mut &archive.tensor(&name("values"))?[..];
            let places = &mut &archive.tensor(&name("places"))?[..];
            let sizes = archive.tensor::<u64>(&name("sizes"))?.into_iter();
            let words = if kind == "short" { archive.tensor(&name("words"))? } else { Vec::new() };
            let words = &mut &words[..];
            let texts = if kind == "labelled" { archive.get(&name("labels"))? } else { Vec::new() };
            let sets = sizes.map(|size| match kind.as_str() {
                "short" => ShortSet::read(words).ok().map(|set| Set::Short(Arc::new(set))),
                "labelled" => structures::graph(size as usize, values, places, &texts)
                    .map(|graph| Set::Labelled(Arc::new(graph))),
                "molecules" => structures::molecule(size as usize, values, places)
                    .map(|molecule| Set::Molecule(Arc::new(molecule))),
                _ => unpack(kind, size as usize, *width, values, places),
            });
            let sets: Vec<Set> = sets.collect::<Option<_>>().ok_or_else(damaged)?;
            parts.push((sets, archive.tensor(&name("own"))?));
        }
        let len = parts.first().ok_or_else(damaged)?.0.len();
        let is_whole = parts.iter().all(|(sets, own)| [sets.len(), own.len()] == [len; 2]);
        is_whole.then_some(Self { parts }).ok_or_else(damaged)
    }
}

/// Adds one part's sets to `archive`, and returns their kind and the numbers in an element.
pub(crate) fn pack(
    sets: &[Set],
    part: usize,
    archive: &mut Archive,
) -> Result<(&'static str, usize)> {
    let [sizes, values, places] =
        ["sizes", "values", "places"].map(|field| format!("sets.{part}.{field}"));
    archive.extend(&sizes, &Vec::from_iter(sets.iter().map(|set| set.len() as u64)));
    archive.extend::<f32>(&values, &[]);
    archive.extend::<f64>(&places, &[]);
    let mut kind = "points";
    let mut texts = Texts::default();
    for set in sets {
        let (numbers, place);
        (kind, numbers, place) = match set {
            Set::Constellation(set) => {
                let points = set.keypoints().iter().flat_map(|k| [k.x, k.y, k.angle]);
                let place = set.image_size().unwrap_or_default().into_iter().chain(points);
                ("points", Constellation::descriptors(set).to_vec(), place.collect())
            }
            Set::Graph(graph) => {
                let (cells, edges) = graph.edges()?;
                let mut place = vec![cells as f64, edges.len() as f64];
                place.extend(edges.iter().flat_map(|e| [e.0 as f64, e.1 as f64, e.2 as f64, e.3]));
                ("graphs", graph.descriptors().rows().flatten().copied().collect(), place)
            }
            Set::Histograms(set) => {
                let entries =
                    set.entries().flat_map(|(cell, bin, n)| [cell as f32, bin as f32, n as f32]);
                ("histograms", entries.collect(), Vec::new())
            }
            Set::Short(set) => {
                let mut words = Vec::new();
                set.write(&mut words);
                archive.extend(&format!("sets.{part}.words"), &words);
                ("short", Vec::new(), Vec::new())
            }
            Set::Vector(vector) => ("vectors", vector.to_vec(), Vec::new()),
            Set::Labelled(graph) | Set::Nodes(_, graph) => {
                ("labelled", graph.attributes().to_vec(), structures::of_graph(graph, &mut texts))
            }
            Set::Molecule(molecule) => {
                ("molecules", molecule.descriptors().to_vec(), structures::of_molecule(molecule))
            }
        };
        archive.extend(&values, &numbers);
        archive.extend(&places, &place);
    }
    if kind == "labelled" {
        archive.put(&format!("sets.{part}.labels"), &texts.list)?;
    }
    Ok((kind, sets.iter().map(Set::shape).find(|shape| shape.0 > 0).map_or(0, |shape| shape.1)))
}

/// Takes one set off the front of `values` and `places`.
fn unpack(
    kind: &str,
    size: usize,
    width: usize,
    values: &mut &[f32],
    places: &mut &[f64],
) -> Option<Set> {
    let values = structures::take(values, size, width)?;
    let mut take = |count: usize, each: usize| structures::take(places, count, each);
    Some(match kind {
        "points" => {
            let &[across, down] = take(1, 2)?.first_chunk()?;
            let points = take(size, 3)?.as_chunks().0.iter();
            let points = points.map(|&[x, y, angle]| Keypoint::new(x, y).with_angle(angle));
            let set = Constellation::new(points.collect(), values.to_vec(), width).ok()?;
            let set = if across > 0.0 { set.with_image_size(across, down).ok()? } else { set };
            Set::Constellation(Arc::new(set))
        }
        "graphs" => {
            let [cells, edges] = take(1, 2)?.first_chunk()?.map(|count| count as usize);
            let edges = take(edges, 4)?.as_chunks().0.iter();
            let edges = edges.map(|&[cell, i, j, w]| (cell as usize, i as usize, j as usize, w));
            let graph = Graph::from_edges((size, cells), edges, values.to_vec(), width);
            Set::Graph(Arc::new(graph.ok()?))
        }
        "histograms" => {
            let entries = values.as_chunks().0.iter();
            let entries =
                entries.map(|&[cell, bin, n]| (cell as usize, bin as usize, f64::from(n)));
            Set::Histograms(Arc::new(Histograms::new(entries).ok()?))
        }
        "vectors" => Set::Vector(values.into()),
        _ => return None,
    })
}
