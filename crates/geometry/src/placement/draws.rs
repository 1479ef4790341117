//! Seeded draws of a few distinct indices, the same on every platform.

/// The generator SplitMix64. It is written out because `.ci/packages` leaves this crate no room for
/// another dependency.
pub(super) struct Draws {
    state: u64,
}

impl Draws {
    pub(super) fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    fn word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let word = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    }

    /// `count` distinct indices below `len`, by Floyd's algorithm. `count` must not exceed `len`.
    pub(super) fn distinct(&mut self, len: usize, count: usize) -> Vec<usize> {
        let mut chosen = Vec::with_capacity(count);
        for last in len - count..len {
            let index = (self.word() % (last as u64 + 1)) as usize;
            chosen.push(if chosen.contains(&index) { last } else { index });
        }
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_that_of_splitmix64() {
        let mut draws = Draws::new(0);
        let expected = [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f];
        assert_eq!([(); 3].map(|()| draws.word()), expected);
    }

    #[test]
    fn every_pair_is_about_equally_likely() {
        let mut draws = Draws::new(1);
        let mut counts = [[0; 5]; 5];
        for _ in 0..10_000 {
            let pair = draws.distinct(5, 2);
            counts[pair[0].max(pair[1])][pair[0].min(pair[1])] += 1;
        }
        for (high, row) in counts.iter().enumerate() {
            assert_eq!(row[high], 0);
            assert!(row[..high].iter().all(|count| (880..1120).contains(count)), "{counts:?}");
        }
    }
}
