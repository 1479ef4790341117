//! The outputs, read back as XML: the page is written so that it parses as XML too.

use roxmltree::{Document, Node, ParsingOptions};
use setkern_report::{
    Error, GramMatrix, KeypointFigure, Link, MatchFigure, MatchPanel, Mistake, Partition, Picture,
    Point, PointKernel, RegressionReport, RegressionRow, Report, Row, Scene,
};

const ODD_NUMBERS: [f64; 9] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 5e-324, -0.0, 1.0, 1e99];

fn parse(markup: &str) -> Document<'_> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(markup, options).unwrap()
}

fn tagged<'a>(document: &'a Document, tag: &str) -> Vec<Node<'a, 'a>> {
    document.descendants().filter(|node| node.has_tag_name(tag)).collect()
}

fn text(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

fn assert_sound(markup: &str) {
    for node in parse(markup).descendants() {
        assert!(!node.has_tag_name("script"));
        for attribute in node.attributes() {
            let value = attribute.value();
            if attribute.name() == "href" {
                assert!(value.starts_with('#') || value.starts_with("data:image/"));
            } else {
                assert!(!value.contains("NaN") && !value.contains("inf"), "{attribute:?}");
            }
        }
    }
}

fn picture(side: u32) -> Picture {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, side, side).write_header().unwrap();
    writer.write_image_data(&vec![128; (side * side) as usize]).unwrap();
    writer.finish().unwrap();
    Picture::new(bytes, side, side).unwrap()
}

/// A report with every part filled in from `name` and `number`.
fn report(name: &str, classes: usize, rows: usize, mut number: impl FnMut() -> f64) -> Report {
    let mut report = Report::new(name, vec![name; classes]);
    (report.description, report.command) = (name.into(), name.into());
    (report.notes, report.warnings) = (vec![name.into()], vec![name.into()]);
    for _ in 0..rows {
        let mut row = Row::new(name, number());
        [row.eer_sd, row.accuracy, row.auc, row.seconds] = [(); 4].map(|()| Some(number()));
        row.class_eer = (0..classes).map(|_| number()).collect();
        row.roc = (0..2000).map(|_| (number(), number())).collect();
        row.confusion = (0..classes)
            .map(|i| (0..classes).map(|j| usize::from(i % 30 == j % 30)).collect())
            .collect();
        row.gram =
            Some(GramMatrix::from_fn((0..4 * classes).map(|i| i / 4), |_, _| number()).unwrap());
        let mut mistake = Mistake::new(name, name, name, number());
        mistake.thumbnail = Some(picture(28));
        row.mistakes = vec![mistake; 3];
        row.residuals = (0..5).map(|_| number()).collect();
        row.residual_caption = name.into();
        row.options = vec![(name.into(), name.into())];
        report.rows.push(row);
    }
    report
}

fn figures(
    name: &str,
    values: [f64; 2],
    picture: Option<Picture>,
) -> (KeypointFigure, MatchFigure) {
    let [a, b] = values;
    let points =
        vec![Point::new(1.0, 2.0), Point::oriented(a, b, a, b), Point::oriented(3.0, 4.0, b, a)];
    let scene = Scene::new(name, points, picture);
    let mut partition = Partition::new(0, 10.0, 8, 2);
    partition.neighbours = vec![(1, 0), (2, 15)];
    let kernel = PointKernel::from_fn(3, 3, |i, _| values[i % 2]).unwrap();
    let mut panel =
        MatchPanel::new(name, vec![Link::new(0, 1, a), Link::new(2, 2, b)], Some(kernel));
    panel.caption = name.into();
    let matches = MatchFigure::new(scene.clone(), scene.clone(), vec![panel; 2]);
    (KeypointFigure::new(scene, Some(partition)), matches)
}

#[test]
fn names_stay_text() {
    let long = "葉<".repeat(3000);
    let cases = [
        ("<script>", "<script>"),
        ("a&b\"'", "a&b\"'"),
        ("]]></svg><!--", "]]></svg><!--"),
        ("\0\x1b\u{ffff}\u{202e}x", "␀␛\u{fffd}\u{fffd}x"),
        ("ورقة 🍁", "ورقة 🍁"),
        (&long, "葉<葉<"),
    ];
    for (name, shown) in cases {
        let (keypoints, matches) = figures(name, [5.0, 6.0], Some(picture(8)));
        for markup in [report(name, 2, 2, || 0.25).to_html(), keypoints.to_svg(), matches.to_svg()]
        {
            let markup = markup.unwrap();
            assert_sound(&markup);
            assert!(
                tagged(&parse(&markup), "text").iter().any(|node| text(*node).contains(shown)),
                "{shown}"
            );
        }
    }
}

