//! The order and wording of the page.

use super::{Report, Series, classes, confusion, curves, gram, percent, rate, residuals, table};
use crate::colour::{GREY, SERIES};
use crate::error::Error;
use crate::markup::{name, put};
use crate::page::{
    Thumbnails, close_details, details_heading, write_foot, write_head, write_parts,
};

/// The pixels that the Gram matrices of all rows share.
const GRAM_PIXELS: usize = 1_600_000;

pub(super) fn write(report: &Report, ranked: &[Series]) -> Result<String, Error> {
    let mut rows = ranked.to_vec();
    rows.sort_by_key(|series| series.number);
    let mut out = String::new();
    write_head(&mut out, &report.title, &report.description, &report.warnings, &report.notes);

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
        out.push_str(details_heading(rows.len()));
        let thumbnails = Thumbnails::define(&mut out, ranked.iter().map(|s| &s.row.mistakes[..]))?;
        let grams = rows.iter().filter(|series| series.row.gram.is_some()).count();
        // The row that is open from the start keeps its full resolution.
        let shared = (GRAM_PIXELS / grams.max(1)).isqrt().clamp(1, gram::MOST_SIDE);
        for series in ranked {
            let resolution = if series.rank == 0 { gram::MOST_SIDE } else { shared };
            write_row(&mut out, report, series, &thumbnails, resolution)?;
        }
    }

    write_foot(&mut out, &report.command);
    Ok(out)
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
    let eer = rate(row.eer).map_or("–".into(), |eer| percent(eer) + "%");
    series.open_details(out, &format!("EER {eer}"));
    confusion::write(out, &report.classes, &row.confusion)?;
    if let Some(gram) = &row.gram {
        gram.write(out, &report.classes, resolution)?;
    }
    out.push_str("</div>");
    let together = [Some(row.eer), row.accuracy];
    write_parts(out, &row.parts, ["EER", "Accuracy"], together, |rate| percent(rate) + "%");
    thumbnails.write(out, &row.mistakes, "margin");
    out.push_str(r#"<div class="figures">"#);
    // A grey curve cannot be picked out of the overview.
    if series.colour() == GREY {
        curves::write(out, &[*series])?;
    }
    residuals::write(out, row)?;
    close_details(out, &row.options);
    Ok(())
}
