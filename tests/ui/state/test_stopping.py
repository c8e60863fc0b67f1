"""Work stops at a checkpoint when nobody wants it, and costs nobody else their result."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from streamlit.runtime.scriptrunner import StopException

from nlpeval.analysis.slices.discovery import discover
from nlpeval.analysis.uncertainty.differences import Method
from nlpeval.analysis.uncertainty.resampling import bootstrap
from nlpeval.core.measure import mean_of
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec
from nlpeval.metrics.ter import score as ter
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.ui.widgets import progress
from nlpeval.utils.cache import Cache
from nlpeval.utils.cancellation import cancellable, checkpoint, listening

PATIENCE = 60  # Seconds, after which a test fails instead of hanging.


class Stopped(BaseException):
    pass


def stop():
    raise Stopped


def stopping_after(count):
    remaining = iter(range(count))
    return listening(lambda: next(remaining, None) is None and stop())


def checkpoints_in(work):
    passed = []
    with listening(lambda: passed.append(1)):
        work()
    return len(passed)


def test_a_loop_is_left_as_it_is_when_nobody_listens():
    items = [1, 2]
    with listening(stop):
        pass
    assert cancellable(items) is items


@pytest.mark.parametrize("metric", ["ter", "meteor", "cider", "rougeLsum", "meaning"])
def test_a_slow_metric_can_stop_at_each_pair(metric):
    few = Corpus([["a cat sat"] * 20] * 5, [["the cat sat down"]] * 20)
    spec = parse_spec(metric)
    assert checkpoints_in(lambda: spec.measure(few)) > 100


def test_compiled_ter_can_stop_between_parts_and_counts_the_same(monkeypatch):
    corpus = Corpus([["a b c", "c b"], ["b", "a c b"]], [["a b", "c a b"], ["b c"]])
    expected = [measure.stats.tolist() for measure in ter.ter(corpus)]
    monkeypatch.setattr(ter, "COMPILE_FROM", 0)
    monkeypatch.setattr(ter, "_PAIRS_AT_ONCE", 2)
    assert [measure.stats.tolist() for measure in ter.ter(corpus)] == expected
    assert checkpoints_in(lambda: ter.ter(corpus)) >= 3


def test_resampling_can_stop():
    measure = mean_of("Mean", np.arange(5000.0))
    assert checkpoints_in(lambda: bootstrap([measure], seed=0)) >= 10


@pytest.mark.parametrize("name", ["squad", "score"])
def test_work_that_was_stopped_again_and_again_ends_as_if_it_never_was(name, monkeypatch):
    monkeypatch.setenv("NLPEVAL_NO_PIPELINE", "1")
    task = TASKS[name]
    request = sample_request(task, task.samples[0])

    def findings(cache):
        evaluation = task.run(request, cache).evaluation
        found = discover(evaluation, evaluation.systems[0], None, Method())
        return found.tried, [(each.slice, each.p) for each in (*found.findings, *found.weakest)]

    cache = Cache()
    for count in (1, 3, 10, 100):
        with pytest.raises(Stopped), stopping_after(count):
            findings(cache)
    assert findings(cache) == findings(Cache())


def test_a_step_carries_on_for_another_thread_that_waits_for_it():
    cache, is_waiting, other = Cache(), Event(), []

    def wait():
        with listening(is_waiting.set):
            return cache.get("step", lambda: "started again")

    def step():
        other.append(threads.submit(wait))
        assert is_waiting.wait(PATIENCE)
        return cache.get("inner step", lambda: checkpoint() or "carried on")

    with ThreadPoolExecutor() as threads, stopping_after(1):
        assert cache.get("step", step) == other[0].result(PATIENCE) == "carried on"
        with pytest.raises(Stopped):
            checkpoint()


def test_a_thread_can_stop_waiting_and_then_the_step_can_stop():
    cache = Cache()

    def wait():
        with listening(stop):
            cache.get("step", str)

    def step():
        assert isinstance(threads.submit(wait).exception(PATIENCE), Stopped)
        checkpoint()

    with ThreadPoolExecutor() as threads, pytest.raises(Stopped), stopping_after(1):
        cache.get("step", step)
    assert cache.get("step", lambda: "afresh") == "afresh"


def test_a_page_whose_run_is_over_stops_its_work_after_a_grace(monkeypatch):
    def run_is_over():
        raise StopException

    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    monkeypatch.setattr(progress, "_raise_if_run_is_over", run_is_over)
    with progress.working("Scoring"):
        checkpoint()
        clock.now += 0.1
        checkpoint()
        clock.now += 1
        with pytest.raises(StopException):
            checkpoint()
