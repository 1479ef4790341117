//! Bad input, and the witness that its error carries.

use setkern_sparse::{AdjacencyStack, Block, Direction, Error, Plan, Sandwich};

fn empty(nodes: usize, cells: usize) -> AdjacencyStack {
    AdjacencyStack::from_edges(nodes, cells, []).unwrap()
}

fn mismatch<T>(what: &'static str, expected: usize, found: usize) -> Result<T, Error> {
    Err(Error::Mismatch { what, expected, found })
}

#[test]
fn misfits_are_errors() {
    assert_eq!(
        AdjacencyStack::from_edges(2, 1, [(0, 0, 2)]),
        Err(Error::EdgeOutOfRange { cell: 0, from: 0, to: 2 })
    );
    assert!(AdjacencyStack::from_weighted_edges(2, 1, [(0, 0, 1, f64::NAN)]).is_err());
    assert!(AdjacencyStack::from_csr(2, [(vec![0, 2, 2], vec![1, 0])]).is_err());
    assert!(AdjacencyStack::from_csr(2, [(vec![], vec![])]).is_err());
    let (one, two) = (
        AdjacencyStack::from_edges(2, 1, []).unwrap(),
        AdjacencyStack::from_edges(2, 2, []).unwrap(),
    );
    assert!(one.sandwich(&Block::<f32>::zeros(2, 2), &two).is_err());
    assert!(one.sandwich(&Block::<f32>::zeros(2, 3), &one).is_err());
    assert!(Plan::new(AdjacencyStack::from_edges(70_000, 1, []).unwrap()).is_err());
}

#[test]
fn operands_must_fit() {
    let stack = empty(2, 3);
    let operations = [
        AdjacencyStack::product,
        AdjacencyStack::entrywise_product,
        AdjacencyStack::masked,
        AdjacencyStack::without,
    ];
    for operation in operations {
        assert_eq!(operation(&stack, &empty(4, 3)), mismatch("nodes", 2, 4));
        assert_eq!(operation(&stack, &empty(2, 2)), mismatch("cells", 3, 2));
        assert_eq!(operation(&stack, &empty(2, 0)), mismatch("cells", 3, 0));
        assert_eq!(operation(&empty(2, 0), &empty(2, 1)), Ok(empty(2, 0)));
    }
    assert_eq!(stack.concatenated(&empty(4, 3)), mismatch("nodes", 2, 4));
    assert_eq!(stack.disjoint_union(&empty(2, 1)), mismatch("cells", 3, 1));
    let largest = empty(i32::MAX as usize, 0);
    assert!(matches!(largest.disjoint_union(&largest), Err(Error::TooLarge { .. })));
}

#[test]
fn lists_name_their_fault() {
    let stack = empty(2, 3);
    assert_eq!(stack.select_nodes(&[0, 2]), Err(Error::NoSuchNode { node: 2, nodes: 2 }));
    assert_eq!(stack.permuted(&[1, 1]), Err(Error::RepeatedNode { node: 1 }));
    assert_eq!(stack.permuted(&[1]), mismatch("nodes", 2, 1));
    assert_eq!(stack.select_cells(&[3]), Err(Error::NoSuchCell { cell: 3, cells: 3 }));
    assert_eq!(stack.join_cells(&[[0, 7]]), Err(Error::NoSuchCell { cell: 7, cells: 3 }));
    assert_eq!(stack.scale_cells(&[1.0]), mismatch("factors of cells", 3, 1));
    assert_eq!(stack.scale_nodes(&[1.0], &[1.0; 2]), mismatch("factors of rows", 2, 1));
    for bad in [f64::NAN, f64::INFINITY] {
        let factor = |what| Err(Error::Factor { what, index: 1 });
        assert_eq!(stack.scale_cells(&[1.0, bad, 1.0]), factor("factors of cells"));
        assert_eq!(stack.scale_nodes(&[1.0; 2], &[1.0, bad]), factor("factors of columns"));
    }
}

#[test]
fn overflow_names_its_edge() {
    let huge = AdjacencyStack::from_weighted_edges(2, 1, [(0, 1, 1, f64::MAX)]).unwrap();
    let results = [
        huge.sum(&huge),
        huge.product(&huge),
        huge.entrywise_product(&huge),
        huge.scale_cells(&[2.0]),
        huge.scale_nodes(&[1.0; 2], &[2.0; 2]),
        huge.join_cells(&[[0, 0]]),
    ];
    for result in results {
        assert_eq!(result, Err(Error::NotFinite { cell: 0, from: 1, to: 1 }));
    }
}

#[test]
fn an_operator_refuses_other_cells_and_shapes() {
    let [p, q, other] = [(2, 1), (3, 1), (3, 2)].map(|(n, c)| Plan::new(empty(n, c)).unwrap());
    assert_eq!(Sandwich::one_way(&p, &other, Direction::In).map(drop), mismatch("cells", 1, 2));
    let operator = Sandwich::new(&p, &q).unwrap();
    assert_eq!(operator.apply(&Block::<f32>::zeros(3, 3)), mismatch("rows", 2, 3));
    assert_eq!(operator.apply(&Block::<f32>::zeros(2, 2)), mismatch("columns", 3, 2));
}
