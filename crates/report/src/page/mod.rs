//! What the reports' pages share: their frame, their ranked rows and their figures.

mod cards;
mod mistakes;
mod parts;
mod series;
mod table;

pub use cards::{Card, Match};
pub(crate) use cards::{define_cards, write_card, write_matches};
pub use mistakes::Mistake;
pub(crate) use mistakes::Thumbnails;
pub use parts::Part;
pub(crate) use parts::write_parts;
pub(crate) use series::{Series, rank};
pub(crate) use table::{Column, write_table};

use crate::markup::{Text, put};

pub(crate) fn write_head(
    out: &mut String,
    title: &str,
    description: &str,
    warnings: &[String],
    notes: &[String],
) {
    let title = Text(if title.is_empty() { "Evaluation" } else { title });
    put!(
        out,
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"/>
<title>{title}</title>
<style>
{}</style></head>
<body><main><h1>{title}</h1>"#,
        include_str!("page.css")
    );
    if !description.is_empty() {
        put!(out, r#"<p class="description">{}</p>"#, Text(description));
    }
    for warning in warnings {
        put!(out, r#"<p class="warning"><b>Warning:</b> {}</p>"#, Text(warning));
    }
    for note in notes {
        put!(out, r#"<p class="note">{}</p>"#, Text(note));
    }
}

pub(crate) fn write_foot(out: &mut String, command: &str) {
    if !command.is_empty() {
        put!(out, "<h2>To reproduce</h2><pre><code>{}</code></pre>", Text(command));
    }
    out.push_str("</main></body></html>\n");
}

pub(crate) fn details_heading(rows: usize) -> &'static str {
    if rows > 1 { "<h2>Details, best first</h2>" } else { "<h2>Details</h2>" }
}

/// Ends what [`Series::open_details`] began, with the row's options as its last figure.
pub(crate) fn close_details(out: &mut String, options: &[(String, String)]) {
    if !options.is_empty() {
        out.push_str(r#"<section class="options"><h3>Options</h3><dl>"#);
        for (option, value) in options {
            put!(out, "<div><dt>{}</dt><dd>{}</dd></div>", Text(option), Text(value));
        }
        out.push_str("</dl></section>");
    }
    out.push_str("</div></div></details>\n");
}

/// An HTML figure from markup. Its drawing shrinks with the window while it stays legible, and
/// scrolls beyond that.
pub(crate) fn figure(title: &str, drawing: &str, width: f64, caption: &str) -> String {
    let least = if width > 620.0 { 0.85 * width } else { 0.62 * width };
    format!(
        r#"<figure style="flex-basis:{width:.0}px"><h3>{title}</h3><div class="scroll"><div style="min-width:{least:.0}px">{drawing}</div></div><figcaption>{caption}</figcaption></figure>"#
    )
}
