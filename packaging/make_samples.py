"""Writes the bundled samples: the generated tour, and three tables from scikit-learn."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn import datasets

from ellipsa.resources import FOLDER

REFERENCE_ROWS, BATCH_ROWS = 2400, 400
MONTHS = [f"2026-{month:02}" for month in range(1, 7)]
FEES = {"Basic": 19, "Plus": 39, "Family": 64}
DECIMALS = {"age": 0, "months with us": 0, "fee (€)": 2, "hours a week": 1, "probability": 3}


def customers(n_rows: int, first_id: int, rng: np.random.Generator, monthly: float = 0.55) -> pd.DataFrame:
    plan = rng.choice(list(FEES), n_rows, p=[0.45, 0.35, 0.2])
    keen = rng.random(n_rows) < 0.35  # The segments: keen and casual viewers.
    table = pd.DataFrame(
        {
            "customer": [f"C{number}" for number in range(first_id, first_id + n_rows)],
            "plan": plan,
            "contract": rng.choice(["monthly", "yearly"], n_rows, p=[monthly, 1 - monthly]),
            "channel": rng.choice(["app", "web", "shop"], n_rows, p=[0.45, 0.3, 0.25]),
            "age": rng.normal(np.where(keen, 31, 52), np.where(keen, 5, 10)).clip(18, 90),
            "months with us": rng.gamma(3, 8, n_rows) + 1,
            "fee (€)": pd.Series(plan).map(FEES) + rng.normal(0, 5, n_rows).clip(-12, 12),
            "hours a week": rng.normal(np.where(keen, 21, 7), 2.4).clip(0),
            "support calls": rng.poisson(1.3, n_rows),
        }
    )
    # The weak spot: older customers who signed up in a shop leave, and the model does not know.
    overlooked = (table["channel"] == "shop") & (table["age"] >= 55)
    left = rng.random(n_rows) < expit(log_odds(table) + 18 * overlooked)
    # The small disjunct: long-standing, keen customers who left all the same.
    group = rng.choice(n_rows, n_rows // 150, replace=False)
    table.loc[group, ["plan", "contract", "channel", "support calls"]] = ["Plus", "yearly", "web", 0]
    measures = ["age", "months with us", "fee (€)", "hours a week"]
    table.loc[group, measures] = rng.normal([33, 41, 40, 22], [0.6, 0.8, 0.5, 0.25], (len(group), 4))
    left[group] = True
    # The leak: only those who left were asked to rate us.
    asked = left & (rng.random(n_rows) < 0.3)
    asked[group] = False
    table["exit score"] = np.where(asked, rng.normal(50, 15, n_rows).clip(1, 100).round(), np.nan)
    mistyped = ~asked & (rng.random(n_rows) < 0.02)
    table["left"] = np.where(left != mistyped, "yes", "no")
    return table


def log_odds(table: pd.DataFrame) -> pd.Series:
    on_monthly = table["contract"] == "monthly"
    pull = 0.16 * table["months with us"] + 0.22 * table["hours a week"]
    return 3 * (4 * on_monthly + table["support calls"] - pull + 0.5)


def scored(table: pd.DataFrame) -> pd.DataFrame:
    chance = expit(log_odds(table))
    table = table.assign(prediction=np.where(chance >= 0.5, "yes", "no"), probability=chance)
    return table.round(DECIMALS)


def tour() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(0)
    tables = {"customers": customers(REFERENCE_ROWS, 10_001, rng)}
    for place, month in enumerate(MONTHS):
        first_id = 10_001 + REFERENCE_ROWS + place * BATCH_ROWS
        tables[month] = customers(BATCH_ROWS, first_id, rng, monthly=0.55 if place < 3 else 0.75)
    for month in MONTHS[-2:]:
        tables[month]["hours a week"] *= 60  # A new app reports minutes.
    tables = {name: scored(table) for name, table in tables.items()}
    tables[MONTHS[-1]] = tables[MONTHS[-1]].drop(columns="left")  # Its outcomes are not known yet.
    return tables


def real_tables() -> dict[str, pd.DataFrame]:
    tables = {}
    for name, label, load in (
        ("iris", "species", datasets.load_iris),
        ("wine", "cultivar", datasets.load_wine),
        ("breast-cancer", "diagnosis", datasets.load_breast_cancer),
    ):
        bunch = load(as_frame=True)
        tables[name] = bunch.data.assign(**{label: bunch.target_names[bunch.target]})
    return tables


if __name__ == "__main__":
    for name, table in (tour() | real_tables()).items():
        table.to_csv(FOLDER / "samples" / f"{name}.csv", index=False, float_format="%g", lineterminator="\n")
