import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from engine.numerics.kernels import KERNELS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_EACH_LINE = """
import contextlib, io, shlex, sys
from gui.launch import main

for line in sys.stdin.buffer.read().decode().splitlines():
    sys.argv = shlex.split(line)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main()
    assert status == 0 and printed.getvalue(), line
"""  # in one process, since starting Python costs more than most commands do


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", page("scripting.md"), re.S)


@pytest.mark.slow
def test_the_commands_run_with_no_display(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(
        [sys.executable, "-c", RUN_EACH_LINE],
        input="".join(blocks("sh")).encode(),
        cwd=tmp_path,
        env=environment | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_the_python_runs():
    exec("".join(blocks("python")), names := {})
    assert names["checked"].rmse < names["checked"].null_rmse / 4


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    links = re.findall(r"\]\((?!https:)([^)]+)\)", path.read_text("utf-8"))
    for link in links:
        name, _, anchor = link.partition("#")
        page = path.parent / name if name else path
        assert page.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", page.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], link


def test_every_finding_and_kernel_is_explained():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "engine/findings").glob("*.py"))
    codes = set(re.findall(r'(?:Finding\(\s*|return (?="[a-z-]+", message))"([a-z-]+)"', source))
    assert codes == set(re.findall(r"^\| `([a-z-]+)`", page("findings.md"), re.M))
    assert [name for name in KERNELS if f"`{name}`" not in page("method.md")] == []
