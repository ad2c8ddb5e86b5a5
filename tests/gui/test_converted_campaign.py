"""A campaign whose times were planned in minutes and are now in hours."""

import numpy as np
import pandas as pd

from engine.explanation.differences import unequal
from gui.plotting.ticks import log_ticks


def test_the_run_sheet_cuts_endless_decimals_only(user):
    hours = np.arange(1, 13) / 6
    results = np.append([3, 8, 4, 9, 7, 5, 6, 2, 8, 1], [np.nan] * 2)
    mass = 1234.5678 + np.arange(12) % 5
    user.open(pd.DataFrame({"Time (h)": hours, "Mass": mass, "y": results}))
    sheet = user.pane("runs").sheet
    assert [sheet.item(0, place).text() for place in (1, 2)] == ["1.83333", "1234.5678"]


def test_rounding_is_no_difference_between_settings():
    ours, theirs = np.array([[50 / 60, 1e-12, np.nan, 1], [0.83333333333, 2e-12, np.nan, np.nan]])
    assert unequal(ours, theirs).tolist() == [False, True, False, True]


def test_a_short_log_axis_has_two_numbers():
    assert np.allclose(10 ** np.array(log_ticks(np.log10(0.15), np.log10(5), 2.2)), [0.3, 3])
