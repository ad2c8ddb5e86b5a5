"""Gather the licence notices of everything that went into the executable."""

import ast
import json
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from wheel_notices import TEXTS, write_wheel_notices

_NOTICE = re.compile(r"licen[sc]e|copying|notice|authors", re.I)
QT = """\
Qt, PySide6 and Shiboken6 are copyright The Qt Company Ltd. and others, and are used under the
GNU Lesser General Public License, version 3: see LGPL-3.txt, and GPL-3.txt, which it extends.
They are separate files in this program's folder, and you may replace them.
Their source, and the notices of what they contain: https://code.qt.io and
https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""
OPENSSL = """\
Python's checksums use OpenSSL, which is copyright The OpenSSL Project Authors, and is used under
the Apache License, version 2.0: see Apache-2.0.txt.
"""
COLOUR_MAPS = """\
The colour map CET-CBD1 is by Peter Kovesi (https://colorcet.com), and is used under CC BY 4.0.
Viridis, by Nathaniel J. Smith, Stefan van der Walt and Eric Firing, is under CC0.
"""


def write_notices(folder: Path, contents: Path) -> None:
    """`contents` is PyInstaller's list of the files it collected, beside its list of modules."""
    shutil.copytree(TEXTS.parent, folder, ignore=shutil.ignore_patterns(TEXTS.name))
    (files,) = ast.literal_eval(contents.read_text("utf-8"))
    _, modules = ast.literal_eval(contents.with_name("PYZ-00.toc").read_text("utf-8"))
    owners = metadata.packages_distributions()
    names = {owner for name, _, _ in modules for owner in owners.get(name.partition(".")[0], ())}
    for name in sorted(names - {"ridgelab"} | {"pyinstaller"}):
        (folder / f"{name}.txt").write_text(_of_package(name), "utf-8")
    texts = {"Qt": QT, "OpenSSL": OPENSSL, "Colour maps": COLOUR_MAPS}
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    places = map(Path, (sysconfig.get_path("stdlib"), sys.base_prefix))
    if not (pythons := [found for place in places for found in place.glob("LICENSE*.txt")]):
        sys.exit("This Python has no LICENSE.txt to pass on.")
    shutil.copy(pythons[0], folder / "Python.txt")
    binaries = [Path(source) for _, source, kind in files if kind == "BINARY"]
    write_wheel_notices(folder / TEXTS.name, binaries)
    _of_conda_libraries(folder, binaries)
    if sys.platform == "linux" and shutil.which("dpkg"):
        _of_system_libraries(folder, binaries)


def _of_package(name: str) -> str:
    package = metadata.distribution(name)
    about = package.metadata
    texts = [
        Path(file.locate()).read_text("utf-8", "replace")
        for file in package.files or ()
        if _is_notice(file)
    ]
    stated = about.get_all("License-Expression") or about.get_all("License") or []
    return "\n\n".join([f"{name} {package.version}", *stated, *texts])


def _is_notice(file: metadata.PackagePath) -> bool:
    """RDKit's metadata has only the notice of its wheel's maker. Its own is among its files."""
    if file.parts[0].endswith(".dist-info"):
        return bool(_NOTICE.search(file.as_posix()))
    return file.parts[0] == "rdkit" and file.name.endswith("license.txt")


def _of_conda_libraries(folder: Path, binaries: list[Path]) -> None:
    """A Python from conda-forge brings its libraries as packages, each with its own notices."""
    names = {path.name.lower() for path in binaries}
    for record in Path(sys.base_prefix, "conda-meta").glob("*.json"):
        package = json.loads(record.read_text("utf-8"))
        notices = Path(package["extracted_package_dir"], "info", "licenses")
        if names & {Path(file).name.lower() for file in package["files"]}:
            shutil.copytree(notices, folder / "with Python" / package["name"])


def _of_system_libraries(folder: Path, binaries: list[Path]) -> None:
    patterns = [f"*/{path.name}" for path in binaries if str(path).startswith(("/lib", "/usr/lib"))]
    found = subprocess.run(["dpkg", "-S", *patterns], capture_output=True, text=True).stdout
    for package in {line.partition(":")[0] for line in found.splitlines()}:
        if (notice := Path("/usr/share/doc", package, "copyright")).exists():
            shutil.copy(notice, folder / f"{package}.txt")
    shutil.copytree("/usr/share/common-licenses", folder / "texts")
