//! Blocks as faer's and nalgebra's matrices. The padding is NaN, so a view that reads it fails.

use setkern_sparse::Block;

use crate::samples::{close, dense, wavy};

const SHAPES: [(usize, usize); 8] =
    [(0, 0), (0, 5), (5, 0), (1, 1), (3, 4), (7, 16), (40, 3), (9, 37)];

#[cfg(feature = "faer")]
#[test]
fn faer_reads_and_writes_a_block_in_place() {
    for (n, m) in SHAPES {
        let block = wavy::<f64>(n, m);
        let view = block.as_faer();
        assert_eq!(view.as_ptr(), block.padded().as_ptr());
        assert_eq!(Block::from_faer(view), block);
        assert_eq!(Block::from_faer(view.transpose()), block.transposed());
        let square = Block::from_faer((view * view.transpose()).as_ref());
        assert!(close(&dense(&square), &(dense(&block) * dense(&block).transpose()), 1e-13));

        let mut copy = Block::zeros(n, m);
        copy.as_faer_mut().copy_from(view);
        assert_eq!(copy, block);
        assert!((0..n).all(|i| copy.padded_row(i)[m..].iter().all(|&value| value == 0.0)));
    }
}

#[cfg(feature = "nalgebra")]
#[test]
fn nalgebra_reads_and_writes_a_block_in_place() {
    for (n, m) in SHAPES {
        let block = wavy::<f64>(n, m);
        let view = block.as_nalgebra_transposed();
        assert_eq!(view.as_ptr(), block.padded().as_ptr());
        assert_eq!(block.to_nalgebra(), dense(&block));
        assert_eq!(Block::from_nalgebra(&dense(&block)), block);
        assert_eq!(Block::from_nalgebra(&view), block.transposed());

        let mut square = Block::zeros(m, m);
        square.as_nalgebra_transposed_mut().gemm(1.0, &view, &dense(&block), 0.0);
        assert!(close(&dense(&square), &(dense(&block).transpose() * dense(&block)), 1e-13));
        assert!((0..m).all(|i| square.padded_row(i)[m..].iter().all(|&value| value == 0.0)));
    }
}
