use setkern_io::{Error, Labels, Matrix, limits, read_matrix, write_matrix};

use crate::samples::{Folder, assert_refused, floats, npy};

fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Matrix, Error> {
    read_matrix(Folder::new().put(name, content))
}

#[test]
fn every_dtype_and_order_gives_the_same_values() {
    type Encode = fn(i8) -> Vec<u8>;
    let dtypes: [(&str, Encode); 8] = [
        ("<f8", |v| f64::from(v).to_le_bytes().into()),
        (">f8", |v| f64::from(v).to_be_bytes().into()),
        (">f4", |v| f32::from(v).to_be_bytes().into()),
        ("<f2", |v| half::f16::from(v).to_le_bytes().into()),
        ("|i1", |v| v.to_le_bytes().into()),
        (">i2", |v| i16::from(v).to_be_bytes().into()),
        ("<i4", |v| i32::from(v).to_le_bytes().into()),
        ("<i8", |v| i64::from(v).to_le_bytes().into()),
    ];
    for (dtype, encode) in dtypes {
        for (fortran, stored) in [(false, [1, -2, 3, 4, 5, 6]), (true, [1, 4, -2, 5, 3, 6])] {
            let bytes = npy(dtype, fortran, "2, 3", stored.into_iter().flat_map(encode));
            let matrix = read("k.npy", bytes).unwrap();
            assert_eq!((matrix.rows, matrix.columns), (2, 3));
            assert_eq!(matrix.values, [1.0, -2.0, 3.0, 4.0, 5.0, 6.0], "{dtype}");
        }
    }
    assert_eq!(read("k.npy", npy(">u2", false, "1, 1", [255, 0])).unwrap().values, [65280.0]);
}

#[test]
fn python_2_and_r_write_matrices_too() {
    let values = [1.0, 0.5, 0.25, 2.0];
    let files = [
        floats("2L, 2L", &values),
        "\"V1\" \"V2\"\n\"1\" 1 0.5\n\"2\" 0.25 2\n".into(),
        "name,a,b\na,1,0.5\nb,0.25,2\n".into(),
    ];
    for file in files {
        assert_eq!(read("k", file).unwrap().values, values);
    }
}

#[test]
fn unusable_arrays_are_refused() {
    let limit = limits::ARRAY_VALUES.to_string();
    let cases = [
        (npy("|O", false, "1, 1", [0x80]), "pickled"),
        (npy("<c16", false, "1, 1", [0; 16]), "dtype"),
        (floats("3,", &[0.0; 3]), "rows × columns"),
        (floats("2, 2", &[1.0, 0.0, f64::NAN, 1.0]), "entry (1, 0) is NaN"),
        (floats("2, 2", &[1.0; 3]), "truncated"),
        (floats("50000, 50000", &[1.0]), "promises"),
        (floats("9000000000, 9000000000, 9000000000", &[]), &limit),
        (floats("0, 0", &[]), "no numbers"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(), "header bytes"),
        (b"1,2\n".into(), "not a .npy"),
    ];
    for (bytes, phrase) in cases {
        assert_refused(read("k.npy", bytes), &["k.npy", phrase]);
    }
}

#[test]
fn text_matrices_may_have_headings() {
    let texts = [
        "1,0.5\n0.5,2\n",
        "1;0,5\r\n0,5;2\r\n",
        "# gram\n1 0.5\n0.5 2\n",
        "a,b\n1,0.5\n0.5,2",
        "0,1\n1,0.5\n0.5,2",
        ",0,1\n0,1,0.5\n1,0.5,2",
    ];
    for text in texts {
        assert_eq!(read("k.csv", text).unwrap().values, [1.0, 0.5, 0.5, 2.0], "{text}");
    }
    assert_refused(read("k.csv", "1,2\n3\n"), &["line 2", "1 values"]);
    assert_refused(read("k.csv", ",0.5\n0.5,1\n"), &["line 1", "missing"]);
    assert_refused(read("k.csv", "#DIV/0!,0.5\n0.5,1\n"), &["line 1", "#DIV/0!"]);
}

#[test]
fn written_matrices_keep_every_bit() {
    let values = [0.1 + 0.2, -1e-310, 1e300, 0.0, 1.0 / 3.0, 5.0];
    let folder = Folder::new();
    for path in ["k.npy", "k.CSV"].map(|name| folder.path().join(name)) {
        write_matrix(&path, 2, 3, &values, None).unwrap();
        let matrix = read_matrix(&path).unwrap();
        assert_eq!((matrix.rows, matrix.values), (2, values.to_vec()));
    }
    assert_refused(write_matrix(folder.path().join("k.mat"), 2, 3, &values, None), &[".libsvm"]);
    assert_refused(write_matrix(folder.path().join("k.npy"), 2, 2, &values, None), &["2 × 2"]);
}

#[test]
fn libsvm_keeps_zeros_and_flushes_subnormals() {
    let folder = Folder::new();
    let path = folder.path().join("k.libsvm");
    let cases = [
        (Some(Labels::from_names(["42", "-1"])), ["42", "-1"]),
        (Some(Labels::from_names(["oak", "elm"])), ["2", "1"]),
        (Some(Labels::from_tags([vec!["a", "b"], vec![]])), ["1,2", "0"]),
        (None, ["0", "0"]),
    ];
    for (labels, [a, b]) in cases {
        write_matrix(&path, 2, 3, &[1.0, 0.0, 1e-310, 0.25, 1e-20, 3.0], labels.as_ref()).unwrap();
        let expected = format!("{a} 0:1 1:1.0 2:0.0 3:0.0\n{b} 0:2 1:0.25 2:1e-20 3:3.0\n");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    }
}
