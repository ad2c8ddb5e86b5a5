"""The window asks about an unsure row, an unsure unit, and another project's run sheet."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox

from engine.edits import campaign, naming, roles, rows
from engine.edits.cells import set_cells
from engine.storage.run_sheet import write_run_sheet
from tests.gui.driver import wait_until
from tests.gui.test_other_files import cells, ready, written
from tests.support import smooth

HEAD = "Temp (°C),Time,Catalyst\n"
OURS = f"{HEAD}40,1.5,Pd-A\n60,2.5,Pd-B\n80,3.5,Pd-A\n50,4.5,Pd-B\n70,5.5,Pd-A\n"


def is_allowed(dialog):
    return dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).isEnabled()


def test_a_reload_asks_whether_a_corrected_row_is_the_excluded_one(user):
    user.window.files.open(written(user, "runs.csv", OURS))
    user.document.edit("Exclude", partial(rows.exclude_rows, row_ids=frozenset([1])))
    written(user, "runs.csv", OURS.replace("60,2.5", "65,2.7"))

    def answer(dialog):
        dialog.accept()
        assert "each row" in dialog.problem.text()
        assert (
            dialog.doubts.sheet.item(0, 1).text()
            == "Temp = 60, Time = 2.5, Pd-B\nTemp = 65, Time = 2.7, Pd-B"
        )
        user.choose(dialog.doubts.pickers[0], "The same row")

    user.in_dialog(lambda: user.menu("Reload"), answer)
    assert (cells(user, "Temp"), user.project.excluded) == ("40 65 80 50 70", {1})


def test_an_append_waits_for_the_answer_about_a_row(user):
    user.window.files.open(written(user, "runs.csv", OURS))
    user.paths.append(written(user, "copy.csv", OURS.replace("2.5", "2.7")))

    def answer(dialog):
        wait_until(lambda: dialog.doubts.pickers, 30)
        assert not is_allowed(dialog)
        user.click(dialog.doubts.all_other)
        ready(dialog)

    user.in_dialog(lambda: user.menu("Append rows"), answer)
    assert cells(user, "Time") == "1.5 2.5 3.5 4.5 5.5 2.7"


def test_an_append_waits_for_the_unit_of_a_bare_column(user):
    user.window.files.open(written(user, "runs.csv", OURS))
    user.document.edit("Convert", partial(naming.set_unit, index=0, unit="K", convert=True))
    user.paths.append(written(user, "more.csv", "Temp,Time,Catalyst\n200,1,Pd-A\n"))

    def answer(dialog):
        wait_until(lambda: "no unit" in dialog.problem.text(), 30)
        assert not is_allowed(dialog)
        user.choose(dialog.pickers["Temp", ""], "It is in °C")
        ready(dialog)

    user.in_dialog(lambda: user.menu("Append rows"), answer)
    assert cells(user, "Temp").endswith(" 473.15")


def test_another_campaigns_sheet_is_refused(user):
    ours, theirs = (
        campaign.add_design(campaign.described_campaign(["a=1..9", "b=1..9"], [], ["y"]))
        for _ in range(2)
    )
    write_run_sheet(path := user.folder / "sheet.csv", theirs)
    user.document.open(ours)
    user.paths.append(path)
    user.answers.append("Cancel")
    user.menu("Append rows")
    assert "another project" in user.asked[-1]
    assert user.project.table is ours.table


def test_test_rows_from_a_file_are_on_record_as_the_files(user):
    frame = smooth(16)
    user.open(frame[:14])
    user.paths.append(written(user, "later.csv", frame[14:].to_csv(index=False)))
    user.menu("Rows from another file", user.pane("test").aside.menu())
    entry = user.project.journal[-1]
    assert (entry.label, entry.by, len(user.project.sealed)) == ("Add test rows", "file", 2)


def test_a_reload_offers_each_row_that_may_be_the_excluded_one(user):
    user.window.files.open(written(user, "runs.csv", OURS))
    user.document.edit("Exclude", partial(rows.exclude_rows, row_ids=frozenset([1])))
    written(user, "runs.csv", OURS.replace("60,2.5", "60,2.7") + "60,2.9,Pd-B\n")

    def answer(dialog):
        user.choose(dialog.doubts.pickers[0], "The file's row 6")

    user.in_dialog(lambda: user.menu("Reload"), answer)
    assert cells(user, "Time") == "1.5 2.7 3.5 4.5 5.5 2.9"
    assert [user.project.table.place_of_id[own] for own in user.project.excluded] == [5]


def test_every_conflict_of_a_reload_is_listed_and_has_its_own_answer(user):
    user.open(frame := smooth(12))
    user.document.edit("Type", lambda project: set_cells(project, range(12), {3: ["7"] * 12}))
    frame.assign(y=range(20, 32)).to_csv(user.folder / "table.csv", index=False)

    def answer(dialog):
        assert dialog.list.count() == 12 and "“31”" in dialog.list.item(0).text()
        dialog.list.item(0).setCheckState(Qt.CheckState.Checked)

    user.in_dialog(lambda: user.menu("Reload"), answer)
    assert cells(user, "y") == "7 " * 11 + "31"


def test_an_append_shows_no_result_of_a_sealed_row(user):
    user.open(smooth(12).assign(Sample=[f"S{n}" for n in range(12)]), "y")
    user.document.edit("Seal", partial(rows.seal_rows, row_ids=frozenset([1])))
    user.paths.append(written(user, "again.csv", "Sample,y,Second\nS1,18.25,18.75\n"))

    def answer(dialog):
        ready(dialog)
        firsts = [dialog.sheet.item(line, 1).text() for line in range(3)]
        assert firsts[0] == "S1" and "18" not in " ".join([*firsts, dialog.summary.text()])
        user.choose(dialog.clash, "Take the file's cells")
        ready(dialog)

    user.in_dialog(lambda: user.menu("Append rows"), answer)
    assert cells(user, "y").split()[1] == "18.25"


def test_test_rows_from_a_file_are_not_previewed(user):
    frame = smooth(16)
    user.open(frame[:14])
    later = frame[14:].rename(columns={"a": "first"}).assign(y=["87.654", "~12.345 (crude)"])
    user.paths.append(written(user, "later.csv", later.to_csv(index=False)))
    shown = []
    user.document.noted.connect(shown.append)

    def look(dialog):
        wait_until(lambda: is_allowed(dialog), seconds=10)
        shown.extend([dialog.summary.text(), *(dialog.sheet.item(n, 1).text() for n in range(4))])

    menu = user.pane("test").aside.menu()
    user.in_dialog(lambda: user.menu("Rows from another file", menu), look)
    said = " ".join([*shown, *user.project.source.notes])
    assert f"{frame.b[14]:g}" in said and "87.654" not in said and "12.345" not in said


def test_a_note_stops_quoting_a_sealed_cell_once_its_column_is_a_result(user):
    frame = smooth(20).astype(object)
    frame.loc[4, "c"] = "~87.654 (crude)"
    user.open(frame)
    user.document.edit("Feature", partial(roles.set_role, indices=[2], role="feature"))
    user.document.edit("Set aside", partial(rows.seal_rows, row_ids=frozenset([4])))
    assert "87.654" in " ".join(user.project.source.notes)
    user.document.edit("Result", partial(roles.set_role, indices=[2], role="result"))
    assert "87.654" not in " ".join(user.project.source.notes)
