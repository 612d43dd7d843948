"""Public tables from Rdatasets that are kept out of all tuning."""

from pathlib import Path

from ellipsa.data.dataset import load_dataset
from ellipsa.data.options import ReadOptions

# By R package and name: the label, then the columns to leave out because they name the row or repeat it.
TABLES = {
    "modeldata/penguins": ["species"],
    "dslabs/olive": ["region", "area"],
    "Stat2Data/Hawks": ["Species", "Month", "Day", "Year", "CaptureTime", "ReleaseTime", "BandNumber"],
    "heplots/Diabetes": ["group"],
    "modeldata/oils": ["class"],
    "openintro/bdims": ["sex"],
    "DAAG/ais": ["sex", "sport"],
    "MASS/fgl": ["type"],
    "ISLR/College": ["Private"],
    "ISLR/Auto": ["origin", "name"],
    "MASS/crabs": ["sp", "index"],
    "modeldata/mlc_churn": ["churn"],
    "modeldata/cells": ["class", "case"],
    "modeldata/taxi": ["tip"],
    "ISLR/OJ": ["Purchase"],
    "ISLR/Default": ["default"],
    "AER/HMDA": ["deny"],
    "AER/SwissLabor": ["participation"],
    "AER/HealthInsurance": ["insurance"],
}
GROUPED = list(TABLES)[:11]
"""Their classes are kinds of things, which a clustering could find."""
OUTCOMES = list(TABLES)[11:]


def add_option(options):
    options.add_argument("--aside", type=Path, metavar="DIR", help="Rdatasets' folder of PACKAGE/NAME.csv")


def load_aside(folder, names):
    """The datasets by name, or none without a folder."""
    return {name: _load(folder / f"{name}.csv", *TABLES[name]) for name in names} if folder else {}


def _load(path, label, *left_out):
    roles = dict.fromkeys(["rownames", *left_out], "ignored") | {label: "category"}
    return load_dataset(path, ReadOptions(label=label, roles=roles))
