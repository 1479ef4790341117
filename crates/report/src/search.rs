//! Queries beside their hits.

use crate::error::Error;
use crate::page::{Card, Match, define_cards, write_card, write_foot, write_head, write_matches};

/// The result of a search.
///
/// ```
/// use setkern_report::{Card, Match, Scene, SearchReport};
///
/// let card = |name| Card::new(Scene::new(name, Vec::new(), None), "oak");
/// let mut report = SearchReport::default();
/// report.cards = vec![card("new.jpg"), card("<old>.jpg")];
/// report.queries = vec![(0, vec![Match::new(1, 0.9, Some(true))])];
/// assert!(report.to_html()?.contains("&lt;old&gt;.jpg"));
/// # Ok::<(), setkern_report::Error>(())
/// ```
///
/// [`to_html`](Self::to_html) lists its errors. Its time and the size of its output grow with the
/// cards and hits, and with the bytes of the pictures.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SearchReport {
    /// The page's title.
    pub title: String,
    /// The data and the result in words. Line breaks are kept.
    pub description: String,
    /// Remarks for the reader.
    pub notes: Vec<String>,
    /// Reasons to doubt the results, shown prominently.
    pub warnings: Vec<String>,
    /// The queries and the hits, each once.
    pub cards: Vec<Card>,
    /// Each query's card, and its hits, best first.
    pub queries: Vec<(usize, Vec<Match>)>,
    /// The command that reproduces the run, already quoted for a shell.
    pub command: String,
}

impl SearchReport {
    /// Writes one HTML page, which needs no script and no other file.
    ///
    /// # Errors
    /// If a card does not exist, or the edges or labels of a scene do not fit its points.
    pub fn to_html(&self) -> Result<String, Error> {
        let mut out = String::new();
        let title = if self.title.is_empty() { "Search" } else { &self.title };
        write_head(&mut out, title, &self.description, &self.warnings, &self.notes);
        define_cards(&mut out, &self.cards)?;
        for (query, hits) in &self.queries {
            out.push_str(r#"<div class="search"><ul class="cards">"#);
            write_card(&mut out, &self.cards, *query, "query", "query")?;
            out.push_str(r#"</ul><ul class="cards">"#);
            write_matches(&mut out, &self.cards, hits)?;
            if hits.is_empty() {
                out.push_str("<li><p><i>No hits</i></p></li>");
            }
            out.push_str("</ul></div>\n");
        }
        write_foot(&mut out, &self.command);
        Ok(out)
    }
}
