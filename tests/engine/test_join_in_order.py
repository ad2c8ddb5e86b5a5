"""Separate X and Y files, whose rows go together only by their order."""

from dataclasses import replace

import pytest

from engine.base import InputError
from engine.edits.merging import join_in_order
from engine.storage.reading import read_table
from engine.table.matching import match
from tests.curves import mixtures
from tests.support import project_of


def joined(project, values):
    other = read_table("Fat\n" + "".join(f"{value}\n" for value in values)).table
    return join_in_order(project, match(other, project.table)).project


def test_rows_are_paired_by_their_numbers_however_they_are_sorted():
    project = project_of(mixtures(12).drop(columns="y"), target=None)
    project = replace(project, order=tuple(project.table.row_ids[::-1].tolist()))
    values = [1.5 * n for n in range(12)]
    once = joined(project, values)
    assert once.table.columns[-1].values.tolist() == values
    assert len(joined(once, values).table.columns) == len(project.table.columns) + 1


def test_a_file_of_another_length_is_refused():
    project = project_of(mixtures(12).drop(columns="y"), target=None)
    with pytest.raises(InputError, match="11 rows and the table has 12"):
        joined(project, range(11))
