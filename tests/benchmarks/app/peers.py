"""What an analyst would run in place of one report. This module runs in the peers' Python."""

import time


def separate_tools(reference, batch):
    """The seconds of each tool on both cores, without its import or the reading of the files."""
    import pysubgroup as ps
    from cleanlab.filter import find_label_issues
    from evidently import Report
    from evidently.presets import DataDriftPreset
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import cross_val_predict

    X, y = reference.drop(columns="class"), reference["class"].factorize()[0]
    ticks = [time.perf_counter()]
    Report([DataDriftPreset()]).run(batch, reference).get_html_str(as_iframe=False)
    ticks.append(time.perf_counter())
    model = HistGradientBoostingClassifier(random_state=0)
    chances = cross_val_predict(model, X, y, cv=5, method="predict_proba")
    find_label_issues(y, chances)
    ticks.append(time.perf_counter())
    judged, target = X.assign(wrong=chances.argmax(axis=1) != y), ps.BinaryTarget("wrong", True)
    task = ps.SubgroupDiscoveryTask(judged, target, ps.create_selectors(X), depth=3, qf=ps.WRAccQF())
    ps.BeamSearch().execute(task)
    ticks.append(time.perf_counter())
    names = ["Evidently", "cleanlab", "pysubgroup"]
    return {name: ticks[place + 1] - ticks[place] for place, name in enumerate(names)}
