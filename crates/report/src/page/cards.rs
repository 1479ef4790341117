//! Items as small pictures with their names, and rows of similar ones.

use crate::error::{Error, check_index};
use crate::markup::{Rect, name, put, significant};
use crate::picture::{Picture, placed};
use crate::scene::{Scene, View};

pub(super) const FRAME: Rect = Rect { x: 0.0, y: 0.0, width: 128.0, height: 112.0 };

/// An item as a page shows it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Card {
    /// Its name, and its picture or else its points and edges. Without those, only text is shown.
    pub scene: Scene,
    /// Its classes in words, if they are known.
    pub label: String,
}

impl Card {
    /// A card from its parts.
    pub fn new(scene: Scene, label: impl Into<String>) -> Self {
        Self { scene, label: label.into() }
    }
}

/// An item that resembles another.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Match {
    /// An index into the page's cards.
    pub card: usize,
    /// Its similarity to the other item.
    pub similarity: f64,
    /// Whether it has the class that was looked for, if that is known.
    pub agrees: Option<bool>,
}

impl Match {
    /// A match from its parts.
    pub fn new(card: usize, similarity: f64, agrees: Option<bool>) -> Self {
        Self { card, similarity, agrees }
    }
}

/// Where a picture lies in a card.
pub(super) fn area(picture: &Picture) -> Rect {
    let extent = picture.extent();
    let zoom = View::zoom_to_fit(extent, FRAME.width, FRAME.height);
    View::centred(extent, FRAME, zoom).area(extent)
}

/// A scene's points and edges, drawn to fill a card.
pub(super) fn sketch(scene: &Scene) -> String {
    let extent = scene.bounds();
    let zoom = View::zoom_to_fit(extent, FRAME.width - 4.0, FRAME.height - 4.0);
    let mut markup = String::new();
    scene.draw_graph(&mut markup, &View::centred(extent, FRAME, zoom), 1.0);
    markup
}

/// Embeds each card's drawing, once however often it is shown.
pub(crate) fn define_cards(out: &mut String, cards: &[Card]) -> Result<(), Error> {
    out.push_str(r#"<svg class="definitions" aria-hidden="true"><defs>"#);
    for (index, Card { scene, .. }) in
        cards.iter().enumerate().filter(|card| !card.1.scene.is_blank())
    {
        scene.check()?;
        let drawing = match &scene.picture {
            Some(picture) => {
                let id = format!("i{index}");
                out.push_str(&picture.definition(&id, area(picture).width));
                placed(&id, area(picture))
            }
            None => sketch(scene),
        };
        put!(out, r#"<g id="c{index}">{drawing}</g>"#);
    }
    out.push_str("</defs></svg>");
    Ok(())
}

/// Writes a list item of the given CSS `class`. `lead` is markup that goes above the name.
pub(crate) fn write_card(
    out: &mut String,
    cards: &[Card],
    index: usize,
    class: &str,
    lead: &str,
) -> Result<(), Error> {
    check_index("a card", index, cards.len())?;
    let card = &cards[index];
    put!(out, r#"<li class="{class}">"#);
    if !card.scene.is_blank() {
        let Rect { width, height, .. } = FRAME;
        put!(
            out,
            r##"<svg viewBox="0 0 {width} {height}" aria-hidden="true"><use href="#c{index}"/></svg>"##
        );
    }
    put!(out, r#"<p class="item">{lead}</p><p>{}</p>"#, name(&card.scene.name));
    // A name in a class folder says its class already.
    if !card.label.is_empty() && !card.scene.name.starts_with(&format!("{}/", card.label)) {
        put!(out, "<p><i>{}</i></p>", name(&card.label));
    }
    out.push_str("</li>");
    Ok(())
}

/// Writes a list item for each match. A sign says whether it agrees, as well as a colour.
pub(crate) fn write_matches(out: &mut String, cards: &[Card], all: &[Match]) -> Result<(), Error> {
    all.iter().try_for_each(|one| {
        let (class, sign) = match one.agrees {
            Some(true) => ("agrees", " ✓"),
            Some(false) => ("differs", " ✗"),
            None => ("", ""),
        };
        write_card(out, cards, one.card, class, &(significant(one.similarity) + sign))
    })
}
