"""What differs in a container, in a Windows console and on macOS."""

import io
import json
import subprocess
import sys

import pytest

from engine.base import InputError, memory
from engine.cli.streams import narrow
from tests.support import smooth, study_of

MEGABYTE = 10**6


def lay(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")


@pytest.mark.parametrize(
    ("listing", "folder", "names"),
    [
        ("0::/job/step", "sys/fs/cgroup/job", ("max", "current", "inactive_file")),
        ("0::/", "sys/fs/cgroup", ("max", "current", "inactive_file")),
        (
            "5:cpu:/a\n4:memory:/unseen/from/inside",
            "sys/fs/cgroup/memory",
            ("limit_in_bytes", "usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_a_containers_limit_counts_but_not_its_cache(tmp_path, listing, folder, names):
    limit, used, cache = names
    files = {
        "proc/self/cgroup": listing,
        "sys/fs/cgroup/job/step/memory.max": "max",
        f"{folder}/memory.{limit}": 50 * MEGABYTE,
        f"{folder}/memory.{used}": 30 * MEGABYTE,
        f"{folder}/memory.stat": f"anon 7\n{cache} {4 * MEGABYTE}",
    }
    lay(tmp_path, files)
    assert memory.free_bytes(tmp_path) == 24 * MEGABYTE


def test_with_no_control_groups_the_machines_memory_counts(tmp_path):
    assert memory.free_bytes(tmp_path) > 100 * MEGABYTE


def test_a_fit_that_would_not_fit_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda: 100 * MEGABYTE)
    with pytest.raises(InputError, match=r"0\.1 GB is free"):
        study_of(smooth(4000))


def piped(text, code_page, is_json):
    narrow(stream := io.TextIOWrapper(io.BytesIO()), code_page, is_json)
    stream.write(text)
    stream.flush()
    return stream.buffer.getvalue().decode(f"cp{code_page}")


def test_text_reads_well_in_a_consoles_code_page():
    text = "“Größe” −3 ± 2 °C, λ = 10\u202f000 … CO₂ 温"
    assert piped(text, 437, False) == '"Größe" -3 ± 2 °C, lambda = 10 000 ... CO2 ?'
    assert piped(text, 65001, False) == text


@pytest.mark.parametrize("code_page", [437, 932, 1252, 65001])
def test_json_loses_nothing_in_any_code_page(code_page):
    content = {"温度 (°C)": "σ → 𝜆"}
    assert json.loads(piped(json.dumps(content, ensure_ascii=False), code_page, True)) == content


def test_accelerate_is_limited_before_numpy_loads():
    script = (
        "import os, sys; from gui import launch; from engine import cli\n"
        "cli.main = lambda *_: print('numpy' in sys.modules, os.getenv(name))\n"
        "name = 'VECLIB_MAXIMUM_THREADS'; sys.argv[1:] = ['fit']; launch.main()"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False 1\n"
