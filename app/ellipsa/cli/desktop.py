"""`ellipsa install-desktop`: the application menu and "Open with", for the current Linux user."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ellipsa.data.errors import InputError
from ellipsa.export.files import write_whole
from ellipsa.resources import FOLDER, ICON


def install_desktop(remove: bool) -> int:
    if sys.platform != "linux":
        raise InputError("install-desktop is for Linux. Elsewhere, choose Ellipsa under “Open with”.")
    home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    entry = (FOLDER / "ellipsa.desktop").read_text("utf-8").replace("@COMMAND@", _command())
    files = {
        home / "applications/ellipsa.desktop": entry.encode(),
        home / "icons/hicolor/scalable/apps/ellipsa.svg": ICON.read_bytes(),
        home / "mime/packages/ellipsa.xml": (FOLDER / "ellipsa-mime.xml").read_bytes(),
    }
    for path, content in files.items():
        if remove:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content, ())
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool):
            subprocess.run([tool, home / folder], check=False, capture_output=True)
    print(f"Ellipsa is {'no longer' if remove else 'now'} in the application menu and under “Open with”.")
    return 0


def _command() -> str:
    """This program, quoted as the Desktop Entry Specification asks."""
    words = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "ellipsa.cli"]
    escaped = (
        re.sub(r'["`$\\]', r"\\\g<0>", word).replace("\\", "\\\\").replace("%", "%%") for word in words
    )
    return " ".join(f'"{word}"' for word in escaped)
