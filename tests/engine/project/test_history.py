"""The journal: that it is whole, what it says, and what it keeps to itself."""

import getpass
import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.base import InputError
from engine.domain.values import Domain, Factor, StrandedRule
from engine.edits import campaign, cells, columns, naming, rows
from engine.edits.measurements import set_meaning, trust_rows
from engine.edits.merging import append_rows, join_table
from engine.edits.reload import reload
from engine.edits.roles import set_role
from engine.planning.goals import Goal
from engine.planning.recipe.values import Confirmation, Expectation, Recipe, Setpoint
from engine.project import journal
from engine.project.history.commit import begun, commit, commit_undo, give_reason
from engine.project.history.edited import EditedCells
from engine.project.history.lines import HIDDEN, HIDDEN_REASON, History
from engine.project.row_names import RowNames
from engine.storage.journal_file import decode_journal, encode_journal
from engine.storage.opening import open_any
from engine.storage.project_file import load_project, save_project
from engine.storage.reading import read_table
from engine.study.region import region_of
from engine.table.formula import Formula
from engine.table.matching import match
from tests.support import project_of, smooth

FIXTURES = Path(__file__).parents[2] / "fixtures"
COMPARED = ("name", "kind", "unit", "role")


def lab_frame(rows=16, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "Sample": [f"S{number}" for number in range(1, rows + 1)],
            "Made": pd.date_range("2024-03-01", periods=rows).strftime("%Y-%m-%d"),
            "Temp (°C)": random.uniform(20, 90, rows).round(),
            "Solvent": random.choice(["water", "oil"], rows),
            "y": random.uniform(10, 60, rows).round(3),
        }
    )


@pytest.fixture
def project():
    return begun(project_of(lab_frame()))


def typed(project, row, name, text, **about):
    new = cells.set_cells(project, [row], {project.table.index(name): [text]})
    return commit(project, new, "Edit cell", **about)


def done(project, edit, *arguments, **about):
    return commit(project, edit(project, *arguments), edit.__name__, **about)


def listed(project, since=None, **only):
    """Each line's What, Row, Column, Old and New."""
    history, start = History(project), len(since.journal) if since else 0
    return [history.texts(line)[5:10] for line in history.lines(**only) if line.number > start]


def note(project, row, name):
    (edited := EditedCells()).follow(project)
    table = project.table
    return edited.note(int(table.row_ids[row]), table.columns[table.index(name)].id)


class Replay:
    """A table as plain lists and texts, which knows only how to follow a journal."""

    def __init__(self, table, project=None):
        self.rows, self.columns = table.row_ids.tolist(), [column.id for column in table.columns]
        self.about = {c.id: {name: getattr(c, name) for name in COMPARED} for c in table.columns}
        self.cells = {
            (row, column.id): text
            for column in table.columns
            for place, row in enumerate(self.rows)
            if (text := column.written(place))
        }
        self.marks = set()
        if project:
            self.marks |= {("excluded", None, row) for row in project.excluded}
            self.marks |= {("sealed", None, row) for row in project.sealed}
            self.marks |= {
                ("trusted", r.column, row) for r in project.responses for row in r.trusted
            }

    def follow(self, entries):
        for entry in entries:
            for change in sorted(journal.changes_of(entries, entry), key=self._turn):
                getattr(self, f"_{change.__struct_config__.tag}")(change)
        return self

    @staticmethod
    def _turn(change):
        """Deletions, then moves, then additions."""
        return {False: 0, None: 1, True: 2}[getattr(change, "is_added", None)]

    def _rows(self, change):
        for row, place in change.places.items():
            self.rows.insert(place, row) if change.is_added else self.rows.remove(row)

    def _columns(self, change):
        for one in change.headings:
            if change.is_added:
                self.columns.insert(one.place, one.id)
                about = one.about | {"name": one.name}
                self.about[one.id] = {name: about.get(name, "") for name in COMPARED}
            else:
                self.columns.remove(one.id)
                del self.about[one.id]

    def _order(self, change):
        assert getattr(self, change.of) == list(change.old)
        setattr(self, change.of, list(change.new))

    def _cells(self, change):
        for across, column in enumerate(change.columns):
            for down, row in enumerate(change.rows):
                old, new = map(journal.text_of, change.at(down, across))
                assert self.cells.pop((row, column), "") == old
                if new:
                    self.cells[row, column] = new

    def _marks(self, change):
        self.marks ^= {(change.mark, change.column, row) for row in change.rows}

    def _setting(self, change):
        for column in change.columns if change.name in COMPARED else ():
            assert self.about[column][change.name] == change.old
            self.about[column][change.name] = change.new