#[test]
fn odd_numbers_leave_blanks() {
    for (a, b) in ODD_NUMBERS.into_iter().flat_map(|a| ODD_NUMBERS.map(|b| (a, b))) {
        let mut numbers = [a, b, b].into_iter().cycle();
        assert_sound(&report("x", 2, 2, || numbers.next().unwrap()).to_html().unwrap());
        for picture in [None, Some(picture(8))] {
            let (mut keypoints, matches) = figures("x", [a, b], picture);
            assert_sound(&matches.to_svg().unwrap());
            assert_sound(&keypoints.to_svg().unwrap());
            let partition = keypoints.partition.as_mut().unwrap();
            (partition.radius, partition.ahead) = (a, b);
            match keypoints.to_svg() {
                Ok(markup) => assert_sound(&markup),
                Err(_) => assert!(!(a.is_finite() && a >= 0.0 && b.is_finite())),
            }
        }
    }
}

#[test]
fn empty_input_is_drawn() {
    let mut bare = Report::default();
    assert_sound(&bare.to_html().unwrap());
    bare.rows.push(Row::default());
    assert_sound(&bare.to_html().unwrap());
    assert_sound(&report("", 0, 1, || 0.5).to_html().unwrap());
    assert_sound(&KeypointFigure::default().to_svg().unwrap());
    let mut matches = MatchFigure::default();
    matches.panels.push(MatchPanel::new(
        "",
        Vec::new(),
        PointKernel::from_fn(0, 0, |_, _| 0.0).ok(),
    ));
    assert_sound(&matches.to_svg().unwrap());
}

#[test]
fn inconsistent_input_is_named() {
    let complaint = |spoil: fn(&mut Row)| {
        let mut report = report("x", 3, 2, || 0.5);
        spoil(&mut report.rows[1]);
        report.to_html().unwrap_err().to_string()
    };
    assert_eq!(
        complaint(|row| row.class_eer.push(0.0)),
        "the EER per class of row 2 has 4 entries, but 3 were expected"
    );
    assert!(complaint(|row| row.confusion[2].clear()).contains("confusion matrix of row 2"));
    assert!(
        complaint(|row| row.gram = GramMatrix::from_fn([0, 3], |_, _| 1.0).ok())
            .contains("is 3, but must be below 3")
    );

    let (mut keypoints, mut matches) = figures("x", [5.0, 6.0], None);
    keypoints.partition.as_mut().unwrap().bands = 1;
    assert!(matches!(keypoints.to_svg(), Err(Error::Index { index: 15, len: 8, .. })));
    keypoints.partition.as_mut().unwrap().sectors = usize::MAX;
    assert!(matches!(keypoints.to_svg(), Err(Error::Invalid { .. })));
    matches.second.points.push(Point::default());
    assert!(matches!(matches.to_svg(), Err(Error::Length { found: 3, expected: 4, .. })));
    matches.second.points.truncate(2);
    assert!(matches!(matches.to_svg(), Err(Error::Index { index: 2, .. })));
    assert!(Picture::new(b"GIF89a".to_vec(), 1, 1).is_err());
    assert!(PointKernel::from_fn(usize::MAX, usize::MAX, |_, _| 0.0).is_err());
}

#[test]
fn the_best_row_is_marked_and_open_and_orders_the_classes() {
    let mut report = Report::new("", ["hard", "easy", "absent", "middling"]);
    for (label, eer, class_eer) in [
        ("broken", f64::NAN, [0.0; 4]),
        ("worse", 0.3, [0.1, 0.5, 0.3, 0.3]),
        ("winner", 0.2, [0.3, 0.1, f64::NAN, 0.2]),
    ] {
        let mut row = Row::new(label, eer);
        row.class_eer = class_eer.to_vec();
        report.rows.push(row);
    }
    let page = report.to_html().unwrap();
    let page = parse(&page);
    for (tag, attribute) in [("tr", "class"), ("details", "open")] {
        let marked: Vec<_> = tagged(&page, tag)
            .into_iter()
            .filter(|node| node.has_attribute(attribute))
            .map(text)
            .collect();
        assert!(marked.len() == 1 && marked[0].contains("winner"), "{marked:?}");
    }
    let names: Vec<_> = tagged(&page, "text")
        .into_iter()
        .map(text)
        .filter(|name| report.classes.contains(name))
        .collect();
    assert_eq!(names, ["easy", "middling", "hard", "absent"]);
}

