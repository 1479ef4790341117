use std::path::Path;

use setkern_io::{Dataset, Error, Labels, OpenOptions, read_targets};
use zip::CompressionMethod::Stored;

use crate::samples::{Folder, SALT, WATER, assert_refused, floats, idx, npz, open, tu_dataset};

fn regress(target: Option<&str>) -> OpenOptions {
    let mut options = OpenOptions::default().with_regress(true);
    options.target = target.map(String::from);
    options
}

fn targets(path: impl AsRef<Path>, target: Option<&str>) -> Result<Vec<f64>, Error> {
    Dataset::open(path, &regress(target)).map(|data| data.targets.unwrap())
}

fn atoms(folder: &Folder, comments: [&str; 2]) -> std::path::PathBuf {
    folder.put("m.xyz", comments.map(|comment| format!("1\n{comment}\nH 0 0 0\n")).concat())
}

#[test]
fn xyz_comments_hold_targets() {
    let cases = [
        (["-1.5", " 2e0 "], None),
        (["name=1 energy=-1.5", "name=2 energy=2"], None),
        (["note=\"a=1 \\\" b\" E = -0.15D1, i=4", "i= e=\"2\""], Some("E")),
        (["energy: -1.5 gnorm: 0.1", "energy: 2 gnorm: 0.2"], Some("Energy")),
    ];
    for (comments, target) in cases {
        assert_eq!(
            targets(atoms(&Folder::new(), comments), target).unwrap(),
            [-1.5, 2.0],
            "{comments:?}"
        );
    }
}

#[test]
fn an_unclear_name_lists_the_candidates() {
    let folder = Folder::new();
    let path = atoms(&folder, ["gap=1.5 energy=3 phase=gas", "gap=2.5 energy=inf phase=ice"]);
    assert_refused(targets(&path, None), &["gap, energy could", "--target"]);
    assert_refused(
        targets(&path, Some("mass")),
        &["\"mass\"", "--target can name gap, energy, phase"],
    );
    assert_refused(targets(&path, Some("energy")), &["m.xyz, line 5", "infinite"]);
    assert_refused(targets(&path, Some("phase")), &["line 2", "\"gas\" is not a plain number"]);
    assert_refused(open(&path).unwrap().classes(), &["--target: gap, energy, phase", "--regress"]);

    let by = |key| Dataset::open(&path, &OpenOptions::default().with_target(key)).unwrap();
    assert_eq!(by("phase").classes().unwrap().classes(), ["gas", "ice"]);
    assert_refused(by("gap").classes(), &["m.xyz", "--regress"]);
}

#[test]
fn a_missing_target_is_an_error_unless_it_may_be_skipped_or_is_not_needed() {
    let folder = Folder::new();
    let path = atoms(&folder, ["energy=nan", "energy=2"]);
    let energy = regress(Some("energy"));
    assert_refused(Dataset::open(&path, &energy), &["without a target: 0", "--skip-bad"]);
    let kept = Dataset::open(&path, &energy.clone().with_skip_bad(true)).unwrap();
    assert_eq!(kept.items.names(), ["1"]);
    assert_eq!(kept.targets.unwrap(), [2.0]);

    let optional = energy.with_labels_optional(true);
    let data = Dataset::open(&path, &optional).unwrap();
    assert!(data.items.len() == 2 && data.targets.is_none() && data.warnings.len() == 1);
    let unknown = Dataset::open(atoms(&folder, ["", ""]), &optional).unwrap();
    assert!(unknown.targets.is_none() && unknown.warnings.is_empty());
    assert_refused(targets(&path, None), &["no numeric targets"]);
}

#[test]
fn pictures_take_targets_from_a_table_or_from_their_folders() {
    let folder = Folder::with_pictures(&["7/a.png", "30.5/b.png"]);
    assert_eq!(targets(folder.path(), None).unwrap(), [7.0, 30.5]);
    let tables = [
        ("b.png,-2\na.png,1.25\n", None),
        ("Ages\nfile;site;age\na.png;x;1,25\nb.png;y;-2\n", None),
        (",file,label,age\n0,a.png,1,1.25\n1,b.png,0,-2\n", Some("age")),
    ];
    for (table, target) in tables {
        folder.put("labels.csv", table);
        let data = Dataset::open(folder.path(), &regress(target)).unwrap();
        assert!(data.labels.is_none());
        assert_eq!(data.select(&[1, 0, 1]).unwrap().targets.unwrap(), [-2.0, 1.25, -2.0]);
    }
    assert_refused(targets(folder.path(), None), &["labels.csv", "label, age"]);
    folder.put("labels.csv", "file,age\na.png,1,25\nb.png,2\n");
    assert_refused(targets(folder.path(), None), &["line 2", "decimal point"]);
    folder.put("labels.csv", "file,age\na.png,1\nb.png,2\na.png,3\n");
    assert_refused(targets(folder.path(), None), &["line 4", "line 2"]);
}

