import numpy as np
import pandas as pd
import pytest

from engine.api import frames
from engine.explanation.applicability import INSIDE, OUTSIDE, applicability_of
from engine.numerics.options import Options


def standing(frame, queries):
    data, coding = frames.dataset(frame, np.arange(len(frame), dtype=float), None, None, Options())
    domain = applicability_of(data.samples)
    found = domain.locate(coding.x(pd.DataFrame(queries)))
    return found.status, [domain.describe(found, n, data.fields) for n in range(len(found.status))]


def never_hot_and_long(rows, seed):
    random = np.random.default_rng(seed)
    temp = np.resize(np.arange(40, 101, 5), rows)
    time = np.where(temp > 85, random.integers(1, 4, rows), random.integers(1, 13, rows))
    time[:2] = 12
    others = {"Load": random.random(rows), "Base": random.choice(list("ABC"), rows)}
    return pd.DataFrame({"Temp": temp, "Time": time, **others})


@pytest.mark.parametrize("rows", [26, 60, 200])
def test_a_corner_that_was_never_run_is_not_inside(rows):
    query = [{"Temp": 99, "Time": 11, "Load": 0.5, "Base": "A"}]
    for seed in range(8):
        status, (said,) = standing(never_hot_and_long(rows, seed), query)
        assert status[0] != INSIDE
        if rows >= 60:
            assert said.startswith("Outside the data: no row has both Temp above 8")
            assert said.endswith("Time above 3")


def test_a_level_is_outside_where_only_other_levels_were_run():
    frame = never_hot_and_long(150, 0).assign(Time=np.arange(150) % 7, Base=list("ABC") * 50)
    frame = frame[(frame.Base != "C") | (frame.Temp <= 60)]
    status, said = standing(frame, {"Temp": 95, "Time": 3, "Load": 0.5, "Base": ["A", "C"]})
    assert status.tolist() == [INSIDE, OUTSIDE]
    assert said[1] == "Outside the data: no row has both Base C and Temp above 60"


@pytest.mark.parametrize("shared", [0, 1])
def test_measured_rows_are_inside_and_new_ones_like_them_seldom_outside(shared):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((680, 5)) + shared * random.random((680, 1)))
    assert (standing(frame[:80], frame[:80])[0] == INSIDE).all()
    status, _ = standing(frame[:80], frame[80:])
    assert (status == INSIDE).mean() > 0.7
    assert (status == OUTSIDE).mean() < 0.1
