"""NannyML's confidence-based performance estimation. This runs in the peers' Python."""


def cbpe(**frames):
    """For each `referenceN` and `laterN`, the estimated accuracy of each `batch` of rows."""
    import nannyml

    estimates = {}
    for name in (key.removeprefix("reference") for key in frames if key.startswith("reference")):
        reference, later = frames[f"reference{name}"], frames[f"later{name}"]
        chances = dict(enumerate(reference.filter(like="chance")))
        binary = len(chances) == 2
        estimator = nannyml.CBPE(
            y_pred_proba=chances[1] if binary else chances,
            y_pred="predicted",
            y_true="y",
            metrics=["accuracy"],
            chunk_size=int((later["batch"] == 0).sum()),
            problem_type="classification_binary" if binary else "classification_multiclass",
        )
        results = estimator.fit(reference).estimate(later).filter(period="analysis").to_df()
        estimates[name] = results["accuracy", "value"].to_numpy()
    return estimates
