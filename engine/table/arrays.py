"""Columns of numbers that are one quantity along an axis: a spectrum, or a curve as a result."""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.base import Floats, phrases

ArrayForm = Literal["spectrum", "curve"]
FEWEST_POINTS = 2  # with fewer, what is left is an ordinary column


@dataclass(frozen=True, eq=False)
class ArrayColumn:
    """Its cells stay in one `Column` for each point of the axis, which edits address by id."""

    name: str  # as its headers give it: “NIR” of “NIR 900 nm”, and empty for “900 nm”
    axis: Floats  # rises or falls
    axis_unit: str
    ids: tuple[int, ...]  # of its columns, one for each point of the axis
    form: ArrayForm = "spectrum"
    quantity: str = ""  # such as absorbance, if the files that it was read from said

    def __repr__(self) -> str:
        """Short, since thousands of fields may refer to one array."""
        return f"ArrayColumn({self.name!r}, {len(self)} points in {self.axis_unit!r})"

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def label(self) -> str:
        """Its name, unless that is only a prefix such as the X of “X900”."""
        is_named = len(self.name) > (1 if self.form == "spectrum" else 0) and self.name != "Column"
        return self.name if is_named else self.form.capitalize()

    @property
    def title(self) -> str:
        """As it is listed among columns: “NIR 900–1700 nm”."""
        low, high = sorted(self.axis[[0, -1]])
        return f"{phrases.shorten(self.label, 20)} {low:.5g}–{high:.5g} {self.axis_unit}".rstrip()

    def part_title(self, count: int) -> str:
        """For so many of its columns."""
        return self.title if count == len(self) else f"{count:,} points of {self.title}"

    @cached_property
    def point_of_id(self) -> dict[int, int]:
        """Where each of its columns stands on the axis."""
        return {column_id: point for point, column_id in enumerate(self.ids)}

    def within(self, ids: Container[int]) -> "ArrayColumn":
        """Only the points whose columns have these ids. It is itself if that is all of them."""
        points = [point for point, column_id in enumerate(self.ids) if column_id in ids]
        if len(points) == len(self):
            return self
        kept = tuple(self.ids[point] for point in points)
        return replace(self, axis=self.axis[np.array(points, np.int64)], ids=kept)
