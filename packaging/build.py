"""Builds `dist/ellipsa/`, tests it, and packs it: `uv run python packaging/build.py`."""

import csv
import json
import os
import platform
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from ellipsa.resources import ICON, SAMPLES

HERE = Path(__file__).resolve().parent
DIST, WORK = HERE.parent / "dist", HERE.parent / "build"
BUNDLE = DIST / ("Ellipsa.app" if sys.platform == "darwin" else "ellipsa")
PROGRAM = BUNDLE / {"darwin": "Contents/MacOS/ellipsa", "win32": "ellipsa-cli.exe"}.get(
    sys.platform, "ellipsa"
)
# These carry large debugging tables. Stripping all libraries would break those that wheels have patched.
WITH_SYMBOLS = ("libpython*.so*", "libllvmlite.so", "_cvxcore*.so", "qdldl*.so", "lib-dynload/*.so")
# Each export's option and name, and bytes that its file must hold.
EXPORTS = (
    ("--json", "results.json", b'"partitions"'),
    ("--png", "map.png", b"PNG"),
    ("--svg", "map.svg", b"<svg"),
    ("--report", "report.html", b"data:image/webp"),
    ("--report", "report.pdf", b"%PDF"),
    ("--rows", "rows.csv", b"prediction"),
    ("--save", "work.ellipsa", b"sha256"),
)


def icon_setting() -> dict[str, str]:
    """Windows and macOS want the icon in their own formats. On Linux the desktop entry gives it."""
    if sys.platform == "linux":
        return {}
    path, side = (WORK / "ellipsa.ico", 256) if sys.platform == "win32" else (WORK / "ellipsa.icns", 1024)
    image = QImage(side, side, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    WORK.mkdir(exist_ok=True)
    require(image.save(str(path)), f"write {path}")
    return {"ELLIPSA_ICON": str(path)}


def build() -> None:
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", HERE / "ellipsa.spec"]
    subprocess.run(
        [*command, "--distpath", DIST, "--workpath", WORK], check=True, env=os.environ | icon_setting()
    )
    shutil.copy(HERE.parent / "LICENSE", DIST / "ellipsa")
    if sys.platform == "linux":
        libraries = [path for pattern in WITH_SYMBOLS for path in BUNDLE.rglob(pattern)]
        subprocess.run(["strip", "--strip-unneeded", *libraries], check=True)


def in_each_format(table: Path, folder: Path) -> list[Path]:
    """A table of numbers with a label last, saved by the tests' writers."""
    save = runpy.run_path(str(HERE.parent / "tests/data/formats/writing.py"))["save"]
    names, *rows = csv.reader(table.read_text("utf-8").splitlines())
    cells = [names, *([*map(float, row[:-1]), row[-1]] for row in rows)]
    return [save(folder / f"table{suffix}", cells) for suffix in (".xlsx", ".xls", ".ods", ".parquet")]


def check(folder: Path) -> None:
    """Runs the bundle in an empty folder, with no Python on its path."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    environment |= {"PATH": "", "NUMBA_CACHE_DIR": str(folder / "kernels")}

    def run(*words: str | Path) -> str:
        done = subprocess.run(
            [PROGRAM, *words], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
        )
        # A helper process that fails leaves the status at 0, and shows only on standard error.
        require(
            done.returncode == 0 and not done.stderr,
            f"run `{' '.join(map(str, words))}` cleanly (status {done.returncode})",
            done.stderr,
        )
        return done.stdout

    def kernels() -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in folder.glob("kernels/**/*.nbc")}

    qt_licences = [path.read_text("utf-8") for path in BUNDLE.rglob("licences/[Pp]y[Ss]ide6*.txt")]
    require(any("GNU LESSER GENERAL PUBLIC LICENSE" in text for text in qt_licences), "carry Qt's licence")

    (reference, *batches), (iris,) = SAMPLES[0].paths, SAMPLES[1].paths
    require(json.loads(run("inspect", iris))["rows"] == 150, "read a table")
    for path in in_each_format(iris, folder):
        require(json.loads(run("inspect", path))["rows"] == 150, f"read {path.name}")
    outputs = [word for option, name, _ in EXPORTS for word in (option, name)]
    run("analyze", reference, "--batch", *batches, "--evaluate", *outputs)
    for _, name, content in EXPORTS:
        require(content in (folder / name).read_bytes(), f"export {name}")

    compiled = kernels()
    reopened = json.loads(run("analyze", "work.ellipsa", "--json", "-"))
    require(
        bool(reopened["disjuncts"]) and reopened["batches"][-1]["verdict"] == "shifted", "repeat the findings"
    )
    require(bool(compiled) and kernels() == compiled, "reuse its compiled kernels")
    for solver in ("fast", "reference"):
        partitions = json.loads(run("analyze", iris, "--solver", solver, "--json", "-"))["partitions"]
        require(
            sum(partition["size"] for partition in partitions) == 150, f"partition with the {solver} solver"
        )


def require(condition: bool, task: str, details: str = "") -> None:
    if not condition:
        sys.exit(f"The bundle failed to {task}.\n{details}".rstrip())


def pack() -> str:
    name = f"ellipsa-{version('ellipsa')}-{platform.system()}-{platform.machine()}".lower()
    return shutil.make_archive(
        str(DIST / name), "zip" if sys.platform == "win32" else "gztar", DIST, BUNDLE.name
    )


if __name__ == "__main__":
    build()
    with TemporaryDirectory() as scratch:
        check(Path(scratch))
    size = sum(path.lstat().st_size for path in BUNDLE.rglob("*"))
    print(f"{BUNDLE} ({size / 1e6:.0f} MB) passed its tests, and is packed as {pack()}")
