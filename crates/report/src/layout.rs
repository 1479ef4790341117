//! Places for the nodes of a graph that has none.
//!
//! Each connected part lowers its stress Σ (‖xᵢ − xⱼ‖ − dᵢⱼ)² / dᵢⱼ², with d the number of edges on
//! a shortest path, one pair at a time and in ever smaller steps. The pairs are the edges, and each
//! node with each of a few pivots that lie far apart; in a small part, every node is a pivot. The
//! parts are then set in rows.

use std::collections::VecDeque;

const PIVOTS: usize = 64;
/// A large part has only as many pivots as keep it to this many pairs, but at least 8.
const PAIRS: usize = 200_000;
const ROUNDS: i32 = 30;

type Place = [f64; 2];

pub(crate) fn lay_out(nodes: usize, edges: &[(usize, usize)]) -> Vec<Place> {
    let mut neighbours = vec![Vec::new(); nodes];
    for &(from, to) in edges.iter().filter(|(from, to)| from != to) {
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    let mut hops = vec![0; nodes];
    let mut places = vec![[0.0; 2]; nodes];
    let mut parts = Vec::new();
    for start in 0..nodes {
        if hops[start] == 0 {
            let part = search(&neighbours, start, &mut hops);
            settle(&part, &neighbours, &mut hops, &mut places);
            parts.push(part);
        }
    }
    set_in_rows(parts, &mut places);
    places
}

/// Breadth first from `start` over the nodes whose `hops` are 0. Each gets its distance plus 1.
fn search(neighbours: &[Vec<usize>], start: usize, hops: &mut [u32]) -> Vec<usize> {
    let mut reached = Vec::new();
    let mut queue = VecDeque::from([start]);
    hops[start] = 1;
    while let Some(node) = queue.pop_front() {
        reached.push(node);
        for &next in &neighbours[node] {
            if hops[next] == 0 {
                hops[next] = hops[node] + 1;
                queue.push_back(next);
            }
        }
    }
    reached
}

fn settle(part: &[usize], neighbours: &[Vec<usize>], hops: &mut [u32], places: &mut [Place]) {
    let mut state = 0u64;
    let mut random = move || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 32) as usize
    };
    let mut pairs = Vec::new();
    let mut nearest = vec![u32::MAX; part.len()];
    let mut pivot = part[part.len() - 1];
    for _ in 0..(PAIRS / part.len()).clamp(8, PIVOTS).min(part.len()) {
        part.iter().for_each(|&node| hops[node] = 0);
        search(neighbours, pivot, hops);
        pairs.extend(
            part.iter().filter(|&&node| hops[node] > 2).map(|&node| (node, pivot, hops[node] - 1)),
        );
        nearest.iter_mut().zip(part).for_each(|(least, &node)| *least = hops[node].min(*least));
        pivot = part
            .iter()
            .zip(&nearest)
            .max_by_key(|&(_, least)| least)
            .map_or(pivot, |(&node, _)| node);
    }
    pairs.extend(
        part.iter().flat_map(|&node| neighbours[node].iter().map(move |&next| (node, next, 1))),
    );
    for at in 1..pairs.len() {
        pairs.swap(at, random() % (at + 1));
    }
    part.iter().for_each(|&node| places[node] = [(); 2].map(|()| (random() % 1000) as f64 / 1e3));

    // The first step lets the longest pair move all the way, and the last an edge a tenth of it.
    let first = pairs.iter().map(|pair| f64::from(pair.2).powi(2)).fold(1.0, f64::max);
    let decay = (0.1 / first).powf(1.0 / f64::from(ROUNDS - 1));
    for round in 0..ROUNDS {
        let step = first * decay.powi(round);
        for &(node, other, distance) in &pairs {
            let wanted = f64::from(distance);
            let [dx, dy] = [0, 1].map(|axis| places[node][axis] - places[other][axis]);
            let length = (dx * dx + dy * dy).sqrt().max(1e-9);
            let share = (step / (wanted * wanted)).min(1.0) * (length - wanted) / (2.0 * length);
            places[node] = [places[node][0] - share * dx, places[node][1] - share * dy];
            places[other] = [places[other][0] + share * dx, places[other][1] + share * dy];
        }
    }
}

/// Fills a square with the parts, tallest first, an edge's length apart.
fn set_in_rows(parts: Vec<Vec<usize>>, places: &mut [Place]) {
    let measure = |part: Vec<usize>| {
        let along = |axis: usize| part.iter().map(|&node| places[node][axis]).collect::<Vec<_>>();
        let low = [0, 1].map(|axis| along(axis).into_iter().fold(f64::INFINITY, f64::min));
        let size =
            [0, 1].map(|axis| along(axis).into_iter().fold(low[axis], f64::max) - low[axis] + 1.0);
        (part, low, size)
    };
    let mut boxes: Vec<_> = parts.into_iter().map(measure).collect();
    boxes.sort_by(|a, b| b.2[1].total_cmp(&a.2[1]));
    let width = boxes.iter().map(|(_, _, size)| size[0] * size[1]).sum::<f64>().sqrt();
    let mut corner = [0.0; 2];
    let mut bottom = 0.0;
    for (part, low, size) in boxes {
        if corner[0] >= width {
            corner = [0.0, bottom];
        }
        for node in part {
            places[node] = [0, 1].map(|axis| places[node][axis] - low[axis] + corner[axis]);
        }
        corner[0] += size[0];
        bottom = f64::max(bottom, corner[1] + size[1]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_is_round_and_other_parts_keep_clear_of_it() {
        let mut edges: Vec<_> = (0..12).map(|node| (node, (node + 1) % 12)).collect();
        edges.extend([(12, 13), (13, 12), (14, 14)]);
        let places = lay_out(16, &edges);
        let apart =
            |a: usize, b: usize| (places[a][0] - places[b][0]).hypot(places[a][1] - places[b][1]);
        for node in 0..12 {
            assert!((0.9..1.4).contains(&apart(node, (node + 1) % 12)));
            assert!((4.0..5.0).contains(&apart(node, (node + 6) % 12)));
            assert!((12..16).all(|other| apart(node, other) > 0.99));
        }
        assert!((apart(12, 13) - 1.0).abs() < 1e-9);
    }
}
