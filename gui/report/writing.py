"""Work out the sections that were asked for, and write them as one HTML or PDF file."""

import base64
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import jinja2
from PySide6.QtGui import QFontDatabase

from engine.base import InputError, Progress
from engine.storage.files import replacing
from engine.study.study import Study
from gui.plotting.export import RenderedFigure
from gui.report import pdf
from gui.report.document import DrawnSection, Report
from gui.report.topics import sections

KINDS = {".pdf": "PDF", ".html": "Web page"}
Runner = Callable[[Callable[[Progress], Any]], Any]


def write(path: Path, studies: Sequence[Study], keys: Collection[str], run: Runner) -> None:
    """`run` does a step that needs no widget: on another thread, if there is a window."""
    if path.suffix.lower() not in KINDS:
        raise InputError(f"Cannot write {path.name}: the name must end in .html or .pdf.")
    if not QFontDatabase.families():
        raise InputError("This computer has no fonts to write a report with. Install one.")
    found = run(lambda progress: sections(studies, keys, progress))
    parts = [DrawnSection.of(one, lambda: run(lambda _: None)) for one in found]
    report = Report.of(studies, parts)

    def save(progress: Progress) -> None:
        content = (pdf.typeset if path.suffix.lower() == ".pdf" else web_page)(report, progress)
        with replacing(path) as draft:
            draft.write_bytes(content)

    run(save)


def web_page(report: Report, progress: Progress) -> bytes:
    def address(figure: RenderedFigure) -> str:
        progress(0, "Drawing")
        return f"data:image/svg+xml;base64,{base64.b64encode(figure.encoded('.svg')).decode()}"

    page = Path(__file__).with_name("page.html").read_text("utf-8")
    template: jinja2.Template = jinja2.Template(page, autoescape=True)
    return template.render(report=report, address=address).encode()
