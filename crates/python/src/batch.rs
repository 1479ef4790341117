//! Items held on the Rust side.

use std::sync::Arc;

use numpy::{PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use setkern::io::{Item, ItemKind, Items};
use setkern::pipeline::{Corpus, Side, StoredSets};

use crate::arrays::{self, GraphArrays, PointArrays};
use crate::failure::{Fallible, refusal};
use crate::structures::{self, LabelledArrays, MoleculeArrays};
use crate::watch::Watch;
use crate::{options, pickle};

#[derive(Clone)]
pub enum Held {
    Items(Arc<Corpus>),
    /// Items reduced to what one fit needs of them.
    Stored(Arc<StoredSets>),
}

impl Held {
    pub fn corpus(&self) -> Fallible<&Corpus> {
        match self {
            Self::Items(corpus) => Ok(corpus),
            Self::Stored(_) => Err("this needs items, not the sets that a fit made of them".into()),
        }
    }

    /// A corpus of the same items, which shares the features extracted so far.
    pub fn owned(&self) -> Fallible<Corpus> {
        let corpus = self.corpus()?;
        Ok(corpus.select(&Vec::from_iter(0..corpus.len()))?)
    }

    pub fn side(&self) -> Side<'_> {
        match self {
            Self::Items(corpus) => Side::Items(corpus),
            Self::Stored(sets) => Side::Stored(sets),
        }
    }

    fn select(&self, indices: &[usize]) -> Fallible<Self> {
        Ok(match self {
            Self::Items(corpus) => Self::Items(Arc::new(corpus.select(indices)?)),
            Self::Stored(sets) => Self::Stored(Arc::new(sets.select(indices)?)),
        })
    }
}

fn each<A, T>(arrays: Vec<A>, convert: impl Fn(&A) -> Fallible<T>) -> PyResult<Vec<T>> {
    arrays.iter().map(convert).collect::<Fallible<_>>().map_err(refusal)
}

