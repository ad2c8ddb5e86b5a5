"""Draw a report's figures, fill its template, and write it as one HTML or PDF file."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QImage

import engine
from engine.base import InputError, Progress
from engine.project.study import Study
from engine.storage.files import replacing
from gui.plotting import export
from gui.plotting.plot import Plot
from gui.report import contents, pdf
from gui.report.section import Section
from gui.theme import LIGHT

KINDS = {".pdf": "PDF", ".html": "Web page"}
HALF, WHOLE = (450, 320), (900, 340)  # pixels of a figure beside another, and alone
Runner = Callable[[Callable[[Progress], Any]], Any]


@dataclass(frozen=True)
class Picture:
    source: str
    name: str
    width: int
    height: int


def write(path: Path, study: Study, opened: Sequence[Section], run: Runner) -> None:
    """`run` does a step that needs no widget: on another thread, if there is a window."""
    if path.suffix.lower() not in KINDS:
        raise InputError(f"Cannot write {path.name}: the name must end in .html or .pdf.")
    if not QFontDatabase.families():
        raise InputError("This computer has no fonts to write a report with. Install one.")
    is_paged, sections = (
        path.suffix.lower() == ".pdf",
        run(lambda progress: contents.sections(study, opened, progress)),
    )
    plot = Plot("Figure", colours=LIGHT)
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    plot.show()

    images: dict[str, QImage] = {}

    def breathe() -> None:
        run(lambda _: None)

    def picture(figure: Callable[[Plot], None], size: tuple[int, int]) -> Picture:
        plot.resize(*size)
        figure(plot)
        image, name = export.image(plot, 3 if is_paged else 2), plot.title or plot.up.shown.title
        if not is_paged:
            encoded = base64.b64encode(run(lambda _: export.png(image))).decode()
            return Picture(f"data:image/png;base64,{encoded}", name, *size)
        images[source := f"figure-{len(images)}"] = image
        breathe()
        scale = pdf.TEXT_WIDTH / (WHOLE[0] + 4)
        return Picture(source, name, int(size[0] * scale), int(size[1] * scale))

    try:
        pictured = [
            (s, [picture(f, HALF if s.figures[1:] else WHOLE) for f in s.figures]) for s in sections
        ]
    finally:
        plot.hide()
        plot.deleteLater()
    template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True
    )
    title = f"Predicting {study.data.target.title}"
    subtitle = (
        f"{study.project.source.name} · {date.today().isoformat()} · ridgelab {engine.__version__}"
    )
    page = template.render(
        title=title, subtitle=subtitle, verdict=study.verdict, sections=pictured, is_paged=is_paged
    )

    content = pdf.typeset(page, title, images, breathe) if is_paged else page.encode()

    def save(_progress: Progress) -> None:
        with replacing(path) as draft:
            draft.write_bytes(content)

    run(save)