def random_edit(project, random):
    table = project.table
    row, index = int(random.integers(len(table))), int(random.integers(len(table.columns)))
    some = frozenset(table.row_ids[row::7].tolist())
    text = str(random.choice(["", "7", "<2", "oil", "failed", "2024-05-06", "3 ± 1", "8 (crude)"]))
    name = f"n{random.integers(10**6)}"
    other = lab_frame(20, int(random.integers(3))).sample(frac=0.8, random_state=row)
    reading = read_table(other.to_csv(index=False))
    edits = [
        *[lambda: cells.set_cells(project, [row], {index: [text]})] * 3,
        lambda: cells.set_cells(project, [row, len(table)], {index: ["1", text], index + 1: "23"}),
        lambda: rows.insert_rows(project, row, 2),
        lambda: rows.delete_rows(project, some if len(table) > 9 else frozenset()),
        lambda: rows.exclude_rows(project, some),
        lambda: rows.restore_rows(project, some),
        lambda: rows.sort_rows(project, index, True),
        lambda: replace(project, sealed=some - project.excluded),
        lambda: trust_rows(project, some),
        lambda: columns.insert_column(project, index),
        lambda: columns.delete_columns(project, [index]),
        lambda: columns.add_formula(project, name, f"2 * [{table.columns[index].name}]"),
        lambda: columns.set_kind(project, index, str(random.choice(["number", "category"]))),
        lambda: naming.rename_column(project, index, name),
        lambda: naming.set_unit(project, index, str(random.choice(["K", "°F"])), convert=True),
        lambda: set_role(project, [index], str(random.choice(["feature", "label", "result"]))),
        lambda: (
            append_rows(project, match(reading.table, table), reading.source, "replace").project
        ),
        lambda: reload(project, reading.table, reading.source).project,
        lambda: replace(project, table=table.take(random.permutation(len(table)))),
    ]
    return edits[random.integers(len(edits))]()


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(12))
def test_replaying_the_journal_from_the_first_import_gives_today_s_table(seed, tmp_path):
    random, project = np.random.default_rng(seed), begun(project_of(lab_frame()))
    first, undoable, redoable = project.as_read, [], []
    for _ in range(45):
        before, dice = project, random.random()
        if dice < 0.15 and undoable:
            redoable.append(step := undoable.pop())
            project = commit_undo(project, step["old"], step["entry"])
        elif dice < 0.25 and redoable:
            undoable.append(step := redoable.pop())
            project = commit_undo(project, step["new"], step["entry"], is_redo=True)
        elif dice < 0.35:
            save_project(tmp_path / "p.ridgelab", project)
            project, _ = load_project(tmp_path / "p.ridgelab")
        else:
            try:
                project = commit(project, random_edit(project, random), "Edit")
            except InputError:
                continue
            entry = len(before.journal) if len(project.journal) > len(before.journal) else None
            undoable.append({"old": before, "new": project, "entry": entry})
            redoable.clear()
        kept = project.journal[: len(before.journal)]
        assert encode_journal(kept, []) == encode_journal(before.journal, [])
    assert len(project.journal) > 15
    assert vars(Replay(first).follow(project.journal)) == vars(Replay(project.table, project))
    history = History(project)
    assert all(len(history.texts(line)) == 11 for line in history.lines())


