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


@pytest.fixture(autouse=True)
def _own_outputs_folder(tmp_path_factory, monkeypatch):
    """No test reads or adds to the user's record of what commands wrote."""
    folder = tmp_path_factory.getbasetemp() / "outputs" / uuid4().hex  # made when first written
    monkeypatch.setattr("engine.storage.overwriting.outputs_folder", lambda: folder)
