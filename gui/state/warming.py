"""Pay what a first fit costs only once, while the user is still choosing a file."""

from importlib import import_module

from engine.edits.roles import show
from engine.project.curves import possible_curves
from engine.storage.opening import open_any
from engine.storage.reading.delimited import encoding_of
from engine.study.study_cache import StudyCache

NEEDED_FOR_A_FIT = ("scipy.linalg", "scipy.optimize", "scipy.special", "scipy.sparse.csgraph")
REHEARSAL = "Time (min)\tx2\tYield\n5\t0.3\t11\n20\t0.1\t35\n10\t0.8\t24\n40\t0.6\t52\n30\t0.2\t41"


def warm_up() -> None:
    """Import the libraries, and fit a tiny table, which compiles patterns and finds BLAS."""
    encoding_of(REHEARSAL.encode())
    project, _ = open_any(REHEARSAL)
    possible_curves(project.table)
    for name in NEEDED_FOR_A_FIT:
        import_module(name)
    StudyCache().study(show(project, project.table.columns[-1].id))
