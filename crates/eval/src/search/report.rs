//! A search as the plain numbers that its page draws.

use rayon::prelude::*;
use setkern_io::Items;
use setkern_report::{Card, Match, SearchReport};

use super::{Found, Gallery, Queries};
use crate::Labels;
use crate::study::album::SIDE;
use crate::study::cards::{MOST_SHOWN, Shown, in_words};
use crate::study::drawing::item_scene;
use crate::study::error::{Result, one_each};

/// The most hits that a page shows for a query.
const MOST_HITS: usize = 20;

fn words(labels: Option<&Labels>, item: usize) -> String {
    labels.map_or_else(String::new, |labels| in_words(labels.classes(), labels.of(item)))
}

impl Gallery {
    /// The page that shows up to 500 `queries` beside up to 20 of the hits that were `found` for them.
    /// The gallery's own queries come with the closest match first, so that near-duplicates lead.
    ///
    /// Hits are drawn from the gallery's `items` if those are at hand, and else from its thumbnails.
    /// Add a title, then call [`SearchReport::to_html`].
    pub fn report(
        &self,
        queries: Queries<'_>,
        found: &Found,
        items: Option<&Items>,
    ) -> Result<SearchReport> {
        let count = queries.corpus.map_or(self.len(), |corpus| corpus.len());
        one_each("lists of hits", found.hits.len(), count)?;
        one_each("names", self.len(), items.map_or(self.len(), Items::len))?;
        let mut order = Vec::from_iter(0..count);
        if queries.corpus.is_none() {
            order.retain(|&query| !found.hits[query].is_empty());
            order.sort_by(|&a, &b| {
                found.hits[b][0].similarity.total_cmp(&found.hits[a][0].similarity)
            });
        }

        // New queries are numbered after the gallery's items.
        let offset = if queries.corpus.is_some() { self.len() } else { 0 };
        let relevance = self.relevance(queries);
        let mut report = SearchReport::default();
        let mut shown = Shown::default();
        for &query in order.iter().take(MOST_SHOWN) {
            let card = shown.card(offset + query);
            let hits = found.hits[query].iter().filter(|hit| hit.item < self.len()).take(MOST_HITS);
            let hits = hits.map(|hit| {
                let agrees = relevance.as_ref().map(|truth| truth.is_right(query, hit.item));
                Match::new(shown.card(hit.item), hit.similarity, agrees)
            });
            report.queries.push((card, hits.collect()));
        }
        let card = |&item: &usize| {
            let (scene, label) = match (queries.corpus.zip(item.checked_sub(self.len())), items) {
                (Some((corpus, query)), _) => {
                    let name = &corpus.items().names()[query];
                    (item_scene(corpus.items(), query, name, SIDE)?, words(queries.labels, query))
                }
                (None, Some(items)) => (
                    item_scene(items, item, &self.names()[item], SIDE)?,
                    words(self.labels(), item),
                ),
                (None, None) => (self.album.scene(item)?, words(self.labels(), item)),
            };
            Ok(Card::new(scene, label))
        };
        report.cards = shown.items.par_iter().map(card).collect::<Result<_>>()?;

        let sought = match queries.corpus {
            Some(_) => "each query is beside its most similar items",
            None => {
                "each is beside the most similar of the others, and the closest matches come first"
            }
        };
        let kernel = self.options().part_names().join(", ");
        report.description =
            format!("A gallery of {} items, compared by {kernel}; {sought}.", self.len());
        report.notes.extend(found.precision.map(|precision| {
            format!("By the labels: {precision}. ✓ marks a hit that shares a class with its query.")
        }));
        if order.len() > MOST_SHOWN || found.hits.iter().any(|hits| hits.len() > MOST_HITS) {
            report.notes.push(format!(
                "The page shows at most {MOST_SHOWN} queries, and {MOST_HITS} hits for each."
            ));
        }
        if items.is_none() && !self.album.has_thumbnails() {
            report.notes.push(
                "The gallery was saved without thumbnails, so its items have only their names."
                    .into(),
            );
        }
        Ok(report)
    }
}
