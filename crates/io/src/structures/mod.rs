//! Files of graphs and molecules, which are read whole.

mod graphml;
mod tu;
mod xyz;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use graphml::read_graphml;
pub use graphml::{KeyedGraph, Roles};
use rayon::prelude::*;
pub(crate) use tu::TuFiles;
pub(crate) use xyz::read_xyz;

use crate::Error;
use crate::folder::Entry;
use crate::labels::{Place, Properties};
use crate::names::composed;

/// The graphs or molecules of a data set, or why each cannot be read.
pub(crate) struct Collection<T> {
    pub(crate) contents: Vec<Result<T, Error>>,
    pub(crate) names: Vec<String>,
    pub(crate) owners: Option<Owners>,
    pub(crate) properties: Properties,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
}

/// The files of a folder, where they hold several items each.
pub(crate) struct Owners {
    pub(crate) names: Vec<String>,
    /// The file of each item, as an index into `names`.
    pub(crate) of_items: Vec<usize>,
}

/// One item of a file, with the line where it starts and the named values that it carries.
struct Record<T> {
    content: Result<T, Error>,
    line: usize,
    values: Vec<(String, String)>,
}

impl<T: Send> Collection<T> {
    /// Reads the files in parallel. One that cannot be read is a single bad item.
    fn read(
        files: &[&Entry],
        parse: impl Fn(&Entry) -> Result<Vec<Record<T>>, Error> + Sync,
    ) -> Self {
        let failed = |error| vec![Record { content: Err(error), line: 0, values: Vec::new() }];
        let parsed: Vec<_> =
            files.par_iter().map(|file| parse(file).unwrap_or_else(failed)).collect();
        let mut contents = Vec::new();
        let mut names = Vec::new();
        let mut of_items = Vec::new();
        let mut properties = Properties::default();
        for (owner, (file, records)) in files.iter().zip(parsed).enumerate() {
            match records.len() {
                1 => names.push(file.name.clone()),
                _ if Entry::is_alone(files) => names = own_names(&records),
                _ => names
                    .extend(own_names(&records).iter().map(|own| format!("{}#{own}", file.name))),
            }
            let path = Arc::from(file.path.as_path());
            for Record { content, line, values } in records {
                for (key, value) in values {
                    properties.push(&key, contents.len(), Place::new(&path, line), value);
                }
                contents.push(content);
                of_items.push(owner);
            }
        }
        let is_shared = contents.len() > files.len() && !Entry::is_alone(files);
        let file_names = files.iter().map(|file| file.name.clone());
        let owners = is_shared.then(|| Owners { names: file_names.collect(), of_items });
        let files = files.iter().map(|file| file.path.clone()).collect();
        Self { contents, names, owners, properties, files, warnings: Vec::new() }
    }
}

/// The records' values of `name`, if they all have a different one, and otherwise their indices.
fn own_names<T>(records: &[Record<T>]) -> Vec<String> {
    let mut seen = HashSet::new();
    let name = |record: &Record<T>| {
        let (_, name) = record.values.iter().find(|(key, _)| key.eq_ignore_ascii_case("name"))?;
        let name = composed(name).replace('/', "_");
        (!name.is_empty() && seen.insert(name.clone())).then_some(name)
    };
    let names: Option<_> = records.iter().map(name).collect();
    names.unwrap_or_else(|| (0..records.len()).map(|index| index.to_string()).collect())
}