def test_an_entry_says_when_who_what_and_why(project):
    was = project.table.columns[4].text(2)
    edited = typed(project, 2, "y", "41.5", reason=" misread ")
    entry = edited.journal[-1]
    assert (entry.login, entry.by, entry.reason) == (getpass.getuser(), "user", "misread")
    assert abs(pd.Timestamp(entry.when) - pd.Timestamp.now("UTC")) < pd.Timedelta(hours=1)
    assert listed(edited, project) == [("Cell changed", "3 (S3)", "y", was, "41.5")]


def test_lines_follow_their_rows_and_columns_to_today_s_numbers_and_names(project):
    edited = typed(typed(project, 5, "Solvent", "tar"), 0, "y", "1")
    edited = done(edited, rows.delete_rows, frozenset([0]))
    edited = done(edited, naming.rename_column, 3, "Medium")
    solvent, y, deleted, renamed = listed(edited, project)
    assert (solvent[1:3], y[1:3]) == (("5 (S6)", "Medium"), ("was 1", "y"))
    assert deleted[0] == "Row deleted" and "Sample = S1; Made = 2024-03-01" in deleted[3]
    assert renamed == ("Name", "", "Medium", "Solvent", "Medium")
    assert listed(edited, row=5) == [solvent]
    assert [line[0] for line in listed(edited, project, column=3)] == [
        "Cell changed",
        "Cell deleted",
        "Name",
    ]


def test_decisions_are_on_record_and_the_view_is_not(project):
    rule = Formula.parse("Temp < 80", {"Temp": 2})
    decided = replace(project, domain=Domain((Factor(2, 20.0, 70.0),), (rule,)), batch_size=8)
    decided = decided.with_response(goal=Goal("max", low=30.0)).with_options(folds=5)
    assert set(listed(commit(project, decided, "Decide"), project)) == {
        ("Model: folds", "", "y", "10", "5"),
        ("Goal", "", "y", "", "max"),
        ("Goal: lower limit", "", "y", "", "30"),
        ("Factor", "", "Temp", "", "lower limit 20, upper limit 70"),
        ("Rule", "", "", "", "Temp < 80"),
        ("Batch size", "", "", "5", "8"),
    }
    assert done(project, rows.sort_rows, 2, True).journal == project.journal


def test_grades_words_and_the_recipe_read_plainly(project):
    def said(old, new):
        return [(what, was, now) for what, _, _, was, now in listed(commit(old, new, ""), old)]

    graded = project.with_response(goal=Goal(order=("dull", "bright")))
    assert said(project, graded) == [("Goal: order of grades", "", "dull, bright")]
    cloudy = typed(project, 3, "y", "cloudy")
    assert said(cloudy, set_meaning(cloudy, 4, "cloudy", "below")) == [
        ("Meanings", "", "“cloudy”: the value is below the detection limit")
    ]
    setpoints = (Setpoint(2, 56.0), Setpoint(3, level="oil"))
    expected = (Expectation(4, Goal("max"), 33.123456, 30.11111, 36.98765),)
    runs = Confirmation("2024-05-06", (16, 17, 18), setpoints, (), expected)
    adopted = replace(project, recipe=Recipe(setpoints=setpoints, confirmations=(runs,)))
    assert [now for _, _, now in said(project, adopted)] == [
        "56",
        "oil",
        "3 runs planned on 2024-05-06, at Temp = 56, Solvent = oil. "
        "Expected: y = 33.12 (30.11 to 36.99).",
    ]
    in_kelvin = said(adopted, naming.set_unit(adopted, 2, "K", convert=True))
    ((was, now),) = (line[1:] for line in in_kelvin if line[0] == "Recipe: confirmation")
    assert now == was.replace("= 56", "= 329.15")


def test_a_field_that_the_journal_has_never_heard_of_is_on_record(project):
    @dataclass(frozen=True)
    class Novelty:
        stirring_speed: float = 1.0

    old, new = replace(project, recipe=Novelty()), replace(project, recipe=Novelty(2.5))
    assert listed(commit(old, new, "Stir"), old) == [("Recipe: stirring speed", "", "", "1", "2.5")]


