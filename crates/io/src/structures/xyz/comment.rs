//! The second line of a molecule, which in extended XYZ holds keys and values.

use crate::error::quoted;
use crate::numbers::is_number;

/// What follows `gdb` and the molecule's number in the files of QM9.
const QM9_KEYS: [&str; 15] =
    ["A", "B", "C", "mu", "alpha", "homo", "lumo", "gap", "r2", "zpve", "U0", "U", "H", "G", "Cv"];

pub(super) struct Comment {
    values: Vec<(String, String)>,
    /// Whether a word such as `cell` is followed by its vectors, without quotes around them.
    has_loose_cell: bool,
    /// Lines after the atoms that belong to the molecule.
    pub(super) trailing_lines: usize,
}

/// Where the element and the first coordinate stand on an atom's line.
pub(super) struct Columns {
    pub(super) element: usize,
    pub(super) position: usize,
}

impl Comment {
    /// A line without `=` is itself a value, called `comment`, and may hold `key: value` pairs.
    pub(super) fn parse(line: &str) -> Self {
        let line = line.trim();
        if let Some(rest) = line.strip_prefix("gdb ")
            && rest.split_whitespace().count() == QM9_KEYS.len() + 1
        {
            let pairs = QM9_KEYS.iter().zip(rest.split_whitespace().skip(1));
            let values = pairs.map(|(&key, value)| (key.into(), value.into())).collect();
            return Self { values, has_loose_cell: false, trailing_lines: 3 };
        }
        let mut values = pairs(line, if line.contains('=') { '=' } else { ':' });
        if !line.is_empty() && !line.contains('=') {
            values.push(("comment".into(), line.trim_end_matches([',', ';']).into()));
        }
        Self { values, has_loose_cell: has_loose_cell(line), trailing_lines: 0 }
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        let found = self.values.iter().find(|(name, _)| name.eq_ignore_ascii_case(key));
        found.map(|(_, value)| value.as_str())
    }

    /// `pbc` decides. Without it, a cell that is not all zeros repeats.
    pub(super) fn is_periodic(&self) -> bool {
        if let Some(flags) = self.get("pbc") {
            return flags.contains(['T', 't', '1', 'Y', 'y']);
        }
        self.has_loose_cell
            || self.values.iter().any(|(key, value)| {
                let words = || value.split(|c: char| c.is_whitespace() || "[],".contains(c));
                let numbers = || words().filter_map(|word| word.parse::<f64>().ok());
                let is_vectors = numbers().count() >= 3;
                let is_zero = is_vectors && numbers().all(|number| number == 0.0);
                match key.to_lowercase().as_str() {
                    "lattice" => !is_zero,
                    "cell" | "box" => is_vectors && !is_zero,
                    // i-PI writes `CELL(abcABC):` or `CELL{H}:`.
                    key => key.starts_with("cell(") || key.starts_with("cell{"),
                }
            })
    }

    /// From `Properties=name:type:width:…`; without it, the element and then the position.
    pub(super) fn columns(&self) -> Result<Columns, String> {
        let Some(properties) = self.get("properties") else {
            return Ok(Columns { element: 0, position: 1 });
        };
        let words: Vec<_> = properties.split(':').collect();
        let start_of = |names: &[&str], width: usize| {
            let mut start = 0usize;
            for [name, _, own] in words.as_chunks().0 {
                let own = usize::from(own.parse::<u16>().ok()?);
                if own == width && names.iter().any(|known| known.eq_ignore_ascii_case(name)) {
                    return Some(start);
                }
                start += own;
            }
            None
        };
        let element =
            start_of(&["species", "element", "symbols"], 1).or(start_of(&["z", "numbers"], 1));
        match element.zip(start_of(&["pos", "positions"], 3)) {
            Some((element, position)) => Ok(Columns { element, position }),
            None => Err(format!(
                "Properties is {}, but needs species:S:1 or Z:I:1, and pos:R:3",
                quoted(properties)
            )),
        }
    }

    /// The values that could be labels or targets, with numbers in the usual spelling.
    pub(super) fn into_values(mut self) -> Vec<(String, String)> {
        let is_layout = |key: &str| {
            ["properties", "lattice", "pbc"].iter().any(|k| k.eq_ignore_ascii_case(key))
        };
        self.values.retain(|(key, _)| !is_layout(key));
        for (_, value) in &mut self.values {
            // `3d2` could as well be a name.
            if let Some(number) = with_plain_exponent(value).filter(|_| value.contains('.')) {
                *value = number;
            }
        }
        self.values
    }
}

fn has_loose_cell(line: &str) -> bool {
    let words = line.split(|c: char| c.is_whitespace() || "#=:,;".contains(c));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    words.windows(4).any(|run| {
        ["cell", "box", "lattice"].iter().any(|word| run[0].eq_ignore_ascii_case(word))
            && run[1..].iter().all(|word| is_number(word))
            && run[1..].iter().any(|word| word.parse() != Ok(0.0))
    })
}

/// Fortran's `1.5D-3` and Mathematica's `1.5*^-3` as `1.5e-3`, if `word` is one of them.
pub(super) fn with_plain_exponent(word: &str) -> Option<String> {
    let respelled = || word.replace(['d', 'D'], "e").replace("*^", "e");
    word.contains(['d', 'D', '*']).then(respelled).filter(|number| is_number(number))
}

/// The words on either side of each `mark`. Other words are passed over.
fn pairs(line: &str, mark: char) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    let mut rest = line;
    while !rest.is_empty() {
        let (key, after) = word(rest, Some(mark));
        rest = after.trim_start();
        if let Some(after) = rest.strip_prefix(mark) {
            let is_spaced = after.starts_with(char::is_whitespace);
            let (value, beyond) = word(after.trim_start(), None);
            // In `a= b=2`, a is empty.
            if is_spaced
                && mark == '='
                && value.contains(mark)
                && !after.trim_start().starts_with('"')
            {
                pairs.push((key, String::new()));
                rest = after.trim_start();
            } else {
                pairs.push((key, value));
                rest = beyond.trim_start();
            }
        }
    }
    pairs.retain(|(key, _)| !key.is_empty());
    pairs
}

/// The first word, which quotes or brackets may hold together, and the text after it.
fn word(text: &str, stop: Option<char>) -> (String, &str) {
    let mut chars = text.char_indices();
    let mut inside = String::new();
    match chars.next() {
        Some((_, open @ ('"' | '\'' | '{'))) => {
            let close = if open == '{' { '}' } else { open };
            while let Some((at, c)) = chars.next() {
                match c {
                    '\\' => inside.extend(chars.next().map(|(_, c)| c)),
                    _ if c == close => return (inside.trim().into(), &text[at + 1..]),
                    _ => inside.push(c),
                }
            }
            (inside, "")
        }
        first => {
            let is_list = matches!(first, Some((_, '['))) && stop.is_none();
            let mut depth = 0usize;
            let is_end = |c: char| {
                match c {
                    '[' if is_list => depth += 1,
                    ']' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                depth == 0 && (c.is_whitespace() || Some(c) == stop)
            };
            let (word, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
            (word.trim_end_matches([',', ';']).into(), rest)
        }
    }
}
