"""A finished report. The web page and the PDF are both set from it, so they hold the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import ClassVar

from PySide6.QtCore import QSize

import engine
from engine.base.phrases import listing
from engine.study.study import Study
from gui.plotting.export import RenderedFigure
from gui.plotting.plot import Plot
from gui.report.section import Section
from gui.theme import LIGHT


@dataclass(frozen=True)
class Picture:
    name: str  # for a reader who cannot see it
    figure: RenderedFigure


@dataclass(frozen=True)
class DrawnSection:
    """A section, with its figures drawn."""

    HALF: ClassVar = QSize(420, 300)
    WHOLE: ClassVar = QSize(840, 330)

    section: Section
    figures: Sequence[Sequence[Picture]]  # in rows

    @classmethod
    def of(cls, section: Section, breathe: Callable[[], object]) -> "DrawnSection":
        """On the window's thread. `breathe` is called between figures, to let it repaint."""
        pictures = []
        for draw in section.figures:
            draw(plot := Plot("Figure", colours=LIGHT))
            axes = " against ".join(filter(None, (plot.up.shown.title, plot.across.shown.title)))
            name = ": ".join(filter(None, (plot.title, axes)))
            size = cls.HALF if len(section.figures) > 1 else cls.WHOLE
            pictures.append(Picture(name, RenderedFigure.drawn(plot, size)))
            breathe()
        return cls(section, [pictures[start : start + 2] for start in range(0, len(pictures), 2)])


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    conclusion: str  # the user's own
    front: Sequence[DrawnSection]  # the rest of the first page
    signatures: Sequence[str]  # who signs it; with none, there is no first page apart
    verdicts: Sequence[str]
    parts: Sequence[DrawnSection]

    @classmethod
    def of(cls, studies: Sequence[Study], parts: Sequence[DrawnSection]) -> "Report":
        sign_off = studies[0].project.recipe.sign_off
        results = listing([study.data.target.title for study in studies], len(studies))
        front = [part for part in parts if part.section.is_front]
        source, version = studies[0].project.source.name, f"ridgelab {engine.__version__}"
        signers = (f"Author: {sign_off.author}" if sign_off.author else "Author", "Approved by")
        return cls(
            sign_off.title or f"{'Recipe for' if front else 'Predicting'} {results}",
            " · ".join(filter(None, [sign_off.author, source, date.today().isoformat(), version])),
            sign_off.conclusion,
            front,
            signers if front or sign_off.conclusion else (),
            [study.full_verdict for study in studies],
            [part for part in parts if not part.section.is_front],
        )
