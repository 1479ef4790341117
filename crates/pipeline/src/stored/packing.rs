//! Sets as flat tensors.
//!
//! `values` has each element's numbers, set after set. `places` has for each constellation its
//! image size (zeros if unknown), then x, y and angle of each point; and for each graph its numbers
//! of cells and edges, then cell, start, end and weight of each edge. Short vectors are all in
//! `words`. Graphs with labels, and molecules, are as [`structures`] says.

use std::sync::Arc;

use setkern_geometry::{Constellation, Keypoint};
use setkern_io::Archive;
use setkern_kernels::{Graph, Histograms, PointSet, ShortSet};

use super::structures::{self, Texts};
use crate::error::{Error, Result};
use crate::items::Set;

/// The kind of some sets, and the numbers in an element.
pub(crate) type Layout = (String, usize);

/// Adds sets of one kind to `archive`, as tensors named `<name>.<field>`.
pub(crate) fn pack(sets: &[Set], name: &str, archive: &mut Archive) -> Result<Layout> {
    let [sizes, values, places] =
        ["sizes", "values", "places"].map(|field| format!("{name}.{field}"));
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
                let (cells, edges) = graph.edges();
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
                archive.extend(&format!("{name}.words"), &words);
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
        archive.put(&format!("{name}.labels"), &texts.list)?;
    }
    Ok((
        kind.into(),
        sets.iter().map(Set::shape).find(|shape| shape.0 > 0).map_or(0, |shape| shape.1),
    ))
}

/// The sets that [`pack`] put in `archive`.
pub(super) fn unpack(name: &str, (kind, width): &Layout, archive: &Archive) -> Result<Vec<Set>> {
    let damaged = || Error::from(archive.damaged("its sets are inconsistent"));
    let name = |field: &str| format!("{name}.{field}");
    let sizes = archive.tensor::<u64>(&name("sizes"))?;
    if kind == "short" {
        let sets = ShortSet::read_many(&mut &archive.view(&name("words"))?[..], sizes.len());
        let sets = sets.map_err(|_| damaged())?.into_iter();
        return Ok(sets.map(|set| Set::Short(Arc::new(set))).collect());
    }
    let values = &mut &archive.view(&name("values"))?[..];
    let places = &mut &archive.view(&name("places"))?[..];
    let texts = if kind == "labelled" { archive.get(&name("labels"))? } else { Vec::new() };
    let sets = sizes.into_iter().map(|size| match kind.as_str() {
        "labelled" => structures::graph(size as usize, values, places, &texts)
            .map(|graph| Set::Labelled(Arc::new(graph))),
        "molecules" => structures::molecule(size as usize, values, places)
            .map(|molecule| Set::Molecule(Arc::new(molecule))),
        _ => take_set(kind, size as usize, *width, values, places),
    });
    sets.collect::<Option<_>>().ok_or_else(damaged)
}

/// Takes one set off the front of `values` and `places`.
fn take_set(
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
