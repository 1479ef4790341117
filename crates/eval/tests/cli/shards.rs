//! `gram --shard` and `merge`.

use crate::samples::QUICK;
use crate::sandbox::Sandbox;

#[test]
fn merged_shards_are_the_whole_matrix_bit_for_bit() {
    let parts = "[[parts]]\nkernel = 'sum'\n[[parts]]\nkernel = 'pyramid'\nweight = 0.5";
    for (options, name) in [
        ("data --kernel cdk", "k.npy"),
        ("data --kernel cdk-paper", "k.libsvm"),
        ("data --landmarks 16", "k.csv"),
        ("data --rank 16", "k.npy"),
        ("new --against data --kernel sum --rank 8 --whiten", "k.npy"),
        ("data --kernel cdk-paper --whiten", "k.npy"),
        ("data --config parts.toml", "k.npy"),
        ("new --against data --kernel cdk-paper", "k.libsvm"),
        // More shards than rows.
        ("new/0 --against data --config parts.toml", "k.npy"),
        ("new/0", "k.npy"),
    ] {
        let sandbox = Sandbox::with_digits();
        sandbox.put_digits("new", 6..8);
        sandbox.put("parts.toml", parts);
        let gram = format!("gram {options} --features dense-sift --max-points 9");
        sandbox.ok(&format!("{gram} -o whole-{name}"));
        for shard in 1..=3 {
            sandbox.ok(&format!("{gram} --shard {shard}/3 -o {shard}.shard --threads {shard}"));
        }
        sandbox.ok(&format!("merge 3.shard 1.shard 2.shard -o {name}"));
        assert!(sandbox.bytes(name) == sandbox.bytes(&format!("whole-{name}")), "{options}");
    }
}

#[test]
fn missing_repeated_and_mismatched_shards_are_named() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("other", 1..7);
    for (name, options) in [
        ("one", "data --shard 1/4"),
        ("two", "data --shard 2/4"),
        ("again", "data --shard 2/4"),
        ("wider", "data --shard 3/4 --beta 0.9"),
        ("foreign", "other --shard 3/4"),
        ("fifth", "data --shard 3/5"),
    ] {
        sandbox.ok(&format!("gram {QUICK} {options} -o {name}"));
    }
    sandbox.refuses(1, "merge one two -o k.npy", &["missing", "3/4, 4/4"]);
    let faults = [
        "two and again are both shard 2/4",
        "wider does not match one: it was made with other options (beta is 0.9 there and 0.3 here)",
        "foreign does not match one: it was made from other data",
        "fifth does not match one: it is one of 5 shards",
    ];
    sandbox.refuses(1, "merge one two again wider foreign fifth -o k.npy", &faults);
    sandbox.put("two", &sandbox.bytes("two")[..200]);
    sandbox.refuses(1, "merge one two -o k.npy", &["two: ", "damaged"]);
    assert!(!sandbox.path("k.npy").exists());
}

#[test]
fn shards_share_one_saved_fit() {
    let sandbox = Sandbox::with_digits();
    let gram = "gram --features dense-sift --kernel pyramid";
    for shard in 1..=2 {
        sandbox.ok(&format!("{gram} data --shard {shard}/2 -o {shard}.shard"));
    }
    let fits = Vec::from_iter(sandbox.listing().into_iter().filter(|name| name.ends_with(".fit")));
    let [fit] = &fits[..] else { panic!("{fits:?}") };
    let gram = format!("{gram} --fit {fit} -o k.npy");
    sandbox.refuses(1, &format!("{gram} data --depth 2"), &[fit, "other options", "depth"]);
    sandbox.refuses(1, &format!("{gram} data/0"), &[fit, "other data"]);
    sandbox.ok(&format!("{gram} data/0 --against data"));
}
