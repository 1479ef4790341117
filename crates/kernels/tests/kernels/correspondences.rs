//! Links between the points of two sets.

use setkern_kernels::{Assignment, Block, Error};

fn links(assignment: Assignment, block: &Block<f64>) -> Vec<(usize, usize, f64)> {
    let found = assignment.correspondences(block).unwrap();
    found.iter().map(|link| (link.from, link.to, link.value)).collect()
}

#[test]
fn best_matches_may_collide_and_an_assignment_may_not() {
    let wide = Block::from_fn(2, 3, |i, j| [[9.0, 8.0, 0.0], [7.0, 1.0, 2.0]][i][j]);
    assert_eq!(links(Assignment::Best, &wide), [(0, 0, 9.0), (1, 0, 7.0)]);
    assert_eq!(links(Assignment::OneToOne, &wide), [(0, 1, 8.0), (1, 0, 7.0)]);
    let tall = Block::from_fn(3, 2, |i, j| [[0.0, 2.0], [1.0, 8.0], [7.0, 9.0]][i][j]);
    assert_eq!(links(Assignment::OneToOne, &tall), [(1, 1, 8.0), (2, 0, 7.0)]);
}

#[test]
fn an_empty_block_has_no_links_and_nan_is_refused() {
    for assignment in [Assignment::Best, Assignment::OneToOne] {
        for (rows, columns) in [(0, 0), (0, 3), (3, 0)] {
            assert_eq!(links(assignment, &Block::zeros(rows, columns)), []);
        }
        let block = Block::from_fn(2, 2, |i, j| if i > j { f32::NAN } else { 1.0 });
        let refused = assignment.correspondences(&block);
        assert!(matches!(refused, Err(Error::NotFinite { row: 1, column: 0, .. })));
    }
}
