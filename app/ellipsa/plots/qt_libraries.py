"""Checks that Linux has what Qt needs, since Qt itself only aborts."""

import ctypes
import os
import sys

from ellipsa.data.errors import InputError

# Each library, and its package on Debian and Ubuntu.
_TO_DRAW = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def require_qt(window: bool) -> None:
    """Raises `InputError` with what to install. Without a `window`, Qt is set to need no display."""
    if sys.platform != "linux":
        return
    if not window:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    displays = {"WAYLAND_DISPLAY": "wayland", "DISPLAY": "xcb"}
    found = (platform for variable, platform in displays.items() if os.environ.get(variable))
    platform = os.environ.get("QT_QPA_PLATFORM") or next(found, None)
    if platform is None:
        raise InputError("There is no display to open the window on. `ellipsa analyze FILE` needs none.")
    needed = _TO_DRAW | (_FOR_X11 if platform == "xcb" else {})
    if missing := [library for library in needed if not _loads(library)]:
        raise InputError(
            f"Qt needs {', '.join(missing)}. On Debian or Ubuntu, run:\n"
            f"  sudo apt install {' '.join(needed[library] for library in missing)}"
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
