"""The report: what it holds, and that the PDF holds all that the web page does."""

import getpass
import hashlib
import html
import re
import unicodedata
from argparse import Namespace
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint
from PySide6.QtGui import QFontMetricsF

from engine.base import InputError, silent
from engine.edits.campaign import add_runs, with_run_numbers
from engine.edits.merging import append_rows
from engine.edits.reload import reload
from engine.edits.roles import mark_results, show
from engine.project.history.commit import begun, commit
from engine.project.history.lines import when_text
from engine.storage.opening import open_any
from engine.storage.reading import read_table
from engine.study.region import region_of
from engine.study.study_cache import StudyCache
from engine.table.matching import match
from gui.plotting.axis import Scale
from gui.report import pdf
from gui.report.command import write_report
from gui.report.document import DrawnSection, Report
from gui.report.pagination import PageStrip, paginate
from gui.report.section import Section
from gui.report.topics import TOPICS, sections
from gui.report.writing import web_page, write
from tests.gui.poppler import images_in, needs_poppler, pages_of
from tests.support import project_of, smooth, study_of, two_classes

EVERY = [topic.key for topic in TOPICS]


def squeezed(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def check_pdf_against_page(path, page):
    """Every block's text in order, every word of the tables, and every figure's title."""
    sheets = [text.split("\n", 1)[1] for text in pages_of(path)]  # less the page's number
    text, start = squeezed("".join(sheets)), 0
    for _, block in re.findall(r"<(h\d|p|pre)\b[^>]*>(.*?)</\1>", page, re.S):
        start = text.index(squeezed(html.unescape(block)), start)
    for cell in re.findall(r"<t[dh]>(.*?)</t[dh]>", page, re.S):
        assert all(squeezed(word) in text for word in html.unescape(cell).split()), cell
    for name in re.findall(r'alt="([^":]*):', page):
        assert squeezed(html.unescape(name)) in text
    return sheets


@given(st.lists(st.tuples(st.integers(1, 60), st.booleans(), st.booleans()), max_size=60))
def test_every_strip_lands_whole_on_one_page_in_order(specs):
    header = [PageStrip(20, print)]
    strips = [PageStrip(height, print, keeps, header * has) for height, keeps, has in specs]
    pages = paginate(strips, 100)
    assert [strip for page in pages for strip in page if strip not in header] == strips
    assert all(sum(strip.height for strip in page) <= 100 for page in pages)


@needs_poppler
@pytest.mark.parametrize("seed", range(25))
def test_the_pdf_loses_nothing_wherever_its_pages_break(seed, tmp_path):
    random, numbers = np.random.default_rng(seed), iter(range(10**6))

    def words(most):
        return " ".join(f"w{next(numbers)}x" for _ in range(random.integers(1, most + 1)))

    def figure(plot):
        plot.begin(Scale("x"), Scale("y"), words(1))
        plot.finish()

    found = [
        Section(
            f"Heading {words(3)}",
            [words(random.choice([20, 200, 900])) for _ in range(random.integers(1, 3))],
            [figure] * random.choice([0, 0, 0, 1, 3]),
            [[words(4), words(40), words(1)] for _ in range(random.choice([0, 0, 4, 30]))],
            is_minor=bool(random.integers(2)),
        )
        for _ in range(7)
    ]
    report = Report(
        "Title",
        "Subtitle",
        "",
        (),
        (),
        [words(60)],
        [DrawnSection.of(s, lambda: None) for s in found],
    )
    (path := tmp_path / "r.pdf").write_bytes(pdf.typeset(report, silent))
    sheets = check_pdf_against_page(path, web_page(report, silent).decode())
    assert not [sheet for sheet in sheets if sheet.strip().splitlines()[-1].startswith("Heading")]


@pytest.mark.slow_after_first_case
@needs_poppler
@pytest.mark.parametrize("frame", [smooth(16), two_classes(20)], ids=["numbers", "classes"])
def test_every_topic_reaches_both_formats_as_vectors(frame, tmp_path):
    study = study_of(frame.assign(y=frame.y.mask(frame.index < 3)), folds=2, model="textbook")
    found = sections([study], EVERY, silent)
    report = Report.of([study], [DrawnSection.of(section, lambda: None) for section in found])
    (path := tmp_path / "r.pdf").write_bytes(pdf.typeset(report, silent))
    check_pdf_against_page(path, web_page(report, silent).decode())
    assert not images_in(path)
    assert len(found) >= sum(topic.suits(study) for topic in TOPICS)


@pytest.mark.slow
def test_the_ticks_decide_the_sections_whatever_was_opened(user):
    frame = smooth(20).assign(
        name=[f"<script>{n}</script>" for n in range(20)], y=lambda f: f.y.mask(f.index == 19)
    )
    user.open(frame.rename(columns={"a": "<img src=x>"}))
    user.pane("embedding")

    def tick(dialog):
        for key in ("importance", "errors"):
            user.click(dialog.boxes[key], QPoint(8, 8))

    for name, fill in (("first.html", tick), ("again.html", lambda _: None)):
        user.paths.append(user.folder / name)
        user.in_dialog(lambda: user.click(user.window.menus.report), fill)
        page = (user.folder / name).read_text("utf-8")
        titles = re.findall(r"<h2>(.*)</h2>", page)
        assert "Which columns matter" in titles
        assert not {"Errors", "Map of the rows"} & set(titles)
    assert "<script>" not in page and "<img src=x" not in page
    for part in (user.study.verdict, user.project.source.sha256, "Row 20: why", "&lt;script&gt;"):
        assert part in page
    user.paths.append(user.folder / "usual.html")
    user.in_dialog(lambda: user.click(user.window.menus.report), tick)


@pytest.mark.slow
def test_every_result_is_covered(tmp_path):
    project = project_of(smooth(16).assign(z=lambda f: (3 * f.c + f.a).round(2)))
    studies = StudyCache().studies(mark_results(project, project.table.columns[-1:]))
    write(path := tmp_path / "r.html", studies, ["errors"], lambda step: step(silent))
    page = path.read_text("utf-8")
    titles = re.findall(r"<h2[^>]*>(.*)</h2>", page)
    assert titles == ["y", "Errors", "z", "Errors", "All results", "Data"]
    assert all(study.verdict in page for study in studies)


def accidents(study):
    found = {section.title: section for section in sections([study], [], silent)}
    return [tuple(row) for row in found["Rows not taken at face value"].table[1:]]


@pytest.mark.slow
def test_failed_and_censored_rows_are_named_but_not_those_set_aside():
    frame = smooth(40).astype({"y": object})
    frame.loc[[2, 3, 4, 30], "y"], frame.loc[[8, 31], "y"] = "<4.2", "tar"
    project = project_of(frame)
    ids = project.table.row_ids.tolist()
    project = replace(project, excluded=frozenset(ids[:1]), sealed=frozenset(ids[30:]))
    assert [row for row in accidents(StudyCache().study(project)) if row[0] != "Doubted"] == [
        ("Excluded", "", "", "1"),
        ("Set aside to test", "", "", "31–40"),
        ("Failed", "y", "tar", "9"),
        ("Censored", "y", "<4.2", "3–5"),
    ]


def test_a_doubted_row_is_named():
    frame = smooth(40).assign(run=[f"R-{n + 1}" for n in range(40)])
    frame.loc[16, "y"] = 58.5
    assert accidents(study_of(frame, folds=2)) == [("Doubted", "y", "58.5", "17 (R-17)")]


def test_each_reading_of_a_file_is_told_with_its_own_checksum_and_changes(tmp_path):
    monday, friday, digests = tmp_path / "monday.csv", tmp_path / "friday.csv", []

    def read(path, frame):
        frame.to_csv(path, index=False)
        digests.append(hashlib.sha256(path.read_bytes()).hexdigest())
        return read_table(path)

    frame = smooth(9).assign(name=[f"S{n}" for n in range(9)])
    read(monday, frame)
    first, _ = open_any(monday)
    project = begun(show(first, first.table.columns[3].id))
    again = read(monday, frame.assign(y=frame.y.mask(frame.index < 2, 1.5)))
    project = commit(project, reload(project, again.table, again.source).project, "Reload", "file")
    more = read(friday, smooth(5, 1))
    merged = append_rows(project, match(more.table, project.table), more.source)
    project = commit(project, merged.project, "Append rows")
    fields = region_of(project).fields
    project = commit(project, add_runs(with_run_numbers(project), np.ones((2, 3)), fields), "Plan")
    found = by_title(project)
    stamp = f"on {when_text(project.journal[0])} by {getpass.getuser()}"
    assert [re.sub(r"on \S+ \S+ by", "by", said) for said in found["Sources"].paragraphs] == [
        f"monday.csv: opened by {getpass.getuser()}, with 9 rows.\nSHA-256: {digests[0]}",
        f"monday.csv: “Reload” by {getpass.getuser()}. 2 cells changed.\nSHA-256: {digests[1]}",
        f"friday.csv: “Append rows” by {getpass.getuser()}. 5 rows added.\nSHA-256: {digests[2]}",
        f"2 runs planned in ridgelab by {getpass.getuser()}.",
    ]
    assert stamp in found["Sources"].paragraphs[0]
    assert not found["Edits by hand"].table


def by_title(project, keys=()):
    found = sections([StudyCache().study(project)], keys, silent)
    return {section.title: section for section in found}


def test_endless_decimals_are_cut_short_and_typed_ones_are_not():
    frame = smooth(12)
    frame.loc[:1, "a"] = [189.7 / 60, 1234.56789]
    assert [row[1] for row in by_title(project_of(frame), ["runs"])["Runs"].table[1:3]] == [
        "3.16167",
        "1234.56789",
    ]


def test_a_column_of_sentences_gets_the_most_room_and_no_word_is_broken(qapp):
    why = "Predicted to beat the best in spec within the rules and the ranges so far, by 4.6 %."
    rows = [["Appearance", "Soak loss (%)", "Burn-in loss (%)", "In spec", *"ABCD", "Why"]]
    rows.append(["good (94% likely)", *["13.7 (10.2 to 17.6)"] * 2, "88%", *["102.5"] * 4, why])
    body, head = (QFontMetricsF(pdf._font(11, bold=bold)) for bold in (False, True))
    widths = pdf._column_widths(rows, body, head)
    assert sum(widths) == pytest.approx(pdf.WIDTH)
    assert widths[-1] > 1.5 * max(widths[:-1])
    assert widths[0] >= head.horizontalAdvance("Appearance") + pdf.CELL_GAP


def test_an_unknown_section_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"no section “eror”.*errors"):
        write_report(Namespace(section=["eror"]))
