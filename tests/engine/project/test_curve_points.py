"""The places that a curve's headers give, and the points that a later file adds."""

import numpy as np
import pytest

from engine.edits.curves import result_called
from engine.edits.merging import append_rows
from engine.edits.reload import reload
from engine.storage.reading import read_table
from engine.table.curve_headers import curves_named_by
from engine.table.matching import match
from engine.table.table import Column, Table
from tests.release import in_columns
from tests.support import project_of


@pytest.mark.parametrize(
    ("places", "axis"),
    [
        (["0,5 h", "1,125 h", "2,500 h"], [0.5, 1.125, 2.5]),
        (["0,125 h", "1,125 h", "2,500 h"], [0.125, 1.125, 2.5]),
        (["500 s", "1,125 s", "2,500 s"], [500, 1125, 2500]),
        (["1h1", "2h1", "4h1"], [1, 2, 4]),
        (["1 h", "1h30", "2 h", "2 h 15 min", "3 h"], [1, 1.5, 2, 2.25, 3]),
    ],
)
def test_a_place_is_read_as_its_neighbours_suggest(places, axis):
    columns = tuple(Column(f"Release {place}", "number", np.arange(4.0)) for place in places)
    solvent = Column("1,4-dioxane", "number", np.arange(4.0))
    (curve,) = curves_named_by(Table((solvent, *columns), np.arange(4)).with_ids().columns)
    assert curve.axis.tolist() == axis


def test_a_new_point_is_announced_as_one():
    frame = in_columns()
    project, _ = result_called(project_of(frame, target=None), "Release")
    longer = frame.assign(**{"Release 96 h": frame.iloc[:, -1] + 1})
    other = read_table(longer.to_csv(index=False)).table
    appended = append_rows(project, match(other, project.table)).project
    for after in (appended, reload(project, other, project.source).project):
        assert after.table.arrays[0].axis[-1] == 96
        assert "New points of a curve: Release 96 h." in after.source.notes
        assert not any("ignored" in note for note in after.source.notes)
