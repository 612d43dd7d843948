import operator
import re

import numpy as np
import pandas as pd
import pytest

from ellipsa.algorithms.rules.beam import MAX_CONDITIONS
from ellipsa.analysis.describing.rules import ColumnBetween, find_rule
from ellipsa.data.columns.conversion import as_numbers
from ellipsa.data.dataset import load_dataset
from ellipsa.data.table import Column
from tests.analysis.describing.applying import rows_of_rule

ROWS = 1000


@pytest.fixture
def rule_for(write_table):
    def find(columns, group, favoured=()):
        dataset = load_dataset(write_table({**columns, "class": np.arange(ROWS) % 2}))
        return find_rule(dataset.features, np.flatnonzero(group), favoured)

    return find


def noise(seed=0, scale=1.0):
    rng = np.random.default_rng(seed)
    return {name: (scale * rng.normal(size=ROWS)).round(9) for name in ("a", "b", "c", "d", "e")}


def rows_meeting(text, table):
    """The rule as a reader would apply it."""
    meets = np.ones(len(table), dtype=bool)
    for condition in text.replace(",", "").replace("\N{MINUS SIGN}", "-").split(" and "):
        parts = re.split(" ([≤≥=]) ", condition)
        terms = [table[term] if term in table else float(term) for term in parts[::2]]
        for left, sign, right in zip(terms[:-1], parts[1::2], terms[1:], strict=True):
            meets &= {"≤": operator.le, "≥": operator.ge, "=": operator.eq}[sign](left, right)
    return np.flatnonzero(meets)


def test_a_tail_gets_one_round_bound(rule_for):
    columns, group = noise(), np.arange(ROWS) < 10
    columns["b"][group] = np.linspace(7.3184, 9.2, 10)
    rule = rule_for(columns, group)
    assert (str(rule), rule.covered, len(rule.caught)) == ("b ≥ 7", 10, 10)


def test_a_box_gets_its_own_columns(rule_for):
    columns = noise()
    group = (np.abs(columns["b"] - 0.5) < 0.2) & (np.abs(columns["e"]) < 0.15)
    rule = rule_for(columns, group)
    assert {condition.column.name for condition in rule.conditions} == {"b", "e"}
    assert rule.covered == group.sum()
    assert len(rule.caught) <= 1.4 * group.sum()


@pytest.mark.parametrize(("seed", "scale"), list(enumerate([1e-3, 1, 1, 37, 1e6])))
def test_the_counts_are_those_of_the_rule_as_printed(rule_for, seed, scale):
    columns = noise(seed, scale)
    table = pd.DataFrame(columns)
    distances = np.linalg.norm(table - table.iloc[0], axis=1)
    group = distances <= np.sort(distances)[11]
    rule = rule_for(columns, group)
    meeting = rows_meeting(str(rule), table)
    assert len(rule.conditions) <= MAX_CONDITIONS
    assert meeting.tolist() == rule.caught.tolist()
    assert rule.covered == group[meeting].sum() >= 8


def test_categories_and_blanks_are_named(rule_for):
    rng = np.random.default_rng(0)
    colour, size = rng.choice(["red", "green", "blue"], ROWS), rng.normal(size=ROWS)
    size[:40] = np.nan
    rule = rule_for({**noise(), "colour": colour, "size": size}, (colour == "red") & np.isnan(size))
    assert re.fullmatch("size is blank and colour = .red.", str(rule))
    assert len(rule.caught) == rule.covered


def test_favoured_columns_win_a_tie(rule_for):
    columns, group = noise(), np.arange(ROWS) < 10
    columns["a"][group] += 20
    columns["d"][group] += 20
    assert [str(rule_for(columns, group, {name}))[0] for name in "ad"] == ["a", "d"]


@pytest.mark.parametrize("seed", range(12))
def test_a_planted_rule_comes_back_and_its_json_picks_the_same_rows_of_the_file(write_table, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({**noise(seed), "depot": rng.choice([*"uvwxyz", None], ROWS)})
    table["e"] = table.e.where(rng.random(ROWS) < 0.7)
    parts = [table.a > 0.2, table.b.between(-1, 0.6), table.depot.isin(["u", "x", None]), table.e.isna()]
    parts += [table.depot.isna() | (table.depot > "v"), table.e <= 0.5]
    columns = rng.choice(4, seed % 3 + 1, replace=False)
    group = np.logical_and.reduce([parts[place + 2 * (place > 1) * (seed % 2)] for place in columns])
    path = write_table(table.assign(**{"class": np.arange(ROWS) % 2}))
    rule = find_rule(load_dataset(path).features, np.flatnonzero(group)).to_json()
    assert (rows_of_rule(rule, pd.read_csv(path)) == group).all()
    assert (rule["covered"], rule["others_caught"]) == (group.sum(), 0)
    assert len(rule["conditions"]) <= len(columns)


def test_bounds_read_as_amounts_years_or_dates():
    days = as_numbers(Column("day", "date", np.arange(2), ("2024-01-31", "2024-03-01")))
    assert (
        str(ColumnBetween(days, days.values[0], days.values[1] + 0.5))
        == "2024-01-31 ≤ day ≤ 2024-03-01 12:00"
    )
    years, fees = (
        Column("year", "number", np.array([1990.0, 2020])),
        Column("fee", "number", np.arange(5000.0)),
    )
    assert str(ColumnBetween(years, 1995, 2000)) == "1995 ≤ year ≤ 2000"
    assert str(ColumnBetween(fees, 1500, 2000)) == "1,500 ≤ fee ≤ 2,000"