#[test]
fn a_large_report_of_noise_stays_small() {
    let mut state = 1u64;
    let noise = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 40) as f64 / f64::from(1 << 24)
    };
    let page = report("Viburnum_x_Rhytidophylloides", 99, 30, noise).to_html().unwrap();
    assert!(page.len() < 5_000_000, "{} bytes", page.len());
    assert_eq!(page.matches(r#"<image id="t"#).count(), 1, "one thumbnail is shared");
}

#[test]
fn points_land_on_their_pixels_of_a_shrunk_picture() {
    let shrunk = picture(2).with_original_size(10, 5).unwrap();
    let scene = Scene::new("", vec![Point::new(0.0, 4.0)], Some(shrunk));
    let panel = MatchPanel::new("", vec![Link::new(0, 0, 1.0)], None);
    let markup = MatchFigure::new(scene.clone(), scene, vec![panel]).to_svg().unwrap();
    let figure = parse(&markup);
    let number = |node: Node, name: &str| node.attribute(name).unwrap().parse::<f64>().unwrap();
    let (frame, line) = (tagged(&figure, "rect")[1], tagged(&figure, "line")[0]);
    let pixel = number(frame, "width") / 10.0;
    assert_eq!(number(line, "x1") - number(frame, "x"), 0.5 * pixel);
    assert_eq!(number(line, "y1") - number(frame, "y"), 4.5 * pixel);
    assert_eq!(tagged(&figure, "image").len(), 1);
}

fn regression(name: &str, truth: Vec<f64>, predicted: Vec<f64>) -> RegressionReport {
    let mut row = RegressionRow::new(name, predicted[0]);
    [row.mae_sd, row.rmse, row.r2, row.lambda, row.seconds] = [Some(truth[0]); 5];
    row.mistakes = vec![Mistake::of_value(name, truth[0], predicted[0]); 2];
    let pair =
        Scene::new(name, vec![Point::new(0.0, 1.0), Point::new(truth[0], predicted[0])], None);
    row.mistakes[1].scene = Some(pair.with_edges(vec![(0, 1), (1, 1)]).with_labels([name; 2]));
    row.options = vec![(name.into(), name.into())];
    row.truth = truth;
    row.predicted = predicted;
    let mut report = RegressionReport::new(name);
    report.rows = vec![RegressionRow::new("failed", f64::NAN), row];
    report
}

#[test]
fn a_regression_takes_any_names_and_numbers() {
    assert_sound(&RegressionReport::default().to_html().unwrap());
    for (a, b) in ODD_NUMBERS.into_iter().flat_map(|a| ODD_NUMBERS.map(|b| (a, b))) {
        for (truth, predicted) in [(vec![a], vec![b]), (vec![a, b, 1.0], vec![b, b, a])] {
            assert_sound(&regression("<script>", truth, predicted).to_html().unwrap());
        }
    }
    let uneven = regression("x", vec![1.0], vec![1.0, 2.0]).to_html();
    assert!(uneven.unwrap_err().to_string().contains("row 2 has 2 entries"));
}

#[test]
fn a_regression_shows_its_errors_and_stays_small() {
    let mistake = Mistake::of_value("", -1234.5678, -1234.0);
    assert_eq!([mistake.truth, mistake.predicted], ["-1234.57", "-1234.00"]);

    let noise = |step: u64| (0..100_000).map(|i: u64| (i * i * step % 9973) as f64).collect();
    let page = regression("noise", noise(31), noise(7)).to_html().unwrap();
    assert!(page.len() < 100_000, "{} bytes", page.len());
    let page = parse(&page);
    let best = tagged(&page, "tr").into_iter().find(|row| row.has_attribute("class"));
    assert!(text(best.unwrap()).contains("noise"));
    assert_eq!(tagged(&page, "image").len(), 2);
}

#[test]
fn graphs_are_drawn_with_each_edge_once_and_their_labels() {
    let edges = vec![(0, 1), (1, 0), (1, 2)];
    let scene = Scene::laid_out("", 3, edges.clone()).unwrap().with_labels(["<", "Cl", "<"]);
    assert_eq!(scene.points, Scene::laid_out("", 3, edges).unwrap().points);
    let matches = MatchFigure::new(scene.clone(), Scene::default(), vec![MatchPanel::default()]);
    let mut report = report("x", 2, 2, || 0.5);
    for row in &mut report.rows {
        row.roc.clear();
        row.mistakes[0].thumbnail = None;
        row.mistakes[0].scene = Some(scene.clone());
    }
    for markup in
        [KeypointFigure::new(scene.clone(), None).to_svg(), matches.to_svg(), report.to_html()]
    {
        let markup = markup.unwrap();
        let drawing = parse(&markup);
        let lines = tagged(&drawing, "path")
            .into_iter()
            .map(|path| path.attribute("d").unwrap().matches('L').count());
        assert_eq!(lines.sum::<usize>(), 2);
        assert_eq!(
            tagged(&drawing, "text").into_iter().filter(|node| text(*node) == "<").count(),
            2
        );
    }

    assert!(matches!(Scene::laid_out("", 2, vec![(0, 2)]), Err(Error::Index { index: 2, .. })));
    let unlabelled = KeypointFigure::new(scene.clone().with_labels(["a"]), None).to_svg();
    assert!(matches!(unlabelled, Err(Error::Length { found: 1, expected: 3, .. })));
    report.rows[0].mistakes[0].scene = Some(scene.with_edges(vec![(3, 0)]));
    assert!(matches!(report.to_html(), Err(Error::Index { index: 3, .. })));
}
