import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import setkern
from setkern import Cdk, Items, Kernel, Molecule, Soap


@pytest.mark.parametrize("options", [{}, {"cutoff": 2.5}])
def test_the_matrix_is_the_commands(options, binary, molecules, xyz_file, tmp_path):
    binary("gram", xyz_file, output=tmp_path / "g.npy", **options)
    read = setkern.load_dataset(xyz_file).items
    for items in (molecules, read, list(read), pickle.loads(pickle.dumps(read))):
        for kernel in (Soap(**options), Kernel(**options)):
            assert_array_equal(kernel.fit_transform(items), np.load(tmp_path / "g.npy"))


def test_points_with_descriptors_are_those_of_an_npz(binary, tmp_path):
    points, descriptors = np.random.default_rng(0).random((2, 12, 3))
    np.savez(tmp_path / "p.npz", offsets=[0, 5, 5, 12], xy=points, descriptors=descriptors)
    binary("gram", tmp_path / "p.npz", output=tmp_path / "g.npy")
    spans = slice(5), slice(0), slice(5, 12)
    clouds = [Molecule(points[span], descriptors=descriptors[span]) for span in spans]
    with pytest.warns(setkern.SetkernWarning, match="no atoms in 1 of 3 items"):
        assert_array_equal(Soap().fit_transform(clouds), np.load(tmp_path / "g.npy"))
    assert (clouds[0].elements, repr(clouds[0])) == (None, "<Molecule of 5 points>")


def test_motion_order_and_spelling_change_nothing(molecules):
    turned = Rotation.from_rotvec([0.3, -1, 2]).apply(molecules[0].positions.copy()) + 5
    twin = Molecule(turned[::-1], ["h", np.int64(1), 8.0])
    assert twin.elements == ["H", "H", "O"]
    kernel = pickle.loads(pickle.dumps(Soap().fit(molecules[:9])))
    rows = kernel.transform([molecules[0], twin, molecules[1]])
    assert_allclose(rows[1], rows[0], rtol=1e-9)
    assert np.abs(rows[2] / rows[0] - 1).max() > 1e-4


def test_molecules_are_classified(molecules, energies):
    is_high = energies > np.median(energies)
    model = setkern.Classifier(cost=1e4).fit(molecules[:45], is_high[:45])
    assert model.options_["kernel"] == "soap"
    assert pickle.loads(pickle.dumps(model)).score(molecules[45:], is_high[45:]) > 0.75


def test_ase_atoms_are_converted_unless_periodic():
    atoms = SimpleNamespace(positions=np.eye(3), numbers=np.array([8, 1, 1]), pbc=[False] * 3)
    assert Molecule.from_ase(atoms).elements == ["O", "H", "H"]
    atoms.pbc[2] = True
    with pytest.raises(ValueError, match="periodic"):
        Molecule.from_ase(atoms)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"positions": np.ones((2, 2))}, ValueError, r"shape \(n, 3\)"),
        ({"positions": [[0, 0, 0], [0, np.nan, 0]]}, ValueError, "point 1"),
        ({"elements": ["C"]}, ValueError, "elements"),
        ({"elements": ["C", "Zz"]}, ValueError, "Zz"),
        ({"elements": [6, 300]}, ValueError, "300"),
        ({"elements": "CO"}, TypeError, "must be a list"),
        ({"elements": None}, TypeError, "either elements or descriptors"),
        ({"descriptors": np.eye(2)}, TypeError, "either elements or descriptors"),
    ],
)
def test_bad_arrays_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        Molecule(**{"positions": np.eye(3)[:2], "elements": ["C", "O"], **arguments})


def test_items_that_do_not_go_with_molecules_are_named(molecules, sets):
    with pytest.raises(ValueError, match="soap"):
        Cdk().fit(molecules)
    with pytest.raises(ValueError, match="molecule"):
        Soap().fit(molecules).transform(sets)
    with pytest.raises(ValueError, match="compared whole"):
        setkern.point_block(*molecules[:2])
    with pytest.raises(TypeError, match="one kind"):
        Items([molecules[0], sets[0]])
    with pytest.raises(ValueError, match="descriptors"):
        Soap().fit_transform([molecules[0], Molecule(np.eye(3), descriptors=np.eye(3))])
