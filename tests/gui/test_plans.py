"""Choosing a design in the window, by what is to be learned."""

import pytest
from PySide6.QtCore import QPoint

from tests.gui.driver import pause, texts, wait_until
from tests.support import smooth


def planned(user, fill, count=6):
    """Gives the refusal, if there is one."""

    def name_and_fill(form):
        form.activateWindow()
        pause(10)
        for place in range(count):
            row = form.factors[place]
            user.enter(row.name, "ABCDEF"[place], "\t")
            user.enter(row.values.low, "0", "\t")
            user.enter(row.values.high, "10", "\t")
        user.enter(form.results[0].name, "Yield", "\t")
        fill(form.design)

    refusal = user.in_dialog(lambda: user.click(user.window.start.plan), name_and_fill)
    user.rest()
    return refusal


def settled(design):
    wait_until(lambda: not design.is_busy)
    return design.detection.summary.text()


def aim(user, design, name):
    user.click(design.aims[name], QPoint(8, design.aims[name].height() // 2))
    return settled(design)


@pytest.mark.slow
def test_a_screen_is_recommended_and_shows_what_it_can_detect(user):
    def fill(design):
        assert aim(user, design, "screen") == "Definitive screening design: 17 runs."
        assert design.kind.currentText() == "Definitive screening (recommended)"
        strong = texts(design.detection.power, 1)
        user.enter(design.detection.noise, "3", "\t")
        settled(design)
        assert (strong, texts(design.detection.power, 1)) == (["92%"], ["20%"])
        user.choose(design.kind, "Factorial")
        assert "resolution VI: 32 runs" in settled(design)  # 16 leave too little for the noise
        design.runs.stepDown()
        assert "resolution IV: 16 runs" in settled(design)
        assert "Aliased" in design.detection.aliases.text()
        design.runs.stepUp()
        assert "resolution VI: 32 runs" in settled(design)

    assert not planned(user, fill)
    assert len(user.project.table) == 32


@pytest.mark.slow
def test_a_plan_in_batches_keeps_a_hard_factor_and_comes_back_to_be_changed(user):
    def fill(design):
        aim(user, design, "shape")
        design.block_size.setValue(4)
        user.choose(design.block, "batch")
        user.menu("B", design.hard.menu())
        assert "in 6 batches of 4. B changes only between batches" in settled(design)

    def change(form):
        assert "I-optimal design: 24 runs in 6 batches of 4. B" in settled(form.design)

    assert not planned(user, fill, 3)
    pane = user.space.panes.current
    assert len(set(zip(texts(pane.sheet, 1), texts(pane.sheet, 3), strict=True))) == 6
    assert not user.in_dialog(lambda: user.click(pane.replan), change)
    assert [column.name for column in user.project.table.columns][:3] == ["Run", "Batch", "A"]


@pytest.mark.slow
def test_an_impossible_plan_is_explained_before_it_is_made(user):
    def fill(design):
        aim(user, design, "shape")
        design.runs.setValue(5)
        assert "needs at least 7 runs" in settled(design)

    assert "needs at least 7 runs" in planned(user, fill, 3)


@pytest.mark.slow
def test_a_factor_ticked_as_hard_has_one_value_in_the_next_round(user):
    user.open(smooth(30))
    pane = user.pane("next")
    assert len(set(pane.result.suggestions.x[:, 0])) > 1
    user.in_dialog(lambda: user.click(pane.ranges), lambda form: form.factor_rows["a"].hard.click())
    user.rest()
    assert len(set(pane.result.suggestions.x[:, 0])) == 1
    assert "The runs share one value of a." in pane.statement.text()


@pytest.mark.slow
def test_what_was_typed_outlasts_another_aim_and_a_change_of_plan(user):
    def fill(design):
        aim(user, design, "screen")
        assert design.hard_need.text() == "first set runs per day"
        design.centres.setValue(4)
        user.enter(design.detection.effect, "5", "\t")
        user.enter(design.detection.noise, "2", "\t")
        aim(user, design, "shape")
        assert "with 4 centre points" in aim(user, design, "screen")

    def change(form):
        settled(form.design)
        assert "an effect of 5, with noise of 2" in form.design.detection.heading.text()

    assert not planned(user, fill, 3)
    assert not user.in_dialog(lambda: user.click(user.space.panes.current.replan), change)
    user.open(smooth(8).rename(columns={"y": "Yield"}), "Yield")

    def look(form):
        assert form.design.detection.effect.value is None
        form.reject()

    user.in_dialog(lambda: user.click(user.pane("runs").more), look)


@pytest.mark.slow
def test_no_factor_is_hidden_where_an_earlier_table_had_its_reasons(user):
    frame = smooth(30).rename(columns=lambda name: name if name == "y" else name * 28)
    user.open(frame)
    sheet = user.pane("next").sheet
    assert sheet.isColumnHidden(place := sheet.columnCount() - 1)  # the reasons have no room
    user.document.history.setClean()
    user.open(frame.assign(extra=[1.5, 2.5, 4.0, 3.0, 7.0] * 6))
    user.pane("next")
    assert sheet.columnCount() == place + 2
    assert not sheet.isColumnHidden(place)


def test_a_plan_may_start_from_an_earlier_campaign(user):
    earlier = smooth(30)[["a", "b"]].abs().set_axis(["A", "B"], axis=1)
    earlier.assign(Yield=5 * earlier.A - earlier.B).to_csv(user.folder / "old.csv", index=False)
    user.paths.append(user.folder / "old.csv")

    def match(form):
        wait_until(lambda: form.outcome)

    def start(design):
        user.in_dialog(design.window().from_earlier.click, match)

    planned(user, start, count=2)
    assert len(user.project.table) == 5
    assert [campaign.name for campaign in user.project.related] == ["old.csv"]
