use setkern_io::{Dataset, Error, Labels, OpenOptions, read_groups, read_label_lines, read_text};

use crate::samples::{Folder, assert_refused, floats, npy, utf16};

const FILES: [&str; 3] = ["images/1.jpg", "images/2.jpg", "images/é 3.jpg"];
const SINGLE: &str = "file,label\n1.jpg,red oak\n2.jpg,elm\né 3.jpg,red oak\n";
const TAGS: &str = "file,tags\n1.jpg,sea sun\n2.jpg,sea\né 3.jpg,\n";
const FLAGS: &str = "file,sun,sea\n1.jpg,1,1\n2.jpg,0,1\né 3.jpg,0,0\n";

fn open_with(table: impl AsRef<[u8]>, options: OpenOptions) -> Result<Dataset, Error> {
    let folder = Folder::with_pictures(&FILES);
    folder.put("labels.csv", table);
    Dataset::open(folder.path(), &options)
}

fn read(table: impl AsRef<[u8]>) -> Result<Labels, Error> {
    Ok(open_with(table, OpenOptions::default())?.labels.unwrap())
}

fn trees() -> Labels {
    Labels::from_names(["red oak", "elm", "red oak"])
}

fn scenes() -> Labels {
    Labels::from_tags([vec!["sea", "sun"], vec!["sea"], vec![]])
}

