"""Traces each file of the bundle to the library that it came from, and writes that library's licence."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TEXTS = ROOT / "packaging/licence-texts"  # for libraries that arrive without one
PYTHON = Path(sys.base_prefix).resolve()
OUR_FOLDERS = [ROOT / name for name in ("algorithms", "app", "resources", "build")]
QT_PACKAGES = ("pyside6", "shiboken6")
QT_TEXTS = ("Qt.txt", "LGPL-3.0.txt", "GPL-3.0.txt")
ARROW_PACKAGES = "arro3"
ARROW_TEXTS = ("arro3.txt", "Apache-2.0.txt")
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
CODE_SUFFIXES = (".py", ".pyc", ".pyi")
SHARED_LIBRARY = re.compile(r"(lib.+)\.so(\.[\d.]+)?")
GPL_LIBRARY = re.compile(
    r"lib(readline|history|gdbm|db-)|Qt6(Charts|Graphs|Lottie|Quick3D|VirtualKeyboard|WaylandCompositor)"
)


def write_licences(sources: Iterable[Path], folder: Path) -> list[Path]:
    """One text a library in `folder`. Stops the build at a GPL library, or a file with no known licence."""
    texts = _licences({source.resolve() for source in sources})
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return sorted(folder.iterdir())


def _licences(sources: set[Path]) -> dict[str, str]:
    owners = {
        Path(file.locate()).resolve(): package for package in distributions() for file in package.files or ()
    }
    packages = {distribution("ellipsa"), distribution("pyinstaller")}  # The program starts in its bootloader.
    texts = {f"Python {platform.python_version()}": _python_licence()}
    for source in sorted(sources):
        if GPL_LIBRARY.search(source.name):
            sys.exit(f"{source} is under the GPL. Leave it out in ellipsa.spec.")
        if source in owners:
            packages.add(owners[source])
            if source.name.startswith("libicuuc."):  # Qt's wheel carries it, with no notice.
                texts["libicu"] = _library_licence(source)
        elif SHARED_LIBRARY.fullmatch(source.name) and not source.name.startswith("libpython"):
            texts[source.name.partition(".so")[0]] = _library_licence(source)
        elif not any(map(source.is_relative_to, (PYTHON, *OUR_FOLDERS))):
            sys.exit(f"No licence is known for {source}.")
    return texts | {f"{package.name} {package.version}": _package_licence(package) for package in packages}


def _python_licence() -> str:
    folder = PYTHON if sys.platform == "win32" else Path(sysconfig.get_path("stdlib"))
    return _read(folder / "LICENSE.txt")


def _package_licence(package: Distribution) -> str:
    if package.name.lower().startswith(QT_PACKAGES):
        return "\n\n".join(_read(TEXTS / name) for name in QT_TEXTS)
    if package.name.lower().startswith(ARROW_PACKAGES):
        return "\n\n".join(_read(TEXTS / name) for name in ARROW_TEXTS) + _compiled_in(package)
    files = [
        file
        for file in package.files or ()
        if LICENCE_FILE.search(str(file)) and file.suffix not in CODE_SUFFIXES
    ]
    if not files:
        sys.exit(f"{package.name} comes without a licence text.")
    files.sort(key=lambda file: (not file.parts[0].endswith(".dist-info"), len(file.parts)))  # its own first
    return "\n\n".join(f"==== {file} ====\n\n{_read(Path(file.locate()))}" for file in files) + _compiled_in(
        package
    )


def _compiled_in(package: Distribution) -> str:
    """The libraries inside a wheel's binaries, where it carries a CycloneDX list of them."""
    lists = [file for file in package.files or () if file.name.endswith(".cyclonedx.json")]
    parts = [part for file in lists for part in json.loads(_read(Path(file.locate()))).get("components", ())]
    lines = {
        f"{part['name']} {part.get('version', '')}: {terms.get('expression', 'see its source')}"
        for part in parts
        for terms in part.get("licenses") or [{}]
    }
    return "\n\n==== Compiled in ====\n\n" + "\n".join(sorted(lines)) if lines else ""


def _library_licence(library: Path) -> str:
    """Debian's notice for the library of this name. Python's own copies of libraries come with none."""
    name = library.name.partition(".so")[0]
    if (kept := TEXTS / f"{name}.txt").exists():
        return _read(kept)
    for pattern in (f"*/{library.name}", f"*/{name}.so.*"):
        found = subprocess.run(["dpkg-query", "--search", pattern], capture_output=True, text=True).stdout
        for package in re.findall(r"^[^:\s]+(?=:)", found, re.MULTILINE):
            if (path := Path("/usr/share/doc", package, "copyright")).exists():
                notice = _read(path)
                cited = sorted(set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice)))
                cited_texts = [f"==== {p} ====\n\n{_read(p)}" for p in map(Path, cited) if p.exists()]
                origin = f"The notice for {name}, from Debian's {package}."
                return "\n\n".join([origin, notice, *cited_texts])
    sys.exit(f"No licence is known for {library}. Install its Debian package, or put its text in {kept}.")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
