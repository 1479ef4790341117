//! Cells that hold a printed list, as Python, NumPy, R, JSON and PostgreSQL write them.

use crate::numbers::flag;

/// The members of each cell, if the cells are lists. Beside lists of quoted words, any other cell is a
/// list of one, as R prints that.
///
/// Under a heading for one label, `[0, 10]` may be the name of an interval, so it takes more than
/// brackets to make a list: quotes, or lengths that differ.
pub(super) fn members(cells: &[String], is_plural: bool) -> Option<Vec<Vec<String>>> {
    let cells = Vec::from_iter(cells.iter().map(|cell| without_types(cell)));
    let insides = Vec::from_iter(cells.iter().map(|cell| inside(cell)));
    let has = |marks: &[char]| insides.iter().flatten().any(|inside| inside.contains(marks));
    let is_quoted = |inside: &&str| inside.starts_with(['\'', '"']);
    if insides.contains(&None) && !insides.iter().flatten().any(is_quoted) {
        return None;
    }
    let has_commas = has(&[',', ';']);
    let list = |(inside, cell): (&Option<&str>, &String)| match inside {
        Some(inside) => flagged_keys(inside).unwrap_or_else(|| split(inside, has_commas)),
        None => vec![cell.clone()],
    };
    let lists = Vec::from_iter(insides.iter().zip(&cells).map(list));
    if let Some(positions) = indicated(&lists) {
        return Some(positions);
    }
    let is_ragged = lists.iter().any(|list| list.len() != lists[0].len());
    (is_plural || is_ragged || has(&['\'', '"'])).then_some(lists)
}

/// A cell without the names of Python's types: `array([np.int64(1)], dtype=object)` is `[1]`.
fn without_types(cell: &str) -> String {
    let wrapped =
        ["array(", "tensor(", "frozenset("].iter().find_map(|name| cell.strip_prefix(name));
    let list = wrapped.and_then(|rest| Some(&rest[..=rest.rfind([']', '}'])?])).unwrap_or(cell);
    if !list.starts_with(['[', '(', '{']) || list.contains(['\'', '"']) {
        return list.to_owned();
    }
    let mut pieces = list.split("np.");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| match piece.split_once('(') {
        Some((_, value)) => text + &value.replacen(')', "", 1),
        None => text + "np." + piece,
    })
}

/// The keys that are set, in the inside of a dictionary such as `{'sea': 1, 'sun': 0}`.
fn flagged_keys(inside: &str) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    for entry in inside.split(',') {
        let (key, value) = entry.rsplit_once(':')?;
        let key = quoted_words(key)?.pop();
        let is_set = flag(value.trim())?;
        keys.extend(key.filter(|_| is_set));
    }
    Some(keys)
}

/// What stands between a list's brackets. An empty cell is an empty list.
fn inside(cell: &str) -> Option<&str> {
    const BRACKETS: [(&str, &str); 4] = [("[", "]"), ("(", ")"), ("{", "}"), ("c(", ")")];
    if ["", "set()", "frozenset()", "character(0)"].contains(&cell) {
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
