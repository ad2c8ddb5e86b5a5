"""The map through the recipe, with its setpoint and its ranges."""

import numpy as np

from engine.explanation.profile import Profiler
from engine.planning.recipe.proposal import Proposal
from engine.planning.window import WindowMap
from gui.plotting.figures.plane import plane
from gui.plotting.plot import Plot


def recipe_map(plot: Plot, profiler: Profiler, found: Proposal, window: WindowMap) -> None:
    def mark_recipe() -> None:
        colours, ends = plot.colours, found.ranges.ends if found.ranges else {}
        columns = list(window.plane.columns)
        if any(column in ends for column in columns):
            across, up = (ends.get(c, (found.x[c], found.x[c])) for c in columns)
            corners = np.tile(found.x, (5, 1))
            corners[:, columns] = np.column_stack(
                [np.take(across, [0, 1, 1, 0, 0]), np.take(up, [0, 0, 1, 1, 0])]
            )
            x, y = np.array([window.plane.place(corner) for corner in corners]).T
            plot.line(x, y, colours.paper, width=4.5)  # one colour is lost at one end of the ramp
            plot.line(x, y, colours.ink, "ranges", width=2)
        x, y = np.array([window.plane.place(found.x)]).T
        plot.dots(x, y, colours.ink, "setpoint", size=13, symbol="d", outline=colours.paper)

    plane(plot, profiler, window, "prediction" if window.chance is None else "chance", mark_recipe)
