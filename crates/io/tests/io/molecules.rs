use setkern_geometry::Molecule;
use setkern_io::{Dataset, Error, ItemKind, OpenOptions, limits};

use crate::samples::{Folder, SALT, WATER, assert_refused, graphml, open};

fn read(text: &str) -> Result<Dataset, Error> {
    open(Folder::new().put("m.xyz", text))
}

#[test]
fn all_spellings_give_one_molecule() {
    let elements = vec!["Na".parse().unwrap(), "Cl".parse().unwrap()];
    let salt = Molecule::new(vec![[0.0; 3].into(), [2.4, 0.0, 0.0].into()], elements).unwrap();
    let qm9 = format!(
        "2\ngdb 7{}\nNa 0 0 0 .5\nCl 24.*^-1 0 0 -.5\n364.7\n[Na]Cl\nInChI=1S\n",
        "\t1.5".repeat(15)
    );
    let texts = [
        SALT,
        "2\n\n11 0 0 0\n17 2.4 0 0\n\n\n",
        "\u{feff} 2 \r\nit's \"salt\r\nNA\t0\t0\t0\t9\tx\r\ncl\t0.24D+01\t0\t0\t9\ty",
        "2\n3\nNa1 0 0 0\nCl2 2,4 0 0\n",
        "2,,,\n,,,\nNa,0,0,0\nCl,2.4,0,0\n",
        "2\nProperties=id:I:1:pos:R:3:forces:R:3:Z:I:1\n1 0 0 0 9 9 9 11\n2 2.4 0 0 9 9 9 17\n",
        "2\nLattice=\"9 0 0 0 9 0 0 0 9\" pbc=\"F F F\"\nNa 0 0 0\nCl 2.4 0 0\n",
        "2\nLattice=\"0 0 0 0 0 0 0 0 0\"\nNa 0 0 0\nCl 2.4 0 0\n",
        &qm9,
    ];
    for text in texts {
        let items = read(text).unwrap().items;
        assert_eq!(items.kind(), ItemKind::Molecules);
        assert_eq!(items.names(), ["m.xyz"]);
        assert_eq!(*items.molecule(0).unwrap(), salt, "{text}");
    }
}

#[test]
fn a_periodic_cell_is_refused() {
    let comments = [
        "Lattice=\"5 0 0 0 5 0 0 0 5\"",
        "lattice = [[5, 0, 0], [0, 5, 0], [0, 0, 5]] pbc=[F, F, True]",
        "Lattice=0 2 2 2 0 2 2 2 0",
        "pbc=\"T T T\"",
        "cell={5 5 5}",
        "# CELL(abcABC): 5 5 5 90 90 90 Step: 1",
    ];
    for comment in comments {
        assert_refused(read(&format!("1\n{comment}\nCu 0 0 0\n")), &["m.xyz, line 2", "periodic"]);
    }
    assert_refused(read("1\n\nCu 0 0 0\nVEC1 5 0 0\n"), &["line 4", "periodic"]);
}

#[test]
fn faults_name_their_line() {
    let most = limits::POINTS_PER_SET.to_string();
    let cases = [
        ("3\n\nH 0 0 0\nH 1 0 0\n", "line 5", "promises 3 atoms"),
        ("2\n\nH 0 0 0\n1\n\nH 0 0 0\n", "line 4", "promises 2 atoms"),
        ("1\n\n1 0 0 0\n1 1 0 0\n\nH 0 0 0\n", "line 4", "number of atoms"),
        ("1\n\nQq 0 0 0\n", "line 3", "\"Qq\" is not an element"),
        ("1\n\n119 0 0 0\n", "line 3", "not an element"),
        ("1\n\nH 0 nan 0\n", "line 3", "NaN"),
        ("1\nProperties=species:S:1\nH 0 0 0\n", "line 2", "pos:R:3"),
        ("4000000000\n\n", "line 1", &most),
    ];
    for (text, line, phrase) in cases {
        assert_refused(read(text), &[&format!("m.xyz, {line}"), phrase]);
    }
    assert_refused(read("\n"), &["no molecules"]);
}

#[test]
fn a_bad_molecule_can_be_skipped_without_shifting_the_labels() {
    let folder = Folder::new();
    let path = folder.put("m.xyz", [WATER, "1\nname=odd\nQq 0 0 0\n", SALT].concat());
    let options = OpenOptions::default().with_labels(folder.put("y.txt", "a\nb\nc\n"));
    assert_refused(Dataset::open(&path, &options), &["line 8", "--skip-bad"]);
    let data = Dataset::open(&path, &options.with_skip_bad(true)).unwrap();
    assert_eq!(data.items.names(), ["water", "salt"]);
    assert_eq!(data.labels.unwrap().single().unwrap(), [0, 2]);
}

#[test]
fn folders_label_their_files_or_single_molecules() {
    let folder = Folder::new();
    folder.put("wet/1.xyz", WATER);
    folder.put("dry/2.extxyz", [SALT, SALT].concat());
    let data = folder.open().unwrap();
    assert_eq!(data.items.names(), ["dry/2.extxyz#0", "dry/2.extxyz#1", "wet/1.xyz"]);
    assert_eq!(data.labels.unwrap().single().unwrap(), [0, 0, 1]);

    folder.put("labels.csv", "1.xyz,a\n2.extxyz,b\n");
    assert_eq!(folder.open().unwrap().labels.unwrap().single().unwrap(), [1, 1, 0]);
    folder.put("labels.csv", "1.xyz,a\n2.extxyz#1,b\n2.extxyz#0,c\n");
    assert_eq!(folder.open().unwrap().labels.unwrap().single().unwrap(), [2, 1, 0]);

    folder.put("dry/3.graphml", graphml(&[], "<graph/>"));
    assert_refused(folder.open(), &["both graphs and molecules"]);
}

#[test]
fn a_folder_with_pictures_stays_one_of_pictures() {
    let folder = Folder::with_pictures(&["a.png"]);
    folder.put("a.xyz", WATER);
    let data = folder.open().unwrap();
    assert!(data.items.are_pictures() && data.warnings[0].contains("a.xyz"));
}

#[test]
fn other_programs_cells_and_columns_are_not_misread() {
    let open = |text: &str| crate::samples::open(Folder::new().put("m.xyz", text));
    for comment in ["Cell: 10 10 10", "#CELL 9.5 9.5 9.5 90 90 90", "energy=1 box=5 5 5"] {
        assert_refused(open(&format!("1\n{comment}\nH 0 0 0")), &["line 2", "periodic"]);
    }
    assert_refused(open("1\n\nH 0 0 0 crystal_vector 1 5 0 0"), &["periodic"]);
    for atoms in ["O 8.0 0 0 0\nH 1.0 0 0 1\nH 1.0 0 1 0", "1 8 0 0 0\n2 1 0 0 1\n3 1 0 1 0"] {
        assert_refused(open(&format!("3\n\n{atoms}")), &["line 3", "before x, y, z"]);
    }
    for text in ["2\ncell 0 0 0\nH 1 0 0\nH 1 0 1", "2\nbox 7\nH 1 0 0 0.5\nH 2 0 1 0.5"] {
        assert_eq!(open(text).unwrap().items.molecule(0).unwrap().positions()[0].x, 1.0);
    }
}
