"""Writes the bundled samples: the generated tour, and three tables from scikit-learn."""

import numpy as np
import pandas as pd
from sklearn import datasets

from ellipsa.resources import FOLDER

# Each grade's share, then the mean and spread of its weight, sugar, firmness and red skin.
GRADES = {
    "table": (0.56, (185, 22), (13.4, 1.0), (7.6, 0.7), (68, 11)),
    "juice": (0.32, (138, 19), (11.6, 1.1), (6.7, 0.8), (50, 13)),
    "compost": (0.12, (150, 28), (10.6, 1.2), (4.3, 0.6), (42, 15)),
}
MEASURES = ["weight (g)", "sugar (%)", "firmness (kg)", "red skin (%)"]
DECIMALS = dict(zip([*MEASURES, "days in store"], [0, 1, 1, 0, 0], strict=True))
WATERCORE_SHARE = 0.013


def apples(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    grades = rng.choice(list(GRADES), n_rows, p=[grade[0] for grade in GRADES.values()])
    mean, spread = np.array([GRADES[grade][1:] for grade in grades]).transpose(2, 0, 1)
    ripeness = rng.normal(size=(n_rows, 1)) * [0.3, 0.6, -0.4, 0.6]
    table = pd.DataFrame(mean + spread * (ripeness + 0.8 * rng.normal(size=mean.shape)), columns=MEASURES)
    table["days in store"] = rng.gamma(2, np.where(grades == "compost", 13, 7))
    table["grade"] = grades
    # The small disjunct: heavy, very sweet apples that look perfect and have a glassy core.
    watercore = rng.choice(n_rows, round(WATERCORE_SHARE * n_rows), replace=False)
    glassy = rng.normal([203, 14.7, 7.5, 75, 11], [2.5, 0.1, 0.15, 2, 2], (len(watercore), 5))
    table.loc[watercore, list(DECIMALS)] = glassy
    table.loc[watercore, "grade"] = "compost"
    table["red skin (%)"] = table["red skin (%)"].clip(0, 100)
    return table


def tour() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(0)
    tables = {"apples": apples(900, rng), **{f"week-{week}": apples(150, rng) for week in range(1, 6)}}
    tables["week-4"]["sugar (%)"] += 0.9
    tables["week-5"]["sugar (%)"] += 1.6
    tables["week-5"].loc[::8, "firmness (kg)"] += 3.5
    return {name: table.round(DECIMALS) for name, table in tables.items()}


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
