import os
import pickle

import psutil
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from sklearn.base import clone

import setkern
from setkern import Cdk, CdkPaper, Combination, Embedding, Nested, Pyramid, Sum, config_context

PAPER = CdkPaper(iterations=2, gram_norm="none")


@pytest.fixture(scope="module")
def client():
    # The tests kill several workers, and a task may be waiting on each of them.
    settings = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"allowed_failures": 20}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **settings) as cluster,
        Client(cluster) as client,
    ):
        yield client


def assert_same_on_the_cluster(estimator, train, new, **settings):
    local, shared = clone(estimator), clone(estimator)
    expected = local.fit_transform(train), local.transform(new)
    with config_context(**settings):
        assert_array_equal(shared.fit_transform(train), expected[0])
        assert_array_equal(pickle.loads(pickle.dumps(shared)).transform(new), expected[1])


@pytest.mark.parametrize(
    "estimator",
    [
        Cdk(),
        PAPER,
        CdkPaper(tolerance=1e-3, codebook=8, gram_norm="none"),
        Cdk(rank=8),
        Sum(rank=4, whiten=True),
        CdkPaper(whiten=True),
        Cdk(context_norm="mean", levels="all"),
        Pyramid(depth=2),
        Combination([Sum(), PAPER]),
        Embedding(landmarks=32),
    ],
    ids=repr,
)
def test_results_have_the_local_bits(estimator, client, sets):
    assert_same_on_the_cluster(estimator, sets[:17], sets[17:], client=client)


def test_pictures_and_graphs(client, digits, graphs):
    for kernel in (CdkPaper(features="dense-sift"), Nested(features="colour")):
        assert_same_on_the_cluster(kernel, digits.items[:9], digits.items[9:12], client=client)
    assert_same_on_the_cluster(PAPER, graphs[:7], graphs[7:], client=client, group_size=3)
    extractor = setkern.Extractor(features="dense-sift")
    with config_context(client=client):
        found = [made.descriptors for made in extractor.transform(digits.items)]
    assert_array_equal(found, [made.descriptors for made in extractor.transform(digits.items)])


@pytest.mark.parametrize(
    "kernel", [Cdk(), CdkPaper(), Sum(), setkern.Wl(), setkern.WlOa()], ids=repr
)
def test_networkx_graphs(kernel, client, networks):
    unseen = networks[0].copy()
    unseen.nodes[0]["element"] = "Xe"
    new = [unseen, *networks[17:]]
    assert_same_on_the_cluster(kernel, networks[:17], new, client=client, group_size=4)


def test_molecules(client, molecules):
    new = [setkern.Molecule(molecules[0].positions, ["S", "H", "H"]), *molecules[9:12]]
    assert_same_on_the_cluster(setkern.Soap(), molecules[:9], new, client=client, group_size=4)


@pytest.mark.parametrize(
    ("estimator", "stage"),
    [
        (Cdk(), "Gram tiles"),
        (PAPER, "normalisers"),
        (PAPER, "Gram tiles"),
        (Embedding(landmarks=32), "embedding"),
    ],
    ids=repr,
)
def test_a_worker_is_killed_midway(estimator, stage, client, sets):
    client.wait_for_workers(2)
    workers = client.run(os.getpid)
    killed = []

    def kill_the_fuller(name, done, total):
        if name == stage and done == total // 3 and not killed:
            held = client.has_what()
            killed.append(max(held, key=lambda address: len(held[address])))
            psutil.Process(workers[killed[0]]).kill()

    settings = {"client": client, "group_size": 3, "progress": kill_the_fuller}
    assert_same_on_the_cluster(estimator, sets, sets[:5], **settings)
    assert killed[0] not in client.nthreads()


def test_a_task_depends_only_on_its_own_groups(client, sets, monkeypatch):
    reach, tasks, submit = {}, [], client.submit

    def spy(function, *arguments, **keywords):
        future, name = submit(function, *arguments, **keywords), function.__name__
        inputs = [reach[a.key] for a in arguments if hasattr(a, "key")]
        own = [len(pickle.loads(arguments[0]))] if name == "_unpack" else []
        reach[future.key] = sum(own + inputs)
        tasks.append((name, reach[future.key]))
        return future

    monkeypatch.setattr(client, "submit", spy)
    with config_context(client=client, group_size=6):
        CdkPaper(iterations=2).fit_transform(sets)
    assert tasks.count(("_unpack", 6)) == 4
    assert (tasks.count(("_tile", 6)), tasks.count(("_tile", 12))) == (4, 6)
    # K⁰ takes one pass, and each iteration two, of which one is within groups.
    assert (tasks.count(("_reduce", 0)), tasks.count(("_measure", 12))) == (5, 3 * 6)
    assert max(items for _, items in tasks) == 12


def test_errors_and_warnings_reach_the_caller(client, sets):
    negative = setkern.Constellation([[0, 0]], [[-1] * 6])
    with config_context(client=client, group_size=10):
        with pytest.raises(ValueError, match=r"item 4: .*negative.* within items 20 to 24"):
            Sum(base="hi").fit_transform([*sets, negative])
        with pytest.warns(setkern.SetkernWarning, match="nearly the identity"):
            Cdk(alpha=1, beta=0.001).fit_transform(sets)
