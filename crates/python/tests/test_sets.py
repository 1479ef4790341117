import pickle

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import sparse

from setkern import Cdk, Constellation, Extractor, Graph, Items, SetkernWarning, Sum, point_block

XY = np.arange(8.0).reshape(4, 2)
VALUES = np.arange(12.0).reshape(4, 3)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "form",
    [
        *(lambda a, t=t: a.astype(t) for t in ("f2", "f4", ">f4", ">f8", "g", "i4", "u1")),
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=0)[::2],
        lambda a: a[::-1].copy()[::-1],
        unaligned,
        np.ndarray.tolist,
    ],
)
def test_any_type_and_layout_gives_the_same_set(form):
    made = Constellation(xy=form(XY), descriptors=form(VALUES), angle=form(XY[:, 0].copy()))
    assert_array_equal(made.xy, XY)
    assert_array_equal(made.descriptors, VALUES)
    assert_array_equal(made.angle, XY[:, 0])


def test_arrays_are_copied_and_survive_pickling():
    values = VALUES.astype(np.float32)
    made = Constellation(XY, values, scale=[1, 2, 3, 4], image_size=(9, 8))
    values[:] = 0
    again = pickle.loads(pickle.dumps(Items([made])))[0]
    assert_array_equal(again.descriptors, VALUES)
    assert (again.scale.tolist(), again.image_size, len(again)) == ([1, 2, 3, 4], (9, 8), 4)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"xy": XY.T}, ValueError, r"xy must have shape \(n, 2\), not \(2, 4\)"),
        ({"descriptors": VALUES[:3]}, ValueError, r"descriptors must have shape \(4, d\)"),
        ({"descriptors": [[1], [1, 2], [1], [1]]}, ValueError, "rows of equal length"),
        ({"descriptors": VALUES * 1j}, TypeError, "real numbers, not complex128"),
        ({"descriptors": None}, TypeError, "real numbers, not NoneType"),
        ({"descriptors": VALUES * 1e300}, ValueError, "point 0 has a NaN, infinite"),
        ({"xy": np.where(XY == 5, np.nan, XY)}, ValueError, "point 2 has a NaN.* y"),
        ({"angle": [0, 90, 180, 270]}, ValueError, "point 1 .* looks like degrees"),
        ({"image_size": (0, 5)}, ValueError, "image width must be positive"),
    ],
)
def test_bad_arrays_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        Constellation(**{"xy": XY, "descriptors": VALUES, **arguments})


def test_opencv_keypoints_agree_with_our_own_sift():
    noise = np.random.default_rng(0).random((128, 128))
    blobs = cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 3), None, 0, 255, cv2.NORM_MINMAX)
    picture = blobs.astype(np.uint8)
    theirs = Constellation.from_opencv(*cv2.SIFT.create().detectAndCompute(picture, None))
    (ours,) = Extractor(features="sift", max_points=0).transform([picture])
    nearest = point_block(theirs, ours, Sum(beta=0.2)).argmax(axis=1)
    assert len(theirs) > 50
    assert np.median(np.abs(theirs.xy - ours.xy[nearest])) < 0.3
    assert np.median(np.cos(theirs.angle - ours.angle[nearest])) > 0.999
    assert np.median(np.abs(theirs.scale / ours.scale[nearest] - 1)) < 0.01


def test_opencv_without_keypoints_or_without_angles():
    flat = np.zeros((32, 32), np.uint8)
    empty = Constellation.from_opencv(*cv2.SIFT.create().detectAndCompute(flat, None))
    upright = Constellation.from_opencv([cv2.KeyPoint(1, 2, 6)], [[1, 2]])
    assert upright.angle.tolist() == [0]
    with pytest.warns(SetkernWarning, match="no keypoints in 1 of 2 items"):
        assert_array_equal(Cdk(gram_norm="cosine").fit_transform([empty, upright]), np.eye(2))
    with pytest.raises(TypeError, match="KeyPoint"):
        Constellation.from_opencv(XY, VALUES)
    with pytest.raises(ValueError, match="1 keypoints but no descriptors"):
        Constellation.from_opencv([cv2.KeyPoint(1, 2, 6)], None)


