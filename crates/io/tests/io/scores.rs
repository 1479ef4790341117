use setkern_io::{Error, ScoreOptions, Scores, read_scores, read_scores_with};

use crate::samples::{Folder, assert_refused};

fn read(text: &str) -> Result<Scores, Error> {
    read_scores(Folder::new().put("scores.csv", text))
}

#[test]
fn all_usual_forms_agree() {
    let texts = [
        "label,score\n1,0.5\n0,-2\n",
        "1,0.5\n0,-2",
        "+1,5e-1\n-1,−2",
        "\u{feff}Run,3\r\n\r\nLabel;Score\r\nTRUE;0,5\r\nFALSE;-2\r\n",
        "1;0,5\n0;-2,0\n",
        "yes,\"0,5\"\nno,-2\n",
        "name,score,y_true\na,0.5,genuine\nb,-2,impostor",
        "target,llr\ntarget,0.5\nnon-target,-2",
        "# label score\n1.000e+00 5.000e-01\n0.000e+00 -2.000e+00",
        "1\t0.5\nlabel\tscore\n0\t-2",
        "0.5 target\n-2 nontarget",
        "label,predicted,score\n1,0,0.5\n0,1,-2",
        "0.5,1\n-2,0",
        "#,label,score\n7,1,0.5\n8,0,-2",
        "id,label,score\n#7,1,0.5\n#8,0,-2",
        "% label score\n 1.0e+00 5.0e-01\n 0.0e+00 -2.0e+00",
        "\"label\" \"score\"\n\"1\" 1 0.5\n\"2\" 0 -2",
        "spk1 utt1 0.5 target\nspk1 utt2 -2 nontarget",
        "1 a.wav b.wav 0.5\n0 a.wav c.wav -2",
        "y_true,label,score\n1,0,0.5\n0,1,-2",
        "label,actual,prediction,probability\n0,1,0,0.5\n1,0,1,-2",
        ",label,decision,similarity\n0,1,0,0.5\n1,0,1,-2",
    ];
    for text in texts {
        let trials = read(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert!(trials.warnings.is_empty(), "{text}: {:?}", trials.warnings);
        assert_eq!(
            (trials.positive, trials.scores),
            (vec![true, false], vec![0.5, -2.0]),
            "{text}"
        );
    }
}

#[test]
fn doubtful_values_are_named_with_their_line() {
    let cases = [
        ("label,score\n1,0.5\n2,0.1", ["line 3", "\"2\""]),
        ("cat,0.5\ndog,0.1", ["line 1", "\"cat\""]),
        ("1,0.5\n0,0.1\n\n-1,0.2", ["line 4", "line 2"]),
        ("1,NaN\n0,0.1", ["line 1", "NaN"]),
        ("true,n/a\nfalse,0.1", ["line 1", "n/a"]),
        ("#N/A,0.3\n0,0.1", ["line 1", "#N/A"]),
        ("label,score\n1,\n0,0.1", ["line 2", "missing"]),
        ("label,score\n1,0,5\n0,0,1", ["line 2", "3 cells"]),
        ("1;1,234\n0;17", ["\"1,234\"", "thousands"]),
        ("1;0,5\n0;1.234", ["\"0,5\"", "\"1.234\""]),
        ("11 12 0.5 target\n11 13 0.1 nontarget", ["column 2, column 3", "--score-column"]),
        ("label,score\n", ["scores.csv", "no rows"]),
    ];
    for (text, phrases) in cases {
        assert_refused(read(text), &phrases);
    }
}

#[test]
fn columns_that_the_headings_do_not_settle_are_named() {
    let cases = [
        ("label,target,score\n1,0,0.5\n0,1,-2", "\"label\" and the scores from \"score\""),
        ("label,prob,llr\n1,0.5,3\n0,-2,4", "\"label\" and the scores from \"prob\""),
        ("label,ref,score\n1,0,0.5\n0,1,-2", "\"label\" and the scores from \"score\""),
        ("y_true,y_pred,p1\n1,1,0.5\n0,1,-2", "\"y_true\" and the scores from \"p1\""),
        ("id,label,score\na,1,0.5\n#b,1,9\nc,0,-2", "start with #, as on line 3"),
        ("pred,score\n1,0.5\n0,-2", "\"pred\" and the scores from \"score\""),
        ("Wert;Klasse\n0,5;1\n-2;0", "\"Klasse\" and the scores from \"Wert\""),
    ];
    for (text, phrase) in cases {
        let trials = read(text).unwrap();
        assert_eq!((trials.positive, trials.scores), (vec![true, false], vec![0.5, -2.0]));
        assert!(trials.warnings[0].contains(phrase), "{:?}", trials.warnings);
    }
}

#[test]
fn options_settle_what_the_file_does_not() {
    let folder = Folder::new();
    let path = folder.put("s.csv", "label,kind,score,L2 norm\n0,Cat,1,0.5\n1,dog,2,4\n1,emu,3,5\n");
    let cats = ScoreOptions::default().with_positive("cat").with_lower_is_better(true);
    for [label, score] in [["kind", "l2_norm"], ["2", "4"]] {
        let options = cats.clone().with_label_column(label).with_score_column(score);
        let trials = read_scores_with(&path, &options).unwrap();
        assert_eq!(trials.positive, [true, false, false]);
        assert_eq!((trials.scores, trials.warnings), (vec![-0.5, -4.0, -5.0], vec![]));
    }
    let refusals = [
        (cats.clone().with_score_column("l1"), "no column \"l1\"; it has \"label\", \"kind\""),
        (cats.clone().with_label_column("5"), "no column \"5\""),
        (cats.clone().with_label_column("3").with_score_column("score"), "both"),
        (cats.with_label_column("label"), "no row has the label \"cat\""),
    ];
    for (options, phrase) in refusals {
        assert_refused(read_scores_with(&path, &options), &[phrase]);
    }
}

#[test]
fn thousands_separators_are_read_where_they_cannot_be_decimal_marks() {
    for [large, small] in [
        ["1,234.5", "-0.25"],
        ["1.234,5", "-0,25"],
        ["1 234,5", "-0,25"],
        ["1'234.5", "-0.25"],
        ["１２３４．５", "－０．２５"],
    ] {
        let trials = read(&format!("label\tscore\n1\t{large}\n0\t{small}")).unwrap();
        assert_eq!(trials.scores, [1234.5, -0.25], "{large}");
    }
    assert_eq!(read("1;1,234,567\n0;1").unwrap().scores, [1_234_567.0, 1.0]);
    assert_refused(read("1;1.234,5\n0;2.500"), &["\"2.500\""]);
    assert_refused(read("1;1,234.5\n0;2,500"), &["\"2,500\""]);
    assert_refused(read("1;12,34.5\n0;2"), &["not a plain number"]);
}
