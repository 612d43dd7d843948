import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ellipsa.algorithms.occluste.sweep import sweep_classes
from ellipsa.analysis.findings.clusters.areas import choose_clusters
from ellipsa.analysis.pipeline import analyse
from ellipsa.project.project import Project, Source

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
APPLES = sorted((Path(__file__).parent / "apples").glob("*.csv"))


@pytest.fixture
def tour_files(tmp_path):
    """A copy of a small made-up job: the reference, then three clean and two shifted batches."""
    return [Path(shutil.copy(path, tmp_path)) for path in APPLES]


@pytest.fixture(scope="session")
def tour():
    """That job's finished analysis."""
    reference, *batches = map(Source, APPLES)
    project = Project((reference,), tuple(batches))
    return analyse(project)


@pytest.fixture
def write_table(tmp_path):
    """Writes named columns as a CSV, and gives its path."""

    def write(columns, name="table.csv"):
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def find_clusters():
    def find(dataset, settings):
        sweeps = sweep_classes(dataset.X, dataset.y, settings.max_clusters, settings.seed)
        return choose_clusters(dataset, sweeps, settings)

    return find


@pytest.fixture
def hostile_file(write_table):
    """Names and values that are markup, formulas and other scripts."""
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    columns = {
        "<b>größe</b> & co": (rng.normal(size=120) + 3 * y - 5).round(2),
        "=SUM(A1)": rng.normal(size=120).round(2),
        "種類": rng.choice(["@cmd", "+x", "<img src=x>"], 120),
        "class": np.where(y, "<script>alert(1)</script>", "=1+1"),
    }
    return write_table(columns, "<i>odd&name.csv")
