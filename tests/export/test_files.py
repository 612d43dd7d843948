import pytest

from ellipsa.data.errors import InputError
from ellipsa.export.files import whole_file, write_whole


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