def test_pictures_in_any_form(digits):
    grey = np.stack(list(digits.items[:3]))
    extract = Extractor(features="dense-sift").transform
    expected = [made.descriptors for made in extract(digits.items[:3])]
    for form in (grey, np.asfortranarray(grey), grey[..., None], map(Image.fromarray, grey)):
        assert_array_equal([made.descriptors for made in extract(form)], expected)
    red = np.zeros((8, 12, 3), np.uint8) + np.uint8([255, 0, 0])
    (colours,) = Extractor(features="colour").transform([red])
    assert_allclose(colours.descriptors[0], [1, 0, 0])
    assert colours.image_size == (12, 8)


@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        ([], ValueError, "no items"),
        ("photos", TypeError, "load_dataset"),
        (Constellation(XY, VALUES), TypeError, "not one Constellation"),
        ([VALUES], TypeError, "item 0 must be a Constellation.* float64"),
        ([(XY, VALUES)], TypeError, "not tuple"),
        ([np.zeros((4, 4, 4), np.uint8)], ValueError, r"shape \(4, 4, 4\)"),
        ([np.zeros((0, 4), np.uint8)], ValueError, "4 × 0"),
        ([Image.new("P", (4, 4))], TypeError, "mode P"),
        ([Constellation(XY, VALUES), np.zeros((4, 4), np.uint8)], TypeError, "one kind"),
    ],
)
def test_bad_items_are_named(items, error, message):
    with pytest.raises(error, match=message):
        Items(items)


def test_items_index_like_an_array(sets):
    items = Items(sets)
    for chosen in (items[[5, 7]], items[5:8:2], items[np.isin(range(24), [5, 7])]):
        assert_array_equal([made.xy for made in chosen], [sets[5].xy, sets[7].xy])
    assert_array_equal(items[-1].xy, sets[-1].xy)
    for key in (24, -25, [24]):
        with pytest.raises(IndexError):
            items[key]


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.lil_array, np.array])
def test_any_sparse_format_gives_the_same_graph(form):
    weights = np.triu(VALUES @ VALUES.T, 1)
    (found,) = pickle.loads(pickle.dumps(Items([Graph(form(weights), VALUES)])))[0].adjacency
    assert_array_equal(found.toarray(), weights)


def test_repeated_entries_add_up_as_in_scipy():
    twice = sparse.coo_array(([1, 1, 0], ([0, 0, 2], [1, 1, 3])), shape=(4, 4))
    (found,) = Graph(twice, VALUES).adjacency
    assert (found[0, 1], found.nnz, twice.nnz) == (2, 1, 3)


@pytest.mark.parametrize(
    ("adjacency", "error", "message"),
    [
        (sparse.eye(3), ValueError, r"shape \(4, 4\), not \(3, 3\)"),
        ([sparse.eye(4), sparse.eye(4) * np.inf], ValueError, "cell 1 has a weight"),
        ([], ValueError, "at least one"),
        (sparse.eye(4) * 1j, TypeError, "real numbers"),
        (None, TypeError, "a matrix or a list"),
    ],
)
def test_bad_adjacency_is_named(adjacency, error, message):
    with pytest.raises(error, match=message):
        Graph(adjacency, VALUES)


def test_arrays_unpickled_from_unaligned_buffers(sets, graphs):
    for items in (sets[:3], Items(sets[:3]), graphs[:3], Items(graphs[:3])):
        buffers = []
        pickled = pickle.dumps(items, 5, buffer_callback=buffers.append)
        shifted = [memoryview(b"." + buffer.raw().tobytes())[1:] for buffer in buffers]
        assert shifted
        again = pickle.loads(pickled, buffers=shifted)
        assert_array_equal(Cdk().fit_transform(again), Cdk().fit_transform(items))
