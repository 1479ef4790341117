//! Why a model chose each item's class.

mod votes;

use crate::error::Error;
use crate::markup::{Text, name, put};
use crate::page::{Card, Match, define_cards, write_foot, write_head, write_matches};
use crate::scene::Scene;

/// Predictions and their reasons.
///
/// ```
/// use setkern_report::{Explained, ExplanationReport, Point, Scene};
///
/// let scene = Scene::new("new.jpg", vec![Point::new(3.0, 4.0)], None);
/// let mut item = Explained::new(scene, ["oak", "<maple>"], [0.8, -0.5]);
/// item.votes = vec![([3.0, 4.0], [0.9, -0.2])];
/// item.terms = vec![("cdk".into(), [0.9, -0.2]), ("bias".into(), [-0.1, -0.3])];
/// let mut report = ExplanationReport::default();
/// report.items.push(item);
/// assert!(report.to_html()?.contains("&lt;maple&gt;"));
/// # Ok::<(), setkern_report::Error>(())
/// ```
///
/// [`to_html`](Self::to_html) lists its errors. Its time and the size of its output grow with the
/// items, votes and cards, and with the bytes of the pictures.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ExplanationReport {
    /// The page's title.
    pub title: String,
    /// The model and the data in words. Line breaks are kept.
    pub description: String,
    /// Remarks for the reader.
    pub notes: Vec<String>,
    /// Reasons to doubt the results, shown prominently.
    pub warnings: Vec<String>,
    /// The training items that are shown, each once.
    pub cards: Vec<Card>,
    /// The new items.
    pub items: Vec<Explained>,
    /// The command that reproduces the run, already quoted for a shell.
    pub command: String,
}

/// One prediction. Each pair of values is for the winning class and for the runner-up.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Explained {
    /// The item's name, and its picture or else its points and edges.
    pub scene: Scene,
    /// The two classes.
    pub classes: [String; 2],
    /// Their decision values.
    pub values: [f64; 2],
    /// Their probabilities, if the model has any.
    pub probabilities: Option<[f64; 2]>,
    /// Why the winner should not be believed, if there is a reason.
    pub doubt: String,
    /// Places in the scene, and what the points there add to the decision values.
    pub votes: Vec<([f64; 2], [f64; 2])>,
    /// The named terms that add up to the decision values.
    pub terms: Vec<(String, [f64; 2])>,
    /// The most similar training items, which agree if they have the winning class.
    pub nearest: Vec<Match>,
}

impl Explained {
    /// A prediction without its reasons.
    pub fn new(scene: Scene, classes: [impl Into<String>; 2], values: [f64; 2]) -> Self {
        Self { scene, classes: classes.map(Into::into), values, ..Self::default() }
    }

    fn write(&self, out: &mut String, cards: &[Card]) -> Result<(), Error> {
        self.scene.check()?;
        let [winner, _] = &self.classes;
        put!(out, r#"<section class="explained"><h2>{}</h2>"#, name(&self.scene.name));
        if self.doubt.is_empty() {
            put!(out, r#"<p class="verdict">Predicted: <b>{}</b></p>"#, name(winner));
        } else {
            let doubt = Text(&self.doubt);
            put!(
                out,
                r#"<p class="warning">{doubt} The highest score is that of {}.</p>"#,
                name(winner)
            );
        }
        out.push_str(r#"<div class="figures">"#);
        votes::write(out, self);
        self.write_terms(out);
        out.push_str("</div>");
        if !self.nearest.is_empty() {
            out.push_str(r#"<h3>Nearest training items</h3><ul class="cards">"#);
            write_matches(out, cards, &self.nearest)?;
            out.push_str("</ul>");
        }
        out.push_str("</section>\n");
        Ok(())
    }

    fn write_terms(&self, out: &mut String) {
        let shown = |value: f64| match value.is_finite() {
            true => format!("{value:+.3}").replace('-', "−"),
            false => "–".into(),
        };
        let lead = self.values[0] - self.values[1];
        let cells = |[first, second]: [f64; 2]| {
            let share = Some(100.0 * (first - second) / lead).filter(|share| share.abs() < 1e4);
            let share = share.map_or("–".into(), |share| format!("{}%", share.round() as i64));
            let share = share.replace('-', "−");
            format!("<td>{}</td><td>{}</td><td>{share}</td>", shown(first), shown(second))
        };
        // A long name would make the narrow column's heading taller than the table.
        let heading = |at: usize, role: &str| match self.classes[at].chars().count() {
            ..=20 => name(&self.classes[at]),
            _ => role.to_owned(),
        };
        let [winner, second] = [heading(0, "Winner"), heading(1, "Runner-up")];
        put!(
            out,
            r#"<div class="terms"><h3>Parts</h3><table><thead><tr><th></th><th>{winner}</th><th>{second}</th><th>Share of the lead</th></tr></thead><tbody>"#
        );
        for (part, values) in &self.terms {
            put!(out, r#"<tr><th scope="row">{}</th>{}</tr>"#, name(part), cells(*values));
        }
        put!(
            out,
            r#"<tr class="best"><th scope="row">decision value</th>{}</tr>"#,
            cells(self.values)
        );
        if let Some([first, second]) = self.probabilities {
            put!(
                out,
                r#"<tr><th scope="row">probability</th><td>{first:.3}</td><td>{second:.3}</td><td></td></tr>"#
            );
        }
        out.push_str("</tbody></table></div>");
    }
}

impl ExplanationReport {
    /// Writes one HTML page, which needs no script and no other file.
    ///
    /// # Errors
    /// If a card does not exist, or the edges or labels of a scene do not fit its points.
    pub fn to_html(&self) -> Result<String, Error> {
        let mut out = String::new();
        let title = if self.title.is_empty() { "Explanations" } else { &self.title };
        write_head(&mut out, title, &self.description, &self.warnings, &self.notes);
        if self.items.iter().any(|item| !item.votes.is_empty()) {
            out.push_str(votes::LEGEND);
        }
        define_cards(&mut out, &self.cards)?;
        self.items.iter().try_for_each(|item| item.write(&mut out, &self.cards))?;
        write_foot(&mut out, &self.command);
        Ok(out)
    }
}
