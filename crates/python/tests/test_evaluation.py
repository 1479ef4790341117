"""Comparisons, reports and the fixed point, against the command and against NumPy."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import setkern
from setkern import Cdk, CdkPaper, Classifier, Constellation, Extractor, Items, Sum, evaluate


def untimed(results):
    return [{key: value for key, value in row.items() if key != "seconds"} for row in results]


@pytest.mark.parametrize(
    "protocol",
    [
        {},
        {"folds": 3, "seed": 4},
        {"train_per_class": 2, "repeats": 3},
        {"folds": 2, "tune": True},
        {"pairs": True},
    ],
)
def test_an_evaluation_is_the_commands(protocol, binary, digits, tmp_path):
    sets = Extractor(features="dense-sift", max_points=9, named=True).transform(digits.items)
    labels = np.array(list("abcd"))[digits.labels.astype(int) % 4]
    setkern.save_keypoints(tmp_path / "sets.npz", sets, labels)
    printed = binary("eval", tmp_path / "sets.npz", kernel="sum,cdk", json=True, **protocol)
    printed = json.loads(printed)
    found = evaluate(sets, labels, [Sum(), Cdk()], **protocol)
    assert found.protocol == printed["protocol"]
    assert untimed(found.results) == untimed(printed["results"])
    assert "difference" in found.results[1]


def test_groups_a_test_set_and_the_svms_options(binary, sets, labels, tmp_path):
    groups = [f"g{7 * (at // 3) % 8}" for at in range(24)]
    (tmp_path / "groups.txt").write_text("\n".join(groups))
    setkern.save_keypoints(tmp_path / "all.npz", sets, labels)
    setkern.save_keypoints(tmp_path / "a.npz", sets[:12], labels[:12])
    setkern.save_keypoints(tmp_path / "b.npz", sets[12:], labels[12:])
    flags = {"kernel": "sum", "cost": 3, "json": True}
    model = Classifier(Sum(), cost=3)
    for found, printed in [
        (
            evaluate(sets, labels, model, groups=groups, folds=4),
            binary("eval", tmp_path / "all.npz", groups=tmp_path / "groups.txt", folds=4, **flags),
        ),
        (
            evaluate(sets[:12], labels[:12], model, test=(sets[12:], labels[12:])),
            binary("eval", tmp_path / "a.npz", test=tmp_path / "b.npz", **flags),
        ),
    ]:
        assert untimed(found.results) == untimed(json.loads(printed)["results"])


def test_a_regression_is_the_commands(binary, xyz_file, molecules, energies, tmp_path):
    printed = json.loads(binary("eval", xyz_file, regress=True, target="energy", json=True))
    found = evaluate(molecules, energies, regress=True, report=tmp_path / "page.html")
    assert untimed(found.results) == untimed(printed["results"])
    assert "MAE" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_report_keeps_text_as_text(sets, labels, graphs, tmp_path):
    names = np.char.add("<b>", labels)
    evaluate(sets, names, [Sum(), Cdk(alpha=0.6)], report=tmp_path / "page.html", title="<i>")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;s10" in page
    assert "<b>s" not in page
    assert "&lt;i&gt;" in page
    evaluate(graphs, np.arange(9) % 2, folds=2, report=tmp_path / "graphs.html")
    assert "EER" in (tmp_path / "graphs.html").read_text(encoding="utf-8")


def test_duplicates_across_a_split_are_warned_of(sets, labels):
    with pytest.warns(setkern.SetkernWarning, match="identical items"):
        evaluate(sets, labels, test=(sets[:6], labels[:6]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"folds": 1}, "folds"),
        ({"folds": 3, "train_per_class": 1}, "only one"),
        ({"repeats": 2}, "needs train_per_class"),
        ({"groups": [1, 2]}, "2 groups for 24"),
        ({"kernels": []}, "no kernels"),
        ({"report": "no/such/folder/page.html"}, "page.html"),
    ],
)
def test_a_bad_protocol_is_refused(arguments, message, sets, labels):
    with pytest.raises(ValueError, match=message):
        evaluate(sets, labels, **arguments)


def test_a_paired_interval_has_the_width_of_the_formula():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 2
    weak = 2 * y - 1 + rng.normal(0, 1.5, 2000)
    strong = weak + 0.5 * (2 * y - 1)
    found = setkern.difference(y, strong, weak)
    gains = ((strong > 0) == y) * 1.0 - ((weak > 0) == y)
    assert found.accuracy.estimate == pytest.approx(gains.mean())
    margin = 1.96 * gains.std() / np.sqrt(2000)
    assert found.accuracy.high - found.accuracy.estimate == pytest.approx(margin, rel=0.15)
    assert found.eer.estimate == pytest.approx(setkern.eer(y, strong) - setkern.eer(y, weak))
    assert found.eer.high < 0
    assert setkern.difference(y, weak, weak).eer == (0, 0, 0)


def test_the_diagnostics_are_the_commands(binary, sets, labels, tmp_path):
    setkern.save_keypoints(tmp_path / "sets.npz", sets, labels)
    printed = binary("eval", tmp_path / "sets.npz", kernel="cdk-paper", iterations=3, json=True)
    printed = json.loads(printed)["results"][0]["diagnostics"]
    found = CdkPaper(iterations=3).fit(sets).diagnostics(sets)
    assert {key: getattr(found, key) for key in printed} == printed
    assert found.lipschitz == pytest.approx(found.zeta * np.exp(found.zeta))
    with pytest.raises(ValueError, match="rank"):
        Cdk(rank=4).fit(sets).diagnostics(sets)


def test_the_energy_without_context_is_that_of_a_gibbs_distribution(sets):
    kernel = CdkPaper(alpha=0, beta=0.5, descriptor_norm="none").fit(sets[:4])
    points = np.vstack([one.descriptors for one in sets[:4]]).astype(float)
    total = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 0.5).sum()
    assert_allclose(kernel.diagnostics(sets[:4]).gaussian_norm, total, rtol=1e-5)
    assert_allclose(kernel.energy(sets[:4]), -0.5 * np.log(total), rtol=1e-5)


def test_a_named_constellation_has_its_descriptors_defaults(digits, tmp_path):
    pictures = digits.items[:8]
    named = Extractor(features="shape-context", named=True).transform(pictures)
    unnamed = Extractor(features="shape-context").transform(pictures)
    expected = Cdk(features="shape-context").fit_transform(pictures)
    setkern.save_keypoints(tmp_path / "named.npz", named)
    stored = setkern.load_dataset(tmp_path / "named.npz").items
    rebuilt = [
        Constellation(one.xy, one.descriptors, one.angle, features="shape-context")
        for one in unnamed
    ]
    for items in (named, rebuilt, list(Items(iter(named))[:]), Items(named), stored):
        assert_array_equal(Cdk().fit_transform(pickle.loads(pickle.dumps(items))), expected)

    assert [one.features for one in (named[0], unnamed[0])] == ["shape-context", None]
    assert not np.allclose(Cdk().fit_transform(unnamed), expected)
    other = Extractor(features="dense-sift", named=True).transform(pictures)
    with pytest.raises(ValueError, match="dense-sift and shape-context"):
        Cdk().fit(named + other)
    with pytest.raises(ValueError, match="dense-sift descriptors"):
        Cdk().fit(named).transform(other)
