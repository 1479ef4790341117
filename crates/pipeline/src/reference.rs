//! The sets that a stored model compares new items with.

use std::sync::Arc;

use setkern_geometry::{Constellation, Keypoint};
use setkern_io::Archive;
use setkern_kernels::{Gram, Histograms};

use crate::assembly::{self, Assembly};
use crate::error::{Error, Result};
use crate::sets::Sets;
use crate::{Corpus, Fit, Run};

/// Items reduced to what a [`Fit`] needs of them: their sets and own values, but no pictures.
#[derive(Debug, Clone)]
pub struct Reference {
    /// One for each part of the kernel; never empty.
    pub(crate) parts: Vec<(Sets, Vec<f64>)>,
}

impl Reference {
    /// The items of `corpus`, as `fit` compares them.
    pub fn new(fit: &Fit, corpus: &Corpus, run: Run<'_>) -> Result<Self> {
        let part = |index| {
            let sets = fit.sets(index, corpus, run)?;
            let own = fit.own_values(index, &sets, corpus.items().names())?;
            Ok((sets, own))
        };
        Ok(Self { parts: (0..fit.kernels().len()).map(part).collect::<Result<_>>()? })
    }

    /// Number of items.
    pub fn len(&self) -> usize {
        self.parts[0].1.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The Gram matrix of `rows` against these items, under the fit that they were made with.
    pub fn gram(&self, fit: &Fit, rows: &Corpus, run: Run<'_>) -> Result<Gram> {
        let (names, stored) = (rows.items().names(), vec!["a stored set".to_owned(); self.len()]);
        assembly::combine(fit.options(), |index| {
            let (columns, own) = self
                .parts
                .get(index)
                .ok_or_else(|| Error::Mismatch("the stored sets belong to another fit".into()))?;
            let (sets, mut values) =
                (fit.sets(index, rows, run)?, Assembly::new(0..rows.len(), Some(self.len()))?);
            let done = fit.kernels()[index].tiles(
                &sets,
                Some(columns),
                0..rows.len(),
                &mut values,
                run.monitor,
            );
            done.map_err(|error| Error::named(error, names, &stored))?;
            Ok(Gram::from_rectangle(
                values.into_values(),
                fit.own_values(index, &sets, names)?,
                own.clone(),
            )?)
        })
    }

    /// Adds the sets to `archive`, as tensors named `sets.<part>.<field>`.
    pub fn store(&self, archive: &mut Archive) -> Result<()> {
        let mut layouts = Vec::new();
        for (index, (sets, own)) in self.parts.iter().enumerate() {
            let name = |field: &str| format!("sets.{index}.{field}");
            archive.extend(&name("own"), own);
            archive.extend(
                &name("sizes"),
                &sets.sizes().into_iter().map(|size| size as u64).collect::<Vec<_>>(),
            );
            archive.extend::<f32>(&name("values"), &[]);
            archive.extend::<f64>(&name("places"), &[]);
            layouts.push(match sets {
                Sets::Points(sets) => {
                    for set in sets {
                        let points = set
                            .keypoints()
                            .iter()
                            .flat_map(|point| [point.x, point.y, point.angle]);
                        archive.extend(
                            &name("places"),
                            &set.image_size()
                                .unwrap_or_default()
                                .into_iter()
                                .chain(points)
                                .collect::<Vec<_>>(),
                        );
                        archive.extend(&name("values"), set.descriptors());
                    }
                    ("points", sets.iter().find(|set| !set.is_empty()).map_or(0, |set| set.dim()))
                }
                Sets::Histograms(sets) => {
                    for set in sets {
                        let entries = set.entries().flat_map(|(cell, bin, weight)| {
                            [cell as f32, bin as f32, weight as f32]
                        });
                        archive.extend(&name("values"), &entries.collect::<Vec<_>>());
                    }
                    ("histograms", 3)
                }
                Sets::Vectors(sets) => {
                    sets.iter().for_each(|vector| archive.extend(&name("values"), vector));
                    ("vectors", 1)
                }
            });
        }
        Ok(archive.put("sets", &layouts)?)
    }

    /// The sets that [`store`](Self::store) put in `archive`.
    pub fn load(archive: &Archive) -> Result<Self> {
        let mut parts = Vec::new();
        for (index, (kind, width)) in
            archive.get::<Vec<(String, usize)>>("sets")?.into_iter().enumerate()
        {
            let name = |field: &str| format!("sets.{index}.{field}");
            let (own, sizes) =
                (archive.tensor::<f64>(&name("own"))?, archive.tensor::<u64>(&name("sizes"))?);
            let sets = unpack(
                &kind,
                width,
                &sizes,
                &archive.tensor(&name("values"))?,
                &archive.tensor(&name("places"))?,
            );
            parts.push((
                sets.filter(|_| own.len() == sizes.len())
                    .ok_or_else(|| archive.damaged("its sets are inconsistent"))?,
                own,
            ));
        }
        match parts.first() {
            Some(first) if parts.iter().all(|part| part.1.len() == first.1.len()) => {
                Ok(Self { parts })
            }
            _ => Err(archive.damaged("its sets are inconsistent").into()),
        }
    }
}

/// `values` has `width` numbers for each element of a set. For points, `places` has each set's
/// image size (zeros if unknown), then x, y and angle of each point.
fn unpack(
    kind: &str,
    width: usize,
    sizes: &[u64],
    mut values: &[f32],
    mut places: &[f64],
) -> Option<Sets> {
    let rows = sizes.iter().map(|&size| {
        Some((size as usize, values.split_off(..(size as usize).checked_mul(width)?)?))
    });
    let rows: Vec<(usize, &[f32])> = rows.collect::<Option<_>>()?;
    let points = |&(size, descriptors): &(usize, &[f32])| {
        let (&[width_px, height_px], points) =
            places.split_off(..size.checked_mul(3)?.checked_add(2)?)?.split_first_chunk()?;
        let points = points
            .as_chunks()
            .0
            .iter()
            .map(|&[x, y, angle]| Keypoint::new(x, y).with_angle(angle))
            .collect();
        let set = Constellation::new(points, descriptors.to_vec(), width).ok()?;
        if width_px > 0.0 { set.with_image_size(width_px, height_px).ok() } else { Some(set) }
            .map(Arc::new)
    };
    let histograms = |(_, entries): &(usize, &[f32])| {
        let entries = entries
            .as_chunks()
            .0
            .iter()
            .map(|&[cell, bin, weight]| (cell as usize, bin as usize, f64::from(weight)));
        Histograms::new(entries).ok().map(Arc::new)
    };
    match kind {
        "points" => rows.iter().map(points).collect::<Option<_>>().map(Sets::Points),
        "histograms" => rows.iter().map(histograms).collect::<Option<_>>().map(Sets::Histograms),
        "vectors" => Some(Sets::Vectors(rows.iter().map(|&(_, vector)| vector.into()).collect())),
        _ => None,
    }
}
