"""Finished results are found again, and only for the very data and question that they are of."""

import gc
import weakref
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from engine.base import silent
from engine.edits.campaign import add_rule
from engine.edits.cells import set_cells
from engine.edits.goals import set_goals
from engine.edits.measurements import trust_rows
from engine.edits.naming import rename_column, set_unit
from engine.edits.roles import set_role
from engine.edits.rows import exclude_rows, sort_rows
from engine.planning.goals import Goal
from engine.study import campaign_questions, questions
from engine.study import study as study_module
from engine.study.fingerprints import digest_of_values
from engine.study.planning import Planning
from engine.study.store import Question, Store
from engine.study.study_cache import StudyCache
from engine.wording import advice, tabulation
from tests.support import project_of, smooth


def counting(store, key="key", **more):
    return Question(store, "count", key, lambda _: iter([1, 2, 3]), **more)


def test_only_the_last_stage_of_finished_work_is_kept():
    question = counting(Store())
    stages = question.stages(silent)
    assert (next(stages), next(stages), question.known()) == (1, 2, None)
    stages.close()
    assert question.known() is None
    assert list(question.stages(silent)) == [1, 2, 3]
    assert list(question.stages(silent)) == [3]


def test_an_answer_of_none_is_not_worked_out_again():
    answers = iter([None, "worked out again"])
    question = Question(Store(), "table", (), lambda _: [next(answers)])
    assert [question.answer(), question.answer()] == [None, None]


def test_cancelled_work_keeps_nothing():
    def work(progress):
        yield 1
        raise CancelledError

    question = Question(Store(), "cancelled", (), work)
    with pytest.raises(CancelledError):
        question.answer()
    assert question.known() is None


def test_the_least_used_of_a_kind_goes_first_and_other_kinds_stay():
    store = Store()
    store.put("search", "a", "kept")
    for key in "abac":
        counting(store, key, most=2).answer()
    assert [key for key in "abc" if counting(store, key).known()] == ["a", "c"]
    assert store.get("search", "a") == "kept"


def test_threads_share_a_store():
    store = Store()

    def square(number):
        store.release_large_models()
        return Question(store, "square", number, lambda _: [number**2], 3, number > 3).answer()

    numbers = np.random.default_rng(0).integers(7, size=2000).tolist()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(square, numbers)) == [number**2 for number in numbers]


@pytest.mark.parametrize("kind", [float, object])
def test_a_digest_sees_the_middle_of_a_long_column(kind):
    one = np.arange(5000.0).astype(kind)
    other = one.copy()
    assert digest_of_values(one) == digest_of_values(other)
    other[2500] = -1.0
    assert digest_of_values(one) != digest_of_values(other)


def importance(study):
    return questions.importance(study)


def next_round(study):
    return campaign_questions.next_round(Planning([study]), 2)


def as_shown(study):
    found = next_round(study).answer()
    return (
        tabulation.importance_table(study.data, importance(study).answer()),
        advice.suggestions_table(found.campaign, found.suggestions),
        found.outlook.statement,
    )


@pytest.fixture
def started():
    frame = smooth(16).rename(columns={"a": "a (mm)", "y": "y (g)"})
    cache, project = StudyCache(), replace(project_of(frame, folds=2), is_set_up=True)
    return cache, project, cache.study(project)


OF_THE_MODEL = {
    "name": lambda p: rename_column(p, 0, "width"),
    "name of the result": lambda p: rename_column(p, 3, "mass"),
    "name of a unit": lambda p: set_unit(p, 3, "kg", convert=False),
    "unit": lambda p: set_unit(p, 0, "m", convert=True),
    "role": lambda p: set_role(p, [2], "ignored"),
    "condition": lambda p: set_role(p, [2], "condition"),
    "slider": lambda p: p.with_options(lam_factor=30.0),
    "trust": lambda p: trust_rows(p, frozenset({4}), is_trusted=True),
    "exclusion": lambda p: exclude_rows(p, frozenset({4})),
    "cell": lambda p: set_cells(p, [4], {3: ["9"]}),
}
OF_THE_CAMPAIGN = {
    "rule": lambda p: add_rule(p, "a + b < 0"),
    "goal": lambda p: set_goals(p, {p.shown: Goal("min")}),
    "pending run": lambda p: set_cells(p, [16], {0: ["0.6"], 1: ["0.9"], 2: ["0"]}),
}


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("edit", [*OF_THE_MODEL, *OF_THE_CAMPAIGN])
def test_an_edit_hides_what_it_outdates_and_undo_brings_it_back(started, edit):
    cache, project, before = started
    ranking, advised = importance(before).answer(), next_round(before).answer()
    edited = {**OF_THE_MODEL, **OF_THE_CAMPAIGN}[edit](project)
    after = cache.study(edited)
    assert next_round(after).known() is None
    assert importance(after).known() is (None if edit in OF_THE_MODEL else ranking)
    assert as_shown(after) == as_shown(StudyCache().study(edited))
    undone = cache.study(replace(project, table=replace(project.table)))
    assert importance(undone).known() is ranking
    assert next_round(undone).known() is advised


def test_sorting_outdates_nothing_and_a_slider_leaves_the_map(started):
    cache, project, before = started
    advised, surface = next_round(before).answer(), questions.sigma_lambda(before).answer()
    assert next_round(cache.study(sort_rows(project, 0, descending=True))).known() is advised
    slid = cache.study(project.with_options(sigma_factor=3.0))
    assert questions.sigma_lambda(slid).known() is surface
    assert questions.sigma_lambda(cache.study(project.with_options(sigma=3.0))).known() is None


def test_another_search_of_the_same_rows_has_its_own_results(started):
    _, project, study = started
    (tuning,) = study.tunings
    other = replace(tuning, folds=tuning.folds[::-1])
    assert StudyCache([tuning]).study(project).key == study.key
    assert StudyCache([other]).study(project).key != study.key


@pytest.mark.slow
def test_no_result_keeps_a_large_model_alive(started, monkeypatch):
    monkeypatch.setattr(study_module, "SMALL_UP_TO", 10)
    _, project, _ = started
    cache = StudyCache()
    study = cache.study(project)
    for ask in (
        questions.comparison,
        questions.sigma_lambda,
        questions.drift_of_newest,
        questions.learning,
        questions.as_it_arrived,
        questions.importance,
        questions.effects,
        questions.pairs,
        questions.map_of_rows,
        next_round,
        lambda study: campaign_questions.best(Planning([study])),
    ):
        ask(study).answer()
        assert ask(study).known() is not None
    model = weakref.ref(study.model)
    study = cache.study(exclude_rows(project, frozenset({4})))
    gc.collect()
    assert model() is None
    assert importance(cache.study(project)).known() is not None
