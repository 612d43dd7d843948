import json
import subprocess
import sys

import numpy as np
import pytest

from ellipsa.analysis.findings import FINDINGS
from ellipsa.api import InputError, analyze
from ellipsa.cli.main import main


def test_the_api_and_the_command_give_the_same_json(tour_files, capsys):
    main(["analyze", str(tour_files[0]), "--batch", str(tour_files[-1]), "--seed", "3", "--json", "-"])
    result = analyze(tour_files[0], batches=tour_files[-1], seed=np.int64(3))
    assert result.to_dict() == json.loads(capsys.readouterr().out)


def test_only_skips_all_that_its_keys_do_not_need(tour_files):
    titles = set()
    result = analyze(
        tour_files[0], batches=tour_files[1:2], only=["clusters"], progress=lambda t, _: titles.add(t)
    )
    assert result.to_dict().keys() == {"format", "data", "clusters", "notices"}
    assert not titles & {"Partitioning", "Finding small disjuncts", "Checking batches"}


def test_each_kind_gives_the_keys_that_it_declares(tour):
    assert all(found.to_json().keys() == kind.keys.keys() for kind, found in tour.findings.items())
    assert len({kind.name for kind in FINDINGS}) == len(FINDINGS)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [({"only": ["nothing"]}, "partitions"), ({"alpha": 0}, "alpha"), ({"index": "?"}, "XBI")],
)
def test_a_bad_choice_is_named(tour_files, choice, cause):
    with pytest.raises(InputError, match=cause):
        analyze(tour_files[0], **choice)


def test_exports_need_no_qt_unless_they_draw(tour_files, tmp_path):
    script = (
        "import sys; from ellipsa.api import analyze; result = analyze(sys.argv[1], only='partitions');"
        "result.write_rows(sys.argv[2]); print('PySide6' in sys.modules)"
    )
    command = [sys.executable, "-c", script, tour_files[0], tmp_path / "rows.csv"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "False\n"
    assert "ellipsa_partition" in (tmp_path / "rows.csv").read_text()
