import os
import sys
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "PYTEST_XDIST_WORKER" in os.environ:  # each has one core; BLAS reads these as it loads
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
if sys.platform == "win32":  # where offscreen Qt finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", rf"{os.environ['SYSTEMROOT']}\Fonts")
settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), max_examples=2000, derandomize=False
)
settings.load_profile("long" if os.environ.get("RIDGELAB_LONG") else "quick")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run the slow tests too")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--slow"):
        return
    quick, slow, begun = [], [], set()
    for item in items:
        test = (item.path, item.originalname)
        is_later_case = test in begun and item.get_closest_marker("slow_after_first_case")
        (slow if is_later_case or item.get_closest_marker("slow") else quick).append(item)
        begun.add(test)
    config.hook.pytest_deselected(items=slow)
    items[:] = quick


@pytest.fixture(autouse=True)
def _own_outputs_folder(tmp_path_factory, monkeypatch):
    """No test reads or adds to the user's record of what commands wrote."""
    folder = tmp_path_factory.getbasetemp() / "outputs" / uuid4().hex  # made when first written
    monkeypatch.setattr("engine.storage.overwriting.outputs_folder", lambda: folder)
