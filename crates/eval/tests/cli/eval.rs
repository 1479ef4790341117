//! The protocols and outputs of `eval`, and `eer`.

use serde_json::json;

use crate::samples::{DIGITS, QUICK};
use crate::sandbox::{Sandbox, assert_close, assert_mentions, numbers, real, table};

#[test]
fn json_has_the_documented_keys() {
    let rows = Sandbox::with_digits().results(&format!("data {QUICK} --max-points 16"));
    let [row] = &rows[..] else { panic!("{} rows", rows.len()) };
    for rate in ["eer", "eer_sd", "accuracy", "accuracy_sd", "auc", "average_precision"] {
        assert!((0.0..=1.0).contains(&real(&row[rate])), "{rate}");
    }
    for (name, value) in
        [("features", json!("dense-sift")), ("max_points", json!(16)), ("beta", json!(0.3))]
    {
        assert_eq!(row["options"][name], value);
    }
    let classes = row["classes"].as_array().unwrap();
    assert_eq!(Vec::from_iter(classes.iter().map(|class| &class["name"])), ["0", "1", "7"]);
    let mean = classes.iter().map(|class| real(&class["eer"])).sum::<f64>() / 3.0;
    assert_close(&[real(&row["eer"])], &[mean], 1e-12);
    let stages = ["features", "fit", "gram", "svm"].map(|stage| real(&row["seconds"][stage]));
    assert_close(&[real(&row["seconds"]["total"])], &[stages.iter().sum()], 1e-9);
    assert_eq!((&row["svm"]["status"], &row["svm"]["solvers"]), (&json!("converged"), &json!(15)));
}

#[test]
fn the_table_states_the_protocol_and_the_papers_conditions() {
    let out =
        Sandbox::with_digits().ok("eval data --features dense-sift --kernel sum,cdk-paper,cdk").out;
    assert_mentions(&out, &["18 items", "5-fold", "transductive", "EER %", "ζ", "condition 4"]);
    let rows = out.lines().filter(|line| line.starts_with("dense-sift"));
    let kernels: Vec<_> = rows.map(|row| row.split_whitespace().nth(1).unwrap()).collect();
    assert_eq!(kernels, ["sum", "cdk-paper", "cdk"]);
}

#[test]
fn lists_give_a_row_for_each_combination_in_order_on_the_same_folds() {
    let sandbox = Sandbox::new();
    let data = format!("{DIGITS} --limit 60 --folds 3 --features dense-sift --max-points 9");
    let rows = sandbox.results(&format!("{data} --beta 0.5,0.2 --kernel sum,cdk --cost 1,10"));
    let mut rows = rows.iter();
    for beta in [0.5, 0.2] {
        for (kernel, cost) in [("sum", 1), ("sum", 10), ("cdk", 1), ("cdk", 10)] {
            let alone = &sandbox
                .results(&format!("{data} --beta {beta} --kernel {kernel} --cost {cost}"))[0];
            let row = rows.next().unwrap();
            assert_eq!(row["options"], alone["options"]);
            let ratio = real(&row["svm"]["objective"]) / real(&alone["svm"]["objective"]);
            assert_close(&[ratio, real(&row["auc"])], &[1.0, real(&alone["auc"])], 2e-3);
        }
    }
    assert!(rows.next().is_none());
}

#[test]
fn scores_have_a_row_for_each_item_in_input_order() {
    let sandbox = Sandbox::with_digits();
    let rows = sandbox.scores(&format!("data {QUICK} --folds 3"));
    assert_eq!(rows[0], ["name", "fold", "0", "1", "7"]);
    let mut right = 0.0;
    for (class, (rows, name)) in rows[1..].chunks(6).zip([0, 1, 7]).enumerate() {
        let mut folds = Vec::from_iter(rows.iter().map(|row| row[1].as_str()));
        folds.sort_unstable();
        assert_eq!(folds, ["0", "0", "1", "1", "2", "2"]);
        for (index, (row, scores)) in rows.iter().zip(numbers(rows).chunks(3)).enumerate() {
            assert_eq!(row[0], format!("{name}/{index}.png"));
            right += f64::from(u8::from(setkern_eval::best_class(scores) == Some(class)));
        }
    }
    assert!(rows.len() == 19 && right >= 16.0, "{right}");
    let accuracy = real(&sandbox.results(&format!("data {QUICK} --folds 3"))[0]["accuracy"]);
    assert_close(&[right / 18.0], &[accuracy], 1e-12);
    assert_eq!(sandbox.scores(&format!("data {QUICK} --folds 3")), rows);
    assert_ne!(sandbox.scores(&format!("data {QUICK} --folds 3 --seed 1")), rows);
}

#[test]
fn a_limit_takes_a_stratified_sample() {
    let rows = Sandbox::with_digits().scores(&format!("data {QUICK} --limit 9 --folds 3"));
    assert_eq!(String::from_iter(rows[1..].iter().map(|row| &row[0][..1])), "000111777");
}

