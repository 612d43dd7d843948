import runpy
from pathlib import Path

import arro3.io
import numpy as np
import PySide6
import pytest
import python_calamine

write_licences = runpy.run_path(str(Path(__file__).parents[2] / "packaging/licences.py"))["write_licences"]


def test_each_file_brings_the_licence_of_its_library(tmp_path):
    written = write_licences([Path(np.__file__), Path(PySide6.__file__)], tmp_path)
    texts = {path.stem.split()[0]: path.read_text("utf-8") for path in written}
    assert set(texts) == {"ellipsa", "numpy", "pyinstaller", "PySide6_Essentials", "Python"}
    assert "NumPy Developers" in texts["numpy"]
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in texts["PySide6_Essentials"]
    assert "Python Software Foundation" in texts["Python"]


def test_the_readers_of_workbooks_and_parquet_have_licences(tmp_path):
    written = write_licences([Path(arro3.io.__file__), Path(python_calamine.__file__)], tmp_path)
    texts = {path.stem.split()[0]: path.read_text("utf-8") for path in written}
    assert "Apache License" in texts["arro3-io"]
    assert "\nparquet " in texts["arro3-io"]
    assert "\ncalamine " in texts["python-calamine"]


@pytest.mark.parametrize(
    ("name", "reason"), [("libreadline.so.8", "under the GPL"), ("stray.dat", "No licence is known")]
)
def test_a_file_that_may_not_be_shipped_stops_the_build(tmp_path, name, reason):
    with pytest.raises(SystemExit, match=reason):
        write_licences([tmp_path / name], tmp_path / "licences")
