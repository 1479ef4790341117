//! The worst mistakes, as cards with thumbnails.

use std::collections::HashMap;

use super::Series;
use crate::markup::{Rect, name, put, significant};
use crate::picture::{Picture, placed};
use crate::scene::View;

const MOST_MISTAKES: usize = 24;
/// The bytes of encoded thumbnails that one page holds.
const BUDGET: usize = 1_500_000;
const FRAME: Rect = Rect { x: 0.0, y: 0.0, width: 128.0, height: 112.0 };

/// An item that was classified wrongly.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Mistake {
    /// The item's name.
    pub name: String,
    /// Its true labels, in words.
    pub truth: String,
    /// The labels that it was given, in words.
    pub predicted: String,
    /// How far wrong the decision was.
    pub margin: f64,
    /// Shown within 128 × 112 pixels. A small picture is enlarged without blurring.
    pub thumbnail: Option<Picture>,
}

impl Mistake {
    /// A mistake with no thumbnail.
    pub fn new(
        name: impl Into<String>,
        truth: impl Into<String>,
        predicted: impl Into<String>,
        margin: f64,
    ) -> Self {
        Self {
            name: name.into(),
            truth: truth.into(),
            predicted: predicted.into(),
            margin,
            thumbnail: None,
        }
    }
}

/// A page's thumbnails. Rows tend to get the same items wrong, so each picture is embedded once.
pub(super) struct Thumbnails<'a> {
    ids: HashMap<&'a Picture, String>,
}

impl<'a> Thumbnails<'a> {
    /// Embeds as many pictures as the budget allows, the best rows' first.
    pub fn define(out: &mut String, ranked: &[Series<'a>]) -> Self {
        let mistakes =
            ranked.iter().flat_map(|series| series.row.mistakes.iter().take(MOST_MISTAKES));
        let (mut ids, mut left) = (HashMap::new(), BUDGET);
        out.push_str(r#"<svg class="definitions" aria-hidden="true"><defs>"#);
        for picture in mistakes.filter_map(|mistake| mistake.thumbnail.as_ref()) {
            if picture.encoded_len() <= left && !ids.contains_key(picture) {
                left -= picture.encoded_len();
                let id = format!("t{}", ids.len());
                out.push_str(&picture.definition(&id, area(picture).width));
                ids.insert(picture, id);
            }
        }
        out.push_str("</defs></svg>");
        Self { ids }
    }

    pub fn write(&self, out: &mut String, mistakes: &[Mistake]) {
        if mistakes.is_empty() {
            return;
        }
        out.push_str(r#"<h3>Worst mistakes</h3><ul class="mistakes">"#);
        for mistake in mistakes.iter().take(MOST_MISTAKES) {
            out.push_str("<li>");
            if let Some(picture) = &mistake.thumbnail {
                match self.ids.get(picture) {
                    Some(id) => put!(
                        out,
                        r#"<svg viewBox="0 0 {} {}" aria-hidden="true">{}</svg>"#,
                        FRAME.width,
                        FRAME.height,
                        placed(id, area(picture))
                    ),
                    None => out.push_str("<p><i>Picture left out to keep the page small</i></p>"),
                }
            }
            let labels = |text: &str| name(if text.is_empty() { "(none)" } else { text });
            put!(
                out,
                r#"<p class="item">{}</p><p><i>true</i> {}</p><p class="wrong"><i>predicted</i> {}</p><p><i>margin</i> {}</p></li>"#,
                name(&mistake.name),
                labels(&mistake.truth),
                labels(&mistake.predicted),
                significant(mistake.margin)
            );
        }
        out.push_str("</ul>");
    }
}

fn area(picture: &Picture) -> Rect {
    let extent = picture.extent();
    let zoom = View::zoom_to_fit(extent, FRAME.width, FRAME.height);
    View::centred(extent, FRAME, zoom).area(extent)
}
