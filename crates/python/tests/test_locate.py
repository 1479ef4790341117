import json

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import setkern


def texture(seed):
    knots = np.random.default_rng(seed).uniform(0, 255, (40, 50))
    return ndimage.zoom(knots, 6, order=1).astype(np.uint8)


WHOLE = texture(0)
PART = np.rot90(WHOLE[60:180, 100:220])


def test_a_part_is_found_as_the_command_finds_it(binary, tmp_path):
    location = setkern.locate(PART, WHOLE, map="affine", seed=3)
    assert location
    corners = [[219.5, 59.5], [219.5, 179.5], [99.5, 179.5], [99.5, 59.5]]
    np.testing.assert_allclose(location.outline, corners, atol=0.5)
    sent = location.xy_a @ location.transform[:2, :2].T + location.transform[:2, 2]
    np.testing.assert_allclose(sent, location.xy_b, atol=3)

    paths = [tmp_path / "part.png", tmp_path / "whole.png"]
    for path, pixels in zip(paths, [PART, WHOLE], strict=True):
        Image.fromarray(pixels).save(path)
    answer = json.loads(binary("match", *paths, locate=True, json=True, map="affine", seed=3))
    assert answer["transform"] == location.transform.tolist()
    assert (answer["links"], answer["map"]) == (len(location.links.a), location.map)


def test_what_is_absent_is_false_and_has_no_links():
    location = setkern.locate(texture(1)[:100, :100], WHOLE)
    assert not location
    assert location.transform is None
    assert (location.links.score.shape, location.xy_b.shape) == ((0,), (0, 2))
    with pytest.warns(setkern.SetkernWarning, match="no keypoints in A"):
        assert not setkern.locate(np.zeros((9, 9), np.uint8), WHOLE).found


def test_constellations_are_linked_by_their_own_indices():
    random = np.random.default_rng(0)
    xy, descriptors = random.random((90, 2)), random.random((90, 16))
    whole = setkern.Constellation(xy=xy, descriptors=descriptors)
    part = setkern.Constellation(xy=3 * xy[60:] + 5, descriptors=descriptors[60:])
    location = setkern.locate(part, whole)
    assert location.map == "similarity"
    assert sorted(location.links.a) == list(range(30))
    assert (location.links.b == location.links.a + 60).all()


def test_bad_arguments_are_explained():
    with pytest.raises(ValueError, match="similarity, affine, homography"):
        setkern.locate(PART, WHOLE, map="rigid")
    with pytest.raises(ValueError, match="max-error"):
        setkern.locate(PART, WHOLE, max_error=-1)
    graph = setkern.Graph(np.eye(3, k=1), np.eye(3))
    with pytest.raises(ValueError, match="holds graphs"):
        setkern.locate(graph, graph)
