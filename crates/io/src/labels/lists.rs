//! Cells that hold a printed list, as Python, NumPy, R, JSON and PostgreSQL write them.

use crate::numbers::flag;

/// The members of each cell, if all that are filled are lists.
///
/// Under a heading for one label, `[0, 10]` may be the name of an interval, so it takes more than
/// brackets to make a list: quotes, or lengths that differ.
pub(super) fn members(cells: &[String], is_plural: bool) -> Option<Vec<Vec<String>>> {
    let insides: Vec<_> = cells.iter().map(|cell| inside(cell)).collect::<Option<_>>()?;
    let has = |marks: &[char]| insides.iter().any(|inside| inside.contains(marks));
    let has_commas = has(&[',', ';']);
    let lists: Vec<_> = insides.iter().map(|inside| split(inside, has_commas)).collect();
    if let Some(positions) = indicated(&lists) {
        return Some(positions);
    }
    let is_ragged = lists.iter().any(|list| list.len() != lists[0].len());
    (is_plural || is_ragged || has(&['\'', '"'])).then_some(lists)
}

/// What stands between a list's brackets. An empty cell is an empty list.
fn inside(cell: &str) -> Option<&str> {
    const BRACKETS: [(&str, &str); 4] = [("[", "]"), ("(", ")"), ("{", "}"), ("c(", ")")];
    if ["", "set()", "character(0)"].contains(&cell) {
        return Some("");
    }
    let mut found = BRACKETS.iter().filter_map(|(a, b)| cell.strip_prefix(a)?.strip_suffix(b));
    // `(a) and (b)` only starts and ends with a bracket.
    found.find(|inside| inside.contains(['\'', '"']) || !inside.contains([']', ')', '}']))
}

/// What is quoted, if anything is; else the words between commas, or without those between spaces.
fn split(inside: &str, has_commas: bool) -> Vec<String> {
    let is_mark = |c: char| if has_commas { matches!(c, ',' | ';') } else { c.is_whitespace() };
    let mut members = quoted_words(inside).unwrap_or_else(|| {
        inside.split(is_mark).map(|member| member.trim().to_owned()).collect::<Vec<_>>()
    });
    members.retain(|member| !member.is_empty());
    members
}

/// `None` if there are no quotes, or one is left open. What stands between the words, such as
/// Python 2's `u` or NumPy's `np.str_(`, is passed over.
fn quoted_words(text: &str) -> Option<Vec<String>> {
    let mut chars = text.chars();
    let mut words = Vec::new();
    while let Some(quote) = chars.find(|c| matches!(c, '\'' | '"')) {
        let mut word = String::new();
        loop {
            match chars.next()? {
                '\\' => word.push(chars.next()?),
                c if c == quote => break,
                c => word.push(c),
            }
        }
        words.push(word.trim().to_owned());
    }
    Some(words).filter(|words| !words.is_empty())
}

/// The positions of the ones, if the lists are rows of a 0/1 matrix.
pub(super) fn indicated(lists: &[Vec<String>]) -> Option<Vec<Vec<String>>> {
    let width = lists.first().map(Vec::len).filter(|&width| width > 1)?;
    let positions = |list: &Vec<String>| {
        let flags: Vec<_> = list.iter().map(|member| flag(member)).collect::<Option<_>>()?;
        let ones = (0..flags.len()).filter(|&at| flags[at]);
        (flags.len() == width).then(|| ones.map(|at| at.to_string()).collect())
    };
    lists.iter().map(positions).collect()
}