#[test]
fn a_folder_s_table_yields_to_a_key_that_it_lacks() {
    let folder = Folder::new();
    folder.put("salt.xyz", SALT);
    folder.put("water.xyz", WATER);
    folder.put("labels.csv", "file,melts\nsalt,801\nwater,0\n");
    assert_eq!(targets(folder.path(), None).unwrap(), [801.0, 0.0]);
    assert_eq!(targets(folder.path(), Some("energy")).unwrap(), [-622.5, -76.4]);
}

#[test]
fn tu_datasets_and_arrays_hold_targets() {
    assert_eq!(targets(tu_dataset(&[]).path(), None).unwrap(), [1.0, -1.0, 1.0]);
    let one = tu_dataset(&[("graph_attributes", "0.5\n1.5\n2.5\n")]);
    assert_eq!(targets(one.path(), None).unwrap(), [0.5, 1.5, 2.5]);
    let two = tu_dataset(&[("graph_attributes", "0.5, 4\n1.5, 5\n2.5, 6\n")]);
    assert_refused(targets(two.path(), None), &["graph_attributes_1, graph_attributes_2"]);
    assert_eq!(targets(two.path(), Some("graph_attributes_2")).unwrap(), [4.0, 5.0, 6.0]);

    let folder = Folder::new();
    let values = [0.1, 1e-300, -3.0];
    let path = folder.put("a.npz", npz(Stored, &[("labels", floats("3,", &values))]));
    assert_eq!(targets(&path, None).unwrap(), values);
    assert_refused(open(&path), &["--regress"]);
    let arrays = [("labels", floats("3,", &[0.0; 3])), ("mass", floats("3, 1", &values))];
    assert_eq!(targets(folder.put("b.npz", npz(Stored, &arrays)), Some("mass")).unwrap(), values);

    folder.put("labels-idx1", idx(&[2], &[9, 4]));
    assert_eq!(
        targets(folder.put("images-idx3", idx(&[2, 1, 1], &[0, 0])), None).unwrap(),
        [9.0, 4.0]
    );
}

#[test]
fn numbers_in_order_come_in_many_layouts() {
    let folder = Folder::new();
    let path = atoms(&folder, ["", ""]);
    let texts = [
        "0.5\n-2\n",
        "total energy\r\n0.5\r\n\r\n-2.0\r\n",
        "# made today\n# y\n5e-1\n-2\n",
        "0,5\n-2,0\n",
        ",0\n0,0.5\n1,-2\n",
        "Results\nsmiles,logS\nC#N,0.5\nO,-2\n",
    ];
    for text in
        texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([floats("2,", &[0.5, -2.0])])
    {
        let file = folder.put("y", &text);
        let shown = String::from_utf8_lossy(&text);
        assert_eq!(read_targets(&file, 2, None).expect(&shown), [0.5, -2.0], "{shown}");
        let data = Dataset::open(&path, &regress(None).with_labels(file)).expect(&shown);
        assert_eq!(data.targets.unwrap(), [0.5, -2.0], "{shown}");
    }
    let read = |text| read_targets(folder.put("y", text), 2, None);
    assert_refused(read("1\n2\n3\n"), &["3 targets for 2 items"]);
    assert_refused(read("1\nnan\n"), &["item 1", "missing"]);
    assert_refused(read("1,234\n5,678\n"), &["thousands"]);
}

#[test]
fn decimals_that_repeat_stay_classes() {
    let check = |names: &[&str]| Labels::from_names(names.iter().copied()).check_classes("y.csv");
    assert!(check(&["0.5", "1.5", "0.5", "1.5", "2.5"]).is_ok() && check(&["1", "2", "3"]).is_ok());
    assert_refused(check(&["0.5", "1.5", "2", "2", "7"]), &["y.csv", "--regress"]);
    let many = Labels::from_names((0..40).map(|item| format!("{}.5", item / 2)));
    assert!(many.check_classes("").is_ok() && many.doubts()[0].contains("--regress"));
}

#[test]
fn misspelt_targets_are_not_replaced_by_the_classes() {
    let open = |text| {
        let folder = tu_dataset(&[("graph_attributes", text)]);
        Dataset::open(folder.path(), &OpenOptions::default().with_regress(true))
    };
    assert_refused(open("(0.5)\n(2)\n3\n"), &["line 1", "(0.5)"]);
    assert_refused(open("1 kg\n2 kg\n3 kg\n"), &["line 1", "1 kg"]);
}
