//! Numbers and truth values as people and spreadsheets spell them.

use std::borrow::Cow;
use std::path::Path;

use crate::Error;
use crate::error::quoted;

/// With a decimal point and an ASCII minus.
pub(crate) fn plain_number(cell: &str) -> Cow<'_, str> {
    match cell.contains([',', '−']) {
        true => cell.replace(',', ".").replace('−', "-").into(),
        false => cell.into(),
    }
}

/// Without its thousands separators, if it has some that cannot be a decimal mark; and the
/// separator. `1,234.5`, `1.234.567` and `1 234` have such, but `1,234` has not.
fn ungrouped(cell: &str) -> Option<(String, char)> {
    let start = cell.find(|c: char| !matches!(c, '+' | '-' | '−'))?;
    let (sign, figure) = cell.split_at(start);
    let separator = figure
        .chars()
        .find(|c| !c.is_ascii_digit())
        .filter(|&c| ",. '’\u{a0}\u{202f}".contains(c))?;
    let end = figure.find(|c: char| c != separator && !c.is_ascii_digit()).unwrap_or(figure.len());
    let (whole, fraction) = figure.split_at(end);
    let groups = Vec::from_iter(whole.split(separator));
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !whole.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let is_sure = groups.len() > 2 || !",.".contains(separator) || fraction.starts_with([',', '.']);
    (is_grouped && is_sure).then(|| ([sign, &groups.concat(), fraction].concat(), separator))
}

/// Whether a cell is a number, perhaps with thousands separators. A whole line such as `1,234.5`
/// may as well be two cells, so that is for [`is_number`] to judge.
pub(crate) fn is_figure(cell: &str) -> bool {
    is_number(cell) || ungrouped(cell).is_some_and(|(number, _)| is_number(&number))
}

pub(crate) fn is_number(cell: &str) -> bool {
    plain_number(cell.trim()).parse::<f64>().is_ok()
}

/// A yes or a no, in any of their usual spellings.
pub(crate) fn flag(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "wahr" | "vrai" | "verdadero" | "+" => Some(true),
        "false" | "f" | "no" | "n" | "falsch" | "faux" | "falso" | "-" => Some(false),
        number => match plain_number(number).parse::<f64>() {
            Ok(1.0) => Some(true),
            Ok(0.0 | -1.0) => Some(false),
            _ => None,
        },
    }
}

/// Parses the numbers of one file, which may use a decimal point or a decimal comma but not both.
pub(crate) struct Numbers<'a> {
    path: &'a Path,
    /// The first number with a point and the first with a comma, with their lines.
    point: Option<(usize, String)>,
    comma: Option<(usize, String)>,
    comma_is_decimal: bool,
}

impl<'a> Numbers<'a> {
    pub(crate) fn new(path: &'a Path) -> Self {
        Self { path, point: None, comma: None, comma_is_decimal: false }
    }

    pub(crate) fn parse(&mut self, cell: &str, line: usize) -> Result<f64, Error> {
        let Ok(value) = plain_number(cell).parse() else {
            return self.parse_grouped(cell, line);
        };
        if let Some((whole, fraction)) = cell.split_once(',') {
            let whole = whole.trim_start_matches(['+', '-', '−']);
            self.comma_is_decimal |=
                fraction.len() != 3 || !(1..=3).contains(&whole.len()) || whole.starts_with('0');
            self.comma.get_or_insert_with(|| (line, quoted(cell)));
        } else if self.point.is_none() && cell.contains('.') {
            self.point = Some((line, quoted(cell)));
        }
        Ok(value)
    }

    fn parse_grouped(&mut self, cell: &str, line: usize) -> Result<f64, Error> {
        let parse = |(number, separator): (String, char)| {
            Some((plain_number(&number).parse().ok()?, separator, number))
        };
        let (value, separator, number) = ungrouped(cell).and_then(parse).ok_or_else(|| {
            let cause = match cell {
                "" => "a number is missing".to_owned(),
                _ => format!("{} is not a plain number such as -1234.5", quoted(cell)),
            };
            Error::at_line(self.path, line, cause)
        })?;
        if separator == '.' || number.contains(',') {
            self.comma_is_decimal = true;
            self.comma.get_or_insert_with(|| (line, quoted(cell)));
        } else if separator == ',' || number.contains('.') {
            self.point.get_or_insert_with(|| (line, quoted(cell)));
        }
        Ok(value)
    }

    pub(crate) fn finite(&mut self, cell: &str, line: usize) -> Result<f64, Error> {
        self.within(f64::MAX, cell, line)
    }

    /// A number that stays finite as an `f32`.
    pub(crate) fn single(&mut self, cell: &str, line: usize) -> Result<f64, Error> {
        self.within(f32::MAX.into(), cell, line)
    }

    fn within(&mut self, bound: f64, cell: &str, line: usize) -> Result<f64, Error> {
        let value = self.parse(cell, line)?;
        if value.abs() <= bound {
            return Ok(value);
        }
        let fault =
            if value.is_finite() { "too large for single precision" } else { "NaN or infinite" };
        Err(Error::at_line(self.path, line, format_args!("{} is {fault}", quoted(cell))))
    }

    /// Fails if a comma could have been a thousands separator.
    pub(crate) fn finish(self) -> Result<(), Error> {
        let Some((line, comma)) = self.comma else {
            return Ok(());
        };
        let cause = match self.point {
            Some((other, point)) => {
                format!("{comma} has a comma but {point} on line {other} a point")
            }
            None if self.comma_is_decimal => return Ok(()),
            None => format!("the comma in {comma} may mark decimals or thousands"),
        };
        let cause = format!("{cause}; write numbers with a decimal point and no separators");
        Err(Error::at_line(self.path, line, cause))
    }
}
