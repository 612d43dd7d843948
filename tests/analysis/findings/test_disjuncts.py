from dataclasses import replace

import numpy as np
import pytest

from ellipsa.analysis.findings.disjuncts import DISJUNCTS, SEARCH
from ellipsa.analysis.pipeline import analyse
from ellipsa.project.project import Project, Source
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
def analysed(write_table):
    def run(columns, max_impurities=None):
        project = Project((Source(write_table(columns)),), settings=Settings(max_impurities=max_impurities))
        return analyse(project, [DISJUNCTS])

    return run


@pytest.fixture
def describe(analysed):
    return lambda *arguments, **named: analysed(*arguments, **named)[DISJUNCTS]


def test_a_finding_says_who_where_and_why_it_matters(describe):
    (finding,) = describe(with_pears_among_plums()).found
    assert (finding.label, finding.among, finding.disjunct.kind) == ("pear", "plum", "embedded")
    assert finding.rows.tolist() == GROUP.tolist()
    assert finding.card().sentence.startswith("12 ")
    assert finding.card().sentence.endswith(finding.rule)
    assert finding.covered == 12
    assert finding.others_caught <= 2
    assert finding.coverage.startswith("The rule covers all 12 and catches")
    assert finding.wrong > 0.9 * len(finding.rows)
    assert finding.table_error_rate < 0.05
    assert len(finding.comparisons) == len(finding.conditions) <= 3


def test_rows_without_a_label_do_not_shift_the_row_numbers(analysed):
    columns = with_pears_among_plums()
    columns["class"][:30] = ""
    columns["class"][500] = "pear"
    analysis = analysed(columns)
    assert analysis[DISJUNCTS].found[0].rows.tolist() == GROUP.tolist()


def test_an_isolated_group_is_among_nobody(describe):
    columns = fruit()
    columns["sugar"][GROUP] = np.linspace(9.13, 10.4, len(GROUP))
    columns["class"][GROUP] = "plum"
    (finding,) = describe(columns).found
    assert (finding.disjunct.kind, finding.among, finding.rule) == ("isolated", None, "sugar ≥ 9")
    assert finding.coverage == "The rule covers all 12 and catches no other row."


def test_what_the_partition_proposes_in_an_overlap_could_be_chance(describe):
    findings = describe(fruit(gap=1.5), max_impurities=10)
    assert findings.found == ()
    assert findings.chance
    assert all(finding.disjunct.p_value > 0.05 and finding.wrong is None for finding in findings.chance)


def test_a_tiny_table_says_that_it_was_not_searched(describe):
    findings = describe(fruit(12))
    assert findings.found == ()
    assert "too few" in findings.notices()[0]


def test_a_search_can_be_used_again_with_another_alpha(analysed):
    first = analysed(with_pears_among_plums())
    strict = analyse(replace(first.project, settings=Settings(alpha=1e-99)), [DISJUNCTS], previous=first)
    assert strict[SEARCH] is first[SEARCH]
    assert [len(analysis[DISJUNCTS].found) for analysis in (first, strict)] == [1, 0]


def test_the_tour_has_exactly_its_one_disjunct(tour):
    (finding,) = tour[DISJUNCTS].found
    assert finding.label == "compost"
    assert finding.covered == len(finding.rows)
