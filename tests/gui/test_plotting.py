"""Plots on their own, judged by their pixels."""

from datetime import date, timedelta

import numpy as np
import pytest
from PySide6.QtGui import QColor

from gui.plotting import maps
from gui.plotting.axis import Scale
from gui.plotting.export import Format, RenderedFigure
from gui.plotting.marks import Note
from gui.plotting.plot import Plot
from gui.plotting.shading import FALLING, RISING, SIGNED
from gui.theme import LIGHT
from tests.gui.driver import pause

GRID = np.linspace(-1, 1, 15)
RADIUS = np.hypot(*np.meshgrid(GRID, GRID, indexing="ij"))


@pytest.fixture
def new_plot(qapp):
    made = []

    def make(size=(520, 420)):
        made.append(plot := Plot("Test", colours=LIGHT))
        plot.resize(*size)
        plot.show()
        return plot

    yield make
    for plot in made:
        plot.hide()
        plot.deleteLater()


def colours_at(plot, x, y):
    picture = plot.grab().toImage()
    return [picture.pixelColor(*pixel).name() for pixel in plot.pixels(x, y).astype(int).tolist()]


def band_of(plot, value):
    return plot.bands.colours[np.searchsorted(plot.bands.edges, value) - 1]


def test_a_coarse_map_has_round_contours_in_its_bars_colours(new_plot):
    plot = new_plot()
    plot.begin(Scale("x"), Scale("y"))
    maps.surface(plot, GRID, GRID, 100 * RADIUS**2, Scale("z"), (0, 100), labelled=False)
    plot.finish((-1, 1), (-1, 1))
    angles = np.linspace(0, 2 * np.pi, 50)
    for value in (47, 53):  # a third of a grid step apart, on either side of the contour at 50
        radius = np.sqrt(value / 100)
        found = colours_at(plot, radius * np.cos(angles), radius * np.sin(angles))
        assert set(found) == {band_of(plot, value)}
    assert band_of(plot, 47) != band_of(plot, 53)


def test_a_contours_label_gives_the_value_where_it_stands(new_plot):
    plot = new_plot()
    plot.begin(Scale("x"), Scale("y"))
    maps.surface(plot, GRID, GRID, 30 * GRID[:, None] + 10 * GRID + 50, Scale("z"))
    notes = [mark for mark in plot.marks if isinstance(mark, Note)]
    assert len(notes) >= 3
    for note in notes:
        height = 30 * note.place.x() + 10 * note.place.y() + 50
        assert float(note.text) == pytest.approx(height, abs=0.5)


def test_levels_are_never_blended_and_blanks_stay_blank(new_plot):
    plot = new_plot()
    plot.begin(Scale("Solvent", ("a", "b", "c", "d")), Scale("Dose", is_log=True))
    values = np.repeat([[5.0], [95.0], [55.0]], 9, axis=1)
    values[2, 5:] = np.nan
    maps.surface(plot, np.array([0.0, 1, 3]), np.logspace(0, 4, 9), values, Scale("z"), (0, 100))
    plot.finish(up=(1, 1e4))
    found = colours_at(plot, [0.4, 0.6, 2, 3, 3], [30, 30, 30, 30, 3000])
    assert found == [
        band_of(plot, 5),
        band_of(plot, 95),
        LIGHT.paper,
        band_of(plot, 55),
        LIGHT.paper,
    ]


@pytest.mark.parametrize("where", [RADIUS < 0.5, RADIUS == 0], ids=["broad", "one cell"])
def test_a_veil_covers_its_region_alone(new_plot, where):
    plot = new_plot()
    plot.begin(Scale("x"), Scale("y"))
    maps.veil(plot, GRID, GRID, where, "#ff0000", "in spec", 1.0)
    plot.finish()
    assert colours_at(plot, [0, 0.7], [0, 0]) == ["#ff0000", LIGHT.paper]


@pytest.mark.parametrize("ramp", [RISING, FALLING, SIGNED])
def test_no_ramp_holds_the_purple_of_a_negative_share(ramp):
    hues = [QColor(name).getHsvF()[:2] for name in ramp.colours(64)]
    assert not [hue for hue, saturation in hues if 0.68 < hue < 0.9 and saturation > 0.1]


@pytest.mark.parametrize(
    ("days", "texts"),
    [
        (1500, ["2021", "2022", "2023", "2024"]),
        (130, ["Apr 2020", "May 2020", "Jun 2020", "Jul 2020"]),
        (3.5, ["2020-03-11", "2020-03-12", "2020-03-13"]),
        (0.9, ["10 Mar 12:00", "10 Mar 18:00", "11 Mar 00:00"]),
    ],
)
def test_dates_are_ticked_on_the_calendar(days, texts):
    start = (date(2020, 3, 10) - date(1970, 1, 1)) / timedelta(1) + 0.3
    scale = Scale(is_date=True)
    step, places = scale.ticks(start, start + days, 5)
    assert scale.tick_texts(places, step) == texts


def _some_drawing(plot, seed):
    random = np.random.default_rng(seed)
    across, up = (
        [
            Scale("A number"),
            Scale(),
            Scale("Short names", ("a", "b", "c")),
            Scale("Long names", tuple(f"{seed % 3} tetrahydrofuran {n}" for n in range(5))),
            Scale("Dose", is_log=True),
        ][kind]
        for kind in random.integers(5, size=2)
    )
    if random.random() < 0.15:
        plot.clear("Validating…")
        return
    plot.begin(across, up, "Title" * int(random.integers(2)))
    plot.dots([1, 2], [1, 2 * 10.0 ** random.integers(4)], LIGHT.data)
    plot.finish()


def test_nothing_of_an_earlier_drawing_stays(new_plot):
    used, random = new_plot(), np.random.default_rng(0)
    for seed in range(40):
        size = [(300, 260), (520, 300), (170, 200)][random.choice(3, p=[0.8, 0.1, 0.1])]
        used.setVisible(bool(random.integers(3)))
        _some_drawing(used, seed)
        used.resize(*size)
        used.show()
        _some_drawing(fresh := new_plot(size), seed)
        pause(1)
        assert used.grab().toImage() == fresh.grab().toImage(), seed
        fresh.hide()


def test_a_crowd_of_dots_is_as_dark_in_a_file_as_on_screen(new_plot):
    x, y = np.random.default_rng(0).normal(size=(2, 6000))
    plot = new_plot()
    plot.begin(Scale("x"), Scale("y"))
    plot.dots(x, y, "#000000", size=4, opacity=0.25)
    plot.finish()
    shown = plot.grab().toImage()
    saved = RenderedFigure.of(
        [[plot]], Format("", 100, 532, 96, 432), caption="", selection=False
    ).image(1)

    def ink(picture):
        return (255 - np.frombuffer(picture.constBits(), np.uint8)[::4].astype(float)).sum()

    assert ink(saved) == pytest.approx(ink(shown), rel=0.06)
