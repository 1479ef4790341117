//! The hits of a search as CSV or JSON.

use std::path::Path;

use serde_json::{Value, json};
use setkern_eval::search::{Found, Gallery};

use crate::failure::Result;
use crate::output::{self, number, text};

pub struct Hits<'a> {
    pub gallery: &'a Gallery,
    /// The names of the queries.
    pub queries: &'a [String],
    pub found: &'a Found,
}

impl Hits<'_> {
    /// Each hit's query, rank, name and similarity.
    fn rows(&self) -> impl Iterator<Item = (&String, usize, &String, f64)> {
        let names = self.gallery.names();
        self.queries.iter().zip(&self.found.hits).flat_map(move |(query, hits)| {
            let ranked = hits.iter().zip(1..);
            ranked.map(move |(hit, rank)| (query, rank, &names[hit.item], hit.similarity))
        })
    }

    /// Writes to `path`, or else to standard output.
    pub fn write_csv(&self, path: Option<&Path>) -> Result<()> {
        let header = ["query", "rank", "name", "similarity"].map(String::from).to_vec();
        let rows = self.rows().map(|(query, rank, name, similarity)| {
            vec![text(query), rank.to_string(), text(name), number(similarity)]
        });
        output::write_csv(path, [header].into_iter().chain(rows))
    }

    pub fn to_json(&self) -> Value {
        let mut result = self.found.precision.map_or(json!({}), |precision| json!(precision));
        result["options"] = json!(self.gallery.options());
        let rows = self.rows().map(|(query, rank, name, similarity)| {
            json!({ "query": query, "rank": rank, "name": name, "similarity": similarity })
        });
        result["hits"] = rows.collect();
        result
    }
}
