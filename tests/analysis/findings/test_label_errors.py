import numpy as np
import pytest

from ellipsa.analysis.findings.label_errors import LABEL_ERRORS
from ellipsa.analysis.pipeline import analyse
from ellipsa.analysis.row_results import row_results
from ellipsa.project.project import Project, Source

NAMES = np.array(["pear", "plum", "fig"])


def fruit(n, gap, shares=(0.5, 0.5), seed=0):
    random = np.random.default_rng(seed)
    y = random.choice(len(shares), n, p=shares)
    return random.normal(size=(n, 3)) + gap / np.sqrt(2) * np.eye(3)[y], y


@pytest.fixture
def analysed(write_table):
    def run(X, y):
        columns = {"fruit_id": [f"F{row:05}" for row in range(len(y))], **dict(zip("abc", X.T, strict=True))}
        labels = np.where(y < 0, "", NAMES[y])
        return analyse(Project((Source(write_table(columns | {"class": labels})),)), [LABEL_ERRORS])

    return run


def test_labels_changed_one_way_are_listed_with_their_true_class(analysed):
    X, truth = fruit(4500, 6, (0.4, 0.3, 0.3))
    changed, y = np.arange(10, 4500, 18), truth.copy()
    y[changed], y[:10] = (y[changed] + 1) % 3, -1
    analysis = analysed(X, y)
    found = analysis[LABEL_ERRORS]
    rows, first = found.suspects.rows, found.to_json()["suggested_labels"][0]
    assert np.isin(rows, changed).mean() > 0.95 and np.isin(changed, rows).mean() > 0.8
    assert first == {
        "row": rows[0] + 2,
        "id": f"F{rows[0]:05}",
        "label": NAMES[y[rows[0]]],
        "suggested": NAMES[truth[rows[0]]],
    }
    accepted = found.cards()[0].actions[0].change
    assert np.mean(np.array(analysis.dataset.classes)[accepted.classes] == NAMES[truth[accepted.rows]]) > 0.95
    columns = {column.name: column for column in row_results(analysis).columns}
    assert columns["label_error"].values[rows].tolist() == list(range(1, len(rows) + 1))
    assert columns["suggested_label"].missing == len(y) - len(rows)


def test_one_stray_is_found_but_a_small_group_is_left_alone(analysed):
    X, y = fruit(1000, 8)
    X[:6], y[:6] = [8, -2, 2] + 0.05 * X[:6], 1
    X[6], y[6] = [5.6, 0, 0], 1
    assert analysed(X, y)[LABEL_ERRORS].suspects.rows.tolist() == [6]


@pytest.mark.parametrize(
    ("gap", "shares"),
    [(0, (0.7, 0.3)), (1, (0.5, 0.5)), (2, (0.5, 0.5)), (0.5, (0.9, 0.1)), (2, (0.97, 0.03))],
)
def test_overlap_is_no_error(analysed, gap, shares):
    found = analysed(*fruit(1500, gap, shares))[LABEL_ERRORS]
    assert not found.cards() and not found.verdicts()


def test_conflicting_copies_are_reported(analysed):
    X, y = fruit(60, 6)
    copied = [0, 1, 1, 2]
    found = analysed(np.vstack([X, X[copied]]), np.append(y, [1 - y[0], y[1], 1 - y[1], y[2]]))[LABEL_ERRORS]
    assert [rows.tolist() for rows in found.conflicts] == [[1, 61, 62], [0, 60]]
    assert found.cards()[-1].title == "5 identical rows with different labels"


def test_rows_that_a_leak_fails_to_mark_are_no_errors(analysed):
    X, y = fruit(1500, 0.5)
    X[:, 2] = np.where((y == 1) & (np.arange(len(y)) % 12 > 0), np.abs(X[:, 2]), 0)
    assert len(analysed(X, y)[LABEL_ERRORS].suspects.rows) == 0