def test_a_rule_that_loses_its_column_is_on_record_and_the_project_still_opens(project, tmp_path):
    ruled = replace(project, domain=Domain(rules=(Formula.parse("Temp < 80", {"Temp": 2}),)))
    old = commit(project, ruled, "Rule")
    stranded = replace(old, domain=Domain(stranded=(StrandedRule("Temp < 80", "Temp"),)))
    save_project(tmp_path / "p.ridgelab", commit(old, stranded, "Reload"))
    lines = listed(load_project(tmp_path / "p.ridgelab")[0], old)
    assert lines[0] == ("Rule", "", "", "Temp < 80", "")
    assert "Temp < 80" in lines[1][4]


def test_a_guessed_role_is_put_down_to_a_guess(project):
    history = History(project)
    roles = [line for line in history.lines() if line.item.what == "Role"]
    by = {history.column_name(line.item.column): line.by for line in roles}
    assert (by["Sample"], by["y"]) == ("guess", "user")


def test_an_id_is_never_given_out_twice(project, tmp_path):
    grown = done(project, rows.insert_rows, 16, 1)
    undone = commit_undo(grown, project, len(project.journal))
    save_project(tmp_path / "p.ridgelab", undone)
    again = done(load_project(tmp_path / "p.ridgelab")[0], rows.insert_rows, 16, 1)
    last = rows.insert_rows(rows.delete_rows(again, frozenset([17])), 16, 1)
    assert [one.table.row_ids[-1] for one in (grown, again, last)] == [16, 17, 18]
    wider = done(project, columns.insert_column, 5)
    again = done(done(wider, columns.delete_columns, [5]), columns.insert_column, 5)
    assert [one.table.columns[5].id for one in (wider, again)] == [5, 6]


def test_an_edited_cell_says_what_the_source_said_until_it_agrees_again(project):
    was = project.table.columns[2].text(3)
    once = typed(project, 3, "Temp", "1")
    twice = typed(once, 3, "Temp", "2", reason="new probe")
    assert f"The source said {was} °C. Reason: new probe" in note(twice, 3, "Temp")
    in_kelvin = done(twice, naming.set_unit, 2, "K", True)
    assert f"{was} °C" in note(in_kelvin, 3, "Temp")
    assert not note(in_kelvin, 4, "Temp")
    assert not note(typed(twice, 3, "Temp", was), 3, "Temp")
    assert not note(commit_undo(once, project, len(project.journal)), 3, "Temp")
    from_file = typed(twice, 3, "Temp", "3", by="file")
    assert not note(from_file, 3, "Temp")
    assert "said 3 °C" in note(typed(from_file, 3, "Temp", "4"), 3, "Temp")
    assert f"{was} °C" in note(commit_undo(from_file, twice, len(twice.journal)), 3, "Temp")


def test_filling_a_new_cell_is_no_correction(project):
    filled = typed(done(project, rows.insert_rows, 16, 1), 16, "y", "5")
    assert not note(filled, 16, "y")
    assert "first entered as 5" in note(typed(filled, 16, "y", "6"), 16, "y")


