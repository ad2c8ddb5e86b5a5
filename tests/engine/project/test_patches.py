import gc
import tracemalloc
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.edits import cells, columns, naming, rows
from engine.project import patches
from engine.project.patches import Patch
from tests.support import contents, project_of, smooth


def edited(project, random):
    row, index = (int(random.integers(len(p))) for p in (project.table, project.table.columns))
    text = str(random.choice(["", "7", "<2", "oil"]))
    edits = [
        lambda: cells.set_cells(project, [row], {index: [text]}),
        lambda: rows.insert_rows(project, row, 2),
        lambda: rows.delete_rows(project, frozenset(project.table.row_ids[row::9].tolist())),
        lambda: columns.insert_column(project, index),
        lambda: columns.set_kind(project, index, str(random.choice(["number", "category"]))),
        lambda: naming.rename_column(project, index, f"n{random.integers(10**6)}"),
        lambda: rows.exclude_rows(project, frozenset([int(project.table.row_ids[row])])),
    ]
    return edits[random.integers(len(edits))]()


def test_patches_lead_back_and_forth_through_any_edits(monkeypatch):
    monkeypatch.setattr(patches, "SPLICED_FROM_ROWS", 20)
    random, history = np.random.default_rng(0), [project_of(smooth(30))]
    for _ in range(80):
        history.append(edited(history[-1], random))
    for steps in (history, history[::-1]):
        project = steps[0]
        for old, new in pairwise(steps):
            project = Patch(old, new).applied(project)
            assert contents(project) == contents(new)


def test_the_history_of_typed_rows_is_far_smaller_than_its_tables():
    frame = pd.DataFrame(np.random.default_rng(0).random((4000, 5)).round(4), columns=list("abcdy"))
    project, history = project_of(frame), []
    tracemalloc.start()
    for row in range(4000, 4030):
        new = cells.set_cells(project, [row], {0: ["1"]})
        history.append((Patch(new, project), Patch(project, new)))
        project = new
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < len(history) * frame.to_numpy().nbytes / 4
