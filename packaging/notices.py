"""Gather the licence notices of everything that went into the executable."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

_NOTICE = re.compile(r"licen[sc]e|copying|notice|authors", re.I)
QT = """\
Qt, PySide6 and Shiboken6 are copyright The Qt Company Ltd. and others, and are used under the
GNU Lesser General Public License, version 3: https://www.gnu.org/licenses/lgpl-3.0.txt
They are separate files in this program's folder, and you may replace them.
Their source, and the notices of what they contain: https://code.qt.io and
https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def write_notices(folder: Path, contents: Path) -> None:
    """`contents` is PyInstaller's list of the files it collected, beside its list of modules."""
    folder.mkdir()
    (files,) = ast.literal_eval(contents.read_text("utf-8"))
    _, modules = ast.literal_eval(contents.with_name("PYZ-00.toc").read_text("utf-8"))
    owners = metadata.packages_distributions()
    names = {owner for name, _, _ in modules for owner in owners.get(name.partition(".")[0], ())}
    for name in sorted(names - {"ridgelab"} | {"pyinstaller"}):
        (folder / f"{name}.txt").write_text(_of_package(name), "utf-8")
    (folder / "Qt.txt").write_text(QT, "utf-8")
    for place in (sysconfig.get_path("stdlib"), sys.base_prefix):
        if (python := Path(place, "LICENSE.txt")).exists():
            shutil.copy(python, folder / "Python.txt")
    if shutil.which("dpkg"):
        _of_system_libraries(
            folder, [Path(source) for _, source, kind in files if kind == "BINARY"]
        )


def _of_package(name: str) -> str:
    package = metadata.distribution(name)
    about = package.metadata
    texts = [
        Path(file.locate()).read_text("utf-8")
        for file in package.files or ()
        if ".dist-info" in str(file) and _NOTICE.search(str(file))
    ]
    stated = about.get_all("License-Expression") or about.get_all("License") or []
    return "\n\n".join([f"{name} {package.version}", *stated, *texts])


def _of_system_libraries(folder: Path, binaries: list[Path]) -> None:
    patterns = [f"*/{path.name}" for path in binaries if str(path).startswith(("/lib", "/usr/lib"))]
    found = subprocess.run(["dpkg", "-S", *patterns], capture_output=True, text=True).stdout
    for package in {line.partition(":")[0] for line in found.splitlines()}:
        if (notice := Path("/usr/share/doc", package, "copyright")).exists():
            shutil.copy(notice, folder / f"{package}.txt")
    shutil.copytree("/usr/share/common-licenses", folder / "texts")
