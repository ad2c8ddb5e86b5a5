"""A finished report. The web page and the PDF are both set from it, so they hold the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import ClassVar

from PySide6.QtCore import QSize

import engine
from engine.base.phrases import listing
from engine.study.study import Study
from gui.plotting.export import Figure
from gui.plotting.plot import Plot
from gui.report.section import Section
from gui.theme import LIGHT


@dataclass(frozen=True)
class Picture:
    name: str  # for a reader who cannot see it
    figure: Figure


@dataclass(frozen=True)
class Part:
    """A section, with its figures drawn."""

    HALF: ClassVar = QSize(420, 300)
    WHOLE: ClassVar = QSize(840, 330)

    section: Section
    figures: Sequence[Sequence[Picture]]  # in rows

    @classmethod
    def of(cls, section: Section, breathe: Callable[[], object]) -> "Part":
        """On the window's thread. `breathe` is called between figures, to let it repaint."""
        pictures = []
        for draw in section.figures:
            draw(plot := Plot("Figure", colours=LIGHT))
            axes = " against ".join(filter(None, (plot.up.shown.title, plot.across.shown.title)))
            name = ": ".join(filter(None, (plot.title, axes)))
            size = cls.HALF if section.figures[1:] else cls.WHOLE
            pictures.append(Picture(name, Figure.drawn(plot, size)))
            breathe()
        return cls(section, [pictures[start : start + 2] for start in range(0, len(pictures), 2)])


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    verdicts: Sequence[str]
    parts: Sequence[Part]

    @classmethod
    def of(cls, studies: Sequence[Study], parts: Sequence[Part]) -> "Report":
        source = studies[0].project.source.name
        return cls(
            f"Predicting {listing([study.data.target.title for study in studies], 6)}",
            f"{source} · {date.today().isoformat()} · ridgelab {engine.__version__}",
            [study.verdict for study in studies],
            parts,
        )
