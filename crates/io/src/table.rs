//! Delimited text as people and spreadsheets save and open it.

use std::borrow::Cow;
use std::path::Path;

use crate::names::as_typed;
use crate::numbers::is_figure;
use crate::{Error, read_text};

/// Among equals the last wins, since a comma may also be a decimal mark.
const DELIMITERS: [u8; 4] = [b'|', b',', b';', b'\t'];

/// Lines that decide the delimiter.
const SAMPLE: usize = 50;

/// A row that is not blank. Its cells are trimmed, and empty ones at its end are dropped.
#[derive(Debug, Clone)]
pub(crate) struct Row {
    pub(crate) line: usize,
    pub(crate) cells: Vec<String>,
}

impl Row {
    fn new<'a>(line: usize, cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut cells: Vec<_> = cells.map(|cell| as_typed(trimmed(cell))).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Self { line, cells })
    }

    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub(crate) fn is_comment(&self) -> bool {
        self.cell(0).starts_with('#') && !is_spreadsheet_error(self.cell(0))
    }

    /// Whether it could stand above rows of numbers: it has words, and no number.
    pub(crate) fn is_title(&self) -> bool {
        !self.cells.iter().any(|cell| is_figure(cell))
            && !self.cells.iter().all(|cell| is_missing(cell))
    }

    /// The column headed by the earliest of `words` that the row has.
    pub(crate) fn column(&self, words: &[&str]) -> Option<usize> {
        let headings: Vec<_> = self.cells.iter().map(|cell| heading(cell)).collect();
        words.iter().find_map(|word| headings.iter().position(|heading| heading == word))
    }

    /// Whether this is `header` again, as where two files were joined.
    pub(crate) fn repeats(&self, header: Option<&Row>) -> bool {
        header.is_some_and(|header| header.cells == self.cells)
    }
}

pub(crate) fn is_spreadsheet_error(cell: &str) -> bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"].contains(&cell)
}

/// Whether a cell stands for a value that is not known.
pub(crate) fn is_missing(cell: &str) -> bool {
    let words = ["", "na", "n/a", "nan", "null", "none", "?", "-"];
    words.iter().any(|word| cell.eq_ignore_ascii_case(word)) || is_spreadsheet_error(cell)
}

/// A heading without case, spaces or punctuation: `File Name` is `filename`.
pub(crate) fn heading(cell: &str) -> String {
    cell.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Without invisible padding, and without quotes that a space before them hid from the parser.
fn trimmed(cell: &str) -> &str {
    let cell =
        cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
    cell.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(cell)
}

/// A text file and the delimiter of its cells. Without one, spaces part them.
pub(crate) struct Delimited<'a> {
    pub(crate) path: &'a Path,
    pub(crate) delimiter: Option<u8>,
    text: String,
}

impl<'a> Delimited<'a> {
    pub(crate) fn read(path: &'a Path) -> Result<Self, Error> {
        let mut text = read_text(path)?;
        // Excel's `sep=;` line.
        let first = text.lines().next().unwrap_or("");
        let delimiter = match *first.trim_matches('"').as_bytes() {
            [b's', b'e', b'p', b'=', delimiter, ..] if delimiter.is_ascii() => {
                text.drain(..first.len());
                Some(delimiter)
            }
            _ => sniff(&text),
        };
        Ok(Self { path, delimiter, text })
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<Row, Error>> + '_ {
        let mut rows = self.as_written();
        let mut top = Vec::from_iter(rows.by_ref().take(2));
        // R's `write.table` quotes the headings, and writes none above the rows' numbers.
        if let [Ok(header), Ok(first)] = &mut top[..]
            && self.text.starts_with('"')
            && header.is_title()
            && header.cells.len() > 1
            && first.cells.len() == header.cells.len() + 1
            && self.text.lines().nth(first.line - 1).is_some_and(|line| line.starts_with('"'))
            && first.cell(0).parse::<u64>().is_ok()
        {
            header.cells.insert(0, String::new());
        }
        top.into_iter().chain(rows)
    }

