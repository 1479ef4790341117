//! What `auto` plans, and how its parts share the pictures.

use setkern_geometry::LabelledGraph;
use setkern_io::{Dataset, Items, Picture};
use setkern_pipeline::{Corpus, Fit, Options, Run, SvmLoss};

fn auto() -> Options {
    Options::default().with("auto", "true").unwrap()
}

fn texture(seed: usize) -> Picture {
    Picture::grey(48, 48, (0..2304).map(|p| (p * p * (seed + 3) % 251) as u8).collect()).unwrap()
}

#[test]
fn the_number_of_items_decides_the_approximation() {
    let plan = |count| {
        let corpus = Corpus::new(Items::from_pictures(vec![texture(0); count]));
        let resolved = corpus.resolve(&auto()).unwrap();
        assert_eq!(corpus.resolve(&resolved).unwrap(), resolved);
        (resolved.parts[0].rank, resolved.is_embedded(), resolved.loss)
    };
    assert_eq!(plan(40), (None, false, Some(SvmLoss::Squared)));
    assert_eq!(plan(41), (Some(128), false, Some(SvmLoss::Squared)));
    assert_eq!(plan(5001), (Some(128), true, None));

    let many = Corpus::new(Items::from_pictures(vec![texture(0); 5001]));
    let deeper = many.resolve(&auto().with("iterations", "2").unwrap()).unwrap();
    assert!(deeper.parts.iter().all(|part| part.landmarks.is_none()));
    assert_eq!(deeper.part_names(), ["cdk(sift)", "sum(dense-sift)", "nested(dense-sift)"]);
}

#[test]
fn graphs_get_their_own_kernels_and_given_vectors_half_of_the_weight() {
    let path = LabelledGraph::new(3, vec![[0, 1], [1, 2]]).unwrap();
    let corpus = || Corpus::new(Items::from_graphs(vec![path.clone(); 2]));
    let resolved =
        corpus().with_vectors(&[1.0, 0.0, 0.0, 1.0], 2).unwrap().resolve(&auto()).unwrap();
    let names = resolved.part_names();
    assert!(names[..3].iter().all(|name| name.starts_with("cdk(nodes, beta")), "{names:?}");
    assert_eq!(names[3..], ["wl-oa(nodes)", "sum(vectors)"]);
    assert_eq!(resolved.parts[4].weight, Some(4.0));

    assert!(corpus().with_vectors(&[1.0, 0.0, 0.0], 2).is_err());
    let refusal = corpus().with_vectors(&[1.0, f32::NAN], 1).unwrap_err();
    assert_eq!(refusal.to_string(), "item 1: its vector is not finite");
}

/// The files vanish after the check, so a second decoding would fail.
#[test]
fn remembered_pictures_are_decoded_once() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..4 {
        std::fs::write(folder.path().join(format!("{seed}.png")), texture(seed).to_png().unwrap())
            .unwrap();
    }
    let items = Dataset::open(folder.path(), &Default::default()).unwrap().items;
    let [roomy, cramped] =
        [4 * 2304, 4 * 2304 - 1].map(|bytes| Corpus::new(items.clone().remembering(bytes)));
    assert_eq!(roomy.digest().unwrap(), cramped.digest().unwrap());
    folder.close().unwrap();
    let gram = |corpus| Fit::new(&auto(), corpus, Run::default())?.gram(corpus, Run::default());
    assert_eq!(gram(&roomy).unwrap().rows(), 4);
    assert!(gram(&cramped).is_err());
}
