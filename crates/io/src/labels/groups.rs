//! Groups of related items, which cross-validation keeps in one fold.

use std::path::Path;

use super::columns::class_name;
use super::lines::value_lines;
use super::{Keyed, Labels};
use crate::Error;
use crate::error::{listed, quoted};
use crate::table::Delimited;

const GROUP_HEADINGS: [&str; 6] = ["group", "groups", "groupid", "subject", "object", "patient"];

/// Reads a `file,group` table, or one group a line in the order of `names`.
///
/// Gives the group of each name, numbered from 0 in the natural order of the groups' names. Rows
/// for other files are passed over; a name without a group is an error.
pub fn read_groups(path: impl AsRef<Path>, names: &[String]) -> Result<Vec<usize>, Error> {
    let text = Delimited::read(path.as_ref())?;
    let groups = match Keyed::new(&text, names)? {
        Some(table) if table.header.is_some() || table.is_convincing(names.len()) => {
            from_table(&table, names)?
        }
        _ => {
            let (_, lines) = value_lines(&text, &GROUP_HEADINGS, names.len(), "group")?;
            lines.iter().map(|row| class_name(row.cell(0))).collect()
        }
    };
    Ok(Labels::from_names(groups).per_item().concat())
}

fn from_table(table: &Keyed, names: &[String]) -> Result<Vec<String>, Error> {
    let Keyed { path, header, file_column, rows, items } = table;
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_used = |&c: &usize| c != *file_column && rows.iter().any(|row| !row.cell(c).is_empty());
    let named = header.as_ref().and_then(|header| header.column(&GROUP_HEADINGS));
    let column = match (named, &(0..width).filter(is_used).collect::<Vec<_>>()[..]) {
        (Some(column), _) | (None, &[column]) => column,
        _ => {
            return Err(Error::in_file(
                path,
                "cannot tell which column holds the groups; head it `group`",
            ));
        }
    };
    let mut groups: Vec<Option<(usize, String)>> = vec![None; names.len()];
    for (row, item) in rows.iter().zip(items) {
        let (Some(item), group) = (*item, class_name(row.cell(column))) else {
            continue;
        };
        let fail = |cause: String| Err(Error::at_line(path, row.line, cause));
        match &mut groups[item] {
            _ if header.as_ref().is_some_and(|header| row.cells.len() > header.cells.len()) => {
                return fail(
                    "has more cells than the header; quote text that holds a delimiter".into(),
                );
            }
            _ if group.is_empty() => {}
            Some((line, earlier)) if *earlier != group => {
                let (name, group, earlier) = (&names[item], quoted(&group), quoted(earlier));
                return fail(format!(
                    "{name} is in group {group} here but {earlier} on line {line}"
                ));
            }
            slot => *slot = Some((row.line, group)),
        }
    }
    let missing: Vec<_> =
        names.iter().zip(&groups).filter(|(_, g)| g.is_none()).map(|(n, _)| n).collect();
    if !missing.is_empty() {
        let cause = format!("gives no group for {}; every item needs one", listed(&missing));
        return Err(Error::in_file(path, cause));
    }
    Ok(groups.into_iter().flatten().map(|(_, group)| group).collect())
}
