import re
from dataclasses import replace

import numpy as np
import pytest

from ellipsa.analysis.findings.disjuncts import DISJUNCTS, SEARCH
from ellipsa.analysis.pipeline import analyse
from ellipsa.data.options import GUESS_ALL, ReadOptions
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
    def run(columns, max_impurities=None, options=GUESS_ALL):
        source = Source(write_table(columns))
        return analyse(
            Project((source,), options=options, settings=Settings(max_impurities=max_impurities)), [DISJUNCTS]
        )

    return run


@pytest.fixture
def describe(analysed):
    return lambda *arguments, **named: analysed(*arguments, **named)[DISJUNCTS]


def test_a_finding_says_who_where_and_why_it_matters(describe):
    (finding,) = describe(with_pears_among_plums()).found
    assert (finding.label, finding.among, finding.disjunct.kind) == ("pear", "plum", "embedded")
    assert finding.rows.tolist() == GROUP.tolist()
    assert finding.card().sentence == finding.sentence == f"12 “pear” rows among “plum”: {finding.rule}"
    assert finding.rule.covered == 12
    assert finding.rule.others_caught <= 2
    assert len(finding.comparisons) == len(finding.rule.conditions) <= 3
    assert finding.evidence.startswith("The built-in model gets")


def test_a_group_that_the_model_handles_comes_last_and_is_no_alarm(describe):
    columns, other = with_pears_among_plums(), np.arange(200, 208)
    columns["sugar"][other], columns["weight"][other] = np.linspace(9, 10, 8), np.linspace(-1, 1, 8)
    columns["class"][other] = "plum"
    options = ReadOptions(label="class", roles={"mine": "prediction"})
    for missed, handled in ((GROUP, other), (other, GROUP)):
        mine = columns["class"].copy()
        mine[missed] = np.where(mine[missed] == "pear", "plum", "pear")
        findings = describe({**columns, "mine": mine}, options=options)
        first, last = findings.found
        assert (first.rows.tolist(), last.rows.tolist()) == (missed.tolist(), handled.tolist())
        assert [card.severity for card in findings.cards()[:2]] == ["alert", "plain"]
        assert first.evidence == f"Your model gets all {len(missed)} wrong, against 0% of the other rows."
        assert last.card().title.endswith("which the model handles")

    findings = describe({**columns, "mine": columns["class"]}, options=options)
    (verdict,) = findings.verdicts()
    assert (verdict.severity, verdict.advice) == ("plain", "")
    assert "your model handles them" in verdict.text
    assert [group["handled"] for group in findings.to_json()["disjuncts"]] == [True, True]


def test_the_json_rule_selects_the_rows_that_it_claims(describe):
    columns = with_pears_among_plums()
    (group,) = describe(columns).to_json()["disjuncts"]
    caught = np.ones(900, dtype=bool)
    for condition in group["conditions"]:
        values, low, high = columns[condition["column"]], condition["min"], condition["max"]
        caught &= (low is None or values >= low) & (high is None or values <= high)
    assert (caught[GROUP].sum(), caught.sum()) == (
        group["covered"],
        group["covered"] + group["others_caught"],
    )


def test_a_table_without_a_label_is_not_told_of_classes(describe):
    columns = fruit(gap=0)
    del columns["class"]
    columns["sugar"][GROUP] = np.linspace(9.13, 10.4, len(GROUP))
    findings = describe(columns)
    (card,), (verdict,) = [card for card in findings.cards() if card.ringed], findings.verdicts()
    assert card.title == "12 rows on their own"
    said = [DISJUNCTS.about, verdict, card.details, card.comparisons, findings.blocks(), findings.to_json()]
    assert not re.search("class|model|all rows", str(said))


def test_a_quantity_is_spoken_of_as_a_number(describe):
    columns = with_pears_among_plums()
    price = 100 + 50 * (columns.pop("class") == "pear") + np.random.default_rng(2).normal(size=900)
    price[GROUP] = 160
    (finding,) = describe({**columns, "price": price.round(2)}, options=ReadOptions(label="price")).found
    assert finding.headline.startswith("12 rows with price")
    assert "is off by" in finding.evidence


def test_categories_are_not_gaps_even_where_they_make_the_table_wide(describe):
    rng = np.random.default_rng(3)
    shares = 1 / np.arange(1, 31) ** 1.5
    depots = {
        f"depot {c}": rng.choice([f"d{i}" for i in range(30)], 900, p=shares / shares.sum()) for c in "abcdef"
    }
    assert describe({**depots, **fruit()}, options=ReadOptions(label="class")).found == ()
    (finding,) = describe({**depots, **with_pears_among_plums()}, options=ReadOptions(label="class")).found
    assert finding.rows.tolist() == GROUP.tolist()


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
    assert (finding.disjunct.kind, finding.among, str(finding.rule)) == ("isolated", None, "sugar ≥ 9")
    assert finding.rule.coverage == "The rule covers all 12 and catches no other row."


def test_what_the_partition_proposes_in_an_overlap_could_be_chance(describe):
    findings = describe(fruit(gap=1.5), max_impurities=10)
    assert findings.found == ()
    assert findings.chance
    assert all(finding.disjunct.p_value > 0.05 and finding.errors is None for finding in findings.chance)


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
    assert finding.rule.covered == len(finding.rows)
