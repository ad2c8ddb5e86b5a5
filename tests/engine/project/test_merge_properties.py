"""What holds for any mix of edits to a source, to the table, and to the files brought in."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.edits import cells, rows
from engine.edits.merging import append_rows, join_table
from engine.edits.reload import reload
from engine.storage.reading import read_table
from engine.table.matching import match
from tests.support import contents, project_of

SEEDS = range(1500 if os.environ.get("RIDGELAB_LONG") else 60)
MEASURED = ["Temp", "Time", "y"]


def measurements(random, first, count):
    """Indexed by a number that no file shows, and that says which measurement each row is."""
    index = np.arange(first, first + count)
    return pd.DataFrame(
        {
            "Sample": [f"S{n}" for n in index],
            "Run": index + 1,
            "Temp": random.choice([40, 60, 80], count),
            "Time": random.uniform(1, 9, count).round(3),
            "Metal": random.choice(["Pd", "Ni"], count),
            "y": random.uniform(10, 90, count).round(3),
        },
        index,
    )


def source_of(random):
    frame = measurements(random, 0, int(random.integers(8, 30)))
    frame = frame.drop(columns=[["Run"], ["Sample"], ["Run", "Sample"]][random.integers(3)])
    if random.random() < 0.4:  # a design with repeats, which only their results tell apart
        frame["Time"] = random.choice([1.0, 5.0], len(frame))
    return frame


def edited_source(frame, random):
    frame = frame.copy()
    for row in random.choice(frame.index, random.integers(5), replace=False):
        for name in random.choice(MEASURED, random.integers(1, 3), replace=False):
            frame.loc[row, name] += int(random.integers(1, 9))
    frame = frame.drop(random.choice(frame.index, random.integers(3), replace=False))
    frame = pd.concat([frame, measurements(random, 100, random.integers(4))[frame.columns]])
    if random.random() < 0.5:
        frame = frame.sort_values(str(random.choice(MEASURED)))
    if random.random() < 0.4:
        frame = frame.round(int(random.integers(1, 3)))
    if random.random() < 0.3 and "Run" in frame:
        frame["Run"] = np.arange(len(frame)) + 1
    if random.random() < 0.2:
        frame = frame.rename(columns={"y": "Yield"})
    return frame


def worked_on(project, random):
    ids = random.permutation(len(project.table)).tolist()
    project = replace(project, excluded=frozenset(ids[:2]), sealed=frozenset(ids[2:4]))
    project = project.with_response(trusted=frozenset(ids[4:5]))
    for place in (ids[0], ids[5]):
        project = cells.set_cells(project, [place], {project.table.index("Time"): ["77"]})
    return rows.delete_rows(project, frozenset(ids[6:7]))


def read(frame, like=None):
    return read_table(frame.to_csv(index=False), like=like)


def reloaded(project, frame, keep_mine=True):
    """The user answers truly. A row's id is at first the number of its measurement."""
    reading = read(frame)
    doubts = reload(project, reading.table, reading.source).doubts
    answers = {
        doubt.row: n
        for doubt in doubts
        for n, row in enumerate(doubt.rows, 1)
        if doubt.row_id == frame.index[row]
    }
    return reload(project, reading.table, reading.source, keep_mine, answers)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mark_stays_with_its_measurement_or_the_user_is_asked(seed):
    random = np.random.default_rng(seed)
    source = source_of(random)
    before, frame = worked_on(project_of(source), random), edited_source(source, random)
    merged = reloaded(before, frame)
    after, asked = merged.project, {doubt.row_id for doubt in merged.doubts}
    measurement = dict(zip(after.as_read.row_ids.tolist(), frame.index, strict=True))
    deleted = set(source.index) - set(before.table.row_ids.tolist())
    for own in {*before.excluded, *before.sealed, *before.response.trusted, *deleted}:
        assert measurement.get(own, own) == own
        assert own in measurement or own in asked or own not in frame.index
    kept = set(measurement)
    assert after.excluded & kept == before.excluded & kept
    assert after.sealed & kept == before.sealed & kept
    assert after.response.trusted & kept == before.response.trusted & kept
    assert deleted.isdisjoint(after.table.row_ids.tolist())


def state(project):
    *table, decisions = contents(project)
    return table, [decisions[name] for name in ("excluded", "sealed", "responses", "merged")]


@pytest.mark.parametrize("seed", SEEDS)
def test_reloading_twice_is_reloading_once(seed):
    random = np.random.default_rng(seed)
    source = source_of(random)
    project, frame = worked_on(project_of(source), random), edited_source(source, random)
    once = reloaded(project, frame, keep_mine=bool(seed % 2)).project
    twice = reloaded(once, frame, keep_mine=bool(seed % 2))
    assert (state(twice.project), twice.doubts, twice.conflicts) == (state(once), (), ())


@pytest.mark.parametrize("seed", SEEDS)
def test_appending_twice_is_appending_once_whatever_was_edited_between(seed):
    random = np.random.default_rng(seed)
    source = source_of(random)
    waiting = source.assign(y=source.y.where(random.random(len(source)) < 0.7))
    project, frame = worked_on(project_of(waiting), random), edited_source(source, random)
    frame = frame.rename(columns={"Yield": "y"}).sample(
        int(random.integers(1, 9)), replace=True, random_state=seed
    )
    clash, is_same = [None, "keep", "replace", "add"][seed % 4], random.random() < 0.5

    def appended(project):
        matching = match(read(frame, project.table).table, project.table)
        answers = dict.fromkeys(range(len(frame)), is_same)
        return append_rows(project, matching, clash=clash, answers=answers).project

    once = appended(project)
    assert state(appended(once)) == state(once)
    if len(once.table) > len(project.table):
        last = len(once.table) - 1
        edited = cells.set_cells(once, [last], {once.table.index("Time"): ["55"]})
        for later in (edited, rows.delete_rows(once, frozenset([int(once.table.row_ids[last])]))):
            assert state(appended(later)) == state(later)


@pytest.mark.parametrize("seed", SEEDS)
def test_joining_twice_is_joining_once_and_a_reload_then_changes_nothing(seed):
    random = np.random.default_rng(seed)
    source = measurements(random, 0, 12).drop(columns="Run")
    names = random.choice(source.Sample, 10)
    frame = pd.DataFrame({"Vial": names, "Area": random.integers(1, 6, 10) / 2})

    def joined(project):
        other = read(frame, project.table).table
        key = other.columns[0], project.table.columns[0]
        return join_table(project, match(other, project.table), key).project

    once = joined(worked_on(project_of(source), random))
    assert state(joined(once)) == state(once)
    assert state(reloaded(once, source).project) == state(once)
    shorter = rows.delete_rows(once, frozenset([int(once.table.row_ids[-1])]))
    assert state(joined(shorter)) == state(shorter)
