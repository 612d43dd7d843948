# The PyInstaller recipe for Linux, Windows and macOS. Run it through build.py, which makes the icon.
import os
import re
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from ellipsa.data.formats import SUFFIXES

sys.path.insert(0, SPECPATH)
from licences import write_licences

ROOT = Path(SPECPATH).parent
ICON = os.environ.get("ELLIPSA_ICON")
UNUSED_MODULES = [
    *("highspy", "scs", "matplotlib", "mypy", "pytest", "rich", "pygments", "setuptools", "tkinter"),
    # pandas would draw these in. Workbooks and Parquet are read by calamine and arro3.
    *("openpyxl", "odf", "xlwt", "xlrd", "pyarrow"),
    *("_curses", "_curses_panel", "_sqlite3"),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtUiTools"),
]
# These link to libreadline, libgdbm and Berkeley DB, whose licences would bind the whole bundle.
COPYLEFT_MODULES = ["readline", "_gdbm", "_dbm"]
UNUSED_FILES = re.compile(
    r"Qt/translations|Qt6(Qml|Quick|Pdf|VirtualKeyboard|EglFS|Network|WaylandCompositor)|/(tls|networkinformation|egldeviceintegrations)/"
    r"|q(vnc|eglfs|linuxfb|minimalegl|vkkhrdisplay|gtk3|pdf|tiff|tuiotouchplugin)\b|virtualkeyboard"
    r"|lib(gtk|gdk|cairo|pango|atk|atspi|epoxy|pixman)"
    r"|sklearn/datasets/(data|images|tests)|/tests/",
    re.IGNORECASE,
)

analysis = Analysis(
    [str(ROOT / "app/ellipsa/cli/__main__.py")],
    pathex=[str(ROOT / name) for name in ("algorithms", "app", "resources")],
    datas=[*collect_data_files("ellipsa.resources"), *copy_metadata("ellipsa")],
    # These are imported by name at run time.
    hiddenimports=[*collect_submodules("ellipsa.algorithms"), "osqp.ext_builtin"],
    excludes=[*UNUSED_MODULES, *COPYLEFT_MODULES],
    # numba finds its cache by a kernel's source file.
    module_collection_mode={"ellipsa.algorithms": "py", "ellipsa.plots.density": "py"},
)
binaries, datas = (
    [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]
    for entries in (analysis.binaries, analysis.datas)
)
# Where Qt and Python link to a library of one name, such as libexpat, Python needs its own newer copy.
own = {path.name: str(path) for path in Path(sys.base_prefix, "lib").glob("*.so*")}
binaries = [(name, own.get(name, source) if kind == "BINARY" else source, kind) for name, source, kind in binaries]
sources = [
    Path(source)
    for _, source, kind in (*analysis.pure, *analysis.scripts, *binaries, *datas)
    if kind != "SYMLINK" and source != "-"  # A namespace package has no file.
]
licences = write_licences(sources, Path(workpath, "licences"))
datas += [(f"licences/{path.name}", str(path), "DATA") for path in licences]

modules = PYZ(analysis.pure)
programs = {"ellipsa": sys.platform == "linux"}
if sys.platform == "win32":
    programs["ellipsa-cli"] = True  # A program without a console window cannot print.
executables = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON)
    for name, console in programs.items()
]
folder = COLLECT(*executables, binaries, datas, name="ellipsa")

if sys.platform == "darwin":
    tables = [suffix[1:] for suffix in SUFFIXES if suffix.count(".") == 1]
    kinds = {"Table": ("Viewer", tables), "Ellipsa project": ("Editor", ["ellipsa"])}
    documents = [
        {"CFBundleTypeName": name, "CFBundleTypeRole": role, "CFBundleTypeExtensions": suffixes}
        for name, (role, suffixes) in kinds.items()
    ]
    BUNDLE(
        folder,
        name="Ellipsa.app",
        icon=ICON,
        bundle_identifier="app.ellipsa",
        version=version("ellipsa"),
        info_plist={"CFBundleDocumentTypes": documents, "NSHighResolutionCapable": True},
    )
