"""The peers' side of the shift benchmarks. This runs in their Python."""

import numpy as np
import pandas as pd


def column_alerts(reference, batches, categorical):
    """For each of (k, m, c) batches, whether NannyML's default drift measure alerts in any column."""
    import nannyml

    names = [f"x{j}" for j in range(len(categorical))]
    calculator = nannyml.UnivariateDriftCalculator(
        column_names=names,
        treat_as_categorical=[name for name, coded in zip(names, categorical, strict=True) if coded],
        chunk_size=batches.shape[1],
    ).fit(pd.DataFrame(reference, columns=names))
    found = calculator.calculate(pd.DataFrame(np.concatenate(batches), columns=names))
    alerts = found.filter(period="analysis").to_df().xs("alert", axis=1, level=2)
    return {"alerts": alerts.fillna(False).any(axis=1).to_numpy(dtype=float)}
