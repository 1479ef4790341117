//! Aligns "Sir" with "Hi Sir". A letter's context is the letter before it and the one after.
//!
//! `cargo run --release -p setkern --example align_strings`

use std::error::Error;

use setkern::prelude::*;

/// A path with a one-hot descriptor for each letter. Its one cell points to the next letter; the
/// kernel also follows every edge backward, which gives the previous one.
fn string(text: &str) -> Result<Graph, Box<dyn Error>> {
    let next = AdjacencyStack::from_edges(text.len(), 1, (1..text.len()).map(|i| (0, i - 1, i)))?;
    let letters = text.bytes().flat_map(|letter| (0..128).map(move |k| f32::from(k == letter)));
    Ok(Graph::new(next, letters.collect(), 128)?)
}

fn print(title: &str, rows: &str, columns: &str, block: &Block<f64>) {
    println!("{title}\n {}", columns.chars().map(|c| format!("{c:>7}")).collect::<String>());
    for (i, letter) in rows.chars().enumerate() {
        println!("{letter}{}", block.row(i).iter().map(|v| format!("{v:7.3}")).collect::<String>());
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (short, long) = ("Sir", "Hi Sir");
    let sets = [string(short)?, string(long)?];
    let plain = Sum::default().fit(&sets)?.block::<f64>(&sets[0], &sets[1])?;
    let contextual = Cdk::default().fit(&sets)?.block::<f64>(&sets[0], &sets[1])?;
    print("without context", short, long, &plain);
    print("\nwith context", short, long, &contextual);

    let (right, wrong) = ((1, 4), (1, 1));
    let margin = contextual[right] / contextual[wrong];
    println!("\nThe \"i\" of \"Sir\" beats the \"i\" of \"Hi\" by a factor of {margin:.1}.");
    assert_eq!(plain[right], plain[wrong]);
    assert!(margin > 10.0);
    let links = Assignment::Best.correspondences(&contextual)?;
    assert!(links.iter().map(|link| link.to).eq([3, 4, 5]));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
