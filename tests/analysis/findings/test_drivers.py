import numpy as np
import pandas as pd
import pytest

from ellipsa.analysis.findings.drivers.bands import bands
from ellipsa.api import analyze
from ellipsa.data.table import Column


@pytest.fixture
def customers():
    rng, n = np.random.default_rng(0), 2000
    contract, tenure = rng.choice(["monthly", "yearly"], n), rng.integers(1, 73, n)
    churn = rng.random(n) < np.where(contract == "monthly", 0.6, 0.1) * np.where(tenure < 24, 1.3, 0.6)
    columns = {
        "branch": rng.choice([f"b{i}" for i in range(60)], n),
        "noise": rng.normal(size=n),
        "contract": contract,
        "tenure": tenure,
        "days": 30.4 * tenure + rng.normal(size=n),
    }
    return pd.DataFrame(columns | {"churn": np.where(churn, "yes", "no")})


def drivers(path, label):
    return analyze(path, label=label, only="drivers").to_dict()["drivers"]


def test_twins_count_together_and_many_values_earn_nothing(customers, write_table):
    first, second, *idle = drivers(write_table(customers), "churn")
    assert first["column"] == "contract"
    assert {second["column"], *second["twins"]} == {"tenure", "days"}
    assert {one["column"]: one["importance"] for one in idle} == {"branch": 0, "noise": 0}
    rates = (customers.churn == "yes").groupby(customers.contract).mean()
    assert first["sentence"] == (
        f"churn is “yes” in {rates['monthly']:.0%} of rows where contract is “monthly”, "
        f"against {rates['yearly']:.0%} where it is “yearly”."
    )


def test_a_numeric_target_is_told_in_its_own_units(customers, write_table):
    spend = np.where(customers.contract == "yearly", 900, 300) + 20 * customers.noise
    table = customers.drop(columns=["churn", "noise"]).assign(spend=spend.round(2))
    means = table.groupby("contract").spend.mean()
    assert drivers(write_table(table), "spend")[0]["sentence"] == (
        f"spend averages {means['yearly']:.0f} where contract is “yearly”, "
        f"against {means['monthly']:.0f} where it is “monthly”."
    )


def test_an_unrelated_label_has_no_drivers(customers, write_table):
    shuffled = customers.assign(churn=np.random.default_rng(1).permutation(customers.churn))
    assert not any(one["importance"] for one in drivers(write_table(shuffled), "churn"))


@pytest.mark.parametrize("seed", range(6))
def test_each_band_holds_the_rows_that_its_name_says(seed):
    rng = np.random.default_rng(seed)
    values = (rng.lognormal(seed, 1, 400) * (rng.random(400) > seed / 7)).round(2)
    values[:9] = np.nan
    banded = bands(Column("x", "number", values), np.arange(400), 4, 4)
    assert len(banded.names) > 2
    for code, name in enumerate(banded.names):
        match name.replace(",", "").split():
            case ["blank"]:
                meant = np.isnan(values)
            case ["under", high]:
                meant = values < float(high)
            case [low, "or", "more"]:
                meant = values >= float(low)
            case [low, "to", "under", high]:
                meant = (float(low) <= values) & (values < float(high))
            case [only]:
                meant = values == float(only)
        assert np.array_equal(meant, banded.codes == code)
