//! What graphs and molecules accept and refuse.

use setkern_geometry::nalgebra::{Point2, Point3};
use setkern_geometry::{Element, Error, LabelledGraph, Molecule};

#[test]
fn graphs_keep_loops_repeats_and_all_that_they_are_given() -> Result<(), Error> {
    let edges = vec![[0, 0], [0, 1], [0, 1]];
    let graph = LabelledGraph::new(2, edges.clone())?
        .with_directed(true)
        .with_edge_labels(["b", "a", "b"])?
        .with_attributes(vec![1.0, 2.0, 3.0, 4.0], 2)?
        .with_positions(vec![Point2::origin(); 2])?;
    assert_eq!(graph.edges(), edges);
    assert!(graph.is_directed() && graph.node_labels().is_none());
    assert_eq!(graph.edge_labels().unwrap().iter().collect::<Vec<_>>(), ["b", "a", "b"]);
    assert_eq!(graph.attributes_of(1), [3.0, 4.0]);
    assert!(LabelledGraph::new(0, Vec::new())?.with_node_labels([""; 0])?.is_empty());
    Ok(())
}

#[test]
fn bad_graphs_are_refused_with_the_place() {
    let stray = LabelledGraph::new(2, vec![[0, 1], [2, 0]]);
    assert_eq!(stray, Err(Error::NoSuchNode { edge: 1, node: 2, len: 2 }));
    let pair = || LabelledGraph::new(2, vec![[0, 1]]).unwrap();
    let count = |what, expected, found| Err(Error::Count { what, expected, found });
    assert_eq!(pair().with_node_labels(["a"]), count("node labels", 2, 1));
    assert_eq!(pair().with_edge_labels(["a", "b"]), count("edge labels", 1, 2));
    assert_eq!(pair().with_positions(Vec::new()), count("positions", 2, 0));
    let nan = pair().with_attributes(vec![0.0, f32::NAN], 1);
    assert_eq!(nan, Err(Error::NotFinite { point: 1, field: "attribute" }));
}

#[test]
fn elements_parse_from_symbols_and_numbers() {
    for number in 0..=118 {
        let element = Element::from_number(number).unwrap();
        let symbol = element.symbol();
        for text in [symbol.to_uppercase(), symbol.to_lowercase(), number.to_string()] {
            assert_eq!(text.parse(), Ok(element));
        }
    }
    for (symbol, number) in [("Fe", 26), ("I", 53), ("Au", 79), ("U", 92), ("Og", 118)] {
        assert_eq!(symbol.parse().map(Element::number), Ok(number));
    }
    for text in ["", "119", "300", "-1", "C1"] {
        assert_eq!(text.parse::<Element>(), Err(Error::UnknownElement(text.into())));
    }
}

#[test]
fn bad_molecules_are_refused_with_the_place() {
    let far = vec![Point3::origin(), Point3::new(0.0, 0.0, f64::INFINITY)];
    let refused = Molecule::from_descriptors(far, Vec::new(), 0);
    assert_eq!(refused, Err(Error::NotFinite { point: 1, field: "z" }));
    assert!(Molecule::new(vec![Point3::origin()], Vec::new()).is_err());
    assert!(Molecule::from_descriptors(vec![Point3::origin()], vec![1.0], 2).is_err());
    assert!(Molecule::new(Vec::new(), Vec::new()).unwrap().select(&[0]).is_err());
}
