"""`ridgelab report`: the same report, with no display."""

import sys
from argparse import Namespace
from dataclasses import fields, replace

from PySide6.QtWidgets import QApplication

from engine.base import InputError
from engine.cli.models import open_project
from engine.cli.output import show_progress, warn
from engine.edits.recipe import with_recipe
from engine.planning.recipe.values import SignOff
from engine.study.study_cache import StudyCache
from gui.report.topics import TOPICS, USUAL
from gui.report.writing import write


def write_report(args: Namespace) -> None:
    keys, known = args.section or USUAL, [topic.key for topic in TOPICS]
    if unknown := [key for key in keys if key not in (*known, "all")]:
        raise InputError(f"There is no section “{unknown[0]}”. Choose all, or {', '.join(known)}.")
    project, tunings = open_project(args)
    worded = {field.name: getattr(args, field.name) for field in fields(SignOff)}
    stated = {name: text for name, text in worded.items() if text is not None}
    project = with_recipe(project, sign_off=replace(project.recipe.sign_off, **stated))
    studies = StudyCache(tunings).studies(project, show_progress, warn)
    # Elsewhere there is always a desktop, and only its own platform finds the fonts.
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    application = QApplication.instance() or QApplication(["ridgelab", *platform])
    write(args.out, studies, known if "all" in keys else keys, lambda step: step(show_progress))
    application.processEvents()
