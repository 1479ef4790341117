//! Label tables, and classes that cannot be learnt.

use crate::samples::QUICK;
use crate::sandbox::{Sandbox, assert_mentions, numbers, real, table};

/// A line for each picture of `data`, from its class and its name.
fn lines(line: impl Fn(usize, String) -> String) -> String {
    let of_class = |class| (0..6).map(move |index| (class, format!("{class}/{index}.png")));
    [0, 1, 7].into_iter().flat_map(of_class).map(|(class, name)| line(class, name) + "\n").collect()
}

#[test]
fn every_layout_and_dialect_gives_the_same_scores() {
    let sandbox = Sandbox::with_digits();
    let expected = sandbox.scores(&format!("data {QUICK}"));
    let plain = format!("file,label\n{}", lines(|class, name| format!("{name},{class}")));
    let flags = |class| [0, 1, 7].map(|column| u8::from(column == class).to_string()).join(",");
    let texts = [
        plain.clone(),
        plain.replace("label", "tags"),
        format!("file,0,1,7\n{}", lines(|class, name| format!("{name},{}", flags(class)))),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        plain.replace(',', ";"),
        plain.replace(',', "\t"),
        plain.replace('\n', "\n\n"),
        format!("Digits, sorted\n{plain}"),
        plain.replace('/', "\\"),
    ];
    let wide = "\u{feff}".encode_utf16().chain(plain.encode_utf16()).flat_map(u16::to_le_bytes);
    for bytes in texts.map(String::into_bytes).into_iter().chain([wide.collect()]) {
        sandbox.put("y.csv", &bytes);
        let found = sandbox.scores(&format!("data {QUICK} --labels y.csv"));
        assert_eq!(found, expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_label_without_a_picture_and_the_reverse_are_named() {
    let sandbox = Sandbox::with_digits();
    let rows = lines(|class, name| format!("{name},{class}")).replace("1/3.png", "1/gone.png");
    sandbox.put("data/labels.csv", format!("file,label\n{rows}"));
    sandbox.refuses(1, "eval data", &["1/gone.png", "1/3.png", "--skip-bad"]);
    let printed = sandbox.ok(&format!("eval data {QUICK} --skip-bad"));
    assert_mentions(&printed.err, &["1/gone.png", "1/3.png"]);
    assert_mentions(&printed.out, &["17 items"]);
}

#[test]
fn any_labels_work_and_keep_their_order() {
    let sandbox = Sandbox::with_digits();
    sandbox.put("y.csv", lines(|class, name| format!("{name},{}", [42, 7, 1][class.min(2)])));
    assert_eq!(sandbox.scores(&format!("data {QUICK} --labels y.csv"))[0][2..], ["1", "7", "42"]);
}

#[test]
fn a_small_class_a_lone_class_and_no_labels_are_named() {
    let sandbox = Sandbox::with_digits();
    sandbox.put_class("data/rare", 4, 0..2);
    sandbox.refuses(1, "eval data", &["\"rare\"", "2", "5 folds"]);
    sandbox.put_class("lone/only", 4, 0..6);
    for command in ["eval", "train -o model"] {
        sandbox.refuses(1, &format!("{command} lone"), &["\"only\"", "two classes"]);
        sandbox.refuses(1, &format!("{command} lone/only"), &["no labels"]);
    }
}

#[test]
fn overlapping_labels_are_evaluated_trained_and_predicted() {
    let sandbox = Sandbox::with_digits();
    let tags = |class: usize| ["round", "straight", "bar;straight"][class.min(2)];
    let rows = lines(|class, name| format!("{name},{}", tags(class).replace(';', " ")));
    sandbox.put("data/labels.csv", format!("file,tags\n{rows}"));
    let row = &sandbox.results(&format!("data {QUICK} --folds 3 --report r.html"))[0];
    assert!(row["classes"].as_array().unwrap().len() == 3 && real(&row["eer"]) < 0.1);

    sandbox.put_digits("new", 6..7);
    sandbox.ok(&format!("train data {QUICK} -o model"));
    let predicted = table(&sandbox.ok("predict model new --probabilities").out);
    assert_eq!(predicted[0], ["name", "label", "bar", "round", "straight"]);
    assert_eq!(Vec::from_iter(predicted[1..].iter().map(|row| &row[1])), [0, 1, 7].map(tags));
    let seven = numbers(&predicted[3..]);
    assert!(seven[0] > 0.5 && seven[1] < 0.5 && seven[2] > 0.5, "{seven:?}");
}
