//! SVG figures and self-contained HTML reports for setkern.