@pytest.mark.parametrize("then", ["nothing", "delete the row", "delete the column", "convert"])
def test_a_row_that_is_sealed_later_keeps_its_values_hidden(project, then):
    was = project.table.columns[4].text(2)
    project = done(project, naming.set_unit, 4, "g", False)
    project = done(project, columns.add_formula, "Twice", "2 * y")
    project = typed(project, 2, "y", "41.512", reason=f"it read {was}")
    project = give_reason(project, [len(project.journal) - 1], f"not {was}")
    project = typed(project, 16, "y", "77.125")
    project = commit(project, replace(project, sealed=frozenset([2, 16])), "Set aside")
    later = {
        "nothing": lambda: project,
        "delete the row": lambda: done(project, rows.delete_rows, frozenset([2, 16])),
        "delete the column": lambda: done(project, columns.delete_columns, [4, 5]),
        "convert": lambda: done(project, naming.set_unit, 4, "mg", True),
    }[then]()

    def everything(project):
        history = History(project)
        filters = [(None, None), (2, None), (16, None), (None, 4), (None, 5), (2, 4)]
        return str([history.texts(line) for only in filters for line in history.lines(*only)])

    secrets = (was, "41.512", "41512", "83.024", "77.125", "77125", "154.25")
    assert HIDDEN in everything(later)
    assert not [secret for secret in secrets if secret in everything(later)]
    restored = done(project, rows.restore_rows, frozenset([2, 16]))
    assert all(value in everything(restored) for value in (was, "41.512", "77.125"))


def test_a_reason_that_may_quote_a_sealed_value_is_hidden_for_every_change_it_explains(project):
    edited = typed(typed(project, 2, "y", "41.5"), 3, "Temp", "1")
    both = range(len(project.journal), len(edited.journal))
    edited = give_reason(edited, both, "41.5 was in the wrong cell")
    assert "41.5" in note(edited, 3, "Temp")
    sealed = commit(edited, replace(edited, sealed=frozenset([2])), "Set aside")
    assert {line.reason for line in History(sealed).lines()} == {"", HIDDEN_REASON}
    assert note(sealed, 3, "Temp").endswith(f"Reason: {HIDDEN_REASON}")


def reloaded(project, frame, keep_mine=True):
    frame.to_csv(path := Path(project.source.path), index=False)
    reading = read_table(path)
    new = reload(project, reading.table, reading.source, keep_mine).project
    return commit(project, new, "Reload", "file")


def kept(project):
    return [line for line in listed(project) if line[0].startswith("Kept")]


def test_keeping_an_edit_against_the_file_is_on_record(tmp_path):
    lab_frame().to_csv(source := tmp_path / "t.csv", index=False)
    project = begun(set_role(open_any(source)[0], [4], "target"))
    for row, name in ((2, "y"), (3, "y"), (4, "Temp")):
        project = typed(project, row, name, "41.5")
    project = done(project, naming.set_unit, 2, "K", True)
    frame = lab_frame()
    frame.loc[[2, 9], "y"] = 7.25
    mine = reloaded(project, frame.drop(index=3))
    save_project(path := tmp_path / "p.ridgelab", mine)
    assert kept(load_project(path)[0]) == [
        ("Kept; the file differs", "3 (S3)", "y", "7.25", "41.5"),
        ("Kept; not in the file", "4 (S4)", "", "", ""),
    ]
    assert not kept(reloaded(project, frame.drop(index=3), keep_mine=False))
    frame.loc[10, "y"] = 8.5
    assert kept(reloaded(mine, frame.drop(index=3))) == kept(mine)
    sealed = commit(mine, replace(mine, sealed=frozenset([2])), "Set aside")
    assert kept(sealed)[0][3:] == (HIDDEN, HIDDEN)


@pytest.mark.parametrize("is_join", [False, True])
def test_keeping_a_cell_against_a_merged_file_is_on_record_once(project, tmp_path, is_join):
    def merged(old, clash="keep"):
        other = read_table(tmp_path / "lab.csv", like=old.table)
        matching = match(other.table, old.table)
        if is_join:
            key = other.table.columns[0], old.table.columns[0]
            new = join_table(old, matching, key, other.source, clash)
        else:
            new = append_rows(old, matching, other.source, clash)
        return commit(old, new.project, "Merge")

    project = typed(project, 2, "y", "41.5")
    same = project.table.columns[4].text(0)
    (tmp_path / "lab.csv").write_text(f"Sample,y\nS3,<7.25\nS1,{same}\n")
    save_project(path := tmp_path / "p.ridgelab", mine := merged(project))
    assert kept(load_project(path)[0]) == [
        ("Kept; the file differs", "3 (S3)", "y", "<7.25", "41.5")
    ]
    assert merged(mine).journal == mine.journal
    assert kept(merged(mine, "replace")) == kept(mine)
    assert not kept(merged(project, "replace"))
    sealed = commit(project, replace(project, sealed=frozenset([2])), "Set aside")
    assert kept(merged(sealed))[0][3:] == (HIDDEN, HIDDEN)


