use setkern_pipeline::{Error, Options, Spec, ValueKind};

pub fn options(text: &str) -> Options {
    let set = |options: Options, pair: &str| {
        let (name, value) = pair.split_once('=').unwrap();
        options.with(name, value).unwrap()
    };
    text.split_whitespace().fold(Options::default(), set)
}

fn choices(name: &str) -> &'static [&'static str] {
    match Spec::named(name).unwrap().kind {
        ValueKind::Choice(words) => words,
        _ => &[],
    }
}

#[test]
fn every_option_reads_back_what_was_set() {
    for spec in Options::SPECS {
        let values = match spec.kind {
            ValueKind::Real => &["0.25", "3"],
            ValueKind::Count => &["0", "3"],
            ValueKind::Flag => &["true", "false"],
            _ => choices(spec.name),
        };
        for &value in values {
            let set = options(&format!("{}={value}", spec.flag()));
            assert_eq!(set.entries(), [(spec.name.to_owned(), value.to_owned())]);
            assert_eq!(serde_json::from_value::<Options>(serde_json::json!(set)).unwrap(), set);
        }
    }
    let misspelt = Options::default().with("sectros", "4").unwrap_err().to_string();
    assert!(misspelt.contains("did you mean 'sectors'"), "{misspelt}");
}

/// Stored options must not depend on the defaults of the version that reads them.
#[test]
fn resolving_fills_in_all_that_the_kernel_reads() {
    let off_unless_given = [
        "auto",
        "network_digest",
        "loss",
        "tolerance",
        "radius_px",
        "neighbours",
        "codebook",
        "rank",
        "whiten",
        "landmarks",
        "repair",
        "combine",
        "weight",
    ];
    // Absent, so that earlier fits and checkpoints still match; and a partition, which graphs have only on request.
    let on_points = ["context_norm", "levels"];
    let on_graphs = ["sectors", "bands", "radius", "angles", "frame"];
    for resolved in every_default() {
        assert_eq!(resolved.resolved(true).unwrap(), resolved);
        let is_on_graphs = resolved.get("features").unwrap() == "nodes";
        let unset: &[_] = if is_on_graphs { &on_graphs } else { &on_points };
        for spec in Options::SPECS.iter().filter(|spec| !off_unless_given.contains(&spec.name)) {
            let is_due = resolved.reads(spec.name) && !unset.contains(&spec.name);
            assert_eq!(resolved.get(spec.name).is_some(), is_due, "{} of {resolved:?}", spec.name);
        }
    }
}

/// Each kernel on each kind of feature that it compares.
fn every_default() -> Vec<Options> {
    let pairs =
        choices("kernel").iter().flat_map(|k| choices("features").iter().map(move |f| (k, f)));
    let resolved = pairs.map(|(k, f)| options(&format!("kernel={k} features={f}")).resolved(true));
    let suits = |resolved: &Result<_, Error>| {
        !resolved.as_ref().is_err_and(|error| error.to_string().contains("does not compare"))
    };
    let all = Vec::from_iter(resolved.filter(suits).map(Result::unwrap));
    assert!(all.len() >= 38);
    all
}

#[test]
fn the_help_states_the_defaults() {
    for resolved in every_default() {
        for (name, value) in resolved.entries() {
            let spec = Spec::named(&name).unwrap();
            if spec.kind != ValueKind::Flag && name != "kernel" && name != "features" {
                let stated = spec.help.split_once("(default: ").unwrap().1;
                assert!(
                    stated.split([' ', ',', ')']).any(|word| word == value),
                    "{name} is {value} in {resolved:?}"
                );
            }
        }
    }
}

#[test]
fn parts_inherit_what_they_do_not_set() {
    let mut whole = options("beta=0.7 radius=1 cost=3");
    whole.parts = vec![options("kernel=sum"), options("beta=0.1 radius-px=20")];
    let resolved = whole.resolved(true).unwrap();
    assert_eq!(resolved.resolved(true).unwrap(), resolved);
    let [first, second] = &resolved.parts[..] else { panic!("{resolved:?}") };
    assert_eq!((first.beta, second.beta), (Some(0.7), Some(0.1)));
    assert_eq!((second.radius, second.radius_px), (None, Some(20.0)));
    assert_eq!((resolved.cost, first.cost), (Some(3.0), None));
}

#[test]
fn only_options_that_change_the_matrix_are_essential() {
    let essential = |text| options(text).resolved(true).unwrap().essential();
    assert_eq!(essential("kernel=sum alpha=9 cost=1 repair=clip"), essential("kernel=sum"));
    assert_ne!(essential("kernel=cdk alpha=9"), essential("kernel=cdk"));
}
