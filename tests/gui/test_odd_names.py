import os
import sys

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_the_window_shows_a_file_with_odd_names_and_magnitudes(app, write_table):
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 60)) * 1.7e308
    columns = {"a": a, "b": b, "class": np.where(a > 1.2e308, "c\u202ed", "x")}
    assert app.open(write_table(columns, os.fsdecode(b"caf\xe9.csv"))).regions
    app.window.grab()
    assert "“cd”" in app.window.statusBar().overview.whole
    assert "caf\ufffd.csv" in " ".join(label.text() for label in app.window.findChildren(QLabel))
