import numpy as np
import pandas as pd
import pytest

from ellipsa.api import InputError, analyze
from ellipsa.project.file import read_project
from ellipsa.project.view import ColourBy

COLUMNS = ["weight (g)", "sugar (%)"]


@pytest.mark.parametrize("batch", [None, 1])
def test_exported_rows_have_their_place_in_the_plane_on_show(tour_files, tmp_path, batch):
    result = analyze(tour_files[0], batches=tour_files[1:2], only=["batches"] if batch else ["partitions"])
    result.look(columns=COLUMNS, batch=batch).write_rows(tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv").dropna(subset=COLUMNS)
    assert np.allclose(rows[["ellipsa_x", "ellipsa_y"]], rows[COLUMNS])


def test_exporting_again_replaces_the_places(tour_files, tmp_path):
    analyze(tour_files[0], only="partitions").write_rows(tmp_path / "first.csv")
    analyze(tmp_path / "first.csv", only="partitions").write_rows(tmp_path / "second.csv")
    assert (tmp_path / "first.csv").read_bytes() == (tmp_path / "second.csv").read_bytes()


@pytest.mark.usefixtures("qapp")
def test_a_colour_is_computed_drawn_and_saved(tour_files, tmp_path):
    result = analyze(tour_files[0], only="partitions").look(colour="errors")
    result.write_picture(tmp_path / "map.svg")
    assert "wrong (" in (tmp_path / "map.svg").read_text("utf-8")
    result.save(tmp_path / "saved.ellipsa")
    assert read_project(tmp_path / "saved.ellipsa").view.colour == ColourBy("errors")


@pytest.mark.parametrize(("colour", "reason"), [("hue", "has no column"), ("errors", "no label")])
def test_a_colour_that_the_table_lacks_is_refused(tour_files, colour, reason):
    with pytest.raises(InputError, match=reason):
        analyze(tour_files[0], label="", only="data").look(colour=colour)
