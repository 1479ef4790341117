import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal

from setkern import (
    Cdk,
    CdkPaper,
    Classifier,
    Constellation,
    Embedding,
    SetkernWarning,
    Sum,
    Svm,
    config_context,
)


@pytest.fixture(scope="module")
def endless():
    """A kernel and sets whose Gram matrix would take hours, in small steps."""
    rng = np.random.default_rng(0)
    one = Constellation(rng.random((40, 2)), rng.random((40, 4)))
    return Cdk(iterations=200), [one] * 2000


@pytest.fixture
def ctrl_c_works():
    """A shell starts background jobs with SIGINT ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def thread_ids():
    return {thread.id for thread in psutil.Process().threads()}


def test_every_stage_reports_its_end(sets, capsys):
    calls = []
    with config_context(progress=lambda *call: calls.append(call)):
        CdkPaper(iterations=2).fit_transform(sets)
    ended = [(stage, total) for stage, done, total in dict.fromkeys(calls) if done == total]
    assert ended[-3:] == [("normaliser 1", 300), ("normaliser 2", 300), ("Gram matrix", 300)]
    with config_context(progress=True):
        Cdk().fit_transform(sets)
        assert capsys.readouterr().err.endswith("\rGram matrix: 300 of 300\n")
        with config_context(progress=False):
            Cdk().fit_transform(sets)
    Cdk().fit_transform(sets)
    assert capsys.readouterr().err == ""


@pytest.mark.usefixtures("ctrl_c_works")
def test_another_thread_runs_meanwhile_and_its_ctrl_c_stops_the_call(endless):
    kernel, items = endless
    kernel.fit(items)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        kernel.transform(items)


@pytest.mark.parametrize(
    ("estimator", "form"),
    [
        (Svm(cost=1e12), lambda values: values @ values.T),
        (Svm(kernel="linear", cost=1e12), lambda values: np.tile(values, 2048)),
        (Classifier(Sum(base="linear", descriptor_norm="none"), cost=1e12), None),
        (Classifier(Embedding(Sum(beta=50, descriptor_norm="none")), cost=1e12), None),
    ],
    ids=["kernel", "linear", "kernel model", "linear model"],
)
@pytest.mark.usefixtures("ctrl_c_works")
@pytest.mark.filterwarnings("ignore::setkern.SetkernWarning")
def test_ctrl_c_ends_the_svms_thread(estimator, form):
    """No line separates these 500 classes, so the solvers would take hours to reach their caps."""
    values = np.random.default_rng(0).normal(size=(1500, 2))
    data = form(values) if form else [Constellation([[0, 0]], [row]) for row in values]
    others, solving = thread_ids(), set()

    def interrupt(stage, done, total):
        if stage.startswith("SVM") and 0 < done < total:
            solving.update(thread_ids() - others)
            signal.raise_signal(signal.SIGINT)

    with config_context(threads=1, progress=interrupt), pytest.raises(KeyboardInterrupt):
        estimator.fit(data, np.arange(1500) % 500)
    assert solving
    while solving & thread_ids():
        time.sleep(0.01)


def test_a_memory_limit_refuses_what_would_not_fit(endless):
    kernel, items = endless
    with config_context(memory="1M"), pytest.raises(ValueError, match="memory"):
        kernel.fit_transform(items)
    with pytest.raises(ValueError, match="plenty"), config_context(memory="plenty"):
        pass


def test_an_exception_from_the_progress_function_stops_the_call(endless):
    def give_up(stage, done, total):
        if stage == "Gram matrix":
            raise TimeoutError(f"{total} pairs")

    kernel, items = endless
    with config_context(progress=give_up), pytest.raises(TimeoutError, match="2001000 pairs"):
        kernel.fit_transform(items)


def test_the_number_of_threads_changes_no_bit(sets):
    grams = []
    for threads in (1, 3):
        with config_context(threads=threads):
            grams.append(CdkPaper(iterations=2, gram_norm="none").fit_transform(sets))
    assert_array_equal(*grams)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the platform cannot fork")
def test_a_forked_child_computes_without_dask():
    script = """if True:
        import os, sys, setkern
        sets = [setkern.Constellation([[0, 0]], [[1]])]
        setkern.Cdk().fit_transform(sets)
        if os.fork():
            sys.exit(os.wait()[1] != 0)
        print(setkern.Cdk(gram_norm="cosine").fit_transform(sets), "distributed" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[[1.]] False\n"


def test_rusts_warnings_are_pythons(sets):
    with pytest.warns(SetkernWarning, match="nearly the identity"):
        Cdk(alpha=1, beta=0.001).fit_transform(sets)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("threads", 0, ValueError),
        ("threads", 10**9, ValueError),
        ("threads", 1.5, TypeError),
        ("progress", "yes", TypeError),
        ("client", "an address", TypeError),
        ("group_size", -1, ValueError),
    ],
)
def test_bad_settings_are_named(name, value, error):
    with pytest.raises(error, match=f"{name} must be"), config_context(**{name: value}):
        pass
