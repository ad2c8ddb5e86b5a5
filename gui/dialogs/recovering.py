"""Offer back the unsaved work of a window that died."""

from datetime import datetime

from PySide6.QtWidgets import QWidget

from engine.base import InputError
from engine.storage.project_file import load_project
from gui.dialogs import ask
from gui.state import recovery
from gui.state.session import Session
from gui.state.waiting import Stopped, wait_for


def offer(parent: QWidget, session: Session, keeper: recovery.Keeper) -> None:
    """One project at most: the others wait for the next window."""
    is_taken = False
    for copy in recovery.orphans():
        if not is_taken and (is_taken := _recover(parent, session, copy)):
            keeper.adopt(copy)
        else:
            copy.release()


def _recover(parent: QWidget, session: Session, copy: recovery.Copy) -> bool:
    try:
        project, tunings = wait_for("Recovering", lambda _: load_project(copy.file))
    except Stopped:
        return False
    except InputError as error:
        _report_unreadable(parent, copy, str(error))
        return False
    when = datetime.fromtimestamp(copy.file.stat().st_mtime).isoformat(" ", "minutes")
    home, digest = copy.home
    answer = ask.choose(
        parent,
        f"ridgelab closed with unsaved work on {(home or project.source).name} ({when}).",
        ["Recover", "Discard", "Later"],
    )
    if answer == "Discard":
        copy.discard()
    elif answer == "Recover":
        session.start_from(tunings)
        session.document.open(project, home, modified=True, digest=digest)
    return answer == "Recover"


def _report_unreadable(parent: QWidget, copy: recovery.Copy, problem: str) -> None:
    home, _ = copy.home
    answer = ask.choose(
        parent,
        f"ridgelab closed with unsaved work{f' on {home.name}' if home else ''}, which cannot be "
        f"recovered. {problem.replace(copy.file.name, 'The recovery file')}\n\n"
        f"It can be kept as {copy.unreadable}.",
        ["Keep it", "Discard", "Later"],
    )
    if answer == "Keep it":
        copy.set_aside()
    elif answer == "Discard":
        copy.discard()