#[test]
fn every_layout_survives_every_way_of_saving() {
    for (table, expected) in [(SINGLE, trees()), (TAGS, scenes()), (FLAGS, scenes())] {
        let each_line = |change: &dyn Fn(usize, &str) -> String| -> String {
            table.lines().enumerate().map(|(at, line)| change(at, line) + "\n").collect()
        };
        let in_folder =
            |folder| each_line(&|at, line| [if at > 0 { folder } else { "" }, line].concat());
        let forms = [
            table.to_owned(),
            format!("\u{feff}{table}"),
            table.replace('\n', "\r\n"),
            table.replace('\n', "\r"),
            table.replace(',', ";"),
            table.replace(',', "\t"),
            table.replace(',', " , "),
            table.replace('\n', ",,\n,,,\n\n"),
            table.replace(' ', "\u{a0}").replace('é', "e\u{301}").replace('1', "１"),
            table.replace(".jpg", ".JPG").replace("file", "File Name"),
            table.replace(".jpg", ""),
            format!("Leaves, autumn 2024\n\n{table}"),
            format!("Leaves, autumn 2024;;\n{}", table.replace(',', ";")),
            format!("sep=;\n{}", table.replace(',', ";")),
            format!("# made by hand\n{table}# the end\n{table}"),
            in_folder("images\\"),
            in_folder("./images/"),
            in_folder("C:\\data\\images\\"),
            each_line(&|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
            each_line(&|_, line| line.rsplit(',').collect::<Vec<_>>().join(",")),
            each_line(&|at, line| {
                if at > 0 { format!("{at},{line}") } else { format!(",{line}") }
            }),
        ];
        for form in forms {
            assert_eq!(read(&form).map_err(|e| e.to_string()), Ok(expected.clone()), "{form}");
        }
        assert_eq!(read(utf16(&table.replace(',', "\t"))).unwrap(), expected);
    }
}

#[test]
fn one_label_an_item_may_take_any_layout() {
    let tables = [
        "1.jpg,red oak\n2.jpg,elm\né 3.jpg,red oak",
        "Leaves\n1.jpg,red oak\n2.jpg,elm\né 3.jpg,red oak",
        "Datei,Baum\n1.jpg,red oak\n2.jpg,elm\né 3.jpg,red oak",
        "file,site,label\n1.jpg,a,red oak\n2.jpg,b,elm\né 3.jpg,c,red oak",
        "file,labels\n1.jpg,red oak\n2.jpg,elm\né 3.jpg,red oak",
        "file,red oak,elm\n1.jpg,TRUE,FALSE\n2.jpg,0.0,1.0\né 3.jpg,yes,no",
        "file,red oak,elm\n1.jpg,x,\n2.jpg,,x\né 3.jpg,x,",
    ];
    for table in tables {
        assert_eq!(read(table).unwrap(), trees(), "{table}");
    }
    assert!(!trees().is_multi_label() && scenes().is_multi_label());
    let numbered = read("file,label\n1.jpg,42\n2.jpg,7.0\né 3.jpg,1").unwrap();
    assert_eq!(numbered.classes(), ["1", "7", "42"]);
}

#[test]
fn tags_take_any_separator() {
    for both in ["sea;sun", "sun | sea", "\"sea, sun\"", "sea,sun", "sea\n1.jpg,sun"] {
        assert_eq!(read(TAGS.replace("sea sun", both)).unwrap(), scenes(), "{both}");
    }
    let lists = "file,tags\n1.jpg,\"['sea', 'sun']\"\n2.jpg,['sea']\né 3.jpg,[]";
    assert_eq!(read(lists).unwrap(), scenes());
}

#[test]
fn r_s_plain_tables_and_numpy_s_integers_are_read() {
    let rows = [["1", "1.jpg", "red oak"], ["2", "2.jpg", "elm"], ["3", "é 3.jpg", "red oak"]];
    for (gap, skipped) in [(" ", 0), ("\t", 0), (" ", 1)] {
        let line = |cells: &[&str]| format!("\"{}\"\n", cells.join(&format!("\"{gap}\"")));
        let body: String = rows.iter().map(|row| line(&row[skipped..])).collect();
        assert_eq!(read(line(&["file", "label"]) + &body).unwrap(), trees());
    }
    let typed = "file,tags\n1.jpg,\"[np.int64(4), np.int64(7)]\"\n2.jpg,[np.int64(4)]\né 3.jpg,[]";
    assert_eq!(read(typed).unwrap(), Labels::from_tags([vec!["4", "7"], vec!["4"], vec![]]));
}

#[test]
fn printed_lists_are_taken_apart() {
    let lists = [
        ["['sea' 'sun']", "['sea']", "[]"],
        ["['sea', 'sun']", "['sea']", ""],
        ["\"['sea'\n 'sun']\"", "['sea']", "[]"],
        ["\"[np.str_('sea'), u'sun']\"", "[u'sea']", "[]"],
        ["\"('sea', 'sun')\"", "\"('sea',)\"", "()"],
        ["\"{'sun', 'sea'}\"", "{'sea'}", "set()"],
        [r#""[""sea"",""sun""]""#, r#""[""sea""]""#, "[]"],
        ["\"{sea,sun}\"", "{sea}", "{}"],
        ["[sea sun]", "[sea]", "[]"],
        [r#""c(""sea"", ""sun"")""#, "sea", "character(0)"],
        ["\"frozenset({'sea', 'sun'})\"", "frozenset({'sea'})", "frozenset()"],
        ["\"array(['sea', 'sun'], dtype='<U3')\"", "array(['sea'])", "array([])"],
        ["\"{'sea': 1, 'sun': 1}\"", "\"{'sea': 1, 'sun': 0}\"", "\"{'sea': 0, 'sun': 0}\""],
    ];
    let table = |title: &str, [a, b, c]: [&str; 3]| {
        read(format!("file,{title}\n1.jpg,{a}\n2.jpg,{b}\né 3.jpg,{c}")).unwrap()
    };
    for cells in lists {
        for title in ["tags", "labels", "label"] {
            assert_eq!(table(title, cells), scenes(), "{title}: {cells:?}");
        }
    }
    let names = table("tags", ["['red oak' 'a|b']", r#""[""it's""]""#, "[]"]);
    assert_eq!(names.classes(), ["a|b", "it's", "red oak"]);
    let rows = table("label", ["[0 1 1]", "[1. 0. 0.]", "[0 0 0]"]);
    assert_eq!(rows, Labels::from_tags([vec!["1", "2"], vec!["0"], vec![]]));
    let bins = table("label", ["\"[0, 5]\"", "\"[5, 9]\"", "\"[0, 5]\""]);
    assert_eq!(bins.classes(), ["[0, 5]", "[5, 9]"]);
}

#[test]
fn a_heading_is_not_a_file() {
    let folder = Folder::with_pictures(&["image.png", "other.png"]);
    folder.put("labels.csv", "image,label\nimage.png,a\nother.png,b");
    assert_eq!(folder.open().unwrap().labels.unwrap().classes(), ["a", "b"]);
}

#[test]
fn mismatches_are_named_or_skipped_or_harmless() {
    let table = "file,label\n0.jpg,ash\n1.jpg,oak\n\n2.jpg,elm\n9.jpg,fir\n";
    assert_refused(
        read(table),
        &["images/é 3.jpg", "0.jpg (line 2)", "9.jpg (line 6)", "--skip-bad"],
    );
    assert_refused(read(SINGLE.replace("elm", "")), &["without a label: images/2.jpg"]);

    let skipped = open_with(table, OpenOptions::default().with_skip_bad(true)).unwrap();
    assert_eq!(skipped.items.names(), &FILES[..2]);
    assert_eq!(skipped.labels.unwrap(), Labels::from_names(["oak", "elm"]));
    assert!(skipped.warnings[0].contains("é 3.jpg") && skipped.warnings[1].contains("9.jpg"));

    let for_prediction = || OpenOptions::default().with_labels_optional(true).with_skip_bad(true);
    for faulty in [table, "nonsense"] {
        let data = open_with(faulty, for_prediction()).unwrap();
        assert_eq!((data.items.len(), data.labels, data.warnings.len()), (3, None, 1));
    }
    let surplus = open_with(format!("{SINGLE}9.jpg,fir"), for_prediction()).unwrap();
    assert_eq!(surplus.labels.unwrap(), trees());
}

#[test]
fn ambiguous_tables_are_refused() {
    assert_refused(read(format!("{SINGLE}2.jpg,ash")), &["line 5", "line 3", "ash", "`tags`"]);
    assert_refused(read(SINGLE.replace("elm", "elm,ash")), &["line 3", "3 cells"]);
    assert_refused(read(SINGLE.replace("elm", "\"elm")), &["line 3", "quote"]);
    assert_refused(read(FLAGS.replace("0,1", "0,2")), &["line 3", "\"2\"", "\"sea\""]);
    assert_refused(read(FLAGS.replace("0,1", ",1")), &["line 3", "\"sun\""]);
    assert_refused(read(FLAGS.replace("sun", "sea")), &["line 1", "column 3"]);
    assert_refused(read("file,a,b\n1.jpg,p,q"), &["head one `label`"]);
    assert_refused(read(b"file,label\n1.jpg,\xe9rable"), &["line 2", "UTF-8"]);

    let folder = Folder::with_pictures(&["a/1.png", "b/1.png"]);
    folder.put("labels.csv", "file,label\n1.png,x");
    assert_refused(folder.open(), &["a/1.png or b/1.png"]);
}

#[test]
fn likely_slips_give_warnings() {
    let data = open_with("file,label\n1.jpg,Elm\n2.jpg,elm.\né 3.jpg,#N/A", OpenOptions::default());
    let warnings = data.unwrap().warnings;
    assert!(warnings[0].contains("#N/A") && warnings[1].contains("\"Elm\" and \"elm.\""));
    let both = "file,label,y_true\n1.jpg,a,a\n2.jpg,a,b\né 3.jpg,b,b";
    let warnings = open_with(both, OpenOptions::default()).unwrap().warnings;
    assert!(warnings[0].contains("give --target \"y_true\""));
    assert_eq!(Labels::from_names(["1", "2", "about 2"]).doubts().len(), 1);
    assert!(Labels::from_names(["+1", "-1"]).doubts().is_empty());
}

#[test]
fn test_labels_align_to_training_classes() {
    let aligned = Labels::from_names(["fir", "red oak"]).aligned_to(trees().classes());
    assert_eq!(aligned.classes(), ["elm", "red oak", "fir"]);
    assert_eq!(aligned.single().unwrap(), [2, 1]);
}

#[test]
fn labels_come_one_a_line() {
    let read = |content: &[u8]| read_label_lines(Folder::new().put("y.txt", content), 3);
    let texts = [
        "red oak\nelm\nred oak",
        "\u{feff}Label\r\nred oak \r\n\r\n\"elm\"\r\nred oak,\r\n",
        "file,label\na,red oak\nb,elm\nc,red oak",
        "elm,red oak\n0,1\n1,0\n0,1",
    ];
    for text in texts {
        assert_eq!(read(text.as_bytes()).unwrap(), trees(), "{text}");
    }
    let numbered = Labels::from_names(["7", "42", "1"]);
    assert_eq!(read(b"digit\n7.000e+00\n4.200e+01\n1.000e+00\n").unwrap(), numbered);
    assert_eq!(read(b"7E+00\n4.2E+01\n1E+00\n").unwrap(), numbered);
    assert_eq!(read("−1\n-1\n7E2".as_bytes()).unwrap().classes(), ["-1", "7E2"]);
    assert_refused(read(&npy("|S1", false, "3,", *b"a\xe9\xe8")), &["string 1", "UTF-8"]);
    assert_eq!(read(&floats("3,", &[7.0, 42.0, 1.0])).unwrap(), numbered);
    assert_eq!(read(b"a;b\na\nb").unwrap().per_item(), [vec![0, 1], vec![0], vec![1]]);
    for matrix in ["0,1,1\n1,0,0\n0,1,0", "0;1;1\n1;0;0\n0;1;0", "0.0 1.0 1.0\n1 0 0\n0 1 0"] {
        assert_eq!(read(matrix.as_bytes()).unwrap().per_item(), [vec![1, 2], vec![0], vec![1]]);
    }
    assert_refused(read(b"1.jpg a\n2.jpg b\n3.jpg a"), &["line 1", "several cells"]);
    assert_refused(read(b"a\nb\na\nb"), &["4 labels for 3 items"]);
    assert_refused(read(b"label\na\nb"), &["2 labels for 3 items"]);
    assert_refused(read(b"1.jpg,a\n2.jpg,b\n3.jpg,a"), &["line 1", "several cells"]);
}

#[test]
fn groups_come_as_a_table_or_one_a_line() {
    let read = |text: &str| read_groups(Folder::new().put("g.csv", text), &FILES.map(String::from));
    let texts = [
        "file,group\né 3.jpg,g10\n2.jpg,g2\n1.jpg,g10\nother.jpg,g3",
        "1.jpg;b\n2.jpg;a\né 3.jpg;b",
        "file,label,group\n1.jpg,x,b\n2.jpg,y,a\né 3.jpg,z,b",
        "group\nb\na\nb",
        "2\n1\n2",
    ];
    for text in texts {
        assert_eq!(read(text).unwrap(), [1, 0, 1], "{text}");
    }
    assert_refused(read("file,group\n1.jpg,a\n2.jpg,b"), &["no group for images/é 3.jpg"]);
    assert_refused(read("file,group\n1.jpg,a\n1.jpg,b"), &["line 3", "line 2"]);
    assert_refused(read("a\nb"), &["2 groups for 3 items"]);
}

#[test]
fn text_loses_its_mark_and_carriage_returns() {
    let folder = Folder::new();
    for bytes in [utf16("β = 1\r\n"), "\u{feff}β = 1\r\n".into()] {
        assert_eq!(read_text(folder.put("config.toml", bytes)).unwrap(), "β = 1\n");
    }
    assert_refused(read_text(folder.put("book.csv", "PK\x03\x04")), &["workbook"]);
}
