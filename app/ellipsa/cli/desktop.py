"""`ellipsa install-desktop`: the application menu and project files, for the current Linux user."""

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
    try:
        for path, content in files.items():
            if remove:
                path.unlink(missing_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, content, ())
        knows_projects = _refresh("update-mime-database", home / "mime")
        knows_projects &= _refresh("update-desktop-database", home / "applications")
    except OSError as error:
        raise InputError(
            f"The application menu was not updated: {error.filename}: {error.strerror}."
        ) from None
    if remove:
        print("Ellipsa is no longer in the application menu.")
    elif knows_projects:
        print("Ellipsa is now in the application menu, and opens .ellipsa projects.")
    else:
        raise InputError(
            "Ellipsa is in the application menu, but .ellipsa projects will not open with it. "
            "Install shared-mime-info and desktop-file-utils, and run this again."
        )
    return 0


def _refresh(tool: str, folder: Path) -> bool:
    """Rebuilds one of the desktop's indexes. False if the tool or the folder is not there."""
    if not (shutil.which(tool) and folder.is_dir()):
        return False
    ran = subprocess.run([tool, folder], check=False, capture_output=True, text=True, errors="replace")
    if ran.returncode:
        reason = ran.stderr.strip() or f"status {ran.returncode}"
        raise InputError(f"The application menu was not updated, because {tool} failed: {reason}")
    return True


def _command() -> str:
    """This program, quoted as the Desktop Entry Specification asks."""
    words = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "ellipsa.cli"]
    escaped = (
        re.sub(r'["`$\\]', r"\\\g<0>", word).replace("\\", "\\\\").replace("%", "%%") for word in words
    )
    return " ".join(f'"{word}"' for word in escaped)