def planned(project, count):
    fields = region_of(project).fields
    new = campaign.add_runs(campaign.with_run_numbers(project), np.ones((count, 2)), fields)
    return commit(project, new, "Plan")


def test_what_the_program_fills_in_is_one_line_and_nobody_s_edit(project):
    later = planned(project, 3)
    lines = [line for line in History(later).lines() if line.entry.label == "Plan"]
    assert [(line.by, line.item.what) for line in lines] == [
        ("program", "3 planned runs added"),
        ("program", "Column added"),
    ]
    ((what, *_, held),) = listed(later, project, row=int(later.table.row_ids[-1]))
    assert what == "Row added" and "Run = 19" in held
    assert list(History(typed(later, 18, "Temp", "5")).lines())[-1].by == "user"


def test_a_blank_run_number_that_the_program_fills_is_not_marked_as_edited():
    project = begun(project_of(lab_frame().assign(Run=[*range(1, 16), None])))
    numbered = done(project, campaign.with_run_numbers)
    assert listed(numbered, project) == [("1 cell numbered", "", "Run", "", "")]
    assert not note(numbered, 15, "Run")


@pytest.mark.parametrize(("own", "added"), [("Sample", "Run"), ("Run", "Run no.")])
def test_rows_keep_the_user_s_names_once_runs_are_numbered(own, added):
    project = planned(begun(project_of(lab_frame().rename(columns={"Sample": own}))), 1)
    assert project.table.columns[0].name == added
    assert [RowNames(project).text(row) for row in (9, 16)] == ["10 (S10)", f"17 ({added} 17)"]


def test_a_damaged_history_is_named_and_the_advice_opens_the_project(project, tmp_path):
    save_project(path := tmp_path / "p.ridgelab", project)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    cut_short = parts.pop("journal.json")[:-9]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    assert vars(Replay(load_project(path)[0].table)) == vars(Replay(project.table))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("journal.json", cut_short)
    with pytest.raises(InputError, match=r"history that cannot be read.*delete journal\.json"):
        load_project(path)


def test_replacing_a_project_says_that_its_history_went(tmp_path, monkeypatch, capsys):
    def warnings_of(source, *flags):
        words = ["fit", source, "--target", "y", "--folds", "2", "--save", "p.ridgelab", *flags]
        assert cli.main(words, write_report=None) == 0
        return capsys.readouterr().err

    monkeypatch.chdir(tmp_path)
    smooth(10).to_csv("runs.csv", index=False)
    assert not warnings_of("runs.csv") + warnings_of("runs.csv")
    assert not warnings_of("p.ridgelab", "--trust", "2", "--reason", "weighed twice")
    assert "its history of 3 steps" in warnings_of("runs.csv")


def test_an_earlier_format_starts_its_journal_with_the_cells_that_differ_from_the_source(tmp_path):
    project = naming.set_unit(project_of(lab_frame()), 2, "°F", convert=True)
    was = project.table.columns[4].text(6)
    save_project(path := tmp_path / "p.ridgelab", cells.set_cells(project, [6], {4: ["1.5"]}))
    with zipfile.ZipFile(path) as archive:
        stored, numbers = json.loads(archive.read("project.json")), archive.read("numbers.npy")
    stored |= {"format": 2, "decisions": {}}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps(stored))
        archive.writestr("numbers.npy", numbers)
    opened, _ = load_project(path)
    assert listed(opened)[1:] == [("Cell changed", "7 (S7)", "y", was, "1.5")]
    assert note(opened, 6, "y") == f"Edited. The source said {was}."
    assert load_project(FIXTURES / "version-1.ridgelab")[0].journal[0].label == "Upgrade"