    fn as_written(&self) -> Box<dyn Iterator<Item = Result<Row, Error>> + '_> {
        let Some(delimiter) = self.delimiter else {
            let lines = (1..).zip(self.text.lines());
            let rows = lines.filter_map(|(line, text)| Row::new(line, spaced(text).into_iter()));
            return Box::new(rows.map(Ok));
        };
        let records = reader(&self.text, delimiter).into_records();
        let has_open_quote = self.text.matches('"').count() % 2 == 1;
        Box::new(records.filter_map(move |record| {
            let record = match record {
                Ok(record) => record,
                Err(cause) => return Some(Err(Error::in_file(self.path, cause))),
            };
            // The parser's position is that of the blank lines before a record.
            let position = record.position()?;
            let blank =
                self.text.bytes().skip(position.byte() as usize).take_while(|&b| b == b'\n');
            let line = position.line() as usize + blank.count();
            // A quote left open takes the lines below it into one cell.
            if record.iter().next_back().is_some_and(|cell| cell.matches('\n').count() > 1)
                && has_open_quote
            {
                return Some(Err(Error::at_line(self.path, line, "a quote is never closed")));
            }
            Row::new(line, record.iter()).map(Ok)
        }))
    }

    /// Whether one of the first rows has a cell that reads `name`.
    pub(crate) fn has_heading(&self, name: &str) -> bool {
        self.rows().take(SAMPLE).flatten().any(|row| row.column(&[&heading(name)]).is_some())
    }

    /// Each line as a single cell.
    pub(crate) fn lines(&self) -> impl Iterator<Item = Row> {
        (1..)
            .zip(self.text.lines())
            .filter_map(|(line, text)| Row::new(line, [bare(text)].into_iter()))
    }
}

/// A line without the empty cells that a spreadsheet leaves around it.
fn bare(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';'))
}

/// The cells between spaces. Quotes keep a cell together, unless they are around the whole line.
fn spaced(line: &str) -> Vec<&str> {
    let pieces = Vec::from_iter(bare(line).split('"'));
    let is_whole = pieces.len() == 3 && trimmed(pieces[0]).is_empty() && pieces[2].is_empty();
    if is_whole || pieces.len() % 2 == 0 {
        return trimmed(bare(line)).split_whitespace().collect();
    }
    let cells =
        pieces.chunks(2).flat_map(|pair| pair[0].split_whitespace().chain(pair.get(1).copied()));
    cells.collect()
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// The delimiter that splits the most lines. One that leaves another in the first cell counts for
/// less, which settles both `a.jpg,sea;sunset` and `1;0,5`.
fn sniff(text: &str) -> Option<u8> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut sample: Vec<_> = lines.clone().filter(|l| !l.starts_with('#')).take(SAMPLE).collect();
    if sample.is_empty() {
        sample.extend(lines.take(SAMPLE));
    }
    let joined = sample.join("\n");
    let votes = |delimiter: u8| -> usize {
        let split = reader(&joined, delimiter).into_records().flatten().filter(|row| row.len() > 1);
        let is_whole =
            |cell: &str| !cell.bytes().any(|b| DELIMITERS.contains(&b)) || is_figure(cell);
        split.map(|row| 1 + usize::from(is_whole(&row[0]))).sum()
    };
    let best = DELIMITERS.into_iter().map(|d| (d, votes(d))).max_by_key(|&(_, votes)| votes)?;
    (best.1 * 2 > sample.len()).then_some(best.0)
}

/// The cells of a line that are parted by spaces or semicolons, or else by commas.
pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    let is_gap = |c: char| c.is_whitespace() || matches!(c, ';' | '\u{feff}');
    let by_commas = !line.trim_matches(is_gap).contains(is_gap);
    let words = line.split(move |c| is_gap(c) || by_commas && c == ',');
    words.map(|word| word.trim_matches([',', '"'])).filter(|word| !word.is_empty())
}

/// Text as one CSV cell, quoted where needed, that a spreadsheet will not run as a formula.
///
/// Text that starts like a formula gets a leading apostrophe. Plain numbers stay as they are.
///
/// ```
/// use setkern_io::csv_text_cell;
///
/// assert_eq!(csv_text_cell("=1+1"), "'=1+1");
/// assert_eq!(csv_text_cell("-1"), "-1");
/// assert_eq!(csv_text_cell("oak, red"), "\"oak, red\"");
/// ```
pub fn csv_text_cell(text: &str) -> Cow<'_, str> {
    let formula = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@']) && text.len() > 1;
    let text = match formula && !text.parse().is_ok_and(f64::is_finite) {
        true => Cow::Owned(format!("'{text}")),
        false => Cow::Borrowed(text),
    };
    // Spreadsheets in many countries split at semicolons.
    if text.contains([',', ';', '\t', '"', '\n', '\r']) {
        return format!("\"{}\"", text.replace('"', "\"\"")).into();
    }
    text
}