type Arguments<'py> =
    (&'static str, Bound<'py, PyAny>, Option<arrays::Matrix<'py, f32>>, Option<String>);

/// Items of one kind, which remember their features.
#[pyclass(frozen, module = "setkern._setkern")]
pub struct Batch(pub Held);

impl From<Corpus> for Batch {
    fn from(corpus: Corpus) -> Self {
        Self(Held::Items(Arc::new(corpus)))
    }
}

impl From<Items> for Batch {
    fn from(items: Items) -> Self {
        Corpus::new(items).into()
    }
}

#[pymethods]
impl Batch {
    #[new]
    #[pyo3(signature = (kind, contents, vectors = None, features = None))]
    fn new(
        kind: &str,
        contents: &Bound<'_, PyAny>,
        vectors: Option<PyReadonlyArray2<'_, f32>>,
        features: Option<&str>,
    ) -> PyResult<Self> {
        let batch = match kind {
            "pictures" => {
                let pictures: Vec<PyReadonlyArray3<'_, u8>> = contents.extract()?;
                Items::from_pictures(each(pictures, arrays::picture)?).into()
            }
            "points" => {
                let sets: Vec<PointArrays<'_>> = contents.extract()?;
                let items = Items::from_sets(each(sets, arrays::constellation)?);
                features.into_iter().fold(items, Items::with_features).into()
            }
            "graphs" => {
                let graphs: Vec<GraphArrays<'_>> = contents.extract()?;
                Corpus::of_graphs(each(graphs, arrays::graph)?).into()
            }
            "labelled graphs" => {
                let graphs: Vec<LabelledArrays<'_>> = contents.extract()?;
                Items::from_graphs(each(graphs, structures::graph)?).into()
            }
            "molecules" => {
                let molecules: Vec<MoleculeArrays<'_>> = contents.extract()?;
                Items::from_molecules(each(molecules, structures::molecule)?).into()
            }
            "stored" => {
                let sets =
                    StoredSets::load(&pickle::read(contents.extract()?)?).map_err(refusal)?;
                Self(Held::Stored(Arc::new(sets)))
            }
            _ => return Err(refusal(format!("there is no batch of {kind}"))),
        };
        match vectors {
            Some(vectors) => batch.with_vectors(vectors),
            None => Ok(batch),
        }
    }

    /// The same items, each with its row of `vectors`.
    fn with_vectors(&self, vectors: PyReadonlyArray2<'_, f32>) -> PyResult<Self> {
        let copy = self.0.owned().map_err(refusal)?;
        let corpus =
            copy.with_vectors(&arrays::entries(&vectors)?, vectors.shape()[1]).map_err(refusal)?;
        Ok(corpus.into())
    }

    #[getter]
    fn kind(&self) -> &'static str {
        let Held::Items(corpus) = &self.0 else { return "stored" };
        match corpus.items().kind() {
            ItemKind::Pictures => "pictures",
            ItemKind::Graphs => "labelled graphs",
            ItemKind::Molecules => "molecules",
            _ if corpus.graph(0).is_some() => "graphs",
            _ => "points",
        }
    }

    fn __len__(&self) -> usize {
        match &self.0 {
            Held::Items(corpus) => corpus.len(),
            Held::Stored(sets) => sets.len(),
        }
    }

    fn select(&self, indices: Vec<usize>) -> PyResult<Self> {
        self.0.select(&indices).map(Self).map_err(refusal)
    }

    /// One item, as the constructor takes it.
    fn load<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>> {
        let corpus = self.0.corpus().map_err(refusal)?;
        if let Some(graph) = corpus.graph(index) {
            return arrays::from_graph(py, &graph);
        }
        let items = corpus.items();
        match items.kind() {
            ItemKind::Graphs => structures::from_graph(py, &*items.graph(index).map_err(refusal)?),
            ItemKind::Molecules => {
                structures::from_molecule(py, &*items.molecule(index).map_err(refusal)?)
            }
            _ => match py.detach(|| items.load(index)).map_err(refusal)? {
                Item::Picture(picture) => arrays::from_picture(py, picture),
                Item::Points(set) => arrays::from_constellation(py, &set),
            },
        }
    }

    fn extract<'py>(
        &self,
        options: &Bound<'py, PyDict>,
        watch: Watch,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let py = options.py();
        let options = options::from_dict(options)?;
        let held = self.0.clone();
        let sets = watch.run(py, move |run| Ok(held.corpus()?.constellations(&options, run)?))?;
        sets.iter().map(|set| arrays::from_constellation(py, set)).collect()
    }

    /// The name that a keypoint file would give to what `extract` finds.
    fn descriptor_name(
        &self,
        options: &Bound<'_, PyDict>,
        watch: Watch,
    ) -> PyResult<Option<String>> {
        let py = options.py();
        let options = options::from_dict(options)?;
        let held = self.0.clone();
        watch.run(py, move |run| {
            let corpus = held.corpus()?;
            let own = corpus.pin(&options, run)?.descriptor_name();
            Ok(own.or(corpus.items().features().map(str::to_owned)))
        })
    }

    /// Files are decoded, so that the pickle needs none of them.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<pickle::Reduced<'py, Arguments<'py>>> {
        let contents = if let Held::Stored(sets) = &self.0 {
            pickle::write(py, |archive| Ok(sets.store(archive)?))?.into_any()
        } else {
            let items = (0..self.__len__()).map(|i| py.check_signals().and(self.load(py, i)));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)?
        };
        let matrix = |(values, dim)| arrays::matrix(py, values, [self.__len__(), dim]);
        let vectors = self.0.corpus().ok().and_then(Corpus::vectors).map(matrix).transpose()?;
        let features = self.0.corpus().ok().and_then(|corpus| corpus.items().features());
        Ok((py.get_type::<Self>(), (self.kind(), contents, vectors, features.map(str::to_owned))))
    }
}