#[test]
fn a_test_set_gets_the_scores_of_train_and_predict() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_digits("new", 6..9);
    for kernel in ["--kernel cdk-paper", "--kernel match --repair clip", "--landmarks 32"] {
        let options = format!("--features dense-sift --max-points 9 {kernel}");
        let held_out = sandbox.scores(&format!("data --test new {options}"));
        sandbox.ok(&format!("train data -o model {options}"));
        let predicted = table(&sandbox.ok("predict model new").out);
        assert_close(&numbers(&held_out[1..]), &numbers(&predicted[1..]), 1e-9);
    }
    sandbox.put_class("new/9", 9, 0..1);
    sandbox.refuses(1, "eval data --test new", &["\"9\"", "no training items"]);
}

#[test]
fn a_hold_out_is_repeated_on_other_draws() {
    let sandbox = Sandbox::with_digits();
    for kernel in ["sum", "pyramid"] {
        let rows = sandbox.scores(&format!(
            "data --features dense-sift --kernel {kernel} --train-per-class 2 --repeats 3"
        ));
        let tested =
            |repeat| Vec::from_iter(rows.iter().filter(|row| row[1] == repeat).map(|row| &row[0]));
        assert_eq!(["0", "1", "2"].map(|repeat| tested(repeat).len()), [12; 3]);
        assert_ne!(tested("0"), tested("1"));
    }
    sandbox.refuses(1, "eval data --train-per-class 6", &["class \"0\"", "6"]);
}

#[test]
fn duplicates_get_a_warning_unless_groups_keep_them_together() {
    let sandbox = Sandbox::with_digits();
    let mut groups = "file,group\n".to_owned();
    for class in [0, 1, 7] {
        for index in 0..6 {
            let name = format!("{class}/{index}");
            sandbox
                .put(&format!("data/{name}-copy.png"), sandbox.bytes(&format!("data/{name}.png")));
            groups += &format!("{name}.png,{name}\n{name}-copy.png,{name}\n");
        }
    }
    let warned = sandbox.ok(&format!("eval data {QUICK}")).err;
    assert_mentions(&warned, &["identical", "--groups", "-copy.png"]);
    assert_mentions(&sandbox.ok(&format!("eval data --test data {QUICK}")).err, &["identical"]);

    sandbox.put("groups.csv", groups);
    let printed = sandbox.ok(&format!("eval data {QUICK} --groups groups.csv --scores s.csv"));
    assert_eq!(printed.err, "");
    let rows = table(&sandbox.text("s.csv"));
    for pair in rows[1..].chunks(2) {
        assert_eq!((&pair[0][0][..3], &pair[0][1]), (&pair[1][0][..3], &pair[1][1]));
    }
}

#[test]
fn eer_reads_a_score_file() {
    let sandbox = Sandbox::new();
    sandbox.put("s.csv", "label,score\n1,2\n1,2\n1,3\n0,1\n0,2\n");
    let found = sandbox.json("eer s.csv");
    assert_close(&[real(&found["eer"]), real(&found["auc"])], &[2.0 / 7.0, 5.0 / 6.0], 1e-12);
    assert!((2.0..=3.0).contains(&real(&found["threshold"])));
    assert_mentions(&sandbox.ok("eer s.csv").out, &["28.57", "3 positive, 2 negative"]);

    sandbox.put("s.csv", "label,score\n1,2\n1,3\n");
    sandbox.refuses(1, "eer s.csv", &["s.csv", "negative"]);
    sandbox.put("s.csv", "label,score\n1,2\n0,high\n");
    sandbox.refuses(1, "eer s.csv", &["line 3", "high"]);
}

#[test]
fn later_rows_differ_from_the_first_by_a_paired_interval() {
    let data = format!("{DIGITS} --limit 100 --features dense-sift --max-points 9 --kernel sum");
    let sandbox = Sandbox::new();
    let rows = sandbox.results(&format!("{data} --beta 0.3,1000"));
    assert!(rows[0].get("difference").is_none());
    for figure in ["eer", "accuracy"] {
        let [low, estimate, high] =
            ["low", "estimate", "high"].map(|key| real(&rows[1]["difference"][figure][key]));
        assert_close(&[estimate], &[real(&rows[1][figure]) - real(&rows[0][figure])], 1e-12);
        assert!(low < estimate && estimate < high, "{figure}");
    }
    let shown = format!("{:+.2} [", 100.0 * real(&rows[1]["difference"]["eer"]["estimate"]));
    let printed = sandbox.ok(&format!("eval {data} --beta 0.3,1000 --report r.html")).out;
    assert_mentions(&printed, &["Δ EER", &shown]);
    assert_mentions(&sandbox.text("r.html"), &["EER less the first row"]);
}

#[test]
fn scores_on_standard_output_stand_alone() {
    let sandbox = Sandbox::with_digits();
    let printed = sandbox.ok(&format!("eval data {QUICK} --scores -")).out;
    assert_eq!(table(&printed), sandbox.scores(&format!("data {QUICK}")));
    sandbox.refuses(2, &format!("eval data {QUICK} --scores - --json"), &["standard output"]);
}
