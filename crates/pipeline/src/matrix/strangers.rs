//! Warnings about new items that are made of what a model has never seen.

use std::collections::HashSet;

use setkern_io::listed;

use crate::Run;
use crate::items::Set;

/// A molecule's elements or a graph's node labels, in which `None` stands for having none.
fn kinds(set: &Set) -> Vec<Option<&str>> {
    match set {
        Set::Molecule(molecule) => {
            molecule.elements().into_iter().flatten().map(|one| Some(one.symbol())).collect()
        }
        Set::Labelled(graph) | Set::Nodes(_, graph) if !graph.is_empty() => {
            let texts = graph.node_labels().map(|labels| labels.iter().map(Some).collect());
            texts.unwrap_or(vec![None])
        }
        _ => Vec::new(),
    }
}

/// One unknown element spoils a sum over atoms, such as an energy. A few unknown labels in a graph
/// are ordinary, but a graph with only unknown ones suggests that its file was written another way.
pub(super) fn warn(new: &[Set], names: &[String], stored: &[Set], run: Run<'_>) {
    let known: HashSet<_> = stored.iter().flat_map(kinds).collect();
    let is_strange = |set: &Set| {
        let own = kinds(set);
        let unknown = own.iter().filter(|kind| !known.contains(*kind)).count();
        unknown > 0 && (unknown == own.len() || matches!(set, Set::Molecule(_)))
    };
    let strange = new.iter().zip(names).filter(|(set, _)| is_strange(set));
    let strange = Vec::from_iter(strange.map(|(_, name)| name));
    if strange.is_empty() {
        return;
    }
    let what = match new[0] {
        Set::Molecule(_) => "molecules have an element that the model's molecules lack",
        _ => "graphs share no node label with the model's graphs",
    };
    let share = format!("{} of {}", strange.len(), new.len());
    let names = listed(&strange);
    run.monitor.warn(&format!("{share} {what}, so their results mean little: {names}"));
}
