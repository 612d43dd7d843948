"""Test one batch against a prepared reference."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from ellipsa.algorithms.common.arrays import Floats, Ints
from ellipsa.algorithms.common.hashing import row_hashes
from ellipsa.algorithms.common.progress import Progress, part, silent
from ellipsa.algorithms.shift.constants import CONSTANTS
from ellipsa.algorithms.shift.diagnosis.ellipsoids import examine_ellipsoids
from ellipsa.algorithms.shift.row_model.model import NO_LABEL, Measures, join
from ellipsa.algorithms.shift.testing.columns import column_probes, rank_columns
from ellipsa.algorithms.shift.testing.model_probes import (
    accuracy_probes,
    class_probes,
    is_wrong,
    model_probes,
)
from ellipsa.algorithms.shift.testing.panel import Panel, duplicates_panel, run_panel
from ellipsa.algorithms.shift.testing.permutation import SMALLEST_P_VALUE, combine
from ellipsa.algorithms.shift.testing.probes import Probes
from ellipsa.algorithms.shift.testing.relations import relation_probes
from ellipsa.algorithms.shift.testing.repeats import duplicates_within, find_repeats

from .diagnosis.changes import diagnose
from .diagnosis.stretches import diagnose_stretch
from .reference import Reference
from .result import ShiftResult
from .rows import rows_to_test
from .series.judgement import judge

FEWEST_BATCH_ROWS = 10
_ENOUGH_REFERENCE_ROWS = 4_000


@dataclass(frozen=True, eq=False)
class _Pool:
    """Reference rows and then batch rows, each side in random order."""

    rows: Floats
    y: Ints
    n_reference: int
    rng: np.random.Generator

    def test(self, probes: Iterator[Probes], members: Ints, progress: Progress) -> Panel | None:
        """Run probes that score the pooled rows `members`."""
        n_reference = int(np.searchsorted(members, self.n_reference))
        return run_panel(probes, n_reference, len(members) - n_reference, self.rng, progress)


def compare_batch(
    reference: Reference,
    rows: Floats,
    y: Ints | None = None,
    alpha: float = 0.05,
    progress: Progress = silent,
    times: Floats | None = None,
) -> ShiftResult:
    """Test (m, c) rows coded like the reference's. In `y`, -1 is no label and -2 a class that it lacks.

    `times` (m,) are by the clock that orders the reference's series.
    """
    rng = np.random.default_rng([reference.seed, 1])
    y = np.full(len(rows), NO_LABEL) if y is None else y
    tested = rows_to_test(len(rows), rows.shape[1], reference.seed)
    sample = reference.cleaning(rows[tested])
    measures = reference.model.measure(sample, part(progress, 0, 0.2))
    panels, accuracies = _run_panels(reference, sample, y[tested], measures, rng, part(progress, 0.2, 0.5))
    p_values = np.array([panel.p_value for panel in panels.values()])
    weights = [getattr(CONSTANTS, f"{name}_weight", CONSTANTS.label_weight) for name in panels]
    p_value = max(combine(p_values, np.array(weights)), SMALLEST_P_VALUE)
    readings = np.concatenate([panel.readings for panel in panels.values()])
    found = diagnose(readings, p_value, reference.explained, (len(reference.rows), len(sample)))

    series, n_stretches = reference.series, None
    # Of the reference's own rows only a plainly biased choice is a shift, and in a series that is a stretch.
    if resampled := reference.known.hold(row_hashes(sample), y[tested]):
        p_value, series = 1.0 if series else min(1.0, p_value * CONSTANTS.resampled_odds), None
    differs = p_value <= alpha
    if series and (judgement := judge(series, rows, y, times, reference.seed)):
        found = diagnose_stretch(judgement, reference.explained, alpha)
        p_value, n_stretches = max(p_value, found.p_value), len(series.order) / len(rows)
    shifted = p_value <= alpha
    if resampled and not shifted:
        found = replace(found, size=0.0, column_sizes=np.zeros(rows.shape[1]))
    scores = _score_rows(reference, rows, tested, measures, part(progress, 0.6, 1))
    return ShiftResult(
        shifted,
        p_value,
        differs,
        resampled,
        n_stretches,
        found.size,
        found.usual_size,
        found.column_sizes,
        found.changes if shifted else (),
        found.columns if shifted else [],
        found.ranking,
        scores,
        reference.row_scale.unusual(scores),
        reference.row_scale.unusual_share * len(rows),
        *accuracies,
        partial(examine_ellipsoids, reference, measures.coordinates, tested),
    )


def _run_panels(
    reference: Reference,
    rows: Floats,
    y: Ints,
    measures: Measures,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[dict[str, Panel], tuple[float | None, float | None]]:
    """The panels that apply, and the accuracy on the batch and on the held-out rows."""
    n = min(len(reference.rows), max(_ENOUGH_REFERENCE_ROWS, len(rows)))
    model, n_training = reference.model, reference.n_training
    pool = _Pool(np.vstack([reference.rows[:n], rows]), np.concatenate([reference.y[:n], y]), n, rng)
    repeats = find_repeats(pool.rows, np.concatenate([reference.keys[:n], row_hashes(rows)]), n, rng)
    kept = np.flatnonzero(repeats.kept)
    ranked = rank_columns(pool.rows[kept], reference.categorical, repeats.counted[kept])
    # A copy of a training row is not new to the model, whichever side it is on.
    learnt = (repeats.copy | repeats.from_reference) & np.isin(repeats.pattern, repeats.pattern[:n_training])
    unseen = kept[(kept >= n_training) & ~learnt[kept]]
    pooled = join([reference.held_out.take(slice(n - n_training)), measures]).take(unseen - n_training)

    by_column = chain(column_probes(ranked), relation_probes(ranked))
    panels = {
        "pooled": pool.test(by_column, kept, part(progress, 0, 0.6)),
        "model": pool.test(model_probes(model, pooled), unseen, part(progress, 0.6, 0.9)),
        "duplicates": duplicates_panel(*duplicates_within(repeats.pattern, n), len(rows)),
    }
    labelled = kept[pool.y[kept] != NO_LABEL]
    panels["classes"] = pool.test(class_probes(pool.y[labelled]), labelled, part(progress, 0.9, 0.95))
    accuracies: tuple[float | None, float | None] = (None, None)
    classes = model.classifier.classes
    known = pool.y[unseen] != NO_LABEL
    judged, posterior = unseen[known], pooled.posterior[:, known]
    if len(classes) and len(judged) and judged[0] < n <= judged[-1]:
        probes = accuracy_probes(classes, posterior, pool.y[judged])
        panels["accuracy"] = pool.test(probes, judged, part(progress, 0.95, 1))
        right = ~is_wrong(classes, posterior, pool.y[judged])
        accuracies = float(right[judged >= n].mean()), float(right[judged < n].mean())
    return {name: panel for name, panel in panels.items() if panel}, accuracies


def _score_rows(
    reference: Reference, rows: Floats, tested: Ints, measures: Measures, progress: Progress
) -> Floats:
    scores = np.full(len(rows), np.nan)
    scores[tested] = reference.row_scale.scores(measures.outlyingness)
    rest = np.flatnonzero(np.isnan(scores))
    for chunk in reference.model.chunks(len(rest), progress):
        outlyingness = reference.model.outlyingness(reference.cleaning(rows[rest[chunk]]))
        scores[rest[chunk]] = reference.row_scale.scores(outlyingness)
    return scores
