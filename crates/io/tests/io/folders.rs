//! Folders whose files or classes are not what they seem.

use setkern_io::{Dataset, KeypointFormat, Labels, OpenOptions};

use crate::samples::{Folder, WATER, assert_refused, graphml, open, tu_dataset};

#[track_caller]
fn assert_warnings(data: &Dataset, phrases: &[&str]) {
    assert_eq!(data.warnings.len(), phrases.len(), "{:?}", data.warnings);
    for (warning, phrase) in data.warnings.iter().zip(phrases) {
        assert!(warning.contains(phrase), "{phrase:?} is not in {warning:?}");
    }
}

#[test]
fn files_that_are_left_out_are_named() {
    let folder = Folder::with_pictures(&["a/1.png", "b/2.png"]);
    for harmless in ["a/1.png.sift", "a/1.lbl", "b/about.txt", "b/boxes.json", "m.model", "run.bat"]
    {
        folder.put(harmless, "");
    }
    assert_warnings(&folder.open().unwrap(), &[]);
    for lost in ["a/1.TGA", "b/3.tga", "b/IM0001", "b/4.odd"] {
        folder.put(lost, "");
    }
    let data = folder.open().unwrap();
    assert_eq!(data.items.len(), 2);
    let tga = "2 .tga files such as a/1.TGA are left out; convert them to PNG";
    assert_warnings(&data, &["b/IM0001 is left out", "b/4.odd is left out", tga]);

    let folder = Folder::new();
    let path = folder.put("a/1.psd", "8BPS");
    assert_refused(folder.open(), &["a/1.psd", "convert them to PNG"]);
    assert_refused(open(path), &["1.psd", "convert them to PNG"]);
}

#[test]
fn so_are_other_files_of_graphs_molecules_and_keypoints() {
    let folder = Folder::new();
    folder.put("a/1.xyz", WATER);
    folder.put("a/2.sdf", "");
    assert_warnings(&folder.open().unwrap(), &["a/2.sdf is left out; convert them to XYZ"]);

    let folder = Folder::new();
    folder.put("a/1.graphml", graphml(&[], "<graph/>"));
    folder.put("a/2.xml", graphml(&[], "<graph/>"));
    assert_warnings(&folder.open().unwrap(), &["a/2.xml is left out; if they are GraphML"]);

    let folder = Folder::new();
    folder.put("a/g.1.graphml", graphml(&[], "<graph/>"));
    folder.put("a/g.1.gml", "");
    folder.put("a/g.2.gml", "");
    assert_warnings(&folder.open().unwrap(), &["a/g.2.gml is left out"]);

    let folder = tu_dataset(&[("node_label", "1"), ("node_labels_readme", "")]);
    assert_warnings(&folder.open().unwrap(), &["T_node_label.txt is left out"]);

    let folder = Folder::with_pictures(&["a/1.png"]);
    for name in ["a/1.sift", "a/notes.sift", "a/2.key"] {
        folder.put(name, "1 2 1 0 7");
    }
    let options = OpenOptions::default().with_format(KeypointFormat::Vlfeat);
    let data = Dataset::open(folder.path(), &options).unwrap();
    assert_eq!(data.items.names(), ["a/1.sift", "a/notes.sift"]);
    assert_warnings(&data, &["a/2.key is left out"]);
}

#[test]
fn the_folders_of_a_split_are_not_its_classes() {
    for [train, test] in [
        ["train", "test"],
        ["Training Set", "seg_val"],
        ["train2017", "valid"],
        ["cars_train", "cars_test"],
    ] {
        let names = [(test, "cat"), (train, "cat"), (train, "dog")];
        let names = names.map(|(split, class)| format!("{split}/{class}/1.png"));
        let folder = Folder::with_pictures(&names.each_ref().map(String::as_str));
        let data = folder.open().unwrap();
        assert_warnings(&data, &[&format!("--test {}", folder.path().join(test).display())]);
        let labels = data.labels.unwrap();
        assert_eq!(labels.classes(), ["cat", "dog"]);
        assert_eq!(labels.counts(), [2, 1]);
    }
    let flat = Folder::with_pictures(&["train/cat/1.png", "test/1.png"]).open().unwrap();
    assert_warnings(&flat, &["look like a split of the data, but are read as classes"]);

    let vehicles = Folder::with_pictures(&["car/1.png", "testudo/1.png", "train/1.png"]).open();
    assert_warnings(&vehicles.unwrap(), &[]);
}

#[test]
fn masks_and_wrapping_folders_are_pointed_out() {
    let data = Folder::with_pictures(&["images/1.png", "masks/1.png"]).open().unwrap();
    assert_warnings(&data, &["to leave out masks"]);
    let data = Folder::with_pictures(&["all/cat/1.png", "all/dog/1.png"]).open().unwrap();
    assert_warnings(&data, &["for the folders inside it, give"]);
}

#[test]
fn a_table_of_pictures_serves_their_keypoint_files() {
    let folder = Folder::new();
    for name in ["a.jpg.hesaff.sift", "b.haraff.sift", "c.1.pgm.sift", "c.2.sift"] {
        folder.put(name, "1\n1\n1 2 1 0 1 7\n");
    }
    let options = OpenOptions::default().with_format(KeypointFormat::Oxford);
    for table in ["a.jpg,w\nb.jpg,x\nc.1.jpg,y\nc.2.jpg,z", "a,w\nb,x\nc.1,y\nc.2,z"] {
        folder.put("labels.csv", table);
        let labels = Dataset::open(folder.path(), &options).unwrap().labels.unwrap();
        assert_eq!(labels, Labels::from_names(["w", "x", "y", "z"]));
    }
    folder.put("labels.csv", "a.jpg,w\nb.jpg,x\nc.jpg,y\nc.2.jpg,z");
    assert_refused(Dataset::open(folder.path(), &options), &["c.jpg (line 3)"]);
}

#[test]
fn an_entry_means_the_file_that_shares_the_most_folders() {
    let folder = Folder::with_pictures(&["1.png", "a/1.png", "b/a/1.png", "d/c/1.png"]);
    folder.put("labels.csv", "x/1.png,w\nx/A/1.png,x\nx/b/a/1.png,y\nc/1.png,z");
    assert_eq!(folder.open().unwrap().labels.unwrap(), Labels::from_names(["w", "x", "y", "z"]));
    folder.put("labels.csv", "A/1.png,x");
    assert_refused(folder.open(), &["a/1.png or b/a/1.png"]);
}

#[test]
fn numbers_in_the_wrong_place_are_pointed_out() {
    let folder = Folder::new();
    let graph = r#"<graph><node id="a"><data key="charge">0.37</data></node></graph>"#;
    let path = folder.put("g.graphml", graphml(&[("node", "charge", "string")], graph));
    assert_warnings(&open(path).unwrap(), &["key \"charge\" is taken as a label"]);

    let path = folder.put("m.xyz", "2\n\nO 0 0.1 0.2 0.3\nH -1 1.4 0.1 0.2\n");
    assert_refused(open(path).and_then(|data| data.items.molecule(0)), &["an index"]);
}
