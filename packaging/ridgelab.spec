# PyInstaller's recipe. packaging/build.py runs it.
import re
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import resolve_library_path
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

ROOT = Path(SPECPATH).parent
sys.path.insert(0, str(ROOT))
import engine

UNUSED_MODULES = """
    pandas tkinter matplotlib PIL IPython pytest _pytest hypothesis mypy setuptools pkg_resources
    ssl _ssl sqlite3 curses readline pydoc_data rich pygments yaml OpenGL pyqtgraph.opengl pyqtgraph.examples
    PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtDBus PySide6.QtTest PySide6.QtUiTools
    rdkit.Chem.AllChem rdkit.Chem.Draw.IPythonConsole rdkit.Chem.Draw.rdMolDraw2DQt rdkit.ML
    rdkit.Chem.rdChemReactions rdkit.Chem.rdDistGeom rdkit.Chem.PandasTools rdkit.sping
    brukeropus.control molmass.web molmass.elements_gui molmass.elements_descriptions
""".split()
UNUSED_FILES = re.compile(
    r"Qt6?(Quick|Qml|Pdf|VirtualKeyboard|Network|EglFS|EglFs)|opengl32sw|/translations/"
    r"|/plugins/(egldev|xcbgl|generic|tls|networkinf|wayland-graphics)|qgtk3|libgtk|libgdk"
    r"|^lib(atk|cairo|pango|gio-|gobject|gmodule|harfbuzz|graphite|thai|datrie|fribidi|pixman|jpeg)"
    r"|^lib(mount|blkid|selinux|gbm|gssapi|krb5|k5crypto|com_err|keyutils|ssl)"
    r"|^(api-ms-win-|ucrtbase)"  # part of Windows 10
    r"|_fmm_core|\.(pyx|pxd|pxi|tp|c|cpp|h|build)$"
    r"|/platforms/.*(eglfs|linuxfb|vnc|vkkhr|minimal)|/imageformats/(?!.*(svg|ico))"
    r"|sklearn/datasets/(images|tests|data/(?!diabetes))|pyqtgraph/icons/peegee"
    r"|pyqtgraph/colors/maps/(?!viridis|CET-CBD1|CC)"
)
# Qt links to these though nothing here draws with them, and a server may have none.
GL_STUBS = ["libEGL.so.1", "libGL.so.1", "libGLX.so.0", "libGLdispatch.so.0"]

found = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    binaries=[(resolve_library_path(name), ".") for name in GL_STUBS if sys.platform == "linux"],
    datas=[
        (str(ROOT / "docs"), "gui/docs"),
        (str(ROOT / "gui" / "icon.svg"), "gui"),
        (str(ROOT / "gui" / "report" / "page.html"), "gui/report"),
        *collect_data_files("chardet"),
        *collect_data_files("rdkit", includes=["Data/FragmentDescriptors.csv", "Data/Crippen.txt"]),
    ],
    hiddenimports=[
        *collect_submodules("engine.cli"),
        *collect_submodules("chardet"),
        "rdkit.RDPaths",
    ],
    excludes=UNUSED_MODULES,
    optimize=2,  # docstrings are a third of the bytecode
)
binaries, datas = (
    [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]
    for entries in (found.binaries, found.datas)
)
code = PYZ(found.pure)
icon = {"win32": "ridgelab.ico", "darwin": "ridgelab.icns"}.get(sys.platform)


def program(name, console):
    return EXE(
        code,
        found.scripts,
        [("O", None, "OPTION")] * 2,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=icon and str(ROOT / "build" / icon),
    )


# On Windows a program either has a console or cannot print, so there are two.
programs = [program("ridgelab", console=sys.platform == "linux")]
if sys.platform == "win32":
    programs.append(program("ridgelab-cli", console=True))
folder = COLLECT(*programs, binaries, datas, name="ridgelab")

if sys.platform == "darwin":
    document = {
        "CFBundleTypeName": "ridgelab project",
        "CFBundleTypeExtensions": ["ridgelab"],
        "CFBundleTypeRole": "Editor",
    }
    BUNDLE(
        folder,
        name="ridgelab.app",
        icon=str(ROOT / "build" / icon),
        version=engine.__version__,
        info_plist={"CFBundleDocumentTypes": [document]},
    )
