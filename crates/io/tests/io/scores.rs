use setkern_io::{Error, Scores, read_scores};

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
    ];
    for text in texts {
        let trials = read(text).unwrap_or_else(|error| panic!("{text}: {error}"));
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
        ("label,score\n", ["scores.csv", "no rows"]),
    ];
    for (text, phrases) in cases {
        assert_refused(read(text), &phrases);
    }
}
