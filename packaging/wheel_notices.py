"""Notices for the libraries that wheels bring along without a notice of their own."""

import json
import re
import shutil
import sys
from importlib import metadata
from pathlib import Path

TEXTS = Path(__file__).with_name("licences") / "libraries"
# By the start of a file's name, without “lib”: its text in TEXTS.
LIBRARIES = {
    "boost_": "Boost",
    "brotli": "Brotli",
    "bz2": "bzip2",
    "cairo": "Cairo",
    "expat": "Expat",
    "fontconfig": "Fontconfig",
    "freetype": "FreeType",
    "icu": "ICU",
    "pixman": "Pixman",
    "png": "libpng",
    "rdkitrdchemdrawlib": "Expat",
    "z-": "zlib",
    "z.": "zlib",
}
# Those that their package's own notices cover, and Microsoft's redistributable runtime.
COVERED = re.compile(r"rdkit|qt|pyside|shiboken|(scipy_)?openblas|gfortran|quadmath|gcc_s|g?omp")
RUNTIME = re.compile(r"msvcp|vcruntime|vcomp|concrt")
BROUGHT_ALONG = re.compile(r"(\.libs|\.dylibs|Qt/lib)$")
INSIDE_RDKIT = """\
RDKit's libraries hold the following. The licences' texts are in the folder above.
InChI, copyright IUPAC and the InChI Trust (MIT), https://www.inchi-trust.org
CoordGen (BSD-3-Clause) and maeparser (MIT), copyright Schrödinger, https://github.com/schrodinger
RingDecomposerLib, copyright University of Hamburg, ZBH, Niek Andresen, Florian Flachsenberg and
Matthias Rarey (BSD-3-Clause), https://github.com/rareylab/RingDecomposerLib
A reader of ChemDraw's files (BSD-3-Clause), https://github.com/Glysade/chemdraw
Eigen (MPL 2.0, https://mozilla.org/MPL/2.0), whose source is at https://eigen.tuxfamily.org
On Windows they also use Cairo (MPL 1.1), whose source is at https://cairographics.org, and the work
of the FreeType Team, https://freetype.org.
The fonts Roboto (Apache-2.0) and Telex, whose notices are with RDKit's own.
"""
RUST = """\
python-calamine is compiled from Rust's standard library (MIT OR Apache-2.0, copyright The Rust
Project Developers) and these crates. The licences' texts are in the folder above.
"""


def write_wheel_notices(folder: Path, binaries: list[Path]) -> None:
    """The build stops at a library that is not known here, so that none ships without a notice."""
    folder.mkdir()
    for path in binaries:
        if not BROUGHT_ALONG.search(path.parent.as_posix()):
            continue
        name = path.name.lower().removeprefix("lib")
        if known := next((text for start, text in LIBRARIES.items() if name.startswith(start)), ""):
            shutil.copy(TEXTS / f"{known}.txt", folder)
        elif not (COVERED.match(name) or RUNTIME.match(name)):
            sys.exit(f"{path.name} has no licence notice. Add it to packaging/wheel_notices.py.")
    (folder / "inside RDKit.txt").write_text(INSIDE_RDKIT, "utf-8")
    (folder / "inside python-calamine.txt").write_text(_crates("python-calamine"), "utf-8")


def _crates(package: str) -> str:
    """From the bill of materials in its wheel."""
    (bill,) = (file for file in metadata.files(package) or () if "sboms" in file.parts)
    lines = [RUST]
    for crate in json.loads(bill.read_text())["components"]:
        if crate["scope"] == "required":
            licence, authors = (
                crate["licenses"][0]["expression"],
                crate.get("author", "its authors"),
            )
            source = f"https://crates.io/crates/{crate['name']}/{crate['version']}"
            lines.append(f"{crate['name']}, copyright {authors} ({licence}), {source}")
    return "\n".join(lines) + "\n"
