import shutil
import subprocess
import sys

import pytest

from ellipsa.cli.desktop import install_desktop
from ellipsa.data.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """Stands in for the desktop's two indexers with a shell command, or leaves them out."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))

    def tools(command):
        monkeypatch.setenv("PATH", str(tmp_path))
        for name in ("update-mime-database", "update-desktop-database") if command else ():
            (tmp_path / name).write_text(f"#!/bin/sh\n{command}\n")
            (tmp_path / name).chmod(0o755)

    return tools


def test_the_entry_is_installed_and_removed(tools, tmp_path, monkeypatch):
    tools("exit 0")
    monkeypatch.setattr(sys, "executable", "/opt/my $apps/python")
    assert install_desktop(remove=True) == install_desktop(remove=False) == 0
    entry = tmp_path / "share/applications/ellipsa.desktop"
    assert 'Exec="/opt/my \\\\$apps/python" "-m" "ellipsa.cli" %F' in entry.read_text()
    assert "\nMimeType=application/x-ellipsa-project;\n" in entry.read_text()
    install_desktop(remove=True)
    assert not entry.exists()


@pytest.mark.skipif(
    not all(map(shutil.which, ["gio", "update-mime-database", "update-desktop-database"])),
    reason="needs the desktop's tools",
)
def test_the_desktop_opens_projects_with_ellipsa_but_not_tables(tools):
    install_desktop(remove=False)
    for kind, ours in (("application/x-ellipsa-project", True), ("text/csv", False)):
        answer = subprocess.run(["gio", "mime", kind], capture_output=True, text=True, check=False).stdout
        assert ("ellipsa.desktop" in answer) == ours


@pytest.mark.parametrize(
    ("command", "reason"), [("echo disk full >&2; exit 1", "disk full"), ("", "will not open")]
)
def test_a_failing_or_missing_tool_is_reported(tools, command, reason):
    tools(command)
    with pytest.raises(InputError, match=reason):
        install_desktop(remove=False)


def test_a_folder_that_cannot_be_made_is_reported(tools, tmp_path):
    (tmp_path / "share").touch()
    with pytest.raises(InputError, match="not updated"):
        install_desktop(remove=False)
