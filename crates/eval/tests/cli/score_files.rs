//! `eer` on the files of other programs.

use crate::sandbox::{Sandbox, assert_mentions, real};

/// One impostor is nearer than one genuine pair, and `label` is some program's decision.
const PAIRS: &str = "same,label,distance\n1,1,1\n1,1,2\n1,1,3\n1,0,6\n0,1,4\n0,0,7\n0,0,8\n0,0,9\n";

#[test]
fn doubts_about_columns_and_direction_name_their_flags() {
    let sandbox = Sandbox::new();
    sandbox.put("pairs.csv", PAIRS);
    let doubtful = sandbox.ok("eer pairs.csv").err;
    assert_mentions(&doubtful, &["from \"label\"", "--label-column", "add --lower-is-better"]);

    sandbox.put("eer.toml", "label-column = 'same'\nscore_column = 3\nlower-is-better = true\n");
    for flags in ["--label-column same --lower-is-better", "--config eer.toml"] {
        assert_eq!(sandbox.ok(&format!("eer pairs.csv {flags}")).err, "");
        let found = sandbox.json(&format!("eer pairs.csv {flags}"));
        assert_eq!([real(&found["eer"]), real(&found["auc"])], [0.25, 15.0 / 16.0]);
        assert!((4.0..=6.0).contains(&real(&found["threshold"])));
    }
    assert_eq!(sandbox.json("eer pairs.csv --label-column same --positive 0")["eer"], 0.25);
    sandbox.refuses(1, "eer pairs.csv --score-column l2", &["pairs.csv", "l2", "distance"]);
}
