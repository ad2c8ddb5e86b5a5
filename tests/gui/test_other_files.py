"""Picking a table in a file, and appending, joining and pasting with their questions."""

import pytest
from PySide6.QtWidgets import QDialogButtonBox

from tests.gui.driver import texts, wait_until

OURS = "Run,Temp,Catalyst\n1,40,Pd-A\n2,60,Pd-B\n3,80,Pd-A\n4,50,Pd-B\n5,70,Pd-A\n"


def written(user, name, text):
    (path := user.folder / name).write_text(text, encoding="utf-8")
    return path


def cells(user, name):
    table = user.project.table
    return " ".join(map(table.columns[table.index(name)].text, range(len(table))))


def ready(dialog):
    wait_until(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).isEnabled, 30)


@pytest.fixture
def opened(user):
    user.window.files.open(written(user, "runs.csv", OURS))
    return user


def test_a_click_in_the_raw_file_picks_another_table_and_reload_keeps_to_it(user):
    path = written(user, "reads.csv", "450\nt,A\n1,5\n2,6\n3,8\n\n600\nt,A\n1,50\n2,60\n3,80\n")
    user.window.files.open(path)

    def shown(dialog, cells):
        wait_until(lambda: texts(dialog.preview, dialog.preview.columnCount() - 1)[1:] == cells, 30)

    def pick(dialog):
        shown(dialog, ["5", "6", "8"])
        dialog.stack.click()
        shown(dialog, ["5", "6", "8", "50", "60", "80"])
        dialog.stack.click()
        cell = dialog.raw.visualRect(dialog.raw.lines.index(9, 1))
        user.click(dialog.raw.viewport(), cell.center())
        shown(dialog, ["50", "60", "80"])

    user.in_dialog(lambda: user.menu("Import options"), pick)
    user.menu("Reload")
    assert cells(user, "A") == "50 60 80"


def test_a_clean_file_is_appended_unasked_and_recorded(opened):
    opened.paths.append(written(opened, "more.csv", "catalyst;Temp\nPd-B;45,5\n"))
    opened.menu("Append rows")
    assert cells(opened, "Temp").endswith("70 45.5")
    assert [source.name for source in opened.project.merged] == ["more.csv"]
    opened.document.history.undo()
    assert (len(opened.project.table), opened.project.merged) == (5, ())


def test_append_shows_its_guesses_and_takes_corrections(opened):
    opened.paths.append(written(opened, "more.csv", "Temperature,Catalyst\n45,Pd B\n55,first\n"))

    def correct(dialog):
        ready(dialog)
        assert [picker.currentText() for picker in dialog.pickers.values()] == [
            *("Temp", "Catalyst", "Pd-B", "A new level")
        ]
        opened.choose(dialog.pickers["Catalyst", "first"], "Pd-A")
        ready(dialog)

    opened.in_dialog(lambda: opened.menu("Append rows"), correct)
    assert cells(opened, "Temp").endswith("45 55")
    assert cells(opened, "Catalyst").endswith("Pd-A Pd-B Pd-A")


def test_join(opened):
    opened.paths.append(written(opened, "lab.csv", "Flag,Vial,Yield\n2,3,30.5\n,1,10.5\n,2,20.5\n"))

    def look(dialog):
        ready(dialog)
        assert (dialog.their_key.currentText(), dialog.our_key.currentText()) == ("Vial", "Run")
        assert "nothing for rows 4 and 5" in dialog.summary.text()

    opened.in_dialog(lambda: opened.menu("Join a file"), look)
    assert cells(opened, "Yield") == "10.5 20.5 30.5  "


def test_a_pasted_block_with_an_unknown_header_asks(opened):
    opened.click_cell(5, 0)

    def correct(dialog):
        ready(dialog)
        opened.choose(dialog.pickers["Heat"], "Temp")
        ready(dialog)

    opened.in_dialog(lambda: opened.paste('Catalyst\tHeat\nPd-B\t45\n"\t55\n'), correct)
    assert cells(opened, "Temp") == "40 60 80 50 70 45 55"
    assert cells(opened, "Catalyst").endswith("Pd-A Pd-B Pd-B")


def test_a_file_with_no_names_is_joined_by_the_order_of_its_rows(opened):
    opened.paths.append(written(opened, "Y.csv", "Yield\n30.5\n10.5\n20.5\n41.5\n7.5\n"))

    def look(dialog):
        wait_until(dialog.problem.text)
        assert "tick the box" in dialog.problem.text() and not dialog.in_order.isChecked()
        dialog.in_order.click()
        ready(dialog)
        assert not dialog.our_key.isEnabled()

    opened.in_dialog(lambda: opened.menu("Join a file"), look)
    assert cells(opened, "Yield") == "30.5 10.5 20.5 41.5 7.5"