def test_the_stored_form_of_a_journal_stays_readable():
    text = b"""[{"when":"2027-01-02T09:00:00+01:00","login":"ada","label":"Paste","by":"file",
    "reason":"r","changes":[{"type":"rows","places":{"7":0},"is_added":true},
    {"type":"columns","headings":[{"id":1,"place":0,"name":"a","about":{}}],"is_added":false},
    {"type":"order","of":"rows","old":[1,2],"new":[2,1]},
    {"type":"marks","mark":"trusted","rows":[7],"is_set":true,"column":1},
    {"type":"setting","name":"unit","old":"g","new":"kg","columns":[1],"is_guess":true},
    {"type":"cells","rows":[7],"columns":[1,2],"old":[null,1.5],"new":["<2",2.5],"cause":"row",
    "units":["g",""]}]},{"when":"","login":"","label":"","undoes":0},
    {"when":"","login":"","label":"","redoes":0},{"when":"","login":"","label":"","explains":[0]}]"""
    entries = decode_journal(text, np.empty(0))
    assert entries[0].changes[-1].at(0, 0) == ("", "<2")
    assert json.loads(encode_journal(entries, [])) == json.loads(text)
    for damage in (b'"undoes":0', b'"undoes":5'), (b"[null,1.5]", b"[1]"):
        with pytest.raises(Exception, match=r"does not exist|do not fit"):
            decode_journal(text.replace(*damage), np.empty(0))


def test_the_journal_holds_no_copy_of_the_table_and_little_of_each_edit(tmp_path):
    def size(project):
        save_project(path := tmp_path / "p.ridgelab", project)
        return path.stat().st_size

    plain = project_of(smooth(2000))
    project, random = begun(plain), np.random.default_rng(0)
    assert size(project) < size(plain) + 1000
    column = project.table.columns[3]
    for row in random.integers(2000, size=1000):
        values = project.table.columns[3].values.copy()
        values[row] = round(random.normal(), 4)
        table = project.table.with_columns(replace(column, values=values))
        project = commit(project, replace(project, table=table), "Edit cell")
    assert size(project) - size(plain) < 100 * 1000


def test_a_deleted_column_can_be_read_back_after_a_save(tmp_path):
    project = begun(project_of(frame := smooth(300)))
    save_project(tmp_path / "p.ridgelab", done(project, columns.delete_columns, [1]))
    assert listed(load_project(tmp_path / "p.ridgelab")[0], row=299) == [
        ("Cell deleted", "300", "b", str(frame.b[299]), "")
    ]


def test_commands_write_to_the_history_and_one_lists_it(tmp_path, monkeypatch, capsys):
    def run(*words, status=0):
        assert cli.main([*words, "--json"], write_report=None) == status
        out, error = capsys.readouterr()
        return error if status else json.loads(out)

    monkeypatch.chdir(tmp_path)
    (frame := lab_frame()).to_csv("first.csv", index=False)
    run("fit", "first.csv", "--target", "y", "--trust", "2", "--save", "p.ridgelab")
    was, frame.loc[4, "y"] = frame.y[4], 77.7
    frame.to_csv("again.csv", index=False)
    run("append", "p.ridgelab", "again.csv", "--overwrite", "--reason", "assayed again")
    (change,) = run("history", "p.ridgelab", "--row", "5", "--column", "y")["changes"]
    said = [change[key] for key in ("row", "column", "old", "new", "by", "reason")]
    assert said == [5, "y", was, 77.7, "file", "assayed again"]
    (trusted,) = run("history", "p.ridgelab", "--row", "2")["changes"]
    assert (trusted["what"], trusted["action"]) == ("Row trusted", "ridgelab fit")
    assert "no row 99" in run("history", "p.ridgelab", "--row", "99", status=2)
    assert cli.main(["history", "p.ridgelab"], write_report=None) == 0
    assert "assayed again" in capsys.readouterr().out
