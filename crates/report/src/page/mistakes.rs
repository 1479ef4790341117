//! The worst mistakes, as cards with thumbnails.

use std::collections::HashMap;

use super::cards::{FRAME, area, sketch};
use crate::error::Error;
use crate::markup::{name, put, significant, with_digits};
use crate::picture::{Picture, placed};
use crate::scene::Scene;

const MOST_MISTAKES: usize = 24;
/// The bytes of encoded thumbnails that one page holds.
const BUDGET: usize = 1_500_000;

/// An item that was classified wrongly, or whose predicted value is far off.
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
    /// A graph or a set of points, drawn where there is no thumbnail.
    pub scene: Option<Scene>,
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
            scene: None,
        }
    }

    /// A mistake of regression. Its margin is the predicted value less the true one.
    pub fn of_value(name: impl Into<String>, truth: f64, predicted: f64) -> Self {
        // Enough digits to show the difference.
        let hidden = (truth.abs().max(predicted.abs()) / (predicted - truth).abs()).log10();
        let digits = if hidden.is_finite() { (hidden as usize + 3).min(15) } else { 6 };
        Self::new(
            name,
            with_digits(truth, digits),
            with_digits(predicted, digits),
            predicted - truth,
        )
    }
}

/// A page's thumbnails. Rows tend to get the same items wrong, so each is embedded once.
pub(crate) struct Thumbnails<'a> {
    pictures: HashMap<&'a Picture, String>,
    /// By their markup.
    scenes: HashMap<String, String>,
}

impl<'a> Thumbnails<'a> {
    /// Embeds as many as the budget allows, from each row's mistakes in turn.
    pub fn define(
        out: &mut String,
        rows: impl Iterator<Item = &'a [Mistake]>,
    ) -> Result<Self, Error> {
        let mut pictures = HashMap::new();
        let mut scenes = HashMap::new();
        let mut left = BUDGET;
        out.push_str(r#"<svg class="definitions" aria-hidden="true"><defs>"#);
        for mistake in rows.flat_map(|mistakes| mistakes.iter().take(MOST_MISTAKES)) {
            let id = format!("t{}", pictures.len() + scenes.len());
            if let Some(picture) = &mistake.thumbnail {
                if picture.encoded_len() <= left && !pictures.contains_key(picture) {
                    left -= picture.encoded_len();
                    out.push_str(&picture.definition(&id, area(picture).width));
                    pictures.insert(picture, id);
                }
            } else if let Some(scene) = &mistake.scene {
                scene.check()?;
                let markup = sketch(scene);
                if markup.len() <= left && !scenes.contains_key(&markup) {
                    left -= markup.len();
                    put!(out, r#"<g id="{id}">{markup}</g>"#);
                    scenes.insert(markup, id);
                }
            }
        }
        out.push_str("</defs></svg>");
        Ok(Self { pictures, scenes })
    }

    /// `margin` is the word for a mistake's margin.
    pub fn write(&self, out: &mut String, mistakes: &[Mistake], margin: &str) {
        if mistakes.is_empty() {
            return;
        }
        out.push_str(r#"<h3>Worst mistakes</h3><ul class="mistakes">"#);
        for mistake in mistakes.iter().take(MOST_MISTAKES) {
            out.push_str("<li>");
            let drawing = match (&mistake.thumbnail, &mistake.scene) {
                (Some(picture), _) => {
                    Some(self.pictures.get(picture).map(|id| placed(id, area(picture))))
                }
                (None, Some(scene)) => Some(
                    self.scenes.get(&sketch(scene)).map(|id| format!(r##"<use href="#{id}"/>"##)),
                ),
                (None, None) => None,
            };
            match drawing {
                Some(Some(drawing)) => put!(
                    out,
                    r#"<svg viewBox="0 0 {} {}" aria-hidden="true">{drawing}</svg>"#,
                    FRAME.width,
                    FRAME.height
                ),
                Some(None) => out.push_str("<p><i>Picture left out to keep the page small</i></p>"),
                None => {}
            }
            let labels = |text: &str| name(if text.is_empty() { "(none)" } else { text });
            put!(
                out,
                r#"<p class="item">{}</p><p><i>true</i> {}</p><p class="wrong"><i>predicted</i> {}</p><p><i>{margin}</i> {}</p></li>"#,
                name(&mistake.name),
                labels(&mistake.truth),
                labels(&mistake.predicted),
                significant(mistake.margin)
            );
        }
        out.push_str("</ul>");
    }
}
