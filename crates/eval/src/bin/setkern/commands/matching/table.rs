//! Links as CSV or JSON.

use std::path::Path;

use serde_json::{Value, json};
use setkern_kernels::Correspondence;

use crate::failure::Result;
use crate::output::{self, number};

/// Where the two ends of a link lie. A graph's nodes may lie nowhere.
pub type Places = [Option<[f64; 2]>; 2];

pub struct LinkTable(Vec<(Correspondence, Places)>);

impl LinkTable {
    pub fn new(links: &[Correspondence], places: impl Fn(&Correspondence) -> Places) -> Self {
        Self(links.iter().map(|link| (*link, places(link))).collect())
    }

    /// Writes CSV to `path`, or else to standard output.
    pub fn write(&self, path: Option<&Path>) -> Result<()> {
        let row = |(link, places): &(Correspondence, Places)| {
            let coordinates =
                places.iter().flat_map(|at| at.map(|at| at.map(number)).unwrap_or_default());
            let points = [link.from, link.to].map(|point| point.to_string());
            points.into_iter().chain(coordinates).chain([number(link.value)]).collect()
        };
        let header = ["a", "b", "xa", "ya", "xb", "yb", "score"].map(String::from).to_vec();
        output::write_csv(path, [header].into_iter().chain(self.0.iter().map(row)))
    }

    pub fn to_json(&self) -> Value {
        let row = |(link, places): &(Correspondence, Places)| {
            let [[xa, ya], [xb, yb]] = places.map(|at| at.map_or([None; 2], |at| at.map(Some)));
            json!({
                "a": link.from, "b": link.to, "xa": xa, "ya": ya, "xb": xb, "yb": yb,
                "score": link.value,
            })
        };
        json!({ "links": self.0.len(), "rows": Vec::from_iter(self.0.iter().map(row)) })
    }
}
