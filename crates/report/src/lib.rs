//! SVG figures and self-contained HTML reports, drawn from plain numbers.
//!
//! | to draw | fill in | and call |
//! |---|---|---|
//! | a comparison of classifiers, as one page | [`Report`] | [`Report::to_html`] |
//! | a comparison of regressions, as one page | [`RegressionReport`] | [`RegressionReport::to_html`] |
//! | queries beside their hits | [`SearchReport`] | [`SearchReport::to_html`] |
//! | predictions and their reasons | [`ExplanationReport`] | [`ExplanationReport::to_html`] |
//! | a graph, or a picture's keypoints, and one point's context | [`KeypointFigure`] | [`KeypointFigure::to_svg`] |
//! | the correspondences between two sets of points | [`MatchFigure`] | [`MatchFigure::to_svg`] |
//! | where one set of points lies in another | [`LocationFigure`] | [`LocationFigure::to_svg`] |
//!
//! The output runs no script and refers to no other file. Names are always shown as text, whatever
//! they hold. A number that is NaN or infinite leaves a blank; an index or a length that does not
//! fit the rest of the input is an [`Error`].
//!
//! ```
//! use setkern_report::{Report, Row};
//!
//! let mut report = Report::new("Two leaves", ["oak", "<maple>"]);
//! for (label, eer) in [("sum", 0.05), ("cdk", 0.02)] {
//!     let mut row = Row::new(label, eer);
//!     row.class_eer = vec![eer, eer];
//!     row.roc = vec![(0.0, 0.0), (eer, 1.0 - eer), (1.0, 1.0)];
//!     report.rows.push(row);
//! }
//! report.command = "setkern eval leaves --kernel sum,cdk".into();
//!
//! let page = report.to_html()?;
//! assert!(page.contains("2.00%") && page.contains("&lt;maple&gt;"));
//! # Ok::<(), setkern_report::Error>(())
//! ```

mod chart;
mod colour;
mod error;
mod evaluation;
mod explanation;
mod graph;
mod heat_map;
mod keypoints;
mod layout;
mod link;
mod location;
mod markup;
mod matches;
mod page;
mod partition;
mod picture;
mod regression;
mod scene;
mod search;

pub use error::Error;
pub use evaluation::{GramMatrix, Report, Row};
pub use explanation::{Explained, ExplanationReport};
pub use keypoints::KeypointFigure;
pub use link::Link;
pub use location::LocationFigure;
pub use matches::{MatchFigure, MatchPanel, PointKernel};
pub use page::{Card, Match, Mistake, Part};
pub use partition::Partition;
pub use picture::Picture;
pub use regression::{RegressionReport, RegressionRow};
pub use scene::{Point, Scene};
pub use search::SearchReport;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
