//! Text and numbers as they appear in SVG and HTML.
//!
//! Every string from a caller reaches the output through [`Text`], [`name`] or [`fitted`].

use std::fmt::{self, Display, Write};

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write as _;
        let _ = write!($out, $($format)*);
    }};
}
pub(crate) use put;

pub(crate) const INK: &str = "#1c2430";
pub(crate) const MUTED: &str = "#5b6675";
pub(crate) const RULE: &str = "#c5ccd6";

/// Displays a string as text, safe in an element and in a quoted attribute.
///
/// Characters that XML forbids, and those that reorder the text around them, become visible marks.
pub(crate) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            '\n' | '\t' => f.write_char(c),
            '\0'..='\x1f' => f.write_char(char::from_u32(0x2400 + c as u32).unwrap_or('\u{fffd}')),
            '\x7f'..='\u{9f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'
            | '\u{ffff}' => f.write_char('\u{fffd}'),
            _ => f.write_char(c),
        })
    }
}

/// A name for running HTML text: shortened if absurdly long, and isolated from its neighbours in
/// case it reads from right to left.
pub(crate) fn name(text: &str) -> String {
    let text = fitted(text, 1.0, 110.0).replace('/', "/<wbr/>");
    format!("<bdi>{text}</bdi>")
}

/// The advance of a character in ems, for the widest of the usual sans-serif fonts.
fn advance(c: char) -> f64 {
    match c {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' | '|' => 0.33,
        'f' | 'r' | 't' | '-' | '/' | '(' | ')' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'A'..='Z' | '&' | '<' | '>' | '=' | '+' | '#' => 0.78,
        ' '..='~' => 0.63,
        '\u{a0}'..='\u{7ff}' => 0.75,
        _ => 1.05,
    }
}

/// An estimate of the width of `text` at a font size.
pub(crate) fn text_width(text: &str, size: f64) -> f64 {
    size * text.chars().map(advance).sum::<f64>()
}

/// The width of the widest of `names`, up to `limit`.
pub(crate) fn widest(names: &[String], size: f64, limit: f64) -> f64 {
    let widths = names.iter().map(|name| text_width(name, size));
    widths.fold(0.0, f64::max).min(limit).ceil()
}

/// Escaped `text`, cut to `width`. The cut is in the middle, since names often differ only at an end.
pub(crate) fn fitted(text: &str, size: f64, width: f64) -> String {
    if text_width(text, size) <= width {
        return Text(text).to_string();
    }
    let half = (width / size - 1.0) / 2.0;
    let bytes = |chars: &mut dyn Iterator<Item = char>| -> usize {
        let mut used = 0.0;
        let fits = |c: &char| {
            used += advance(*c);
            used <= half
        };
        chars.take_while(fits).map(char::len_utf8).sum()
    };
    let head = &text[..bytes(&mut text.chars())];
    let tail = &text[text.len() - bytes(&mut text.chars().rev())..];
    format!("{}…{}", Text(head), Text(tail))
}

/// Displays a coordinate to a tenth of a pixel.
pub(crate) struct Px(pub f64);

impl Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", (self.0 * 10.0).round() as i64 as f64 / 10.0)
    }
}

/// A number to three significant digits, or a dash.
pub(crate) fn significant(value: f64) -> String {
    with_digits(value, 3)
}

/// A number to at least `digits` significant digits, or a dash.
pub(crate) fn with_digits(value: f64, digits: usize) -> String {
    let after = digits - 1;
    if !value.is_finite() {
        "–".into()
    } else if value == 0.0 {
        "0".into()
    } else if (1e-3..1e5).contains(&value.abs()) {
        let decimals = (after as f64 - value.abs().log10().floor()).max(0.0) as usize;
        format!("{value:.decimals$}")
    } else {
        format!("{value:.after$e}")
    }
}

/// "1 point", "2 points".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A rectangle on the page.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(&self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.y + self.height
    }
}

/// Displays the rectangle as SVG attributes.
impl Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, width, height] = [self.x, self.y, self.width, self.height].map(Px);
        write!(f, r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }
}

/// The shapes as `<path>` elements. Renderers take more than linear time over a path that crosses
/// itself often, and XML parsers limit an attribute's length, so each path holds only a few.
pub(crate) fn paths(shapes: impl IntoIterator<Item = String>) -> String {
    let shapes: Vec<_> = shapes.into_iter().collect();
    shapes.chunks(64).map(|few| format!(r#"<path d="{}"/>"#, few.concat())).collect()
}

/// Wraps `body` in an `<svg>` on white, which stands alone or inside a page.
pub(crate) fn svg(width: f64, height: f64, description: &str, body: &str) -> String {
    let (width, height) = (width.ceil(), height.ceil());
    let label = Text(description);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="{label}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="{INK}"><rect width="100%" height="100%" fill="#fff"/>{body}</svg>
"##
    )
}

/// Writes a bold title and a quieter line below it, from the top left corner `(x, y)`.
pub(crate) fn heading(out: &mut String, (x, y): (f64, f64), width: f64, title: &str, detail: &str) {
    put!(
        out,
        r#"<text x="{}" y="{}" font-size="16" font-weight="bold">{}</text>"#,
        Px(x),
        Px(y + 14.0),
        fitted(title, 17.0, width)
    );
    note(out, (x, y + 32.0), width, detail);
}

/// Writes one quiet line of text on the baseline `y`.
pub(crate) fn note(out: &mut String, (x, y): (f64, f64), width: f64, text: &str) {
    put!(
        out,
        r#"<text x="{}" y="{}" fill="{MUTED}">{}</text>"#,
        Px(x),
        Px(y),
        fitted(text, 12.0, width)
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_keep_both_ends() {
        let cut = fitted(&format!("first{}last", "葉".repeat(500)), 10.0, 120.0);
        assert!(cut.starts_with("first") && cut.ends_with("last") && cut.contains('…'));
        assert!(text_width(&cut, 10.0) <= 121.0);
        assert_eq!(fitted("abc", 10.0, 0.0), "…");
    }

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.012345, -12.345, 1234.6, 3.21e-9, f64::NAN].map(significant);
        assert_eq!(shown, ["0.0123", "-12.3", "1235", "3.21e-9", "–"]);
    }
}
