"""A rule's JSON applied to a file, as docs/weak-spots.md tells a script to."""

import numpy as np


def rows_of_rule(rule, table):
    met = np.ones(len(table), bool)
    for condition in rule["conditions"]:
        cells = table[condition["column"]]
        if "values" in condition:
            met &= cells.isin(condition["values"]) | (cells.isna() & (None in condition["values"]))
        else:
            low, high = condition["min"], condition["max"]
            met &= cells.between(-np.inf if low is None else low, np.inf if high is None else high)
    return np.asarray(met)
