"""Python reads what the command reads, and what its users hold in memory."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import setkern
from setkern import Cdk, Classifier, Graph, Items, SetkernWarning, Sum, Svm, load_dataset

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 9, 3), dtype=np.uint8)


@pytest.mark.parametrize("names", [("genuine", "impostor"), ("match", "nonmatch"), ("yes", "no")])
def test_names_say_which_side_is_positive(names, binary, tmp_path):
    truth, scores = np.array(names)[[0, 0, 0, 1, 1]], np.array([0.9, 0.8, 0.3, 0.4, 0.1])
    (tmp_path / "t.csv").write_text(
        "".join(f"{t},{-s}\n" for t, s in zip(truth, scores, strict=True))
    )
    printed = json.loads(binary("eer", tmp_path / "t.csv", json=True, lower_is_better=True))
    assert setkern.eer(truth, scores) == pytest.approx(1 / 3)
    assert setkern.eer(truth, -scores, lower_is_better=True) == printed["eer"]
    assert setkern.eer_threshold(truth, -scores, lower_is_better=True) == printed["threshold"]
    assert setkern.eer(truth, scores, classes=names) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([2, 10], "int32"),
        ([2, 10], "Int64"),
        ([2, 10], "object"),
        ([2, 10], "category"),
        ([-1.0, 1.0], "float32"),
        ([-1.0, 1.0], "Float64"),
        ([False, True], "bool"),
        ([False, True], "boolean"),
        (["1.0", "True"], "string"),
    ],
)
def test_labels_keep_their_type_in_a_model_and_its_file(values, dtype, sets, labels, tmp_path):
    expected = np.array(values)[(labels == "s1").astype(int)]
    y = pd.Series(expected).astype(dtype)
    model = Classifier().fit(sets, y)
    model.save(tmp_path / "model")
    loaded = Classifier.load(tmp_path / "model")
    gram = Cdk().fit_transform(sets)
    for found in (model.predict(sets), loaded.predict(sets), Svm().fit(gram, y).predict(gram)):
        assert found.tolist() == expected.tolist()
        assert type(found.tolist()[0]) is type(values[0])
    assert_array_equal(loaded.decision_function(sets), model.decision_function(sets))
    assert setkern.eer(y, model.decision_function(sets)) == 0


def test_float_labels_are_the_commands_classes(sets, labels, binary, table, tmp_path):
    y = (labels == "s1").astype(float)
    Classifier().fit(sets, y).save(tmp_path / "model")
    setkern.save_keypoints(tmp_path / "sets.npz", sets, y)
    printed = table(binary("predict", tmp_path / "model", tmp_path / "sets.npz"))
    assert_array_equal(printed["label"], y.astype(int).astype(str))
    assert_array_equal(printed["label"], load_dataset(tmp_path / "sets.npz").labels)


@pytest.mark.parametrize("dtype", ["Int64", "string", "object"])
def test_a_missing_label_is_named(dtype, sets):
    with pytest.raises(ValueError, match="label of item 2 is missing"):
        Classifier().fit(sets[:4], pd.Series([0, 1, None, 1], dtype="Int64").astype(dtype))


def test_nullable_tables_are_numbers():
    frame = pd.DataFrame({"x": [1, 2], "y": [0.5, 3]}).convert_dtypes()
    assert setkern.Constellation(frame, frame).xy.tolist() == [[1, 0.5], [2, 3]]


@pytest.mark.parametrize("picture", [PIXELS, PIXELS[..., 0], PIXELS[..., :1]])
def test_one_picture_is_not_many(picture):
    with pytest.raises(ValueError, match="looks like one picture"):
        Items(picture)
    assert len(Items([picture])) == 1


@pytest.mark.parametrize("pixels", [PIXELS, PIXELS[..., 0], PIXELS[..., [0, 0, 0]]])
def test_a_picture_has_the_same_pixels_by_every_way_in(pixels, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(pixels).save(tmp_path / "a.png", exif=exif)
    from_file = load_dataset(tmp_path / "a.png").items[0]
    assert from_file.shape[:2] == (9, 6)
    with Image.open(tmp_path / "a.png") as image:
        assert_array_equal(Items([image])[0], from_file, strict=True)
    assert_array_equal(Items([np.rot90(pixels, -1)])[0], from_file, strict=True)


def test_range_and_background_are_warned_of_and_can_be_set(tmp_path):
    grey = PIXELS[..., 0]
    Image.fromarray(grey.astype(np.uint16) * 16).save(tmp_path / "deep.png")
    Image.fromarray(np.dstack([np.full_like(grey, 255), grey])).save(tmp_path / "light.png")
    for name, option, value in [
        ("deep", "pixel_range", (0, 4080)),
        ("light", "background", "black"),
    ]:
        with pytest.warns(SetkernWarning, match=option.replace("_", "-")):
            load_dataset(tmp_path / f"{name}.png")
        assert_array_equal(load_dataset(tmp_path / f"{name}.png", **{option: value}).items[0], grey)

    Image.fromarray(grey).save(tmp_path / "keyed.png", transparency=7)
    with (
        Image.open(tmp_path / "keyed.png") as image,
        pytest.raises(TypeError, match="load_dataset"),
    ):
        Items([image])


def test_a_data_set_outlives_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    Image.fromarray(PIXELS).save(tmp_path / "data/a.png")
    monkeypatch.chdir(tmp_path)
    items = load_dataset("data").items
    monkeypatch.chdir("data")
    assert_array_equal(items[0], PIXELS)


@pytest.mark.filterwarnings("ignore:the Gram matrix is nearly constant")
def test_edge_weights_have_no_unit_but_a_range():
    def path(weight):
        return Graph(np.eye(3, k=1) * weight, np.eye(3))

    assert_allclose(Cdk().fit_transform([path(1), path(1e15), path(1e-14)]), 1, atol=1e-4)
    for weight in (1e20, -1e20, 1e-20):
        with pytest.raises(ValueError, match=r"item 1: the largest edge weight .* not 1e-?20"):
            Cdk().fit_transform([path(1), path(weight)])
        assert_allclose(Sum().fit_transform([path(1), path(weight)]), 1)
