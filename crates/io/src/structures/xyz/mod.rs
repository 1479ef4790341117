//! XYZ files: for each molecule, the number of atoms, a comment, and a line for each atom.

mod comment;

use std::path::Path;

use setkern_geometry::nalgebra::Point3;
use setkern_geometry::{Element, Molecule};

use super::{Collection, Record};
use crate::error::quoted;
use crate::folder::Entry;
use crate::labels::class_name;
use crate::names::as_typed;
use crate::numbers::{Numbers, is_number};
use crate::table::words;
use crate::{Error, limits, read_text};
use comment::{Columns, Comment, with_plain_exponent};

const PERIODIC: &str = "has a periodic cell, which is not supported; if the atoms are an isolated \
                        molecule, say so with pbc=\"F F F\"";

const SHIFTED: &str = "the atoms seem to have an index or a nuclear charge before x, y, z; remove \
                       that column, or describe the columns with Properties=";

pub(crate) fn read_xyz(files: &[&Entry]) -> Collection<Molecule> {
    Collection::read(files, |file| read_file(&file.path))
}

/// A fault that leaves the next molecule's start in doubt is the whole file's.
fn read_file(path: &Path) -> Result<Vec<Record<Molecule>>, Error> {
    let text = read_text(path)?;
    let mut lines = (1..).zip(text.lines());
    let mut numbers = Numbers::new(path);
    let mut records = Vec::new();
    let is_start =
        |(_, line): &(usize, &str)| words(line).next().is_some_and(|word| !word.starts_with('#'));
    while let Some((first, line)) = lines.find(is_start) {
        let count = atom_count(path, first, line)?;
        let comment = Comment::parse(lines.next().map_or("", |(_, line)| line));
        let columns = comment.columns().map_err(|cause| Error::at_line(path, first + 1, cause))?;
        let needed = (columns.element + 1).max(columns.position + 3);
        let mut atoms = Vec::new();
        let mut is_periodic = comment.is_periodic();
        let mut may_be_shifted = comment.get("properties").is_none();
        let mut is_x_a_count = count > 1;
        for atom in 0..count {
            let (number, line) = lines.next().unwrap_or((first + 2 + atom, ""));
            let cells: Vec<_> = words(line).take(needed).collect();
            if cells.len() < needed {
                let cause = format!(
                    "expected an element and x, y, z, since line {first} promises {count} atoms \
                     after a comment line, and only {atom} have come"
                );
                return Err(Error::at_line(path, number, cause));
            }
            // Jmol's way to give a cell.
            is_periodic |= line.contains("crystal_vector");
            may_be_shifted &= words(line).nth(needed).is_some_and(is_number);
            // An index, or Gaussian's flag for a frozen atom, has no decimals where the rest have.
            is_x_a_count &= words(line)
                .skip(1)
                .take(4)
                .map(|word| word.contains('.'))
                .eq([false, true, true, true]);
            atoms.push(read_atom(path, number, &cells, &columns, &mut numbers));
        }
        lines.by_ref().take(comment.trailing_lines).for_each(drop);
        let content = match atoms.into_iter().collect::<Result<(Vec<_>, Vec<_>), _>>() {
            _ if is_periodic => Err(Error::at_line(path, first + 1, PERIODIC)),
            Ok((positions, elements))
                if may_be_shifted && (is_x_a_count || is_shifted(&positions, &elements)) =>
            {
                Err(Error::at_line(path, first + 2, SHIFTED))
            }
            Ok((positions, elements)) => Molecule::new(positions, elements)
                .map_err(|cause| Error::at_line(path, first, cause)),
            Err(error) => Err(error),
        };
        records.push(Record { content, line: first + 1, values: comment.into_values() });
    }
    numbers.finish()?;
    if records.is_empty() {
        return Err(Error::in_file(path, "holds no molecules"));
    }
    Ok(records)
}

/// Whether the elements count 1, 2, 3, as an index does, or each x is the atomic number, as in
/// GAMESS's lines.
fn is_shifted(positions: &[Point3<f64>], elements: &[Element]) -> bool {
    let numbers = || elements.iter().map(|element| f64::from(element.number()));
    elements.len() > 2 && numbers().zip(1..).all(|(number, index)| number == f64::from(index))
        || elements.len() > 1 && numbers().zip(positions).all(|(number, at)| number == at.x)
}

fn atom_count(path: &Path, number: usize, line: &str) -> Result<usize, Error> {
    let mut words = words(line);
    let first = words.next().unwrap_or("");
    // More numbers would make it the line of an atom, given by its atomic number.
    let count =
        as_typed(first).parse::<u64>().ok().filter(|_| !words.next().is_some_and(is_number));
    let Some(count) = count else {
        let cause = match first {
            "VEC1" => PERIODIC.into(),
            _ => format!(
                "expected the number of atoms of a molecule, but found {}",
                quoted(line.trim())
            ),
        };
        return Err(Error::at_line(path, number, cause));
    };
    limits::check(
        format_args!("{}, line {number}", path.display()),
        "atoms",
        count,
        limits::POINTS_PER_SET,
    )?;
    Ok(count as usize)
}

fn read_atom(
    path: &Path,
    line: usize,
    cells: &[&str],
    columns: &Columns,
    numbers: &mut Numbers,
) -> Result<(Point3<f64>, Element), Error> {
    let name = cells[columns.element];
    // `C12` is the twelfth carbon, and `6.0` is carbon too.
    let symbol = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let element = name
        .parse()
        .or_else(|_| if is_number(name) { class_name(name).parse() } else { symbol.parse() });
    let element = element.map_err(|_| {
        Error::at_line(
            path,
            line,
            format_args!("{} is not an element's symbol or atomic number", quoted(name)),
        )
    })?;
    let mut position = Point3::origin();
    for (axis, cell) in cells[columns.position..][..3].iter().enumerate() {
        position[axis] =
            numbers.finite(with_plain_exponent(cell).as_deref().unwrap_or(cell), line)?;
    }
    Ok((position, element))
}
