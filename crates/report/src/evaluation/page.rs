//! The order and wording of the page.

use super::mistakes::Thumbnails;
use super::{Report, Series, classes, confusion, curves, gram, percent, rate, residuals, table};
use crate::colour::{GREY, SERIES};
use crate::error::Error;
use crate::markup::{Text, name, put};

/// The pixels that the Gram matrices of all rows share.
const GRAM_PIXELS: usize = 1_600_000;

pub(super) fn write(report: &Report, ranked: &[Series]) -> Result<String, Error> {
    let mut rows = ranked.to_vec();
    rows.sort_by_key(|series| series.number);
    let mut out = String::new();
    write_head(&mut out, report);

    out.push_str("<h2>Comparison</h2>");
    if rows.is_empty() {
        out.push_str("<p>There are no results.</p>");
    } else {
        table::write(&mut out, &rows);
        out.push_str(r#"<p class="aside">EER is the equal error rate, at which false positives and false negatives are equally likely. Lower is better.</p>"#);
    }

    let by_class: Vec<_> = ranked.iter().copied().filter(|s| !s.row.class_eer.is_empty()).collect();
    if let Some(lead) = by_class.first() {
        out.push_str(
            r#"<h2>EER per class</h2><p class="aside">From the easiest class to the hardest"#,
        );
        if by_class.len() > 1 {
            put!(out, " for configuration {}, which has the bars", lead.number);
        }
        if by_class.len() > SERIES.len() {
            out.push_str(". Grey dots beyond the axis are left to the table");
        }
        out.push_str(".</p>");
        write_legend(&mut out, &by_class);
        classes::write(&mut out, &report.classes, &by_class)?;
    }

    let with_curves: Vec<_> = ranked.iter().copied().filter(curves::has_curve).collect();
    if !with_curves.is_empty() {
        out.push_str("<h2>Error trade-off</h2>");
        write_legend(&mut out, &with_curves);
        out.push_str(r#"<div class="figures">"#);
        curves::write(&mut out, &with_curves)?;
        out.push_str("</div>");
    }

    if !rows.is_empty() {
        out.push_str(if rows.len() > 1 {
            "<h2>Details, best first</h2>"
        } else {
            "<h2>Details</h2>"
        });
        let thumbnails = Thumbnails::define(&mut out, ranked);
        let grams = rows.iter().filter(|series| series.row.gram.is_some()).count();
        // The row that is open from the start keeps its full resolution.
        let shared = (GRAM_PIXELS / grams.max(1)).isqrt().clamp(1, gram::MOST_SIDE);
        for series in ranked {
            let resolution = if series.rank == 0 { gram::MOST_SIDE } else { shared };
            write_row(&mut out, report, series, &thumbnails, resolution)?;
        }
    }

    if !report.command.is_empty() {
        put!(out, "<h2>To reproduce</h2><pre><code>{}</code></pre>", Text(&report.command));
    }
    out.push_str("</main></body></html>\n");
    Ok(out)
}

fn write_head(out: &mut String, report: &Report) {
    let title = Text(if report.title.is_empty() { "Evaluation" } else { &report.title });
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
    if !report.description.is_empty() {
        put!(out, r#"<p class="description">{}</p>"#, Text(&report.description));
    }
    for warning in &report.warnings {
        put!(out, r#"<p class="warning"><b>Warning:</b> {}</p>"#, Text(warning));
    }
    for note in &report.notes {
        put!(out, r#"<p class="note">{}</p>"#, Text(note));
    }
}

fn write_legend(out: &mut String, ranked: &[Series]) {
    if ranked.len() < 2 {
        return;
    }
    let (mut coloured, grey): (Vec<&Series>, Vec<_>) =
        ranked.iter().partition(|s| s.rank < SERIES.len());
    coloured.sort_by_key(|series| series.number);
    out.push_str(r#"<ul class="legend">"#);
    for series in coloured {
        put!(out, "<li>{}{}</li>", series.badge(), name(&series.row.label));
    }
    if !grey.is_empty() {
        put!(
            out,
            r#"<li><span class="badge" style="background:{GREY}">…</span>{} more, with higher EER</li>"#,
            grey.len()
        );
    }
    out.push_str("</ul>");
}

fn write_row(
    out: &mut String,
    report: &Report,
    series: &Series,
    thumbnails: &Thumbnails,
    resolution: usize,
) -> Result<(), Error> {
    let row = series.row;
    let open = if series.rank == 0 { r#" open="""# } else { "" };
    let eer = rate(row.eer).map_or("–".into(), |eer| percent(eer) + "%");
    // The anchor is inside, so that following a link to it opens the details.
    put!(
        out,
        r#"<details class="row"{open}><summary>{}<small>EER {eer}</small></summary><div class="inside" id="row-{}"><div class="figures">"#,
        table::title(series),
        series.number
    );
    confusion::write(out, &report.classes, &row.confusion)?;
    if let Some(gram) = &row.gram {
        gram.write(out, &report.classes, resolution)?;
    }
    out.push_str("</div>");
    thumbnails.write(out, &row.mistakes);
    out.push_str(r#"<div class="figures">"#);
    // A grey curve cannot be picked out of the overview.
    if series.colour() == GREY {
        curves::write(out, &[*series])?;
    }
    residuals::write(out, row)?;
    if !row.options.is_empty() {
        out.push_str(r#"<section class="options"><h3>Options</h3><dl>"#);
        for (option, value) in &row.options {
            put!(out, "<div><dt>{}</dt><dd>{}</dd></div>", Text(option), Text(value));
        }
        out.push_str("</dl></section>");
    }
    out.push_str("</div></div></details>\n");
    Ok(())
}
