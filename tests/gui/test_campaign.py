"""A campaign in the window, from the start screen, with no formula typed."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.edits.cells import set_cells
from engine.examples import coupling
from gui.dialogs.planning import builders, sheet
from tests.gui.driver import pause, texts, wait_until
from tests.gui.poppler import needs_poppler, pages_of


def typed(form, keys):
    for key in keys:
        QTest.keyClick(form.focusWidget(), {"\t": Qt.Key.Key_Tab}.get(key, key))
        QApplication.processEvents()


def tick(user, ticks, *lines):
    for line in lines:
        user.click(ticks.viewport(), ticks.visualItemRect(ticks.item(line)).center())


def add_rule(user, form, kind, fill):
    """Gives the refusal, if there is one."""
    return user.in_dialog(
        lambda: user.menu(kind.title, form.rules.add.menu()),
        lambda dialog: fill(dialog.findChild(kind)),
    )


def forbid(user, builder, *clauses):
    for clause, (name, relation, value) in zip(builder.clauses, clauses, strict=False):
        user.choose(clause.factor, name)
        user.choose(clause.relation, relation)
        if clause.level.isVisible():
            user.choose(clause.level, value)
        else:
            user.enter(clause.value, value, "")


def frame(project):
    return pd.DataFrame({column.name: column.values for column in project.table.columns})


def plan(user):
    def fill(form):
        form.activateWindow()
        pause(10)
        typed(form, "Temperature\tK\t\t40\t110\t5\tTime\th\t\t1\t12\t0.5\t")
        typed(form, "Water\t%\t\t10\t60\t5\tEthanol\t%\t\t0\t70\t5\tTHF\t%\t\t10\t80\t5\t")
        typed(form, "Ligand\t\tle\tPPh3, SPhos, dppf\t")
        for row, name in zip(form.results, ["Yield", "Impurity"], strict=False):
            user.enter(row.name, name, "")
        user.choose(form.results[1].goal.kind, "Limits only")
        user.enter(form.results[1].goal.high, "0.5", "")
        assert not add_rule(
            user, form, builders.PartsOfTotal, lambda b: tick(user, b.ticks, 2, 3, 4)
        )
        hot = [("Temperature", "is above", "80"), ("THF", "is above", "50")]
        assert not add_rule(user, form, builders.Forbidden, lambda b: forbid(user, b, *hot))
        wait_until(lambda: not form.design.is_busy)
        assert form.design.runs.value() == 16

    assert not user.in_dialog(lambda: user.click(user.window.start.plan), fill)
    user.rest()


def fill_in(path):
    book = openpyxl.load_workbook(path)
    for _, *settings, made, impurity, _code in book.active.iter_rows(min_row=2):
        heat, hours, water, _, thf, ligand = (np.array([cell.value]) for cell in settings)
        found = coupling.true_results(heat, hours, water, thf, ligand.tolist())
        made.value, impurity.value = (round(own.item(), 2) for own in found)
    book.save(path)


def test_the_whole_loop(user):
    plan(user)
    pane = user.space.panes.current
    assert (pane.topic, texts(pane.sheet, 0)) == ("runs", [str(run) for run in range(1, 17)])
    assert "16 runs" in user.session.lack and "Too few" not in user.session.lack
    for number in range(3):
        pane, path = user.pane("runs"), user.folder / f"round {number}.xlsx"
        user.paths += [path, path]
        user.click(pane.saving)
        fill_in(path)
        user.click(pane.opening)
        user.rest()
        assert not frame(user.project).Yield.isna().any()
        user.click(pane.onward)
        user.rest()
        user.click(user.space.panes.current.add)
    runs = frame(user.project)
    assert runs.Run.tolist() == list(range(1, 32))
    assert (runs.Water + runs.Ethanol + runs.THF == 100).all()
    assert not ((runs.Temperature > 80) & (runs.THF > 50)).any()
    good = runs.Yield.where(runs.Impurity <= 0.5)
    assert good[16:].max() > good[:16].max()


@pytest.mark.slow
def test_a_filled_sheet_finds_its_project_after_that_was_closed(user):
    plan(user)
    user.paths += [path := user.folder / "runs.xlsx", user.folder / "coupling.ridgelab"]
    user.click(user.space.panes.current.saving)
    user.menu("Save")
    user.menu("Close")
    fill_in(path)
    user.answers.append("Fill in the results")
    user.window.files.open(path)
    assert "coupling.ridgelab" in user.asked[-1]
    assert (len(user.project.domain.rules), len(user.study.data.samples)) == (2, 16)
    user.rest()
    user.answers.append("Open as a new table")
    user.window.files.open(path)
    assert not user.project.domain.rules


@pytest.mark.slow
def test_the_plan_can_be_changed_until_there_is_a_result(user):
    def change(form):
        wait_until(lambda: not form.design.is_busy)
        assert form.design.runs.value() == 16
        user.enter(form.factors[6].name, "Base", "")
        user.choose(form.factors[6].values.kind, "Levels")
        user.enter(form.factors[6].values.listed, "1,4-DABCO, KOH", "")
        form.design.runs.setValue(17)  # or it would follow the recommendation for seven factors
        form.design.repeats.setValue(3)

    plan(user)
    before, pane = user.project, user.space.panes.current
    assert not user.in_dialog(lambda: user.click(pane.replan), change)
    runs = frame(user.project)
    assert (len(runs), set(runs.Base)) == (20, {"1,4-DABCO", "KOH"})
    assert user.project.domain.factors[:6] == before.domain.factors
    assert user.project.domain.rules == before.domain.rules
    assert [own.goal for own in user.project.responses] == [own.goal for own in before.responses]
    user.document.edit("Type", lambda project: set_cells(project, [0], {9: ["failed"]}))
    assert not pane.replan.isVisible()
    for _ in range(2):
        user.document.history.undo()
    assert frame(user.project).equals(frame(before))


@pytest.mark.slow
@needs_poppler
def test_the_printed_sheet_has_every_run(user, monkeypatch):
    def to_file(_parent, printer):
        printer.setOutputFormat(QPrinter.OutputFormat.PdfFormat)
        printer.setOutputFileName(str(user.folder / "sheet.pdf"))
        return True

    monkeypatch.setattr(sheet, "choose_printer", to_file)
    plan(user)
    user.click(user.space.panes.current.printing)
    (printed,) = pages_of(user.folder / "sheet.pdf")
    assert "Impurity" in printed
    assert sum(printed.count(ligand) for ligand in coupling.LIGANDS) == 16


@pytest.mark.slow
def test_the_example_has_a_bench_to_practise_on(user):
    user.window.files.open_example("campaign")
    user.click(user.pane("next").add)
    user.click(user.pane("runs").simulating)
    assert len(user.study.data.samples) == len(user.project.table) == 20


def additives():
    random = np.random.default_rng(0)
    salt = np.resize(["none", "LiCl", "KBr"], 24)
    table = pd.DataFrame(
        {"Salt": salt, "Loading": random.choice([5, 10, 15], 24) * (salt != "none")}
    )
    table[["A", "B", "C"]] = random.choice([1, 2, 3, 4], (24, 3))
    return table.assign(y=table.Loading**0.5 + 0.6 * table.A + random.normal(0, 0.3, 24).round(1))


@pytest.mark.slow
def test_rules_that_the_data_show_are_listed_removed_and_brought_back(user):
    def remove(form):
        assert form.factor_rows["Loading"].editor.step.value == 1
        user.click(form.rules.buttons['Loading only if Salt != "none"', "Remove"])
        assert not form.rules.buttons

    user.open(additives())
    assert not user.in_dialog(lambda: user.menu("Factors and rules"), remove)
    assert (user.study.region.rules, user.project.domain.factors) == ((), ())
    user.in_dialog(lambda: user.menu("Factors and rules"), lambda f: user.click(f.rules.restore))
    assert len(user.study.region.rules) == 1


@pytest.mark.slow
def test_a_table_is_augmented_under_ticked_rules_and_a_contradiction_is_named(user):
    def limit(builder, side, number):
        tick(user, builder.ticks, 1, 2)
        user.choose(builder.side, side)
        user.enter(builder.limit, number, "")

    def applies(builder):
        user.choose(builder.factor, "C")
        tick(user, builder.ticks, 0)

    def fill(form):
        user.enter(form.factor_rows["A"].editor.high, "8", "\t")
        assert not add_rule(user, form, builders.SumLimit, lambda b: limit(b, "at most", "6"))
        refusal = add_rule(user, form, builders.SumLimit, lambda b: limit(b, "at least", "7"))
        assert "both “A + B <= 6” and “A + B >= 7”" in refusal
        assert not add_rule(user, form, builders.AtMost, lambda b: tick(user, b.ticks, 2, 3))
        assert not add_rule(user, form, builders.AppliesTo, applies)

    user.open(additives())
    assert not user.in_dialog(lambda: user.menu("Factors and rules"), fill)
    user.in_dialog(lambda: user.menu("Add designed runs"), lambda f: f.design.runs.setValue(12))
    new = frame(user.project)[24:]
    assert (len(new), new.A.max(), new.y.count()) == (12, 6, 0)
    assert ((new.A + new.B <= 6) & (new.A * new.B == 0)).all()
    assert ((new.C > 0) == (new.Salt == "KBr")).all()
    assert ((new.Loading == 0) == (new.Salt == "none")).all()
