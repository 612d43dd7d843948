import os
import signal
import subprocess
import sys

import pytest

from ellipsa.data.errors import InputError
from ellipsa.export import files
from ellipsa.export.files import whole_file, write_whole

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and signals")


@pytest.fixture(autouse=True, params=["linked", "copied"])
def draft_kind(request, monkeypatch):
    if request.param == "copied":
        monkeypatch.setattr(files, "_linkable_file", lambda folder: None)
    return request.param


def test_a_failed_write_says_why_and_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(InputError, match="No space left"), whole_file(path, ()) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_safe_under_another_name(tmp_path, link):
    source, alias = tmp_path / "in.csv", tmp_path / "alias.csv"
    source.write_text("data")
    getattr(alias, link)(source)
    with pytest.raises(InputError, match="input"):
        write_whole(alias, b"", [source])
    assert source.read_text() == "data"


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "private.csv"
    path.touch(0o600)
    write_whole(path, b"new", ())
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "final.csv"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        write_whole(path, b"new", ())
    assert path.read_text() == "old"


@posix_only
def test_a_new_file_has_the_permissions_of_any_other(tmp_path):
    (tmp_path / "plain").touch()
    write_whole(tmp_path / "ours", b"new", ())
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "plain").stat().st_mode


@posix_only
@pytest.mark.parametrize(("moment", "content"), [("writing", "old"), ("renaming", "new")])
def test_sigterm_leaves_one_whole_file_and_nothing_else(tmp_path, draft_kind, moment, content):
    path = tmp_path / "out.csv"
    path.write_text("old")
    script = f"""
import pathlib, signal, sys
from ellipsa.export import files
if {draft_kind == "copied"}:
    files._linkable_file = lambda folder: None
sys.addaudithook(lambda event, _: event == "os.rename" and signal.raise_signal(signal.SIGTERM))
with files.whole_file(pathlib.Path(sys.argv[1]), ()) as file:
    file.write(b"new")
    if {moment == "writing"}:
        signal.raise_signal(signal.SIGTERM)
"""
    assert (
        subprocess.run([sys.executable, "-B", "-c", script, path], check=False).returncode == -signal.SIGTERM
    )
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], content)
