//! Names from users' files stay text in HTML, SVG and CSV.

use crate::samples::{QUICK, digit};
use crate::sandbox::{Sandbox, assert_mentions, table};

const CLASSES: [&str; 3] = ["<script>", "=1+1", "oak, \"red\""];
/// The same, as a spreadsheet reads their cells.
const CELLS: [&str; 3] = ["<script>", "'=1+1", "oak, \"red\""];

/// The last picture of each class belongs to the next, so that there are mistakes to show.
fn awkward() -> Sandbox {
    let sandbox = Sandbox::new();
    for (class, name) in CLASSES.iter().enumerate() {
        sandbox.put_class(&format!("data/{name}"), class, 0..5);
        let stray = digit((class + 1) % 3, 9).to_png().unwrap();
        sandbox.put(&format!("data/{name}/<img src=x>.png"), stray);
    }
    sandbox
}

#[test]
fn in_html_and_svg() {
    let sandbox = awkward();
    sandbox.ok(&format!("eval data {QUICK} --report '<script>.html'"));
    let item = "data/<script>/<img src=x>.png";
    sandbox.ok(&format!("extract data --draw points.svg --item '{}'", &item[5..]));
    sandbox.ok(&format!("match '{item}' '{item}' -o links.svg"));
    for name in ["<script>.html", "points.svg", "links.svg"] {
        let text = sandbox.text(name);
        assert!(!text.contains("<script") && !text.contains("<img src=x"), "{name}");
        assert_mentions(&text, &["&lt;img src=x"]);
    }
    assert_mentions(&sandbox.text("<script>.html"), &["&lt;script&gt;", "=1+1"]);
}

#[test]
fn in_csv_and_json() {
    let sandbox = awkward();
    let scores = sandbox.scores(&format!("data {QUICK}"));
    sandbox.ok(&format!("train data {QUICK} -o model"));
    let predicted = table(&sandbox.ok("predict model data").out);
    let top = table(&sandbox.ok("predict model data --top 1").out);
    assert_eq!(
        (&scores[0][2..], &predicted[0][2..]),
        (&CELLS.map(String::from)[..], &CELLS.map(String::from)[..])
    );
    for (class, cell) in CELLS.iter().enumerate() {
        let row = 1 + 6 * class;
        assert_eq!(scores[row][0], format!("{cell}/0.png"));
        assert_eq!([&predicted[row][1], &top[row][2]], [cell; 2]);
    }
    let classes = sandbox.results(&format!("data {QUICK}"))[0]["classes"].clone();
    assert_eq!([0, 1, 2].map(|class| &classes[class]["name"]), CLASSES);
}
