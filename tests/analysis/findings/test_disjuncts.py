import numpy as np
import pytest

from ellipsa.algorithms.sepc.partitioning import partition_rows
from ellipsa.analysis.findings.disjuncts.groups import MAX_LABEL_ERRORS, describe_disjuncts, search_disjuncts
from ellipsa.analysis.findings.partitions.regions import training_rows
from ellipsa.data.dataset import load_dataset
from ellipsa.project.settings import Settings

GROUP = np.arange(100, 112)


def fruit(n=900, gap=6.0):
    """Pears are heavier than plums. Nothing else tells them apart."""
    rng = np.random.default_rng(0)
    pear = np.arange(n) % 2 == 1
    columns = {name: rng.normal(size=n).round(4) for name in ("weight", "sugar", "acid", "width")}
    columns["weight"] += gap * pear
    return {**columns, "class": np.where(pear, "pear", "plum")}


def with_pears_among_plums():
    columns, rng = fruit(), np.random.default_rng(1)
    for name in ("weight", "sugar", "acid", "width"):
        columns[name][GROUP] = rng.normal(0.3, 0.08, len(GROUP)).round(4)
    columns["class"][GROUP] = "pear"
    return columns


@pytest.fixture
def describe(write_table):
    def run(columns, max_impurities=None):
        dataset = load_dataset(write_table(columns))
        return describe_disjuncts(
            dataset, partition_rows(*training_rows(dataset), max_impurities), Settings()
        )

    return run


def test_a_finding_says_who_where_and_why_it_matters(describe):
    (finding,) = describe(with_pears_among_plums()).found
    assert (finding.label, finding.among, finding.kind) == ("pear", "plum", "embedded")
    assert finding.rows.tolist() == GROUP.tolist()
    assert finding.sentence.startswith("12 ")
    assert finding.sentence.endswith(finding.rule)
    assert finding.covered == 12
    assert finding.others_caught <= 2
    assert finding.coverage.startswith("The rule covers all 12 and catches")
    assert finding.wrong > 0.9 * len(finding.rows)
    assert finding.table_error_rate < 0.05
    assert len(finding.comparisons) == len(finding.columns) <= 3


def test_rows_without_a_label_do_not_shift_the_row_numbers(describe):
    columns = with_pears_among_plums()
    columns["class"][:30] = ""
    columns["class"][500] = "pear"
    findings = describe(columns)
    assert findings.found[0].rows.tolist() == GROUP.tolist()
    assert findings.label_errors[0] == 500


def test_an_isolated_group_is_among_nobody(describe):
    columns = fruit()
    columns["sugar"][GROUP] = np.linspace(9.13, 10.4, len(GROUP))
    columns["class"][GROUP] = "plum"
    (finding,) = describe(columns).found
    assert (finding.kind, finding.among, finding.rule) == ("isolated", None, "sugar ≥ 9")
    assert finding.coverage == "The rule covers all 12 and catches no other row."


def test_what_the_partition_proposes_in_an_overlap_could_be_chance(describe):
    findings = describe(fruit(gap=1.5), max_impurities=10)
    assert findings.found == ()
    assert findings.chance
    assert all(finding.p_value > 0.05 and finding.wrong is None for finding in findings.chance)


def test_conflicting_copies_are_reported(describe):
    columns = {name: np.append(values, values[0]) for name, values in fruit().items()}
    columns["class"][-1] = "pear"
    findings = describe(columns)
    assert [rows.tolist() for rows in findings.conflicts] == [[0, 900]]
    assert "different labels" in findings.notices[0]


def test_a_long_list_of_label_errors_is_cut_with_a_notice(describe):
    columns = fruit(8000, gap=8)
    flipped = np.arange(0, 8000, 21)
    columns["class"][flipped] = columns["class"][flipped + 1]
    findings = describe(columns)
    assert len(findings.label_errors) == MAX_LABEL_ERRORS
    assert set(findings.label_errors) <= set(flipped)
    assert str(MAX_LABEL_ERRORS) in findings.notices[0]


def test_a_tiny_table_says_that_it_was_not_searched(describe):
    findings = describe(fruit(12))
    assert findings.found == ()
    assert "too few" in findings.notices[0]


def test_a_search_can_be_used_again_with_another_alpha(write_table):
    dataset = load_dataset(write_table(with_pears_among_plums()))
    search, partitioning = search_disjuncts(dataset), partition_rows(*training_rows(dataset))
    found = [
        describe_disjuncts(dataset, partitioning, Settings(alpha=a), search=search).found
        for a in (0.05, 1e-99)
    ]
    assert list(map(len, found)) == [1, 0]


def test_the_tour_has_exactly_its_one_disjunct(tour):
    (finding,) = tour.disjuncts.found
    assert finding.label == "compost"
    assert finding.covered == len(finding.rows)
